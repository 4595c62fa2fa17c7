//! What an app may want to send an alert about.

use axum::Json;
use axum::extract::State;
use mannerly_crawl::{Change, ChangeKind};
use mannerly_extract::{Caveat, Money, Offer};
use mannerly_prices::{Catalog, ChangeFilter};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Time;
use crate::api::request::Parameters;
use crate::api::{Api, Problem, cursors, paging};

const LIST: &str = "price-changes";

#[derive(Serialize, ToSchema)]
pub(crate) struct PriceChange {
    /// Never used twice.
    id: String,
    /// One or more of those that were asked for.
    #[schema(value_type = Vec<String>)]
    kinds: Vec<ChangeKind>,
    at: Time,
    #[schema(format = "uri")]
    url: String,
    /// Null for a change that a release without ids listed.
    #[schema(required)]
    offer_id: Option<String>,
    offer: Offer,
    /// Why its price is not that of one new item with VAT.
    caveats: Vec<Caveat>,
    /// The operator has since voided its price.
    voided: bool,
    #[schema(required)]
    previous_price: Option<Money>,
}

impl PriceChange {
    pub(crate) fn of(number: u64, change: Change) -> Self {
        Self {
            id: number.to_string(),
            kinds: change.kinds,
            at: Time(change.at),
            url: change.url.into(),
            offer_id: change.offer_id.map(String::from),
            caveats: change.offer.caveats(),
            voided: change.is_voided,
            offer: change.offer,
            previous_price: change.previous_price,
        }
    }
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
    /// `all`, or some of `drop`, `new_low`, `back_in_stock`, `rise`, `sold_out`, `gone`, `new_offer`, `moved`,
    /// `voided`, `unvoided`, `hidden` and `unhidden`, with commas between. The first three, if left out.
    kinds: Option<String>,
    /// Only this product's, in every shop: its id, its GTIN or an address.
    product: Option<String>,
}

/// List changes of price and stock since a cursor, oldest first
#[utoipa::path(get, path = "/v1/prices/changes", operation_id = "listPriceChanges", tag = "prices", params(Since), responses(
    (status = 200, description = "A page of changes", body = PriceChanges),
    (status = 400, description = "A parameter is unknown or malformed"),
    (status = 404, description = "No price has been seen for `product`"),
    (status = 410, description = "What came after the cursor is not kept, as after a restore: start again without one"),
))]
pub(super) async fn list(
    State(api): State<Api>,
    Parameters(since): Parameters<Since>,
) -> Result<Json<PriceChanges>, Problem> {
    let limit = paging::limit(since.limit.as_deref())?;
    let (list, mut sent) = (Catalog::new(&api.store), since.cursor.as_deref());
    // Earlier releases gave this cursor to an app that began when all changes had expired, and so missed none.
    if sent == Some(paging::cursor(LIST, "0").as_str()) && !list.have_changes_begun_anew().await? {
        sent = None;
    }
    let after = cursors::after(&list, LIST, sent).await?;
    let mut filter = ChangeFilter::default();
    if let Some(kinds) = &since.kinds {
        filter.kinds =
            ChangeKind::list(kinds).map_err(|error| Problem::bad_request(format!("kinds: {error}")))?;
    }
    let product = since.product.as_deref().map(str::parse).transpose();
    filter.product = product.map_err(|error| Problem::bad_request(format!("product: {error}")))?;
    let found = list.changes_after(after, limit, &filter).await?;
    let found = found.ok_or_else(|| Problem::not_found("no price has been seen for that product"))?;
    let changes = found.changes.into_iter().map(|(number, change)| PriceChange::of(number, change));
    let next_cursor = cursors::next(&list, LIST, found.cursor).await?;
    Ok(Json(PriceChanges { changes: changes.collect(), next_cursor, more: found.has_more }))
}
