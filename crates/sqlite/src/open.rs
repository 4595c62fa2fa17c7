//! Opening the file, and making its one table.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use mannerly_store::items::{FORMAT, StoreError};
use rusqlite::{Connection, OpenFlags, TransactionBehavior};
use tempfile::TempPath;

use crate::explain;
use crate::folder::{FILE, Folder, failed};

pub(crate) const PAGE_BYTES: i64 = 4096;

pub(crate) const BUSY: Duration = Duration::from_secs(5);

/// "MNLY", so that another program's database is never written to.
pub(crate) const APPLICATION: i32 = 0x4d4e_4c59;

const SCHEMA: &str = "
    CREATE TABLE items (
        tbl TEXT NOT NULL,
        pk TEXT NOT NULL,
        sk TEXT NOT NULL,
        revision INTEGER NOT NULL,
        format INTEGER NOT NULL,
        expires INTEGER,
        index_pk TEXT,
        index_sk TEXT,
        padding BLOB,
        body TEXT NOT NULL,
        UNIQUE (tbl, pk, sk)
    ) STRICT;
    CREATE INDEX places ON items (tbl, index_pk, index_sk, pk, sk) WHERE index_pk IS NOT NULL;
    CREATE INDEX expiries ON items (expires) WHERE expires IS NOT NULL;
";

/// The file appears whole or not at all, so an empty one is always damage.
pub(crate) fn create(folder: Folder<'_>) -> Result<(), StoreError> {
    std::fs::create_dir_all(folder.0).map_err(failed("make its folder"))?;
    let workshop = tempfile::tempdir_in(folder.0).map_err(failed("write in its folder"))?;
    let draft = TempPath::try_from_path(workshop.path().join(FILE)).map_err(failed("write in its folder"))?;
    drop(create_file(&draft)?);
    match draft.persist_noclobber(folder.file()) {
        Err(refusal) if refusal.error.kind() != ErrorKind::AlreadyExists => {
            Err(failed("make its file")(refusal.error))
        }
        _ => Ok(()),
    }
}

pub(crate) fn create_file(path: &Path) -> Result<Connection, StoreError> {
    let db = Connection::open(path).map_err(explain)?;
    let settings = format!("PRAGMA page_size = {PAGE_BYTES}; PRAGMA secure_delete = ON;");
    db.execute_batch(&format!("{settings} BEGIN; {SCHEMA} {} COMMIT;", marks())).map_err(explain)?;
    Ok(db)
}

fn marks() -> String {
    format!("PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {FORMAT};")
}

pub(crate) fn open(folder: Folder<'_>) -> Result<Connection, StoreError> {
    let flags = OpenFlags::default().difference(OpenFlags::SQLITE_OPEN_CREATE);
    let mut db = Connection::open_with_flags(folder.file(), flags).map_err(explain)?;
    db.busy_timeout(BUSY).map_err(explain)?;
    // Processes that open a new store together can be told "busy" without any wait.
    for _ in 0..50 {
        match prepare(&mut db) {
            Err(StoreError::Unavailable(_)) => std::thread::sleep(Duration::from_millis(50)),
            result => return result.map(|()| db),
        }
    }
    prepare(&mut db).map(|()| db)
}

fn prepare(db: &mut Connection) -> Result<(), StoreError> {
    let found = format_of(db)?;
    // secure_delete zeroes what is deleted. Temporary files could hold copies, so there are none.
    let settings = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
                    PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA cache_size = -16000;";
    db.execute_batch(settings).map_err(explain)?;
    // An older Mannerly would not heed what this one stores, such as a takedown's blocks, so it must refuse the file.
    if found != FORMAT {
        let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate).map_err(explain)?;
        format_of(&transaction)?;
        transaction.execute_batch(&marks()).map_err(explain)?;
        transaction.commit().map_err(explain)?;
    }
    Ok(())
}

pub(crate) fn format_of(db: &Connection) -> Result<u32, StoreError> {
    let marks = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                 FROM pragma_application_id, pragma_user_version";
    let marks: (i32, u32, u32) = db.query_row(marks, [], |row| row.try_into()).map_err(explain)?;
    match marks {
        (0, 0, 0) => Err(StoreError::Corrupt(format!("{FILE} holds no table"))),
        (APPLICATION, found, _) if found > FORMAT => Err(StoreError::Newer { found }),
        (APPLICATION, found, _) => Ok(found),
        _ => Err(StoreError::Failed(format!("{FILE} is another program's database"))),
    }
}
