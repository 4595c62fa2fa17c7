//! Links and limits, on a virtual clock.

use std::net::IpAddr;
use std::sync::atomic::Ordering;
use std::time::Duration;

use mannerly_crawl::{Claim, ClaimState};
use mannerly_publisher::limits::LINK_LIFETIME;
use mannerly_publisher::{ClaimError, Submission};

use crate::office::Office;

async fn submit(office: &Office, domains: &[&str], email: &str, client: &str) -> Result<Claim, ClaimError> {
    let submission = Submission::parse(domains, &[], email, "Buy pills").unwrap();
    office.service.submit(submission, client.parse::<IpAddr>().unwrap()).await
}

#[tokio::test]
async fn a_link_works_once_for_its_own_request_and_its_own_domain() {
    let office = Office::open();
    let other = submit(&office, &["avis.no"], "kari@avis.no", "192.0.2.1").await.unwrap();
    let claim = submit(&office, &["evil.com", "avis.no"], "x@evil.com", "192.0.2.1").await.unwrap();
    let secret = office.mailed_secret().unwrap();
    assert!(!office.last_letter().text.contains("pills") && !format!("{:?}", claim.link).contains(&secret));
    assert!(matches!(office.service.confirm_link(&other.id, &secret).await, Err(ClaimError::DeadLink)));
    assert_eq!(office.service.open_link(&claim.id, &secret).await.unwrap().len(), 1);
    assert!(office.opted_out().await.is_empty());

    assert_eq!(office.service.confirm_link(&claim.id, &secret).await.unwrap().state, ClaimState::Waiting);
    assert_eq!(office.opted_out().await, ["evil.com"]);
    // A second tap is no error, and does not do it again.
    office.store.remove_opt_out(&"evil.com".parse().unwrap()).await.unwrap();
    office.service.confirm_link(&claim.id, &secret).await.unwrap();
    assert!(office.opted_out().await.is_empty());
}

#[tokio::test]
async fn a_request_with_a_note_is_carried_out_and_waits_until_the_note_is_read() {
    let office = Office::open();
    let id = submit(&office, &["avis.no"], "kari@avis.no", "192.0.2.1").await.unwrap().id;
    let claim = office.service.confirm_link(&id, &office.mailed_secret().unwrap()).await.unwrap();
    assert_eq!((claim.state, office.opted_out().await.len()), (ClaimState::Waiting, 1));
    assert_eq!(claim.reasons, ["nobody has read what its sender wrote"]);
    assert_eq!(office.last_letter().subject, "TestBot: we have your message");
    assert_eq!(office.service.approve(&id, &[]).await.unwrap().claim.state, ClaimState::Done);
    assert_eq!(office.last_letter().subject, "TestBot: your request is done");
}

#[tokio::test(start_paused = true)]
async fn two_taps_on_send_are_one_request() {
    let office = Office::open();
    let send = async |client| submit(&office, &["avis.no"], "kari@avis.no", client).await.unwrap().id;
    let (first, second) = tokio::join!(send("192.0.2.1"), send("192.0.2.1"));
    assert_eq!((&first, &send("192.0.2.1").await, office.sent()), (&second, &first, (1, 1)));
    assert_ne!(send("192.0.2.2").await, first);

    office.service.dismiss(&first).await.unwrap();
    let after_dismissal = send("192.0.2.1").await;
    tokio::time::advance(Duration::from_secs(10 * 60)).await;
    assert!(after_dismissal != first && after_dismissal != send("192.0.2.1").await);
}

#[tokio::test]
async fn our_failure_to_send_a_link_spends_none_of_the_publishers_allowances() {
    let office = Office::open();
    let send = async || submit(&office, &["avis.no"], "kari@avis.no", "192.0.2.1").await.unwrap();
    office.tray.is_down.store(true, Ordering::SeqCst);
    for _ in 0..12 {
        assert!(office.service.has_failed_link(&send().await));
    }
    office.tray.is_down.store(false, Ordering::SeqCst);
    assert!(office.service.has_live_link(&send().await));
    assert_eq!((office.sent(), office.service.waiting().await.unwrap().len()), ((1, 1), 1));
}

#[tokio::test(start_paused = true)]
async fn a_link_expires_and_its_request_still_waits() {
    let office = Office::open();
    let claim = submit(&office, &["avis.no"], "kari@avis.no", "192.0.2.1").await.unwrap();
    tokio::time::advance(LINK_LIFETIME - Duration::from_secs(60)).await;
    assert!(office.service.open_link(&claim.id, &office.mailed_secret().unwrap()).await.is_ok());
    tokio::time::advance(Duration::from_secs(60)).await;
    assert!(matches!(
        office.service.confirm_link(&claim.id, &office.mailed_secret().unwrap()).await,
        Err(ClaimError::DeadLink)
    ));
    assert_eq!(office.service.waiting().await.unwrap().len(), 1);
}

#[tokio::test]
async fn no_link_goes_to_an_address_that_cannot_speak_for_the_domain() {
    let office = Office::open();
    for (domain, email) in
        [("avis.no", "x@other.no"), ("avis.no", "x@a.avis.no"), ("gmail.com", "x@gmail.com")]
    {
        submit(&office, &[domain], email, "192.0.2.1").await.unwrap();
    }
    assert_eq!(office.sent(), (0, 3));
}

#[tokio::test]
async fn many_clients_cannot_flood_an_inbox_or_a_domain() {
    let office = Office::open();
    for number in 0..6 {
        submit(&office, &["avis.no"], &format!("Ka.ri+{number}@avis.no"), &format!("192.0.2.{number}"))
            .await
            .unwrap();
    }
    assert_eq!(office.sent().0, 3);
    for number in 0..12 {
        let host = format!("s{number}.avis.no");
        submit(&office, &[&host], &format!("ola@{host}"), &format!("192.0.2.{number}")).await.unwrap();
    }
    assert_eq!((office.sent().0, office.service.waiting().await.unwrap().len()), (10, 18));
}

#[tokio::test(start_paused = true)]
async fn one_network_gets_ten_requests_an_hour() {
    let office = Office::open();
    for number in 0..10 {
        submit(&office, &["avis.no"], "", &format!("2001:db8::{number}")).await.unwrap();
    }
    let Err(ClaimError::TooMany { retry_after }) = submit(&office, &["avis.no"], "", "2001:db8::ffff").await
    else {
        panic!("the eleventh request was let through");
    };
    submit(&office, &["avis.no"], "", "2001:db8:1::1").await.unwrap();
    tokio::time::advance(retry_after).await;
    submit(&office, &["avis.no"], "", "2001:db8::1").await.unwrap();
}
