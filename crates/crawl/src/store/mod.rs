//! The crawl's records, written once over [`Items`] so that every database holds them alike.
//! This file turns values into items; each file beside it holds one kind of record.

pub(crate) mod agenda;
pub(crate) mod articles;
pub(crate) mod catalog;
pub(crate) mod claims;
pub(crate) mod copies;
mod failures;
pub(crate) mod frontier;
pub(crate) mod gate;
mod handovers;
mod large;
pub(crate) mod listings;
pub(crate) mod optouts;
pub(crate) mod prices;
mod queries;
pub(crate) mod reports;
pub(crate) mod requests;
pub(crate) mod robots;
pub(crate) mod runs;
mod sites;
pub(crate) mod sources;
pub(crate) mod stories;
pub(crate) mod surveys;
pub(crate) mod takedown;
pub(crate) mod tdm;

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use jiff::Timestamp;
use mannerly_rules::address_key;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use url::Url;

use crate::clock::Clock;
use crate::items::{
    Condition, FORMAT, IndexKey, Item, Items, Key, MAX_BODY_BYTES, Revision, StoreError, Written,
};

pub(crate) type Result<T> = std::result::Result<T, StoreError>;

/// The sort key of an item that is alone in its partition.
const ONLY: &str = "-";

/// A list that all sites write to is split this many ways, to spread its writes.
const SHARDS: u128 = 8;

const TRIES: u32 = 7;
const FIRST_RETRY: Duration = Duration::from_millis(100);

pub(crate) trait Record: Serialize + DeserializeOwned + Send + Sync + 'static {
    fn expires(&self) -> Option<Timestamp> {
        None
    }

    fn index_key(&self) -> Option<IndexKey> {
        None
    }

    fn holds_text(&self) -> bool {
        false
    }
}

/// Everything the crawler remembers. Any number of processes can share one.
#[derive(Clone)]
pub struct Store {
    items: Arc<dyn Items>,
    clock: Clock,
    random: Arc<Mutex<fastrand::Rng>>,
}

impl Store {
    pub fn new(items: Arc<dyn Items>, clock: Clock) -> Self {
        // RandomState is seeded by the operating system, so two machines do not draw alike.
        let seed = RandomState::new().hash_one(());
        Self { items, clock, random: Arc::new(Mutex::new(fastrand::Rng::with_seed(seed))) }
    }

    /// Makes every random choice repeatable, for a simulation. Workers on one store need seeds of their own.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { random: Arc::new(Mutex::new(fastrand::Rng::with_seed(seed))), ..self }
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    pub(crate) fn random(&self) -> u64 {
        self.random.lock().unwrap_or_else(PoisonError::into_inner).u64(..)
    }

    /// A random duration up to `most`.
    pub(crate) fn random_up_to(&self, most: Duration) -> Duration {
        most.mul_f64((self.random() % 10_001) as f64 / 10_000.0)
    }

    async fn tidy(&self) -> Result<()> {
        self.with_retry(|| self.items.tidy(self.now())).await
    }

    async fn get<T: Record>(&self, key: &Key) -> Result<Option<T>> {
        Ok(self.load(key).await?.0)
    }

    /// The record, and the condition under which nobody has written to its key since.
    async fn load<T: Record>(&self, key: &Key) -> Result<(Option<T>, Condition)> {
        match self.with_retry(|| self.items.get(key)).await? {
            Some(item) => Ok((self.decode(&item)?, Condition::Revision(item.revision))),
            None => Ok((None, Condition::Absent)),
        }
    }

    async fn put<T: Record>(&self, key: Key, record: &T) -> Result<()> {
        self.put_if(key, record, Condition::Always).await.map(drop)
    }

    /// The revision written, or `None` if the condition did not hold.
    async fn put_if<T: Record>(
        &self,
        key: Key,
        record: &T,
        condition: Condition,
    ) -> Result<Option<Revision>> {
        let item = self.encode(key, record)?;
        let won = match self.with_retry(|| self.items.put(&item, condition)).await? {
            Written::Done => true,
            // A write that is retried after its answer was lost conflicts with itself.
            Written::Conflict => {
                let stored = self.with_retry(|| self.items.get(&item.key)).await?;
                stored.is_some_and(|stored| stored.revision == item.revision)
            }
        };
        Ok(won.then_some(item.revision))
    }

    /// Stores what `change` makes of the record, unless that is `None`, and says whether it did.
    /// `change` runs again whenever someone else wrote first.
    async fn update<T: Record>(
        &self,
        key: &Key,
        mut change: impl FnMut(Option<T>) -> Option<T>,
    ) -> Result<bool> {
        loop {
            let (old, unchanged) = self.load(key).await?;
            let Some(new) = change(old) else { return Ok(false) };
            if self.put_if(key.clone(), &new, unchanged).await?.is_some() {
                return Ok(true);
            }
        }
    }

    /// Stores the record if its key is free, and says whether it was.
    async fn create<T: Record>(&self, key: Key, record: &T) -> Result<bool> {
        Ok(self.put_if(key, record, Condition::Absent).await?.is_some())
    }

    async fn delete(&self, key: &Key) -> Result<()> {
        self.delete_if(key, Condition::Always).await.map(drop)
    }

    async fn delete_if(&self, key: &Key, condition: Condition) -> Result<Written> {
        self.with_retry(|| self.items.delete(key, condition)).await
    }

    fn encode<T: Record>(&self, key: Key, record: &T) -> Result<Item> {
        let body = serde_json::to_string(record).map_err(|cause| damaged(&key, cause))?;
        if body.len() > MAX_BODY_BYTES {
            return Err(damaged(
                &key,
                format_args!("{} bytes is over the limit of {MAX_BODY_BYTES}", body.len()),
            ));
        }
        let item = Item::new(key, self.random(), body);
        Ok(Item {
            expires: record.expires(),
            place: record.index_key(),
            holds_text: record.holds_text(),
            ..item
        })
    }

    /// `None` for a record that has expired, however late the database is in dropping it.
    fn decode<T: Record>(&self, item: &Item) -> Result<Option<T>> {
        if item.format > FORMAT {
            return Err(StoreError::Newer { found: item.format });
        }
        let record: T = serde_json::from_str(&item.body).map_err(|cause| damaged(&item.key, cause))?;
        Ok(record.expires().is_none_or(|expires| expires > self.now()).then_some(record))
    }

    /// Rides out a few seconds of throttling.
    async fn with_retry<T, F: Future<Output = Result<T>>>(&self, call: impl Fn() -> F) -> Result<T> {
        for tried in 1..TRIES {
            match call().await {
                Err(StoreError::Unavailable(_)) => {
                    let pause = FIRST_RETRY * (1 << (tried - 1));
                    tokio::time::sleep(pause + self.random_up_to(pause)).await;
                }
                answer => return answer,
            }
        }
        call().await
    }
}

fn damaged(key: &Key, cause: impl std::fmt::Display) -> StoreError {
    StoreError::Damaged { key: format!("{} / {}", key.partition, key.sort), cause: cause.to_string() }
}

/// Stands in for text that is too long for a key.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Fingerprint(u128);

impl Fingerprint {
    pub(crate) fn of(text: &str) -> Self {
        Self(Sha256::digest(text).iter().take(16).fold(0, |sum, byte| sum << 8 | u128::from(*byte)))
    }

    /// The same for every way of writing one page's address.
    pub(crate) fn of_page(url: &Url) -> Self {
        Self::of(&address_key(url))
    }

    fn shard(self) -> u128 {
        self.0 % SHARDS
    }
}

impl std::fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}
