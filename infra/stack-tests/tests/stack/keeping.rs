//! What is at rest afterwards, and for how long.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::harness::{Bot, Fault, MARKUP, PROSE, Proxy, eventually, infra_stack, stdout};

#[tokio::test]
async fn unshown_text_is_in_one_table_with_its_ttl_and_shown_text_has_none() {
    let bot = Bot::news(&[], 1, 2).await;
    bot.crawl().await;
    bot.kept_its_promises(0).await;
    assert_eq!(bot.stack.holders_of(PROSE).await, ["Texts"]);

    bot.stack.run(&["articles", "mark-shown", &bot.sites[0].pages[0]]).await;
    let dump = bot.stack.dump().await;
    let only_text_in = |table: &str| {
        let items: Vec<_> = dump[table].lines().filter(|item| item.contains(PROSE)).collect();
        assert_eq!(items.len(), 1, "{table}");
        serde_json::from_str::<Value>(items[0]).unwrap()
    };
    assert_eq!(only_text_in("Records").get("expires"), None);
    let unshown = only_text_in("Texts");
    // The dump unpacks a compressed body.
    let body: Value = serde_json::from_str(unshown["body"]["B"].as_str().unwrap()).unwrap();
    let fetched_at: Timestamp = body["fetched_at"].as_str().unwrap().parse().unwrap();
    assert_eq!(unshown["expires"]["N"], (fetched_at.as_second() + 90 * 24 * 60 * 60).to_string());
}

#[tokio::test]
async fn an_article_is_kept_if_the_sweep_takes_its_text_while_it_is_being_marked_shown() {
    let bot = Bot::news(&[], 1, 2).await;
    bot.crawl().await;
    let (shown, swept) = (&bot.sites[0].pages[0], CancellationToken::new());
    let held = swept.clone();
    let proxy = Proxy::start(move |call| (call == "PutItem").then(|| Fault::HoldUntil(held.clone()))).await;

    let (route, command) = ([("AWS_ENDPOINT_URL_DYNAMODB", &*proxy.url)], ["articles", "mark-shown", shown]);
    let sweep = async {
        eventually("the text is read and not yet written", async || proxy.faults() > 0).await;
        bot.push_policy("keep.unshown = '1s'").await;
        sleep(Duration::from_secs(1)).await;
        bot.stack.tick().await;
        assert_eq!(bot.stack.holders_of(PROSE).await, [""; 0]);
        swept.cancel();
    };
    stdout(tokio::join!(bot.stack.output(&route, &command), sweep).0);

    bot.stack.tick().await;
    let articles = bot.stack.export("articles").await;
    assert_eq!(articles.len(), 2);
    for article in articles {
        assert_eq!(article["text"].is_string(), article["url"] == *shown, "{article}");
    }
}

#[tokio::test]
async fn text_is_swept_while_crawling_is_paused_and_the_policy_is_unusable() {
    let bot = Bot::news(&[], 1, 1).await;
    bot.push_policy("keep.unshown = '30s'").await;
    bot.crawl().await;
    bot.stack.run(&["pause"]).await;
    let bucket = bot.stack.aws.output("PolicyBucket").unwrap();
    let spoil = aws_sdk_s3::Client::new(&bot.stack.config).put_object().bucket(bucket).key("mannerly.toml");
    spoil.body(b"preset = 'poems'".to_vec().into()).send().await.unwrap();

    sleep(Duration::from_secs(30)).await;
    let reported = async || bot.stack.aws.wake_scheduler().await.unwrap_err().to_string().contains("preset");
    eventually("a tick has reported the policy", reported).await;
    assert_eq!(bot.stack.holders_of(PROSE).await, [""; 0]);
    assert_eq!(bot.stack.metric("SchedulerLogs", "TextsSwept").await.iter().sum::<u64>(), 1);
}

#[tokio::test]
async fn a_page_of_four_megabytes_of_noise_reaches_the_extractor() {
    let bot = Bot::prices(&[], 1, 1).await;
    let noise: String = std::iter::repeat_with(fastrand::alphanumeric).take(3_990_000).collect();
    let page = format!(
        r#"<script type="application/ld+json">{{"@type":"Product","name":"Kettle",
        "offers":{{"@type":"Offer","price":"349","priceCurrency":"NOK"}}}}</script><!-- {MARKUP} {noise} -->"#
    );
    bot.sites[0].serve(&bot.sites[0].pages[0], "text/html", page);
    bot.crawl().await;
    bot.kept_its_promises(0).await;
}

#[tokio::test]
async fn the_tables_outlive_the_stack() {
    let stack = crate::harness::TestStack::deploy(&[]).await;
    stack.run(&["optout", "add", "gone.test"]).await;
    infra_stack(&["delete", &stack.name]).await;
    assert!(stack.refusal(&["pause"]).await.contains("there is no stack"));

    let dynamo = aws_sdk_dynamodb::Client::new(&stack.config);
    for (table, holds_items) in [("RecordsTable", true), ("TextsTable", false), ("WorkTable", false)] {
        let found = dynamo.scan().table_name(stack.aws.output(table).unwrap()).send().await.unwrap();
        assert_eq!(found.count > 0, holds_items, "{table}");
    }
}
