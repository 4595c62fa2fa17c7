//! Settling what waits.

use mannerly_crawl::{ClaimState, Proof, Target};
use mannerly_publisher::ClaimError;

use crate::office::{Office, mail};

#[tokio::test]
async fn approving_does_what_was_asked_and_writes_to_no_unverified_sender() {
    let office = Office::open();
    let id = office.receive(mail("kari@avis.no", "Stop crawling us"), "FAIL").await.claim.id;
    assert_eq!(office.service.find(&id.as_str()[..6]).await.unwrap().id, id);
    assert_eq!(office.service.approve(&id, &[]).await.unwrap().claim.state, ClaimState::Done);
    assert_eq!(office.store.opt_outs().await.unwrap()[0].verified_by, Proof::Review);
    assert_eq!((office.service.waiting().await.unwrap().len(), office.sent().0), (0, 0));
    assert!(matches!(office.service.dismiss(&id).await, Err(ClaimError::Settled)));
}

#[tokio::test]
async fn the_operator_says_what_an_unclear_mail_meant_and_its_sender_is_told() {
    let office = Office::open();
    let id = office.receive(mail("kari@avis.no", "Bitte aufhören."), "PASS").await.claim.id;
    assert!(matches!(office.service.approve(&id, &[]).await, Err(ClaimError::NothingAsked)));
    office.service.approve(&id, &[Target::OptOut("avis.no".parse().unwrap())]).await.unwrap();
    assert_eq!((office.opted_out().await, office.sent()), (vec!["avis.no".into()], (2, 1)));
    assert!(office.last_letter().text.contains("no longer visits avis.no"));
}

#[tokio::test]
async fn a_dismissed_mail_stays_dismissed_when_it_comes_again() {
    let office = Office::open();
    let raw = mail("x@evil.com", "Stop crawling avis.no");
    let id = office.receive(&raw, "PASS").await.claim.id;
    office.service.dismiss(&id).await.unwrap();
    assert_eq!(office.receive(&raw, "PASS").await.claim.state, ClaimState::Dismissed);
    assert!(matches!(office.service.approve(&id, &[]).await, Err(ClaimError::Settled)));
    assert_eq!((office.opted_out().await.len(), office.service.settled().await.unwrap().len()), (0, 1));
}
