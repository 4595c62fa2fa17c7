//! A trial beside a run, a pause or a site's wish for a wait.

use std::time::Duration;

use mannerly_crawl::{Outcome, RunError};
use mannerly_testkit::sites::status;
use mannerly_testkit::world::policy;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::*;

#[tokio::test(start_paused = true)]
async fn a_trial_and_a_run_share_the_pace_whichever_comes_first() {
    for trial_is_first in [true, false] {
        let world = World::prices("");
        stock(&world, 12);
        world.add("a.test/").await;
        let after = async |is_late: bool| world.sites.until_hits("a.test", if is_late { 2 } else { 0 }).await;
        let trying = async {
            after(!trial_is_first).await;
            look(&world, "a.test/").await
        };
        let crawling = async {
            after(trial_is_first).await;
            world.crawl().await
        };
        let (report, outcomes) = tokio::join!(trying, crawling);
        assert_eq!((report.judgement.verdict, outcomes[&Outcome::FirstPrice]), (Verdict::Works, 12));
        assert!(world.sites.waits("a.test").iter().all(|wait| *wait >= 2));
        assert_clean_audit(&world).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_run_that_was_stopped_goes_on_from_its_place_after_a_trial() {
    let world = World::prices("");
    stock(&world, 12);
    world.add("a.test/").await;
    let stop = CancellationToken::new();
    let stopping = async {
        world.sites.until_hits("a.test", 6).await;
        stop.cancel();
    };
    tokio::join!(world.work(&stop), stopping).0.unwrap();
    assert_eq!(look(&world, "a.test/").await.findings.samples.len(), 5);
    let outcomes = world.crawl_after(Duration::ZERO).await;
    assert_eq!(outcomes[&Outcome::FirstPrice], 12);
    let mut paths = world.sites.paths("a.test");
    paths.retain(|path| path != "/robots.txt");
    assert_eq!(paths, numbered("/p/", 12)[4..]);
    assert_clean_audit(&world).await;
}

#[tokio::test(start_paused = true)]
async fn a_site_that_a_run_keeps_is_busy() {
    let world = World::prices("");
    stock(&world, 60);
    world.add("a.test/").await;
    let trying = async {
        world.sites.until_hits("a.test", 1).await;
        look(&world, "a.test/").await
    };
    let (report, _) = tokio::join!(trying, world.crawl());
    assert_eq!((verdict(&report), report.findings.requests), ((Verdict::Unknown, Some(Cause::Busy)), 0));
}

#[tokio::test(start_paused = true)]
async fn a_wait_that_a_site_asks_of_a_trial_holds_for_trials_and_runs() {
    let world = World::news("");
    world.sites.serve("a.test/feed", status(429).header("retry-after", "7200"));
    for _ in 0..2 {
        assert_eq!(verdict(&look(&world, "a.test/feed").await), (Verdict::Unknown, Some(Cause::Held)));
    }
    world.add("a.test/feed").await;
    world.crawl().await;
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt", "/feed"]);
    assert_clean_audit(&world).await;
}

#[tokio::test(start_paused = true)]
async fn a_pause_or_an_opt_out_ends_a_trial() {
    for is_pause in [true, false] {
        let world = World::prices("");
        stock(&world, 9);
        let ending = async {
            world.sites.until_hits("a.test", 3).await;
            if is_pause {
                world.store.set_paused(true).await.unwrap();
            } else {
                world.store.add_opt_out(&"a.test".parse().unwrap()).await.unwrap();
            }
        };
        tokio::join!(look(&world, "a.test/"), ending);
        assert_eq!(world.sites.hits("a.test").len(), 3);
        let again = trial(&world, "a.test/", &[], false).await.run(|_| {}).await;
        assert_eq!(matches!(again, Err(RunError::Paused)), is_pause);
    }
}

#[tokio::test(start_paused = true)]
async fn the_request_of_a_trial_that_died_is_logged_and_waited_for() {
    let world = World::news("");
    publish(&world, 1);
    world.sites.serve_in_turn("a.test/feed", [status(200).after(5), feed(&["a.test/1"])]);
    tokio::select! {
        _ = look(&world, "a.test/feed") => panic!("the feed answered"),
        () = world.sites.until_hits("a.test", 2) => sleep(Duration::from_secs(1)).await,
    }
    world.add("a.test/feed").await;
    assert_eq!(world.crawl().await[&Outcome::Kept], 1);
    let logged = audit(&world.store, None, ..).await.unwrap()[0].requests;
    assert_eq!(logged, world.sites.hits("a.test").len() as u64);
    assert_clean_audit(&world).await;
}

#[tokio::test(start_paused = true)]
async fn another_jobs_store_is_refused() {
    let mut world = World::news("");
    world.crawl().await;
    world.policy = policy("prices", "");
    let tried = trial(&world, "a.test/", &[], false).await.run(|_| {}).await;
    assert!(matches!(tried, Err(RunError::OtherPreset { .. })));
}
