//! One product's prices in every shop, as the API gives them.

use jiff::civil::Date;
use mannerly_crawl as crawl;
use mannerly_extract::{Caveat, Money, Offer};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Gone, Time};

#[derive(Serialize, ToSchema)]
pub(super) struct Product {
    /// It stays the same as shops, codes and addresses come and go. When two products are joined, the older
    /// one's stays, and the other's still finds the product.
    id: String,
    /// The product as one shop describes it: the one that was asked for, if any.
    offer: Offer,
    period: Days,
    /// One for each currency, the one with the most shops first.
    markets: Vec<Market>,
    /// All that the page offers now. Empty for a look-up by GTIN.
    variants: Vec<Offer>,
    /// The ids of the offers that the operator has hidden.
    hidden_offers: Vec<String>,
}

/// Days of UTC, both ends included.
#[derive(Serialize, ToSchema)]
struct Days {
    #[schema(value_type = String, format = Date)]
    first_day: Date,
    #[schema(value_type = String, format = Date)]
    last_day: Date,
}

#[derive(Serialize, ToSchema)]
struct Market {
    /// Null for a shop that names none, which is then compared with no other.
    #[schema(required)]
    currency: Option<String>,
    /// Among the offers with no caveat that say it is in stock, and are neither gone nor stale.
    #[schema(required)]
    cheapest_in_stock: Option<Cheapest>,
    #[schema(required)]
    range: Option<PriceRange>,
    /// A shop with several offers counts once.
    shop_count: usize,
    /// A row for each offer. Those with caveats come after those without, and those that are gone last.
    shops: Vec<Shop>,
}

#[derive(Serialize, ToSchema)]
struct Cheapest {
    shop: String,
    #[schema(format = "uri")]
    url: String,
    price: Money,
}

/// Of the prices at which the product could be bought in the period. A market's covers only one new item
/// with VAT, and an offer's only the prices with the caveats that it has now.
#[derive(Serialize, ToSchema)]
struct PriceRange {
    lowest: Money,
    highest: Money,
    /// Weighted by how long each price was observed.
    mean: Money,
}

#[derive(Serialize, ToSchema)]
struct Shop {
    /// The offer's id, for corrections and matches.
    id: String,
    shop: String,
    #[schema(format = "uri")]
    url: String,
    /// The offer's earlier addresses, and its copies in other languages.
    other_urls: Vec<String>,
    /// Why its price is not ranked with those of one new item with VAT.
    caveats: Vec<Caveat>,
    /// As it was last confirmed.
    offer: Offer,
    price_since: Time,
    last_confirmed: Time,
    /// It has not been confirmed for 14 days.
    stale: bool,
    #[schema(required)]
    gone: Option<Gone>,
    #[schema(required)]
    held: Option<HeldPrice>,
    /// Its page still shows a price that has been voided, so `offer` has the one before.
    shows_voided_price: bool,
    prior_30_days: PriorLow,
    #[schema(required)]
    range: Option<PriceRange>,
    /// How many of the period's days had a look.
    days_observed: u32,
    /// Oldest first. No step covers a day without a look.
    history: Vec<PriceStep>,
    /// The prices that the operator has voided, in any period. They are not in `history`.
    voided: Vec<PriceStep>,
    /// The days without a look, from the first look on.
    gaps: Vec<Days>,
}

/// A jump of ten times or more that has been seen only once, and counts for nothing yet.
#[derive(Serialize, ToSchema)]
struct HeldPrice {
    #[schema(required)]
    price: Option<Money>,
    #[schema(required)]
    member_price: Option<Money>,
    seen_at: Time,
}

/// The 30 days before `price_since`.
#[derive(Serialize, ToSchema)]
struct PriorLow {
    /// The lowest price seen, member prices included.
    #[schema(required)]
    lowest: Option<Money>,
    is_member_price: bool,
    /// Of the 30. A lower price may have gone unseen on the others.
    days_observed: u32,
}

#[derive(Serialize, ToSchema)]
struct PriceStep {
    from: Time,
    to: Time,
    #[schema(required)]
    price: Option<Money>,
    /// Left out where there is none, since a history can be long.
    #[serde(skip_serializing_if = "Option::is_none")]
    list_price: Option<Money>,
    /// Left out where there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    member_price: Option<Money>,
    #[schema(required)]
    availability: Option<String>,
    /// Left out where there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    caveats: Vec<Caveat>,
    /// It came from a file, and not from a visit. Left out where it is false.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    imported: bool,
}

impl Product {
    pub(super) fn steps(&self) -> usize {
        self.markets.iter().flat_map(|market| &market.shops).map(|shop| shop.history.len()).sum()
    }
}

impl From<crawl::PricedProduct> for Product {
    fn from(found: crawl::PricedProduct) -> Self {
        Self {
            id: found.id,
            offer: found.offer,
            period: Days { first_day: found.period.first_day(), last_day: found.period.last_day() },
            markets: found.markets.into_iter().map(Market::from).collect(),
            variants: found.variants,
            hidden_offers: found.hidden.iter().map(|shop| shop.id.to_string()).collect(),
        }
    }
}

impl From<crawl::Market> for Market {
    fn from(market: crawl::Market) -> Self {
        let cheapest_in_stock = market.cheapest_in_stock().and_then(|shop| {
            Some(Cheapest { shop: shop.shop().into(), url: shop.url.to_string(), price: shop.offer.price? })
        });
        let shop_count = market.shop_count();
        let shops = market.shops.into_iter().map(Shop::from).collect();
        Self {
            currency: market.currency,
            cheapest_in_stock,
            range: market.range.map(PriceRange::from),
            shop_count,
            shops,
        }
    }
}

impl From<crawl::PriceRange> for PriceRange {
    fn from(range: crawl::PriceRange) -> Self {
        Self { lowest: range.lowest, highest: range.highest, mean: range.mean }
    }
}

impl From<crawl::ShopPrice> for Shop {
    fn from(shop: crawl::ShopPrice) -> Self {
        let step = |step: crawl::PriceStep| PriceStep {
            from: Time(step.from),
            to: Time(step.to),
            price: step.price,
            list_price: step.list_price,
            member_price: step.member_price,
            availability: step.availability,
            caveats: step.caveats,
            imported: step.is_imported,
        };
        Self {
            shop: shop.shop().into(),
            id: shop.id.to_string(),
            url: shop.url.into(),
            other_urls: shop.other_urls.into_iter().map(String::from).collect(),
            caveats: shop.offer.caveats(),
            shows_voided_price: shop.shows_voided_price,
            voided: shop.voided.into_iter().map(step).collect(),
            offer: shop.offer,
            price_since: Time(shop.price_since),
            last_confirmed: Time(shop.last_confirmed),
            stale: shop.is_stale,
            gone: shop.gone.map(Gone::from),
            held: shop.held.map(|held| HeldPrice {
                price: held.price,
                member_price: held.member_price,
                seen_at: Time(held.seen_at),
            }),
            prior_30_days: PriorLow {
                lowest: shop.prior_low.price,
                is_member_price: shop.prior_low.is_member_price,
                days_observed: shop.prior_low.days_observed,
            },
            range: shop.range.map(PriceRange::from),
            days_observed: shop.days_observed,
            history: shop.history.into_iter().map(step).collect(),
            gaps: shop
                .gaps
                .iter()
                .map(|gap| Days { first_day: gap.first_day, last_day: gap.last_day })
                .collect(),
        }
    }
}
