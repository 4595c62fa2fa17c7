//! What an app must drop from its cache.

use axum::Json;
use axum::extract::State;
use futures_util::future::try_join_all;
use jiff::Timestamp;
use mannerly_crawl::RemovalReason;
use mannerly_news::{Articles, Retraction};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::request::Parameters;
use super::{Api, Problem, paging, to_second};

const LIST: &str = "removals";

#[derive(Serialize, ToSchema)]
struct Removal {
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
))]
pub(super) async fn list(
    State(api): State<Api>,
    Parameters(since): Parameters<Since>,
) -> Result<Json<Removals>, Problem> {
    let limit = paging::limit(since.limit.as_deref())?;
    let after = match paging::position(LIST, since.cursor.as_deref())? {
        Some(number) => number.parse().map_err(|_| paging::bad_cursor())?,
        None => 0,
    };
    let mut found = mannerly_news::Removals::new(&api.store).after(after, limit + 1).await?;
    let more = found.len() > limit;
    found.truncate(limit);
    let next_cursor = paging::cursor(LIST, &found.last().map_or(after, |last| last.number).to_string());
    let standing = try_join_all(found.into_iter().map(|removal| unless_undone(&api, removal))).await?;
    let removals = standing.into_iter().flatten().map(|removal| Removal {
        id: removal.id.to_string(),
        url: removal.url.into(),
        reason: removal.reason,
        retraction: removal.retraction,
        at: to_second(removal.at),
    });
    Ok(Json(Removals { removals: removals.collect(), next_cursor, more }))
}

/// An app that has stored a restored story must not drop it for having been hidden before.
async fn unless_undone(
    api: &Api,
    removal: mannerly_crawl::Removal,
) -> Result<Option<mannerly_crawl::Removal>, Problem> {
    let record = match removal.retraction {
        Some(_) => Articles::new(&api.store).record(&removal.id, api.keep).await?,
        None => None,
    };
    Ok(record.is_none_or(|record| record.summary().is_none()).then_some(removal))
}
