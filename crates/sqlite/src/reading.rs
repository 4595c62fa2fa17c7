//! Opening a store only to read it, where nothing can be written or nothing should be.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use mannerly_store::items::StoreError;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use crate::explain;
use crate::folder::{FILE, Folder, LOG, LOG_INDEX};
use crate::open::{BUSY, format_of};

const NO_LOCKS: &str = if cfg!(windows) { "win32-none" } else { "unix-none" };

/// A reader that cannot write the log's index cannot lock out a writer either, so it watches for one.
pub(crate) struct Watch {
    folder: PathBuf,
    seen: [Option<(u64, SystemTime)>; 2],
}

impl Watch {
    fn of(folder: &Path) -> Self {
        let look = |name| {
            let file = std::fs::metadata(folder.join(name)).ok().filter(|file| file.len() > 0)?;
            Some((file.len(), file.modified().ok()?))
        };
        Self { folder: folder.to_owned(), seen: [FILE, LOG].map(look) }
    }

    pub(crate) fn check(&self) -> Result<(), StoreError> {
        if Self::of(&self.folder).seen == self.seen {
            return Ok(());
        }
        Err(StoreError::Failed("another user wrote to it while it was being read; try again".into()))
    }
}

/// Leaves the file, its format and its log as they are.
pub(crate) fn open(folder: Folder<'_>) -> Result<(Connection, Option<Watch>), StoreError> {
    let (is_writable, log) = (folder.read_only_part().is_none(), folder.size_of(LOG));
    if is_writable {
        // Only a connection that may write clears away the log that it has made.
        return Ok((connect(folder, if log.is_some() { "mode=ro" } else { "mode=rw" }, "")?, None));
    }
    if log.is_some() && folder.size_of(LOG_INDEX).is_some() {
        match connect(folder, "mode=ro", "") {
            Err(StoreError::Failed(_)) => {}
            shared => return Ok((shared?, None)),
        }
    }
    let watch = Watch::of(folder.0);
    let db = match log {
        // In this mode SQLite keeps the log's index in memory.
        Some(1..) => connect(folder, &format!("mode=ro&vfs={NO_LOCKS}"), "PRAGMA locking_mode = EXCLUSIVE;"),
        _ => connect(folder, "mode=ro&immutable=1", ""),
    };
    Ok((db?, Some(watch)))
}

fn connect(folder: Folder<'_>, parameters: &str, settings: &str) -> Result<Connection, StoreError> {
    let file = folder.file();
    let path: String =
        file.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    let flags = OpenFlags::default().difference(OpenFlags::SQLITE_OPEN_CREATE);
    let db = Connection::open_with_flags(format!("file:{path}?{parameters}"), flags).map_err(|error| {
        // SQLite's own message has the encoded path, and not the cause.
        let cause = std::fs::File::open(&file).err().map_or_else(|| error.to_string(), |it| it.to_string());
        StoreError::Failed(format!("cannot read {FILE}: {cause}"))
    })?;
    db.busy_timeout(BUSY).map_err(explain)?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, parameters != "mode=rw").map_err(explain)?;
    db.execute_batch(&format!("{settings} PRAGMA query_only = ON; PRAGMA temp_store = MEMORY;"))
        .map_err(explain)?;
    format_of(&db)?;
    Ok(db)
}
