//! Copying what is left of a damaged file into a new one.
//!
//! SQLite gives up at the first bad page, so the pages are read here. Each key is stored twice, in its row and
//! in an index, and so whichever is left names what was lost.

mod log;
pub(crate) mod pages;
mod record;
mod tree;

use std::collections::BTreeSet;
use std::path::Path;

use mannerly_store::items::{Condition, FORMAT, Key, StoreError, Written};
use rusqlite::Connection;

use self::pages::Pages;
use self::tree::Tree;
use crate::folder::{Folder, failed};
use crate::{Sqlite, explain, open, statements};

/// The table and the index of its keys were made first, so these are their root pages.
const ROWS: u32 = 2;
const KEYS: u32 = 3;

/// A sound store with the rows that could be read.
#[doc(hidden)]
pub struct Salvage {
    pub items: Sqlite,
    pub lost: BTreeSet<Key>,
    /// If not, rows may have gone together with their keys.
    pub is_all_named: bool,
}

impl Salvage {
    /// Into a temporary file that has no name. The process must not have the store open.
    pub fn of(folder: Folder<'_>) -> Result<Self, StoreError> {
        let _shared = folder.share()?;
        Self::copy(&Pages::open(folder, false).map_err(failed("read the store"))?, Path::new(""))
    }

    pub(crate) fn copy(pages: &Pages, into: &Path) -> Result<Self, StoreError> {
        let db = open::create_file(into)?;
        db.execute_batch("PRAGMA journal_mode = MEMORY; PRAGMA cache_size = -32000; BEGIN")
            .map_err(explain)?;
        let (mut lost, mut saved, mut named) = (BTreeSet::new(), 0_u64, 0);
        let has_header = pages.header().is_some();
        let has_all_rows = Tree::Table.read(pages, ROWS, |record| {
            let values = record::values(record);
            let Some(item) = record::item(&values) else {
                lost.extend(record::key(&values));
                return Ok(false);
            };
            // With the header gone, only this tells that the store is not ours to rebuild.
            if item.format > FORMAT && !has_header {
                return Err(StoreError::Newer { found: item.format });
            }
            let is_new = statements::put(&db, &item, Condition::Absent).map_err(explain)? == Written::Done;
            saved += u64::from(is_new);
            Ok(is_new)
        })?;
        let has_all_keys = Tree::Index.read(pages, KEYS, |record| {
            let values = record::values(record);
            let Some(key) = record::key(&values) else { return Ok(false) };
            if holds(&db, &key)? {
                named += 1;
            } else {
                lost.insert(key);
            }
            Ok::<_, StoreError>(values.len() == 4)
        })?;
        // A row that is damaged in one place may have been read in another.
        lost.retain(|key| !holds(&db, key).unwrap_or(false));
        db.execute_batch("COMMIT").map_err(explain)?;
        Ok(Self {
            items: Sqlite::on(db),
            lost,
            is_all_named: has_all_rows || (has_all_keys && named == saved),
        })
    }
}

fn holds(db: &Connection, key: &Key) -> Result<bool, StoreError> {
    statements::has(db, key).map_err(explain)
}
