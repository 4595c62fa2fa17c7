//! Starting runs, their reports, and pausing.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use futures_util::future::try_join_all;
use mannerly_crawl::OutcomeGroup::{Failed, Kept, Skipped};
use mannerly_crawl::status::Tally;
use mannerly_crawl::{Example, Outcome, Run, Scheduler};
use mannerly_engine::{Control, Reports, Runs};
use serde::Serialize;
use utoipa::ToSchema;

use super::request::{NoBody, NoParameters, Parameters, Segment};
use super::time::Time;
use super::{Api, Problem};

#[derive(Serialize, ToSchema)]
pub(super) struct Totals {
    /// Every request sent, with retries, redirects and robots.txt.
    requests: u64,
    /// Addresses from which something was stored.
    kept: u64,
    skipped: u64,
    failed: u64,
    /// How many addresses ended each way.
    #[schema(value_type = BTreeMap<String, u64>)]
    outcomes: BTreeMap<Outcome, u64>,
}

impl From<Tally> for Totals {
    fn from(tally: Tally) -> Self {
        let [kept, skipped, failed] = [Kept, Skipped, Failed].map(|group| tally.of(group));
        Self { requests: tally.requests, kept, skipped, failed, outcomes: tally.outcomes }
    }
}

/// One of the addresses that had an outcome.
#[derive(Serialize, ToSchema)]
pub(super) struct OutcomeExample {
    #[schema(value_type = String)]
    outcome: Outcome,
    /// The outcome in words.
    meaning: String,
    #[schema(format = "uri")]
    url: String,
    /// It may quote a site.
    #[schema(required)]
    detail: Option<String>,
}

impl From<(Outcome, Example)> for OutcomeExample {
    fn from((outcome, example): (Outcome, Example)) -> Self {
        Self { outcome, meaning: outcome.to_string(), url: example.url.into(), detail: example.detail }
    }
}

/// Its totals are as of each site's last finished turn. /v1/status has them to the last request.
#[derive(Serialize, ToSchema)]
pub(super) struct RunReport {
    number: u64,
    /// `running`, `paused`, `finished`, or `cut_short` if the next began before it was done.
    state: &'static str,
    started_at: Time,
    #[schema(required)]
    finished_at: Option<Time>,
    /// How many sites have had a turn.
    sites: u64,
    #[serde(flatten)]
    #[schema(inline)]
    totals: Totals,
    examples: Vec<OutcomeExample>,
}

impl RunReport {
    async fn read(api: &Api, run: &Run, control: &Control) -> Result<Self, Problem> {
        let mut report = Reports::new(&api.store).of_run(run).await?;
        let is_latest = control.run.as_ref().is_some_and(|latest| latest.number == run.number);
        Ok(Self {
            number: run.number,
            state: match run.finished_at {
                Some(_) => "finished",
                None if !is_latest => "cut_short",
                None if control.paused => "paused",
                None => "running",
            },
            started_at: Time(run.started_at),
            finished_at: run.finished_at.map(Time),
            sites: report.sites,
            examples: std::mem::take(&mut report.examples).into_iter().map(Into::into).collect(),
            totals: Tally::from(report).into(),
        })
    }
}

fn on_record(control: &Control) -> impl Iterator<Item = &Run> {
    control.run.iter().chain(&control.previous_run)
}

#[derive(Serialize, ToSchema)]
pub(super) struct RunReports {
    /// Newest first. The last two are on record.
    runs: Vec<RunReport>,
}

/// List the latest runs
#[utoipa::path(get, path = "/v1/runs", operation_id = "listRuns", tag = "operator", responses(
    (status = 200, description = "The runs", body = RunReports),
    (status = 400, description = "It takes no parameter"),
))]
pub(super) async fn list(
    State(api): State<Api>,
    _: Parameters<NoParameters>,
) -> Result<Json<RunReports>, Problem> {
    let control = Runs::new(&api.store).control().await?;
    let reports: Vec<_> = on_record(&control).map(|run| RunReport::read(&api, run, &control)).collect();
    Ok(Json(RunReports { runs: try_join_all(reports).await? }))
}

/// Get a run's report
#[utoipa::path(get, path = "/v1/runs/{number}", operation_id = "getRun", tag = "operator",
    params(("number" = String, Path, description = "The run's, or `latest`")), responses(
    (status = 200, description = "The report", body = RunReport),
    (status = 404, description = "It is not one of the last two runs"),
))]
pub(super) async fn one(
    State(api): State<Api>,
    Segment(number): Segment,
) -> Result<Json<RunReport>, Problem> {
    let control = Runs::new(&api.store).control().await?;
    let run = on_record(&control).find(|run| number == "latest" || number.parse() == Ok(run.number));
    let run = run.ok_or_else(|| Problem::not_found("there is no such run; the last two are on record"))?;
    RunReport::read(&api, run, &control).await.map(Json)
}

/// Start a run, or bring new sources into the unfinished one
///
/// The answer does not wait for the crawl. `serve` takes the run up within seconds, and a stack within a minute.
#[utoipa::path(post, path = "/v1/runs", operation_id = "startRun", tag = "operator", responses(
    (status = 201, description = "A run has started", body = RunReport),
    (status = 200, description = "A run was going, and now has every source", body = RunReport),
    (status = 400, description = "It takes no parameter"),
    (status = 409, description = "Crawling is paused, or the bot has no policy that suits its store"),
))]
pub(super) async fn start(
    State(api): State<Api>,
    _: Parameters<NoParameters>,
    _: NoBody,
) -> Result<(StatusCode, Json<RunReport>), Problem> {
    let (scheduler, runs) = (Scheduler::new(api.store.clone(), api.policy()?.clone()), Runs::new(&api.store));
    let before = runs.control().await?.run_id();
    let is_whole = api.in_time(scheduler.start_or_join()).await.transpose()?.is_some();
    let control = runs.control().await?;
    // The scheduler goes on with a start that was cut short, but not with bringing sources into a run.
    let (run, status) = match &control.run {
        Some(run) if control.run_id() != before => (run, StatusCode::CREATED),
        Some(run) if is_whole => (run, StatusCode::OK),
        _ => return Err(Problem::unfinished("there was no time to end or join the unfinished run")),
    };
    Ok((status, Json(RunReport::read(&api, run, &control).await?)))
}

#[derive(Serialize, ToSchema)]
pub(super) struct Pause {
    paused: bool,
}

/// Stop all crawling, within seconds
///
/// An unfinished run keeps its place, and no run starts. Safe to repeat.
#[utoipa::path(post, path = "/v1/pause", operation_id = "pause", tag = "operator", responses(
    (status = 200, description = "Crawling is paused", body = Pause),
    (status = 400, description = "It takes no parameter"),
))]
pub(super) async fn pause(
    State(api): State<Api>,
    _: Parameters<NoParameters>,
    _: NoBody,
) -> Result<Json<Pause>, Problem> {
    set_paused(&api, true).await
}

/// Let crawling go on
#[utoipa::path(post, path = "/v1/resume", operation_id = "resume", tag = "operator", responses(
    (status = 200, description = "Crawling may go on", body = Pause),
    (status = 400, description = "It takes no parameter"),
))]
pub(super) async fn resume(
    State(api): State<Api>,
    _: Parameters<NoParameters>,
    _: NoBody,
) -> Result<Json<Pause>, Problem> {
    set_paused(&api, false).await
}

async fn set_paused(api: &Api, paused: bool) -> Result<Json<Pause>, Problem> {
    let runs = Runs::new(&api.store);
    runs.set_paused(paused).await?;
    Ok(Json(Pause { paused: runs.is_paused().await? }))
}
