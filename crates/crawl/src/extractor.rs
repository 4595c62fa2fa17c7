//! Recording pages in this process, for whichever job sent them.

use async_trait::async_trait;
use mannerly_engine::{ExtractFailure, Extractor, ExtractorError, Finding, Page, PageParser};
use mannerly_news::WantedArticle;
use mannerly_prices::WantedOffers;
use serde::Deserialize;

use crate::forwarding::Store;

/// Reads pages in this process, as many at once as it has cores.
pub struct LocalExtractor {
    store: Store,
    parser: PageParser,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Wanted {
    Article(WantedArticle),
    Offers(WantedOffers),
}

impl LocalExtractor {
    /// An extractor that keeps what it reads in `store`.
    pub fn new(store: Store) -> Self {
        Self { store, parser: PageParser::default() }
    }
}

#[async_trait]
impl Extractor for LocalExtractor {
    async fn record(&self, page: &Page) -> Result<Finding, ExtractorError> {
        self.try_record(page).await.or_else(ExtractFailure::into_untyped)
    }

    async fn try_record(&self, page: &Page) -> Result<Finding, ExtractFailure> {
        Ok(match Wanted::deserialize(&page.wanted).map_err(|cause| ExtractFailure::Broken(cause.into()))? {
            Wanted::Article(wanted) => wanted.record(&self.store, &self.parser, page).await?,
            Wanted::Offers(wanted) => wanted.record(&self.store, &self.parser, page).await?,
        })
    }
}
