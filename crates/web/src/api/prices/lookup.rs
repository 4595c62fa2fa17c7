//! Looking up one product, or several.

use axum::Json;
use axum::extract::State;
use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use jiff::civil::Date;
use mannerly_crawl::{Period, PricedProduct, ProductQuery};
use mannerly_prices::Catalog;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::history::Product;
use crate::api::request::{JsonBody, Parameters};
use crate::api::{Api, Problem};

/// Keeps an answer near the 6 MB that Lambda can return.
const MAX_STEPS: usize = 40_000;

const MAX_PRODUCTS: usize = 50;

/// Each look-up makes many reads at once itself.
const LOOKUPS_AT_ONCE: usize = 4;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct Wanted {
    /// The product's address in any shop. Give this, `gtin` or `id`.
    url: Option<String>,
    /// 8, 12, 13 or 14 digits.
    gtin: Option<String>,
    /// A product's id, or that of one of its offers.
    id: Option<String>,
    /// With `url`: which of the page's variants. If left out, the one that the address selects, or else the first.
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
    (status = 404, description = "No price has been seen for it, or all its offers are hidden"),
))]
pub(super) async fn one(
    State(api): State<Api>,
    Parameters(wanted): Parameters<Wanted>,
) -> Result<Json<Product>, Problem> {
    let period =
        period(wanted.days.as_deref(), wanted.from.as_deref(), wanted.to.as_deref(), api.store.now())?;
    let product = shown(Catalog::new(&api.store).product(&wanted.query()?, period).await?)?;
    check_steps(product.steps())?;
    Ok(Json(product))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct WantedProducts {
    /// Up to 50 addresses, GTINs and ids.
    products: Vec<String>,
    /// The period, as a number of days that end today. 90, if left out.
    days: Option<u32>,
    /// The period's first day, in place of `days`.
    #[schema(format = Date)]
    from: Option<String>,
    /// With `from`: the period's last day. Today, if left out.
    #[schema(format = Date)]
    to: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Lookups {
    /// In the order asked.
    results: Vec<Lookup>,
}

/// It has either a product or a problem.
#[derive(Serialize, ToSchema)]
struct Lookup {
    /// As it was given.
    query: String,
    #[schema(required)]
    product: Option<Product>,
    /// What a look-up of this one alone would have answered.
    #[schema(required)]
    problem: Option<Problem>,
}

/// Get several products' prices in one call
#[utoipa::path(post, path = "/v1/prices/lookup", operation_id = "lookUpPrices", tag = "prices",
    request_body = WantedProducts, responses(
    (status = 200, description = "A result for each", body = Lookups),
    (status = 400, description = "The body is malformed, or asks for over 50 products or 40,000 steps"),
))]
pub(super) async fn several(
    State(api): State<Api>,
    JsonBody(wanted): JsonBody<WantedProducts>,
) -> Result<Json<Lookups>, Problem> {
    if wanted.products.len() > MAX_PRODUCTS {
        return Err(Problem::bad_request(format!("ask for at most {MAX_PRODUCTS} products in one call")));
    }
    let days = wanted.days.map(|days| days.to_string());
    let period = period(days.as_deref(), wanted.from.as_deref(), wanted.to.as_deref(), api.store.now())?;
    let catalog = Catalog::new(&api.store);
    let look_up = |query: String| async move {
        let found = match query.parse() {
            Ok(parsed) => shown(catalog.product(&parsed, period).await?),
            Err(error) => Err(Problem::bad_request(error)),
        };
        Ok::<_, Problem>(match found {
            Ok(product) => Lookup { query, product: Some(product), problem: None },
            Err(problem) => Lookup { query, product: None, problem: Some(problem) },
        })
    };
    let mut lookups = stream::iter(wanted.products).map(look_up).buffered(LOOKUPS_AT_ONCE);
    let (mut results, mut steps) = (Vec::new(), 0);
    while let Some(lookup) = lookups.try_next().await? {
        steps += lookup.product.as_ref().map_or(0, Product::steps);
        check_steps(steps)?;
        results.push(lookup);
    }
    Ok(Json(Lookups { results }))
}

fn shown(found: Option<PricedProduct>) -> Result<Product, Problem> {
    match found {
        None => Err(Problem::not_found("no price has been seen for that product")),
        Some(found) if found.markets.is_empty() => {
            Err(Problem::not_found("every offer of that product is hidden"))
        }
        Some(found) => Ok(found.into()),
    }
}

fn check_steps(steps: usize) -> Result<(), Problem> {
    let detail = || format!("{steps} steps are over the limit of {MAX_STEPS}; ask for a shorter period");
    if steps > MAX_STEPS { Err(Problem::bad_request(detail())) } else { Ok(()) }
}

impl Wanted {
    fn query(&self) -> Result<ProductQuery, Problem> {
        match (&self.url, &self.gtin, &self.id, &self.variant) {
            (Some(url), None, None, variant) => ProductQuery::at(url, variant.clone())
                .map_err(|error| Problem::bad_request(format!("url: {error}"))),
            (None, Some(gtin), None, None) => {
                gtin.parse().map(ProductQuery::Gtin).map_err(Problem::bad_request)
            }
            (None, None, Some(id), None) => match id.parse() {
                Ok(ProductQuery::Address { .. }) | Err(_) => {
                    Err(Problem::bad_request("id: copy one whole from an answer"))
                }
                Ok(query) => Ok(query),
            },
            (None, Some(_), None, Some(_)) => {
                Err(Problem::bad_request("variant goes with url, not with gtin"))
            }
            (None, None, Some(_), Some(_)) => Err(Problem::bad_request("variant goes with url, not with id")),
            _ => Err(Problem::bad_request("give either url or gtin, or else id")),
        }
    }
}

fn period(
    days: Option<&str>,
    from: Option<&str>,
    to: Option<&str>,
    now: Timestamp,
) -> Result<Period, Problem> {
    let most = Period::MAX_DAYS;
    let date = |name: &str, text: &str| {
        let date = text.parse::<Date>().ok().filter(|_| text.len() == "2026-03-01".len());
        date.ok_or_else(|| Problem::bad_request(format!("{name} must be a date like 2026-03-01")))
    };
    match (days, from, to) {
        (None, None, None) => Ok(Period::ending(now, Period::DEFAULT_DAYS)),
        (Some(days), None, None) => match days.parse() {
            Ok(days) if (1..=most).contains(&days) => Ok(Period::ending(now, days)),
            _ => Err(Problem::bad_request(format!("days must be a whole number from 1 to {most}"))),
        },
        (None, Some(from), to) => {
            let last = to.map_or(Ok(Period::ending(now, 1).last_day()), |to| date("to", to))?;
            Period::between(date("from", from)?, last).ok_or_else(|| {
                Problem::bad_request(format!("from must be no later than to, and within {most} days of it"))
            })
        }
        _ => Err(Problem::bad_request("give either days, or from and perhaps to")),
    }
}
