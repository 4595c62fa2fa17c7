//! A store in memory that is as loose as DynamoDB: its index lags, and it drops expired items days late.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap, VecDeque};
use std::ops::Bound::Included;
use std::time::Duration;

use jiff::Timestamp;
use mannerly_crawl::items::{Condition, IndexKey, Item, Key, Range, Table, Written};

use crate::scenario::DAY;
use crate::world::EPOCH;

const INDEX_LAG: Duration = Duration::from_millis(700);
const EXPIRY_LAG: Duration = DAY.saturating_mul(2);

type Partitions<T> = [HashMap<String, BTreeMap<String, T>>; 3];

pub(crate) struct Row {
    pub(crate) item: Item,
    pub(crate) created: Duration,
    pub(crate) written: Duration,
}

#[derive(Default)]
pub(crate) struct Database {
    rows: Partitions<Box<Row>>,
    places: Partitions<Key>,
    /// Each place that a key has taken (`true`) or left, and when the index will know.
    unindexed: VecDeque<(Duration, Key, IndexKey, bool)>,
    expiries: BinaryHeap<Reverse<(Timestamp, Key)>>,
}

impl Database {
    pub(crate) fn get(&self, key: &Key) -> Option<&Item> {
        Some(&self.rows[key.table as usize].get(&key.partition)?.get(&key.sort)?.item)
    }

    /// Deletes the key if there is no `item`.
    pub(crate) fn write(
        &mut self,
        key: &Key,
        item: Option<&Item>,
        only_if: Condition,
        now: Duration,
    ) -> Written {
        let stored = self.get(key).map(|item| item.revision);
        match only_if {
            Condition::Absent if stored.is_some() => return Written::Conflict,
            Condition::Revision(revision) if stored != Some(revision) => return Written::Conflict,
            _ => {}
        }
        let old = take(&mut self.rows[key.table as usize], &key.partition, &key.sort);
        let created = old.as_ref().map_or(now, |old| old.created);
        let (left, taken) = (old.and_then(|old| old.item.place), item.and_then(|item| item.place.clone()));
        for (place, is_taken) in [(left, false), (taken, true)] {
            self.unindexed.extend(place.map(|place| (now + INDEX_LAG, key.clone(), place, is_taken)));
        }
        if let Some(item) = item {
            self.expiries.extend(item.expires.map(|expires| Reverse((expires, key.clone()))));
            let row = Box::new(Row { item: item.clone(), created, written: now });
            self.rows[key.table as usize]
                .entry(key.partition.clone())
                .or_default()
                .insert(key.sort.clone(), row);
        }
        Written::Done
    }

    pub(crate) fn range(&self, range: &Range) -> Vec<Item> {
        select(&self.rows, range).map(|(_, row)| row.item.clone()).collect()
    }

    pub(crate) fn index(&mut self, range: &Range, now: Duration) -> Vec<(String, Key)> {
        while let Some((_, key, place, is_taken)) = self.unindexed.pop_front_if(|(known, ..)| *known <= now) {
            let places = &mut self.places[key.table as usize];
            if is_taken {
                places.entry(place.partition).or_default().insert(place.sort, key);
            } else {
                take(places, &place.partition, &place.sort);
            }
        }
        select(&self.places, range).map(|(sort, key)| (sort.clone(), key.clone())).collect()
    }

    pub(crate) fn drop_expired(&mut self, now: Duration) {
        let is_overdue = |expires: Timestamp| expires + EXPIRY_LAG < EPOCH + now;
        while self.expiries.peek().is_some_and(|first| is_overdue(first.0.0))
            && let Some(Reverse((_, key))) = self.expiries.pop()
        {
            if self.get(&key).and_then(|item| item.expires).is_some_and(is_overdue) {
                self.write(&key, None, Condition::Always, now);
            }
        }
    }

    /// In no particular order.
    pub(crate) fn rows(&self, table: Table) -> impl Iterator<Item = &Row> {
        self.rows[table as usize].values().flat_map(BTreeMap::values).map(Box::as_ref)
    }
}

fn take<T>(partitions: &mut HashMap<String, BTreeMap<String, T>>, partition: &str, sort: &str) -> Option<T> {
    let values = partitions.get_mut(partition)?;
    let value = values.remove(sort);
    if values.is_empty() {
        partitions.remove(partition);
    }
    value
}

fn select<'a, T>(tables: &'a Partitions<T>, range: &'a Range) -> impl Iterator<Item = (&'a String, &'a T)> {
    let bounds = (Included(range.first.as_str()), Included(range.last.as_str()));
    let partition = tables[range.table as usize].get(&range.partition);
    partition.into_iter().flat_map(move |values| values.range::<str, _>(bounds)).take(range.limit)
}
