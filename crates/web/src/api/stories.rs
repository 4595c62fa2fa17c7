//! The stories that an app shows. Nothing here gives out an article's text.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use jiff::Timestamp;
use mannerly_crawl::{ArticleId, ArticleRecord, Fate, Outcome, ReviewStanding, Showing, StoryQuery};
use mannerly_extract::ArticleDetails;
use mannerly_news::{Articles, StoryFilter};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::request::{Parameters, Segment, time};
use super::{Api, Problem, paging, to_second};

const LIST: &str = "stories";
const EXPIRED: &str = "it was never shown, and its text and summary have expired";
const UNAVAILABLE: &str = "its publisher's unavailable_after date has passed";
const TAKEN_DOWN: &str = "it has been taken down";

#[derive(Serialize, ToSchema)]
pub(super) struct Story {
    pub(super) id: String,
    pub(super) headline: String,
    pub(super) summary: String,
    /// True if the summary is the article's own sentences, and false if a model or an editor wrote it.
    pub(super) extract: bool,
    /// True if an editor wrote it.
    edited: bool,
    /// The same for every account of one event. Null for a story that an older release summarized.
    #[schema(required)]
    pub(super) event: Option<String>,
    /// Those of the policy's topics that it is about.
    pub(super) topics: Vec<String>,
    pub(super) publication: String,
    /// The article, on the publisher's site.
    #[schema(format = "uri")]
    pub(super) url: String,
    #[schema(required)]
    pub(super) image: Option<Image>,
    /// With the publisher's own offset.
    #[schema(required, format = DateTime)]
    pub(super) published: Option<String>,
    /// What the list is ordered and filtered by: the earlier of `published` and the fetch.
    #[schema(value_type = String, format = DateTime)]
    pub(super) time: Timestamp,
    #[schema(value_type = String, format = DateTime)]
    pub(super) summarized_at: Timestamp,
    pub(super) shown: bool,
    /// When the story goes, unless it is marked as shown before then. A shown story has one only if its
    /// publisher set an end date.
    #[schema(required, value_type = Option<String>, format = DateTime)]
    pub(super) expires_at: Option<Timestamp>,
    #[serde(flatten)]
    #[schema(inline)]
    pub(super) details: ArticleDetails,
}

/// The share picture. Load it from `url`, show `credit` with it, and do not copy it.
#[derive(Serialize, ToSchema)]
pub(super) struct Image {
    #[schema(format = "uri")]
    pub(super) url: String,
    pub(super) credit: String,
}

impl Story {
    pub(super) fn of(record: &ArticleRecord) -> Option<Self> {
        let (draft, article) = (record.summary()?, &record.article);
        let image = article.image_url.as_ref();
        Some(Self {
            id: record.id.to_string(),
            headline: draft.headline.clone(),
            summary: draft.summary.clone(),
            extract: draft.is_extract(),
            edited: draft.edited_by.is_some(),
            event: record.event_or_own().map(|event| event.to_string()),
            topics: record.review.as_ref()?.topics.clone(),
            publication: article.publication.clone(),
            url: article.url.to_string(),
            image: image.map(|url| Image { url: url.to_string(), credit: article.publication.clone() }),
            published: article.published.map(|published| published.to_string()),
            time: to_second(article.time()),
            summarized_at: to_second(draft.written_at),
            shown: article.shown,
            expires_at: record.expires_at.map(to_second),
            details: article.details.clone(),
        })
    }
}

#[derive(Serialize, ToSchema)]
pub(super) struct Stories {
    pub(super) stories: Vec<Story>,
    /// Null at the end of the list. A short page need not be the last.
    #[schema(required)]
    pub(super) next_cursor: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct Filter {
    /// Stories from this time on: RFC 3339, or a date in UTC.
    pub(super) since: Option<String>,
    /// Stories before this time.
    pub(super) until: Option<String>,
    /// A publication's whole name, in any case.
    pub(super) publication: Option<String>,
    /// One of the policy's topics, in any case.
    pub(super) topic: Option<String>,
    /// An ISO 639-1 code, such as `en` or `no`.
    pub(super) language: Option<String>,
    #[param(value_type = Option<u32>, minimum = 1, maximum = 200, default = 50)]
    pub(super) limit: Option<String>,
    /// The `next_cursor` of the page before. Send the same filters with it.
    pub(super) cursor: Option<String>,
}

impl Api {
    pub(super) async fn stories(&self, filter: &Filter) -> Result<Stories, Problem> {
        let mut query = StoryQuery::newest(paging::limit(filter.limit.as_deref())?);
        query.since = time("since", filter.since.as_deref())?;
        query.until = time("until", filter.until.as_deref())?;
        query.publication.clone_from(&filter.publication);
        query.filter = story_filter(&filter.topic, &filter.language)?;
        query.after = paging::position(LIST, filter.cursor.as_deref())?;
        if query.since.zip(query.until).is_some_and(|(since, until)| since > until) {
            return Err(Problem::bad_request("since must not be later than until"));
        }
        let page = mannerly_news::Stories::new(&self.store).newest(&query, self.keep).await?;
        Ok(Stories {
            stories: page.records.iter().filter_map(Story::of).collect(),
            next_cursor: page.next.map(|position| paging::cursor(LIST, &position)),
        })
    }

    /// The article with this id, while its text is kept.
    pub(super) async fn record(&self, id: &str) -> Result<ArticleRecord, Problem> {
        match Articles::new(&self.store).fate(&read_id(id)?, self.keep).await? {
            Some(Fate::Kept(record)) if record.review.is_some() => Ok(*record),
            Some(Fate::Kept(_)) => Err(Problem::gone(EXPIRED)),
            Some(Fate::Declined { outcome: Outcome::Unavailable, .. }) => Err(Problem::gone(UNAVAILABLE)),
            Some(Fate::TakenDown { .. }) => Err(Problem::gone(TAKEN_DOWN)),
            _ => Err(unknown()),
        }
    }
}

pub(super) fn story_filter(
    topic: &Option<String>,
    language: &Option<String>,
) -> Result<StoryFilter, Problem> {
    StoryFilter::new(topic.as_deref(), language.as_deref()).map_err(Problem::bad_request)
}

/// The story, or why the app must not show it.
fn story(record: &ArticleRecord) -> Result<Story, Problem> {
    let was_served = record.review.as_ref().is_some_and(|review| review.was_served());
    Story::of(record).ok_or_else(|| match record.standing() {
        Some(ReviewStanding::ReplacedBy(new)) if was_served => {
            Problem::gone(format!("the article {new} has replaced it"))
        }
        _ if was_served => Problem::gone("an editor has taken it from the app"),
        _ => unknown(),
    })
}

pub(super) fn read_id(id: &str) -> Result<ArticleId, Problem> {
    id.parse().map_err(Problem::not_found)
}

fn unknown() -> Problem {
    Problem::not_found("no story has this id")
}

/// List stories, newest first
#[utoipa::path(get, path = "/v1/stories", operation_id = "listStories", tag = "stories", params(Filter), responses(
    (status = 200, description = "A page of stories", body = Stories),
    (status = 400, description = "A parameter is unknown or malformed"),
))]
pub(super) async fn list(
    State(api): State<Api>,
    Parameters(filter): Parameters<Filter>,
) -> Result<Json<Stories>, Problem> {
    api.stories(&filter).await.map(Json)
}

/// Get one story
#[utoipa::path(get, path = "/v1/stories/{id}", operation_id = "getStory", tag = "stories", params(("id" = String, Path)), responses(
    (status = 200, description = "The story", body = Story),
    (status = 404, description = "No story has this id"),
    (status = 410, description = "It has expired, or been hidden, replaced or taken down"),
))]
pub(super) async fn one(State(api): State<Api>, Segment(id): Segment) -> Result<Json<Story>, Problem> {
    story(&api.record(&id).await?).map(Json)
}

/// Mark a story as shown
///
/// Keeps its text for good, or until its publisher's end date, as the record that the summary was checked
/// against. Safe to repeat.
#[utoipa::path(post, path = "/v1/stories/{id}/shown", operation_id = "markShown", tag = "stories", params(("id" = String, Path)), responses(
    (status = 200, description = "The story, now shown", body = Story),
    (status = 404, description = "No story has this id"),
    (status = 410, description = "It has expired, or been hidden, replaced or taken down: do not show it"),
))]
pub(super) async fn mark_shown(State(api): State<Api>, Segment(id): Segment) -> Result<Json<Story>, Problem> {
    let record = api.record(&id).await?;
    let story = story(&record)?;
    match Articles::new(&api.store).mark_shown(&record.article.url, api.keep).await? {
        Showing::Shown => {
            let expires_at = record.article.unavailable_after.map(to_second);
            Ok(Json(Story { shown: true, expires_at, ..story }))
        }
        Showing::Declined(Outcome::Unavailable) => Err(Problem::gone(UNAVAILABLE)),
        Showing::Expired => Err(Problem::gone(EXPIRED)),
        Showing::TakenDown => Err(Problem::gone(TAKEN_DOWN)),
        _ => Err(unknown()),
    }
}

/// Take a story down
///
/// Removes its text and summary for good, shown or not, and lists it among the removals. Safe to repeat.
#[utoipa::path(delete, path = "/v1/stories/{id}", operation_id = "takeDown", tag = "operator", params(("id" = String, Path)), responses(
    (status = 204, description = "It is gone"),
    (status = 404, description = "No article has this id"),
))]
pub(super) async fn take_down(State(api): State<Api>, Segment(id): Segment) -> Result<StatusCode, Problem> {
    let id = read_id(&id)?;
    let Some(Fate::Kept(_) | Fate::TakenDown { .. } | Fate::Declined { outcome: Outcome::Unavailable, .. }) =
        Articles::new(&api.store).fate(&id, api.keep).await?
    else {
        return Err(unknown());
    };
    Articles::new(&api.store).take_down_by_id(&id).await?;
    Ok(StatusCode::NO_CONTENT)
}
