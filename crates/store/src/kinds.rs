//! Which type of record a partition holds, so that an item can be checked without being asked for.

use serde::de::DeserializeOwned;

use crate::items::{Key, Table};

#[doc(hidden)]
pub struct Kind {
    pub table: Table,
    /// The partition's name, or its start up to a `#`. Of two kinds that have a key, the longer stem's is right.
    pub stem: &'static str,
    /// What an operator calls them, in the plural.
    pub name: &'static str,
    /// A body must pass one of these.
    pub decoders: &'static [fn(&str) -> serde_json::Result<()>],
}

impl Kind {
    pub fn has(&self, key: &Key) -> bool {
        let rest = key.partition.strip_prefix(self.stem).filter(|_| key.table == self.table);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('#'))
    }
}

#[doc(hidden)]
pub fn decodes<T: DeserializeOwned>(body: &str) -> serde_json::Result<()> {
    serde_json::from_str::<T>(body).map(drop)
}

/// Declares a crate's `KINDS`: each one's table, the stem of its partitions, its name and its types.
#[doc(hidden)]
#[macro_export]
macro_rules! kinds {
    ($($table:ident $stem:literal, $name:literal => $($type:ty),+;)*) => {
        #[doc(hidden)]
        pub const KINDS: &[$crate::Kind] = &[$($crate::Kind {
            table: $crate::Table::$table,
            stem: $stem,
            name: $name,
            decoders: &[$($crate::decodes::<$type>),+],
        }),*];
    };
}

kinds! {
    Records "migrations", "places in a migration" => crate::migration::Progress;
    Work "parts", "parts of cached files" => crate::large::Part;
}
