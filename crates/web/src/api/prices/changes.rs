//! What an app may want to send an alert about.

use axum::Json;
use axum::extract::State;
use mannerly_crawl::ChangeKind;
use mannerly_extract::{Money, Offer};
use mannerly_prices::Catalog;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Time;
use crate::api::request::Parameters;
use crate::api::{Api, Problem, paging};

const LIST: &str = "price-changes";

#[derive(Serialize, ToSchema)]
struct PriceChange {
    /// Never used twice.
    id: String,
    /// One or more of `drop`, `new_low` (for this shop) and `back_in_stock`.
    #[schema(value_type = Vec<String>)]
    kinds: Vec<ChangeKind>,
    at: Time,
    #[schema(format = "uri")]
    url: String,
    offer: Offer,
    #[schema(required)]
    previous_price: Option<Money>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct PriceChanges {
    changes: Vec<PriceChange>,
    /// Never null: keep it, and send it next time.
    next_cursor: String,
    /// Whether there are more to be had now.
    more: bool,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct Since {
    #[param(value_type = Option<u32>, minimum = 1, maximum = 200, default = 50)]
    limit: Option<String>,
    /// The `next_cursor` of the last answer, or `now` to pass over all there are. Without it, the
    /// list starts at the oldest change that is kept, which is 90 days old at most.
    cursor: Option<String>,
}

/// List drops, new lows and returns to stock since a cursor, oldest first
#[utoipa::path(get, path = "/v1/prices/changes", operation_id = "listPriceChanges", tag = "prices", params(Since), responses(
    (status = 200, description = "A page of changes", body = PriceChanges),
    (status = 400, description = "A parameter is unknown or malformed"),
))]
pub(super) async fn list(
    State(api): State<Api>,
    Parameters(since): Parameters<Since>,
) -> Result<Json<PriceChanges>, Problem> {
    let limit = paging::limit(since.limit.as_deref())?;
    let after = match since.cursor.as_deref() {
        Some("now") => Catalog::new(&api.store).last_change_number().await?,
        cursor => paging::position(LIST, cursor)?
            .map_or(Ok(0), |it| it.parse().map_err(|_| paging::bad_cursor()))?,
    };
    let found = Catalog::new(&api.store).changes(after, limit).await?;
    let changes = found.changes.into_iter().map(|(number, change)| PriceChange {
        id: number.to_string(),
        kinds: change.kinds,
        at: Time(change.at),
        url: change.url.into(),
        offer: change.offer,
        previous_price: change.previous_price,
    });
    let next_cursor = paging::cursor(LIST, &found.cursor.to_string());
    Ok(Json(PriceChanges { changes: changes.collect(), next_cursor, more: found.has_more }))
}
