//! When a run gets its edition.

use std::sync::atomic::Ordering::SeqCst;

use mannerly_crawl::sources::{SourceEdit, SourceField};
use mannerly_engine::Sources;
use mannerly_news::{Editions, StoryChanges};
use mannerly_rules::Site;
use mannerly_testkit::models::{FAITHFUL, FIRST, TEXT, TITLE, checks, writes};
use mannerly_testkit::newsroom::{NOON, Newsroom};

use crate::{Summaries, URL, fetched};

#[tokio::test]
async fn models_that_go_down_do_not_keep_the_finished_stories_from_their_edition() {
    let (room, _models) = fetched("openai", "", [writes(FAITHFUL), checks(true, FIRST)]).await;
    let text = "The harbour board met on Tuesday and agreed to dredge the northern channel before winter.\n";
    room.publish(
        "https://ledger.example/harbour",
        "2026-03-09T12:00:00Z",
        "Dredging ahead",
        &text.repeat(4),
        "",
    );
    room.crawl().await;
    room.summarize().await;
    let edition = Editions::new(&room.store).get(None).await.unwrap().unwrap();
    assert_eq!((edition.events, edition.waiting), (1, 1));
}

#[tokio::test(start_paused = true)]
async fn whatever_write_the_summarizer_dies_at_the_story_is_announced_and_in_the_edition() {
    for writes in 0.. {
        let room = Newsroom::new("");
        room.publish(URL, NOON, TITLE, TEXT, "");
        room.crawl().await;
        room.database.writes_left.store(writes, SeqCst);
        let has_survived = room.summarizer().work(&Default::default()).await.is_ok();
        room.database.writes_left.store(usize::MAX, SeqCst);
        tokio::time::sleep(std::time::Duration::from_secs(60)).await;
        room.summarize().await;
        assert!(!StoryChanges::new(&room.store).after(0, 9).await.unwrap().is_empty(), "{writes}");
        assert_eq!(Editions::new(&room.store).get(None).await.unwrap().unwrap().events, 1, "{writes}");
        if has_survived {
            return assert!(writes > 6);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn the_source_of_a_copy_gives_its_weight_to_the_event() {
    let room = Newsroom::new("");
    for (url, published) in [(URL, NOON), ("https://wire.example/brindle", "2026-03-10T11:00:00Z")] {
        room.publish(url, published, TITLE, TEXT, "");
    }
    room.crawl().await;
    let sources = Sources::new(&room.store);
    let wire = sources.of(&Site::of(&"https://wire.example/".parse().unwrap())).await.unwrap().remove(0);
    SourceEdit::read([(SourceField::Weight, "4")]).unwrap().store(&room.store, &wire).await.unwrap();
    room.summarize().await;

    let editions = Editions::new(&room.store);
    let edition = editions.get(None).await.unwrap().unwrap();
    let event = editions.first_page(edition, 1, &Default::default(), None).await.unwrap().1.events.remove(0);
    assert_eq!((event.story.article.url.as_str(), event.rank.weight), (URL, 4.0));
}
