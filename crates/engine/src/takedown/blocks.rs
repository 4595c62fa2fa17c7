//! What keeps a page that was taken down from coming back under another address.

pub(crate) mod restoring;

use futures_util::future::try_join_all;
use jiff::Timestamp;
use mannerly_rules::{Domain, Site};
use mannerly_store::{Key, Record, Result, handle};
use serde::{Deserialize, Serialize};
use url::Url;

use super::address::LooseAddress;
use super::matching::{Identity, Match};
use crate::keys;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Block {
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

fn address_key(url: &Url) -> Key {
    keys::block(&format!("address {}", LooseAddress::of(url))).only()
}

fn text_key(url: &Url, digest: &str) -> Key {
    keys::block(&format!("text {} {digest}", Site::of(url))).only()
}

/// All that a purge leaves: that it was done.
#[derive(Serialize, Deserialize)]
pub(crate) struct Purge {
    at: Timestamp,
}

impl Record for Purge {}

fn purge_key(domain: &Domain) -> Key {
    keys::purge(domain).only()
}

handle! {
    /// The addresses and texts that takedowns have blocked.
    Blocks
}

impl Blocks<'_> {
    pub(super) async fn get(self, url: &Url) -> Result<Option<Block>> {
        self.db.get(&address_key(url)).await
    }

    /// Whether a takedown covers the address, under this spelling or another.
    pub async fn is_blocked(self, url: &Url) -> Result<bool> {
        Ok(self.get(url).await?.is_some())
    }

    /// Whether a takedown covers the page: by its address, by one that it claims, or by its text.
    pub async fn covers(self, page: &Identity) -> Result<bool> {
        let text = page.text_digest.as_ref().map(|digest| text_key(&page.url, digest));
        let own: Vec<Key> = text.into_iter().chain([address_key(&page.url)]).collect();
        let (own, claimed) = tokio::try_join!(
            try_join_all(own.iter().map(|key| self.db.get::<Block>(key))),
            try_join_all(page.claims.iter().map(|claim| self.get(claim)))
        )?;
        let binds = |block: &Block| match &block.claimants {
            Claimants::All => true,
            Claimants::Titled(titles) => page.title_digest.as_ref().is_some_and(|own| titles.contains(own)),
        };
        Ok(own.iter().any(Option::is_some) || claimed.iter().flatten().any(binds))
    }

    /// For a block of which only the key is left. That is enough to keep its page out.
    pub async fn put_back(self, key: &Key) -> Result<()> {
        let block = Block { at: self.db.now(), removed: Vec::new(), claimants: Claimants::All };
        self.db.create(key.clone(), &block).await.map(drop)
    }

    pub async fn note_purge(self, domain: &Domain) -> Result<()> {
        self.db.put(purge_key(domain), &Purge { at: self.db.now() }).await
    }

    /// When a domain that covers `url` was last purged.
    pub(crate) async fn purged_at(self, url: &Url) -> Result<Option<Timestamp>> {
        let keys: Vec<Key> = Domain::covering(url).iter().map(purge_key).collect();
        let purges = try_join_all(keys.iter().map(|key| self.db.get::<Purge>(key))).await?;
        Ok(purges.into_iter().flatten().map(|purge| purge.at).max())
    }

    /// Blocks one address before anything is known of it. Returns what earlier takedowns found there.
    pub(super) async fn block_address(self, url: &Url) -> Result<Vec<Url>> {
        let block = Block { at: self.db.now(), removed: Vec::new(), claimants: Claimants::All };
        self.db.create(address_key(url), &block).await?;
        Ok(self.get(url).await?.map(|block| block.removed).unwrap_or_default())
    }

    pub(super) async fn block_match(self, asked: &Url, found: &Match, removed: &[Url]) -> Result<()> {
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
                let new =
                    Block { at: self.db.now(), removed: removed.to_vec(), claimants: claimants.clone() };
                let Some(old) = old else { return Some(new) };
                // With the pages gone, a second takedown knows less of the address than the first did.
                let knows_more = !found.pages.is_empty() || !found.shared.is_empty();
                let removed = super::without_repeats(old.removed.iter().chain(removed));
                knows_more.then_some(Block { at: old.at, removed, ..new })
            };
            self.db.update(&key, extend).await?;
        }
        Ok(())
    }
}
