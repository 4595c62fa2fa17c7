//! Every price as it was observed, with what has become of it.

use std::sync::Arc;

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use mannerly_engine::VisitedSites;
use mannerly_extract::Offer;
use mannerly_store::{READS_AT_ONCE, Result};
use serde::{Deserialize, Serialize};
use url::Url;

use super::Prices;
use super::marks::Mark;
use super::offer_id::OfferId;
use super::page::{Gone, ProductPage};
use super::page_offer::PageOffer;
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
    /// The same for all the prices of one offer at this address. Only a record from an earlier release lacks it.
    #[serde(default)]
    pub offer_id: Option<OfferId>,
    /// Set if the offer is no longer at this address.
    #[serde(default)]
    pub gone: Option<Gone>,
    /// The operator has voided this price.
    #[serde(default)]
    pub is_voided: bool,
    /// The operator has hidden the offer.
    #[serde(default)]
    pub is_hidden: bool,
    /// It came from a file, and not from a visit.
    #[serde(default)]
    pub is_imported: bool,
}

impl<'a> Prices<'a> {
    /// Every price, page by page, and oldest first within a page.
    pub fn all(self) -> impl Stream<Item = Result<Price>> + Send + Unpin + 'a {
        self.since(Timestamp::MIN)
    }

    /// The prices that were seen at or after `since`, and all those of a page that has since gone, lost an
    /// offer, been corrected or had prices imported.
    pub fn since(self, since: Timestamp) -> impl Stream<Item = Result<Price>> + Send + Unpin + 'a {
        VisitedSites::new(self.db)
            .records::<ProductPage>(|site| keys::pages(site.as_str()))
            .map_ok(move |page| self.prices_of(page, since))
            .try_buffered(READS_AT_ONCE)
            .map_ok(|prices| stream::iter(prices.into_iter().map(Ok)))
            .try_flatten()
            .boxed()
    }

    /// How many product pages have a price, now or in their history. It reads every page.
    pub async fn count_pages(self) -> Result<u64> {
        let pages = VisitedSites::new(self.db).records::<ProductPage>(|site| keys::pages(site.as_str()));
        pages.try_fold(0, |count, page| std::future::ready(Ok(count + u64::from(page.has_prices())))).await
    }

    async fn prices_of(self, page: ProductPage, since: Timestamp) -> Result<Vec<Price>> {
        let is_revised = page.revised_at.max(page.gone.map(|gone| gone.since)) >= Some(since);
        if !is_revised && page.visit.at < since {
            return Ok(Vec::new());
        }
        let offers = self.offers_on(&Arc::new(page), "").await?;
        let mut prices: Vec<Price> = offers.iter().flat_map(prices).collect();
        prices.retain(|price| is_revised || price.last_seen >= since);
        prices.sort_by(|a, b| (a.first_seen, &a.offer.variant).cmp(&(b.first_seen, &b.offer.variant)));
        Ok(prices)
    }
}

fn prices(offer: &PageOffer) -> impl Iterator<Item = Price> {
    offer.rows.iter().map(|row| Price {
        url: row.about.url.clone(),
        offer: row.offer(),
        first_seen: row.first_seen,
        last_seen: row.last_seen,
        offer_id: Some(offer.id.clone()),
        gone: offer.gone(),
        is_voided: row.is_voided,
        is_hidden: offer.has(Mark::Hidden),
        is_imported: row.is_imported(),
    })
}
