//! How much there is to fetch from each site, for an estimate of time and cost.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use mannerly_engine::{OptOuts, Reports, SiteRecord, SiteState, Source, Sources};
use mannerly_rules::{Policy, Preset, Site};
use mannerly_store::StoreError;

use super::READS_AT_ONCE;
use crate::forwarding::Store;

/// One site's workload, as input to a cost estimate.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SiteSize {
    /// In a run: a shop's listed pages, or a publication's new articles in its last. `None` until that is known.
    pub pages: Option<u64>,
    /// Between two requests, with the site's Crawl-delay if one was seen.
    pub wait: Duration,
}

/// Of each site that has a source to crawl and has not opted out.
pub async fn site_sizes(store: &Store, policy: &Policy) -> Result<Vec<SiteSize>, StoreError> {
    let records: HashMap<Site, SiteRecord> = Reports::new(store)
        .site_records()
        .await?
        .into_iter()
        .map(|record| (record.site.clone(), record))
        .collect();
    let mut sites: BTreeMap<Site, Vec<Source>> = BTreeMap::new();
    for source in Sources::new(store).all().await?.into_iter().filter(Source::is_crawled) {
        sites.entry(source.site.clone()).or_default().push(source);
    }
    let records = &records;
    let size = |(site, sources): (Site, Vec<Source>)| async move {
        if OptOuts::new(store).covering(&sources[0].url).await?.is_some() {
            return Ok(None);
        }
        let crawl_delay =
            SiteState::read(store, &site).await?.and_then(|state| Some(state.crawl_delay?.delay));
        let pages = match policy.preset {
            Preset::News => records.get(&site).and_then(SiteRecord::usual_pages),
            Preset::Prices => {
                sources.iter().map(|source| products(source, policy, records.contains_key(&site))).sum()
            }
        };
        Ok(Some(SiteSize { pages, wait: policy.pace.wait(&site, crawl_delay) }))
    };
    let sizes = stream::iter(sites).map(size).buffered(READS_AT_ONCE);
    sizes.try_filter_map(|size| std::future::ready(Ok(size))).try_collect().await
}

/// A source that was crawled and led to no sitemap is a single page.
fn products(source: &Source, policy: &Policy, was_crawled: bool) -> Option<u64> {
    let listed: u64 = source.workloads.iter().map(|workload| workload.pages).sum();
    match source.planned_in {
        Some(_) => Some(listed.min(policy.fetch.max_pages as u64)),
        None => (was_crawled && source.seeded_in.is_some()).then_some(1),
    }
}
