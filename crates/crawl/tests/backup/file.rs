//! Only a whole file is taken.

use std::io::Cursor;

use mannerly_crawl::backup::{self, Backup, BackupError};
use mannerly_crawl::items::{Condition, FORMAT, Item, Key, Table};
use mannerly_testkit::world::World;

use super::{back_up, quiet, records, restore, unpacked, worlds};

fn refusal(file: impl AsRef<[u8]>) -> Option<BackupError> {
    Backup::check(Cursor::new(file), &quiet).err()
}

async fn a_backup() -> Vec<u8> {
    let world = World::news("");
    world.publication("a.test", &["/1"], "").await;
    world.crawl().await;
    back_up(&world).await
}

#[tokio::test(start_paused = true)]
async fn a_file_that_is_cut_anywhere_or_has_any_bit_flipped_is_refused_or_unharmed() {
    let packed = a_backup().await;
    let (plain, mut random) = (unpacked(&packed), fastrand::Rng::with_seed(1));
    for whole in [&packed[..], plain.trim_end().as_bytes()] {
        assert!(refusal(whole).is_none());
        for length in (0..whole.len()).step_by(7).chain(whole.len() - 9..whole.len()) {
            assert!(refusal(&whole[..length]).is_some(), "cut to {length}");
        }
        for _ in 0..300 {
            let (mut flipped, at) = (whole.to_vec(), random.usize(..whole.len()));
            flipped[at] ^= 1 << random.u8(..8);
            // Some of gzip's bits, such as its time, stand for nothing in the content.
            assert!(
                refusal(&flipped).is_some() || whole == packed && unpacked(&flipped) == plain,
                "byte {at}"
            );
        }
    }
}

#[tokio::test(start_paused = true)]
async fn each_fault_is_named_and_an_editors_line_ends_are_none() {
    let plain = unpacked(&a_backup().await);
    let lines: Vec<&str> = plain.lines().collect();
    let why = |file: String| refusal(file).unwrap().to_string();
    assert!(why(String::new()).contains("not a Mannerly backup"));
    assert!(why("{\"url\":\"https://a.test/\"}\n".into()).contains("not a Mannerly backup"));
    assert!(why(format!("{{\"mannerly_backup\":{}}}", FORMAT + 1)).contains("upgrade Mannerly"));
    assert_eq!(why(lines[..3].join("\n")), "it is cut short after line 3");
    assert!(why([&lines[..1], &lines[2..]].concat().join("\n")).contains("not those that were written"));
    assert!(why(plain.repeat(2)).contains("more after the end mark"));
    assert!(why(format!("{}\n{}", lines[0], "x".repeat(3 << 20))).contains("1048576 bytes at most"));

    let [news, prices] = [World::news(""), World::prices("")];
    restore(&news, format!("\u{feff}{}\r\n\r\n", lines.join("\r\n")).as_bytes()).await;
    assert_eq!(news.kept().await, ["a.test/1"]);

    prices.crawl().await;
    let (before, mut backup) = (records(&prices).await, Backup::check(Cursor::new(&plain), &quiet).unwrap());
    assert!(matches!(backup.restore(&prices.store, &quiet).await, Err(BackupError::OtherPreset { .. })));
    assert_eq!(records(&prices).await, before);
}

#[tokio::test(start_paused = true)]
async fn a_damaged_item_is_named_and_costs_no_other() {
    let [old, new] = worlds(World::news);
    old.store.add_opt_out(&"gone.test".parse().unwrap()).await.unwrap();
    let torn = Item::new(Key::new(Table::Records, "optout#a.test", "-"), 1, "{\"domain".into());
    old.store.put_item(&torn, Condition::Always).await.unwrap();
    let mut file = Vec::new();
    let outcome = backup::write(&old.store, None, &mut file, &quiet).await.unwrap();
    assert!(outcome.damaged == 1 && outcome.damage[0].to_string().contains("optout#a.test"));
    restore(&new, &file).await;
    assert_eq!(new.store.opt_outs().await.unwrap()[0].domain.as_str(), "gone.test");
}
