//! What is known of one product's price. All of it is observation: nothing is filled in.

use std::collections::HashSet;

use jiff::Timestamp;
use jiff::civil::Date;
use mannerly_extract::{Caveat, Money, Offer};
use url::Url;

use crate::pages::days::{Day, date_of, day_of, day_on, start_of};
use crate::pages::offer_id::OfferId;
use crate::pages::page::Gone;
use crate::pages::stock::{can_be_bought, is_in_stock};

/// Whole days of UTC, both ends included.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Period {
    pub(super) first: Day,
    pub(super) last: Day,
}

impl Period {
    /// The length to use when none is asked for.
    pub const DEFAULT_DAYS: u32 = 90;
    /// About a century.
    pub const MAX_DAYS: u32 = 36_500;

    /// The days up to and including that of `now`; at least one, and at most [`Self::MAX_DAYS`].
    pub fn ending(now: Timestamp, days: u32) -> Self {
        Self { first: day_of(now) + 1 - Day::from(days.clamp(1, Self::MAX_DAYS)), last: day_of(now) }
    }

    /// `None` if `last` is before `first`, or they span more than [`Self::MAX_DAYS`].
    pub fn between(first: Date, last: Date) -> Option<Self> {
        let (first, last) = (day_on(first), day_on(last));
        (0..Day::from(Self::MAX_DAYS)).contains(&(last - first)).then_some(Self { first, last })
    }

    /// The earliest date that it includes.
    pub fn first_day(self) -> Date {
        date_of(self.first)
    }

    /// The latest date that it includes.
    pub fn last_day(self) -> Date {
        date_of(self.last)
    }

    /// Its length, counting both ends.
    pub fn days(self) -> u32 {
        u32::try_from(self.last - self.first + 1).unwrap_or(Self::MAX_DAYS)
    }

    /// The midnight that begins its first day.
    pub fn start(self) -> Timestamp {
        start_of(self.first)
    }

    /// The midnight after its last day, which is not part of it.
    pub fn end(self) -> Timestamp {
        start_of(self.last + 1)
    }
}

/// One product, with its prices in every shop that is known to sell it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PricedProduct {
    /// It stays the same as shops, codes and addresses come and go, and parses as a [`crate::ProductQuery`].
    /// When two products are joined the older one's stays, and the other's still finds the product.
    pub id: String,
    /// The product as one shop describes it: the one that was asked for, if any.
    pub offer: Offer,
    /// The days that the histories and ranges cover.
    pub period: Period,
    /// The one with the most shops first.
    pub markets: Vec<Market>,
    /// All that the page offers now, unless the product was looked up by GTIN.
    pub variants: Vec<Offer>,
    /// The offers that the operator has hidden. They are in no market.
    pub hidden: Vec<ShopPrice>,
}

/// The shops that price the product in one currency. A shop that names no currency is alone in its market.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Market {
    /// As the shops state it. Prices are never converted.
    pub currency: Option<String>,
    /// Of one new item with VAT, over all its shops. Each counts in the mean for as long as it was observed.
    pub range: Option<PriceRange>,
    /// A row for each offer: those with no caveat first, of them those in stock, and then the cheapest.
    pub shops: Vec<ShopPrice>,
}

impl Market {
    /// A shop with several offers counts once.
    pub fn shop_count(&self) -> usize {
        count_shops(&self.shops)
    }

    /// Of one new item with VAT. Leaves out a shop whose page now shows a voided price, or a higher one
    /// that is not yet confirmed.
    pub fn cheapest_in_stock(&self) -> Option<&ShopPrice> {
        // The shop's page now asks more, whether or not that is a mistake.
        let may_have_risen = |shop: &ShopPrice| shop.held.is_some_and(|held| held.price > shop.offer.price);
        self.shops
            .iter()
            .filter(|shop| shop.is_in_stock() && shop.offer.price.is_some() && !may_have_risen(shop))
            .filter(|shop| shop.offer.caveats().is_empty() && !shop.shows_voided_price)
            .min_by_key(|shop| shop.offer.price)
    }
}

pub(super) fn count_shops<'a>(offers: impl IntoIterator<Item = &'a ShopPrice>) -> usize {
    offers.into_iter().map(ShopPrice::shop).collect::<HashSet<_>>().len()
}

/// The host, without `www.`.
pub(super) fn shop_of(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_start_matches("www.")
}

/// One shop's price for a product in one currency, now and over the period.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ShopPrice {
    /// What corrections and matches name the offer by.
    pub id: OfferId,
    /// The product page, after redirects.
    pub url: Url,
    /// The offer's earlier addresses, and its copies in other languages.
    pub other_urls: Vec<Url>,
    /// As it was last confirmed.
    pub offer: Offer,
    /// When the price was first seen at its present amount.
    pub price_since: Timestamp,
    /// The latest visit that found this offer.
    pub last_confirmed: Timestamp,
    /// It has not been confirmed for [`Self::STALE_DAYS`].
    pub is_stale: bool,
    /// Set if the shop no longer offers it.
    pub gone: Option<Gone>,
    /// A newer price that waits to be confirmed.
    pub held: Option<HeldPrice>,
    /// Its page still shows a price that has been voided, so `offer` has the one before.
    pub shows_voided_price: bool,
    /// The operator has said that its codes join it to nothing.
    pub is_split: bool,
    /// What a claimed discount can be checked against.
    pub prior_low: PriorLow,
    /// Over the period, of the prices with the caveats that it has now. `None` if it could never be bought at a stated price.
    pub range: Option<PriceRange>,
    /// How many of the period's days had a visit.
    pub days_observed: u32,
    /// Within the period, oldest first. No step covers a day without a visit.
    pub history: Vec<PriceStep>,
    /// The prices that the operator has voided, in any period. They are not in `history`.
    pub voided: Vec<PriceStep>,
    /// The period's days without a visit, from when it was first seen until yesterday or its going.
    pub gaps: Vec<Gap>,
}

impl ShopPrice {
    /// A price that has not been confirmed for longer no longer counts as in stock.
    pub const STALE_DAYS: u32 = 14;

    /// In stock by the shop's latest word, and neither gone nor stale.
    pub fn is_in_stock(&self) -> bool {
        is_in_stock(self.offer.availability.as_deref())
            && self.held.is_none_or(|held| held.is_in_stock)
            && self.gone.is_none()
            && !self.is_stale
    }

    /// The host, without `www.`.
    pub fn shop(&self) -> &str {
        shop_of(&self.url)
    }
}

/// A jump of ten times or more that has been seen once. It counts for nothing until it is seen again.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct HeldPrice {
    /// What the page asked of any customer.
    pub price: Option<Money>,
    /// What it asked of members of the shop's club.
    pub member_price: Option<Money>,
    /// The visit that found it.
    pub seen_at: Timestamp,
    pub(super) is_in_stock: bool,
}

/// The lowest price seen in the 30 days before the present one began, member prices included.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct PriorLow {
    /// `None` if it was not seen for sale in those days.
    pub price: Option<Money>,
    /// Only members of the shop's club could get that price.
    pub is_member_price: bool,
    /// On how many of the [`Self::DAYS`] days the page was seen.
    pub days_observed: u32,
}

impl PriorLow {
    /// How far back it reaches from the day that the present price began.
    pub const DAYS: u32 = 30;
}

/// The spread of the prices at which the product could be bought.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct PriceRange {
    /// Member prices do not count.
    pub lowest: Money,
    /// List prices do not count.
    pub highest: Money,
    /// Weighted by how long each price was observed.
    pub mean: Money,
}

/// A span of time in which an offer was observed and did not change.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PriceStep {
    /// When it was first seen, or the start of the period, or the end of a gap.
    pub from: Timestamp,
    /// When the next step began, or else the end of its last observed day at the latest.
    pub to: Timestamp,
    /// What the page asked of any customer.
    pub price: Option<Money>,
    /// The price that the shop compared it with.
    pub list_price: Option<Money>,
    /// What it asked of members of the shop's club.
    pub member_price: Option<Money>,
    /// schema.org's word, such as `InStock`.
    pub availability: Option<String>,
    /// With any, the price does not count towards its market's figures.
    pub caveats: Vec<Caveat>,
    /// It came from a file, and not from a visit.
    pub is_imported: bool,
}

impl PriceStep {
    /// If not, its price counts towards no low, high or mean.
    pub fn could_be_bought(&self) -> bool {
        can_be_bought(self.availability.as_deref())
    }
}

/// Days on which the price was not seen, both ends included.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gap {
    /// By UTC.
    pub first_day: Date,
    /// The same as `first_day` for a gap of one day.
    pub last_day: Date,
}
