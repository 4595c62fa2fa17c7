//! Fetching a kept article again under `fetch.corrections`.

use mannerly_crawl::Outcome;
use mannerly_crawl::audit::Promise;
use mannerly_crawl::items::{Condition, Items, Range, Table};
use mannerly_crawl::status::{Health, Status};
use mannerly_news::StoryChangeKind::{Added, Hidden, Restored};
use mannerly_testkit::documents::PAYWALL;
use mannerly_testkit::sites::{ok, redirect, status};
use mannerly_testkit::world::{DAY, policy};

use super::*;

fn updated(world: &World, paths: &[&str], hour: u32) {
    let time = format!("{DATED}<atom:updated>2030-02-01T{hour:02}:00:00Z</atom:updated>");
    let items: Vec<_> = paths.iter().map(|at| item(at, &format!("a.test{at}"), CLOSES.0, &time)).collect();
    world.sites.serve("a.test/feed", rss(&items));
}

/// The feed has a new title, and the page will answer with `reply`.
async fn retitled(reply: Reply) -> World {
    let world = mill(&format!("{CORRECTIONS}\nrobots.max_age = '1m'")).await;
    publish(&world, &[("g", "a.test/old", STAYS)]);
    world.sites.serve("a.test/old", reply);
    world
}

#[tokio::test(start_paused = true)]
async fn a_changed_text_gets_a_new_summary_shown_or_not() {
    for is_shown in [false, true] {
        let world = retitled(STAYS.page()).await;
        if is_shown {
            world.store.mark_shown(&url("a.test/old"), None).await.unwrap();
        }
        let before = record(&world, "a.test/old").await;
        assert_eq!(world.crawl_again().await[&Outcome::Corrected], 1);
        assert_eq!(served(&world).await, NOTHING, "the old summary must not outlive its text");
        summarize(&world).await;
        assert_eq!(run(&world).await, NOTHING);
        assert_eq!(served(&world).await, [STAYS.0]);
        assert_eq!(before_editor(&world).await, NOTHING);
        assert_eq!(told(&world, "a.test/old").await, [Added, Hidden, Restored]);
        let after = record(&world, "a.test/old").await;
        assert_eq!((after.expires_at, after.article.shown), (before.expires_at, is_shown));
        assert!(world.on_disk("stay open") && !world.on_disk("close in March"));
        assert_explained(&world, "a.test/old", &["Requested again under fetch.corrections", "had 1 of"])
            .await;

        assert!(world.store.take_down(&url("a.test/old")).await.unwrap());
        assert!(!world.on_disk("stay open"));
    }
}

#[tokio::test(start_paused = true)]
async fn an_update_time_leads_to_three_requests_at_most_and_to_none_with_the_key_off() {
    for (settings, expected) in [(CORRECTIONS, [1, 1, 1, 0, 0]), ("", [0; 5])] {
        let world = mill(settings).await;
        for (hour, expected) in (1..).zip(expected) {
            updated(&world, &["/old"], hour);
            assert_eq!(run(&world).await.len(), expected);
        }
        assert_eq!(told(&world, "a.test/old").await, [Added], "its text is the same");
    }
}

#[tokio::test(start_paused = true)]
async fn a_feed_that_stamps_all_its_entries_leads_to_no_request() {
    let entries = [("/1", "a.test/1", CLOSES), ("/2", "a.test/2", CLOSES), ("/3", "a.test/3", CLOSES)];
    let world = started(CORRECTIONS, &entries).await;
    for hour in 1..3 {
        updated(&world, &["/1", "/2", "/3"], hour);
        assert_eq!(run(&world).await, NOTHING);
    }
}

#[tokio::test(start_paused = true)]
async fn two_feeds_that_report_one_change_lead_to_one_request() {
    let world = mill(CORRECTIONS).await;
    world.add("a.test/feed2").await;
    publish_at(&world, "a.test/feed2", &[("g", "a.test/old", CLOSES)]);
    run(&world).await;
    let changed =
        rss(&[item("g", "a.test/old", STAYS.0, "<atom:updated>2030-02-01T02:00:00Z</atom:updated>")]);
    world.sites.serve("a.test/feed", changed.clone());
    world.sites.serve("a.test/feed2", changed);
    assert_eq!(run(&world).await, ["/old"]);
    assert_eq!(run(&world).await, NOTHING);
}

#[tokio::test(start_paused = true)]
async fn a_page_that_now_refuses_is_removed_for_good() {
    for reply in [STAYS.with(PAYWALL), STAYS.page().header("x-robots-tag", "noai"), status(402)] {
        let world = retitled(reply).await;
        assert_eq!(run(&world).await, ["/old"]);
        assert!(world.kept().await.is_empty() && !world.on_disk("Tollvik"));
        assert_eq!(world.store.removals(0, 9).await.unwrap().len(), 1);
        assert_explained(&world, "a.test/old", &["no longer kept", "never fetched again"]).await;
        publish(&world, &[("g", "a.test/old", SOLD)]);
        assert_eq!(run(&world).await, NOTHING);
    }
}

#[tokio::test(start_paused = true)]
async fn a_page_that_is_gone_is_hidden_and_its_site_stays_healthy() {
    let world = retitled(status(410)).await;
    run(&world).await;
    assert_eq!(served(&world).await, NOTHING);
    assert_explained(&world, "a.test/old", &["It was hidden at", "404 or 410"]).await;
    let status = Status::read(&world.store, Some(&world.policy)).await.unwrap();
    assert_eq!((status.sites[0].health, status.warnings.len()), (Health::Healthy, 0), "{status:#?}");
}

#[tokio::test(start_paused = true)]
async fn a_page_that_cannot_be_read_again_is_left_to_the_editor() {
    let cases =
        [(status(500), 3, "server error"), (status(403), 1, "403"), (redirect(302, "/"), 1, "redirects")];
    for (reply, runs, words) in cases {
        let world = retitled(reply).await;
        for number in 0..4 {
            let paths = run(&world).await;
            assert!(paths.is_empty() == (number >= runs) && paths.iter().all(|it| it == "/old"), "{paths:?}");
        }
        assert_eq!(served(&world).await, [CLOSES.0]);
        assert_before_editor(&world, words).await;
    }
}

#[tokio::test(start_paused = true)]
async fn what_bars_a_first_request_bars_a_second() {
    for obstacle in ["robots.txt", "opt-out", "takedown", "expiry"] {
        let world = retitled(STAYS.page()).await;
        match obstacle {
            "robots.txt" => world.sites.serve("a.test/robots.txt", ok("User-agent: *\nDisallow: /old")),
            "opt-out" => _ = world.store.add_opt_out(&"a.test".parse().unwrap()).await.unwrap(),
            "takedown" => _ = world.store.take_down(&url("a.test/old")).await.unwrap(),
            _ => {
                // The feed is remembered only while it is read.
                publish(&world, &[("g", "a.test/old", CLOSES)]);
                for _ in 0..3 {
                    world.crawl_after(31 * DAY).await;
                }
                publish(&world, &[("g", "a.test/old", STAYS)]);
            }
        }
        assert_eq!(run(&world).await, NOTHING, "{obstacle}");
        assert!(!world.on_disk("stay open"), "{obstacle}");
    }
}

#[tokio::test(start_paused = true)]
async fn turning_the_key_off_stops_a_request_that_was_due() {
    let mut world = retitled(status(500)).await;
    run(&world).await;
    world.policy = policy("news", "");
    assert_eq!(run(&world).await, NOTHING);
}

#[tokio::test(start_paused = true)]
async fn a_takedown_during_the_request_leaves_neither_text() {
    let world = retitled(STAYS.page().after(5)).await;
    tokio::time::sleep(DAY / 24).await;
    world.sites.forget();
    let take_down = async {
        world.sites.until_hits("a.test", 3).await;
        assert!(world.store.take_down(&url("a.test/old")).await.unwrap());
    };
    tokio::join!(world.crawl(), take_down);
    assert_eq!(requested(&world), ["/old"]);
    assert!(world.kept().await.is_empty() && !world.on_disk("Tollvik"));
}

async fn breaches(world: &World) -> Vec<(Promise, String)> {
    let site = audit(&world.store, None, ..).await.unwrap().remove(0);
    site.breaches.into_iter().map(|breach| (breach.promise, breach.detail)).collect()
}

#[tokio::test(start_paused = true)]
async fn the_audit_finds_a_fourth_time() {
    let world = mill(CORRECTIONS).await;
    for hour in 1..=4 {
        updated(&world, &["/old"], hour);
        world.crawl_again().await;
        let count = Range::new(Table::Records, format!("revised#{}", id("a.test/old")), "", 1);
        let count = world.faults.range(&count).await.unwrap().remove(0);
        world.faults.delete(&count.key, Condition::Always).await.unwrap();
    }
    let detail = "the article was fetched again in 4 runs; the limit was 3";
    assert_eq!(breaches(&world).await, [(Promise::SeenOnce, detail.to_owned())]);
}

#[tokio::test(start_paused = true)]
async fn the_audit_finds_a_second_request_with_the_key_off() {
    let world = mill("").await;
    let log = Range::new(Table::Work, "requests#a.test", "", 9);
    let mut row = world.faults.range(&log).await.unwrap().pop().unwrap();
    row.body = row.body.replace("\"errand\"", "\"is_refetch\":true,\"errand\"");
    world.faults.put(&row, Condition::Always).await.unwrap();
    let detail = "the article was fetched again, and fetch.corrections was off";
    assert_eq!(breaches(&world).await, [(Promise::SeenOnce, detail.to_owned())]);
}
