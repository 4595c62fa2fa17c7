//! A local server's background tasks. Each has its own loop, so none waits for another, and one that fails is
//! tried again.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use mannerly_crawl::audit::SigningKey;
use mannerly_crawl::{Fetcher, RunEnd, Scheduler, Store, work_through};
use mannerly_engine::{Reports, Runs};
use mannerly_publisher::ClaimService;
use mannerly_rules::Policy;
use mannerly_summary::{Halt, Summarizer};
use tokio_util::sync::CancellationToken;

use super::monitor::Monitor;
use crate::commands::crawl::{local_fetcher, summaries};
use crate::output::counted;

const OVER_BUDGET: Duration = Duration::from_secs(15 * 60);
const FINISHING_TIME: Duration = Duration::from_secs(10 * 60);
const BETWEEN_FINISHES: Duration = Duration::from_secs(10);

pub(super) struct BackgroundTasks {
    store: Store,
    monitor: Arc<Monitor>,
    scheduler: Scheduler,
    fetcher: Arc<Fetcher>,
    summarizer: Summarizer,
    service: ClaimService,
    since: Timestamp,
}

impl BackgroundTasks {
    /// Fails on whatever would keep every run from working.
    pub(super) async fn new(
        store: &Store,
        monitor: &Arc<Monitor>,
        policy: &Arc<Policy>,
        key: Option<SigningKey>,
        service: ClaimService,
    ) -> Result<Self> {
        let scheduler = Scheduler::new(store.clone(), policy.clone());
        scheduler.check_preset().await?;
        let fetcher = local_fetcher(store, policy)?.with_signing_key(key);
        let fetcher = Arc::new(fetcher.with_observer(monitor.requests.observer()));
        let summarizer = Summarizer::new(store.clone(), policy.clone());
        let service = service.with_time_limit(FINISHING_TIME);
        let (store, monitor, since) = (store.clone(), monitor.clone(), store.now());
        Ok(Self { store, monitor, scheduler, fetcher, summarizer, service, since })
    }

    /// Writes summaries until `stop`, and then waits for the models' answers that are under way.
    pub(super) async fn keep_summarizing(&self, stop: &CancellationToken) {
        self.monitor.tasks.repeat("write summaries", stop, || self.summarize(stop)).await;
    }

    /// Runs every task but summarizing. They end within seconds of `stop`.
    pub(super) async fn keep_crawling(&self, stop: &CancellationToken) {
        let tasks = &self.monitor.tasks;
        tokio::join!(
            tasks.repeat("start a run", stop, || self.start_run()),
            tasks.repeat("crawl", stop, || self.crawl(stop)),
            tasks.repeat("remove expired text", stop, || self.sweep()),
            tasks.repeat("migrate the store", stop, || self.migrate(stop)),
            tasks.repeat("finish a publisher's request", stop, || self.finish_requests(stop)),
        );
    }

    async fn start_run(&self) -> Result<()> {
        if let Some(run) = self.scheduler.start_if_scheduled(self.since).await? {
            eprintln!("Run {} has started.", run.number);
        }
        Ok(())
    }

    /// Works on the unfinished run, whoever started it.
    async fn crawl(&self, stop: &CancellationToken) -> Result<()> {
        if let Some(run) = Runs::new(&self.store).latest().await?.filter(|run| run.finished_at.is_none())
            && work_through(&run, &self.scheduler, self.fetcher.clone(), stop).await? == RunEnd::Over
        {
            let report = Reports::new(&self.store).of_run(&run).await?;
            let (requests, sites) = (counted(report.requests, "request"), counted(report.sites, "site"));
            eprintln!("Run {} is over: {requests} to {sites}.", run.number);
        }
        Ok(())
    }

    async fn summarize(&self, stop: &CancellationToken) -> Result<()> {
        let tally = summaries::one_pass(&self.summarizer, stop).await?;
        summaries::describe(&tally).inspect(|line| eprintln!("{line}"));
        if !matches!(tally.halt, Some(Halt::Occupied | Halt::Resting | Halt::Stopped)) {
            summaries::warn(&tally);
        }
        if tally.halt == Some(Halt::OverBudget) {
            stop.run_until_cancelled(tokio::time::sleep(OVER_BUDGET)).await;
        }
        Ok(())
    }

    /// Goes on with the removals that were cut short. They may be cut short again anywhere.
    async fn finish_requests(&self, stop: &CancellationToken) -> Result<()> {
        stop.run_until_cancelled(self.service.finish()).await.transpose()?;
        stop.run_until_cancelled(tokio::time::sleep(BETWEEN_FINISHES)).await;
        Ok(())
    }

    async fn migrate(&self, stop: &CancellationToken) -> Result<()> {
        Ok(stop.run_until_cancelled(self.scheduler.migrate()).await.transpose().map(drop)?)
    }

    async fn sweep(&self) -> Result<()> {
        Ok(self.scheduler.sweep().await.map(drop)?)
    }
}
