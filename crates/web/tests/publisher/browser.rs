//! The form from start to finish, in Chromium.

use mannerly_crawl::{Proof, Showing};
use mannerly_testkit::visitor::Visitor;

use crate::site::Site;

#[tokio::test]
async fn a_publisher_opts_out_by_link_and_takes_down_by_dns() {
    let (site, visitor) = (Site::start().await, Visitor::arrive().await);
    visitor.open(&format!("{}/optout", site.origin)).await;
    visitor.fill("Domains", "avis").await;
    visitor.fill("email", "kari@avis.no").await;
    visitor.press_until("avis is not a whole domain").await;
    // The address that was typed is still there.
    visitor.fill("Domains", "www.avis.no, sport.avis.no").await;
    visitor.tick("Also remove all that was kept").await;
    visitor.press_until("We have mailed you a link").await;

    visitor.open(&site.mailed_link()).await;
    visitor.read_until("Remove every article kept from avis.no").await;
    assert!(site.opted_out().await.is_empty());
    visitor.press_until("Your request is done").await;
    assert_eq!(site.opted_out().await, ["avis.no", "sport.avis.no"]);
    assert_eq!(site.store.opt_outs().await.unwrap()[0].verified_by, Proof::Link);
    visitor.open(&site.mailed_link()).await;
    visitor.read_until("Your request is done").await;

    visitor.open(&format!("{}/optout", site.origin)).await;
    visitor.fill("Articles", "https://blad.no/a/1").await;
    visitor.press_until("_mannerly.blad.no").await;
    let page = visitor.press_until("were not found").await;
    site.zone
        .add("_mannerly.blad.no", page.lines().find(|line| line.starts_with("mannerly-request=")).unwrap());
    visitor.press_until("nothing was kept there").await;
    let article = "https://blad.no/a/1".parse().unwrap();
    assert_eq!(site.store.mark_shown(&article, None).await.unwrap(), Showing::TakenDown);
    assert_eq!(site.opted_out().await.len(), 2);
    visitor.leave().await;
}

#[tokio::test]
async fn the_sender_of_a_mail_that_was_not_understood_chooses() {
    let (site, visitor) = (Site::start().await, Visitor::arrive().await);
    site.receive("Bitte nicht mehr crawlen.").await;
    visitor.open(&site.mailed_link()).await;
    visitor.tick("Take down articles").await;
    visitor.press_until("Give from 1 to 50").await;
    assert!(site.opted_out().await.is_empty());
    visitor.tick("Opt out, and remove").await;
    let page = visitor.press_until("Nobody has read what you wrote yet").await;
    assert!(page.contains("kept from avis.no, with its summary: done"), "{page}");
    assert_eq!(site.opted_out().await, ["avis.no"]);
    visitor.leave().await;
}
