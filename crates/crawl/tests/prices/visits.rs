//! Where a shop's requests go, over runs in which things change.

mod order;
mod rations;
mod removals;
mod sections;
mod watches;

use std::collections::BTreeSet;

use mannerly_crawl::status::{Health, Status};
use mannerly_crawl::{GoneReason, Outcome};
use mannerly_prices::{Prices, Watch, WatchError, Watches};
use mannerly_rules::Scope;
use mannerly_testkit::documents::{article, feed, index, product, sitemap};
use mannerly_testkit::sites::{Reply, ok, redirect, status, url};
use mannerly_testkit::world::{DAY, World};

use super::ledger::GTIN;

const PLAIN: &str = "<h1>Welcome</h1>";

/// A shop with pages `/0`, `/1` and so on.
async fn shop(world: &World, host: &str, pages: usize) {
    let paths: Vec<String> = (0..pages).map(|page| format!("/{page}")).collect();
    world.shop(host, &paths.iter().map(String::as_str).collect::<Vec<_>>(), "").await;
}

fn list(world: &World, at: &str, pages: impl IntoIterator<Item = String>, kind: fn(&[&str]) -> Reply) {
    let pages: Vec<String> = pages.into_iter().collect();
    world.sites.serve(at, kind(&pages.iter().map(String::as_str).collect::<Vec<_>>()));
}

/// The numbered pages that the next day's run asks a.test for, in order.
async fn next_day(world: &World) -> Vec<usize> {
    world.crawl_after(DAY).await;
    world.sites.paths("a.test").iter().filter_map(|path| path[1..].parse().ok()).collect()
}

async fn days(world: &World, count: usize) -> Vec<usize> {
    let mut visited = Vec::new();
    for _ in 0..count {
        visited.extend(next_day(world).await);
    }
    visited
}

fn asked(world: &World, host: &str, path: &str) -> bool {
    world.sites.paths(host).iter().any(|it| it == path)
}

async fn gone(world: &World, page: &str) -> Option<GoneReason> {
    Prices::new(&world.store).last_visit(&url(page)).await.unwrap().unwrap().gone.map(|gone| gone.reason)
}

async fn assert_audit_is_clean(world: &World) {
    let sites = mannerly_crawl::audit::audit(&world.store, None, ..).await.unwrap();
    assert!(!sites.is_empty() && sites.iter().all(|site| site.breach_count == 0), "{sites:?}");
}
