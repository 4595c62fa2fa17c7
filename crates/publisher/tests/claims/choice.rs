//! The link that answers a mail which was not understood.

use std::sync::atomic::Ordering;

use mannerly_crawl::{ClaimId, Proof};
use mannerly_publisher::{Choice, Link, Outcome, Standing, Submission};
use serde_json::json;

use crate::office::{Office, mail};

async fn write_in_german(office: &Office, from: &str) -> ClaimId {
    office.receive(mail(from, "Bitte aufhören."), "PASS").await.claim.id
}

fn opt_out(domain: &str) -> Choice {
    Choice::Ask(Submission::parse(&[domain], &[], "", "").unwrap())
}

#[tokio::test]
async fn the_sender_chooses_once_and_the_mail_still_waits_to_be_read() {
    let office = Office::open();
    let id = write_in_german(&office, "kari@avis.no").await;
    let secret = office.mailed_secret().unwrap();
    assert!(matches!(office.service.read_link(&id, &secret).await.unwrap(), Link::Choose { .. }));
    assert_eq!((office.standing(&id).await, office.sent()), ((Outcome::Waiting, vec![]), (1, 1)));

    office.service.choose(&id, &secret, &opt_out("sport.avis.no")).await.unwrap();
    office.service.choose(&id, &secret, &opt_out("avis.no")).await.unwrap();
    assert_eq!(office.opted_out().await, ["sport.avis.no"]);
    assert_eq!(
        (office.standing(&id).await, office.sent()),
        ((Outcome::Waiting, vec![Standing::Done]), (2, 1))
    );
    assert!(office.last_letter().text.contains("A person will read") && office.mailed_secret().is_none());
    office.service.approve(&id, &[]).await.unwrap();
    assert_eq!(office.standing(&id).await.0, Outcome::Done);
}

#[tokio::test]
async fn a_choice_about_another_domain_or_for_a_person_changes_nothing() {
    for (choice, standings) in
        [(opt_out("avis.no"), vec![Standing::Waiting]), (Choice::LeaveForAPerson, vec![])]
    {
        let office = Office::open();
        let id = write_in_german(&office, "ola@law.no").await;
        office.service.choose(&id, &office.mailed_secret().unwrap(), &choice).await.unwrap();
        assert_eq!(
            (office.standing(&id).await, office.opted_out().await),
            ((Outcome::Waiting, standings), vec![])
        );
    }
}

#[tokio::test]
async fn gray_mail_is_answered_only_if_what_passed_is_the_senders_own_domain() {
    for (dkim, spf, envelope, spam, is_answered) in [
        ("PASS", "FAIL", "x@relay.test", "PASS", true),
        ("GRAY", "PASS", "b=1@Mail.avis.no", "PASS", true),
        ("GRAY", "PASS", "x@forger.test", "PASS", false),
        ("FAIL", "FAIL", "kari@avis.no", "PASS", false),
        ("PASS", "PASS", "kari@avis.no", "FAIL", false),
        ("PASS", "PASS", "", "PASS", false),
    ] {
        let (office, status) = (Office::open(), |status| json!({ "status": status }));
        let ses = json!({ "mail": { "messageId": "1", "source": envelope }, "receipt": {
            "dmarcVerdict": status("GRAY"), "dkimVerdict": status(dkim), "spfVerdict": status(spf), "spamVerdict": status(spam),
        }});
        let id = office.receive_ses(mail("kari@avis.no", "Stop crawling us."), ses).await.claim.id;
        assert_eq!(
            (office.opted_out().await.len(), office.sent().0),
            (0, is_answered.into()),
            "{envelope} {spam}"
        );
        if is_answered {
            office.service.choose(&id, &office.mailed_secret().unwrap(), &opt_out("avis.no")).await.unwrap();
            assert_eq!(office.standing(&id).await, (Outcome::Done, vec![Standing::Done]));
            assert_eq!(office.store.opt_outs().await.unwrap()[0].verified_by, Proof::Link);
        }
    }
}

#[tokio::test]
async fn a_public_mailbox_is_pointed_to_the_form_and_a_robot_is_not_answered() {
    let office = Office::open();
    write_in_german(&office, "kari@gmail.com").await;
    assert!(
        office.mailed_secret().is_none()
            && office.last_letter().text.contains("https://bot.example/optout\n")
    );
    for header in ["Auto-Submitted: auto-replied", "Precedence: bulk", "List-Id: <a.avis.no>"] {
        office.receive(format!("{header}\r\n{}", mail("kari@avis.no", header)), "PASS").await;
    }
    assert_eq!(office.sent().0, 1);
}

#[tokio::test]
async fn a_robot_that_passes_for_a_person_gets_three_links_and_five_receipts() {
    let office = Office::open();
    for number in 0..12 {
        office.receive(mail("help@avis.no", &format!("Ticket {number} is open.")), "PASS").await;
    }
    let letters = office.tray.letters.lock().unwrap();
    assert_eq!(
        (letters.iter().filter(|letter| letter.text.contains("/confirm/")).count(), letters.len()),
        (3, 8)
    );
}

#[tokio::test]
async fn a_link_that_could_not_be_sent_goes_with_a_later_delivery() {
    let office = Office::open();
    office.tray.is_down.store(true, Ordering::SeqCst);
    for _ in 0..4 {
        write_in_german(&office, "kari@avis.no").await;
    }
    office.tray.is_down.store(false, Ordering::SeqCst);
    let id = write_in_german(&office, "kari@avis.no").await;
    office.service.choose(&id, &office.mailed_secret().unwrap(), &opt_out("avis.no")).await.unwrap();
    assert_eq!(office.opted_out().await, ["avis.no"]);
}
