//! Product pages and their prices. A page's item holds the prices in force, so a visit that finds
//! no change is one write; a price moves to the page's history when it ends.

pub(super) mod days;
pub(super) mod history;
pub(crate) mod listed;
mod observation;
pub(crate) mod offer_id;
pub(crate) mod page;
pub(crate) mod pending_changes;
mod purge;
mod record;
mod renaming;
pub(super) mod stock;
pub(crate) mod withdrawal;

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use mannerly_engine::{Outcome, VisitedSites};
use mannerly_extract::Offer;
use mannerly_store::{READS_AT_ONCE, Result, handle};
use serde::{Deserialize, Serialize};
use url::Url;

use self::page::{Gone, ProductPage};
use crate::keys;

/// One variant's price and availability, over a series of visits that found them unchanged.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Price {
    /// After redirects.
    pub url: Url,
    /// The variant, with its amounts and availability.
    pub offer: Offer,
    /// The first visit that found these terms.
    pub first_seen: Timestamp,
    /// The latest that did. Days in between may have had no visit.
    pub last_seen: Timestamp,
}

/// The last visit to a product address, whether or not it gave a price.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ProductVisit {
    /// The address as it was visited.
    pub url: Url,
    /// When the visit was recorded.
    pub at: Timestamp,
    /// How it ended.
    pub outcome: Outcome,
    /// A page with no product data is left alone until then.
    pub rests_until: Option<Timestamp>,
    /// Where the address led, if to another page.
    pub redirects_to: Option<Url>,
    /// Set if the product is no longer offered there.
    pub gone: Option<Gone>,
}

handle! {
    /// Product pages, and their price histories.
    Prices
}

impl<'a> Prices<'a> {
    /// Every price, page by page, and oldest first within a page.
    pub fn all(self) -> impl Stream<Item = Result<Price>> + Send + Unpin + 'a {
        VisitedSites::new(self.db)
            .records::<ProductPage>(|site| keys::pages(site.as_str()))
            .map_ok(move |page| self.prices_of(page))
            .try_buffered(READS_AT_ONCE)
            .map_ok(|prices| stream::iter(prices.into_iter().map(Ok)))
            .try_flatten()
            .boxed()
    }

    /// `None` if the address has never had its turn.
    pub async fn last_visit(self, url: &Url) -> Result<Option<ProductVisit>> {
        Ok(self.page(url).await?.map(|page| ProductVisit {
            url: page.visit.url,
            at: page.visit.at,
            outcome: page.outcome,
            rests_until: page.rests_until,
            redirects_to: page.redirects_to,
            gone: page.gone,
        }))
    }

    async fn prices_of(self, page: ProductPage) -> Result<Vec<Price>> {
        let rows = self.rows_of(&page, None).await?;
        let price = |row: history::Row| Price {
            url: row.about.url.clone(),
            offer: row.offer(),
            first_seen: row.first_seen,
            last_seen: row.last_seen,
        };
        Ok(rows.into_iter().map(price).collect())
    }

    pub(crate) async fn page(self, url: &Url) -> Result<Option<ProductPage>> {
        self.db.get(&page::key(url)).await
    }
}
