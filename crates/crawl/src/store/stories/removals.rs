//! What an app must drop from its cache. Removals are numbered without gaps, rather than timed, so
//! that no slow writer or skewed clock can slip one in behind a reader's cursor.

use futures_util::{StreamExt, TryStreamExt};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::items::{Key, Range, Table};
use crate::store::articles::ArticleId;
use crate::store::{ONLY, Record, Result, Store};

const PARTITION: &str = "removals";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RemovalReason {
    TakenDown,
    /// With everything else from its domain.
    Purged,
    /// A story that was never shown, or an article whose `unavailable_after` date has come.
    Expired,
}

/// A crash may list one removal twice.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Removal {
    /// Counts from 1.
    pub number: u64,
    pub id: ArticleId,
    pub url: Url,
    pub reason: RemovalReason,
    pub at: Timestamp,
}

impl Record for Removal {}

/// A number that is known to be taken. Later ones may be too.
#[derive(Serialize, Deserialize)]
struct Taken(u64);

impl Record for Taken {}

fn taken_key() -> Key {
    Key::new(Table::Records, "removals#taken", ONLY)
}

fn sort_key(number: u64) -> String {
    format!("{number:020}")
}

impl Store {
    /// Up to `limit` removals after the one numbered `after`, oldest first.
    pub async fn removals(&self, after: u64, limit: usize) -> Result<Vec<Removal>> {
        self.all_items(Range::new(Table::Records, PARTITION, "", limit.max(1)).after(&sort_key(after)))
            .take(limit)
            .try_filter_map(|item| std::future::ready(self.decode(&item)))
            .try_collect()
            .await
    }

    pub(in crate::store) async fn list_removal(&self, url: &Url, reason: RemovalReason) -> Result<()> {
        let mut list = self.removal_list();
        list.add(url, reason).await?;
        list.close().await
    }

    pub(in crate::store) fn removal_list(&self) -> RemovalList<'_> {
        RemovalList { store: self, last: None }
    }
}

/// Adds removals in a row, and notes the number reached only now and then.
pub(in crate::store) struct RemovalList<'a> {
    store: &'a Store,
    last: Option<u64>,
}

impl RemovalList<'_> {
    const NOTED_EVERY: u64 = 100;

    pub(in crate::store) async fn add(&mut self, url: &Url, reason: RemovalReason) -> Result<()> {
        let store = self.store;
        let last = match self.last {
            Some(last) => last,
            None => store.get(&taken_key()).await?.map_or(0, |Taken(number)| number),
        };
        let mut removal =
            Removal { number: last + 1, id: ArticleId::of(url), url: url.clone(), reason, at: store.now() };
        while !store.create(Key::new(Table::Records, PARTITION, sort_key(removal.number)), &removal).await? {
            removal.number += 1;
        }
        self.last = Some(removal.number);
        if removal.number.is_multiple_of(Self::NOTED_EVERY) { self.close().await } else { Ok(()) }
    }

    pub(in crate::store) async fn close(&self) -> Result<()> {
        match self.last {
            Some(last) => self.store.put(taken_key(), &Taken(last)).await,
            None => Ok(()),
        }
    }
}
