//! Each site's waiting tasks, in batches. Anyone may add a batch; only the gate's holder takes them.

use std::collections::BTreeMap;

use futures_util::TryStreamExt;
use mannerly_rules::Site;
use serde::{Deserialize, Serialize};

use super::queries::PAGE;
use super::runs::RunId;
use super::{Fingerprint, Record, Result, Store, damaged};
use crate::items::{Key, Range, Table};
use crate::task::{Link, Purpose, Task};

/// Even the longest addresses fit an item at this count.
const BATCH_TASKS: usize = 150;

/// Jobs that differ only in their links.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Batch {
    first: Task,
    more: Vec<Link>,
}

impl Record for Batch {}

impl Batch {
    pub(crate) fn task(&self, position: usize) -> Option<Task> {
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
    /// Pages in mid-redirect.
    Redirects,
    Pages,
    /// Last, so that a few broken pages do not hold up the rest.
    Retries,
}

impl Priority {
    fn of(task: &Task) -> Self {
        match task {
            _ if task.is_for_rules() => Self::Robots,
            _ if !task.is_page() => Self::Listings,
            Task { failures: 1.., .. } => Self::Retries,
            Task { trail: Some(_), .. } => Self::Redirects,
            _ => Self::Pages,
        }
    }
}

fn partition(site: &Site) -> String {
    format!("frontier#{site}")
}

fn key(site: &Site, id: &BatchId) -> Key {
    Key::new(Table::Work, partition(site), &id.0)
}

impl Store {
    pub(crate) async fn push_task(&self, site: &Site, run: RunId, task: Task) -> Result<()> {
        self.push_batch(site, run, 0, Batch { first: task, more: Vec::new() }).await
    }

    /// Puts each link on its own site's frontier, keeping their order. Returns those sites.
    pub(crate) async fn push_links(
        &self,
        run: RunId,
        purpose: &Purpose,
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

    async fn push_batch(&self, site: &Site, run: RunId, rank: usize, batch: Batch) -> Result<()> {
        let place = BatchId(format!("{run}#{}#{rank:06}", Priority::of(&batch.first) as u8));
        let content = serde_json::to_string(&batch).map_err(|cause| damaged(&key(site, &place), cause))?;
        self.put(key(site, &BatchId(format!("{}#{}", place.0, Fingerprint::of(&content)))), &batch).await
    }

    pub(crate) async fn next_batch(&self, site: &Site, run: RunId) -> Result<Option<(BatchId, Batch)>> {
        self.first_batch(site, &format!("{run}#")).await
    }

    pub(crate) async fn next_robots_batch(
        &self,
        site: &Site,
        run: RunId,
    ) -> Result<Option<(BatchId, Batch)>> {
        self.first_batch(site, &format!("{run}#{}#", Priority::Robots as u8)).await
    }

    async fn first_batch(&self, site: &Site, prefix: &str) -> Result<Option<(BatchId, Batch)>> {
        let Some(item) = self.first_item(Table::Work, partition(site), prefix).await? else {
            return Ok(None);
        };
        Ok(self.decode(&item)?.map(|batch| (BatchId(item.key.sort), batch)))
    }

    pub(crate) async fn batch(&self, site: &Site, id: &BatchId) -> Result<Option<Batch>> {
        self.get(&key(site, id)).await
    }

    pub(crate) async fn remove_batch(&self, site: &Site, id: &BatchId) -> Result<()> {
        self.delete(&key(site, id)).await
    }

    /// Drops what earlier runs left undone. The listings will bring it up again.
    pub(crate) async fn drop_batches_before(&self, site: &Site, run: RunId) -> Result<()> {
        let range = Range { last: run.to_string(), ..Range::new(Table::Work, partition(site), "", PAGE) };
        self.all_items(range).try_for_each(|item| async move { self.delete(&item.key).await }).await
    }
}
