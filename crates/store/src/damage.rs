//! The damage that a process has come across, so that going on past it never hides it.

use std::collections::BTreeMap;
use std::sync::{MutexGuard, PoisonError};

use crate::database::{Database, Result};
use crate::items::{Key, StoreError};

/// Ends every message about damage.
#[doc(hidden)]
pub const SEE_THE_DOCTOR: &str = "`mannerly doctor` says what can be saved";

const MAX_ITEMS: usize = 10_000;

#[derive(Debug, Clone, Default)]
#[doc(hidden)]
pub struct Damage {
    /// What is wrong with the database's own structure.
    pub structure: Option<String>,
    /// The first items that could not be decoded, each with the cause.
    pub items: BTreeMap<Key, String>,
}

impl Damage {
    /// A clause for the operator. `None` if no damage was met.
    pub fn summary(&self) -> Option<String> {
        let what = match (&self.structure, self.items.first_key_value()) {
            (Some(cause), _) => format!("{cause}, so nothing more is written to it"),
            (None, Some((Key { partition, sort, .. }, _))) => match self.items.len() {
                1 => format!("the item {partition} / {sort} cannot be read"),
                count => format!("{count} items cannot be read, such as {partition} / {sort}"),
            },
            (None, None) => return None,
        };
        Some(format!("the store is damaged: {what}; {SEE_THE_DOCTOR}"))
    }
}

impl Database {
    /// Reads a record that cannot be decoded as absent, so it is only for what never writes.
    /// [`damage`](Self::damage) says which were passed over.
    pub fn skipping_damage(self) -> Self {
        Self { skips_damage: true, ..self }
    }

    /// What this database and its clones have met.
    pub fn damage(&self) -> Damage {
        self.damage_log().clone()
    }

    pub fn note_corruption(&self, cause: &str) {
        self.damage_log().structure.get_or_insert_with(|| cause.to_owned());
    }

    pub fn note_unreadable(&self, key: &Key, cause: &str) {
        let mut damage = self.damage_log();
        if damage.items.len() < MAX_ITEMS {
            damage.items.insert(key.clone(), cause.to_owned());
        }
    }

    /// Writing to a corrupt file spreads the damage, and such a file may have lost an opt-out. No request is
    /// sent without a write, so this stops the crawl too.
    pub fn refuse_if_corrupt(&self) -> Result<()> {
        self.damage_log().structure.clone().map_or(Ok(()), |cause| Err(StoreError::Corrupt(cause)))
    }

    pub(crate) fn unreadable<T>(&self, key: &Key, cause: &str) -> Result<Option<T>> {
        self.note_unreadable(key, cause);
        if self.skips_damage {
            return Ok(None);
        }
        Err(crate::damaged(key, format_args!("{cause}. The store is damaged; {SEE_THE_DOCTOR}")))
    }

    fn damage_log(&self) -> MutexGuard<'_, Damage> {
        self.damage.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
