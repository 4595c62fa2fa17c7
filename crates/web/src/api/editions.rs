//! Each run's edition: one story for each event, in an order that is explained.

use axum::Json;
use axum::extract::State;
use futures_util::future::try_join_all;
use jiff::Timestamp;
use mannerly_crawl::ArticleRecord;
use mannerly_news::{EditionEvent, EditionPage};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::request::{Parameters, Segment};
use super::stories::{Story, story_filter};
use super::{Api, Problem, paging, to_second};

const EDITIONS: &str = "editions";
const EVENTS: &str = "edition";

/// On a page of editions, and of each there.
const EDITIONS_LISTED: usize = 5;
const EVENTS_LISTED: usize = 50;

/// One run's new stories.
#[derive(Serialize, ToSchema)]
pub struct Edition {
    /// Its run's.
    number: u64,
    #[schema(value_type = String, format = DateTime)]
    published_at: Timestamp,
    /// When it was last made again, after an editor's work or late summaries.
    #[schema(value_type = String, format = DateTime)]
    revised_at: Timestamp,
    /// How many events it had then, whatever the filter.
    total_events: usize,
    /// How many articles still waited for a summary then, as when the day's tokens were spent.
    waiting: usize,
    /// Best first.
    events: Vec<Event>,
    /// For `/v1/editions/{number}`, with the same filters. Null after the last event.
    #[schema(required)]
    next_cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = EditionEvent)]
struct Event {
    story: Story,
    /// An article from each of up to 12 other outlets that covered the event.
    also: Vec<Account>,
    /// True if the event also has a story outside this edition, as when it was in yesterday's.
    continued: bool,
    rank: Rank,
}

#[derive(Serialize, ToSchema)]
struct Account {
    id: String,
    publication: String,
    /// The publisher's own.
    #[schema(required)]
    title: Option<String>,
    #[schema(format = "uri")]
    url: String,
    /// Whether `/v1/stories/{id}` has a summary of it.
    is_story: bool,
}

/// Events are in the order of `score`, which is `coverage` × `freshness` × `weight`.
#[derive(Serialize, ToSchema)]
struct Rank {
    score: f64,
    outlets: usize,
    /// 1 for one outlet, and 1 more for each doubling.
    coverage: f64,
    /// The age of the event's newest story when the run started.
    hours_old: f64,
    /// Halves with each 24 hours of that age.
    freshness: f64,
    /// The highest among its stories' sources.
    weight: f64,
    /// The same, for a person.
    explanation: String,
}

impl Edition {
    /// The edition with one page of its events.
    pub fn of(edition: &mannerly_news::Edition, page: EditionPage) -> Self {
        Self {
            number: edition.number,
            published_at: to_second(edition.published_at),
            revised_at: to_second(edition.revised_at),
            total_events: edition.events,
            waiting: edition.waiting,
            events: page.events.into_iter().filter_map(Event::of).collect(),
            next_cursor: page.next.map(|place| paging::cursor(EVENTS, &place.to_string())),
        }
    }
}

impl Event {
    fn of(EditionEvent { story, others, rank, is_continued, .. }: EditionEvent) -> Option<Self> {
        let account = |record: ArticleRecord| Account {
            id: record.id.to_string(),
            is_story: record.summary().is_some(),
            publication: record.article.publication,
            title: record.article.title,
            url: record.article.url.into(),
        };
        let rank = Rank {
            score: rank.score(),
            outlets: rank.outlets,
            coverage: rank.coverage(),
            hours_old: rank.hours_old,
            freshness: rank.freshness(),
            weight: rank.weight,
            explanation: rank.explanation(),
        };
        Some(Self {
            story: Story::of(&story)?,
            also: others.into_iter().map(account).collect(),
            continued: is_continued,
            rank,
        })
    }
}

#[derive(Serialize, ToSchema)]
pub(super) struct Editions {
    /// Newest first, each with its first 50 events.
    editions: Vec<Edition>,
    /// Null after the oldest.
    #[schema(required)]
    next_cursor: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct Wanted {
    /// Only events with a story on this one of the policy's topics.
    topic: Option<String>,
    /// Only events with a story in this language, by its ISO 639-1 code.
    language: Option<String>,
    /// A page of editions has five at most.
    #[param(value_type = Option<u32>, minimum = 1, maximum = 200, default = 50)]
    limit: Option<String>,
    /// The `next_cursor` of the page before. Send the same filters with it.
    cursor: Option<String>,
}

/// List editions, newest first
///
/// A run has an edition once its summaries are done, unless it brought no story.
#[utoipa::path(get, path = "/v1/editions", operation_id = "listEditions", tag = "stories", params(Wanted), responses(
    (status = 200, description = "A page of editions", body = Editions),
    (status = 410, description = "The editions after the cursor are no longer kept"),
    (status = 400, description = "A parameter is unknown or malformed"),
))]
pub(super) async fn list(
    State(api): State<Api>,
    Parameters(wanted): Parameters<Wanted>,
) -> Result<Json<Editions>, Problem> {
    let limit = paging::limit(wanted.limit.as_deref())?.min(EDITIONS_LISTED);
    let filter = story_filter(&wanted.topic, &wanted.language)?;
    let before = paging::position(EDITIONS, wanted.cursor.as_deref())?.map(|it| it.parse());
    let stored = mannerly_news::Editions::new(&api.store);
    let before = before.transpose().map_err(|_| paging::bad_cursor())?;
    let mut found = stored.list(before, limit + 1).await?;
    // If the cursor's own edition is there, the older ones have only expired, and the list has ended.
    if before.is_some() && found.is_empty() && stored.get(before).await?.is_none() {
        return Err(Problem::gone(
            "the editions after this cursor have expired, or the store has been restored",
        ));
    }
    let next_cursor =
        (found.len() > limit).then(|| paging::cursor(EDITIONS, &found[limit - 1].number.to_string()));
    found.truncate(limit);
    let pages =
        try_join_all(found.into_iter().map(|it| stored.first_page(it, EVENTS_LISTED, &filter, api.keep)))
            .await?;
    let editions = pages.into_iter().map(|(edition, page)| Edition::of(&edition, page)).collect();
    Ok(Json(Editions { editions, next_cursor }))
}

/// Get an edition's events, best first
#[utoipa::path(get, path = "/v1/editions/{number}", operation_id = "getEdition", tag = "stories",
    params(("number" = String, Path, description = "The edition's number, or `latest`"), Wanted), responses(
    (status = 200, description = "The edition, with a page of its events", body = Edition),
    (status = 400, description = "A parameter is unknown or malformed"),
    (status = 404, description = "There is no such edition"),
    (status = 409, description = "The edition has been made again since the cursor was given: start at its first page"),
))]
pub(super) async fn one(
    State(api): State<Api>,
    Segment(number): Segment,
    Parameters(wanted): Parameters<Wanted>,
) -> Result<Json<Edition>, Problem> {
    let (limit, filter) =
        (paging::limit(wanted.limit.as_deref())?, story_filter(&wanted.topic, &wanted.language)?);
    let from = paging::position(EVENTS, wanted.cursor.as_deref())?.map(|it| it.parse());
    let from = from.transpose().map_err(|_| paging::bad_cursor())?;
    let number = (number != "latest").then(|| number.parse()).transpose();
    let number =
        number.map_err(|_| Problem::not_found("an edition is named by its run's number, or as `latest`"))?;
    let stored = mannerly_news::Editions::new(&api.store);
    let missing = || {
        Problem::not_found(
            "there is no such edition; a run has one once its summaries are done, unless it brought no story",
        )
    };
    let edition = stored.get(number).await?.ok_or_else(missing)?;
    let (edition, page) = if from.is_none() {
        stored.first_page(edition, limit, &filter, api.keep).await?
    } else {
        let revised = || {
            Problem::new(
                axum::http::StatusCode::CONFLICT,
                "the edition has changed since that cursor; start at its first page",
            )
        };
        let page = stored.page(&edition, from, limit, &filter, api.keep).await?.ok_or_else(revised)?;
        (edition, page)
    };
    Ok(Json(Edition::of(&edition, page)))
}
