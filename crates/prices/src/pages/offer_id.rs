//! The lasting name of one offer: a variant of a page, from one seller, for as long as it is one model.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use mannerly_extract::Offer;
use mannerly_rules::Site;
use mannerly_store::{Fingerprint, Key};
use serde::{Deserialize, Serialize};
use url::Url;

use super::history::tag;
use super::marks::Mark;
use super::page::{PriceInterval, ProductPage};
use crate::keys;

const PAGE_DIGITS: usize = 32;
const VARIANT_DIGITS: usize = 8;
const MAX_SITE_BYTES: usize = 255;

/// When an offer was first seen, in microseconds, and whether it had a GTIN then.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Origin(pub(crate) i64, pub(crate) bool);

impl Origin {
    pub(crate) fn of(offer: &Offer, first_seen: Timestamp) -> Self {
        Self(first_seen.as_microsecond(), offer.gtin.is_some())
    }
}

/// Names one shop's offer for good. It holds the key of the offer's page, so it needs no index.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct OfferId {
    site: String,
    page: String,
    variant: String,
    since: i64,
}

/// The text is not an offer's id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("that is not an offer's id; copy one whole from a look-up")]
pub struct InvalidOfferId;

impl OfferId {
    pub(crate) fn new(url: &Url, variant: &str, origin: Origin) -> Self {
        Self {
            site: Site::of(url).as_str().to_owned(),
            page: Fingerprint::of_page(url).to_string(),
            variant: tag(variant)[..VARIANT_DIGITS].to_owned(),
            since: origin.0,
        }
    }

    pub(crate) fn site(&self) -> &str {
        &self.site
    }

    pub(crate) fn page_key(&self) -> Key {
        keys::pages(&self.site).key(&self.page)
    }

    /// What tells it from the other offers of its page.
    pub(super) fn on_page(&self) -> String {
        format!("{}{:x}", self.variant, self.since)
    }

    /// The start of its variant's [`tag`].
    pub(crate) fn variant_tag(&self) -> &str {
        &self.variant
    }
}

impl ProductPage {
    pub(crate) fn offer_id(&self, interval: &PriceInterval) -> OfferId {
        OfferId::new(&self.visit.url, &interval.offer.variant, interval.origin())
    }

    pub(crate) fn is_hidden(&self, interval: &PriceInterval) -> bool {
        !self.marks.is_empty() && self.marks.has(&self.offer_id(interval), Mark::Hidden)
    }
}

impl fmt::Display for OfferId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}~{}{}", self.site, self.page, self.on_page())
    }
}

impl FromStr for OfferId {
    type Err = InvalidOfferId;

    fn from_str(text: &str) -> Result<Self, InvalidOfferId> {
        let (site, digits) = text.trim().rsplit_once('~').ok_or(InvalidOfferId)?;
        let is_site = (1..=MAX_SITE_BYTES).contains(&site.len())
            && site.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'/');
        if !is_site || !digits.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')) {
            return Err(InvalidOfferId);
        }
        let (page, rest) = digits.split_at_checked(PAGE_DIGITS).ok_or(InvalidOfferId)?;
        let (variant, since) = rest.split_at_checked(VARIANT_DIGITS).ok_or(InvalidOfferId)?;
        let since = i64::from_str_radix(since, 16).map_err(|_| InvalidOfferId)?;
        Ok(Self { site: site.to_owned(), page: page.to_owned(), variant: variant.to_owned(), since })
    }
}

impl TryFrom<String> for OfferId {
    type Error = InvalidOfferId;

    fn try_from(text: String) -> Result<Self, InvalidOfferId> {
        text.parse()
    }
}

impl From<OfferId> for String {
    fn from(id: OfferId) -> Self {
        id.to_string()
    }
}
