//! Finding products by their codes and by the starts of their words.

pub(super) mod entries;
mod keys;
mod old_entries;
mod plan;
mod products;
mod query;
mod rebuild;
mod scan;

use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use mannerly_extract::Offer;
use mannerly_store::{READS_AT_ONCE, Result};
use url::Url;

use self::plan::{Match, Plan};
pub use self::products::FoundProducts;
use self::query::Query;
pub use self::rebuild::ProductIndex;
use self::scan::Stretch;
use super::Catalog;
use crate::pages::page::Gone;
use crate::pages::page_offer::PageOffer;
use crate::pages::stock::is_in_stock;

/// One shop's page, with the first of its variants that fit best.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ProductHit {
    /// The product page, after redirects.
    pub url: Url,
    /// That variant, as last confirmed. If its price has been voided, as it was before.
    pub offer: Offer,
    /// The latest visit that found this offer.
    pub last_confirmed: Timestamp,
    /// Set if the shop no longer offers it.
    pub gone: Option<Gone>,
    /// The page is not gone, and one of its variants was in stock when last confirmed.
    pub is_in_stock: bool,
}

/// One page of search results.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ProductSearch {
    /// In the order of the index, not by relevance.
    pub hits: Vec<ProductHit>,
    /// Where to go on from, with the same text. There may be one even when there are no hits.
    pub next: Option<String>,
}

impl Catalog<'_> {
    /// Up to `limit` pages with a variant that has each word of `text`: as its GTIN, or as the start of its SKU or
    /// of a word of its name, brand, colour, size or MPN. Any page, if `text` is blank.
    pub async fn search(self, text: &str, after: Option<&str>, limit: usize) -> Result<ProductSearch> {
        let Some(query) = Query::parse(text) else { return Ok(ProductSearch::default()) };
        let (plan, start) = Plan::new(self.db, query, after).await?;
        let stretch = Stretch::read(self.db, &plan, start, limit.max(1)).await?;
        let hits = stream::iter(stretch.candidates.clone())
            .map(|candidate| stretch.open(candidate))
            .buffered(READS_AT_ONCE)
            .try_filter_map(|found| self.hit(found));
        let hits = hits.try_collect().await?;
        Ok(ProductSearch { hits, next: stretch.end.as_ref().map(|end| plan.cursor(end)) })
    }

    async fn hit(self, found: Option<Match>) -> Result<Option<ProductHit>> {
        let Some(Match { page, variants, .. }) = found else { return Ok(None) };
        let page = Arc::new(page);
        let interval = &page.prices[variants[0]];
        let mut offer = interval.offer.clone();
        if PageOffer::present(&page, interval).last().is_voided {
            let Some(product) = self.glance(&page, interval).await? else { return Ok(None) };
            offer = product.offer;
        }
        let is_in_stock = page.gone.is_none()
            && page
                .prices
                .iter()
                .any(|it| !page.is_hidden(it) && is_in_stock(it.offer.availability.as_deref()));
        let (url, gone) = (page.visit.url.clone(), page.gone);
        Ok(Some(ProductHit { url, offer, last_confirmed: interval.last_seen, gone, is_in_stock }))
    }
}
