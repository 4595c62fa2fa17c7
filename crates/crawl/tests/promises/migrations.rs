//! Bringing an older format's data up to date: as it is read, and by rebuilding an index.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::TryStreamExt;
use mannerly_crawl::Migration;
use mannerly_crawl::dispatch::{Dispatcher, Fleet, Message, Queue, QueueError};
use mannerly_crawl::items::{Condition, Item, Items, Key, Table};
use mannerly_crawl::status::Status;
use mannerly_news::HostIndex;
use mannerly_store::Migrations;
use mannerly_testkit::roles::Role;
use mannerly_testkit::sites::{status, url};
use mannerly_testkit::world::World;
use serde_json::json;
use tokio::time::sleep;

async fn items(world: &World, table: Table, prefix: &str) -> Vec<Item> {
    let all = world.faults.scan(table, None, usize::MAX).await.unwrap();
    all.into_iter().filter(|item| item.key.partition.starts_with(prefix)).collect()
}

async fn write_in_format(world: &World, format: u32, key: Key, body: &str) {
    let mut item = Item::new(key, world.store.random(), body.to_owned());
    item.format = format;
    world.faults.put(&item, Condition::Always).await.unwrap();
}

/// Three articles whose entries are as format 1 wrote them, among enough other items to take three steps.
async fn old_store() -> World {
    let world = World::news("");
    world.publication("a.test", &["/1", "/2", "/3"], "").await;
    world.crawl().await;
    for entry in items(&world, Table::Records, "hosted#").await {
        write_in_format(&world, 1, entry.key, "{}").await;
    }
    for n in 0..1100 {
        let partition = if n < 498 { "before" } else { "later" };
        write_in_format(&world, 1, Key::new(Table::Records, partition, n.to_string()), "{}").await;
    }
    world
}

/// For each entry of the index, whether it has what format 2 adds.
async fn rebuilt(world: &World) -> Vec<bool> {
    let entries = items(world, Table::Records, "hosted#").await;
    entries.iter().map(|entry| entry.body.contains(".test/")).collect()
}

async fn under_way(world: &World) -> Vec<Migration> {
    Status::read(&world.store, None).await.unwrap().migrations
}

#[tokio::test(start_paused = true)]
async fn a_rebuild_that_crashes_at_any_write_goes_on_from_there() {
    for writes in 0.. {
        let world = old_store().await;
        if !world.crashes_after(writes, async { world.scheduler().migrate().await.unwrap() }).await {
            assert_eq!(writes, 11, "two plans, three steps for each, and three entries");
            break;
        }
        // The second is planned once the first is done.
        assert_eq!(under_way(&world).await.len(), usize::from(![0, 7].contains(&writes)));
        world.scheduler().migrate().await.unwrap();
        assert_eq!(rebuilt(&world).await, [true; 3], "after {writes} writes");
        assert!(under_way(&world).await.is_empty());
    }
}

#[tokio::test(start_paused = true)]
async fn two_rebuilds_run_beside_a_crawl_and_pass_over_a_damaged_item() {
    let world = old_store().await;
    write_in_format(&world, 1, Key::new(Table::Records, "hosted#a", "damaged"), "[").await;
    world.publication("b.test", &["/4"], "").await;
    let scheduler = world.scheduler();
    let (first, second, _) = tokio::join!(scheduler.migrate(), scheduler.migrate(), world.crawl());
    first.and(second).unwrap();
    assert_eq!(rebuilt(&world).await, [false, true, true, true, true]);
    assert_eq!(world.kept().await, ["a.test/1", "a.test/2", "a.test/3", "b.test/4"]);
}

#[tokio::test(start_paused = true)]
async fn a_rebuild_brings_back_nothing_that_was_taken_down_meanwhile() {
    let world = World::news("");
    world.publication("a.test", &["/1"], "").await;
    world.crawl().await;
    write_in_format(&world, 1, items(&world, Table::Records, "hosted#").await.remove(0).key, "{}").await;
    let step = || Migrations::new(&world.store).step(&HostIndex, Duration::ZERO);
    step().await.unwrap();
    let (stepped, removed) = world.faults.overtake(step(), world.store.take_down(&url("a.test/1"))).await;
    assert!(stepped.unwrap() && removed.unwrap());
    assert_eq!(items(&world, Table::Records, "hosted#").await, []);
}

struct NoQueue;

#[async_trait]
impl Queue for NoQueue {
    async fn has_backlog(&self) -> Result<bool, QueueError> {
        Ok(true)
    }

    async fn send(&self, _: &Message) -> Result<(), QueueError> {
        Err(QueueError("there is none".to_owned()))
    }
}

async fn tick(world: &World) {
    let fleet = Fleet { fetchers: 1, turn: Duration::from_secs(60) };
    let tick = Dispatcher::new(world.store_as(Role::Scheduler), Arc::new(NoQueue), fleet).tick(None).await;
    assert!(tick.errors.is_empty(), "{:?}", tick.errors);
}

#[tokio::test(start_paused = true)]
async fn a_stack_rebuilds_once_the_old_functions_have_ended_and_status_shows_the_wait() {
    let world = old_store().await;
    tick(&world).await;
    sleep(Duration::from_mins(19)).await;
    tick(&world).await;
    let waiting = under_way(&world).await.remove(0);
    assert!(waiting.items_read == 0 && waiting.begins_at > world.store.now(), "{waiting:?}");
    assert_eq!(rebuilt(&world).await, [false; 3]);

    sleep(Duration::from_mins(2)).await;
    tick(&world).await;
    assert_eq!(rebuilt(&world).await, [true; 3]);
    assert!(under_way(&world).await.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_new_stack_has_no_migration() {
    let world = World::news("");
    world.add("a.test/feed").await;
    tick(&world).await;
    assert!(under_way(&world).await.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_prices_store_is_not_scanned_for_articles() {
    let world = World::prices("");
    world.crawl().await;
    write_in_format(&world, 1, Key::new(Table::Records, "old", "-"), "{}").await;
    tick(&world).await;
    let [only] = under_way(&world).await.try_into().unwrap();
    assert_eq!(only.description, "the index of products' words and codes");
}

#[tokio::test(start_paused = true)]
async fn only_in_format_1_is_a_challenge_known_by_its_words() {
    let world = World::news("");
    world.sites.serve("a.test/robots.txt", status(429).header("cf-mitigated", "challenge"));
    world.add("a.test/feed").await;
    world.crawl().await;
    let is_challenge =
        async || json!(world.store.requests().try_next().await.unwrap().unwrap())["with_challenge"] == true;
    assert!(is_challenge().await);
    let row = items(&world, Table::Work, "requests#").await.remove(0);
    for (format, expected) in [(1, true), (2, false)] {
        write_in_format(&world, format, row.key.clone(), &row.body.replace("\"with_challenge\":true,", ""))
            .await;
        assert_eq!(is_challenge().await, expected, "format {format}");
    }
}
