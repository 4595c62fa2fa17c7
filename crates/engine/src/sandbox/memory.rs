//! Items that last as long as a sandbox.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use jiff::Timestamp;
use mannerly_store::{Condition, Item, Items, Key, Range, Result, Written};

#[derive(Default)]
pub(super) struct Memory(Mutex<BTreeMap<Key, Item>>);

impl Memory {
    fn items(&self) -> MutexGuard<'_, BTreeMap<Key, Item>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self, key: &Key, item: Option<&Item>, condition: Condition) -> Written {
        let mut items = self.items();
        let now = items.get(key).map_or(Condition::Absent, |stored| Condition::Revision(stored.revision));
        if condition != Condition::Always && condition != now {
            return Written::Conflict;
        }
        match item {
            Some(item) => items.insert(key.clone(), item.clone()),
            None => items.remove(key),
        };
        Written::Done
    }
}

#[async_trait]
impl Items for Memory {
    async fn get(&self, key: &Key) -> Result<Option<Item>> {
        Ok(self.items().get(key).cloned())
    }

    async fn put(&self, item: &Item, condition: Condition) -> Result<Written> {
        Ok(self.write(&item.key, Some(item), condition))
    }

    async fn delete(&self, key: &Key, condition: Condition) -> Result<Written> {
        Ok(self.write(key, None, condition))
    }

    async fn range(&self, range: &Range) -> Result<Vec<Item>> {
        let key = |sort: &String| Key::new(range.table, &range.partition, sort);
        let last = key(&range.last);
        let items = self.items();
        let found = items.range(key(&range.first)..).take_while(|(key, _)| **key <= last);
        Ok(found.take(range.limit).map(|(_, item)| item.clone()).collect())
    }

    async fn index(&self, range: &Range) -> Result<Vec<(String, Key)>> {
        let entry = |item: &Item| {
            let place = item.place.as_ref().filter(|it| it.partition == range.partition)?;
            let is_in = item.key.table == range.table && (&range.first..=&range.last).contains(&&place.sort);
            is_in.then(|| (place.sort.clone(), item.key.clone()))
        };
        let mut entries: Vec<_> = self.items().values().filter_map(entry).collect();
        entries.sort();
        entries.truncate(range.limit);
        Ok(entries)
    }

    async fn tidy(&self, _now: Timestamp) -> Result<()> {
        Ok(())
    }
}
