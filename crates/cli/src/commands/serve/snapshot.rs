//! What /metrics reads from the store. That grows with the sites, so a scrape neither sets its pace nor waits long for it.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use mannerly_crawl::Store;
use mannerly_crawl::doctor::skipping_damage;
use mannerly_crawl::status::Status;
use mannerly_engine::{Claims, Runs};
use mannerly_news::Stories;
use mannerly_rules::Policy;
use tokio::sync::{Mutex, watch};
use tokio::time::{Instant, timeout};

/// Half of Prometheus's default time-out. A read that takes longer goes on, for a later scrape.
const PATIENCE: Duration = Duration::from_secs(5);

/// A read is followed by this many times its own length without one, up to `LONGEST`.
const REST: u32 = 10;
const LONGEST: Duration = Duration::from_mins(5);

pub(super) struct Snapshot {
    pub(super) status: Status,
    /// Not from `status`, which leaves out a run whose totals have expired.
    pub(super) last_finished: Option<Timestamp>,
    pub(super) reviews_waiting: usize,
    pub(super) summaries_waiting: usize,
}

pub(super) struct Snapshots {
    store: Store,
    /// Locked during a read.
    next_read: Mutex<Instant>,
    latest: watch::Sender<Option<Arc<Snapshot>>>,
}

impl Snapshots {
    pub(super) fn new(store: Store) -> Arc<Self> {
        Arc::new(Self { store, next_read: Instant::now().into(), latest: watch::Sender::default() })
    }

    /// `None` until a read has ended, and if the last one failed.
    pub(super) async fn latest(self: &Arc<Self>, policy: Arc<Policy>) -> Option<Arc<Snapshot>> {
        let _ = timeout(PATIENCE, tokio::spawn(self.clone().refresh(policy))).await;
        self.latest.borrow().clone()
    }

    async fn refresh(self: Arc<Self>, policy: Arc<Policy>) {
        let began = Instant::now();
        let Some(mut next_read) = self.next_read.try_lock().ok().filter(|at| **at <= began) else { return };
        let read = self.read(&policy).await;
        let read = read.inspect_err(|error| eprintln!("warning: /metrics cannot read the store: {error:#}"));
        self.latest.send_replace(read.ok().map(Arc::new));
        *next_read = Instant::now() + LONGEST.min(began.elapsed() * REST);
    }

    async fn read(&self, policy: &Policy) -> Result<Snapshot> {
        // One damaged item becomes a warning, and does not silence every alert. The record of the runs is
        // the exception, since without it the counts would be false.
        let store = skipping_damage(self.store.clone());
        let reads = async {
            let counts = tokio::try_join!(
                Status::read(&store, Some(policy)),
                Claims::new(&store).waiting(),
                Stories::new(&store).count_waiting()
            )?;
            // Read last, so that a run which the status has as ended is ended here too.
            Runs::new(&self.store).control().await.map(|control| (counts, control))
        };
        let ((status, reviews, summaries_waiting), control) = timeout(LONGEST, reads).await??;
        let last_finished = control.run.iter().chain(&control.previous_run).find_map(|run| run.finished_at);
        Ok(Snapshot { status, last_finished, reviews_waiting: reviews.len(), summaries_waiting })
    }
}
