//! Files that are damaged, cut or gone, and what is saved of them.
#![allow(clippy::unwrap_used)]

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use jiff::Timestamp;
use mannerly_sqlite::{Folder, Repair, Salvage, Sqlite};
use mannerly_store::items::{Condition, IndexKey, Item, Items, Key, StoreError, Table};

const PAGE: usize = 4096;

type Contents = BTreeMap<Key, Item>;

async fn contents(store: &Sqlite) -> Contents {
    let mut all = Contents::new();
    for table in [Table::Records, Table::Texts, Table::Work] {
        all.extend(store.scan(table, None, 9999).await.unwrap().into_iter().map(|it| (it.key.clone(), it)));
    }
    all
}

/// With long keys, bodies of several pages, and rows that have been replaced and deleted.
async fn filled(folder: &Path) -> (Sqlite, Contents) {
    let (store, mut random) = (Sqlite::open(folder).unwrap(), fastrand::Rng::with_seed(1));
    for _ in 0..500 {
        let number = random.usize(..300);
        let table = [Table::Records, Table::Texts, Table::Work][number % 3];
        let key = Key::new(table, format!("p{number}"), "s".repeat(if number % 50 == 0 { 1500 } else { 40 }));
        let length = if number % 40 == 0 { 9000 } else { random.usize(1..200) };
        let mut item = Item::new(key, random.u64(..), format!("\"{}\"", "é".repeat(length)));
        item.holds_text = number % 25 == 0;
        item.expires =
            (number % 2 == 0).then(|| Timestamp::from_second(random.i64(..0).rem_euclid(1 << 33)).unwrap());
        item.place = (number % 5 == 0).then(|| IndexKey { partition: "i".into(), sort: number.to_string() });
        if random.u8(..5) == 0 {
            store.delete(&item.key, Condition::Always).await.unwrap();
        } else {
            store.put(&item, Condition::Always).await.unwrap();
        }
    }
    let all = contents(&store).await;
    (store, all)
}

/// Checks that nothing is made up, and that all that is missing is owned up to. Returns how many are missing.
async fn missing(folder: &Path, before: &Contents, case: &str) -> (usize, bool) {
    let salvage = Salvage::of(Folder(folder)).unwrap();
    salvage.items.check_pages(true).await.unwrap();
    let mut saved = contents(&salvage.items).await;
    // SQLite has no checksums, so the end of a long body can be garbled unnoticed. It then does not decode.
    saved.retain(|key, item| item.body.ends_with('"') && !item.body.contains('\0') || item == &before[key]);
    assert!(saved.iter().all(|(key, item)| before.get(key) == Some(item)), "{case}");
    assert!(salvage.lost.iter().all(|key| before.contains_key(key) && !saved.contains_key(key)), "{case}");
    let unnamed = before.len() - contents(&salvage.items).await.len() - salvage.lost.len();
    assert!(unnamed == 0 || !salvage.is_all_named, "{case}");
    (before.len() - saved.len(), salvage.is_all_named)
}

#[tokio::test]
async fn any_one_bad_page_costs_only_its_own_rows_and_each_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let before = filled(folder.path()).await.1;
    let (file, mut random) = (Folder(folder.path()).file(), fastrand::Rng::with_seed(2));
    let sound = fs::read(&file).unwrap();
    assert_eq!([sound[PAGE], sound[2 * PAGE]], [5, 2], "both trees have interior pages");
    for (number, page) in sound.chunks(PAGE).enumerate() {
        let mut bytes = sound.clone();
        let bad = &mut bytes[number * PAGE..][..PAGE];
        if random.bool() {
            bad.fill(0)
        } else {
            random.fill(bad)
        }
        fs::write(&file, bytes).unwrap();
        let most = match page[0] {
            13 => usize::from(page[4]),
            0 => 1,
            _ => 0,
        };
        let (count, is_all_named) = missing(folder.path(), &before, &format!("page {number}")).await;
        assert!(count <= most && is_all_named, "page {number} cost {count}");
    }
}

#[tokio::test]
async fn a_cut_file_is_never_taken_for_sound_or_new_and_what_is_left_is_saved() {
    let folder = tempfile::tempdir().unwrap();
    let before = filled(folder.path()).await.1;
    let file = Folder(folder.path()).file();
    let (sound, mut lost_before) = (fs::read(&file).unwrap(), 0);
    for length in [sound.len() - 1, sound.len() / PAGE / 2 * PAGE, 8 * PAGE + 9, PAGE, 100, 1, 0] {
        fs::write(&file, &sound[..length]).unwrap();
        assert!(matches!(Sqlite::open(folder.path()), Err(StoreError::Corrupt(_))), "{length}");
        assert_eq!(fs::read(&file).unwrap(), &sound[..length]);
        let lost = missing(folder.path(), &before, &format!("{length} bytes")).await.0;
        assert!(lost >= lost_before && (lost < before.len() || length <= PAGE), "{length}");
        lost_before = lost;
    }
    fs::remove_file(&file).unwrap();
    assert!(
        Sqlite::exists(folder.path()) && matches!(Sqlite::open(folder.path()), Err(StoreError::Corrupt(_)))
    );
}

#[tokio::test]
async fn garbled_bytes_never_stop_a_salvage() {
    let folder = tempfile::tempdir().unwrap();
    filled(folder.path()).await;
    let (file, mut random) = (Folder(folder.path()).file(), fastrand::Rng::with_seed(3));
    let sound = fs::read(&file).unwrap();
    for _ in 0..40 {
        let mut bytes = sound.clone();
        for _ in 0..100 {
            let within = if random.bool() { 24 } else { PAGE };
            bytes[random.usize(1..sound.len() / PAGE) * PAGE + random.usize(..within)] = random.u8(..);
        }
        fs::write(&file, bytes).unwrap();
        Salvage::of(Folder(folder.path())).unwrap().items.check_pages(true).await.unwrap();
    }
}

#[tokio::test]
async fn the_log_of_a_killed_process_is_read_up_to_its_last_whole_write() {
    let (folder, copy) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (store, before) = filled(folder.path()).await;
    store.tidy(Timestamp::MIN).await.unwrap();
    let [first, torn] =
        ["first", "torn"].map(|name| Item::new(Key::new(Table::Records, name, "-"), 1, "1".into()));
    for item in [&first, &torn] {
        store.put(item, Condition::Always).await.unwrap();
    }
    let [mut file, mut log] =
        ["mannerly.db", "mannerly.db-wal"].map(|name| fs::read(folder.path().join(name)).unwrap());
    file[..PAGE].fill(0);
    *log.last_mut().unwrap() ^= 1;
    fs::write(copy.path().join("mannerly.db"), file).unwrap();
    fs::write(copy.path().join("mannerly.db-wal"), log).unwrap();
    let mut saved = contents(&Salvage::of(Folder(copy.path())).unwrap().items).await;
    assert_eq!(saved.remove(&first.key), Some(first));
    assert_eq!(saved, before);
}

#[tokio::test]
async fn a_repair_has_the_store_to_itself_and_the_original_goes_on_time() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = Folder(temporary.path());
    let (store, before) = filled(folder.0).await;
    assert!(Repair::begin(folder).err().unwrap().to_string().contains("in use"));
    drop(store);
    let (repair, _) = Repair::begin(folder).unwrap();
    assert!(Sqlite::open(folder.0).err().unwrap().to_string().contains("being repaired"));
    let until = Timestamp::from_second(-9).unwrap();
    let original = repair.finish(until).unwrap().unwrap();
    assert_eq!(folder.originals(), [(original.clone(), until)]);

    let store = Sqlite::open(folder.0).unwrap();
    store.tidy(Timestamp::from_second(-10).unwrap()).await.unwrap();
    assert!(original.join("mannerly.db").exists());
    store.tidy(until).await.unwrap();
    assert!(!original.exists());
    assert_eq!(contents(&store).await, before);
}
