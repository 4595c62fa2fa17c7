//! Watched products.

use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::get;
use axum::{Json, Router};
use mannerly_prices::{WatchError, Watches};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, OpenApi, ToSchema};

use super::Time;
use crate::api::request::{NoParameters, Parameters};
use crate::api::{Api, Problem};

pub(super) fn routes() -> Router<Api> {
    Router::new().route("/v1/prices/watches", get(list).post(add).delete(remove))
}

#[derive(OpenApi)]
#[openapi(paths(list, add, remove))]
pub(super) struct Document;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Named {
    /// A page's address, a GTIN or a product's id.
    product: String,
}

/// A product whose pages are visited before others.
#[derive(Serialize, ToSchema)]
struct Watch {
    /// As it was first given.
    product: String,
    since: Time,
}

#[derive(Serialize, ToSchema)]
struct WatchList {
    /// All of them, oldest first. There are at most 1,000.
    watches: Vec<Watch>,
}

/// List the watched products
#[utoipa::path(get, path = "/v1/prices/watches", operation_id = "listWatches", tag = "prices", responses(
    (status = 200, description = "The watches", body = WatchList),
    (status = 400, description = "It takes no parameter"),
))]
async fn list(State(api): State<Api>, _: Parameters<NoParameters>) -> Result<Json<WatchList>, Problem> {
    let watches = Watches::new(&api.store).all().await?;
    Ok(Json(WatchList { watches: watches.into_iter().map(Watch::from).collect() }))
}

/// Have a product visited first, in every shop, from the next run
#[utoipa::path(post, path = "/v1/prices/watches", operation_id = "addWatch", tag = "prices", params(Named), responses(
    (status = 201, description = "It is watched now, whether or not a price has been seen for it", body = Watch),
    (status = 200, description = "It was watched already", body = Watch),
    (status = 400, description = "`product` is missing or malformed"),
    (status = 409, description = "1,000 products are watched already"),
))]
async fn add(
    State(api): State<Api>,
    Parameters(named): Parameters<Named>,
) -> Result<(StatusCode, Json<Watch>), Problem> {
    let (watch, is_new) = Watches::new(&api.store).add(&named.product).await.map_err(problem)?;
    Ok((if is_new { StatusCode::CREATED } else { StatusCode::OK }, Json(watch.into())))
}

/// Stop watching a product
#[utoipa::path(delete, path = "/v1/prices/watches", operation_id = "removeWatch", tag = "prices", params(Named), responses(
    (status = 204, description = "The watch has ended"),
    (status = 400, description = "`product` is missing or malformed"),
    (status = 404, description = "Nothing is watched under that name"),
))]
async fn remove(State(api): State<Api>, Parameters(named): Parameters<Named>) -> Result<StatusCode, Problem> {
    let was_watched = Watches::new(&api.store).remove(&named.product).await.map_err(problem)?;
    was_watched
        .then_some(StatusCode::NO_CONTENT)
        .ok_or_else(|| Problem::not_found("nothing is watched under that name"))
}

fn problem(error: WatchError) -> Problem {
    match error {
        WatchError::Store(error) => error.into(),
        WatchError::TooMany => Problem::new(StatusCode::CONFLICT, error),
        _ => Problem::bad_request(format!("product: {error}")),
    }
}

impl From<mannerly_prices::Watch> for Watch {
    fn from(watch: mannerly_prices::Watch) -> Self {
        Self { product: watch.product, since: Time(watch.since) }
    }
}
