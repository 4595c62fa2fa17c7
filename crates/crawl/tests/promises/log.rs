//! The request log has each request once, although the gate carries some of its lines for a while.

use std::sync::Arc;
use std::time::Duration;

use futures_util::TryStreamExt;
use mannerly_crawl::audit::audit;
use mannerly_crawl::items::{Item, Items, Key, Range, Table};
use mannerly_crawl::{Clock, Fetcher, LocalExtractor, LoggedRequest, Outcome, Scheduler, Store};
use mannerly_engine::RequestLog;
use mannerly_rules::Site;
use mannerly_sqlite::Sqlite;
use mannerly_testkit::documents::{article, product};
use mannerly_testkit::sites::{status, url};
use mannerly_testkit::world::{DAY, World};
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

const HOST: &str = "www.a.test";

/// A shop whose addresses end in `letters` that do not compress. Its pages have no product, so they take few writes.
async fn shop(settings: &str, pages: usize, letters: usize) -> (World, Vec<String>) {
    let (world, mut dice) = (World::prices(settings), fastrand::Rng::with_seed(1));
    let mut slug = || (0..letters).map(|_| dice.lowercase()).collect::<String>();
    let paths: Vec<String> = (0..pages).map(|page| format!("/en-gb/products/{page}-{}", slug())).collect();
    world.shop(HOST, &paths.iter().map(String::as_str).collect::<Vec<_>>(), "").await;
    paths.iter().for_each(|path| world.sites.serve(&format!("{HOST}{path}"), article()));
    (world, paths)
}

fn site() -> Site {
    Site::of(&url(HOST))
}

async fn log(world: &World) -> Vec<LoggedRequest> {
    world.store.requests().try_collect().await.unwrap()
}

fn paths(log: &[LoggedRequest]) -> Vec<String> {
    log.iter().map(|line| line.url.path().to_owned()).collect()
}

async fn groups(world: &World) -> Vec<Item> {
    world.faults.range(&Range::new(Table::Work, "requests#a.test", "", 1000)).await.unwrap()
}

/// With the attributes that DynamoDB is given.
fn billed_bytes(item: &Item) -> usize {
    let body = item.packed_body().map_or(item.body.len(), |packed| packed.len());
    body + item.key.partition.len() + item.key.sort.len() + 43
}

/// The log has what the site saw, in order. One request that was only announced may be among them.
async fn assert_whole(world: &World, case: &str) {
    let (mut log, seen) = (log(world).await, world.sites.paths("a.test"));
    if let Some(unsent) = log.iter().position(|line| line.unconfirmed).filter(|_| log.len() > seen.len()) {
        log.remove(unsent);
    }
    assert_eq!(paths(&log), seen, "{case}");
    let audits = audit(&world.store, None, ..).await.unwrap();
    assert!(audits.iter().all(|site| site.breaches.is_empty()), "{case}: {audits:?}");
}

/// Kills the crawl while it waits after the site's `hits`th answer.
async fn kill_after(world: &World, hits: usize) {
    let stop = CancellationToken::new();
    tokio::select! {
        _ = world.work(&stop) => panic!("the run is over"),
        () = async { world.sites.until_hits("a.test", hits).await; sleep(Duration::from_secs(1)).await } => {}
    }
    sleep(Duration::from_millis(1)).await;
}

#[tokio::test(start_paused = true)]
async fn long_addresses_share_items_and_the_gate_stays_one_write_unit() {
    let (world, pages) = shop("", 40, 60).await;
    // The gate counts each of these endings, and so grows.
    for (path, reply) in pages.iter().zip([status(404), status(402), product("100"), status(401)]) {
        world.sites.serve(&format!("{HOST}{path}"), reply);
    }
    let watch = async {
        for hits in 1..=42 {
            world.sites.until_hits("a.test", hits).await;
            let gate = world.faults.get(&Key::new(Table::Work, "gate#a.test", "-")).await.unwrap().unwrap();
            assert!(billed_bytes(&gate) <= 1024, "{}", gate.body);
            assert_eq!(paths(&log(&world).await), world.sites.paths("a.test"));
            assert!(log(&world).await.iter().all(|line| line.outcome != Outcome::Interrupted));
        }
    };
    tokio::join!(world.crawl(), watch);

    let (log, groups) = (log(&world).await, groups(&world).await);
    assert!(groups.len() <= 13 && groups.iter().all(|it| billed_bytes(it) <= 1024), "{}", groups.len());
    assert!(log.iter().all(|line| line.status.is_some() && line.facts.answered_at.is_some()));
    for pair in log.windows(2) {
        let between = RequestLog::new(&world.store).between(&site(), pair[0].at, pair[1].at);
        assert_eq!(between.try_collect::<Vec<_>>().await.unwrap(), pair[1..]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_crash_before_any_write_leaves_no_hole_whether_or_not_the_run_goes_on() {
    for writes in 10.. {
        let ((world, _), stop) = (shop("fetch.timeout = '2s'", 7, 150).await, CancellationToken::new());
        if !world.crashes_after(writes, world.work(&stop)).await {
            return assert!((4..9).contains(&groups(&world).await.len()));
        }
        assert_whole(&world, &format!("a crash after {writes} writes")).await;
        world.crawl().await;
        assert_whole(&world, &format!("the crawl after a crash after {writes} writes")).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_worker_that_stalls_and_loses_the_gate_logs_nothing_twice() {
    for hits in 3..9 {
        let ((world, _), stop) = (shop("", 7, 150).await, CancellationToken::new());
        world.scheduler().start_or_join().await.unwrap();
        let (fetcher, site) = (world.fetcher(), site());
        let mut stalled = Box::pin(fetcher.turn(&site, Instant::now() + DAY, &stop));
        tokio::select! {
            _ = &mut stalled => panic!("the turn is over"),
            () = async { world.sites.until_hits("a.test", hits).await; sleep(Duration::from_secs(1)).await } => {}
        }
        world.crawl().await;
        stalled.await.unwrap();
        assert_eq!(paths(&log(&world).await), world.sites.paths("a.test"), "a stall after {hits} requests");
    }
}

#[tokio::test(start_paused = true)]
async fn a_refusal_is_on_record_before_the_wait_that_follows_it() {
    let (world, _) = shop("", 5, 10).await;
    world.sites.refuse_after(3, status(403));
    kill_after(&world, 4).await;
    let statuses: Vec<_> = log(&world).await.iter().map(|line| line.status).collect();
    assert_eq!(statuses, [200, 200, 200, 403].map(Some));
}

/// A world's store stands for DynamoDB, so this one has SQLite with nothing in front of it.
#[tokio::test(start_paused = true)]
async fn on_one_machine_every_answer_is_on_record_before_the_wait() {
    let ((world, _), stop) = (shop("", 5, 10).await, CancellationToken::new());
    let folder = tempfile::tempdir().unwrap();
    let sqlite = Arc::new(Sqlite::open(folder.path()).unwrap());
    let store = Store::new(sqlite, Clock::starting_at(world.store.now()));
    store.add_source(&url(HOST), HOST, None).await.unwrap();
    Scheduler::new(store.clone(), world.policy.clone()).start_or_join().await.unwrap();
    let extractor = Arc::new(LocalExtractor::new(store.clone()));
    let (fetcher, site) =
        (Fetcher::new(store.clone(), world.policy.clone(), world.sites.clone(), extractor), site());
    tokio::select! {
        _ = fetcher.turn(&site, Instant::now() + DAY, &stop) => panic!("the turn is over"),
        () = async { world.sites.until_hits("a.test", 4).await; sleep(Duration::from_secs(1)).await } => {}
    }
    let log: Vec<LoggedRequest> = store.requests().try_collect().await.unwrap();
    assert_eq!(log.iter().map(|line| line.status).collect::<Vec<_>>(), [Some(200); 4]);

    sleep(Duration::from_secs(60)).await;
    fetcher.turn(&site, Instant::now() + DAY, &stop).await.unwrap();
    let log: Vec<LoggedRequest> = store.requests().try_collect().await.unwrap();
    assert_eq!((log.len(), paths(&log)), (7, world.sites.paths("a.test")));
    assert!(log[2..].iter().all(|line| line.outcome == Outcome::NoProductData), "{log:?}");
}

#[tokio::test(start_paused = true)]
async fn a_dead_workers_lines_expire_on_time_even_in_a_pause() {
    let (world, _) = shop("keep.requests = '1h'", 5, 20).await;
    kill_after(&world, 5).await;
    world.store.set_paused(true).await.unwrap();
    sleep(Duration::from_secs(3600 - 4)).await;
    let outcomes: Vec<_> = log(&world).await.iter().map(|line| line.outcome).collect();
    assert_eq!(outcomes, [Outcome::NoProductData, Outcome::Interrupted]);

    sleep(Duration::from_secs(4)).await;
    world.scheduler().sweep().await.unwrap();
    let gate = world.faults.get(&Key::new(Table::Work, "gate#a.test", "-")).await.unwrap().unwrap();
    assert!(groups(&world).await.is_empty() && !gate.body.contains(r#""status""#), "{}", gate.body);
}
