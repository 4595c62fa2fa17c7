//! What removing, narrowing and resuming a source do to its pages.

use std::collections::BTreeSet;

use futures_util::{StreamExt, TryStreamExt, stream};
use mannerly_engine::{Runs, Source, Sources};
use mannerly_rules::{Preset, Site};
use mannerly_store::{Fingerprint, READS_AT_ONCE, Result};
use url::Url;

use crate::keys;
use crate::pages::Prices;
use crate::pages::listed::{ListedPages, PageSet};
use crate::pages::page::{self, GoneReason, ProductPage};

/// An address that has had a visit.
struct Visited {
    url: Url,
    redirects_to: Option<Url>,
    is_resting: bool,
}

impl Visited {
    fn addresses(&self) -> impl Iterator<Item = &Url> {
        [&self.url].into_iter().chain(&self.redirects_to)
    }
}

impl Prices<'_> {
    /// Forgets a source of either job, and marks the offers that no other source lists as gone. Returns on how
    /// many pages. If it is cut short the source is left paused, and removing it again finishes the work.
    pub async fn remove_source(self, source: &Source) -> Result<usize> {
        let (sources, mut marked) = (Sources::new(self.db), 0);
        if Runs::new(self.db).control().await?.preset == Some(Preset::Prices) {
            // A visit that ended later would bring its offers back for good.
            sources.stop(source).await?;
            let source = sources.get(&source.id).await?.unwrap_or_else(|| source.clone());
            // A site's last source takes all of its pages along, whatever is left of the list of them.
            let is_last = sources.of(&source.site).await?.iter().all(|other| other.id == source.id);
            let pages = self.pages_of(&source, is_last).await?;
            marked = self.release(&source, &pages, &[], GoneReason::SourceRemoved).await?;
        }
        sources.remove(source).await?;
        Ok(marked)
    }

    /// After a source's patterns have changed: marks the offers that they leave out as gone, unless another
    /// source lists them. Returns on how many pages.
    pub async fn apply_patterns(self, url: &Url) -> Result<usize> {
        let Some(source) = Sources::new(self.db).at(url).await? else { return Ok(0) };
        let is_kept = |page: &Visited| page.url == source.url || source.scope.admits(&page.url);
        let (kept, left_out): (Vec<_>, Vec<_>) =
            self.pages_of(&source, false).await?.into_iter().partition(is_kept);
        self.release(&source, &left_out, &kept, GoneReason::Excluded).await
    }

    /// Resumes a source of either job, and wakes its resting pages. Returns how many of its addresses were resting.
    pub async fn resume_source(self, source: &Source) -> Result<usize> {
        Sources::new(self.db).resume(source).await?;
        self.wake_pages(source).await
    }

    /// Returns how many of the source's addresses were resting.
    pub async fn wake_pages(self, source: &Source) -> Result<usize> {
        let mut resting = self.pages_of(source, false).await?;
        resting.retain(|page| page.is_resting);
        let wake = |url: Url| async move {
            let wake = |page: &mut ProductPage| {
                page.rhythm.lapsed_at = None;
                page.rests_until.take().is_some()
            };
            self.change_page(&page::key(&url), wake).await
        };
        let addresses: BTreeSet<Url> = resting.iter().flat_map(Visited::addresses).cloned().collect();
        stream::iter(addresses).map(wake).buffer_unordered(READS_AT_ONCE).try_collect::<Vec<_>>().await?;
        Ok(resting.len())
    }

    /// The visited pages that the source lists or is.
    async fn pages_of(self, source: &Source, with_whole_site: bool) -> Result<Vec<Visited>> {
        let mut pages = Vec::new();
        for site in source.sites() {
            let mut listed = ListedPages::new(self.db).of(site, &source.id).await?;
            listed.insert(Fingerprint::of_page(&source.url));
            let only = (!with_whole_site || *site != source.site).then_some(&listed);
            pages.extend(self.visited(site, only).await?);
        }
        Ok(pages)
    }

    async fn visited(self, site: &Site, only: Option<&PageSet>) -> Result<Vec<Visited>> {
        let (mut found, now) = (Vec::new(), self.db.now());
        let mut pages = self.db.all::<ProductPage>(&keys::pages(site.as_str()), "");
        while let Some(page) = pages.try_next().await? {
            if only.is_none_or(|only| only.has(&page.visit.url)) {
                let is_resting = page.rests_until.is_some_and(|until| now < until);
                found.push(Visited { url: page.visit.url, redirects_to: page.redirects_to, is_resting });
            }
        }
        Ok(found)
    }

    /// Marks the pages, and those that they lead to, but not what `kept` or another source lists or leads to.
    async fn release(
        self,
        source: &Source,
        pages: &[Visited],
        kept: &[Visited],
        reason: GoneReason,
    ) -> Result<usize> {
        let mut addresses: BTreeSet<Url> = pages.iter().flat_map(Visited::addresses).cloned().collect();
        let (sites, mut wanted): (BTreeSet<Site>, _) =
            (addresses.iter().map(Site::of).collect(), PageSet::default());
        let mut want = |pages: &[Visited]| {
            pages.iter().flat_map(Visited::addresses).for_each(|url| wanted.insert(Fingerprint::of_page(url)))
        };
        want(kept);
        for site in sites {
            let others = ListedPages::new(self.db).listed_by_others(&site, &source.id).await?;
            if !others.is_empty() {
                want(&self.visited(&site, Some(&others)).await?);
            }
        }
        addresses.retain(|url| !wanted.has(url));
        stream::iter(addresses)
            .map(|url| async move { ListedPages::new(self.db).mark_gone(&url, reason, None).await })
            .buffer_unordered(READS_AT_ONCE)
            .try_fold(0, |sum, marked| std::future::ready(Ok(sum + usize::from(marked))))
            .await
    }
}
