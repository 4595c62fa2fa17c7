//! An entry that keeps its address, with `fetch.corrections` off.

use std::sync::atomic::Ordering::SeqCst;

use mannerly_news::{Action, Articles, Effect};
use mannerly_testkit::world::policy;

use super::*;

fn retitle(world: &World, feed: &str, title: &str) {
    world.sites.serve(feed, rss(&[item("", "a.test/old", title, DATED)]));
}

async fn as_editor(world: &World, action: Action, change: impl Fn(&mut mannerly_crawl::Review)) {
    let change = |_: &ArticleRecord, review: &mut _| {
        change(review);
        Ok::<_, ()>(Effect::Changed)
    };
    let articles = Articles::new(&world.store);
    articles.amend(&id("a.test/old"), None, (action, Some("Ann")), change).await.unwrap().unwrap();
}

#[test]
fn neither_preset_fetches_again() {
    assert!(["news", "prices"].iter().all(|preset| !policy(preset, "").fetch.corrections));
}

#[tokio::test(start_paused = true)]
async fn a_new_title_puts_the_story_before_the_editor_once_with_no_request() {
    let world = mill("").await;
    world.add("a.test/feed2").await;
    retitle(&world, "a.test/feed2", CLOSES.0);
    run(&world).await;
    retitle(&world, "a.test/feed", STAYS.0);
    assert_eq!(run(&world).await, NOTHING);
    assert_eq!(served(&world).await, [CLOSES.0]);
    assert_before_editor(&world, STAYS.0).await;
    assert_explained(&world, "a.test/old", &["is before the editor", STAYS.0]).await;

    as_editor(&world, Action::Approved, |review| review.new_title = None).await;
    retitle(&world, "a.test/feed2", STAYS.0);
    run(&world).await;
    assert_eq!(before_editor(&world).await, NOTHING);
    retitle(&world, "a.test/feed", SOLD.0);
    assert_eq!(run(&world).await, NOTHING);
    assert_before_editor(&world, SOLD.0).await;
}

#[tokio::test(start_paused = true)]
async fn another_way_of_typing_a_title_is_no_new_title() {
    let world = started("", &[("", "a.test/old", Piece("Mill's end - Q&amp;A...", CLOSES.1))]).await;
    for title in ["MILL’S  END – Q&amp;amp;A…", "", "<![CDATA[Mill's end - Q&A...]]>"] {
        retitle(&world, "a.test/feed", title);
        run(&world).await;
        assert_eq!(before_editor(&world).await, NOTHING, "{title}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_title_that_changes_before_the_summary_is_written_still_reaches_the_editor() {
    let world = World::news("");
    world.add("a.test/feed").await;
    publish(&world, &[("g", "a.test/old", CLOSES)]);
    world.crawl().await;
    retitle(&world, "a.test/feed", STAYS.0);
    run(&world).await;
    assert_before_editor(&world, STAYS.0).await;
}

#[tokio::test(start_paused = true)]
async fn explain_says_who_hid_a_story() {
    let world = mill("").await;
    as_editor(&world, Action::Hidden, |review| review.standing = ReviewStanding::Hidden).await;
    assert_explained(&world, "a.test/old", &["Ann hid it at 2030-02-01T01", "the app does not get it"]).await;
}

#[tokio::test(start_paused = true)]
async fn following_a_feed_that_corrects_nothing_takes_no_write() {
    let mut writes = Vec::new();
    for is_followed in [false, true] {
        let world = World::news(CORRECTIONS);
        world.add("a.test/feed").await;
        for newest in [3, 5, 5] {
            let entry = |number: u32| {
                let (address, name) = (format!("a.test/{number}"), number.to_string());
                world.sites.serve(&address, CLOSES.page());
                let name = if is_followed { &name } else { "" };
                item(name, &address, name, DATED)
            };
            world.sites.serve("a.test/feed", rss(&(newest - 3..newest).map(entry).collect::<Vec<_>>()));
            world.crawl_again().await;
        }
        writes.push(usize::MAX - world.faults.writes_before_crash.load(SeqCst));
    }
    assert_eq!(writes[0], writes[1]);
}
