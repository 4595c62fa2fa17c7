//! Bounding what a worker's turns hold in memory at once.

use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;

use crate::task::{Purpose, Task};

/// How many pages are being read or recorded at once.
const PAGES: usize = 96;

/// A sitemap's addresses take the memory of this many pages.
const SITEMAP: u32 = 8;

/// Choosing a shop's pages holds a little for each of its addresses.
const PLANS: usize = 2;

pub(crate) struct MemoryBudget {
    bodies: Semaphore,
    plans: Semaphore,
}

impl MemoryBudget {
    pub(crate) fn new() -> Self {
        Self { bodies: Semaphore::new(PAGES), plans: Semaphore::new(PLANS) }
    }

    /// Meanwhile the body waits in the socket. After `patience` it is read anyway, so that sites
    /// which trickle cannot make the others time out.
    pub(super) async fn for_body(&self, task: &Task, patience: Duration) -> Option<SemaphorePermit<'_>> {
        let pages =
            if matches!(task.purpose, Purpose::Sitemap(_) | Purpose::Direct(_)) { SITEMAP } else { 1 };
        timeout(patience, self.bodies.acquire_many(pages)).await.ok()?.ok()
    }

    pub(super) async fn for_plan(&self) -> Option<SemaphorePermit<'_>> {
        self.plans.acquire().await.ok()
    }
}
