//! Documents that list pages: feeds, sitemaps and home pages.

mod feed;
mod home;
mod json_feed;
mod sitemap;
mod wording;
mod xml;

use std::io::Read;

use flate2::read::MultiGzDecoder;
use serde::{Deserialize, Serialize};
use url::Url;

pub use self::sitemap::SitemapReader;
use crate::{Document, Published, charset, is_challenge, line};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// The most that a gzipped feed or page may inflate to: the largest page that a policy allows.
const MAX_INFLATED_BYTES: u64 = 4_000_000;
const MAX_FEED_ENTRIES: usize = 10_000;
/// What the entries of a sitemap may occupy when they are collected and not streamed.
const MAX_COLLECTED_BYTES: usize = 32_000_000;
const MAX_URL_BYTES: usize = 4_096;
const MAX_TITLE_BYTES: usize = 1_000;

/// The pages that a feed, sitemap or home page lists.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listing {
    /// What the document turned out to be.
    pub kind: ListingKind,
    /// The name of the feed or site.
    pub title: Option<String>,
    /// The site that a feed says it belongs to.
    pub home: Option<Url>,
    /// The feeds that a home page names, best first.
    pub feeds: Vec<Url>,
    /// In document order. Of a home page, only its dated articles.
    pub entries: Vec<Entry>,
}

/// What a document turned out to be, whatever its Content-Type said.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ListingKind {
    /// RSS, Atom or JSON Feed.
    Feed,
    /// Addresses of pages, as XML or one to a line.
    Sitemap,
    /// Its entries are further sitemaps.
    SitemapIndex,
    /// Any HTML page that is not a stand-in.
    HomePage,
    /// An empty body, a challenge, or an error, maintenance or consent page.
    StandIn,
    /// Anything else, such as a PDF or other XML.
    Unknown,
}

/// One page that a listing names.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entry {
    /// Always http or https.
    pub url: Url,
    /// One line of plain text, of at most 1,000 bytes.
    pub title: Option<String>,
    /// Missing also where a home page gives no calendar day, as in "2 hours ago".
    pub published: Option<Published>,
    /// A feed's own name for it: an RSS `guid`, an Atom or JSON Feed `id`, or `rdf:about`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// A sitemap's `lastmod` or a feed's update time, with its time of day if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub modified: Option<Published>,
    /// The other addresses that a sitemap gives for it by `hreflang`: at most 100, each once.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub alternates: Vec<Url>,
}

impl Entry {
    fn new(url: Url, title: Option<String>, published: Option<Published>) -> Self {
        Self { url, title, published, id: None, modified: None, alternates: Vec::new() }
    }
}

impl Listing {
    fn empty(kind: ListingKind) -> Self {
        Self { kind, title: None, home: None, feeds: Vec::new(), entries: Vec::new() }
    }
}

/// Reads a feed, sitemap or home page. For a sitemap of any size, use [`SitemapReader`].
pub fn listing(document: &Document) -> Listing {
    let mut inflated = Vec::new();
    let mut body = document.body;
    if body.starts_with(&GZIP_MAGIC) {
        // After an error, `inflated` holds all that could be read.
        let _ = MultiGzDecoder::new(body).take(MAX_INFLATED_BYTES).read_to_end(&mut inflated);
        body = &inflated;
    }
    if body.starts_with(&GZIP_MAGIC) || sitemap::is_uncompressed_sitemap(body) {
        drop(inflated);
        return collect_sitemap(document);
    }
    let text = charset::decode(body, document.content_type);
    if text.trim().is_empty() {
        return Listing::empty(ListingKind::StandIn);
    }
    json_feed::read(&text, document.url)
        .or_else(|| feed::read(&text, document.url))
        .or_else(|| is_challenge(body).then(|| Listing::empty(ListingKind::StandIn)))
        .unwrap_or_else(|| home::read(&text, document.url))
}

fn collect_sitemap(document: &Document) -> Listing {
    let (mut entries, mut bytes) = (Vec::new(), 0);
    let mut found = |entry: Entry| {
        bytes +=
            2 * size_of::<Entry>() + entry.url.as_str().len() + entry.title.as_ref().map_or(0, String::len);
        bytes += entry.alternates.iter().map(|url| 2 * size_of::<Url>() + url.as_str().len()).sum::<usize>();
        if bytes <= MAX_COLLECTED_BYTES {
            entries.push(entry);
        }
    };
    let mut reader = SitemapReader::new(document.url);
    let _ = reader.push(document.body, &mut found);
    let kind = reader.finish(&mut found);
    Listing { entries, ..Listing::empty(kind) }
}

/// The web address that `link` leads to from `base`.
fn resolve(base: &Url, link: &str) -> Option<Url> {
    let link = Some(link.trim()).filter(|link| !link.is_empty() && link.len() <= MAX_URL_BYTES)?;
    base.join(link)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https") && url.as_str().len() <= MAX_URL_BYTES)
}

fn is_absolute(link: &str) -> bool {
    let starts =
        |scheme: &str| link.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
    starts("http://") || starts("https://")
}

fn id(text: &str) -> Option<String> {
    line::tidy(text, MAX_URL_BYTES)
}

fn title(text: &str) -> Option<String> {
    line::tidy(text, MAX_TITLE_BYTES)
}
