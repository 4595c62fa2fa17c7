//! Finding a source by any spelling of its address.

use std::collections::HashMap;

use mannerly_engine::{Source, Sources};
use mannerly_rules::source_list::source_key;
use mannerly_rules::{AddressError, parse_address};
use mannerly_store::{Database, StoreError};
use url::Url;

/// Why an address names no one source.
#[derive(Debug, thiserror::Error)]
pub enum NotFound {
    #[error(transparent)]
    Address(#[from] AddressError),
    #[error("not a registered source; `mannerly sources list` shows them")]
    Unknown,
    /// Earlier releases registered each spelling on its own.
    #[error("could mean {0} or {1}; give one of those")]
    Ambiguous(String, String),
}

/// All sources, as they were when it was read. A feed may be on another site than the home page that
/// stands for it, so one site's would not do.
#[derive(Default)]
pub struct Registry {
    sources: Vec<Source>,
    /// Places in `sources`, by the key of the registered address.
    by_address: HashMap<String, Vec<usize>>,
    /// The same, by the key of the feed that is read in its place.
    by_feed: HashMap<String, Vec<usize>>,
}

impl Registry {
    pub async fn read(db: &Database) -> Result<Self, StoreError> {
        let mut registry = Self::default();
        for source in Sources::new(db).all().await? {
            registry.insert(source);
        }
        Ok(registry)
    }

    /// It takes any address, since earlier releases registered some that are now refused.
    pub fn find(&self, typed: &str) -> Result<&Source, NotFound> {
        match self.matching(&parse_address(typed)?)[..] {
            [source] => Ok(source),
            [] => Err(NotFound::Unknown),
            [first, second, ..] => Err(NotFound::Ambiguous(first.url.to_string(), second.url.to_string())),
        }
    }

    /// The source with exactly this address; or else those with another spelling of it; or else those that
    /// read it as their feed.
    pub fn matching(&self, url: &Url) -> Vec<&Source> {
        let key = source_key(url);
        let places = self.by_address.get(&key).or_else(|| self.by_feed.get(&key));
        let close = places.into_iter().flatten().map(|&place| &self.sources[place]);
        close.clone().find(|source| source.url == *url).map_or_else(|| close.collect(), |exact| vec![exact])
    }

    pub(super) fn insert(&mut self, source: Source) {
        let place = self.sources.len();
        self.by_address.entry(source_key(&source.url)).or_default().push(place);
        if let Some(feed) = &source.feed {
            self.by_feed.entry(source_key(feed)).or_default().push(place);
        }
        self.sources.push(source);
    }
}
