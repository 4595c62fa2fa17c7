//! Each site's health, and one site in full.

use axum::Json;
use axum::extract::State;
use mannerly_crawl::Outcome;
use mannerly_crawl::status::{self, Health};
use mannerly_rules::{Site, parse_address};
use serde::Serialize;
use utoipa::ToSchema;

use super::paging::{self, Wanted};
use super::request::{Parameters, Segment};
use super::runs::{OutcomeExample, Totals};
use super::status::Warning;
use super::time::Time;
use super::{Api, Problem};

/// Its totals are those of its latest run.
#[derive(Serialize, ToSchema)]
pub(super) struct SiteStatus {
    site: String,
    /// `stopped`, `failing`, `troubled`, `crawling`, `healthy`, `new`, `rejected`, `paused` or `opted_out`.
    #[schema(value_type = String)]
    health: Health,
    #[serde(flatten)]
    #[schema(inline)]
    totals: Totals,
    /// The cause of its first warning, or else the commonest reason that an address gave nothing.
    #[schema(required, value_type = Option<String>)]
    trouble: Option<Outcome>,
    #[schema(required)]
    last_turn_at: Option<Time>,
    /// When it last yielded an article or a price.
    #[schema(required)]
    last_kept_at: Option<Time>,
    /// How many of a shop's listed pages want a visit.
    #[schema(required)]
    pages: Option<u64>,
}

impl From<status::SiteStatus> for SiteStatus {
    fn from(site: status::SiteStatus) -> Self {
        Self {
            site: site.site.to_string(),
            health: site.health,
            totals: site.tally.into(),
            trouble: site.trouble,
            last_turn_at: site.last_turn_at.map(Time),
            last_kept_at: site.last_kept_at.map(Time),
            pages: site.pages,
        }
    }
}

#[derive(Serialize, ToSchema)]
pub(super) struct Sites {
    sites: Vec<SiteStatus>,
    /// Null at the end of the list.
    #[schema(required)]
    next_cursor: Option<String>,
}

/// List the sites with their health, by name
#[utoipa::path(get, path = "/v1/sites", operation_id = "listSites", tag = "operator", params(Wanted), responses(
    (status = 200, description = "A page of sites", body = Sites),
    (status = 400, description = "A parameter is unknown or malformed"),
))]
pub(super) async fn list(
    State(api): State<Api>,
    Parameters(wanted): Parameters<Wanted>,
) -> Result<Json<Sites>, Problem> {
    let all = api.status().await?.sites;
    let (page, next_cursor) = paging::page_of("sites", all, |it| it.site.to_string(), &wanted)?;
    Ok(Json(Sites { sites: page.into_iter().map(Into::into).collect(), next_cursor }))
}

#[derive(Serialize, ToSchema)]
pub(super) struct SiteDetail {
    status: SiteStatus,
    warnings: Vec<Warning>,
    /// How many sources are registered on it.
    sources: usize,
    /// One address for each outcome of its latest run.
    examples: Vec<OutcomeExample>,
    /// The least wait between two requests: the policy's, or a longer one that robots.txt asks for.
    wait_seconds: f64,
    /// No request will be made before then.
    #[schema(required)]
    held_until: Option<Time>,
    robots: Vec<RobotsReading>,
    /// The last 20, newest first.
    requests: Vec<LoggedRequest>,
}

/// The last attempt to read an origin's robots.txt.
#[derive(Serialize, ToSchema)]
struct RobotsReading {
    #[schema(format = "uri")]
    url: String,
    at: Time,
    /// Why it could not be read.
    #[schema(required)]
    trouble: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct LoggedRequest {
    #[schema(format = "uri")]
    url: String,
    at: Time,
    /// Null if no answer came.
    #[schema(required)]
    status: Option<u16>,
    bytes: u64,
    #[schema(value_type = String)]
    outcome: Outcome,
    #[schema(required)]
    detail: Option<String>,
}

/// Get one site's health, warnings and latest requests
#[utoipa::path(get, path = "/v1/sites/{site}", operation_id = "getSite", tag = "operator",
    params(("site" = String, Path, description = "The site, or any host on it")), responses(
    (status = 200, description = "The site", body = SiteDetail),
    (status = 404, description = "It has no source, and has never been visited"),
    (status = 409, description = "The bot has no policy yet"),
))]
pub(super) async fn one(State(api): State<Api>, Segment(name): Segment) -> Result<Json<SiteDetail>, Problem> {
    let unknown = || Problem::not_found("no site of that name has a source, or has been visited");
    let site = Site::of(&parse_address(&format!("https://{name}/")).map_err(|_| unknown())?);
    let policy = api.policy()?;
    let detail = status::SiteDetail::read(&api.store, policy, &site).await?;
    if detail.sources.is_empty() && detail.status.last_turn_at.is_none() {
        return Err(unknown());
    }
    let robots = detail.robots.into_iter().map(|it| RobotsReading {
        url: it.url.into(),
        at: Time(it.at),
        trouble: it.rules.err().map(|finding| finding.to_string()),
    });
    let requests = detail.requests.into_iter().map(|it| LoggedRequest {
        url: it.url.into(),
        at: Time(it.at),
        status: it.status,
        bytes: it.bytes,
        outcome: it.outcome,
        detail: it.detail,
    });
    Ok(Json(SiteDetail {
        status: detail.status.into(),
        warnings: detail.warnings.into_iter().map(Into::into).collect(),
        sources: detail.sources.len(),
        examples: detail.examples.into_iter().map(Into::into).collect(),
        wait_seconds: policy.pace.wait(&site, detail.crawl_delay).as_secs_f64(),
        held_until: detail.held_until.map(Time),
        robots: robots.collect(),
        requests: requests.collect(),
    }))
}
