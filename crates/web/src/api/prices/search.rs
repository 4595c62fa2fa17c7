//! Finding a product's address by its words.

use axum::Json;
use axum::extract::State;
use mannerly_extract::Offer;
use mannerly_prices::Catalog;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Gone, Time};
use crate::api::request::Parameters;
use crate::api::{Api, Problem, paging};

const LIST: &str = "price-search";

/// One shop's page, with its first variant.
#[derive(Serialize, ToSchema)]
struct ProductHit {
    #[schema(format = "uri")]
    url: String,
    offer: Offer,
    last_confirmed: Time,
    #[schema(required)]
    gone: Option<Gone>,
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
    /// The starts of words in the name, brand or MPN; the first 16 count. Without it, all products.
    q: Option<String>,
    #[param(value_type = Option<u32>, minimum = 1, maximum = 200, default = 50)]
    limit: Option<String>,
    /// The `next_cursor` of the page before. Send the same `q` with it.
    cursor: Option<String>,
}

/// Search for products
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
    });
    let next_cursor = found.next.map(|next| paging::cursor(LIST, &next));
    Ok(Json(ProductHits { products: products.collect(), next_cursor }))
}

pub(super) fn routes() -> axum::Router<Api> {
    axum::Router::new().route("/v1/prices/search", axum::routing::get(list))
}

#[derive(utoipa::OpenApi)]
#[openapi(paths(list))]
pub(super) struct Document;
