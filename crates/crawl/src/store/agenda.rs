//! The sites that have work left, each with the time when it is next due for a turn.

use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt};
use jiff::Timestamp;
use mannerly_rules::Site;
use serde::{Deserialize, Serialize};

use super::queries::READS_AT_ONCE;
use super::{Fingerprint, Record, Result, SHARDS, Store};
use crate::clock::sortable;
use crate::items::{IndexKey, Key, Table, Written};

const INDEX: &str = "due";

/// Changes whenever a site is given work, so a turn can tell that some came in behind its back.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct WakeToken(u64);

#[derive(Serialize, Deserialize)]
struct Entry {
    site: Site,
    due: Timestamp,
    #[serde(rename = "call")]
    token: WakeToken,
}

impl Record for Entry {
    fn index_key(&self) -> Option<IndexKey> {
        let shard = Fingerprint::of(self.site.as_str()).shard();
        Some(IndexKey {
            partition: format!("{INDEX}#{shard}"),
            sort: format!("{} {}", sortable(self.due), self.site),
        })
    }
}

fn partition(shard: u128) -> String {
    format!("agenda#{shard}")
}

fn key(site: &Site) -> Key {
    Key::new(Table::Work, partition(Fingerprint::of(site.as_str()).shard()), site.as_str())
}

impl Store {
    /// How many sites have work left.
    pub async fn sites_with_work(&self) -> Result<usize> {
        Ok(self.sites_on_agenda().await?.len())
    }

    pub(crate) async fn sites_on_agenda(&self) -> Result<Vec<Site>> {
        let mut sites = Vec::new();
        for shard in 0..SHARDS {
            let entries: Vec<Entry> = self.all(Table::Work, partition(shard), "").try_collect().await?;
            sites.extend(entries.into_iter().map(|entry| entry.site));
        }
        Ok(sites)
    }

    /// Makes the site due now. Its work must be stored first.
    pub(crate) async fn wake(&self, site: &Site) -> Result<()> {
        self.put(key(site), &Entry { site: site.clone(), due: self.now(), token: WakeToken(self.random()) })
            .await
    }

    /// `None` if the site is not on the agenda.
    pub(crate) async fn wake_token(&self, site: &Site) -> Result<Option<WakeToken>> {
        Ok(self.get::<Entry>(&key(site)).await?.map(|entry| entry.token))
    }

    /// Takes up to `limit` due sites, longest due first, and makes each due again in `lease`.
    /// Passes over a site for which `passed_over` is true of its name.
    pub(crate) async fn claim_due(
        &self,
        limit: usize,
        lease: Duration,
        passed_over: impl Fn(&str) -> bool + Send + Sync,
    ) -> Result<Vec<Site>> {
        let now = self.now();
        self.indexed(Table::Work, INDEX, &sortable(now))
            .try_filter(|key| std::future::ready(!passed_over(&key.sort)))
            .take(limit)
            .map_ok(|key| async move {
                // The index may lag, so the entry itself decides.
                let (entry, unchanged) = self.load::<Entry>(&key).await?;
                let Some(entry) = entry.filter(|entry| entry.due <= now) else { return Ok(None) };
                let claimed = Entry { due: now + lease, ..entry };
                Ok(self.put_if(key, &claimed, unchanged).await?.map(|_| claimed.site))
            })
            .try_buffered(READS_AT_ONCE)
            .try_filter_map(|site| std::future::ready(Ok(site)))
            .boxed()
            .try_collect()
            .await
    }

    /// After a turn that began with the token `seen`: makes the site due at `due`, or takes it off the agenda.
    /// If it was woken again meanwhile, it is due now instead.
    pub(crate) async fn reschedule(
        &self,
        site: &Site,
        seen: WakeToken,
        due: Option<Timestamp>,
    ) -> Result<()> {
        let key = key(site);
        loop {
            let (Some(entry), unchanged) = self.load::<Entry>(&key).await? else { return Ok(()) };
            let written = match if entry.token == seen { due } else { Some(self.now()) } {
                Some(due) => self.put_if(key.clone(), &Entry { due, ..entry }, unchanged).await?.is_some(),
                None => self.delete_if(&key, unchanged).await? == Written::Done,
            };
            if written {
                return Ok(());
            }
        }
    }

    pub(crate) async fn agenda_is_empty(&self) -> Result<bool> {
        // Twice, since work can pass from a shard not yet read to one already read.
        for shard in (0..SHARDS).chain(0..SHARDS) {
            if self.first_item(Table::Work, partition(shard), "").await?.is_some() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
