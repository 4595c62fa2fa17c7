//! The SQL. Each operation is one statement, so it is atomic without a transaction.

use jiff::Timestamp;
use mannerly_store::items::{Condition, IndexKey, Item, Key, Range, Table, Written};
use rusqlite::{Connection, OptionalExtension, Result, Row, params, params_from_iter};

use crate::open::PAGE_BYTES;

const COLUMNS: &str = "sk, revision, format, expires, index_pk, index_sk, body";
const AT_KEY: &str = "tbl = ?1 AND pk = ?2 AND sk = ?3";

fn name(table: Table) -> &'static str {
    match table {
        Table::Records => "records",
        Table::Texts => "texts",
        Table::Work => "work",
    }
}

pub(crate) fn table_named(wanted: &str) -> Option<Table> {
    [Table::Records, Table::Texts, Table::Work].into_iter().find(|table| name(*table) == wanted)
}

fn item(table: Table, partition: &str, row: &Row<'_>) -> Result<Item> {
    let key = Key::new(table, partition, row.get::<_, String>(0)?);
    // A body that is not text fails where it is decoded, as one item and not as a whole range.
    let mut item = Item::new(key, row.get::<_, i64>(1)?.cast_unsigned(), row.get(6).unwrap_or_default());
    item.format = row.get(2)?;
    item.expires = row.get::<_, Option<i64>>(3)?.and_then(|second| Timestamp::from_second(second).ok());
    item.place =
        row.get::<_, Option<_>>(4)?.zip(row.get(5)?).map(|(partition, sort)| IndexKey { partition, sort });
    Ok(item)
}

fn written(rows: usize) -> Written {
    if rows == 0 { Written::Conflict } else { Written::Done }
}

pub(crate) fn get(db: &Connection, key: &Key) -> Result<Option<Item>> {
    db.prepare_cached(&format!("SELECT {COLUMNS} FROM items WHERE {AT_KEY}"))?
        .query_row(params![name(key.table), key.partition, key.sort], |row| {
            item(key.table, &key.partition, row)
        })
        .optional()
}

pub(crate) fn has(db: &Connection, key: &Key) -> Result<bool> {
    db.prepare_cached(&format!("SELECT 1 FROM items WHERE {AT_KEY}"))?.exists(params![
        name(key.table),
        key.partition,
        key.sort
    ])
}

/// SQLite's first complaint about the file. Only the thorough check compares the indexes with the rows.
pub(crate) fn first_fault(db: &Connection, is_thorough: bool) -> Result<Option<String>> {
    let sql = if is_thorough { "PRAGMA integrity_check(1)" } else { "PRAGMA quick_check(1)" };
    let verdict: String = db.query_row(sql, [], |row| row.get(0))?;
    Ok(verdict.lines().last().filter(|line| *line != "ok").map(str::to_owned))
}

pub(crate) fn put(db: &Connection, item: &Item, condition: Condition) -> Result<Written> {
    const FIELDS: &str = "revision, format, expires, index_pk, index_sk, padding, body";
    const VALUES: &str = "?4, ?5, ?6, ?7, ?8, zeroblob(?9), ?10";
    let insert =
        format!("INSERT INTO items (tbl, pk, sk, {FIELDS}) VALUES (?1, ?2, ?3, {VALUES}) ON CONFLICT DO");
    let (sql, expected) = match condition {
        Condition::Always => (format!("{insert} UPDATE SET ({FIELDS}) = ({VALUES})"), None),
        Condition::Absent => (format!("{insert} NOTHING"), None),
        Condition::Revision(revision) => (
            format!("UPDATE items SET ({FIELDS}) = ({VALUES}) WHERE {AT_KEY} AND revision = ?11"),
            Some(revision.cast_signed()),
        ),
    };
    // When SQLite moves rows between pages it can leave copies that secure_delete never wipes.
    // It moves only a row's first page or less, so that much padding keeps text out of any copy.
    let padding = if item.holds_text { PAGE_BYTES } else { 0 };
    let (key, place) = (&item.key, item.place.as_ref());
    let values = params![
        name(key.table),
        key.partition,
        key.sort,
        item.revision.cast_signed(),
        item.format,
        item.expires.map(|expires| expires.as_second()),
        place.map(|place| &place.partition),
        place.map(|place| &place.sort),
        padding,
        item.body,
        expected,
    ];
    let mut statement = db.prepare_cached(&sql)?;
    let used = statement.parameter_count();
    statement.execute(params_from_iter(&values[..used])).map(written)
}

pub(crate) fn delete(db: &Connection, key: &Key, condition: Condition) -> Result<Written> {
    let expected = match condition {
        Condition::Always => None,
        Condition::Revision(revision) => Some(revision.cast_signed()),
        Condition::Absent => {
            return Ok(if get(db, key)?.is_some() { Written::Conflict } else { Written::Done });
        }
    };
    let rows = db
        .prepare_cached(&format!("DELETE FROM items WHERE {AT_KEY} AND (?4 IS NULL OR revision = ?4)"))?
        .execute(params![name(key.table), key.partition, key.sort, expected])?;
    Ok(if expected.is_some() { written(rows) } else { Written::Done })
}

pub(crate) fn range(db: &Connection, range: &Range) -> Result<Vec<Item>> {
    let sql = format!(
        "SELECT {COLUMNS} FROM items WHERE tbl = ?1 AND pk = ?2 AND sk BETWEEN ?3 AND ?4 ORDER BY sk LIMIT ?5"
    );
    select(db, &sql, range, |row| item(range.table, &range.partition, row))
}

pub(crate) fn index(db: &Connection, range: &Range) -> Result<Vec<(String, Key)>> {
    let sql = "SELECT index_sk, pk, sk FROM items INDEXED BY places
               WHERE tbl = ?1 AND index_pk = ?2 AND index_sk BETWEEN ?3 AND ?4 ORDER BY index_sk LIMIT ?5";
    select(db, sql, range, |row| {
        Ok((row.get(0)?, Key { table: range.table, partition: row.get(1)?, sort: row.get(2)? }))
    })
}

pub(crate) fn scan(db: &Connection, table: Table, after: Option<&Key>, limit: usize) -> Result<Vec<Item>> {
    let sql = format!(
        "SELECT {COLUMNS}, pk FROM items WHERE tbl = ?1 AND (pk, sk) > (?2, ?3) ORDER BY pk, sk LIMIT ?4"
    );
    let (partition, sort) = after.map_or(("", ""), |key| (&key.partition, &key.sort));
    let values = params![name(table), partition, sort, i64::try_from(limit).unwrap_or(i64::MAX)];
    let read = |row: &Row<'_>| {
        let partition: String = row.get("pk")?;
        item(table, &partition, row).or_else(|_| {
            Ok(Item::new(Key::new(table, partition, row.get::<_, String>("sk")?), 0, String::new()))
        })
    };
    db.prepare_cached(&sql)?.query_map(values, read)?.collect()
}

fn select<T>(
    db: &Connection,
    sql: &str,
    range: &Range,
    read: impl FnMut(&Row<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    let limit = i64::try_from(range.limit).unwrap_or(i64::MAX);
    db.prepare_cached(sql)?
        .query_map(params![name(range.table), range.partition, range.first, range.last, limit], read)?
        .collect()
}

/// A few at a time, so that other processes can write in between. Says whether there were any.
pub(crate) fn drop_some_expired(db: &Connection, now: Timestamp) -> Result<bool> {
    let sql = "DELETE FROM items WHERE rowid IN (SELECT rowid FROM items WHERE expires < ?1 LIMIT 1000)";
    Ok(db.prepare_cached(sql)?.execute([now.as_second()])? > 0)
}
