//! Products that are visited first. A watch keeps only the product's name, and is looked up afresh for each
//! run, so it follows the product to new shops and new addresses.

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use mannerly_engine::RunId;
use mannerly_store::{DAY, Fingerprint, Key, Large, READS_AT_ONCE, Record, StoreError, handle};
use serde::{Deserialize, Serialize};
use url::Url;

use super::keys;
use crate::catalog::Catalog;
use crate::catalog::find::other_spellings;
use crate::catalog::query::{InvalidProductQuery, ProductQuery};
use crate::pages::listed::PageSet;

/// A product whose pages are visited before others.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Watch {
    /// As it was first given: anything that parses as a [`ProductQuery`].
    pub product: String,
    /// When the watch began.
    pub since: Timestamp,
}

impl Record for Watch {}

impl Watch {
    /// How many watches a store takes. Each costs a look-up in every run.
    pub const MAX: usize = 1000;
}

/// Why a watch was not added or removed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WatchError {
    /// The text names no product.
    #[error(transparent)]
    Invalid(#[from] InvalidProductQuery),
    /// There are [`Watch::MAX`] already.
    #[error("{} products are watched already, which is the limit; remove one first", Watch::MAX)]
    TooMany,
    /// The store failed.
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// The pages of all watched products, as one run's first plan found them.
#[derive(Serialize, Deserialize)]
pub(crate) struct WatchedPages {
    run: RunId,
    expires: Timestamp,
    pages: Large,
}

impl Record for WatchedPages {
    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

/// The same for every way of writing one GTIN or one address.
fn key(product: &str) -> Result<Key, InvalidProductQuery> {
    let name = match product.parse()? {
        ProductQuery::Address { url, .. } => {
            let mut bare = url.clone();
            bare.set_path(url.path().trim_end_matches('/'));
            Fingerprint::of_page(&bare).to_string()
        }
        ProductQuery::Gtin(gtin) => gtin.to_string(),
        ProductQuery::Offer(id) => id.to_string(),
    };
    Ok(keys::watches().key(Fingerprint::of(&name).to_string()))
}

handle! {
    /// The watched products.
    Watches
}

impl Watches<'_> {
    /// Watches a product from the next run, whether or not it has been seen. Says whether the watch is new.
    pub async fn add(self, product: &str) -> Result<(Watch, bool), WatchError> {
        let key = key(product)?;
        loop {
            if let Some(known) = self.db.get(&key).await? {
                return Ok((known, false));
            }
            if self.all().await?.len() >= Watch::MAX {
                return Err(WatchError::TooMany);
            }
            let product = product.trim().replace(char::is_control, "");
            let watch = Watch { product, since: self.db.now() };
            if self.db.create(key.clone(), &watch).await? {
                return Ok((watch, true));
            }
        }
    }

    /// The watch that was added under this name, however the name is written.
    pub async fn get(self, product: &str) -> Result<Option<Watch>, WatchError> {
        Ok(self.db.get(&key(product)?).await?)
    }

    /// Ends the watch that was added under this name, and says whether there was one.
    pub async fn remove(self, product: &str) -> Result<bool, WatchError> {
        let key = key(product)?;
        let was_there = self.db.item(&key).await?.is_some();
        self.db.delete(&key).await?;
        Ok(was_there)
    }

    /// Oldest first.
    pub async fn all(self) -> Result<Vec<Watch>, StoreError> {
        let mut watches: Vec<Watch> = self.db.all(&keys::watches(), "").try_collect().await?;
        watches.sort_by(|a, b| (a.since, &a.product).cmp(&(b.since, &b.product)));
        Ok(watches)
    }

    /// The pages on which the product has had a price, in every shop.
    pub async fn pages(self, watch: &Watch) -> Result<Vec<Url>, StoreError> {
        let Ok(query) = watch.product.parse() else { return Ok(Vec::new()) };
        let offers = Catalog::new(self.db).family_of(&query).await?;
        let mut pages: Vec<Url> = offers.iter().map(|offer| offer.page.visit.url.clone()).collect();
        pages.sort();
        pages.dedup();
        Ok(pages)
    }

    /// The pages that come first in `run`. They are looked up once, and stored for the other shops' plans.
    pub(crate) async fn pages_in(self, run: RunId) -> Result<PageSet, StoreError> {
        if self.db.first_item(&keys::watches(), "").await?.is_none() {
            return Ok(PageSet::default());
        }
        let key = keys::watched_pages().only();
        if let Some(stored) = self.db.get::<WatchedPages>(&key).await?.filter(|stored| stored.run == run)
            && let Some(text) = self.db.get_large(&key, &stored.pages).await?
        {
            return Ok(PageSet::parse(&text));
        }
        let mut pages = PageSet::default();
        let mut found =
            stream::iter(self.all().await?).map(|watch| self.covered(watch)).buffered(READS_AT_ONCE);
        while let Some(covered) = found.try_next().await? {
            covered.iter().for_each(|url| pages.insert(Fingerprint::of_page(url)));
        }
        let expires = self.db.now() + 2 * DAY;
        let text = self.db.put_large(&key, &pages.to_text(), expires).await?;
        self.db.put(key, &WatchedPages { run, expires, pages: text }).await?;
        Ok(pages)
    }

    /// A watched address counts even before it has given a price, however the sitemap spells it.
    async fn covered(self, watch: Watch) -> Result<Vec<Url>, StoreError> {
        let mut pages = match self.pages(&watch).await {
            // One product's damaged history must not stop every shop's plan.
            Err(StoreError::Damaged { .. }) => Vec::new(),
            pages => pages?,
        };
        if let Ok(ProductQuery::Address { url, .. }) = watch.product.parse() {
            if pages.is_empty() {
                pages = other_spellings(&url);
            }
            pages.push(url);
        }
        Ok(pages)
    }
}
