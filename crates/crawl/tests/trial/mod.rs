//! Trying a source before it is registered, judged by what the sites saw and by what later runs do.

mod beside;
mod news;
mod selectors;
mod shops;
mod verdicts;

use mannerly_crawl::audit::audit;
use mannerly_crawl::items::{Items, Table};
use mannerly_crawl::sources::{SourceEdit, SourceField};
use mannerly_crawl::trial::{Access, Cause, Report, Trial, Verdict, source_to_try};
use mannerly_testkit::documents::{article, feed, product, sitemap};
use mannerly_testkit::sites::url;
use mannerly_testkit::world::World;

async fn trial(world: &World, address: &str, settings: &[(SourceField, &str)], articles: bool) -> Trial {
    let (mut source, _) = source_to_try(&world.store, &url(address), address).await.unwrap();
    SourceEdit::read(settings.iter().copied()).unwrap().apply(&mut source).unwrap();
    let (store, policy) = (world.store.clone(), world.policy.clone());
    Trial { store, policy, access: Access::through(world.sites.clone()), source, keeps_articles: articles }
}

async fn try_with(world: &World, address: &str, settings: &[(SourceField, &str)], articles: bool) -> Report {
    trial(world, address, settings, articles).await.run(|_| {}).await.unwrap()
}

async fn look(world: &World, address: &str) -> Report {
    try_with(world, address, &[], false).await
}

async fn sample(world: &World, address: &str) -> Report {
    try_with(world, address, &[], true).await
}

fn verdict(report: &Report) -> (Verdict, Option<Cause>) {
    (report.judgement.verdict, report.judgement.cause)
}

/// `prefix1`, `prefix2` and so on.
fn numbered(prefix: &str, count: usize) -> Vec<String> {
    (1..=count).map(|number| format!("{prefix}{number}")).collect()
}

fn borrowed(addresses: &[String]) -> Vec<&str> {
    addresses.iter().map(String::as_str).collect()
}

/// Serves a.test/feed, with articles at /1, /2 and so on, and registers nothing.
fn publish(world: &World, count: usize) {
    let addresses = numbered("a.test/", count);
    world.sites.serve("a.test/feed", feed(&borrowed(&addresses)).header("etag", "\"1\""));
    addresses.iter().for_each(|address| world.sites.serve(address, article()));
}

/// The same for a.test/sitemap.xml, with products at /p/1 and so on.
fn stock(world: &World, count: usize) {
    let addresses = numbered("a.test/p/", count);
    world.sites.serve("a.test/sitemap.xml", sitemap(&borrowed(&addresses)));
    addresses.iter().for_each(|address| world.sites.serve(address, product("100")));
}

async fn assert_clean_audit(world: &World) {
    let audits = audit(&world.store, None, ..).await.unwrap();
    assert!(!audits.is_empty());
    for site in audits {
        assert!(site.breaches.is_empty(), "{:#?}", site.breaches);
    }
}

/// The first word of every partition in the store.
async fn kinds_stored(world: &World) -> Vec<String> {
    let mut kinds = Vec::new();
    for table in [Table::Records, Table::Texts, Table::Work] {
        let items = world.faults.scan(table, None, 10_000).await.unwrap();
        kinds.extend(items.iter().map(|item| item.key.partition.split('#').next().unwrap().to_owned()));
    }
    kinds.sort();
    kinds.dedup();
    kinds
}

/// All that a trial may leave, unless it keeps articles.
const ACCOUNT: [&str; 5] = ["gate", "policies", "requests", "robots", "sites"];
