//! Which pages each source lists on a site, so that a page which leaves the sitemaps is noticed
//! without a write per page.

use std::collections::BTreeSet;

use futures_util::{StreamExt, TryStreamExt};
use jiff::Timestamp;
use mannerly_engine::{RunId, SourceId, Sources};
use mannerly_rules::Site;
use mannerly_store::{DAY, Fingerprint, Key, Large, Record, Result, handle};
use serde::{Deserialize, Serialize};
use url::Url;

use super::Prices;
use super::page::{self, GoneReason, ProductPage};
use crate::keys;

const KEPT_DAYS: u32 = 180;

/// An unchanged set is written again this often, so that it does not expire.
const RENEWED_DAYS: u32 = 30;

/// Pages, by the first half of their fingerprints.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct PageSet(BTreeSet<u64>);

impl PageSet {
    pub(crate) fn insert(&mut self, page: Fingerprint) {
        self.0.insert(page.first_half());
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    source: SourceId,
    at: Timestamp,
    pages: Large,
}

impl Record for Stored {
    fn expires(&self) -> Option<Timestamp> {
        Some(self.at + KEPT_DAYS * DAY)
    }
}

fn key(site: &Site, source: &SourceId) -> Key {
    keys::listed_pages(site).key(source.as_str())
}

handle! {
    /// Which pages each source lists on each site.
    ListedPages
}

impl ListedPages<'_> {
    /// Keeps what `source` lists on `site` in this run. If that `is_complete`, the pages that it has
    /// dropped and that no other source lists are marked as off the sitemap.
    pub(crate) async fn keep(
        self,
        site: &Site,
        source: &SourceId,
        run: RunId,
        mut listed: PageSet,
        is_complete: bool,
    ) -> Result<()> {
        let (key, now) = (key(site, source), self.db.now());
        let stored = self.db.get::<Stored>(&key).await?;
        let before = match &stored {
            Some(stored) => self.read(site, stored).await?,
            None => PageSet::default(),
        };
        if !is_complete {
            listed.0.extend(&before.0);
        }
        let dropped: Vec<u64> = before.0.difference(&listed.0).copied().collect();
        if !dropped.is_empty() {
            let mut still_listed = self.listed_by_others(site, source).await?;
            still_listed.0.extend(&listed.0);
            for page in dropped.into_iter().filter(|page| !still_listed.0.contains(page)) {
                self.mark_unlisted(site, page, run, &still_listed).await?;
            }
        }
        if listed != before || stored.is_some_and(|stored| stored.at + RENEWED_DAYS * DAY < now) {
            let text: String = listed.0.iter().map(|page| format!("{page:016x}")).collect();
            let pages = self.db.put_large(&key, &text, now + KEPT_DAYS * DAY).await?;
            self.db.put(key, &Stored { source: source.clone(), at: now, pages }).await?;
        }
        Ok(())
    }

    pub(super) async fn remove(self, site: &Site) -> Result<()> {
        self.db.delete_all(&keys::listed_pages(site), "").await
    }

    /// Empty if a crash left it half replaced, which costs one run's comparison.
    async fn read(self, site: &Site, stored: &Stored) -> Result<PageSet> {
        let text = self.db.get_large(&key(site, &stored.source), &stored.pages).await?.unwrap_or_default();
        let page = |digits| u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
        Ok(PageSet(text.as_bytes().chunks(16).filter_map(page).collect()))
    }

    async fn listed_by_others(self, site: &Site, source: &SourceId) -> Result<PageSet> {
        let mut listed = PageSet::default();
        let sets: Vec<Stored> = self.db.all(&keys::listed_pages(site), "").try_collect().await?;
        for other in sets.iter().filter(|other| other.source != *source) {
            if Sources::new(self.db).get(&other.source).await?.is_some() {
                listed.0.append(&mut self.read(site, other).await?.0);
            }
        }
        for direct in Sources::new(self.db).of(site).await? {
            listed.insert(Fingerprint::of_page(&direct.url));
        }
        Ok(listed)
    }

    /// The prices of a listed address that redirects are kept where it leads.
    async fn mark_unlisted(self, site: &Site, page: u64, run: RunId, listed: &PageSet) -> Result<()> {
        let partition = keys::pages(site.as_str());
        let found = self.db.all::<ProductPage>(&partition, &format!("{page:016x}")).next().await;
        let Some(found) = found.transpose()? else { return Ok(()) };
        let url = found.redirects_to.unwrap_or(found.visit.url);
        let is_listed =
            |url: &Url| Site::of(url) != *site || listed.0.contains(&Fingerprint::of_page(url).first_half());
        if is_listed(&url) {
            return Ok(());
        }
        let mark = |page: &mut ProductPage| {
            let is_due = page.gone.is_none() && page.visit.run != run;
            page.mark_gone(GoneReason::OffSitemap, self.db.now());
            is_due
        };
        Prices::new(self.db).change_page(&page::key(&url), mark).await.map(drop)
    }
}
