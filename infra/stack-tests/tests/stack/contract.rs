use mannerly_crawl::items::{Condition, Items, Table};
use serde_json::Value;

use crate::harness::{Bot, TestStack};

#[tokio::test]
async fn the_templates_tables_keep_the_contract() {
    mannerly_crawl::contract::check(&TestStack::deploy(&[]).await.aws.items().unwrap()).await;
}

#[tokio::test]
async fn the_scheduler_rebuilds_an_index_of_format_1_and_status_shows_it() {
    let bot = Bot::news(&[], 1, 2).await;
    bot.crawl().await;
    let items = bot.stack.aws.items().unwrap();
    let stored = async |prefix: &str| {
        let all = items.scan(Table::Records, None, 1000).await.unwrap();
        all.into_iter().filter(|item| item.key.partition.starts_with(prefix)).collect::<Vec<_>>()
    };
    for mut entry in stored("hosted#").await {
        (entry.format, entry.body) = (1, "{}".to_owned());
        items.put(&entry, Condition::Always).await.unwrap();
    }
    for progress in stored("migrations").await {
        items.delete(&progress.key, Condition::Always).await.unwrap();
    }
    bot.stack.tick().await;
    let status = bot.stack.run(&["status"]).await;
    assert!(status.contains("rebuilding the index that takedowns search. It begins in"), "{status}");

    for mut progress in stored("migrations").await {
        let mut body: Value = serde_json::from_str(&progress.body).unwrap();
        body["migration"]["begins_at"] = "2020-01-01T00:00:00Z".into();
        progress.body = body.to_string();
        items.put(&progress, Condition::Always).await.unwrap();
    }
    bot.stack.tick().await;
    assert_eq!(stored("hosted#").await.iter().filter(|entry| entry.body.contains("identity")).count(), 2);
    assert!(!bot.stack.run(&["status"]).await.contains("rebuilding"));
}
