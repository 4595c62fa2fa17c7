use std::collections::HashSet;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use futures_util::TryStreamExt;
use mannerly_crawl::{Outcome, RunEnd};
use mannerly_rules::Site;
use mannerly_testkit::documents::{article, index, product, sitemap};
use mannerly_testkit::sites::{ok, redirect, url};
use mannerly_testkit::world::World;
use tokio::time::{Instant, advance, sleep};
use tokio_util::sync::CancellationToken;

const SITES: [&str; 2] = ["a.test", "b.test"];

/// Both worlds pass robots.txt, listings and pages between two sites.
async fn publication() -> World {
    let world = World::news("fetch.timeout = '2s'");
    world.publication("a.test", &["/1", "/away", "/closed"], "").await;
    world.sites.serve("a.test/robots.txt", redirect(301, "https://b.test/a.txt"));
    world.sites.serve("b.test/a.txt", ok("User-agent: *\nDisallow: /closed"));
    world.sites.serve("a.test/away", redirect(302, "https://b.test/2"));
    world.sites.serve("b.test/2", article());
    world
}

async fn shop() -> World {
    let world = World::prices("fetch.timeout = '2s'");
    world.shop("a.test", &["/1", "/closed"], "User-agent: *\nDisallow: /closed").await;
    world.sites.serve("a.test/sitemap.xml", index(&["a.test/x.xml", "b.test/y.xml"]));
    world.sites.serve("a.test/x.xml", sitemap(&["a.test/1", "a.test/closed"]));
    world.sites.serve("b.test/y.xml", sitemap(&["b.test/2"]));
    world.sites.serve("b.test/2", product("100"));
    world
}

async fn assert_whole_and_polite(world: &World, repeats_allowed: usize, case: &str) {
    let prices = [world.history("a.test/1").await, world.history("b.test/2").await].concat();
    assert!(
        world.kept().await == ["a.test/1", "b.test/2"] || prices == ["100", "100"],
        "{case}: something was lost"
    );
    let log: Vec<_> = world.store.requests().try_collect().await.unwrap();
    for site in SITES {
        let paths = world.sites.paths(site);
        assert!(
            paths.len() - paths.iter().collect::<HashSet<_>>().len() <= repeats_allowed,
            "{case}: {paths:?}"
        );
        assert!(!paths.contains(&"/closed".to_owned()), "{case}");
        assert!(
            world.sites.waits(site).iter().all(|wait| *wait >= 2),
            "{case}: {:?}",
            world.sites.waits(site)
        );
        let logged = log.iter().filter(|row| row.url.host_str() == Some(site)).count();
        assert!(
            (paths.len()..=paths.len() + repeats_allowed).contains(&logged),
            "{case}: {logged} rows for {paths:?}"
        );
    }
}

async fn crash_before_every_write(new_world: impl AsyncFn() -> World) {
    for writes in 0.. {
        let (world, stop) = (new_world().await, CancellationToken::new());
        if !world.crashes_after(writes, world.work(&stop)).await {
            return assert!(writes > 30);
        }
        // With nothing left to do the next `crawl` is a new run, which may ask again.
        if world.store.sites_with_work().await.unwrap() > 0 || world.sites.hits("test").is_empty() {
            world.crawl().await;
        }
        assert_whole_and_polite(&world, 1, &format!("a crash after {writes} writes")).await;
    }
}

#[tokio::test(start_paused = true)]
async fn news_survives_a_crash_before_any_write() {
    crash_before_every_write(publication).await;
}

#[tokio::test(start_paused = true)]
async fn prices_survive_a_crash_before_any_write() {
    crash_before_every_write(shop).await;
}

#[tokio::test(start_paused = true)]
async fn writes_whose_answers_are_lost_repeat_nothing() {
    for world in [publication().await, shop().await] {
        world.faults.losing_answers.store(true, SeqCst);
        world.crawl().await;
        assert_whole_and_polite(&world, 0, "lost answers").await;
    }
}

#[tokio::test(start_paused = true)]
async fn three_workers_make_one_run() {
    for world in [publication().await, shop().await] {
        tokio::join!(world.crawl(), world.crawl(), world.crawl());
        assert_whole_and_polite(&world, 0, "three workers").await;
        assert_eq!(world.store.latest_run().await.unwrap().unwrap().number, 1);
    }
}

#[tokio::test(start_paused = true)]
async fn a_stop_cuts_a_slow_request_off_and_the_next_crawl_takes_in_new_sources() {
    let (world, stop) = (World::news(""), CancellationToken::new());
    world.publication("a.test", &["/1", "/slow"], "").await;
    world.sites.serve_in_turn("a.test/slow", [article().after(15), article()]);
    let interrupt = async {
        world.sites.until_hits("a.test", 4).await;
        stop.cancel();
    };
    assert_eq!(tokio::join!(world.work(&stop), interrupt).0.unwrap(), RunEnd::Stopped);
    world.publication("b.test", &["/1"], "").await;
    assert_eq!(world.crawl().await[&Outcome::Kept], 3);
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt", "/feed", "/1", "/slow", "/slow"]);
    assert_eq!(world.sites.waits("a.test"), [2, 2, 2, 4]);
}

#[tokio::test(start_paused = true)]
async fn a_worker_that_stalls_until_its_turn_is_nearly_over_starts_no_request() {
    let world = World::news("");
    world.publication("a.test", &["/1"], "").await;
    world.scheduler().start_or_join().await.unwrap();
    let (site, turn) = (Site::of(&url("a.test/")), Duration::from_mins(2));
    let stall_in_the_first_wait = async {
        world.sites.until_hits("a.test", 1).await;
        sleep(Duration::from_secs(1)).await;
        advance(turn - Duration::from_secs(2)).await;
    };
    let (fetcher, stop) = (world.fetcher(), CancellationToken::new());
    tokio::join!(fetcher.turn(&site, Instant::now() + turn, &stop), stall_in_the_first_wait).0.unwrap();
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt"]);
}

#[tokio::test(start_paused = true)]
async fn a_worker_that_stalls_past_the_age_of_robots_txt_reads_it_again() {
    let world = World::news("[robots]\nmax_age = \"1m\"");
    world.publication("a.test", &["/1"], "").await;
    let stall_before_the_article = async {
        world.sites.until_hits("a.test", 2).await;
        sleep(Duration::from_secs(1)).await;
        advance(Duration::from_secs(65)).await;
    };
    tokio::join!(world.crawl(), stall_before_the_article);
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt", "/feed", "/robots.txt", "/1"]);
}
