//! Reading every item of a store.

use std::collections::BTreeSet;
use std::time::Duration;

use futures_util::TryStreamExt;
use jiff::Timestamp;
use mannerly_store::{Database, FORMAT, Item, Key, Result, Table};
use serde::Deserialize;

use super::kinds;

#[derive(Debug, Default)]
pub struct Examination {
    pub items: u64,
    pub unreadable: BTreeSet<Key>,
    /// The latest format, if a later release wrote some items. They are not judged.
    pub newer_format: Option<u32>,
    first_text_fetched: Option<Timestamp>,
    first_text_ends: Option<Timestamp>,
}

#[derive(Default, Deserialize)]
struct Dates {
    /// Of an unshown text.
    fetched_at: Option<Timestamp>,
    /// Of an ending, which is its publisher's `unavailable_after`.
    at: Option<Timestamp>,
}

impl Examination {
    /// What it finds is also noted in [`Database::damage`].
    pub async fn of(db: &Database) -> Result<Self> {
        let mut found = Self::default();
        for table in [Table::Records, Table::Texts, Table::Work] {
            let mut items = db.every_item(table);
            while let Some(item) = items.try_next().await? {
                found.items += 1;
                if item.format > FORMAT {
                    found.newer_format = found.newer_format.max(Some(item.format));
                } else if let Some(fault) = kinds::fault_in(&item) {
                    db.note_unreadable(&item.key, &fault.to_string());
                    found.unreadable.insert(item.key.clone());
                }
                found.note_text(&item);
            }
        }
        Ok(found)
    }

    /// When the first of the store's text must be deleted, if the policy keeps unshown text for `keep`.
    pub fn first_text_ends(&self, keep: Option<Duration>) -> Option<Timestamp> {
        let by_policy =
            self.first_text_fetched.zip(keep).and_then(|(fetched, keep)| fetched.checked_add(keep).ok());
        earlier(self.first_text_ends, by_policy)
    }

    fn note_text(&mut self, item: &Item) {
        if item.key.table == Table::Texts {
            let dates: Dates = serde_json::from_str(&item.body).unwrap_or_default();
            let ending = dates.at.filter(|_| item.key.partition.starts_with("ending#"));
            self.first_text_fetched = earlier(self.first_text_fetched, dates.fetched_at);
            self.first_text_ends = earlier(self.first_text_ends, earlier(item.expires, ending));
        }
    }
}

fn earlier(one: Option<Timestamp>, other: Option<Timestamp>) -> Option<Timestamp> {
    one.into_iter().chain(other).min()
}
