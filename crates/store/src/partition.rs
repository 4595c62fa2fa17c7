//! A partition's table and name, from which its keys and ranges are made.

use crate::fingerprint::{Fingerprint, SHARDS};
use crate::items::{IndexKey, Key, Range, Table};

/// The items that share a partition key, or the entries that share one in the index.
#[derive(Debug, Clone)]
#[doc(hidden)]
pub struct Partition {
    pub table: Table,
    pub name: String,
}

impl Partition {
    pub fn key(&self, sort: impl Into<String>) -> Key {
        Key::new(self.table, &self.name, sort)
    }

    /// The key of an item that is alone in its partition.
    pub fn only(&self) -> Key {
        self.key("-")
    }

    /// The first `limit` whose sort keys start with `prefix`.
    pub fn range(&self, prefix: &str, limit: usize) -> Range {
        Range::new(self.table, &self.name, prefix, limit)
    }

    /// An item's key in the index.
    pub fn index_key(&self, sort: impl Into<String>) -> IndexKey {
        IndexKey { partition: self.name.clone(), sort: sort.into() }
    }

    /// The part of a split list that `member` belongs in.
    pub fn shard_of(&self, member: Fingerprint) -> Self {
        self.shard(member.shard())
    }

    /// Every part of a split list.
    pub fn shards(&self) -> impl Iterator<Item = Self> {
        (0..SHARDS).map(|shard| self.shard(shard))
    }

    fn shard(&self, shard: u128) -> Self {
        Self { table: self.table, name: format!("{}#{shard}", self.name) }
    }
}

/// Declares a crate's partitions, each as a function: its arguments, its table, and the format of its name.
#[doc(hidden)]
#[macro_export]
macro_rules! partitions {
    ($($(#[$doc:meta])* $name:ident($($argument:ident: $type:ty),*) => $table:ident $($format:expr),+;)*) => {$(
        $(#[$doc])*
        pub(crate) fn $name($($argument: $type),*) -> $crate::Partition {
            $crate::Partition { table: $crate::Table::$table, name: std::fmt::format(format_args!($($format),+)) }
        }
    )*};
}
