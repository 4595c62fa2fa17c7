//! The editor's routes: the articles that are not stories, and what can be done to any.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use mannerly_news::{ArticleList, Stories};
use mannerly_summary::{Edit, EditError, EditorsDesk};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::request::{JsonBody, Parameters, Segment};
use super::stories::read_id;
use super::{Api, Problem, Record, paging};

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct Wanted {
    /// `held`, `waiting`, `off_topic`, `duplicate`, `hidden`, `replaced`, or `retitled` for the stories whose feeds
    /// have changed their titles.
    #[param(default = "held")]
    list: Option<String>,
    #[param(value_type = Option<u32>, minimum = 1, maximum = 200, default = 50)]
    limit: Option<String>,
    /// The `next_cursor` of the page before.
    cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct ListedRecord {
    id: String,
    #[schema(format = "uri")]
    url: String,
    #[schema(required)]
    title: Option<String>,
    publication: String,
    standing: &'static str,
    /// Why the app does not get it. Null for a story.
    #[schema(required)]
    why_not_a_story: Option<String>,
    /// What its feed has changed since it was fetched, until an editor has dealt with that.
    #[schema(required)]
    why_to_look_again: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Records {
    records: Vec<ListedRecord>,
    /// Null at the end of the list. A short page need not be the last.
    #[schema(required)]
    next_cursor: Option<String>,
}

/// List the articles that are not stories, or need a second look, newest first
#[utoipa::path(get, path = "/v1/records", operation_id = "listRecords", tag = "operator", params(Wanted), responses(
    (status = 200, description = "A page of articles", body = Records),
    (status = 400, description = "A parameter is unknown or malformed"),
))]
pub(super) async fn list(
    State(api): State<Api>,
    Parameters(wanted): Parameters<Wanted>,
) -> Result<Json<Records>, Problem> {
    let list = read_list(wanted.list.as_deref().unwrap_or("held"))?;
    let (limit, after) =
        (paging::limit(wanted.limit.as_deref())?, paging::position(list.name(), wanted.cursor.as_deref())?);
    let page = Stories::new(&api.store).on_list(list, limit, after, api.keep).await?;
    let records = page.records.into_iter().filter_map(|record| {
        let (article, review) = (record.article, record.review?);
        Some(ListedRecord {
            id: record.id.to_string(),
            url: article.url.into(),
            title: article.title,
            publication: article.publication,
            standing: review.standing.name(),
            why_not_a_story: review.why_not_a_story(),
            why_to_look_again: review.why_to_look_again(),
        })
    });
    Ok(Json(Records {
        records: records.collect(),
        next_cursor: page.next.map(|it| paging::cursor(list.name(), &it)),
    }))
}

fn read_list(name: &str) -> Result<ArticleList, Problem> {
    let names = || ArticleList::ALL.map(ArticleList::name).join(", ");
    ArticleList::named(name).ok_or_else(|| Problem::bad_request(format!("list must be one of {}", names())))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = EditAction)]
enum Action {
    Approve,
    Edit,
    Retry,
    Hide,
    Unhide,
    Merge,
    Split,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct WantedEdit {
    action: Action,
    /// The editor's name, which the record keeps.
    by: String,
    /// For `edit`. What is left out stays as in the last draft.
    headline: Option<String>,
    summary: Option<String>,
    /// For `edit`: one of the policy's, in place of those that it has.
    topic: Option<String>,
    /// The record's, as the editor read it. If it has changed since, the answer is a 409. Not for `merge` or `split`.
    revision: Option<String>,
    /// For `approve` and `edit`: from the `objections` of the answer before.
    accept: Option<String>,
    /// For `merge`: the id of an article of the other event.
    with: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Edited {
    /// False if it was that way already.
    changed: bool,
    record: Record,
}

/// Approve, edit, retry, hide or unhide a summary, or merge or split events
///
/// Words that the checks object to are served only when asked for a second time, with `accept`. Safe to repeat.
#[utoipa::path(post, path = "/v1/records/{id}/edits", operation_id = "editRecord", tag = "operator",
    params(("id" = String, Path)), request_body = WantedEdit, responses(
    (status = 200, description = "It is now as asked", body = Edited),
    (status = 400, description = "The body is malformed"),
    (status = 404, description = "No article with a text has this id"),
    (status = 409, description = "Its standing or `revision` does not allow that, or the editor must see the `objections` first"),
    (status = 422, description = "The words break a limit that nobody can override"),
))]
pub(super) async fn edit(
    State(api): State<Api>,
    Segment(id): Segment,
    JsonBody(wanted): JsonBody<WantedEdit>,
) -> Result<Json<Edited>, Problem> {
    let WantedEdit { action, by, headline, summary, topic, revision, accept, with } = wanted;
    let edit = match (action, headline.is_some() || summary.is_some() || topic.is_some(), accept, with) {
        (Action::Approve, false, accept, None) => Edit::Approve { accept },
        (Action::Edit, true, accept, None) => Edit::Write { headline, summary, topic, accept },
        (Action::Retry, false, None, None) => Edit::Retry,
        (Action::Hide, false, None, None) => Edit::Hide,
        (Action::Unhide, false, None, None) => Edit::Unhide,
        (Action::Merge, false, None, Some(other)) if revision.is_none() => Edit::Merge(read_id(&other)?),
        (Action::Split, false, None, None) if revision.is_none() => Edit::Split,
        _ => {
            return Err(Problem::bad_request(
                "edit needs a headline, a summary or a topic, and merge needs `with`; other actions take neither, only approve and edit take `accept`, and merge and split take no `revision`",
            ));
        }
    };
    let edited = api.desk(&by)?.if_still_at(revision.as_deref()).apply(&read_id(&id)?, &edit).await?;
    Ok(Json(Edited { changed: edited.is_changed, record: Record::of(edited.record).ok_or(EditError::Gone)? }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct WantedRetry {
    /// `held` or `off_topic`.
    list: String,
    /// The editor's name, which each record keeps.
    by: String,
    /// The `next_cursor` of the answer before.
    cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Retried {
    /// How many articles now wait for a summary again.
    retried: usize,
    /// Null when the whole list has been sent back.
    #[schema(required)]
    next_cursor: Option<String>,
}

/// Have the held or the off-topic articles summarized again, 100 to a call
#[utoipa::path(post, path = "/v1/records/retry", operation_id = "retryRecords", tag = "operator",
    request_body = WantedRetry, responses(
    (status = 200, description = "They wait for the summarizer", body = Retried),
    (status = 400, description = "The body is malformed"),
    (status = 409, description = "The bot has no policy yet"),
))]
pub(super) async fn retry_all(
    State(api): State<Api>,
    JsonBody(wanted): JsonBody<WantedRetry>,
) -> Result<Json<Retried>, Problem> {
    let list = read_list(&wanted.list)?;
    let after = paging::position(list.name(), wanted.cursor.as_deref())?;
    let done = api.desk(&wanted.by)?.retry_page(list, after).await?;
    Ok(Json(Retried {
        retried: done.count,
        next_cursor: done.next.map(|it| paging::cursor(list.name(), &it)),
    }))
}

impl Api {
    fn desk<'a>(&'a self, editor: &'a str) -> Result<EditorsDesk<'a>, Problem> {
        let none =
            || Problem::new(StatusCode::CONFLICT, "the bot has no policy, and so no word limit to go by");
        Ok(EditorsDesk::new(&self.store, self.policy.as_ref().ok_or_else(none)?, editor)?)
    }
}
