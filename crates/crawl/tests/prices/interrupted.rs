//! A shop's run is cut off before each of its writes in turn, while something else goes wrong too.

use std::sync::Arc;
use std::time::Duration;

use jiff::SignedDuration;
use mannerly_crawl::items::{Condition, Items, Range, Table};
use mannerly_crawl::{Dial, work_through};
use mannerly_prices::Prices;
use mannerly_testkit::documents::{index, product, sitemap};
use mannerly_testkit::sites::{status, url};
use mannerly_testkit::world::{DAY, World};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

const YEAR: SignedDuration = SignedDuration::from_hours(365 * 24);

async fn next_day_crashes_after(world: &World, writes: usize) -> bool {
    sleep(DAY).await;
    world.sites.forget();
    world.crashes_after(writes, world.work(&CancellationToken::new())).await
}

/// Without the sweep, so that what has expired is still stored, as it is for days in DynamoDB.
async fn go_on(world: &World) {
    let scheduler = world.scheduler();
    let run = scheduler.start_or_join().await.unwrap();
    work_through(&run, &scheduler, Arc::new(world.fetcher()), &CancellationToken::new()).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_sitemap_that_is_read_again_after_the_clock_has_leapt_leads_to_its_pages() {
    let mut repeats = 0;
    for writes in 0.. {
        let dial = Dial::new(true);
        let world = World::prices("").set_by(dial);
        world.shop("a.test", &["/1"], "").await;
        if !next_day_crashes_after(&world, writes).await {
            break;
        }
        let had_read = world.sites.paths("a.test").contains(&"/sitemap.xml".to_owned());
        world.sites.forget();
        dial.turn(YEAR);
        go_on(&world).await;
        if world.sites.paths("a.test").contains(&"/sitemap.xml".to_owned()) {
            repeats += usize::from(had_read);
            assert_eq!(world.history("a.test/1").await, ["100"], "after {writes} writes");
        }
        assert_eq!(world.source("a.test/").await.reason, None, "after {writes} writes");
    }
    assert!(repeats > 0);
}

/// The clock is off by `before` when the run begins, and leaps by two months at the crash. That is long enough
/// to forget the sitemaps that were read, but not which pages they listed before.
async fn assert_no_page_is_gone(before: SignedDuration) {
    for writes in 0.. {
        let dial = Dial::new(true);
        let world = World::prices("").set_by(dial);
        world.shop("a.test", &["/1", "/2"], "").await;
        world.sites.serve("a.test/sitemap.xml", index(&["a.test/maps/1", "a.test/maps/2"]));
        world.sites.serve("a.test/maps/1", sitemap(&["a.test/1"]));
        world.sites.serve("a.test/maps/2", sitemap(&["a.test/2"]));
        world.crawl().await;
        dial.turn(before);
        if !next_day_crashes_after(&world, writes).await {
            return assert!(writes > 20);
        }
        dial.turn(YEAR / 6);
        go_on(&world).await;
        for page in ["a.test/1", "a.test/2"] {
            let visit = Prices::new(&world.store).last_visit(&url(page)).await.unwrap().unwrap();
            assert!(visit.gone.is_none(), "{page}, after {writes} writes");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn no_page_is_gone_because_the_clock_leapt_between_two_sitemaps() {
    assert_no_page_is_gone(SignedDuration::ZERO).await;
}

#[tokio::test(start_paused = true)]
async fn no_page_is_gone_because_a_slow_clock_was_put_right_between_two_sitemaps() {
    assert_no_page_is_gone(-YEAR / 6).await;
}

#[tokio::test(start_paused = true)]
async fn a_task_that_is_written_late_does_not_repeat_a_sitemap_after_the_clock_has_leapt() {
    let dial = Dial::new(true);
    let world = World::prices("").set_by(dial);
    world.shop("a.test", &["/1", "/2", "/3"], "").await;
    let interfere = async {
        world.sites.until_hits("a.test", 1).await;
        sleep(Duration::from_secs(1)).await;
        let tasks = world.faults.range(&Range::new(Table::Work, "frontier#a.test", "", 9)).await.unwrap();
        assert!(tasks[0].body.contains("sitemap.xml"));
        world.sites.until_hits("a.test", 3).await;
        world.faults.put(&tasks[0], Condition::Always).await.unwrap();
        sleep(Duration::from_secs(1)).await;
        dial.turn(YEAR);
        world.faults.tidy(world.store.now()).await.unwrap();
    };
    tokio::join!(go_on(&world), interfere);
    let mut paths = world.sites.paths("a.test");
    paths.retain(|path| path != "/robots.txt");
    paths.sort();
    assert_eq!(paths, ["/1", "/2", "/3", "/sitemap.xml"]);
    assert_eq!(world.source("a.test/").await.reason, None);
}

#[tokio::test(start_paused = true)]
async fn a_crash_does_not_cost_a_rationed_sitemap_its_next_try() {
    for writes in 0.. {
        let world = World::prices("");
        world.shop("a.test", &["/1"], "").await;
        world.sites.serve("a.test/sitemap.xml", status(429).header("retry-after", "7200"));
        world.crawl().await;
        world.sites.serve_in_turn("a.test/sitemap.xml", [status(503), sitemap(&["a.test/1"])]);
        world.sites.serve("a.test/1", product("90"));
        if !next_day_crashes_after(&world, writes).await {
            return assert!(writes > 10);
        }
        go_on(&world).await;
        assert_eq!(world.history("a.test/1").await, ["90"], "after {writes} writes");
    }
}
