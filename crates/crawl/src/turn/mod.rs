//! A turn: one worker holds one site's gate and works through its frontier.
//!
//! The work may be cut off at any await. So every step first stores what it found, in a way that
//! can be repeated, and only then changes the state that the gate carries to the next holder.

mod admission;
mod attempt;
mod body;
mod in_progress;
mod memory_budget;
mod news;
mod pacer;
mod plan;
mod render;
mod reply;
mod request;
mod resources;
mod robots;
mod settle;
mod shop;
mod tdm;

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use jiff::Timestamp;
use mannerly_rules::{Policy, Site};
use tokio::sync::SemaphorePermit;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;
use url::Url;

pub(crate) use self::memory_budget::MemoryBudget;
use self::pacer::Pacer;
use self::render::Rendering;
pub(crate) use self::request::RECORDING;
use crate::fetcher::Fetcher;
use crate::items::StoreError;
use crate::outcome::{Finding, Outcome};
use crate::store::Store;
use crate::store::frontier::Batch;
use crate::store::gate::{Gate, GateError, SiteState};
use crate::store::reports::Example;
use crate::store::requests::skips::Skips;
use crate::store::robots::RobotsCopy;
use crate::store::runs::RunId;
use crate::store::sources::{Source, SourceId};
use crate::store::tdm::TdmCopy;
use crate::task::Task;

type Result<T> = std::result::Result<T, GateError>;

/// How long a request in flight may go on after a stop is asked for.
const GRACE: Duration = Duration::from_secs(2);

/// How soon a site that waits for another looks again, in case nobody wakes it.
const WAITING: Duration = Duration::from_secs(60);

struct Turn<'a> {
    fetcher: &'a Fetcher,
    store: &'a Store,
    policy: &'a Policy,
    site: &'a Site,
    run: RunId,
    gate: &'a Gate<'a>,
    began: Instant,
    deadline: Instant,
    stop: &'a CancellationToken,
    state: SiteState,
    pacer: Pacer,
    /// The batch that the cursor points into.
    batch: Option<Batch>,
    robots: HashMap<Url, Option<RobotsCopy>>,
    tdm: HashMap<Url, Option<TdmCopy>>,
    sources: HashMap<SourceId, (Instant, Option<Source>)>,
    /// With when that was read.
    is_paused: Option<(Instant, bool)>,
    /// Saves waiting for a host that is known to have opted out. It never permits a request.
    opted_out: HashMap<String, bool>,
    examples: BTreeMap<Outcome, Example>,
    skips: Skips,
    rendering: Rendering,
    /// Held from an answer's headers until what it brought is stored.
    memory: Option<SemaphorePermit<'a>>,
}

/// What comes of working on the task in progress.
enum Step {
    Done(Finding),
    /// It goes on as this task: a redirect, a fallback or another try.
    Then(Task),
    /// This robots.txt or tdmrep.json must be fetched first.
    First(Task),
    /// It is now on a frontier.
    Passed,
    /// It needs such a file that another site's turn is fetching.
    Blocked,
    /// There is no time for it in this turn.
    Later,
}

enum Ending {
    Finished,
    Blocked,
    Later,
}

pub(crate) async fn take(
    fetcher: &Fetcher,
    site: &Site,
    deadline: Instant,
    stop: &CancellationToken,
) -> std::result::Result<(), StoreError> {
    let store = &fetcher.store;
    // Read before all else: whatever this turn fails to see comes with a newer token.
    let Some(token) = store.wake_token(site).await? else { return Ok(()) };
    let Some(run) = fetcher.run_going(Some(Instant::now())).await? else {
        return store.reschedule(site, token, Some(store.now())).await;
    };
    let Some((gate, state)) = Gate::acquire(store, site, fetcher.skew).await? else { return Ok(()) };
    let mut turn = Turn::new(fetcher, site, run, &gate, state, deadline, stop);
    let stopped = async {
        stop.cancelled().await;
        sleep(GRACE).await;
    };
    let ending = tokio::select! {
        biased;
        error = gate.keep_alive() => Err(error),
        () = sleep_until(deadline) => Ok(Ending::Later),
        () = stopped => Ok(Ending::Later),
        ending = Box::pin(turn.work()) => ending,
    };
    let left = turn.release().await;
    turn.rendering.end().await;
    match ending.and_then(|ending| left.map(|()| turn.next_due(ending))) {
        Ok(due) => store.reschedule(site, token, due).await,
        Err(GateError::Lost) => Ok(()),
        Err(GateError::Store(error)) => Err(error),
    }
}

impl<'a> Turn<'a> {
    fn new(
        fetcher: &'a Fetcher,
        site: &'a Site,
        run: RunId,
        gate: &'a Gate<'a>,
        state: SiteState,
        deadline: Instant,
        stop: &'a CancellationToken,
    ) -> Self {
        let store = &fetcher.store;
        Self {
            fetcher,
            store,
            policy: &fetcher.policy,
            site,
            run,
            gate,
            began: Instant::now(),
            deadline,
            stop,
            pacer: Pacer::resume(state.times, store.now(), fetcher.skew),
            state,
            batch: None,
            robots: HashMap::new(),
            tdm: HashMap::new(),
            sources: HashMap::new(),
            is_paused: None,
            opted_out: HashMap::new(),
            examples: BTreeMap::new(),
            skips: Skips::default(),
            rendering: Rendering::default(),
            memory: None,
        }
    }

    async fn work(&mut self) -> Result<Ending> {
        self.log_cut_request().await?;
        // A worker that stalled since it read the run must not take the site back to it.
        if self.state.progress.run > Some(self.run) && self.is_called_off_now().await? {
            return Ok(Ending::Later);
        }
        self.join_run().await?;
        self.seed_sources().await?;
        self.take_robots_task().await?;
        while let Some(task) = self.next_task().await? {
            let requests = self.state.progress.requests;
            let step = self.attempt(&task).await?;
            self.memory = None;
            // A finished page's record shows that it is finished. All else relies on the gate.
            let leaves_record =
                task.is_page() && matches!(&step, Step::Done(found) if !found.outcome.is_open());
            if let Some(ending) = self.follow(&task, step).await? {
                return Ok(ending);
            }
            if self.state.progress.requests > requests && !leaves_record {
                self.save().await?;
            }
        }
        Ok(Ending::Finished)
    }

    async fn follow(&mut self, task: &Task, step: Step) -> Result<Option<Ending>> {
        let next = match step {
            Step::Done(finding) => self.settle(task, finding).await?,
            Step::Then(next) => Some(next),
            Step::Passed => None,
            Step::First(robots) => {
                self.state.progress.in_progress.push(robots);
                return Ok(None);
            }
            // The site we wait for may itself be waiting for us.
            Step::Blocked => return Ok((!self.take_robots_task().await?).then_some(Ending::Blocked)),
            Step::Later => return Ok(Some(Ending::Later)),
        };
        self.state.progress.in_progress.pop();
        self.state.progress.in_progress.extend(next);
        Ok(None)
    }

    async fn is_called_off_now(&self) -> Result<bool> {
        Ok(self.fetcher.run_going(Some(Instant::now())).await? != Some(self.run))
    }

    async fn save(&mut self) -> Result<()> {
        self.state.times = self.pacer.times();
        self.gate.save(&self.state, self.pacer.lease_for_wait()).await
    }

    /// Gives the gate back even if the bookkeeping fails, so that the site need not sit out the lease.
    async fn release(&mut self) -> Result<()> {
        let logged = self.log_cut_request().await;
        self.state.times = self.pacer.times();
        self.gate.release(&self.state).await?;
        self.store.file_report(self.site, &self.state.progress, &self.examples).await?;
        self.store.keep_skips(std::mem::take(&mut self.skips), self.policy.keep.requests).await?;
        logged
    }

    fn next_due(&self, ending: Ending) -> Option<Timestamp> {
        match ending {
            Ending::Finished => None,
            Ending::Blocked => Some(self.store.now() + WAITING),
            // A site that is held for longer still needs a turn, to put its tasks aside.
            Ending::Later if self.pacer.remaining() > self.longest_wait() => Some(self.store.now()),
            Ending::Later => Some(self.store.now() + self.pacer.remaining()),
        }
    }
}
