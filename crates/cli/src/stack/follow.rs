//! `mannerly --stack NAME crawl`. The stack does the crawling, and goes on if this process ends.

use std::convert::Infallible;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use mannerly_crawl::{Run, RunEnd, Scheduler};
use mannerly_engine::{Reports, Runs};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::{NO_POLICY, Stack};
use crate::output::{Counts, Progress};

/// A tick is dozens of reads, so wakes grow rarer while they find nothing to send.
const BETWEEN_WAKES: RangeInclusive<Duration> = Duration::from_secs(1)..=Duration::from_secs(8);
const LOOK_EVERY: Duration = Duration::from_secs(2);

impl Stack {
    pub(crate) async fn crawl(&self, progress: &Progress, stop: &CancellationToken) -> Result<(Run, RunEnd)> {
        let policy = self.policy().await?.context(NO_POLICY)?;
        let scheduler = Scheduler::new(self.store(), Arc::new(policy));
        let run = scheduler.start_or_join().await?;
        let end = tokio::select! {
            end = self.end_of(&run, &scheduler, progress) => end?,
            () = stop.cancelled() => {
                eprintln!("note: the stack goes on with the run; `pause` stops it");
                RunEnd::Stopped
            }
            never = self.keep_waking() => match never {},
            never = progress.follow_agenda(&self.store) => match never {},
        };
        Ok((run, end))
    }

    /// A wake that fails costs only time, since the cron wakes the scheduler too.
    async fn keep_waking(&self) -> Infallible {
        let (mut pause, mut warned) = (*BETWEEN_WAKES.start(), false);
        loop {
            let sent = self.aws.wake_scheduler().await;
            if !warned && let Err(error) = &sent {
                eprintln!("warning: {error}");
            }
            warned = sent.is_err();
            pause = match sent {
                Ok(1..) => *BETWEEN_WAKES.start(),
                _ => (pause * 2).min(*BETWEEN_WAKES.end()),
            };
            sleep(pause).await;
        }
    }

    async fn end_of(&self, run: &Run, scheduler: &Scheduler, progress: &Progress) -> Result<RunEnd> {
        loop {
            sleep(LOOK_EVERY).await;
            if scheduler.finish_if_done(run).await? {
                return Ok(RunEnd::Over);
            } else if Runs::new(&self.store).is_paused().await? {
                return Ok(RunEnd::Paused);
            }
            let report = Reports::new(&self.store).of_run(run).await?;
            progress.update(|counts| {
                *counts =
                    Counts { sites_left: counts.sites_left, requests: report.requests, ..Counts::default() };
                report.outcomes.iter().for_each(|(outcome, count)| counts.add(outcome.group(), *count));
            });
        }
    }
}
