//! What a server knows of its own condition. It outlasts every reload.

use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use mannerly_crawl::Store;
use tokio::sync::watch;

use super::health::StoreProbe;
use super::metrics::RequestCounter;
use super::snapshot::Snapshots;
use super::watchdog::Watchdog;

pub(super) struct Monitor {
    pub(super) tasks: Watchdog,
    pub(super) requests: RequestCounter,
    pub(super) snapshots: Arc<Snapshots>,
    pub(super) reload: watch::Sender<Reload>,
    probe: StoreProbe,
}

#[derive(Clone)]
pub(super) struct Reload {
    /// When the settings in force were taken up.
    pub(super) applied_at: Timestamp,
    /// Why the settings cannot be used as they are now.
    pub(super) refusal: Option<String>,
}

impl Monitor {
    pub(super) fn new(store: &Store) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            tasks: Watchdog::default(),
            requests: RequestCounter::new()?,
            snapshots: Snapshots::new(store.clone()),
            reload: watch::Sender::new(Reload { applied_at: store.now(), refusal: None }),
            probe: StoreProbe::new(store.clone()),
        }))
    }

    /// A refused policy is not among them: the server works, and would not start again with that file.
    pub(super) async fn troubles(&self) -> Vec<String> {
        let store = self.probe.trouble().await.map(str::to_owned);
        store.into_iter().chain(self.tasks.troubles()).collect()
    }
}
