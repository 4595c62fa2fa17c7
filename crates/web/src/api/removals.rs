//! What an app must drop from its cache.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use futures_util::future::try_join_all;
use jiff::Timestamp;
use mannerly_crawl::{RemovalReason, Store, StoreError};
use mannerly_news::{Articles, Retraction};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::request::Parameters;
use super::{Api, Problem, cursors, paging, to_second};

const LIST: &str = "removals";

#[derive(Serialize, ToSchema)]
pub(crate) struct Removal {
    /// The story's id. It may be one that the app never had, or has already dropped.
    id: String,
    #[schema(format = "uri")]
    url: String,
    /// `taken_down`, `purged` (with the rest of its domain) or `expired` (never shown, or past its
    /// publisher's end date).
    #[schema(value_type = String)]
    reason: RemovalReason,
    /// With `taken_down`, if only the story has gone: `hidden` (it may come back) or `replaced`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    retraction: Option<Retraction>,
    #[schema(value_type = String, format = DateTime)]
    at: Timestamp,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Removals {
    removals: Vec<Removal>,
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
    /// The `next_cursor` of the last answer. Without it, the list starts at the first removal ever.
    cursor: Option<String>,
}

/// List removals since a cursor, oldest first
#[utoipa::path(get, path = "/v1/removals", operation_id = "listRemovals", tag = "stories", params(Since), responses(
    (status = 200, description = "A page of removals", body = Removals),
    (status = 400, description = "A parameter is unknown or malformed"),
    (status = 410, description = "What came after the cursor is not kept, as after a restore: start again without one"),
))]
pub(super) async fn list(
    State(api): State<Api>,
    Parameters(since): Parameters<Since>,
) -> Result<Json<Removals>, Problem> {
    let limit = paging::limit(since.limit.as_deref())?;
    let list = mannerly_news::Removals::new(&api.store);
    let after = cursors::after(&list, LIST, since.cursor.as_deref()).await?;
    let mut found = list.after(after, limit + 1).await?;
    let more = found.len() > limit;
    found.truncate(limit);
    let next_cursor = cursors::next(&list, LIST, found.last().map_or(after, |last| last.number)).await?;
    let standing = found.into_iter().map(|removal| Removal::unless_undone(removal, &api.store, api.keep));
    let removals = try_join_all(standing).await?.into_iter().flatten().collect();
    Ok(Json(Removals { removals, next_cursor, more }))
}

impl Removal {
    /// An app that has stored a restored story must not drop it for having been hidden before.
    pub(crate) async fn unless_undone(
        removal: mannerly_crawl::Removal,
        store: &Store,
        keep: Option<Duration>,
    ) -> Result<Option<Self>, StoreError> {
        let record = match removal.retraction {
            Some(_) => Articles::new(store).record(&removal.id, keep).await?,
            None => None,
        };
        Ok(record.is_none_or(|record| record.summary().is_none()).then(|| Self {
            id: removal.id.to_string(),
            url: removal.url.into(),
            reason: removal.reason,
            retraction: removal.retraction,
            at: to_second(removal.at),
        }))
    }
}
