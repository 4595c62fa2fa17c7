//! A run of one source that is not registered, beside the real runs and without a trace in them.
//!
//! Its turns are the usual ones. They take the real gates, obey the real opt-outs and pause, and write the real
//! log, while the source, the frontier, the cached listings and the reports exist only in memory.

mod memory;
mod overlay;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use jiff::Timestamp;
use mannerly_rules::{Preset, Site};
use mannerly_store::{Database, Result};
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use self::overlay::Overlay;
use crate::fetcher::Fetcher;
use crate::keys;
use crate::outcome::Outcome;
use crate::records::agenda::Agenda;
use crate::records::gate::SiteState;
use crate::records::runs::{Run, RunId, Runs};
use crate::records::sources::{Source, Sources};
use crate::turn::request::RECORDING;

const POLL: Duration = Duration::from_millis(250);

impl RunId {
    /// From before 1970, so that it is never a real run's, nor taken for a later one.
    fn of_sandbox(random: u64) -> Self {
        Self::at(Timestamp::UNIX_EPOCH - Duration::from_millis(1 + random % 1_000_000_000_000))
    }

    #[doc(hidden)]
    pub fn is_of_sandbox(self) -> bool {
        self < Self::at(Timestamp::UNIX_EPOCH)
    }
}

/// What becomes of the records that the job itself writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[doc(hidden)]
pub enum JobRecords {
    /// It reads and writes the real ones.
    Kept,
    /// It starts with none, and they go with the sandbox.
    Discarded,
}

/// Why a sandbox's run came to an end.
#[derive(Debug, Clone, PartialEq, Eq)]
#[doc(hidden)]
pub enum SandboxEnd {
    Over,
    Stopped,
    /// All crawling is paused.
    Paused,
    /// Another worker kept the site's gate.
    Busy(Site),
    /// The site's refusals have ended its part in the real run, which is still going.
    Refusing(Site),
    /// With the site whose next request could not be sent in time, and when it could be.
    OutOfTime(Option<(Site, Timestamp)>),
}

/// One source, and the store that its run works on.
#[doc(hidden)]
pub struct Sandbox {
    real: Database,
    db: Database,
    run: RunId,
    site: Site,
    gate_writes: Arc<AtomicU64>,
}

impl Sandbox {
    /// How long a gate that another worker holds is waited for.
    pub const PATIENCE: Duration = Duration::from_secs(60);

    pub async fn new(real: &Database, preset: Preset, source: &Source, records: JobRecords) -> Result<Self> {
        let (id, started_at) = (RunId::of_sandbox(real.random()), real.now());
        let run =
            Run { id, number: 1, started_at, finished_at: None, sites_woken: true, woken_through: None };
        let gate_writes = Arc::<AtomicU64>::default();
        let db = real.layered(|items| {
            Arc::new(Overlay::new((items, real.clone()), (run, preset), records, gate_writes.clone()))
        });
        let sandbox = Self { real: real.clone(), db, run: id, site: source.site.clone(), gate_writes };
        sandbox.register(source).await?;
        Agenda::new(&sandbox.db).wake(&source.site).await?;
        Ok(sandbox)
    }

    /// For the fetcher, and for reading what the run has left.
    pub fn db(&self) -> &Database {
        &self.db
    }

    /// Takes turns, one site at a time. No request starts after `time`. `fetcher` must be on [`Self::db`].
    pub async fn work(
        &self,
        fetcher: &Fetcher,
        time: Duration,
        stop: &CancellationToken,
    ) -> Result<SandboxEnd> {
        let (agenda, mut waited) = (Agenda::new(&self.db), Duration::ZERO);
        let (last_start, ends_at) = (Instant::now() + time, self.db.now() + time);
        let deadline = last_start + fetcher.policy.fetch.timeout + RECORDING;
        loop {
            if agenda.is_empty().await? {
                return Ok(SandboxEnd::Over);
            } else if stop.is_cancelled() {
                return Ok(SandboxEnd::Stopped);
            } else if fetcher.run_going(Some(Instant::now())).await? != Some(self.run) {
                return Ok(SandboxEnd::Paused);
            } else if Instant::now() >= last_start {
                return Ok(SandboxEnd::OutOfTime(None));
            }
            let Some(site) = agenda.claim_due(1, POLL, |_| false).await?.pop() else {
                sleep(POLL).await;
                continue;
            };
            if self.is_refusing(&site).await? {
                return Ok(SandboxEnd::Refusing(site));
            }
            self.copy_pause(&site).await?;
            let writes = self.gate_writes.load(Relaxed);
            fetcher.turn(&site, deadline, stop).await?;
            if self.gate_writes.load(Relaxed) == writes {
                waited += POLL;
                if waited >= Self::PATIENCE {
                    return Ok(SandboxEnd::Busy(site));
                }
                continue;
            }
            // The site's real turn may have found the gate taken.
            if let Some(token) = Agenda::new(&self.real).wake_token(&site).await? {
                Agenda::new(&self.real).reschedule(&site, token, Some(self.real.now())).await?;
            }
            let free_at = SiteState::read(&self.db, &site).await?.and_then(|state| state.times.free_at);
            if let Some(free_at) = free_at.filter(|at| *at > ends_at)
                && agenda.wake_token(&site).await?.is_some()
            {
                return Ok(SandboxEnd::OutOfTime(Some((site, free_at))));
            }
        }
    }

    async fn register(&self, source: &Source) -> Result<()> {
        self.db.put(keys::sources().key(source.id.as_str()), source).await
    }

    async fn is_refusing(&self, site: &Site) -> Result<bool> {
        let going = Runs::new(&self.real).latest().await?.filter(|run| run.finished_at.is_none());
        let progress = SiteState::read(&self.real, site).await?.map(|state| state.progress);
        Ok(going.zip(progress).is_some_and(|(run, progress)| {
            progress.run == Some(run.id) && progress.stopped == Some(Outcome::BreakerOpen)
        }))
    }

    /// A site that the operator has paused is not visited for another's source, here as in a real run.
    async fn copy_pause(&self, site: &Site) -> Result<()> {
        let sources = Sources::new(&self.real).of(site).await?;
        if *site != self.site && Source::pause_their_site(&sources) {
            for source in &sources {
                self.register(source).await?;
            }
        }
        Ok(())
    }
}
