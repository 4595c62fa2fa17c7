//! Removing all that was kept from a domain's product pages.

use std::time::Duration;

use futures_util::TryStreamExt;
use mannerly_engine::{Blocks, VisitedSites};
use mannerly_rules::{Domain, Site};
use mannerly_store::{READS_AT_ONCE, Result};
use url::Url;

use super::Prices;
use super::listed::ListedPages;
use super::page::{self, ProductPage};
use crate::catalog::Catalog;
use crate::keys;
use crate::matches::Matches;

impl Prices<'_> {
    /// Removes the pages, histories, changes, matches and index entries of a domain and its subdomains, and
    /// returns how many pages had prices. If it is cut short, calling it again finishes the work.
    pub async fn purge(self, domain: &Domain) -> Result<usize> {
        let is_covered = |url: &Url| Domain::covering(url).contains(domain);
        let is_within = |inner: &str, outer: &str| {
            inner.strip_suffix(outer).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        // A note names its page, and would list its changes after the purge.
        self.list_noted_changes(Duration::MAX).await?;
        let mut purged = 0;
        for site in VisitedSites::new(self.db).all().await? {
            let is_whole_site = is_within(site.as_str(), domain.as_str());
            if is_whole_site {
                ListedPages::new(self.db).remove(&site).await?;
            }
            if is_whole_site || is_within(domain.as_str(), site.as_str()) {
                purged += self.purge_pages(&site, &is_covered).await?;
                Catalog::new(self.db).purge_index(&site, &is_covered).await?;
                Matches::new(self.db).forget_removed_pages(&site).await?;
                Catalog::new(self.db).purge_changes(&site, &is_covered).await?;
            }
        }
        Blocks::new(self.db).note_purge(domain).await?;
        self.db.tidy().await?;
        Ok(purged)
    }

    async fn purge_pages(self, site: &Site, is_covered: &(impl Fn(&Url) -> bool + Sync)) -> Result<usize> {
        self.db
            .all::<ProductPage>(&keys::pages(site.as_str()), "")
            .try_filter(|page| std::future::ready(is_covered(&page.visit.url)))
            .map_ok(|page| async move {
                // Only the page leads to its history, so the page goes last.
                self.db.delete_all(&keys::history(&page.visit.url), "").await?;
                self.db.delete(&page::key(&page.visit.url)).await?;
                Ok(usize::from(!page.prices.is_empty()))
            })
            .try_buffer_unordered(READS_AT_ONCE)
            .try_fold(0, |sum, one| std::future::ready(Ok(sum + one)))
            .await
    }
}
