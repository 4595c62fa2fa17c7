//! Which of the extractor's failures are tried again.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use mannerly_crawl::audit::audit;
use mannerly_crawl::{
    ExtractFailure, Extractor, ExtractorError, Fetcher, Finding, LocalExtractor, Page, RunEnd, StoreError,
    work_through,
};
use mannerly_testkit::sites::url;
use mannerly_testkit::world::World;
use tokio_util::sync::CancellationToken;

/// Fails once, at its first page.
struct Failing {
    working: LocalExtractor,
    failure: Mutex<Option<StoreError>>,
    given: Mutex<Vec<String>>,
}

#[async_trait]
impl Extractor for Failing {
    async fn record(&self, page: &Page) -> Result<Finding, ExtractorError> {
        self.working.record(page).await
    }

    async fn try_record(&self, page: &Page) -> Result<Finding, ExtractFailure> {
        self.given.lock().unwrap().push(page.url().path().to_owned());
        if let Some(failure) = self.failure.lock().unwrap().take() {
            return Err(failure.into());
        }
        self.working.try_record(page).await
    }
}

/// Returns the pages that the extractor was given.
async fn crawl_with(failure: StoreError) -> (World, Vec<String>) {
    let world = World::news("");
    world.publication("a.test", &["/1", "/2"], "").await;
    crawl_failing(world, failure).await
}

async fn crawl_failing(world: World, failure: StoreError) -> (World, Vec<String>) {
    let failing =
        Failing { working: world.extractor(), failure: Some(failure).into(), given: Mutex::default() };
    let (failing, scheduler) = (Arc::new(failing), world.scheduler());
    let fetcher =
        Fetcher::new(world.store.clone(), world.policy.clone(), world.sites.clone(), failing.clone());
    let run = scheduler.start_or_join().await.unwrap();
    let end = work_through(&run, &scheduler, Arc::new(fetcher), &CancellationToken::new()).await;
    assert_eq!(end.unwrap(), RunEnd::Over);
    let given = failing.given.lock().unwrap().clone();
    (world, given)
}

#[tokio::test(start_paused = true)]
async fn a_page_waits_out_a_passing_failure_and_is_not_fetched_again() {
    let (world, given) = crawl_with(StoreError::Unavailable("throttled".into())).await;
    assert_eq!(given, ["/1", "/1", "/2"]);
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt", "/feed", "/1", "/2"]);
    assert_eq!(world.kept().await, ["a.test/1", "a.test/2"]);
}

#[tokio::test(start_paused = true)]
async fn a_page_that_can_never_be_recorded_is_tried_once_and_holds_up_no_other() {
    let (world, given) = crawl_with(StoreError::Damaged { key: "a".into(), cause: "too large".into() }).await;
    assert_eq!(given, ["/1", "/2"]);
    assert_eq!(world.kept().await, ["a.test/2"]);
}

#[tokio::test(start_paused = true)]
async fn a_broken_extractor_ends_the_sites_run_and_the_next_run_makes_up_for_it() {
    let (world, given) = crawl_with(StoreError::Failed("access denied".into())).await;
    assert_eq!(given, ["/1"]);
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt", "/feed", "/1"]);
    world.crawl_again().await;
    assert_eq!(world.kept().await, ["a.test/1", "a.test/2"]);
    assert!(audit(&world.store, None, ..).await.unwrap().iter().all(|site| site.breaches.is_empty()));
}

#[tokio::test(start_paused = true)]
async fn a_broken_extractor_leaves_no_visit_on_record() {
    let world = World::prices("");
    world.shop("a.test", &["/boot", "/sock"], "").await;
    let (world, given) = crawl_failing(world, StoreError::Failed("access denied".into())).await;
    assert_eq!(given.len(), 1);
    for page in ["a.test/boot", "a.test/sock"] {
        assert!(world.store.product_visit(&url(page)).await.unwrap().is_none(), "{page}");
    }
}
