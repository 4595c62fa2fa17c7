//! A source's maximum age. The clock starts on 1 February 2030.

use mannerly_crawl::Outcome;
use mannerly_crawl::sources::{SourceEdit, SourceField};
use mannerly_crawl::status::{Health, Status};
use mannerly_testkit::world::DAY;

use super::*;

async fn set_max_age(world: &World, age: &str) {
    let source = world.source("a.test/feed").await;
    SourceEdit::read([(SourceField::MaxAge, age)]).unwrap().store(&world.store, &source).await.unwrap();
}

async fn with_max_age(settings: &str, age: &str) -> World {
    let world = World::news(settings);
    world.add("a.test/feed").await;
    set_max_age(&world, age).await;
    world
}

/// An empty date is left out of the feed.
fn list(world: &World, entries: &[(&str, &str)]) {
    let entry = |(path, date): &(&str, &str)| {
        let address = format!("a.test{path}");
        world.sites.serve(&address, CHESS.page());
        item("", &address, "", &format!("<pubDate>{date}</pubDate>"))
    };
    world.sites.serve("a.test/feed", rss(&entries.iter().map(entry).collect::<Vec<_>>()));
}

#[tokio::test(start_paused = true)]
async fn an_old_entry_is_not_requested_until_the_limit_is_lifted() {
    let world = with_max_age("", "36h").await;
    let entries = [
        ("/future", "2031-01-01T10:00:00Z"),
        ("/fresh", "2030-01-30T14:00:00Z"),
        ("/old", "2030-01-30T12:00:00Z"),
        ("/any-time-that-day", "2030-01-30"),
    ];
    list(&world, &entries);
    assert_eq!(world.crawl_again().await[&Outcome::TooOld], 1);
    assert_eq!(requested(&world), ["/future", "/fresh", "/any-time-that-day"]);
    assert_explained(&world, "a.test/old", &["Not requested: older than", "36h", "raised or lifted"]).await;
    set_max_age(&world, "none").await;
    assert_eq!(run(&world).await, ["/old"]);
}

#[tokio::test(start_paused = true)]
async fn an_entry_with_no_date_is_judged_by_its_page_which_is_fetched_once() {
    let world = with_max_age("", "7d").await;
    list(&world, &[("/fresh", "2030-01-31"), ("/undated", ""), ("/old", "")]);
    let head = "<meta property='article:published_time' content='2029-06-01T10:00:00Z'>";
    world.sites.serve("a.test/old", CLOSES.with(head));
    assert_eq!(run(&world).await.len(), 3);
    assert_eq!(world.kept().await, ["a.test/fresh", "a.test/undated"]);
    assert!(!world.on_disk("Tollvik"));
    assert_explained(&world, "a.test/old", &["dated 2029-06-01", "never fetched again"]).await;
    set_max_age(&world, "none").await;
    assert_eq!(run(&world).await, NOTHING);
}

#[tokio::test(start_paused = true)]
async fn only_a_correction_of_what_is_kept_may_be_of_any_age() {
    let world = mill(CORRECTIONS).await;
    set_max_age(&world, "1h").await;
    for (mill, piece, chess) in [("a.test/new", STAYS, "a.test/1"), ("a.test/new", SOLD, "a.test/2")] {
        publish(&world, &[("g", mill, piece), ("h", chess, CHESS)]);
        assert_eq!(run(&world).await, ["/new"]);
        assert_eq!(served(&world).await, [piece.0]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_site_whose_articles_are_too_old_is_not_in_trouble() {
    for gave_one in [false, true] {
        let world = with_max_age("", "1h").await;
        if gave_one {
            list(&world, &[("/first", "2030-02-01T00:30:00Z")]);
            assert_eq!(run(&world).await, ["/first"]);
        }
        for number in 0..8 {
            list(&world, &[(&format!("/{number}"), &world.store.now().to_string())]);
            assert_eq!(world.crawl_after(6 * DAY).await[&Outcome::TooOld], 1);
            let status = Status::read(&world.store, Some(&world.policy)).await.unwrap();
            let health = if gave_one { Health::Healthy } else { Health::New };
            assert!(status.sites[0].health == health && status.warnings.is_empty(), "{status:#?}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn the_released_reader_of_a_lists_columns_still_sets_them() {
    let world = World::news("");
    world.publication("a.test", &["/1"], "").await;
    let columns =
        mannerly_engine::SettingsColumns::read(b"url,weight,max_age\na.test/feed,2,7d\nb.test,1,5,7d");
    assert!(columns.on_line(3).is_err());
    let (sources, url) = (mannerly_engine::Sources::new(&world.store), world.source("a.test/feed").await.url);
    assert!(sources.set_listed(&url, columns.on_line(2).unwrap()).await.unwrap());
    let settings = world.source("a.test/feed").await.settings;
    assert_eq!((settings.unusual_weight(), settings.written_max_age().as_deref()), (Some(2.0), Some("7d")));
}
