//! Calls to the store that are too rare for the other tests to meet, each under its function's role.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use mannerly_crawl::{Extractor, ExtractorError, Fetcher, Finding, LocalExtractor, Page, Period};
use mannerly_rules::Site;
use mannerly_testkit::documents::product;
use mannerly_testkit::roles::Role;
use mannerly_testkit::sites::url;
use mannerly_testkit::world::{DAY, World};
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

/// Keeps a copy of the last page that it was sent.
struct Copying(LocalExtractor, Mutex<Option<Page>>);

#[async_trait]
impl Extractor for Copying {
    async fn record(&self, page: &Page) -> Result<Finding, ExtractorError> {
        *self.1.lock().unwrap() = Some(page.clone());
        self.0.record(page).await
    }
}

/// A shop whose boot was seen at 100 yesterday, and costs 90 today.
async fn shop_with_a_drop() -> World {
    let world = World::prices("");
    world.shop("a.test", &["/boot"], "").await;
    world.crawl().await;
    sleep(DAY).await;
    world.sites.serve("a.test/boot", product("90"));
    world
}

#[tokio::test(start_paused = true)]
async fn an_extractor_that_races_a_purge_takes_back_the_change_that_it_listed() {
    let world = shop_with_a_drop().await;
    let copying = Arc::new(Copying(world.extractor(), Mutex::default()));
    let store = world.store_as(Role::Fetcher);
    let fetcher = Fetcher::new(store, world.policy.clone(), world.sites.clone(), copying.clone());
    world.scheduler().start_or_join().await.unwrap();
    let site = Site::of(&url("a.test/"));
    fetcher.turn(&site, Instant::now() + DAY / 24, &CancellationToken::new()).await.unwrap();
    assert_eq!(world.store.last_change_number().await.unwrap(), 1, "only the new offer is listed yet");

    // The page comes again, as after a lost answer, so the extractor lists the drop itself.
    let page = copying.1.lock().unwrap().take().unwrap();
    let (service, domain) = (world.store_as(Role::OptoutApi), "a.test".parse().unwrap());
    let (recorded, purged) =
        world.faults.overtake(copying.record(&page), service.purge_prices(&domain)).await;
    recorded.unwrap();
    assert_eq!(purged.unwrap(), 1);
    assert_eq!(world.store.last_change_number().await.unwrap(), 2);
    assert_eq!(world.store.changes(0, 9).await.unwrap().changes, []);
}

#[tokio::test(start_paused = true)]
async fn the_data_api_may_read_prices_changes_and_the_search_index() {
    let world = shop_with_a_drop().await;
    world.crawl().await;
    let api = world.store_as(Role::DataApi);
    assert_eq!(api.last_change_number().await.unwrap(), 2);
    assert_eq!(api.changes(0, 9).await.unwrap().changes.len(), 1);
    assert_eq!(api.search_products("boot", None, 9).await.unwrap().hits.len(), 1);
    let boot = "a.test/boot".parse().unwrap();
    assert!(api.product(&boot, Period::ending(api.now(), 30)).await.unwrap().is_some());
}
