//! Finding products, and their pages, by words and codes.

use axum::Json;
use axum::extract::State;
use mannerly_extract::{Caveat, Money, Offer};
use mannerly_prices::{Catalog, ProductGlance};
use mannerly_rules::Site;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Gone, Time};
use crate::api::request::Parameters;
use crate::api::{Api, Problem, paging};

const LIST: &str = "price-search";
const PRODUCTS: &str = "price-products";

/// One shop's page, with the first of its variants that fit best.
#[derive(Serialize, ToSchema)]
struct ProductHit {
    #[schema(format = "uri")]
    url: String,
    offer: Offer,
    last_confirmed: Time,
    #[schema(required)]
    gone: Option<Gone>,
    /// The page is not gone, and one of its variants was in stock when last confirmed.
    in_stock: bool,
}

/// One product, however many shops sell it.
#[derive(Serialize, ToSchema)]
struct FoundProduct {
    /// The product's stable id.
    id: String,
    /// One of its pages.
    #[schema(format = "uri")]
    url: String,
    /// The variant that fits best.
    offer: Offer,
    #[schema(required, format = "uri")]
    image_url: Option<String>,
    /// How many shops sell it now.
    shops: usize,
    in_stock: bool,
    /// The cheapest in stock, for each currency.
    cheapest: Vec<LowestOffer>,
}

#[derive(Serialize, ToSchema)]
struct LowestOffer {
    shop: String,
    #[schema(format = "uri")]
    url: String,
    #[schema(required)]
    price: Option<Money>,
    #[schema(required)]
    currency: Option<String>,
    /// Why the price is not that of one new item with VAT.
    caveats: Vec<Caveat>,
}

impl From<ProductGlance> for FoundProduct {
    fn from(product: ProductGlance) -> Self {
        let cheapest = product.cheapest.into_iter().map(|cheapest| LowestOffer {
            shop: Site::of(&cheapest.url).as_str().to_owned(),
            url: cheapest.url.into(),
            caveats: cheapest.offer.caveats(),
            price: cheapest.offer.price,
            currency: cheapest.offer.currency,
        });
        Self {
            id: product.id,
            url: product.url.into(),
            offer: product.offer,
            image_url: product.image_url.map(String::from),
            shops: product.shops,
            in_stock: product.is_in_stock,
            cheapest: cheapest.collect(),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub(super) struct FoundProducts {
    /// Best first. Without `q`, by name.
    products: Vec<FoundProduct>,
    /// Null at the end of the list. A short or empty page need not be the last.
    #[schema(required)]
    next_cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct ProductHits {
    products: Vec<ProductHit>,
    /// Null at the end of the list. A short or empty page need not be the last.
    #[schema(required)]
    next_cursor: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct Wanted {
    /// A GTIN, or the starts of a SKU or of words in a variant's name, brand, colour, size or MPN; the first
    /// 16 count. Without it, all products.
    q: Option<String>,
    #[param(value_type = Option<u32>, minimum = 1, maximum = 200, default = 50)]
    limit: Option<String>,
    /// The `next_cursor` of the page before. Send the same `q` with it.
    cursor: Option<String>,
}

/// Search for product pages
#[utoipa::path(get, path = "/v1/prices/search", operation_id = "searchProducts", tag = "prices", params(Wanted), responses(
    (status = 200, description = "A page of products", body = ProductHits),
    (status = 400, description = "A parameter is unknown or malformed"),
))]
pub(super) async fn list(
    State(api): State<Api>,
    Parameters(wanted): Parameters<Wanted>,
) -> Result<Json<ProductHits>, Problem> {
    let limit = paging::limit(wanted.limit.as_deref())?;
    let after = paging::position(LIST, wanted.cursor.as_deref())?;
    let found =
        Catalog::new(&api.store).search(&wanted.q.unwrap_or_default(), after.as_deref(), limit).await?;
    let products = found.hits.into_iter().map(|hit| ProductHit {
        url: hit.url.into(),
        offer: hit.offer,
        last_confirmed: Time(hit.last_confirmed),
        gone: hit.gone.map(Gone::from),
        in_stock: hit.is_in_stock,
    });
    let next_cursor = found.next.map(|next| paging::cursor(LIST, &next));
    Ok(Json(ProductHits { products: products.collect(), next_cursor }))
}

/// Search for products, best first
#[utoipa::path(get, path = "/v1/prices/products", operation_id = "findProducts", tag = "prices", params(Wanted), responses(
    (status = 200, description = "A page of products", body = FoundProducts),
    (status = 400, description = "A parameter is unknown or malformed"),
))]
pub(super) async fn products(
    State(api): State<Api>,
    Parameters(wanted): Parameters<Wanted>,
) -> Result<Json<FoundProducts>, Problem> {
    let limit = paging::limit(wanted.limit.as_deref())?;
    let after = paging::position(PRODUCTS, wanted.cursor.as_deref())?;
    let text = wanted.q.unwrap_or_default();
    let found = Catalog::new(&api.store).find_products(&text, after.as_deref(), limit).await?;
    Ok(Json(FoundProducts {
        products: found.products.into_iter().map(FoundProduct::from).collect(),
        next_cursor: found.next.map(|next| paging::cursor(PRODUCTS, &next)),
    }))
}

pub(super) fn routes() -> axum::Router<Api> {
    axum::Router::new()
        .route("/v1/prices/search", axum::routing::get(list))
        .route("/v1/prices/products", axum::routing::get(products))
}

#[derive(utoipa::OpenApi)]
#[openapi(paths(list, products))]
pub(super) struct Document;
