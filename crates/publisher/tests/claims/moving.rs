//! A request that comes to a place which the bot has left.

use mannerly_crawl::backup::pass_on_requests;
use mannerly_engine::{RelocationPhase, Runs};
use mannerly_publisher::Outcome;

use crate::office::{Office, mail};

#[tokio::test]
async fn it_is_not_called_done_but_the_operator_is_told_and_the_new_place_carries_it_out() {
    let (old, new) = (Office::open(), Office::open());
    let leave =
        |control: &mut mannerly_engine::Control| control.relocate(1, "the stack", RelocationPhase::Left);
    Runs::new(&old.store).change_control(leave).await.unwrap();
    let claim = old.receive(mail("kari@shop.no", "Please stop crawling shop.no"), "PASS").await.claim;
    old.service.finish().await.unwrap();
    assert_eq!(old.standing(&claim.id).await.0, Outcome::Waiting);
    assert_eq!(old.sent().1, 1);
    assert!(old.tray.notices.lock().unwrap()[0].text.contains("mannerly move"));

    pass_on_requests(&old.store, &new.store, &|_, _| {}).await.unwrap();
    new.service.finish().await.unwrap();
    assert_eq!(new.opted_out().await, ["shop.no"]);
    pass_on_requests(&new.store, &old.store, &|_, _| {}).await.unwrap();
    assert_eq!(old.standing(&claim.id).await.0, Outcome::Done);
}
