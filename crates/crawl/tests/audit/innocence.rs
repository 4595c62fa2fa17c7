//! A crawl that keeps its promises is never accused, whatever happens to it.

use futures_util::TryStreamExt;
use mannerly_crawl::audit::audit;
use mannerly_crawl::items::Table;
use mannerly_rules::Site;
use mannerly_testkit::documents::article;
use mannerly_testkit::sites::{Ending, ok, redirect, status, url};
use mannerly_testkit::world::{DAY, World, policy};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::{breaches, stored};

#[tokio::test(start_paused = true)]
async fn the_figures_are_what_the_site_saw() {
    let world = World::news("");
    world.publication("a.test", &["/1", "/gone"], "User-agent: *\nCrawl-delay: 7").await;
    world.publication("b.test", &["/1"], "").await;
    world.sites.serve("a.test/1", article().after(3));
    world.sites.serve("a.test/gone", status(404));
    world.crawl().await;

    let site = Site::of(&url("a.test"));
    let [found] = &audit(&world.store, Some(&site), ..).await.unwrap()[..] else { panic!("one site") };
    let log: Vec<_> = world.store.requests().try_collect().await.unwrap();
    assert_eq!(found.requests as usize, world.sites.hits("a.test").len());
    assert_eq!(found.bytes, log[..4].iter().map(|row| row.bytes).sum::<u64>());
    assert_eq!(found.shortest_wait.unwrap().as_secs(), 7);
    assert_eq!(found.statuses, [(Some(200), 3), (Some(404), 1)].into());
    assert_eq!(audit(&world.store, Some(&site), log[2].at..).await.unwrap()[0].requests, 2);
    assert_eq!(audit(&world.store, None, ..).await.unwrap().len(), 2);
    for row in stored(&world, Table::Work, "requests#a.test").await {
        assert!(row.body.len() < 600, "a row should cost one write unit: {}", row.body);
    }
}

#[tokio::test(start_paused = true)]
async fn rules_that_come_later_do_not_reach_back() {
    let mut world = World::news("");
    world.publication("a.test", &["/1"], "").await;
    world.crawl().await;
    world.sites.serve("a.test/robots.txt", ok("User-agent: *\nDisallow: /1\nCrawl-delay: 50"));
    world.policy = policy("news", "pace.delay = '30s'\nfetch.max_bytes = 1000");
    world.crawl_after(2 * DAY).await;
    world.store.add_opt_out(&"a.test".parse().unwrap()).await.unwrap();
    assert_eq!(breaches(&world).await, []);
}

#[tokio::test(start_paused = true)]
async fn the_log_lasts_as_long_as_the_policy_says_and_its_rules_with_it() {
    let mut world = World::news("");
    world.publication("a.test", &["/1"], "").await;
    world.crawl().await;
    world.policy = policy("news", "keep.requests = '100d'");
    world.publication("a.test", &["/2"], "").await;
    world.crawl_again().await;
    for (days, requests) in [(29, 6), (2, 3), (68, 3), (2, 0)] {
        sleep(days * DAY).await;
        let audits = audit(&world.store, None, ..).await.unwrap();
        assert_eq!(audits.iter().map(|site| site.requests).sum::<u64>(), requests);
        assert_eq!(breaches(&world).await, []);
    }
}

/// The waits are short because a crawl keeps reading its agenda, also in virtual time.
async fn unruly_sites() -> World {
    let world = World::news("fetch.timeout = '2s'\npace = { delay = '20ms', attempts = 2, breaker = 2 }");
    let paths = ["/away", "/closed", "/busy", "/cut", "/gone", "/no", "/never", "/last"];
    world.publication("a.test", &paths, "").await;
    world.sites.serve("a.test/robots.txt", redirect(301, "https://b.test/a.txt"));
    world.sites.serve("b.test/a.txt", ok("User-agent: *\nDisallow: /closed\nCrawl-delay: 0.03"));
    world.sites.serve("a.test/away", redirect(302, "https://b.test/2"));
    world.sites.serve("b.test/2", status(503));
    world.sites.serve("a.test/busy", status(429).header("retry-after", "1"));
    world.sites.serve("a.test/cut", article().ending(Ending::Cut));
    world.sites.serve("a.test/gone", status(404));
    world.sites.serve("a.test/no", status(403));
    world.sites.serve("a.test/never", status(403));
    world
}

#[tokio::test(start_paused = true)]
async fn no_crash_raises_an_alarm() {
    for writes in 0.. {
        let (world, stop) = (unruly_sites().await, CancellationToken::new());
        if !world.crashes_after(writes, world.work(&stop)).await {
            return assert!(writes > 50);
        }
        world.crawl().await;
        let audits = audit(&world.store, None, ..).await.unwrap();
        assert!(
            audits.iter().all(|site| site.breach_count == 0),
            "a crash after {writes} writes: {audits:#?}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn several_workers_and_an_opt_out_under_way_raise_no_alarm() {
    let mut world = unruly_sites().await;
    world.policy = policy("news", "robots.max_age = '5s'");
    let opt_out = async {
        world.sites.until_hits("a.test", 9).await;
        world.store.add_opt_out(&"a.test".parse().unwrap()).await.unwrap();
    };
    tokio::join!(world.crawl(), world.crawl(), opt_out);
    assert_eq!(breaches(&world).await, []);
}
