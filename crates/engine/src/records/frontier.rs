//! Each site's waiting tasks, in batches. Anyone may add a batch; only the gate's holder takes them.

use std::collections::BTreeMap;

use futures_util::TryStreamExt;
use mannerly_rules::Site;
use mannerly_store::{Fingerprint, Key, PAGE, Record, Result, damaged, handle};
use serde::{Deserialize, Serialize};

use super::runs::RunId;
use crate::job::JobPurpose;
use crate::keys;
use crate::task::{Link, Task};

/// Even the longest addresses fit an item at this count.
const BATCH_TASKS: usize = 150;

/// Tasks that differ only in their links.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Batch<P> {
    first: Task<P>,
    more: Vec<Link>,
}

impl<P: JobPurpose> Record for Batch<P> {}

impl<P: JobPurpose> Batch<P> {
    pub(crate) fn task(&self, position: usize) -> Option<Task<P>> {
        let Some(further) = position.checked_sub(1) else { return Some(self.first.clone()) };
        let Link(url, published) = self.more.get(further)?.clone();
        Some(Task { url, published, ..self.first.clone() })
    }
}

/// A batch's sort key: its run, its priority, its rank there and its content.
/// Adding a batch again after a crash therefore changes nothing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct BatchId(String);

/// Batches are taken in this order.
#[derive(Clone, Copy)]
enum Priority {
    /// Another site is waiting for these.
    Robots,
    Listings,
    /// Pages that are partway through their redirects.
    Redirects,
    Pages,
    /// Last, so that a few broken pages do not hold up the rest.
    Retries,
}

impl Priority {
    fn of(task: &Task<impl JobPurpose>) -> Self {
        match task {
            _ if task.is_for_rules() => Self::Robots,
            _ if !task.is_page() => Self::Listings,
            Task { failures: 1.., .. } => Self::Retries,
            Task { trail: Some(_), .. } => Self::Redirects,
            _ => Self::Pages,
        }
    }
}

fn key(site: &Site, id: &BatchId) -> Key {
    keys::frontier(site).key(&id.0)
}

handle! {
    /// Every site's waiting tasks.
    Frontier
}

impl Frontier<'_> {
    pub(crate) async fn push(self, site: &Site, run: RunId, task: Task<impl JobPurpose>) -> Result<()> {
        self.push_batch(site, run, 0, Batch { first: task, more: Vec::new() }).await
    }

    /// Puts each link on its own site's frontier, keeping their order. Returns those sites.
    pub(crate) async fn push_links(
        self,
        run: RunId,
        purpose: &impl JobPurpose,
        links: Vec<Link>,
    ) -> Result<Vec<Site>> {
        let mut by_site: BTreeMap<Site, Vec<Link>> = BTreeMap::new();
        for link in links {
            by_site.entry(Site::of(&link.0)).or_default().push(link);
        }
        for (site, links) in &by_site {
            for (rank, chunk) in links.chunks(BATCH_TASKS).enumerate() {
                let Link(url, published) = chunk[0].clone();
                let first = Task { published, ..Task::new(url, purpose.clone()) };
                self.push_batch(site, run, rank, Batch { first, more: chunk[1..].to_vec() }).await?;
            }
        }
        Ok(by_site.into_keys().collect())
    }

    async fn push_batch(
        self,
        site: &Site,
        run: RunId,
        rank: usize,
        batch: Batch<impl JobPurpose>,
    ) -> Result<()> {
        let place = BatchId(format!("{run}#{}#{rank:06}", Priority::of(&batch.first) as u8));
        let content = serde_json::to_string(&batch).map_err(|cause| damaged(&key(site, &place), cause))?;
        self.db.put(key(site, &BatchId(format!("{}#{}", place.0, Fingerprint::of(&content)))), &batch).await
    }

    pub(crate) async fn next_batch<P: JobPurpose>(
        self,
        site: &Site,
        run: RunId,
    ) -> Result<Option<(BatchId, Batch<P>)>> {
        self.first_batch(site, &format!("{run}#")).await
    }

    pub(crate) async fn next_robots_batch<P: JobPurpose>(
        self,
        site: &Site,
        run: RunId,
    ) -> Result<Option<(BatchId, Batch<P>)>> {
        self.first_batch(site, &format!("{run}#{}#", Priority::Robots as u8)).await
    }

    async fn first_batch<P: JobPurpose>(
        self,
        site: &Site,
        prefix: &str,
    ) -> Result<Option<(BatchId, Batch<P>)>> {
        let Some(item) = self.db.first_item(&keys::frontier(site), prefix).await? else {
            return Ok(None);
        };
        Ok(self.db.decode(&item)?.map(|batch| (BatchId(item.key.sort), batch)))
    }

    pub(crate) async fn batch<P: JobPurpose>(self, site: &Site, id: &BatchId) -> Result<Option<Batch<P>>> {
        self.db.get(&key(site, id)).await
    }

    pub(crate) async fn remove_batch(self, site: &Site, id: &BatchId) -> Result<()> {
        self.db.delete(&key(site, id)).await
    }

    /// Drops what earlier runs left undone. The listings will bring it up again.
    pub(crate) async fn drop_batches_before(self, site: &Site, run: RunId) -> Result<()> {
        let mut range = keys::frontier(site).range("", PAGE);
        range.last = run.to_string();
        self.db.all_items(range).try_for_each(|item| async move { self.db.delete(&item.key).await }).await
    }
}
