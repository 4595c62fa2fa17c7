//! Taking down whatever is kept at an address: an article, or a product page with its history.
//!
//! A takedown is rare, so it reads the whole list of the site's pages, and a crawl pays for no index.

mod address;
mod blocks;
mod matching;
mod nearest;

use jiff::Timestamp;
use mannerly_rules::{Preset, Site};
use url::Url;

pub(super) use self::matching::Identity;
use self::matching::{Match, Pages};
pub use self::nearest::KeptPage;
use super::articles::{ArticleId, Fate};
use super::stories::RemovalReason;
use super::{Fingerprint, Result, Store};

/// What a takedown found. In every case the address is blocked.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Takedown {
    /// The addresses under which the articles or product pages were kept.
    Removed(Vec<Url>),
    /// The same, and other pages with one of their addresses are left, since their texts differ.
    RemovedInPart(Vec<Url>),
    /// An earlier takedown or purge had removed what was kept there.
    RemovedEarlier,
    NothingKept,
}

/// How an address came to have nothing kept.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Withdrawal {
    pub(crate) at: Timestamp,
    /// `TakenDown` or `Purged`. A shop's pages are fetched again after a purge, unless it has opted out.
    pub(crate) reason: RemovalReason,
    /// `None` where that was not recorded: for a shop's purge, and in format 1.
    pub(crate) was_kept: Option<bool>,
}

impl Store {
    /// Removes the article or the product page that is known by `url`, and keeps it from being kept
    /// again under any of its addresses. If it is cut short, calling it again does the rest.
    pub async fn take_down_address(&self, url: &Url) -> Result<Takedown> {
        // The block goes first. A page that is being kept just now then either meets it, or is found below.
        let earlier = self.block_address(url).await?;
        let (trail, found) = self.covered_by(url).await?;
        let kept = without_repeats(found.pages.iter().map(|page| &page.url).chain(&earlier));
        self.block_match(url, &found, &kept).await?;

        let is_shop = self.control().await?.preset == Some(Preset::Prices);
        let mut removed = Vec::new();
        // From the end of the redirects, so that a second try after a crash can still follow them.
        for url in without_repeats(kept.iter().chain(trail.iter().rev())) {
            let had_prices = (is_shop || kept.contains(&url)) && self.withdraw_prices(&url, is_shop).await?;
            if self.withdraw(&ArticleId::of(&url), RemovalReason::TakenDown).await? || had_prices {
                removed.push(url);
            }
        }
        self.tidy().await?;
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
    pub async fn take_down(&self, url: &Url) -> Result<bool> {
        Ok(matches!(self.take_down_address(url).await?, Takedown::Removed(_) | Takedown::RemovedInPart(_)))
    }

    /// Like [`take_down`](Self::take_down), for an id that [`fate`](Self::fate) knows.
    pub async fn take_down_by_id(&self, id: &ArticleId) -> Result<bool> {
        if let Some(Fate::Kept(record)) = self.fate(id, None).await? {
            return self.take_down(&record.article.url).await;
        }
        let was_kept = self.withdraw(id, RemovalReason::TakenDown).await?;
        self.tidy().await?;
        Ok(was_kept)
    }

    /// `url`, and every other address that taking it down would remove or block.
    pub async fn takedown_reach(&self, url: &Url) -> Result<Vec<Url>> {
        let (trail, found) = self.covered_by(url).await?;
        Ok(without_repeats(trail.iter().chain(&found.addresses).chain(found.pages.iter().map(|it| &it.url))))
    }

    /// The takedown that covers `url`, or else the last purge that did.
    pub(crate) async fn withdrawal(&self, url: &Url) -> Result<Option<Withdrawal>> {
        let (block, marked) = tokio::try_join!(self.block_on(url), self.article_withdrawal(url))?;
        let blocked = block.map(|block| Withdrawal {
            at: block.at,
            reason: RemovalReason::TakenDown,
            was_kept: Some(!block.removed.is_empty()),
        });
        Ok(match (blocked, marked) {
            (Some(blocked), Some(marked)) if blocked.was_kept == Some(false) => Some(marked),
            (None, None) => {
                let purged = |at| Withdrawal { at, reason: RemovalReason::Purged, was_kept: None };
                self.prices_purged_at(url).await?.map(purged)
            }
            _ => blocked.or(marked),
        })
    }

    /// The redirects from `url`, and the pages that they stand for.
    async fn covered_by(&self, url: &Url) -> Result<(Vec<Url>, Match)> {
        let trail = self.aliases(url).await?;
        let (mut sites, mut identities): (Vec<Site>, _) = (trail.iter().map(Site::of).collect(), Vec::new());
        sites.sort();
        sites.dedup();
        for site in &sites {
            identities.extend(self.identities(site).await?);
        }
        let found = Pages::new(identities).find(&trail);
        Ok((trail, found))
    }

    async fn identities(&self, site: &Site) -> Result<Vec<Identity>> {
        let (articles, products) =
            tokio::try_join!(self.article_identities(site), self.product_identities(site))?;
        Ok([articles, products].concat())
    }
}

fn without_repeats<'a>(urls: impl Iterator<Item = &'a Url>) -> Vec<Url> {
    let mut seen = std::collections::HashSet::new();
    urls.filter(|url| seen.insert(Fingerprint::of_page(url))).cloned().collect()
}
