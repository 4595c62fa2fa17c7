//! Removing all that was kept from a domain's product pages.

use std::time::Duration;

use futures_util::TryStreamExt;
use futures_util::future::try_join_all;
use jiff::Timestamp;
use mannerly_rules::{Domain, Site};
use serde::{Deserialize, Serialize};
use url::Url;

use super::history;
use super::page::{self, ProductPage};
use crate::items::{Key, Range, Table};
use crate::store::queries::{PAGE, READS_AT_ONCE};
use crate::store::{ONLY, Record, Result, Store};

/// All that a purge leaves: that it was done.
#[derive(Serialize, Deserialize)]
struct Purge {
    at: Timestamp,
}

impl Record for Purge {}

fn key(domain: &Domain) -> Key {
    Key::new(Table::Records, format!("purge#{domain}"), ONLY)
}

impl Store {
    /// Removes the pages, histories, changes and index entries of a domain and its subdomains, and
    /// returns how many pages had prices. If it is cut short, calling it again finishes the work.
    pub async fn purge_prices(&self, domain: &Domain) -> Result<usize> {
        let is_covered = |url: &Url| Domain::covering(url).contains(domain);
        let is_within = |inner: &str, outer: &str| {
            inner.strip_suffix(outer).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        // A note names its page, and would list its changes after the purge.
        self.list_noted_changes(Duration::MAX).await?;
        let mut purged = 0;
        for site in self.visited_sites().await? {
            let is_whole_site = is_within(site.as_str(), domain.as_str());
            if is_whole_site {
                self.drop_rosters(&site).await?;
            }
            if is_whole_site || is_within(domain.as_str(), site.as_str()) {
                purged += self.purge_pages(&site, &is_covered).await?;
                self.purge_index(&site, &is_covered).await?;
                self.purge_changes(&site, &is_covered).await?;
            }
        }
        self.put(key(domain), &Purge { at: self.now() }).await?;
        self.tidy().await?;
        Ok(purged)
    }

    /// When the prices of a domain that covers `url` were last purged.
    pub(in crate::store) async fn prices_purged_at(&self, url: &Url) -> Result<Option<Timestamp>> {
        let keys: Vec<Key> = Domain::covering(url).iter().map(key).collect();
        let purges = try_join_all(keys.iter().map(|key| self.get::<Purge>(key))).await?;
        Ok(purges.into_iter().flatten().map(|purge| purge.at).max())
    }

    async fn purge_pages(&self, site: &Site, is_covered: &(impl Fn(&Url) -> bool + Sync)) -> Result<usize> {
        self.all::<ProductPage>(Table::Records, page::partition(site.as_str()), "")
            .try_filter(|page| std::future::ready(is_covered(&page.visit.url)))
            .map_ok(|page| async move {
                // Only the page leads to its history, so the page goes last.
                self.delete_all(Table::Records, history::partition(&page.visit.url), "").await?;
                self.delete(&page::key(&page.visit.url)).await?;
                Ok(usize::from(!page.prices.is_empty()))
            })
            .try_buffer_unordered(READS_AT_ONCE)
            .try_fold(0, |sum, one| std::future::ready(Ok(sum + one)))
            .await
    }

    pub(in crate::store) async fn delete_all(
        &self,
        table: Table,
        partition: String,
        prefix: &str,
    ) -> Result<()> {
        let items = self.all_items(Range::new(table, partition, prefix, PAGE));
        items.try_for_each(|item| async move { self.delete(&item.key).await }).await
    }
}
