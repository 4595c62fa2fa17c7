//! Taking down whatever is kept at an address, by any address that it is known by.
//!
//! A takedown is rare, so it reads the whole list of the site's pages, and a crawl pays for no index.

pub(crate) mod address;
pub(crate) mod blocks;
pub(crate) mod matching;
pub(crate) mod nearest;

use async_trait::async_trait;
use futures_util::future::try_join_all;
use jiff::Timestamp;
use mannerly_rules::Site;
use mannerly_store::{Database, Fingerprint, Result};
use url::Url;

use self::blocks::Blocks;
use self::matching::{Identity, Match, Pages};

/// What a takedown found. In every case the address is blocked.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Takedown {
    /// The addresses under which the pages were kept.
    Removed(Vec<Url>),
    /// The same, and other pages with one of their addresses are left, since their texts differ.
    RemovedInPart(Vec<Url>),
    /// An earlier takedown or purge had removed what was kept there.
    RemovedEarlier,
    /// No page is known to have been kept there.
    NothingKept,
}

/// How an address came to have nothing kept.
#[derive(Debug, Clone, Copy)]
#[doc(hidden)]
pub struct Withdrawal {
    pub at: Timestamp,
    /// With the rest of its domain, and not by itself.
    pub is_purge: bool,
    /// `None` where that was not recorded: for a purge that left no mark on each page, and in format 1.
    pub was_kept: Option<bool>,
}

/// What a takedown needs of a job that keeps pages.
#[async_trait]
#[doc(hidden)]
pub trait Keeper: Sync {
    /// Every page that is kept from the site, or is about to be.
    async fn identities(&self, db: &Database, site: &Site) -> Result<Vec<Identity>>;

    /// The title of the page that is kept at `url`, and when it was fetched.
    async fn describe(&self, db: &Database, url: &Url) -> Result<Option<(Option<String>, Timestamp)>>;

    /// Removes what is kept at `url` for good, and says whether there was anything.
    async fn withdraw(&self, db: &Database, url: &Url) -> Result<bool>;

    /// The addresses that `url` is known to lead to, in order.
    async fn redirects(&self, _db: &Database, _url: &Url) -> Result<Vec<Url>> {
        Ok(Vec::new())
    }

    /// The job's own record of a removal at `url`.
    async fn withdrawal(&self, _db: &Database, _url: &Url) -> Result<Option<Withdrawal>> {
        Ok(None)
    }
}

/// Takedowns across the pages of the given jobs.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Takedowns<'a> {
    db: &'a Database,
    keepers: &'a [&'a dyn Keeper],
}

impl<'a> Takedowns<'a> {
    pub fn new(db: &'a Database, keepers: &'a [&'a dyn Keeper]) -> Self {
        Self { db, keepers }
    }

    /// Removes the page that is known by `url`, and keeps it from being kept
    /// again under any of its addresses. If it is cut short, calling it again does the rest.
    pub async fn take_down_address(self, url: &Url) -> Result<Takedown> {
        // The block goes first. A page that is being kept just now then either meets it, or is found below.
        let earlier = Blocks::new(self.db).block_address(url).await?;
        let (trail, found) = self.covered_by(url).await?;
        let kept = without_repeats(found.pages.iter().map(|page| &page.url).chain(&earlier));
        Blocks::new(self.db).block_match(url, &found, &kept).await?;

        let mut removed = Vec::new();
        // From the end of the redirects, so that a second try after a crash can still follow them.
        for url in without_repeats(kept.iter().chain(trail.iter().rev())) {
            let mut was_kept = false;
            for keeper in self.keepers {
                was_kept |= keeper.withdraw(self.db, &url).await?;
            }
            if was_kept {
                removed.push(url);
            }
        }
        self.db.tidy().await?;
        Ok(match removed.is_empty() {
            false if found.has_look_alikes => Takedown::RemovedInPart(removed),
            false => Takedown::Removed(removed),
            true if self.withdrawal(url).await?.is_some_and(|earlier| earlier.was_kept == Some(true)) => {
                Takedown::RemovedEarlier
            }
            true => Takedown::NothingKept,
        })
    }

    /// Like [`take_down_address`](Self::take_down_address). Says whether anything was kept.
    pub async fn take_down(self, url: &Url) -> Result<bool> {
        Ok(matches!(self.take_down_address(url).await?, Takedown::Removed(_) | Takedown::RemovedInPart(_)))
    }

    /// `url`, and every other address that taking it down would remove or block.
    pub async fn reach(self, url: &Url) -> Result<Vec<Url>> {
        let (trail, found) = self.covered_by(url).await?;
        Ok(without_repeats(trail.iter().chain(&found.addresses).chain(found.pages.iter().map(|it| &it.url))))
    }

    /// The takedown that covers `url`, or else the last purge that did.
    pub async fn withdrawal(self, url: &Url) -> Result<Option<Withdrawal>> {
        let (block, mut marked) = (Blocks::new(self.db).get(url).await?, None);
        for keeper in self.keepers {
            marked = marked.or(keeper.withdrawal(self.db, url).await?);
        }
        let blocked = block.map(|block| Withdrawal {
            at: block.at,
            is_purge: false,
            was_kept: Some(!block.removed.is_empty()),
        });
        Ok(match (blocked, marked) {
            (Some(blocked), Some(marked)) if blocked.was_kept == Some(false) => Some(marked),
            (None, None) => {
                let purged = |at| Withdrawal { at, is_purge: true, was_kept: None };
                Blocks::new(self.db).purged_at(url).await?.map(purged)
            }
            _ => blocked.or(marked),
        })
    }

    /// The redirects from `url`, and the pages that they stand for.
    async fn covered_by(self, url: &Url) -> Result<(Vec<Url>, Match)> {
        let mut trail = vec![url.clone()];
        for keeper in self.keepers {
            trail.extend(keeper.redirects(self.db, url).await?);
        }
        let (mut sites, mut identities): (Vec<Site>, _) = (trail.iter().map(Site::of).collect(), Vec::new());
        sites.sort();
        sites.dedup();
        for site in &sites {
            identities.extend(self.identities(site).await?);
        }
        let found = Pages::new(identities).find(&trail);
        Ok((trail, found))
    }

    async fn identities(self, site: &Site) -> Result<Vec<Identity>> {
        Ok(try_join_all(self.keepers.iter().map(|keeper| keeper.identities(self.db, site))).await?.concat())
    }
}

fn without_repeats<'a>(urls: impl Iterator<Item = &'a Url>) -> Vec<Url> {
    let mut seen = std::collections::HashSet::new();
    urls.filter(|url| seen.insert(Fingerprint::of_page(url))).cloned().collect()
}
