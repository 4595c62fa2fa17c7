//! Emptying the write-ahead log, which holds old versions of pages, deleted text included.
//! A program that is reading the file needs those pages, and may go on for hours.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use rusqlite::{Connection, Result};

use crate::open::{APPLICATION, BUSY};

/// Our own processes read for far less. Writers queue behind a checkpoint that waits, so it waits in steps.
const STEP: Duration = Duration::from_millis(50);
const STEPS: u32 = 10;

#[derive(Default)]
pub(crate) struct Wiper {
    /// The last try failed, and the operator has been told.
    is_held_up: AtomicBool,
    /// How many of this connection's changes had been synced to disk at the last sync.
    synced_changes: AtomicU64,
}

impl Wiper {
    /// Leaves the log for the next call if a reader is in the way. Finished writes reach the disk regardless.
    pub(crate) fn wipe(&self, db: &Connection) -> Result<()> {
        let was_held_up = self.is_held_up.load(Relaxed);
        let (step, steps) = if was_held_up { (Duration::ZERO, 1) } else { (STEP, STEPS) };
        db.busy_timeout(step)?;
        let emptied = empty_the_log(db, step, steps);
        db.busy_timeout(BUSY)?;
        let is_held_up = !emptied?;
        if is_held_up && self.synced_changes.load(Relaxed) != db.total_changes() {
            sync_the_log(db)?;
        }
        self.synced_changes.store(db.total_changes(), Relaxed);
        self.is_held_up.store(is_held_up, Relaxed);
        if is_held_up && !was_held_up {
            tracing::warn!(
                "another program is using the store, so deleted text cannot be wiped from the disk yet. It is no \
                 longer served, and `serve` or the next `crawl` wipes it once that program is done"
            );
        }
        Ok(())
    }
}

/// Says whether it was emptied.
fn empty_the_log(db: &Connection, step: Duration, steps: u32) -> Result<bool> {
    for tried in 1..=steps {
        let is_busy: bool = db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
        if !is_busy {
            return Ok(true);
        }
        // Another process's checkpoint makes this one fail without any wait.
        if tried < steps {
            std::thread::sleep(step);
        }
    }
    Ok(false)
}

/// Only a checkpoint or a commit in FULL mode syncs the log, so this commits a value that is there already.
fn sync_the_log(db: &Connection) -> Result<()> {
    db.pragma_update(None, "synchronous", "FULL")?;
    let written = db.pragma_update(None, "application_id", APPLICATION);
    db.pragma_update(None, "synchronous", "NORMAL").and(written)
}
