#![allow(clippy::unwrap_used)]

use jiff::Timestamp;
use mannerly_sqlite::Sqlite;
use mannerly_store::contract;
use mannerly_store::items::{Condition, FORMAT, Item, Items, Key, Table};

#[tokio::test]
async fn it_keeps_the_contract() {
    let folder = tempfile::tempdir().unwrap();
    contract::check(&Sqlite::open(folder.path()).unwrap()).await;
}

#[test]
fn a_newer_or_foreign_file_is_refused_and_left_alone() {
    let newer = format!("PRAGMA user_version = {}", FORMAT + 1);
    for (change, cause) in
        [(newer.as_str(), "upgrade Mannerly"), ("PRAGMA application_id = 7", "another program's")]
    {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("mannerly.db");
        drop(Sqlite::open(folder.path()).unwrap());
        rusqlite::Connection::open(&file).unwrap().execute_batch(change).unwrap();
        let before = std::fs::read(&file).unwrap();
        let error = Sqlite::open(folder.path()).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(std::fs::read(&file).unwrap(), before);
    }
}

#[test]
fn an_older_file_is_marked_so_that_the_version_which_wrote_it_refuses_it() {
    let folder = tempfile::tempdir().unwrap();
    drop(Sqlite::open(folder.path()).unwrap());
    let db = rusqlite::Connection::open(folder.path().join("mannerly.db")).unwrap();
    db.execute_batch("PRAGMA user_version = 1").unwrap();
    drop(Sqlite::open(folder.path()).unwrap());
    assert_eq!(db.query_row("PRAGMA user_version", [], |row| row.get(0)), Ok(FORMAT));
}

#[test]
fn many_can_open_a_new_store_at_once() {
    let folder = tempfile::tempdir().unwrap();
    std::thread::scope(|scope| {
        let openers: Vec<_> = (0..8).map(|_| scope.spawn(|| Sqlite::open(folder.path()).map(drop))).collect();
        openers.into_iter().for_each(|opener| opener.join().unwrap().unwrap());
    });
}

/// Deleting in a random order makes SQLite move the remaining rows between pages.
#[tokio::test]
async fn deleted_text_leaves_no_copy_however_its_row_has_moved() {
    let folder = tempfile::tempdir().unwrap();
    let (store, _another_process) =
        (Sqlite::open(folder.path()).unwrap(), Sqlite::open(folder.path()).unwrap());
    let mut random = fastrand::Rng::with_seed(7);
    let mut keys: Vec<Key> =
        (0..3000).map(|number| Key::new(Table::Texts, format!("item{number}"), "-")).collect();
    for key in &keys {
        let mut item = Item::new(key.clone(), 1, "private ".repeat(random.usize(1..200)));
        item.holds_text = true;
        store.put(&item, Condition::Always).await.unwrap();
        let lasting =
            Item::new(Key { table: Table::Records, ..key.clone() }, 1, "x".repeat(random.usize(1..300)));
        store.put(&lasting, Condition::Always).await.unwrap();
    }
    let copies = || {
        let files = std::fs::read_dir(folder.path())
            .unwrap()
            .map(|file| std::fs::read(file.unwrap().path()).unwrap());
        files.map(|bytes| String::from_utf8_lossy(&bytes).matches("private").count()).sum::<usize>()
    };
    assert!(copies() > 0);
    random.shuffle(&mut keys);
    for key in &keys {
        store.delete(key, Condition::Always).await.unwrap();
    }
    store.tidy(Timestamp::UNIX_EPOCH).await.unwrap();
    assert_eq!(copies(), 0);
}

#[tokio::test]
async fn a_reader_holds_up_the_wiping_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let store = Sqlite::open(folder.path()).unwrap();
    let mut item = Item::new(Key::new(Table::Texts, "article", "-"), 1, "private".to_owned());
    item.holds_text = true;
    store.put(&item, Condition::Always).await.unwrap();
    let reader = rusqlite::Connection::open(folder.path().join("mannerly.db")).unwrap();
    reader.execute_batch("BEGIN; SELECT count(*) FROM items").unwrap();
    let on_disk = || {
        let mut files = std::fs::read_dir(folder.path()).unwrap();
        files.any(|file| {
            String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap()).contains("private")
        })
    };

    store.delete(&item.key, Condition::Always).await.unwrap();
    store.tidy(Timestamp::UNIX_EPOCH).await.unwrap();
    assert!(on_disk() && store.get(&item.key).await.unwrap().is_none());
    reader.execute_batch("COMMIT").unwrap();
    store.tidy(Timestamp::UNIX_EPOCH).await.unwrap();
    assert!(!on_disk());
}

#[tokio::test]
async fn a_scan_gets_past_a_damaged_item() {
    let folder = tempfile::tempdir().unwrap();
    let sqlite = Sqlite::open(folder.path()).unwrap();
    for sort in ["a", "b"] {
        let item = Item::new(Key::new(Table::Records, "p", sort), 1, "{}".to_owned());
        sqlite.put(&item, Condition::Always).await.unwrap();
    }
    let raw = rusqlite::Connection::open(folder.path().join("mannerly.db")).unwrap();
    raw.execute("UPDATE items SET body = CAST(x'ff' AS TEXT) WHERE sk = 'a'", []).unwrap();
    let found = sqlite.scan(Table::Records, None, 9).await.unwrap();
    assert_eq!(
        Vec::from_iter(found.iter().map(|item| (&*item.key.sort, &*item.body))),
        [("a", ""), ("b", "{}")]
    );
}
