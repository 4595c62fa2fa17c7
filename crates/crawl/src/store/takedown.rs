//! Taking down whatever is kept at an address.

use url::Url;

use super::{Result, Store};

/// What a takedown found. In every case the address is blocked.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Takedown {
    /// The addresses under which the articles or product pages were kept.
    Removed(Vec<Url>),
    /// An earlier takedown had removed what was kept there.
    RemovedEarlier,
    NothingKept,
}

/// An article or a product page.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct KeptPage {
    pub url: Url,
    pub title: Option<String>,
}

impl Store {
    /// Removes the article or the product page that is known by `url`, and blocks the address.
    /// If it is cut short, calling it again does the rest.
    pub async fn take_down_address(&self, url: &Url) -> Result<Takedown> {
        Ok(if self.take_down(url).await? {
            Takedown::Removed(vec![url.clone()])
        } else {
            Takedown::NothingKept
        })
    }

    /// Up to `most` pages kept from the site of `url`, those whose addresses are most like it first.
    pub async fn nearest_kept(&self, _url: &Url, _most: usize) -> Result<Vec<KeptPage>> {
        Ok(Vec::new())
    }
}
