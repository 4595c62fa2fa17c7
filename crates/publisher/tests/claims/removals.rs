//! Takedowns and purges are said to be done only as far as they are.

use std::net::Ipv4Addr;
use std::time::Duration;

use mannerly_crawl::{Ask, ClaimId, Target};
use mannerly_publisher::{ClaimError, Outcome, Standing, Submission};

use crate::office::{Office, mail};

const KETTLE: &str = "https://shop.no/p/kettle";
const PAN: &str = "https://shop.no/p/pan";

/// Files an opt-out with a purge of a shop that has two pages kept.
async fn ask_for_purge(office: &Office) -> (ClaimId, String) {
    office.keep(&[KETTLE, PAN, "https://other.no/p"]).await;
    let submission = Submission::parse(&["shop.no"], &[], "kari@shop.no", "").unwrap().with_purge().unwrap();
    let claim = office.service.submit(submission, Ipv4Addr::LOCALHOST.into()).await.unwrap();
    (claim.id, office.mailed_secret().unwrap())
}

#[tokio::test]
async fn a_takedown_that_finds_nothing_says_so_and_waits_with_the_nearest_pages() {
    let office = Office::open();
    office.keep(&[PAN, KETTLE]).await;
    let claim = office.receive(mail("kari@shop.no", "Please take down shop.no/p/kettel"), "PASS").await.claim;
    assert_eq!(office.standing(&claim.id).await, (Outcome::Waiting, vec![Standing::NothingKept]));
    let letter = office.last_letter().text;
    assert!(letter.contains("Nothing was kept") && !letter.contains("removed"), "{letter}");
    assert!(office.tray.notices.lock().unwrap()[0].text.contains("nothing was kept"));

    let nearest = office.service.nearest_kept(&claim.asks[0]).await.unwrap().remove(0).url;
    office.service.approve(&claim.id, &[Target::Takedown(nearest)]).await.unwrap();
    assert_eq!(
        office.standing(&claim.id).await,
        (Outcome::Done, vec![Standing::NothingKept, Standing::Removed])
    );
    assert_eq!((office.keeps(KETTLE).await, office.keeps(PAN).await), (false, true));
    let letter = office.last_letter().text;
    assert!(
        letter.contains("product page is removed, with its price history") && !letter.contains("article")
    );
}

#[tokio::test]
async fn an_approved_takedown_that_finds_nothing_comes_back_until_the_operator_has_seen_that() {
    let office = Office::open();
    let id = office.receive(mail("kari@shop.no", &format!("Take down {KETTLE}")), "FAIL").await.claim.id;
    for _ in 0..2 {
        office.service.approve(&id, &[Target::Takedown(KETTLE.parse().unwrap())]).await.unwrap();
        assert_eq!(office.standing(&id).await, (Outcome::Waiting, vec![Standing::NothingKept]));
    }
    office.service.approve(&id, &[]).await.unwrap();
    assert_eq!(office.standing(&id).await, (Outcome::Done, vec![Standing::NothingKept]));
}

#[tokio::test]
async fn what_a_takedown_found_survives_a_crash_before_any_write() {
    let raw = mail("kari@shop.no", &format!("Please take down {KETTLE},https://shop.no/never"));
    for writes in 0.. {
        let office = Office::open();
        office.keep(&[KETTLE]).await;
        let is_finished = office.items.crash_after(writes, office.receive(&raw, "PASS")).await;
        let (outcome, standings) = office.standing(&office.receive(&raw, "PASS").await.claim.id).await;
        assert!(
            matches!(standings[..], [Standing::Removed | Standing::RemovedEarlier, Standing::NothingKept]),
            "{standings:?} after {writes} writes"
        );
        assert_eq!((outcome, office.keeps(KETTLE).await), (Outcome::Waiting, false));
        if is_finished {
            break;
        }
    }
}

#[tokio::test]
async fn a_purge_that_crashes_before_any_write_is_finished_by_the_next_round() {
    for writes in 1.. {
        let office = Office::open();
        let (id, secret) = ask_for_purge(&office).await;
        let is_finished = office.items.crash_after(writes, office.service.confirm_link(&id, &secret)).await;
        let is_kept = office.keeps(KETTLE).await || office.keeps(PAN).await;
        assert!(!is_kept || office.standing(&id).await.0 == Outcome::UnderWay, "after {writes} writes");
        office.service.finish().await.unwrap();
        assert_eq!(
            office.standing(&id).await,
            (Outcome::Done, vec![Standing::Done; 2]),
            "after {writes} writes"
        );
        assert!(
            !office.keeps(KETTLE).await
                && !office.keeps(PAN).await
                && office.keeps("https://other.no/p").await
        );
        assert!(mannerly_engine::Claims::new(&office.store).unfinished().await.unwrap().is_empty());
        if is_finished {
            break;
        }
    }
}

#[tokio::test]
async fn a_purge_that_runs_out_of_time_is_under_way_and_its_sender_hears_when_it_ends() {
    let office = Office::open();
    let (id, secret) = ask_for_purge(&office).await;
    // The proof, the opt-out and its record come first.
    office.items.stall_after(3);
    office
        .service
        .clone()
        .with_time_limit(Duration::from_millis(200))
        .confirm_link(&id, &secret)
        .await
        .unwrap();
    assert_eq!(office.standing(&id).await, (Outcome::UnderWay, vec![Standing::Done, Standing::UnderWay]));
    let letter = office.last_letter();
    assert!(letter.subject.ends_with("under way") && !letter.text.contains("is removed"), "{letter:?}");

    office.service.finish().await.unwrap();
    office.service.finish().await.unwrap();
    let letter = office.last_letter();
    assert!(
        letter.subject.ends_with("is done") && letter.text.contains("from shop.no is removed"),
        "{letter:?}"
    );
    assert_eq!((office.keeps(KETTLE).await, office.sent().0), (false, 3));
}

#[tokio::test]
async fn the_operator_may_grant_an_opt_out_without_its_purge_and_not_the_reverse() {
    let office = Office::open();
    let (id, _) = ask_for_purge(&office).await;
    let asks: Vec<_> = Ask::opt_out("shop.no".parse().unwrap(), true).collect();
    assert!(matches!(
        office.service.approve_only(&id, &asks[1..]).await,
        Err(ClaimError::PurgeWithoutOptOut(_))
    ));
    office.service.approve_only(&id, &asks[..1]).await.unwrap();
    assert_eq!(
        office.standing(&id).await,
        (Outcome::GrantedInPart, vec![Standing::Done, Standing::Declined])
    );
    assert!(office.keeps(KETTLE).await);
}
