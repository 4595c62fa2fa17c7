//! One product's prices in every shop.

use axum::Json;
use axum::extract::State;
use jiff::Timestamp;
use jiff::civil::Date;
use mannerly_crawl::{self as crawl, Period, ProductQuery};
use mannerly_extract::{Money, Offer};
use mannerly_prices::Catalog;
use mannerly_rules::parse_address;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Gone, Time};
use crate::api::request::Parameters;
use crate::api::{Api, Problem};

/// Keeps an answer near the 6 MB that Lambda can return.
const MAX_STEPS: usize = 40_000;

#[derive(Serialize, ToSchema)]
pub(super) struct Product {
    /// The product as one shop describes it: the one that was asked for, if any.
    offer: Offer,
    period: Days,
    /// One for each currency, the one with the most shops first.
    markets: Vec<Market>,
    /// All that the page offers now. Empty for a look-up by GTIN.
    variants: Vec<Offer>,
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
    /// Among the shops that say it is in stock, and are neither gone nor stale.
    #[schema(required)]
    cheapest_in_stock: Option<Cheapest>,
    #[schema(required)]
    range: Option<PriceRange>,
    shops: Vec<Shop>,
}

#[derive(Serialize, ToSchema)]
struct Cheapest {
    shop: String,
    #[schema(format = "uri")]
    url: String,
    price: Money,
}

/// Of the prices at which the product could be bought in the period.
#[derive(Serialize, ToSchema)]
struct PriceRange {
    lowest: Money,
    highest: Money,
    /// Weighted by how long each price was observed.
    mean: Money,
}

#[derive(Serialize, ToSchema)]
struct Shop {
    shop: String,
    #[schema(format = "uri")]
    url: String,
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
    prior_30_days: PriorLow,
    #[schema(required)]
    range: Option<PriceRange>,
    /// How many of the period's days had a look.
    days_observed: u32,
    /// Oldest first. No step covers a day without a look.
    history: Vec<PriceStep>,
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
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct Wanted {
    /// The product's address in any shop. Give this or `gtin`.
    url: Option<String>,
    /// 8, 12, 13 or 14 digits.
    gtin: Option<String>,
    /// With `url`: which of the page's variants. The first, if left out.
    variant: Option<String>,
    /// The period, as a number of days that end today.
    #[param(value_type = Option<u32>, minimum = 1, maximum = 36500, default = 90)]
    days: Option<String>,
    /// The period's first day, in place of `days`.
    #[param(format = Date)]
    from: Option<String>,
    /// With `from`: the period's last day. Today, if left out.
    #[param(format = Date)]
    to: Option<String>,
}

/// Get a product's price and its history, in every shop
#[utoipa::path(get, path = "/v1/prices", operation_id = "getPrices", tag = "prices", params(Wanted), responses(
    (status = 200, description = "The product", body = Product),
    (status = 400, description = "A parameter is unknown or malformed, or the period holds over 40,000 steps"),
    (status = 404, description = "No price has been seen for it"),
))]
pub(super) async fn one(
    State(api): State<Api>,
    Parameters(wanted): Parameters<Wanted>,
) -> Result<Json<Product>, Problem> {
    let found = Catalog::new(&api.store).product(&wanted.query()?, wanted.period(api.store.now())?).await?;
    let found = found.ok_or_else(|| Problem::not_found("no price has been seen for that product"))?;
    let steps: usize =
        found.markets.iter().flat_map(|market| &market.shops).map(|shop| shop.history.len()).sum();
    if steps > MAX_STEPS {
        let detail = format!("{steps} steps are over the limit of {MAX_STEPS}; ask for a shorter period");
        return Err(Problem::bad_request(detail));
    }
    Ok(Json(Product {
        offer: found.offer,
        period: Days { first_day: found.period.first_day(), last_day: found.period.last_day() },
        markets: found.markets.into_iter().map(Market::from).collect(),
        variants: found.variants,
    }))
}

impl Wanted {
    fn query(&self) -> Result<ProductQuery, Problem> {
        match (&self.url, &self.gtin, &self.variant) {
            (Some(url), None, variant) => parse_address(url)
                .map(|url| ProductQuery::Address { url, variant: variant.clone() })
                .map_err(|error| Problem::bad_request(format!("url: {error}"))),
            (None, Some(gtin), None) => gtin.parse().map(ProductQuery::Gtin).map_err(Problem::bad_request),
            (None, Some(_), Some(_)) => Err(Problem::bad_request("variant goes with url, not with gtin")),
            _ => Err(Problem::bad_request("give either url or gtin")),
        }
    }

    fn period(&self, now: Timestamp) -> Result<Period, Problem> {
        let most = Period::MAX_DAYS;
        let date = |name: &str, text: &str| {
            let date = text.parse::<Date>().ok().filter(|_| text.len() == "2026-03-01".len());
            date.ok_or_else(|| Problem::bad_request(format!("{name} must be a date like 2026-03-01")))
        };
        match (&self.days, &self.from, &self.to) {
            (None, None, None) => Ok(Period::ending(now, Period::DEFAULT_DAYS)),
            (Some(days), None, None) => match days.parse() {
                Ok(days) if (1..=most).contains(&days) => Ok(Period::ending(now, days)),
                _ => Err(Problem::bad_request(format!("days must be a whole number from 1 to {most}"))),
            },
            (None, Some(from), to) => {
                let last = to.as_ref().map_or(Ok(Period::ending(now, 1).last_day()), |to| date("to", to))?;
                Period::between(date("from", from)?, last).ok_or_else(|| {
                    Problem::bad_request(format!(
                        "from must be no later than to, and within {most} days of it"
                    ))
                })
            }
            _ => Err(Problem::bad_request("give either days, or from and perhaps to")),
        }
    }
}

impl From<crawl::Market> for Market {
    fn from(market: crawl::Market) -> Self {
        let cheapest_in_stock = market.cheapest_in_stock().and_then(|shop| {
            Some(Cheapest { shop: shop.shop().into(), url: shop.url.to_string(), price: shop.offer.price? })
        });
        let shops = market.shops.into_iter().map(Shop::from).collect();
        Self {
            currency: market.currency,
            cheapest_in_stock,
            range: market.range.map(PriceRange::from),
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
        };
        Self {
            shop: shop.shop().into(),
            url: shop.url.into(),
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
