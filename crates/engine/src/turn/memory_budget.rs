//! Bounding what a worker's turns hold in memory at once.

use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;

use crate::job::{JobPurpose, TaskKind};
use crate::task::Task;

/// How many pages are being read or recorded at once.
const PAGES: usize = 96;

/// A sitemap's addresses take the memory of this many pages.
const SITEMAP: u32 = 8;

pub(crate) struct MemoryBudget {
    bodies: Semaphore,
}

impl MemoryBudget {
    pub(crate) fn new() -> Self {
        Self { bodies: Semaphore::new(PAGES) }
    }

    /// Waits for memory to read a body into, while the body stays in the socket. After `max_wait` it is read
    /// anyway, so that slow sites cannot make the others time out.
    pub(super) async fn for_body(
        &self,
        task: &Task<impl JobPurpose>,
        max_wait: Duration,
    ) -> Option<SemaphorePermit<'_>> {
        let pages = if matches!(task.kind(), Some(TaskKind::Sitemap | TaskKind::SitemapOrPage)) {
            SITEMAP
        } else {
            1
        };
        timeout(max_wait, self.bodies.acquire_many(pages)).await.ok()?.ok()
    }
}
