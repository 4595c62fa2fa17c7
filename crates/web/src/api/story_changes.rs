//! Following stories in order of arrival, with what happens to them afterwards.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use mannerly_crawl::{ReviewStanding, Store, StoreError};
use mannerly_news::{Articles, StoryChangeKind, StoryFilter};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::request::Parameters;
use super::stories::{Story, story_filter};
use super::{Api, Problem, cursors, paging};

const LIST: &str = "story-changes";
const READS_AT_ONCE: usize = 16;

#[derive(Serialize, ToSchema)]
pub(crate) struct StoryChange {
    /// The story's id.
    id: String,
    /// `added`, `edited`, `regrouped` (into another event), `hidden`, `restored` or `replaced`.
    #[schema(value_type = String)]
    kind: StoryChangeKind,
    #[schema(value_type = String, format = DateTime)]
    at: Timestamp,
    /// The story as it is now, whatever `kind` is: store it, or drop yours if it is null.
    #[schema(required)]
    story: Option<Story>,
    /// The id of the article that has taken its place. That has a story once it is summarized.
    #[schema(required)]
    replaced_by: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct StoryChanges {
    changes: Vec<StoryChange>,
    /// Never null: keep it, and send it next time.
    next_cursor: String,
    /// Whether there are more to be had now. With a filter, a page may be empty and have more.
    more: bool,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct Since {
    #[param(value_type = Option<u32>, minimum = 1, maximum = 200, default = 50)]
    limit: Option<String>,
    /// The `next_cursor` of the last answer, or `now` to pass over all there are. Without it, the list starts
    /// at the oldest change that is kept.
    cursor: Option<String>,
    /// Leaves out stories on other topics. A change with no story is never left out.
    topic: Option<String>,
    /// Likewise, for an ISO 639-1 code.
    language: Option<String>,
}

/// List new, edited, hidden and replaced stories since a cursor, in order of arrival
#[utoipa::path(get, path = "/v1/stories/changes", operation_id = "listStoryChanges", tag = "stories", params(Since), responses(
    (status = 200, description = "A page of changes", body = StoryChanges),
    (status = 400, description = "A parameter is unknown or malformed"),
    (status = 410, description = "The changes after the cursor are not kept: start again from `now` and /v1/stories"),
))]
pub(super) async fn list(
    State(api): State<Api>,
    Parameters(since): Parameters<Since>,
) -> Result<Json<StoryChanges>, Problem> {
    let (limit, filter) =
        (paging::limit(since.limit.as_deref())?, story_filter(&since.topic, &since.language)?);
    let list = mannerly_news::StoryChanges::new(&api.store);
    let (after, last) = (cursors::after(&list, LIST, since.cursor.as_deref()).await?, list.last().await?);
    let found = list.after(after, limit).await?;
    let reached = found.last().map_or(after, |change| change.number);
    let changes = stream::iter(found)
        .map(|change| StoryChange::of(change, &filter, &api.store, api.keep))
        .buffered(READS_AT_ONCE);
    let changes: Vec<_> = changes.boxed().try_collect().await?;
    let (changes, next_cursor) =
        (changes.into_iter().flatten().collect(), cursors::next(&list, LIST, reached).await?);
    Ok(Json(StoryChanges { changes, next_cursor, more: reached < last }))
}

impl StoryChange {
    /// `None` if `filter` leaves its story out.
    pub(crate) async fn of(
        change: mannerly_news::StoryChange,
        filter: &StoryFilter,
        store: &Store,
        keep: Option<Duration>,
    ) -> Result<Option<Self>, StoreError> {
        let record = Articles::new(store).record(&change.id, keep).await?;
        let replaced_by = match record.as_ref().and_then(|record| record.standing()) {
            Some(ReviewStanding::ReplacedBy(new)) => Some(new.to_string()),
            _ => None,
        };
        let story = record.as_ref().and_then(Story::of);
        let is_wanted = story.is_none() || record.is_some_and(|record| filter.takes(&record));
        let (id, kind, at) = (change.id.to_string(), change.kind, change.at);
        Ok(is_wanted.then_some(Self { id, kind, at, story, replaced_by }))
    }
}
