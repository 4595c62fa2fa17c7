//! Which pages each source lists on a site, so that a page which leaves the sitemaps is noticed
//! without a write per page.

use std::collections::BTreeSet;

use futures_util::{StreamExt, TryStreamExt};
use jiff::Timestamp;
use mannerly_rules::Site;
use serde::{Deserialize, Serialize};
use url::Url;

use super::page::{self, GoneReason, ProductPage};
use crate::clock::DAY;
use crate::items::{Key, Table};
use crate::store::large::Large;
use crate::store::runs::RunId;
use crate::store::sources::SourceId;
use crate::store::{Fingerprint, Record, Result, Store};

const KEPT_DAYS: u32 = 180;

/// An unchanged roster is written again this often, so that it does not expire.
const RENEWED_DAYS: u32 = 30;

/// Pages, by the first half of their fingerprints.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Roster(BTreeSet<u64>);

impl Roster {
    pub(crate) fn insert(&mut self, page: Fingerprint) {
        self.0.insert(half(page));
    }
}

fn half(page: Fingerprint) -> u64 {
    (page.0 >> 64) as u64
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

fn partition(site: &Site) -> String {
    format!("rosters#{site}")
}

fn key(site: &Site, source: &SourceId) -> Key {
    Key::new(Table::Work, partition(site), source.as_str())
}

impl Store {
    /// Keeps what `source` lists on `site` in this run. If that `is_complete`, the pages that it has
    /// dropped and that no other source lists are marked as off the sitemap.
    pub(crate) async fn keep_roster(
        &self,
        site: &Site,
        source: &SourceId,
        run: RunId,
        mut listed: Roster,
        is_complete: bool,
    ) -> Result<()> {
        let (key, now) = (key(site, source), self.now());
        let stored = self.get::<Stored>(&key).await?;
        let before = match &stored {
            Some(stored) => self.read_roster(site, stored).await?,
            None => Roster::default(),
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
            let pages = self.put_large(&key, &text, now + KEPT_DAYS * DAY).await?;
            self.put(key, &Stored { source: source.clone(), at: now, pages }).await?;
        }
        Ok(())
    }

    pub(super) async fn drop_rosters(&self, site: &Site) -> Result<()> {
        self.delete_all(Table::Work, partition(site), "").await
    }

    /// Empty if a crash left it half replaced, which costs one run's comparison.
    async fn read_roster(&self, site: &Site, stored: &Stored) -> Result<Roster> {
        let text = self.get_large(&key(site, &stored.source), &stored.pages).await?.unwrap_or_default();
        let page = |digits| u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
        Ok(Roster(text.as_bytes().chunks(16).filter_map(page).collect()))
    }

    async fn listed_by_others(&self, site: &Site, source: &SourceId) -> Result<Roster> {
        let mut listed = Roster::default();
        let rosters: Vec<Stored> = self.all(Table::Work, partition(site), "").try_collect().await?;
        for other in rosters.iter().filter(|other| other.source != *source) {
            if self.source(&other.source).await?.is_some() {
                listed.0.append(&mut self.read_roster(site, other).await?.0);
            }
        }
        for direct in self.sources_of(site).await? {
            listed.insert(Fingerprint::of_page(&direct.url));
        }
        Ok(listed)
    }

    /// The prices of a listed address that redirects are kept where it leads.
    async fn mark_unlisted(&self, site: &Site, page: u64, run: RunId, listed: &Roster) -> Result<()> {
        let partition = page::partition(site.as_str());
        let found = self.all::<ProductPage>(Table::Records, partition, &format!("{page:016x}")).next().await;
        let Some(found) = found.transpose()? else { return Ok(()) };
        let url = found.redirects_to.unwrap_or(found.visit.url);
        let is_listed =
            |url: &Url| Site::of(url) != *site || listed.0.contains(&half(Fingerprint::of_page(url)));
        if is_listed(&url) {
            return Ok(());
        }
        let mark = |page: Option<ProductPage>| {
            let mut page = page.filter(|page| page.gone.is_none() && page.visit.run != run)?;
            page.mark_gone(GoneReason::OffSitemap, self.now());
            Some(page)
        };
        self.update(&page::key(&url), mark).await.map(drop)
    }
}
