//! Opening the file, and making its one table.

use std::path::Path;
use std::time::Duration;

use mannerly_store::items::{FORMAT, StoreError};
use rusqlite::{Connection, TransactionBehavior};

use crate::explain;

pub(crate) const FILE: &str = "mannerly.db";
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

pub(crate) fn open(folder: &Path) -> Result<Connection, StoreError> {
    std::fs::create_dir_all(folder)
        .map_err(|error| StoreError::Failed(format!("cannot make its folder: {error}")))?;
    let mut db = Connection::open(folder.join(FILE)).map_err(explain)?;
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
    let settings = format!(
        "PRAGMA page_size = {PAGE_BYTES}; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
         PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA cache_size = -16000;"
    );
    db.execute_batch(&settings).map_err(explain)?;
    // An older Mannerly would not heed what this one stores, such as a takedown's blocks, so it must refuse the file.
    if found != Some(FORMAT) {
        let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate).map_err(explain)?;
        let schema = if format_of(&transaction)?.is_none() { SCHEMA } else { "" };
        let marks = format!("PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {FORMAT};");
        transaction.execute_batch(&format!("{schema}{marks}")).map_err(explain)?;
        transaction.commit().map_err(explain)?;
    }
    Ok(())
}

/// `None` while the file is still empty.
fn format_of(db: &Connection) -> Result<Option<u32>, StoreError> {
    let marks = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                 FROM pragma_application_id, pragma_user_version";
    let marks: (i32, u32, u32) = db.query_row(marks, [], |row| row.try_into()).map_err(explain)?;
    match marks {
        (0, 0, 0) => Ok(None),
        (APPLICATION, found, _) if found > FORMAT => Err(StoreError::Newer { found }),
        (APPLICATION, found, _) => Ok(Some(found)),
        _ => Err(StoreError::Failed(format!("{FILE} is another program's database"))),
    }
}
