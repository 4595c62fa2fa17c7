//! Merging blocks and purges, and judging by them a page that another store has kept.

use jiff::Timestamp;
use mannerly_rules::parse_address;
use mannerly_store::{Database, Fingerprint, Item, Result};
use url::Url;

use super::{Block, Blocks, Claimants, Purge, text_key};
use crate::records::optouts::OptOuts;
use crate::takedown::matching::Identity;
use crate::takedown::without_repeats;

/// Why a page may not be kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[doc(hidden)]
pub enum Ban {
    TakenDown,
    Purged,
}

pub(crate) async fn restore_block(db: &Database, item: &Item) -> Result<bool> {
    let Some(saved) = db.decode::<Block>(item)? else { return Ok(false) };
    let merge = |own: Option<Block>| {
        let Some(own) = own else { return Some(saved.clone()) };
        let removed = without_repeats(own.removed.iter().chain(&saved.removed));
        (removed.len() > own.removed.len()).then_some(Block { removed, ..own })
    };
    db.update(&item.key, merge).await
}

pub(crate) async fn restore_purge(db: &Database, item: &Item) -> Result<bool> {
    let Some(Purge { at }) = db.decode(item)? else { return Ok(false) };
    db.update(&item.key, |own: Option<Purge>| own.is_none_or(|own| own.at < at).then_some(Purge { at })).await
}

impl Blocks<'_> {
    /// What forbids a page that was fetched at that time. Unlike [`Self::covers`], it spares a page that only
    /// shares its address with one that was taken down, as the takedown did.
    pub async fn ban_on(self, page: &Identity, fetched_at: Timestamp) -> Result<Option<Ban>> {
        let own = Fingerprint::of_page(&page.url);
        let binds = |block: Block| match &block.claimants {
            _ if block.removed.iter().any(|url| Fingerprint::of_page(url) == own) => true,
            Claimants::All => true,
            Claimants::Titled(titles) => page.title_digest.as_ref().is_some_and(|own| titles.contains(own)),
        };
        for address in page.claims.iter().chain([&page.url]) {
            if self.get(address).await?.is_some_and(binds) {
                return Ok(Some(Ban::TakenDown));
            }
        }
        if let Some(digest) = &page.text_digest
            && self.db.item(&text_key(&page.url, digest)).await?.is_some()
        {
            return Ok(Some(Ban::TakenDown));
        }
        Ok(self.is_purged(&page.url, fetched_at).await?.then_some(Ban::Purged))
    }

    /// A purge covers what was fetched before it, and anything for as long as its opt-out lasts.
    pub async fn is_purged(self, url: &Url, fetched_at: Timestamp) -> Result<bool> {
        let Some(at) = self.purged_at(url).await? else { return Ok(false) };
        Ok(fetched_at <= at || OptOuts::new(self.db).covering(url).await?.is_some_and(|it| it.added_at <= at))
    }

    /// Whether a domain that has opted out was purged at that time or later.
    pub async fn has_purged_since(self, time: Timestamp) -> Result<bool> {
        for opt_out in OptOuts::new(self.db).all().await? {
            if let Ok(home) = parse_address(&format!("https://{}", opt_out.domain))
                && self.purged_at(&home).await? >= Some(time)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
