//! An article's text with the evidence for its summary, for the operator.

use axum::Json;
use axum::extract::State;
use jiff::Timestamp;
use mannerly_crawl::{ArticleRecord, ReviewStanding};
use mannerly_extract::ArticleDetails;
use serde::Serialize;
use utoipa::ToSchema;

use super::request::Segment;
use super::{Api, Problem, to_second};

/// The text that a summary was checked against, and how it was checked.
#[derive(Serialize, ToSchema)]
pub struct Record {
    id: String,
    #[schema(format = "uri")]
    url: String,
    #[schema(required)]
    title: Option<String>,
    publication: String,
    #[schema(required, format = DateTime)]
    published: Option<String>,
    #[schema(value_type = String, format = DateTime)]
    fetched_at: Timestamp,
    shown: bool,
    #[schema(required, value_type = Option<String>, format = DateTime)]
    expires_at: Option<Timestamp>,
    text: String,
    /// The publisher's limit on what may be shown of the text, in characters.
    #[schema(required)]
    max_snippet: Option<usize>,
    /// `story`, `waiting`, `held`, `off_topic`, `duplicate`, `hidden` or `replaced`.
    standing: &'static str,
    /// Why it is held, or why the last try was put off.
    #[schema(required)]
    reason: Option<String>,
    #[schema(required)]
    duplicate_of: Option<String>,
    #[schema(required)]
    replaced_by: Option<String>,
    /// The title that its feed now gives it, until an editor has dealt with that.
    #[schema(required)]
    new_title: Option<String>,
    #[schema(required)]
    event: Option<String>,
    topics: Vec<String>,
    /// Send it with an edit, so as not to undo what another editor has done since.
    revision: String,
    /// What editors and the publisher have done to it, oldest first.
    history: Vec<Amendment>,
    /// What the models used for this article.
    tokens: u64,
    /// Oldest first. A story's summary is the last.
    drafts: Vec<Draft>,
    #[serde(flatten)]
    #[schema(inline)]
    details: ArticleDetails,
}

#[derive(Serialize, ToSchema)]
struct Draft {
    headline: String,
    summary: String,
    /// The model that wrote it; null for an extract, and for an editor's.
    #[schema(required)]
    writer: Option<String>,
    /// The model that checked it; null if it did not get that far.
    #[schema(required)]
    checker: Option<String>,
    evidence: Vec<Evidence>,
    /// Why it failed, or what an editor accepted.
    faults: Vec<String>,
    /// What the checks in code were not sure of.
    doubts: Vec<String>,
    /// The person who wrote it.
    #[schema(required)]
    edited_by: Option<String>,
    /// The person who stood in for the checker.
    #[schema(required)]
    approved_by: Option<String>,
    #[schema(value_type = String, format = DateTime)]
    written_at: Timestamp,
}

#[derive(Serialize, ToSchema)]
struct Amendment {
    #[schema(value_type = String, format = DateTime)]
    at: Timestamp,
    /// The editor. Null if it followed from what the publisher did.
    #[schema(required)]
    by: Option<String>,
    /// `approved`, `edited`, `retried`, `hidden`, `unhidden`, `merged`, `split`, `replaced` or `corrected`.
    action: &'static str,
    /// Its standing until then.
    was: &'static str,
    /// What the app was given until then. Null if it was not a story.
    #[schema(required)]
    served: Option<Wording>,
}

#[derive(Serialize, ToSchema)]
struct Wording {
    headline: String,
    summary: String,
}

#[derive(Serialize, ToSchema)]
struct Evidence {
    /// The headline, one sentence of the summary, or a doubt.
    claim: String,
    /// Where the article supports it.
    passages: Vec<String>,
}

impl Record {
    /// `None` once the text has expired.
    pub fn of(record: ArticleRecord) -> Option<Self> {
        let event = record.event_or_own().map(|event| event.to_string());
        let (article, review) = (record.article, record.review?);
        Some(Self {
            id: record.id.to_string(),
            url: article.url.into(),
            title: article.title,
            publication: article.publication,
            published: article.published.map(|published| published.to_string()),
            fetched_at: to_second(article.fetched_at),
            shown: article.shown,
            expires_at: record.expires_at.map(to_second),
            text: article.text?,
            max_snippet: article.max_snippet,
            standing: review.standing.name(),
            revision: review.revision(),
            reason: review.reason,
            duplicate_of: match &review.standing {
                ReviewStanding::DuplicateOf(original) => Some(original.to_string()),
                _ => None,
            },
            replaced_by: match &review.standing {
                ReviewStanding::ReplacedBy(new) => Some(new.to_string()),
                _ => None,
            },
            new_title: review.new_title,
            event,
            topics: review.topics,
            history: review.history.into_iter().map(Amendment::from).collect(),
            tokens: review.tokens,
            drafts: review.drafts.into_iter().map(Draft::from).collect(),
            details: article.details,
        })
    }
}

impl From<mannerly_news::Amendment> for Amendment {
    fn from(past: mannerly_news::Amendment) -> Self {
        let served = past.served.map(|it| Wording { headline: it.headline, summary: it.summary });
        Self { at: to_second(past.at), by: past.by, action: past.action.name(), was: past.was.name(), served }
    }
}

impl From<mannerly_crawl::Draft> for Draft {
    fn from(draft: mannerly_crawl::Draft) -> Self {
        let evidence =
            draft.evidence.into_iter().map(|one| Evidence { claim: one.claim, passages: one.passages });
        Self {
            headline: draft.headline,
            summary: draft.summary,
            writer: draft.writer,
            checker: draft.checker,
            evidence: evidence.collect(),
            faults: draft.faults,
            doubts: draft.doubts,
            edited_by: draft.edited_by,
            approved_by: draft.approved_by,
            written_at: to_second(draft.written_at),
        }
    }
}

/// Get an article's record
///
/// The full text, each draft of its summary, the models and the evidence. Not for the app.
#[utoipa::path(get, path = "/v1/records/{id}", operation_id = "getRecord", tag = "operator", params(("id" = String, Path)), responses(
    (status = 200, description = "The record", body = Record),
    (status = 404, description = "No article has this id"),
    (status = 410, description = "It has expired, or been taken down"),
))]
pub(super) async fn one(State(api): State<Api>, Segment(id): Segment) -> Result<Json<Record>, Problem> {
    Record::of(api.record(&id).await?).map(Json).ok_or_else(|| Problem::gone("its text has expired"))
}
