//! Whose mail is acted on, and who is told.

use std::sync::atomic::Ordering;

use mannerly_crawl::{ClaimState, Proof, Showing};
use mannerly_publisher::Provenance;
use serde_json::json;

use crate::office::{Office, mail};

const STOP: &str = "Please stop crawling avis.no.";

#[tokio::test]
async fn a_verified_request_takes_effect_is_recorded_and_is_confirmed() {
    let office = Office::open();
    let claim = office
        .receive(mail("\"Nordmann, Kari\" <kari@Avis.no>", "Stop crawling sport.avis.no"), "PASS")
        .await
        .claim;
    let [opt_out] = &office.store.opt_outs().await.unwrap()[..] else { panic!("one opt-out") };
    assert_eq!(
        (opt_out.domain.as_str(), opt_out.asked_by.as_deref()),
        ("sport.avis.no", Some("kari@avis.no"))
    );
    assert_eq!((opt_out.verified_by, opt_out.claim.as_ref()), (Proof::Dmarc, Some(&claim.id)));
    assert_eq!((claim.state, office.sent()), (ClaimState::Done, (1, 0)));
    let letter = office.last_letter().to_mime();
    for line in [
        "To: kari@avis.no",
        "In-Reply-To: <1@mail.test>",
        "Auto-Submitted: auto-replied",
        "visits sport.avis.no",
    ] {
        assert!(letter.contains(line), "{line} is not in {letter}");
    }
}

#[tokio::test]
async fn only_the_verdict_in_the_event_counts() {
    let forged = format!(
        "Authentication-Results: amazonses.com; spf=pass; dkim=pass; dmarc=pass header.from=avis.no\r\n{}",
        mail("kari@avis.no", STOP)
    );
    for verdict in ["FAIL", "PROCESSING_FAILED", "DISABLED", ""] {
        let office = Office::open();
        office.receive(&forged, verdict).await;
        office.service.receive_mail(forged.as_bytes(), Provenance::Unknown, "a.eml").await.unwrap();
        assert_eq!((office.opted_out().await.len(), office.sent()), (0, (0, 1)), "{verdict}");
    }
}

#[tokio::test]
async fn a_dmarc_pass_speaks_only_for_the_senders_own_domain() {
    let office = Office::open();
    let cases = [
        ("kari@other.no", "avis.no"),
        ("kari@sport.avis.no", "avis.no"),
        ("kari@www.avis.no", "avis.no"),
        ("kari@vis.no", "avis.no"),
        ("kari@avis.no.evil.com", "avis.no"),
        ("kari@\u{430}vis.no", "avis.no"),
        ("\"kari@avis.no\" <x@evil.com>", "avis.no"),
        ("=?utf-8?q?kari=40avis=2Eno?= <x@evil.com>", "avis.no"),
        ("x@evil.com (<kari@avis.no>)", "avis.no"),
        ("x@evil.com <kari@avis.no>", "avis.no"),
        ("<x@evil.com> <kari@avis.no>", "avis.no"),
        ("kari@avis.no, x@evil.com", "avis.no"),
        ("x@evil.com, kari@avis.no", "avis.no"),
        ("x@evil.com\r\nFrom: kari@avis.no", "avis.no"),
        ("kari@avis.no\r\nFROM : x@evil.com", "avis.no"),
        ("x@evil.com\r\nReply-To: kari@avis.no\r\nSender: kari@avis.no", "avis.no"),
        ("kari@gmail.com", "gmail.com"),
        ("kari@gmail.com", "our site"),
        ("kari@yahoo.co.uk", "news.yahoo.co.uk"),
        ("kari@substack.com", "ola.substack.com"),
        ("kari@github.io", "ola.github.io"),
        ("kari@kari.github.io", "ola.github.io"),
        ("kari@amazonaws.com", "ola.s3.amazonaws.com"),
    ];
    for (number, (from, named)) in cases.iter().enumerate() {
        let claim =
            office.receive(mail(from, &format!("Stop crawling {named}. Case {number}.")), "PASS").await.claim;
        assert_eq!((claim.state, office.opted_out().await), (ClaimState::Waiting, vec![]), "{from}");
    }
    assert_eq!(office.service.waiting().await.unwrap().len(), cases.len());
}

#[tokio::test]
async fn a_verdict_about_another_sender_is_not_used() {
    let office = Office::open();
    let seen = |from| json!({ "messageId": "1", "commonHeaders": { "from": from } });
    office.receive_with(mail("kari@avis.no", STOP), seen(json!(["x@evil.com"])), "PASS").await;
    office
        .receive_with(mail("kari@avis.no", STOP), seen(json!(["kari@avis.no", "x@evil.com"])), "PASS")
        .await;
    assert!(office.opted_out().await.is_empty());
    // The copies before do not use up the mail.
    office.receive_with(mail("kari@avis.no", STOP), seen(json!(["Kari <kari@avis.no>"])), "PASS").await;
    assert_eq!(
        (office.opted_out().await, office.service.waiting().await.unwrap().len()),
        (vec!["avis.no".into()], 0)
    );
}

#[tokio::test]
async fn the_senders_own_part_of_a_request_is_done_and_the_rest_waits() {
    let office = Office::open();
    let body = "Please take down https://avis.no/1 and https://other.no/2";
    let claim = office.receive(mail("kari@avis.no", body), "PASS").await.claim;
    let showing = async |url: &str| office.store.mark_shown(&url.parse().unwrap(), None).await.unwrap();
    assert_eq!(showing("https://avis.no/1").await, Showing::TakenDown);
    assert_eq!(showing("https://other.no/2").await, Showing::Unknown);
    assert_eq!(
        (claim.state, office.opted_out().await.len(), office.sent()),
        (ClaimState::Waiting, 0, (1, 1))
    );
    assert!(!office.last_letter().text.contains("other.no"));
}

#[tokio::test]
async fn a_mail_delivered_twice_acts_once() {
    let office = Office::open();
    let raw = mail("kari@avis.no", "We never agreed to this. Stop crawling avis.no.");
    let (first, second) = tokio::join!(office.receive(&raw, "PASS"), office.receive(&raw, "PASS"));
    assert_ne!(first.is_repeat, second.is_repeat);
    office.store.remove_opt_out(&"avis.no".parse().unwrap()).await.unwrap();
    assert!(office.receive(format!("Received: by another server\r\n{raw}"), "PASS").await.is_repeat);
    assert_eq!((office.opted_out().await.len(), office.sent()), (0, (1, 1)));
    // A Message-ID is the sender's to choose, so it alone makes no repeat.
    assert!(!office.receive(mail("kari@avis.no", STOP), "PASS").await.is_repeat);
}

#[tokio::test]
async fn what_could_not_be_sent_is_sent_on_the_next_delivery() {
    let office = Office::open();
    let raw = mail("kari@avis.no", "We never agreed to this. Stop crawling avis.no.");
    office.tray.is_down.store(true, Ordering::SeqCst);
    assert_eq!((office.receive(&raw, "PASS").await.unsent.len(), office.opted_out().await.len()), (2, 1));
    office.tray.is_down.store(false, Ordering::SeqCst);
    assert_eq!((office.receive(&raw, "PASS").await.unsent.len(), office.sent()), (0, (1, 1)));
}

#[tokio::test]
async fn robots_and_bounces_get_no_answer() {
    for (header, acts) in [
        ("Auto-Submitted: auto-generated", true),
        ("Precedence: bulk", true),
        ("Auto-Submitted: auto-replied", false),
        ("List-Id: <news.avis.no>", false),
        ("Return-Path: <>", false),
    ] {
        let office = Office::open();
        office.receive(format!("{header}\r\n{}", mail("kari@avis.no", STOP)), "PASS").await;
        let outcome = (office.opted_out().await.len() == 1, office.sent());
        assert_eq!(outcome, (acts, (0, usize::from(!acts))), "{header}");
    }
    let office = Office::open();
    office.receive_with(mail("kari@avis.no", STOP), json!({ "messageId": "1", "source": "" }), "PASS").await;
    office.receive(mail("MAILER-DAEMON@avis.no", STOP), "PASS").await;
    office.receive(mail("bot@bot.example", "Stop crawling our site"), "PASS").await;
    assert_eq!((office.opted_out().await.len(), office.sent()), (0, (0, 3)));
}

#[tokio::test]
async fn bytes_that_are_no_mail_wait_for_a_person() {
    let office = Office::open();
    for raw in [&b""[..], b"\xff\xfe\x00\x01"] {
        assert_eq!(office.receive(raw, "PASS").await.claim.original.as_deref(), Some("s3://mail/1"));
    }
    assert_eq!((office.service.waiting().await.unwrap().len(), office.sent()), (2, (0, 2)));
}

#[tokio::test]
async fn a_flood_is_all_kept_but_does_not_flood_the_operator_or_hide_genuine_mail() {
    let office = Office::open();
    for number in 0..25 {
        office.receive(mail("x@spam.test", &format!("Offer {number}")), "FAIL").await;
    }
    assert_eq!((office.service.waiting().await.unwrap().len(), office.sent()), (25, (0, 20)));
    assert!(office.tray.notices.lock().unwrap()[19].text.contains("no more notices"));
    office.receive(mail("kari@avis.no", "Who are you?"), "PASS").await;
    assert_eq!(office.sent(), (1, 21));
}
