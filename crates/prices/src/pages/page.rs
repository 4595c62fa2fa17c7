//! A product page's item. What is usually absent is left out, since DynamoDB bills by the kilobyte.

use jiff::Timestamp;
use mannerly_engine::{Outcome, Validators, Visit};
use mannerly_extract::{Money, Offer};
use mannerly_rules::Site;
use mannerly_store::{Fingerprint, Key, Record};
use serde::{Deserialize, Serialize};
use url::Url;

use super::days::Days;
use super::history::ChunkPosition;
use super::offer_id::Origin;
use super::stock::{can_be_bought, least};
use crate::catalog::changes::ChangeKind;
use crate::keys;
use crate::visits::rhythm::Rhythm;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ProductPage {
    pub(crate) visit: Visit,
    pub(crate) outcome: Outcome,
    /// Only kept while they stand for the offers below, since a 304 confirms those.
    #[serde(default, skip_serializing_if = "Validators::is_empty")]
    pub(crate) validators: Validators,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) rests_until: Option<Timestamp>,
    pub(crate) prices: Vec<PriceInterval>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) held: Vec<Held>,
    pub(crate) days: Days,
    #[serde(default, skip_serializing_if = "Rhythm::is_unknown")]
    pub(crate) rhythm: Rhythm,
    pub(super) has_history: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) gone: Option<Gone>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) redirects_to: Option<Url>,
    /// The other addresses that it gives as its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) stated: Vec<Url>,
    /// Set while it has changes to list. None of them is in the list up to this number.
    #[serde(rename = "news_after", default, skip_serializing_if = "Option::is_none")]
    pub(super) changes_after: Option<u64>,
}

impl Record for ProductPage {}

/// One variant's offer, from the first to the latest visit that found it unchanged.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct PriceInterval {
    pub(crate) offer: Offer,
    pub(crate) first_seen: Timestamp,
    pub(crate) last_seen: Timestamp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) earlier: Option<Past>,
    /// `None` if it will start a chunk of its own.
    #[serde(rename = "shelf", default, skip_serializing_if = "Option::is_none")]
    pub(super) position: Option<ChunkPosition>,
    #[serde(rename = "news", default, skip_serializing_if = "Vec::is_empty")]
    pub(super) changes: Vec<ChangeKind>,
    /// `None` if the offer begins with this interval.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) origin: Option<Origin>,
}

impl PriceInterval {
    pub(crate) fn origin(&self) -> Origin {
        self.origin.unwrap_or(Origin::of(&self.offer, self.first_seen))
    }
}

/// As much of a variant's history as it takes to judge its next price.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Past {
    pub(super) currency: Option<String>,
    pub(super) last: Money,
    pub(super) lowest: Option<Money>,
    /// The last price at which it could be bought, if `last` is not that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    last_on_sale: Option<Money>,
}

impl Past {
    /// The past once `offer` is part of it.
    pub(super) fn including(past: Option<Self>, offer: &Offer) -> Option<Self> {
        let Some(last) = offer.price else { return past };
        let sold = past.filter(|past| past.currency == offer.currency && past.lowest.is_some());
        let own = can_be_bought(offer.availability.as_deref()).then_some(last);
        Some(Self {
            currency: offer.currency.clone(),
            last,
            lowest: least(sold.as_ref().and_then(|past| past.lowest), own),
            last_on_sale: sold.filter(|_| own.is_none()).map(|past| past.price_to_beat()),
        })
    }

    /// What a drop is measured from. A price shown while it was sold out is not one that anyone paid.
    pub(super) fn price_to_beat(&self) -> Money {
        self.last_on_sale.unwrap_or(self.last)
    }
}

/// A price that jumped, and waits for a second visit.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Held {
    pub(crate) offer: Offer,
    pub(crate) at: Timestamp,
    /// The page had been gone, and its return is not yet in the list of changes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) was_away: bool,
}

/// A product is no longer offered at an address. Its history stays.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Gone {
    /// The latest sign of it.
    pub reason: GoneReason,
    /// When it was first missed, for whatever reason.
    pub since: Timestamp,
}

/// How a product was found to be gone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum GoneReason {
    /// Its page answered 404 or 410.
    NotFound,
    /// Its source's sitemaps were read in full, and no longer list it.
    OffSitemap,
    /// Its address now leads to another page.
    Redirected,
    /// The page is there, but no longer offers this variant, or not in this currency.
    Withdrawn,
}

impl std::fmt::Display for GoneReason {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::NotFound => "the page is gone",
            Self::OffSitemap => "off the sitemap",
            Self::Redirected => "the address leads elsewhere",
            Self::Withdrawn => "no longer on the page",
        })
    }
}

impl ProductPage {
    pub(crate) fn new(visit: &Visit, outcome: Outcome) -> Self {
        Self {
            visit: visit.clone(),
            outcome,
            validators: Validators::default(),
            rests_until: None,
            prices: Vec::new(),
            held: Vec::new(),
            days: Days::default(),
            rhythm: Rhythm::default(),
            has_history: false,
            gone: None,
            redirects_to: None,
            stated: Vec::new(),
            changes_after: None,
        }
    }

    pub(crate) fn is_taken_down(&self) -> bool {
        self.outcome == Outcome::TakenDown
    }

    /// Now, or in its history.
    pub(crate) fn has_prices(&self) -> bool {
        !self.prices.is_empty() || self.has_history
    }

    pub(crate) fn name(&self) -> Option<&str> {
        self.prices.iter().find_map(|interval| interval.offer.name.as_deref())
    }

    /// Validators mean something only at the very address that gave them.
    pub(crate) fn validators_for(&self, url: &Url) -> Validators {
        if self.visit.url == *url { self.validators.clone() } else { Validators::default() }
    }

    pub(crate) fn interval(&self, variant: &str) -> Option<&PriceInterval> {
        self.prices.iter().find(|interval| interval.offer.variant == variant)
    }

    pub(crate) fn hold(&self, variant: &str) -> Option<&Held> {
        self.held.iter().find(|held| held.offer.variant == variant)
    }

    /// What the page said when it was last read, which is what a 304 says again.
    pub(super) fn last_offers(&self) -> Vec<Offer> {
        let current = self.prices.iter().map(|interval| &interval.offer);
        let said = current.map(|offer| self.hold(&offer.variant).map_or(offer, |held| &held.offer));
        let only_held =
            self.held.iter().map(|held| &held.offer).filter(|it| self.interval(&it.variant).is_none());
        said.chain(only_held).cloned().collect()
    }

    /// It has been gone since it was first missed, whatever the latest reason.
    pub(crate) fn mark_gone(&mut self, reason: GoneReason, at: Timestamp) {
        self.gone = Some(Gone { reason, since: self.gone.map_or(at, |gone| gone.since) });
    }
}

pub(crate) fn key(url: &Url) -> Key {
    keys::pages(Site::of(url).as_str()).key(Fingerprint::of_page(url).to_string())
}
