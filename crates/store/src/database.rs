//! Typed records over [`Items`]: JSON bodies, expiry, conditional writes and retries.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::clock::{Clock, between};
use crate::damage::Damage;
use crate::items::{
    Condition, FORMAT, IndexKey, Item, Items, Key, MAX_BODY_BYTES, Revision, StoreError, Written,
};
use crate::stamp::{LEEWAY, Stamp};

#[doc(hidden)]
pub type Result<T> = std::result::Result<T, StoreError>;

const TRIES: u32 = 7;
const FIRST_RETRY: Duration = Duration::from_millis(100);

#[doc(hidden)]
pub trait Record: Serialize + DeserializeOwned + Send + Sync + 'static {
    fn expires(&self) -> Option<Timestamp> {
        None
    }

    fn index_key(&self) -> Option<IndexKey> {
        None
    }

    fn holds_text(&self) -> bool {
        false
    }

    /// Brings a record that was stored in an older `format` up to date. It runs at each read, and writes nothing.
    fn upgrade(&mut self, _format: u32) {}
}

/// Declares a handle: a borrowed [`Database`] that has the methods for one kind of record.
#[doc(hidden)]
#[macro_export]
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[doc(hidden)]
        #[derive(Clone, Copy)]
        pub struct $name<'a> {
            pub(crate) db: &'a $crate::Database,
        }

        impl<'a> $name<'a> {
            pub fn new(db: &'a $crate::Database) -> Self {
                Self { db }
            }
        }
    };
}

/// A store of records, with its clock. Any number of processes can share one.
#[derive(Clone)]
#[doc(hidden)]
pub struct Database {
    pub(crate) items: Arc<dyn Items>,
    pub(crate) clock: Clock,
    pub(crate) random: Arc<Mutex<fastrand::Rng>>,
    pub(crate) damage: Arc<Mutex<Damage>>,
    pub(crate) skips_damage: bool,
}

impl Database {
    pub fn new(items: Arc<dyn Items>, clock: Clock) -> Self {
        // RandomState is seeded by the operating system, so two machines do not draw alike.
        let seed = RandomState::new().hash_one(());
        let random = Arc::new(Mutex::new(fastrand::Rng::with_seed(seed)));
        Self { items, clock, random, damage: Arc::default(), skips_damage: false }
    }

    /// Makes every random choice repeatable, for a simulation. Workers on one store need seeds of their own.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { random: Arc::new(Mutex::new(fastrand::Rng::with_seed(seed))), ..self }
    }

    /// The same clock, over what `layer` puts in front of these items.
    pub fn layered(&self, layer: impl FnOnce(Arc<dyn Items>) -> Arc<dyn Items>) -> Self {
        Self { items: layer(self.items.clone()), ..self.clone() }
    }

    pub fn has_free_writes(&self) -> bool {
        self.items.has_free_writes()
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    pub fn stamp(&self) -> Stamp {
        self.clock.stamp()
    }

    /// Whether a hold that is never longer than `longest` is still on. One that ends later than it can was
    /// stored before the clock was set back, and is over. For holds that may be cut short; others need a [`Stamp`].
    pub fn lasts(&self, until: Timestamp, longest: Duration) -> bool {
        let left = between(self.now(), until);
        !left.is_zero() && left <= longest + LEEWAY
    }

    pub fn random(&self) -> u64 {
        self.random.lock().unwrap_or_else(PoisonError::into_inner).u64(..)
    }

    /// A random duration up to `most`.
    pub fn random_up_to(&self, most: Duration) -> Duration {
        most.mul_f64((self.random() % 10_001) as f64 / 10_000.0)
    }

    pub async fn tidy(&self) -> Result<()> {
        self.refuse_if_corrupt()?;
        self.with_retry(|| self.items.tidy(self.now())).await
    }

    pub async fn get<T: Record>(&self, key: &Key) -> Result<Option<T>> {
        Ok(self.load(key).await?.0)
    }

    /// Whatever its format, and whether or not it has expired.
    pub async fn item(&self, key: &Key) -> Result<Option<Item>> {
        match self.with_retry(|| self.items.get(key)).await {
            Err(StoreError::Damaged { cause, .. }) => self.unreadable(key, &cause),
            found => found,
        }
    }

    /// The record, and the condition under which nobody has written to its key since.
    pub async fn load<T: Record>(&self, key: &Key) -> Result<(Option<T>, Condition)> {
        match self.item(key).await? {
            Some(item) => Ok((self.decode(&item)?, Condition::Revision(item.revision))),
            None => Ok((None, Condition::Absent)),
        }
    }

    pub async fn put<T: Record>(&self, key: Key, record: &T) -> Result<()> {
        self.put_if(key, record, Condition::Always).await.map(drop)
    }

    /// The revision written, or `None` if the condition did not hold.
    pub async fn put_if<T: Record>(
        &self,
        key: Key,
        record: &T,
        condition: Condition,
    ) -> Result<Option<Revision>> {
        let item = self.encode(key, record)?;
        let holder = self.holder_after(&item, condition).await?;
        Ok(holder.map(|holder| holder.0).filter(|revision| *revision == item.revision))
    }

    /// Tries the write. Returns the revision and the expiry of what has the key afterwards.
    async fn holder_after(
        &self,
        item: &Item,
        condition: Condition,
    ) -> Result<Option<(Revision, Option<Timestamp>)>> {
        self.refuse_if_corrupt()?;
        Ok(match self.with_retry(|| self.items.put(item, condition)).await? {
            Written::Done => Some((item.revision, item.expires)),
            // A write that is retried after its answer was lost conflicts with itself.
            Written::Conflict => self.item(&item.key).await?.map(|stored| (stored.revision, stored.expires)),
        })
    }

    /// Stores what `change` makes of the record, unless that is `None`, and says whether it did.
    /// `change` runs again whenever someone else wrote first.
    pub async fn update<T: Record>(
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

    /// Stores the record if its key is free, and says whether it was. One that has expired does not hold its key,
    /// however late the database is in dropping it.
    pub async fn create<T: Record>(&self, key: Key, record: &T) -> Result<bool> {
        let item = self.encode(key, record)?;
        let mut condition = Condition::Absent;
        // Not for ever, since a damaged item holds its key and may read as nothing.
        for _ in 0..3 {
            condition = match self.holder_after(&item, condition).await? {
                Some((revision, _)) if revision == item.revision => return Ok(true),
                // Expiries are stored in whole seconds.
                Some((revision, Some(expires))) if expires.as_second() < self.now().as_second() => {
                    Condition::Revision(revision)
                }
                Some(_) => break,
                // It was dropped in between.
                None => Condition::Absent,
            };
        }
        Ok(false)
    }

    pub async fn delete(&self, key: &Key) -> Result<()> {
        self.delete_if(key, Condition::Always).await.map(drop)
    }

    pub async fn delete_if(&self, key: &Key, condition: Condition) -> Result<Written> {
        self.refuse_if_corrupt()?;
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
    pub fn decode<T: Record>(&self, item: &Item) -> Result<Option<T>> {
        if item.format > FORMAT {
            return Err(StoreError::Newer { found: item.format });
        }
        let mut record: T = match serde_json::from_str(&item.body) {
            Ok(record) => record,
            Err(cause) => return self.unreadable(&item.key, &cause.to_string()),
        };
        if item.format < FORMAT {
            record.upgrade(item.format);
        }
        Ok(record.expires().is_none_or(|expires| expires > self.now()).then_some(record))
    }

    /// Retries with backoff, which outlasts a few seconds of throttling.
    pub(crate) async fn with_retry<T, F: Future<Output = Result<T>>>(
        &self,
        call: impl Fn() -> F,
    ) -> Result<T> {
        for tried in 1..TRIES {
            match call().await {
                Err(StoreError::Unavailable(_)) => {
                    let pause = FIRST_RETRY * (1 << (tried - 1));
                    tokio::time::sleep(pause + self.random_up_to(pause)).await;
                }
                Err(StoreError::Corrupt(cause)) => {
                    self.note_corruption(&cause);
                    return Err(StoreError::Corrupt(cause));
                }
                answer => return answer,
            }
        }
        call().await
    }
}

#[doc(hidden)]
pub fn damaged(key: &Key, cause: impl std::fmt::Display) -> StoreError {
    StoreError::Damaged { key: format!("{} / {}", key.partition, key.sort), cause: cause.to_string() }
}
