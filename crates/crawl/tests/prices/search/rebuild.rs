//! Searching the stores of formats 1 and 2 before, during and after the rebuild of their index.

use std::path::Path;
use std::time::Duration;

use mannerly_crawl::items::{IndexKey, Item, Items, Table};
use mannerly_prices::{Catalog, ProductIndex};
use mannerly_store::Rebuild;
use mannerly_testkit::roles::Role;
use mannerly_testkit::sites::url;
use mannerly_testkit::world::{DAY, World, policy};

use super::named;

async fn open(format: u32) -> World {
    let file = format!("{}/tests/formats/{format}-prices.db", env!("CARGO_MANIFEST_DIR"));
    let world = World::from_file(policy("prices", ""), Some(Path::new(&file)));
    tokio::time::sleep(DAY / 4).await;
    world
}

async fn items(world: &World, partition: &str) -> Vec<Item> {
    let all = world.faults.scan(Table::Records, None, usize::MAX).await.unwrap();
    all.into_iter().filter(|item| item.key.partition.starts_with(partition)).collect()
}

async fn old_entries(world: &World) -> usize {
    let is_old = |item: &&Item| item.place.as_ref().unwrap().partition.starts_with("words#");
    items(world, "terms#").await.iter().filter(is_old).count()
}

/// The paths that both searches give, whether a page at a time or all at once.
async fn found(world: &World, text: &str) -> Vec<String> {
    let (store, mut answers) = (world.store_as(Role::DataApi), Vec::new());
    for (limit, gives_products) in [(1, false), (9, false), (1, true), (9, true)] {
        let (mut paths, mut after) = (Vec::new(), None);
        loop {
            after = if gives_products {
                let found = Catalog::new(&store).find_products(text, after.as_deref(), limit).await.unwrap();
                paths.extend(found.products.iter().map(|it| it.url.path().to_owned()));
                found.next
            } else {
                let found = store.search_products(text, after.as_deref(), limit).await.unwrap();
                paths.extend(found.hits.iter().map(|it| it.url.path().to_owned()));
                found.next
            };
            if after.is_none() {
                break;
            }
        }
        paths.sort();
        answers.push(paths);
    }
    assert!(answers.iter().all(|it| *it == answers[0]), "{answers:?}");
    answers.remove(0)
}

#[tokio::test(start_paused = true)]
async fn searches_find_each_page_once_wherever_the_rebuild_crashes() {
    for format in [1, 2] {
        for writes in 0.. {
            let world = open(format).await;
            let is_done =
                !world.crashes_after(writes, async { world.scheduler().migrate().await.unwrap() }).await;
            assert!(writes > 0 || old_entries(&world).await > 0);
            for _ in ["cut short", "done"] {
                for text in ["", "boo"] {
                    assert_eq!(
                        found(&world, text).await,
                        ["/boot", "/hat", "/sock"],
                        "after {writes} writes"
                    );
                }
                world.scheduler().migrate().await.unwrap();
            }
            assert_eq!(old_entries(&world).await, 0);
            let codes = items(&world, "terms#").await.into_iter().filter(|it| it.key.sort.contains(" own:"));
            assert_eq!(codes.count(), 3, "each page has the code that format 3 adds");
            if is_done {
                break;
            }
        }
    }
}

#[tokio::test(start_paused = true)]
async fn the_rebuild_runs_twice_over_beside_a_crawl() {
    for format in [1, 2] {
        let world = open(format).await;
        world.shop("a.test", &["/boot", "/sock", "/hat"], "").await;
        let scheduler = world.scheduler();
        let (first, second, _) = tokio::join!(scheduler.migrate(), scheduler.migrate(), world.crawl());
        first.and(second).unwrap();
        assert_eq!((found(&world, "boot").await.len(), old_entries(&world).await), (3, 0));
    }
}

#[tokio::test(start_paused = true)]
async fn a_rebuild_that_is_overtaken_by_a_new_name_a_takedown_or_a_purge_leaves_nothing_old() {
    for event in ["name", "takedown", "purge"] {
        let (world, boot) = (open(2).await, url("a.test/boot"));
        let page = items(&world, "pages#").await.into_iter().find(|it| it.body.contains("/boot")).unwrap();
        let (store, scheduler) = (&world.store, world.store_as(Role::Scheduler));
        let overtake = async {
            tokio::time::sleep(Duration::from_secs(1)).await;
            match event {
                "name" => store.import_prices(&boot, store.now(), &[named("Clog", 90)]).await.map(drop),
                "takedown" => store.take_down(&boot).await.map(drop),
                _ => store.purge_prices(&"a.test".parse().unwrap()).await.map(drop),
            }
        };
        let (rebuilt, overtaken) =
            world.faults.overtake(ProductIndex.rebuild(&scheduler, &page), overtake).await;
        rebuilt.and(overtaken).unwrap();
        let entries = items(&world, "terms#").await.into_iter().filter(|it| it.body.contains("/boot"));
        let places: Vec<_> = entries.map(|entry| entry.place.unwrap()).collect();
        // A page keeps its old codes.
        let is_due =
            |place: &IndexKey| place.sort.contains("clog") || place.partition.starts_with("product#");
        assert!(places.iter().all(|place| event == "name" && is_due(place)), "{event}: {places:?}");
        assert_eq!(found(&world, "clog").await.len(), usize::from(event == "name"));
    }
}
