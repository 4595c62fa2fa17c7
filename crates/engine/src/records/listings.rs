//! The links of each listing as last read. They are used again after a 304, so whatever an earlier run left
//! undone is queued again even if the listing never changes.

use std::fmt::Write;

use jiff::Timestamp;
use mannerly_extract::{Entry, ListingKind};
use mannerly_store::{DAY, Large, Record, Result, handle};
use serde::{Deserialize, Serialize};
use url::Url;

use super::runs::RunId;
use crate::keys;
use crate::task::Link;
use crate::web::Validators;

const KEPT_DAYS: u32 = 35;

/// What a listing says, apart from its links.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Heading {
    /// What its content shows it to be, whatever was expected.
    pub kind: ListingKind,
    /// Its title, cut to 200 characters.
    pub name: Option<String>,
    /// The site that a feed says it belongs to.
    pub home: Option<Url>,
    /// The feeds that a home page names.
    pub feeds: Vec<Url>,
    /// It is a sitemap that was read to its end, so a page that it does not list is not on it.
    pub is_complete: bool,
}

/// Links as lines of text, which takes a third of the memory that parsed addresses do.
#[derive(Debug, Default)]
pub struct Links(String);

impl Links {
    /// Relative links can make the list far longer than the document that held them.
    const MAX_BYTES: usize = 64 << 20;

    pub(crate) fn push(&mut self, entry: &Entry) {
        if self.0.len() < Self::MAX_BYTES {
            self.0.push_str(entry.url.as_str());
            if let Some(published) = entry.published {
                // Writing to a String cannot fail.
                let _ = write!(self.0, "\t{published}");
            }
            self.0.push('\n');
        }
    }

    /// In the listing's order, without fragments. Each call parses the addresses again.
    pub fn iter(&self) -> impl Iterator<Item = Link> + Send + '_ {
        self.0.lines().filter_map(|line| {
            let (url, published) = line.split_once('\t').unwrap_or((line, ""));
            let mut url: Url = url.parse().ok()?;
            url.set_fragment(None);
            Some(Link(url, published.parse().ok()))
        })
    }

    pub(crate) fn is_full(&self) -> bool {
        self.0.len() >= Self::MAX_BYTES
    }

    /// Whether the listing named no address at all.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[doc(hidden)]
pub struct CachedListing {
    pub(crate) run: RunId,
    at: Timestamp,
    pub(crate) validators: Validators,
    pub heading: Heading,
    links: Large,
}

impl Record for CachedListing {
    fn expires(&self) -> Option<Timestamp> {
        Some(self.at + KEPT_DAYS * DAY)
    }
}

handle! {
    /// The cache of feeds, home pages and sitemaps.
    Listings
}

impl Listings<'_> {
    pub async fn get(self, listing: &Url) -> Result<Option<CachedListing>> {
        self.db.get(&keys::listing(listing).only()).await
    }

    /// `None` if a crash left them half replaced. The listing is then dropped, validators and all.
    pub async fn links(self, listing: &Url, cached: &CachedListing) -> Result<Option<Links>> {
        let links = self.db.get_large(&keys::listing(listing).only(), &cached.links).await?;
        if links.is_none() {
            self.db.delete(&keys::listing(listing).only()).await?;
        }
        Ok(links.map(Links))
    }

    pub(crate) async fn keep(
        self,
        listing: &Url,
        run: RunId,
        validators: Validators,
        heading: Heading,
        links: &Links,
    ) -> Result<()> {
        let (key, at) = (keys::listing(listing).only(), self.db.now());
        let links = self.db.put_large(&key, &links.0, at + KEPT_DAYS * DAY).await?;
        self.db.put(key, &CachedListing { run, at, validators, heading, links }).await
    }
}
