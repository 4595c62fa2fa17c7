//! Backups, restores and moves between stores.

mod file;
mod moving;
mod news;
mod prices;
mod sheets;

use std::io::{Cursor, Read};
use std::path::PathBuf;

use flate2::read::GzDecoder;
use futures_util::TryStreamExt;
use mannerly_crawl::backup::{self, Backup, Outcome};
use mannerly_crawl::items::Table;
use mannerly_testkit::world::{World, policy};

fn quiet(_: &str, _: u64) {}

/// Stores with one clock, whose bots visit the same sites.
fn worlds<const COUNT: usize>(new: fn(&str) -> World) -> [World; COUNT] {
    let sites = std::sync::Arc::default();
    std::array::from_fn(|_| {
        let mut world = new("signals.unavailable_after = true");
        world.sites = std::sync::Arc::clone(&sites);
        world
    })
}

/// A released format's store, and a new one.
fn released(format: u32, preset: &str) -> [World; 2] {
    let file = PathBuf::from(format!("{}/tests/formats/{format}-{preset}.db", env!("CARGO_MANIFEST_DIR")));
    [World::from_file(policy(preset, ""), Some(&file)), World::new(policy(preset, ""))]
}

async fn back_up(world: &World) -> Vec<u8> {
    let mut file = Vec::new();
    assert_eq!(backup::write(&world.store, None, &mut file, &quiet).await.unwrap().damaged, 0);
    file
}

async fn restore(world: &World, file: &[u8]) -> Outcome {
    let outcome =
        Backup::check(Cursor::new(file), &quiet).unwrap().restore(&world.store, &quiet).await.unwrap();
    assert_eq!(outcome.damaged, 0, "{:?}", outcome.damage);
    outcome
}

fn unpacked(file: &[u8]) -> String {
    let mut text = String::new();
    GzDecoder::new(file).read_to_string(&mut text).unwrap();
    text
}

async fn records(world: &World) -> Vec<mannerly_crawl::items::Item> {
    world.store.every_item(Table::Records).try_collect().await.unwrap()
}
