//! The audit, `explain`, signals and signing, on the real crawl with SQLite and a virtual clock.

mod breaches;
mod directives;
mod explain;
mod innocence;
mod signals;
mod signing;
mod tdm;

use mannerly_crawl::audit::{Promise, audit};
use mannerly_crawl::items::{Item, Items, Range, Table};
use mannerly_testkit::world::World;

/// Each breach as its promise and path.
async fn breaches(world: &World) -> Vec<(Promise, String)> {
    let audits = audit(&world.store, None, ..).await.unwrap();
    audits
        .iter()
        .flat_map(|site| &site.breaches)
        .map(|breach| (breach.promise, breach.url.path().to_owned()))
        .collect()
}

async fn stored(world: &World, table: Table, partition: &str) -> Vec<Item> {
    world.faults.range(&Range::new(table, partition, "", 1000)).await.unwrap()
}
