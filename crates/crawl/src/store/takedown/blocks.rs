//! What keeps a page that was taken down from coming back under another address.

use futures_util::future::try_join_all;
use jiff::Timestamp;
use mannerly_rules::Site;
use serde::{Deserialize, Serialize};
use url::Url;

use super::address::LooseAddress;
use super::matching::{Identity, Match};
use crate::items::{Key, Table};
use crate::store::{Fingerprint, ONLY, Record, Result, Store};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Block {
    pub(super) at: Timestamp,
    /// The pages that were kept. Listed before they are removed, so that a second try finds them all.
    pub(super) removed: Vec<Url>,
    claimants: Claimants,
}

impl Record for Block {}

/// Which of the pages that give the blocked address as their own are blocked with it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Claimants {
    All,
    /// The address may be a section's, so only those with one of these title digests.
    Titled(Vec<String>),
}

fn key(name: &str) -> Key {
    Key::new(Table::Records, format!("block#{}", Fingerprint::of(name)), ONLY)
}

fn address_key(url: &Url) -> Key {
    key(&format!("address {}", LooseAddress::of(url)))
}

fn text_key(url: &Url, digest: &str) -> Key {
    key(&format!("text {} {digest}", Site::of(url)))
}

impl Store {
    pub(super) async fn block_on(&self, url: &Url) -> Result<Option<Block>> {
        self.get(&address_key(url)).await
    }

    /// Whether a takedown covers the address, under this spelling or another.
    pub(crate) async fn is_blocked(&self, url: &Url) -> Result<bool> {
        Ok(self.block_on(url).await?.is_some())
    }

    /// Whether a takedown covers the page: by its address, by one that it claims, or by its text.
    pub(in crate::store) async fn blocks(&self, page: &Identity) -> Result<bool> {
        let text = page.text_digest.as_ref().map(|digest| text_key(&page.url, digest));
        let own: Vec<Key> = text.into_iter().chain([address_key(&page.url)]).collect();
        let (own, claimed) = tokio::try_join!(
            try_join_all(own.iter().map(|key| self.get::<Block>(key))),
            try_join_all(page.claims.iter().map(|claim| self.block_on(claim)))
        )?;
        let binds = |block: &Block| match &block.claimants {
            Claimants::All => true,
            Claimants::Titled(titles) => page.title_digest.as_ref().is_some_and(|own| titles.contains(own)),
        };
        Ok(own.iter().any(Option::is_some) || claimed.iter().flatten().any(binds))
    }

    /// Blocks one address before anything is known of it. Returns what earlier takedowns found there.
    pub(super) async fn block_address(&self, url: &Url) -> Result<Vec<Url>> {
        let block = Block { at: self.now(), removed: Vec::new(), claimants: Claimants::All };
        self.create(address_key(url), &block).await?;
        Ok(self.block_on(url).await?.map(|block| block.removed).unwrap_or_default())
    }

    pub(super) async fn block_match(&self, asked: &Url, found: &Match, removed: &[Url]) -> Result<()> {
        let titles: Vec<String> = found.pages.iter().filter_map(|page| page.title_digest.clone()).collect();
        let addresses = found.addresses.iter().map(|url| {
            let address = LooseAddress::of(url);
            // An address that its pages only claim may be their section's.
            let is_own =
                found.pages.is_empty() || found.pages.iter().any(|it| LooseAddress::of(&it.url) == address);
            let is_sure = (url == asked && is_own) || address.names_one_page();
            let is_sure = is_sure && !found.shared.contains(url);
            (address_key(url), if is_sure { Claimants::All } else { Claimants::Titled(titles.clone()) })
        });
        let texts = found.pages.iter().filter_map(|page| {
            let digest = page.text_digest.as_ref().filter(|digest| found.text_digests.contains(digest))?;
            Some((text_key(&page.url, digest), Claimants::All))
        });
        for (key, claimants) in addresses.chain(texts).collect::<Vec<_>>() {
            let extend = |old: Option<Block>| {
                let new = Block { at: self.now(), removed: removed.to_vec(), claimants: claimants.clone() };
                let Some(old) = old else { return Some(new) };
                // With the pages gone, a second takedown knows less of the address than the first did.
                let knows_more = !found.pages.is_empty() || !found.shared.is_empty();
                let removed = super::without_repeats(old.removed.iter().chain(removed));
                knows_more.then_some(Block { at: old.at, removed, ..new })
            };
            self.update(&key, extend).await?;
        }
        Ok(())
    }
}
