//! How the crawl is doing, and what needs a person.

use std::collections::BTreeMap;

use axum::extract::State;
use axum::{Extension, Json};
use mannerly_crawl::Outcome;
use mannerly_crawl::doctor::skipping_damage;
use mannerly_crawl::status::{self, Concern, Health};
use serde::Serialize;
use utoipa::ToSchema;

use super::paging::{self, Wanted};
use super::request::{NoParameters, Parameters};
use super::runs::Totals;
use super::sites::SiteStatus;
use super::time::Time;
use super::{Api, Problem};

/// How many warnings, and how many sites, the status itself has.
const SHOWN: usize = 30;

/// Why a server goes on with its last usable policy and key. It puts this among each request's extensions.
#[derive(Clone)]
#[doc(hidden)]
pub struct RefusedSettings(pub String);

#[derive(Serialize, ToSchema)]
pub(super) struct Status {
    at: Time,
    paused: bool,
    /// The run that is going, or else the last one.
    #[schema(required)]
    run: Option<RunStatus>,
    #[schema(required)]
    previous_run: Option<RunStatus>,
    /// The next start in the policy's schedule.
    #[schema(required)]
    next_run_at: Option<Time>,
    /// Why `serve` cannot use the policy or the signing key as they are now, and goes on with the last usable ones.
    #[schema(required)]
    refused_settings: Option<String>,
    /// The indexes that are being rebuilt after an upgrade. Everything works meanwhile.
    migrations: Vec<Migration>,
    /// Each endpoint in the policy.
    webhooks: Vec<WebhookStatus>,
    total_warnings: usize,
    /// The 30 most pressing. /v1/warnings has them all.
    warnings: Vec<Warning>,
    /// How many sites have each `health`.
    #[schema(value_type = BTreeMap<String, u64>)]
    sites_by_health: BTreeMap<Health, u64>,
    /// The 30 worst off. /v1/sites has them all.
    sites: Vec<SiteStatus>,
}

#[derive(Serialize, ToSchema)]
struct RunStatus {
    number: u64,
    started_at: Time,
    /// Null while it is going, and if the next run cut it short.
    #[schema(required)]
    finished_at: Option<Time>,
    sites_done: u64,
    sites_left: u64,
    #[serde(flatten)]
    #[schema(inline)]
    totals: Totals,
}

impl From<status::RunStatus> for RunStatus {
    fn from(run: status::RunStatus) -> Self {
        Self {
            number: run.number,
            started_at: Time(run.started_at),
            finished_at: run.finished_at.map(Time),
            sites_done: run.sites_done,
            sites_left: run.sites_left,
            totals: run.tally.into(),
        }
    }
}

#[derive(Serialize, ToSchema)]
struct Migration {
    description: String,
    begins_at: Time,
    items_read: u64,
}

#[derive(Serialize, ToSchema)]
struct WebhookStatus {
    name: String,
    /// How many entries it is behind.
    waiting: u64,
    /// The time of the event that is being tried.
    #[schema(required)]
    waiting_since: Option<Time>,
    #[schema(required)]
    last_delivered_at: Option<Time>,
    /// Null unless the last attempt failed.
    #[schema(required)]
    failing_since: Option<Time>,
}

/// Something that needs a person.
#[derive(Serialize, ToSchema)]
pub(super) struct Warning {
    /// Its kind, such as `review_waiting`, `overdue`, `stopped`, `failing` or `too_big`. Kinds may be added.
    #[schema(value_type = String)]
    concern: Concern,
    /// Null if it is about the whole crawl.
    #[schema(required)]
    site: Option<String>,
    /// The name of the webhook endpoint that it is about.
    #[schema(required)]
    webhook: Option<String>,
    /// What was seen, and what to do. It may quote a site.
    message: String,
    #[schema(required, format = "uri")]
    url: Option<String>,
    /// The outcome behind it.
    #[schema(required, value_type = Option<String>)]
    cause: Option<Outcome>,
    #[schema(required)]
    next_try_at: Option<Time>,
}

impl From<status::Warning> for Warning {
    fn from(warning: status::Warning) -> Self {
        Self {
            concern: warning.concern,
            site: warning.site.map(|site| site.to_string()),
            webhook: warning.webhook,
            message: warning.message,
            url: warning.url.map(Into::into),
            cause: warning.cause,
            next_try_at: warning.next_try_at.map(Time),
        }
    }
}

impl Api {
    /// An item that cannot be read is left out, and a warning names it.
    pub(super) async fn status(&self) -> Result<status::Status, Problem> {
        Ok(status::Status::read(&skipping_damage(self.store.clone()), self.policy.as_deref()).await?)
    }
}

/// Get the runs, the sites' health and what needs a person
#[utoipa::path(get, path = "/v1/status", operation_id = "getStatus", tag = "operator", responses(
    (status = 200, description = "The status", body = Status),
    (status = 400, description = "It takes no parameter"),
))]
pub(super) async fn whole(
    State(api): State<Api>,
    refused: Option<Extension<RefusedSettings>>,
    _: Parameters<NoParameters>,
) -> Result<Json<Status>, Problem> {
    let (status, mut sites_by_health) = (api.status().await?, BTreeMap::new());
    status.sites.iter().for_each(|site| *sites_by_health.entry(site.health).or_default() += 1);
    let migrations = status.migrations.into_iter().map(|it| Migration {
        description: it.description,
        begins_at: Time(it.begins_at),
        items_read: it.items_read,
    });
    let webhooks = status.webhooks.into_iter().map(|it| WebhookStatus {
        name: it.name,
        waiting: it.waiting,
        waiting_since: it.waiting_since.map(Time),
        last_delivered_at: it.last_delivered_at.map(Time),
        failing_since: it.failing_since.map(Time),
    });
    Ok(Json(Status {
        at: Time(status.at),
        paused: status.paused,
        run: status.run.map(Into::into),
        previous_run: status.previous_run.map(Into::into),
        next_run_at: status.next_run_at.map(Time),
        refused_settings: refused.map(|Extension(RefusedSettings(why))| why),
        migrations: migrations.collect(),
        webhooks: webhooks.collect(),
        total_warnings: status.warnings.len(),
        warnings: status.warnings.into_iter().take(SHOWN).map(Into::into).collect(),
        sites_by_health,
        sites: status.sites.into_iter().take(SHOWN).map(Into::into).collect(),
    }))
}

#[derive(Serialize, ToSchema)]
pub(super) struct Warnings {
    warnings: Vec<Warning>,
    /// Null at the end of the list.
    #[schema(required)]
    next_cursor: Option<String>,
}

/// List what needs a person, the most pressing first
#[utoipa::path(get, path = "/v1/warnings", operation_id = "listWarnings", tag = "operator", params(Wanted), responses(
    (status = 200, description = "A page of warnings", body = Warnings),
    (status = 400, description = "A parameter is unknown or malformed"),
))]
pub(super) async fn warnings(
    State(api): State<Api>,
    Parameters(wanted): Parameters<Wanted>,
) -> Result<Json<Warnings>, Problem> {
    // A warning has no id, and its words change with time. Those of one kind and site are told apart by their order.
    let mut counts = BTreeMap::<String, usize>::new();
    let placed = api.status().await?.warnings.into_iter().map(|warning| {
        let kind =
            format!("{:03} {}", warning.concern.rank(), warning.site.as_ref().map_or("", |it| it.as_str()));
        let count = counts.entry(kind.clone()).or_default();
        *count += 1;
        (format!("{kind} {count:06}"), warning)
    });
    let (page, next_cursor) = paging::page_of("warnings", placed.collect(), |it| it.0.clone(), &wanted)?;
    Ok(Json(Warnings { warnings: page.into_iter().map(|it| it.1.into()).collect(), next_cursor }))
}
