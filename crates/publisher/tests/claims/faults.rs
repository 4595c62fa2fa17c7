//! A store that stops answering at a chosen write, as when its worker is killed there.

use std::sync::atomic::{AtomicI64, Ordering};

use async_trait::async_trait;
use jiff::Timestamp;
use mannerly_crawl::StoreError;
use mannerly_crawl::items::{Condition, Item, Items, Key, Range, Table, Written};
use mannerly_sqlite::Sqlite;
use tokio::sync::Notify;

pub(crate) struct Faulty {
    items: Sqlite,
    writes_left: AtomicI64,
    stalled: Notify,
}

impl Faulty {
    pub(crate) fn new(items: Sqlite) -> Self {
        Self { items, writes_left: AtomicI64::new(-1), stalled: Notify::new() }
    }

    /// The write after this many never ends. The ones after it work.
    pub(crate) fn stall_after(&self, writes: i64) {
        self.writes_left.store(writes, Ordering::SeqCst);
    }

    /// Drops `work` after this many writes, and says whether it was finished by then.
    pub(crate) async fn crash_after(&self, writes: i64, work: impl Future) -> bool {
        self.stall_after(writes);
        let is_finished = tokio::select! { _ = work => true, () = self.stalled.notified() => false };
        self.stall_after(-1);
        is_finished
    }

    async fn write(&self) {
        if self.writes_left.fetch_sub(1, Ordering::SeqCst) == 0 {
            self.stalled.notify_one();
            std::future::pending::<()>().await;
        }
    }
}

#[async_trait]
impl Items for Faulty {
    async fn get(&self, key: &Key) -> Result<Option<Item>, StoreError> {
        self.items.get(key).await
    }

    async fn put(&self, item: &Item, condition: Condition) -> Result<Written, StoreError> {
        self.write().await;
        self.items.put(item, condition).await
    }

    async fn delete(&self, key: &Key, condition: Condition) -> Result<Written, StoreError> {
        self.write().await;
        self.items.delete(key, condition).await
    }

    async fn range(&self, range: &Range) -> Result<Vec<Item>, StoreError> {
        self.items.range(range).await
    }

    async fn index(&self, range: &Range) -> Result<Vec<(String, Key)>, StoreError> {
        self.items.index(range).await
    }

    async fn scan(&self, table: Table, after: Option<&Key>, limit: usize) -> Result<Vec<Item>, StoreError> {
        self.items.scan(table, after, limit).await
    }

    async fn tidy(&self, now: Timestamp) -> Result<(), StoreError> {
        self.items.tidy(now).await
    }
}
