//! The store on one machine: one SQLite file, which any number of processes can share.

#![warn(missing_docs)]

mod open;
mod statements;
mod wiping;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use mannerly_store::items::{Condition, Item, Items, Key, Range, StoreError, Table, Written};
use rusqlite::{Connection, ErrorCode};
use tokio::sync::Mutex;

use self::wiping::Wiper;

/// The store's database in one SQLite file, over one connection.
pub struct Sqlite {
    connection: Arc<Mutex<Connection>>,
    wiper: Arc<Wiper>,
}

impl Sqlite {
    /// Opens the store in `folder`, making both if need be.
    pub fn open(folder: &Path) -> Result<Self, StoreError> {
        Ok(Self { connection: Arc::new(Mutex::new(open::open(folder)?)), wiper: Arc::default() })
    }

    /// Whether `folder` holds a store.
    pub fn exists(folder: &Path) -> bool {
        folder.join(open::FILE).exists()
    }

    /// Callers queue for the connection before taking a thread, so hundreds of turns need only one.
    async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let connection = self.connection.clone().lock_owned().await;
        let result = tokio::task::spawn_blocking(move || work(&connection)).await;
        result.map_err(|error| StoreError::Failed(error.to_string()))?.map_err(explain)
    }

    /// Runs inline, since work on one row takes less time than waking a thread. It moves to a thread only if
    /// another process holds the lock.
    async fn at_once<T: Send + 'static>(
        &self,
        work: impl Fn(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let connection = self.connection.lock().await;
        let result = connection.busy_timeout(Duration::ZERO).and_then(|()| work(&connection));
        connection.busy_timeout(open::BUSY).map_err(explain)?;
        drop(connection);
        match result.map_err(explain) {
            Err(StoreError::Unavailable(_)) => self.with(work).await,
            result => result,
        }
    }
}

#[async_trait]
impl Items for Sqlite {
    async fn get(&self, key: &Key) -> Result<Option<Item>, StoreError> {
        let key = key.clone();
        self.at_once(move |db| statements::get(db, &key)).await
    }

    async fn put(&self, item: &Item, condition: Condition) -> Result<Written, StoreError> {
        let item = item.clone();
        self.at_once(move |db| statements::put(db, &item, condition)).await
    }

    async fn delete(&self, key: &Key, condition: Condition) -> Result<Written, StoreError> {
        let key = key.clone();
        self.at_once(move |db| statements::delete(db, &key, condition)).await
    }

    async fn range(&self, range: &Range) -> Result<Vec<Item>, StoreError> {
        let range = range.clone();
        self.with(move |db| statements::range(db, &range)).await
    }

    async fn index(&self, range: &Range) -> Result<Vec<(String, Key)>, StoreError> {
        let range = range.clone();
        self.with(move |db| statements::index(db, &range)).await
    }

    async fn scan(&self, table: Table, after: Option<&Key>, limit: usize) -> Result<Vec<Item>, StoreError> {
        let after = after.cloned();
        self.with(move |db| statements::scan(db, table, after.as_ref(), limit)).await
    }

    async fn tidy(&self, now: Timestamp) -> Result<(), StoreError> {
        while self.with(move |db| statements::drop_some_expired(db, now)).await? {}
        let wiper = self.wiper.clone();
        self.with(move |db| wiper.wipe(db)).await
    }
}

fn explain(error: rusqlite::Error) -> StoreError {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            StoreError::Unavailable(error.to_string())
        }
        _ => StoreError::Failed(error.to_string()),
    }
}
