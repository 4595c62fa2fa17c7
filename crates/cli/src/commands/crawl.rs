//! `mannerly crawl`

pub(super) mod summaries;

use std::sync::Arc;

use anyhow::{Result, bail};
use mannerly_browser::Chromium;
use mannerly_crawl::audit::SigningKey;
use mannerly_crawl::{
    Event, Fetcher, HttpClient, LocalExtractor, Run, RunEnd, Scheduler, Store, work_through,
};
use mannerly_engine::{Reports, Runs};
use mannerly_news::Editions;
use mannerly_rules::Policy;
use mannerly_sqlite::Folder;
use mannerly_summary::Tally;
use tokio_util::sync::CancellationToken;

use super::{Exit, doctor};
use crate::deployment::Deployment;
use crate::output::{Progress, counted, print_report, say};

/// The shell's status for a program ended by Ctrl-C.
pub(super) const INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Print every request, and every address that is skipped
    #[arg(short, long)]
    verbose: bool,
}

pub(crate) async fn run(arguments: &Arguments, deployment: &Deployment) -> Result<()> {
    let stop = stop_on_signal();
    super::webhooks::deliver_beside(deployment, &stop, crawl_and_report(arguments, deployment, stop.clone()))
        .await
}

async fn crawl_and_report(
    arguments: &Arguments,
    deployment: &Deployment,
    stop: CancellationToken,
) -> Result<()> {
    let progress = Progress::new(arguments.verbose);
    let ended = crawl(deployment, &progress, &stop).await;
    progress.finish();
    let (store, (run, end)) = ended?;
    let run = Runs::new(&store).latest().await?.filter(|latest| latest.number == run.number).unwrap_or(run);
    let report = Reports::new(&store).of_run(&run).await?;
    print_report(&run, end, &report, store.now())?;
    if end == RunEnd::Over {
        let tally = summarize(deployment, &store, &stop).await?;
        summaries::describe(&tally).iter().try_for_each(|line| say!("{line}"))?;
        summaries::warn(&tally);
        if let Some(edition) = Editions::new(&store).get(Some(run.number)).await? {
            let events = counted(edition.events as u64, "event");
            say!("Edition {} has {events}; `mannerly articles edition` shows it.", edition.number)?;
        }
    }
    match end {
        _ if stop.is_cancelled() => return Err(Exit(INTERRUPTED).into()),
        RunEnd::Over if report.sites == 0 => {
            say!("There was no source to crawl; see `mannerly sources --help`.")?;
        }
        _ => {}
    }
    doctor::fail_if_damaged(&store)
}

pub(super) async fn summarize(
    deployment: &Deployment,
    store: &Store,
    stop: &CancellationToken,
) -> Result<Tally> {
    #[cfg(feature = "aws")]
    if let Some(stack) = deployment.stack().await? {
        // The run is over either way, and the stack's own schedule does the rest.
        let tally = stop.run_until_cancelled(Box::pin(stack.summarize())).await.transpose();
        let tally = tally.inspect_err(|error| eprintln!("warning: summaries may be late: {error:#}"));
        return Ok(tally.ok().flatten().unwrap_or_default());
    }
    let policy = Arc::new(deployment.policy_file()?);
    summaries::write_all(store, policy, stop).await
}

async fn crawl(
    deployment: &Deployment,
    progress: &Progress,
    stop: &CancellationToken,
) -> Result<(Store, (Run, RunEnd))> {
    #[cfg(feature = "aws")]
    if let Some(stack) = deployment.stack().await? {
        return Ok((stack.store(), stack.crawl(progress, stop).await?));
    }
    let (policy, watcher) = (Arc::new(deployment.policy_file()?), progress.clone());
    // Its first write may be hours away, if it joins a run whose sites must wait.
    if let Some(part) = deployment.data_folder().and_then(|folder| Folder(folder).read_only_part()) {
        bail!("{} is read-only to this user, so the bot cannot run", part.display());
    }
    let store = deployment.store().await?;
    let key = signing_key(deployment, &policy).await?;
    stop.run_until_cancelled(doctor::look_through(deployment, &store)).await;
    let ended = tokio::select! {
        ended = fetch_here(&store, policy, key, move |event| watcher.show(event), stop) => ended,
        never = progress.follow_agenda(&store) => match never {},
    };
    let ended = match (ended, Runs::new(&store).control().await.map(|control| control.pause_reason)) {
        (Err(error), Ok(Some(reason))) => return Err(error.context(reason)),
        (ended, _) => ended?,
    };
    Ok((store, ended))
}

/// One run in this process, and then its summaries.
pub(crate) async fn crawl_here(
    store: &Store,
    policy: Arc<Policy>,
    key: Option<SigningKey>,
    observer: impl Fn(Event<'_>) + Send + Sync + 'static,
    stop: &CancellationToken,
) -> Result<(Run, RunEnd)> {
    let ended = fetch_here(store, policy.clone(), key, observer, stop).await?;
    summaries::warn(&summaries::write_all(store, policy, stop).await?);
    Ok(ended)
}

async fn fetch_here(
    store: &Store,
    policy: Arc<Policy>,
    key: Option<SigningKey>,
    observer: impl Fn(Event<'_>) + Send + Sync + 'static,
    stop: &CancellationToken,
) -> Result<(Run, RunEnd)> {
    let scheduler = Scheduler::new(store.clone(), policy.clone());
    let fetcher = local_fetcher(store, &policy)?.with_signing_key(key).with_observer(observer);
    scheduler.check_preset().await?;
    // Before the run too: text must go on time even if crawling is paused or the run is cut short.
    scheduler.sweep().await?;
    let run = scheduler.start_or_join().await?;
    let crawling = work_through(&run, &scheduler, Arc::new(fetcher), stop);
    let (end, migrated) = tokio::join!(crawling, stop.run_until_cancelled(scheduler.migrate()));
    let end = end?;
    scheduler.sweep().await?;
    migrated.transpose()?;
    Ok((run, end))
}

pub(super) async fn signing_key(deployment: &Deployment, policy: &Policy) -> Result<Option<SigningKey>> {
    if policy.signing.enabled { super::keys::load(deployment).await } else { Ok(None) }
}

pub(super) fn local_fetcher(store: &Store, policy: &Arc<Policy>) -> Result<Fetcher> {
    let (web, extractor) = (HttpClient::new(&policy.network)?, LocalExtractor::new(store.clone()));
    Ok(Fetcher::new(store.clone(), policy.clone(), Arc::new(web), Arc::new(extractor))
        .with_browser(Chromium::for_policy(policy)?))
}

/// The first Ctrl-C or SIGTERM asks for an orderly stop. The second ends the program, which is as safe.
pub(crate) fn stop_on_signal() -> CancellationToken {
    let stop = CancellationToken::new();
    let asked = stop.clone();
    tokio::spawn(async move {
        signalled().await;
        asked.cancel();
        signalled().await;
        std::process::exit(INTERRUPTED.into());
    });
    stop
}

async fn signalled() {
    #[cfg(unix)]
    let terminated = async {
        use tokio::signal::unix::{SignalKind, signal};
        signal(SignalKind::terminate()).ok()?.recv().await
    };
    #[cfg(not(unix))]
    let terminated = std::future::ready(None);
    tokio::select! {
        Ok(()) = tokio::signal::ctrl_c() => {}
        Some(()) = terminated => {}
        else => std::future::pending().await,
    }
}
