//! What `backup` and `restore` do to files and folders.

use std::os::unix::fs::PermissionsExt;

use mannerly_crawl::items::{Condition, Item, Items, Key, Table};
use mannerly_sqlite::Sqlite;

use crate::crawl::operator::Operator;

#[tokio::test]
async fn a_backup_is_private_replaces_only_a_backup_and_a_bad_one_makes_no_store() {
    let operator = Operator::new("news", "");
    assert!(operator.fail(&["backup", "bot.gz"]).await.contains("nothing to back up"));
    operator.run(&["optout", "add", "gone.test"]).await;
    for name in [
        "mannerly.toml",
        "mannerly-data/mannerly.db",
        "mannerly-data/mannerly.db-wal",
        "mannerly-data",
        "no/bot.gz",
        "-",
    ] {
        assert!(operator.fail(&["backup", name]).await.contains("cannot write a backup"), "{name}");
    }
    for _ in 0..2 {
        assert!(operator.run(&["backup", "bot.gz"]).await.contains("opt-outs"));
    }
    assert_eq!(operator.path("bot.gz").metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let whole = std::fs::read(operator.path("bot.gz")).unwrap();
    operator.write("cut.gz", &whole[..whole.len() - 4]);
    operator.write(
        "shop.toml",
        std::fs::read_to_string(operator.path("mannerly.toml")).unwrap().replace("news", "prices"),
    );
    for (file, config, why) in [
        ("cut.gz", "mannerly.toml", "cut short"),
        ("mannerly.toml", "mannerly.toml", "not a Mannerly backup"),
        ("bot.gz", "shop.toml", "of a news bot"),
    ] {
        let error = operator.fail(&["--data", "new", "--config", config, "restore", file]).await;
        assert!(error.contains(why) && !operator.path("new").exists(), "{error}");
    }
    operator.run(&["--data", "new", "restore", "bot.gz"]).await;
    assert!(operator.run(&["--data", "new", "optout", "list"]).await.contains("gone.test"));
}

#[tokio::test]
async fn the_backup_of_a_damaged_store_leaves_the_earlier_one_alone() {
    let operator = Operator::new("news", "");
    operator.run(&["optout", "add", "gone.test", "other.test"]).await;
    operator.run(&["backup", "bot.gz"]).await;
    let whole = std::fs::read(operator.path("bot.gz")).unwrap();
    let torn = Item::new(Key::new(Table::Records, "optout#gone.test", "-"), 1, "{\"domain".into());
    Sqlite::open(&operator.path("mannerly-data")).unwrap().put(&torn, Condition::Always).await.unwrap();

    assert!(operator.fail(&["backup", "bot.gz"]).await.contains("optout#gone.test"));
    assert_eq!(std::fs::read(operator.path("bot.gz")).unwrap(), whole);
    operator.run(&["--data", "new", "restore", "bot.gz.partial"]).await;
    assert!(operator.run(&["--data", "new", "optout", "list"]).await.contains("other.test"));
}
