//! /metrics, in Prometheus's text format. No label names a site or an address, so the series stay few.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use jiff::Timestamp;
use mannerly_crawl::status::{Health, Status};
use mannerly_crawl::{Event, Outcome};
use mannerly_rules::Policy;
use mannerly_web::api::Problem;
use prometheus::{
    Gauge, GaugeVec, IntCounter, IntCounterVec, Opts, Registry, Result, TEXT_FORMAT, TextEncoder,
};
use serde_json::{Value, json};

use super::monitor::Monitor;
use super::snapshot::Snapshot;

const OUTCOME_LABELS: [&str; 2] = ["group", "outcome"];

#[derive(Clone)]
pub(super) struct RequestCounter(IntCounterVec);

impl RequestCounter {
    pub(super) fn new() -> Result<Self> {
        let about = Opts::new("requests_total", "Requests that this process has sent to sites.");
        IntCounterVec::new(about, &OUTCOME_LABELS).map(Self)
    }

    pub(super) fn observer(&self) -> impl Fn(Event<'_>) + Send + Sync + use<> {
        let counter = self.0.clone();
        move |event| {
            if let Event::Requested { finding, .. } = event {
                counter.with_label_values(&outcome_labels(finding.outcome)).inc();
            }
        }
    }
}

pub(super) async fn answer(
    State((monitor, policy)): State<(Arc<Monitor>, Arc<Policy>)>,
) -> std::result::Result<impl IntoResponse, Problem> {
    let (troubles, snapshot) = tokio::join!(monitor.troubles(), monitor.snapshots.latest(policy));
    let write = || {
        let scrape = Scrape(Registry::new_custom(Some("mannerly".to_owned()), None)?);
        scrape.add_server(&monitor, troubles.is_empty())?;
        snapshot.iter().try_for_each(|snapshot| scrape.add_snapshot(snapshot))?;
        TextEncoder::new().encode_to_string(&scrape.0.gather())
    };
    let text = write().map_err(|error| Problem::new(StatusCode::INTERNAL_SERVER_ERROR, error))?;
    Ok(([(header::CONTENT_TYPE, TEXT_FORMAT), (header::CACHE_CONTROL, "no-store")], text))
}

/// Made anew for each scrape, so that a series goes when what it counted has gone.
struct Scrape(Registry);

impl Scrape {
    fn add_server(&self, monitor: &Monitor, is_healthy: bool) -> Result<()> {
        let build = self.gauges("build_info", "Always 1.", &["version"])?;
        build.with_label_values(&[env!("CARGO_PKG_VERSION")]).set(1.0);
        self.gauge("healthy", "Whether /healthz answers 200.", is_healthy)?;

        let reload = monitor.reload.borrow().clone();
        let help = "Whether the policy and the signing key can be used as they are now.";
        self.gauge("policy_last_reload_successful", help, reload.refusal.is_none())?;
        let help = "When the policy and the key in force were taken up.";
        self.time("policy_last_reload_success_timestamp_seconds", help, reload.applied_at)?;

        let about = Opts::new("task_failures_total", "Failed tries of each background task.");
        let failures = IntCounterVec::new(about, &["task"])?;
        for (task, count) in monitor.tasks.failures() {
            failures.with_label_values(&[task]).inc_by(count);
        }
        self.0.register(Box::new(failures))?;
        self.0.register(Box::new(monitor.requests.0.clone()))
    }

    fn add_snapshot(&self, snapshot: &Snapshot) -> Result<()> {
        use Health::*;
        let status = &snapshot.status;
        self.time("status_timestamp_seconds", "When the store was read for these metrics.", status.at)?;
        self.gauge("paused", "Whether the operator has paused all crawling.", status.paused)?;
        let help = "Publishers' requests that are not settled.";
        self.gauge("reviews_waiting", help, snapshot.reviews_waiting as f64)?;
        self.gauge(
            "summaries_waiting",
            "Articles that wait for a summary.",
            snapshot.summaries_waiting as f64,
        )?;

        let sites = self.gauges("sites", "Sites by their health.", &["health"])?;
        let with = |health: Health| sites.with_label_values(&[name(json!(health))]);
        for health in [Stopped, Failing, Troubled, Crawling, Healthy, New, Rejected, Paused, OptedOut] {
            with(health).set(0.0);
        }
        status.sites.iter().for_each(|site| with(site.health).inc());

        let warnings = self.gauges("warnings", "Things that need a person, by kind.", &["concern"])?;
        status.warnings.iter().for_each(|it| warnings.with_label_values(&[name(json!(it.concern))]).inc());
        self.add_webhooks(status)?;
        self.add_runs(snapshot)
    }

    fn add_webhooks(&self, status: &Status) -> Result<()> {
        let by_endpoint = |name, help| self.gauges(name, help, &["endpoint"]);
        let waiting = by_endpoint("webhook_events_waiting", "How many entries an endpoint is behind.")?;
        let lag = by_endpoint("webhook_lag_seconds", "The age of the event that is being tried, or 0.")?;
        let failing = by_endpoint("webhook_failing", "Whether the last attempt failed.")?;
        for endpoint in &status.webhooks {
            let name = [&endpoint.name];
            let age = endpoint.waiting_since.map_or(0, |at| status.at.duration_since(at).as_secs().max(0));
            waiting.with_label_values(&name).set(endpoint.waiting as f64);
            lag.with_label_values(&name).set(age as f64);
            failing.with_label_values(&name).set(endpoint.failing_since.is_some().into());
        }
        Ok(())
    }

    fn add_runs(&self, snapshot: &Snapshot) -> Result<()> {
        let status = &snapshot.status;
        let started = IntCounter::new("runs_total", "Runs that have started.")?;
        started.inc_by(status.run.as_ref().map_or(0, |run| run.number));
        self.0.register(Box::new(started))?;
        let is_going = status.run.as_ref().is_some_and(|run| run.finished_at.is_none());
        self.gauge("run_in_progress", "Whether the latest run is unfinished.", is_going)?;
        // Not left out, or an alert on its age would never fire.
        let finished = snapshot.last_finished.unwrap_or(Timestamp::UNIX_EPOCH);
        let help = "When a run last finished; 0 if neither of the last two has.";
        self.time("last_finished_run_timestamp_seconds", help, finished)?;
        if let Some(at) = status.next_run_at {
            self.time("next_run_timestamp_seconds", "The next start in the policy's schedule.", at)?;
        }

        let Some(run) = &status.run else { return Ok(()) };
        self.time("run_start_timestamp_seconds", "When the latest run began.", run.started_at)?;
        self.gauge("run_requests", "Requests in the latest run, by any process.", run.tally.requests as f64)?;
        self.gauge("run_sites_left", "Sites that still have work.", run.sites_left as f64)?;
        let addresses =
            self.gauges("run_addresses", "How the latest run's addresses ended.", &OUTCOME_LABELS)?;
        for (outcome, count) in &run.tally.outcomes {
            addresses.with_label_values(&outcome_labels(*outcome)).set(*count as f64);
        }
        Ok(())
    }

    fn gauge(&self, name: &str, help: &str, value: impl Into<f64>) -> Result<()> {
        let gauge = Gauge::new(name, help)?;
        gauge.set(value.into());
        self.0.register(Box::new(gauge))
    }

    fn time(&self, name: &str, help: &str, at: Timestamp) -> Result<()> {
        self.gauge(name, help, at.as_second() as f64)
    }

    fn gauges(&self, name: &str, help: &str, labels: &[&str]) -> Result<GaugeVec> {
        let gauges = GaugeVec::new(Opts::new(name, help), labels)?;
        self.0.register(Box::new(gauges.clone()))?;
        Ok(gauges)
    }
}

fn outcome_labels(outcome: Outcome) -> [String; 2] {
    [outcome.group().to_string(), name(json!(outcome))]
}

/// A variant's name, as the API spells it.
fn name(variant: Value) -> String {
    variant.as_str().unwrap_or_default().to_owned()
}
