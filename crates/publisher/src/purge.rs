//! Removing all that was kept from a domain that has opted out.

use mannerly_crawl::{Store, StoreError};
use mannerly_engine::OptOuts;
use mannerly_news::Articles;
use mannerly_prices::Prices;
use mannerly_rules::Domain;

/// What one call of [`purge`] removed.
#[derive(Debug)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Purged {
    pub articles: usize,
    pub product_pages: usize,
    /// False if a request is still in flight, and may yet store a page.
    pub is_complete: bool,
}

/// It may be cut off anywhere, and calling it again does the rest.
#[doc(hidden)]
pub async fn purge(store: &Store, domain: &Domain) -> Result<Purged, StoreError> {
    // A page that was on its way would otherwise be kept after the purge.
    let is_complete = OptOuts::new(store).wait_for_last_request(domain).await?;
    let articles = Articles::new(store).purge(domain).await?;
    Ok(Purged { articles, product_pages: Prices::new(store).purge(domain).await?, is_complete })
}
