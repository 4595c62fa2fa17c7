use std::time::Duration;

use reqwest::Method;
use serde_json::{Value, json};

use crate::running::{Running, offer};

/// One shop that was not seen for three days and then cut its price, and one that kept its own.
async fn two_shops() -> Running {
    let server = Running::serve("prices").await;
    let (store, day) = (server.store(), Duration::from_secs(24 * 60 * 60));
    let now = store.now();
    for age in (0..10).rev() {
        let looks = [("a", if age > 2 { 1000 } else { 800 }), ("b", 900)];
        for (shop, price) in looks.into_iter().filter(|(shop, _)| *shop == "b" || !(5..8).contains(&age)) {
            let url = format!("https://{shop}.test/boot").parse().unwrap();
            store.import_prices(&url, now - age * day, &[offer("Boot\u{1b}[2J", price)]).await.unwrap();
        }
    }
    server
}

async fn get(server: &Running, path: &str) -> (u16, Value) {
    let answer = server.request(Method::GET, path).bearer_auth(&server.token).send().await.unwrap();
    (answer.status().as_u16(), answer.json().await.unwrap())
}

#[tokio::test]
async fn an_app_reads_a_history_searches_and_follows_the_changes() {
    let server = two_shops().await;
    let (_, product) = get(&server, "/v1/prices?url=b.test/boot&days=30").await;
    let market = &product["markets"][0];
    assert_eq!(
        market["cheapest_in_stock"],
        json!({ "shop": "a.test", "url": "https://a.test/boot", "price": "800" })
    );
    let shop = &market["shops"][0];
    assert_eq!(
        shop["prior_30_days"],
        json!({ "lowest": "1000", "is_member_price": false, "days_observed": 4 })
    );
    assert_eq!([&shop["history"], &shop["gaps"]].map(|list| list.as_array().unwrap().len()), [3, 1]);
    let (_, past) = get(&server, "/v1/prices?gtin=2000000000015&from=2001-01-01&to=2001-12-31").await;
    assert_eq!(
        (&past["markets"][0]["range"], &past["markets"][0]["shops"][1]["shop"]),
        (&Value::Null, &json!("b.test"))
    );

    let (_, first) = get(&server, "/v1/prices/search?q=boo&limit=1").await;
    let (_, second) =
        get(&server, &format!("/v1/prices/search?q=boo&cursor={}", first["next_cursor"].as_str().unwrap()))
            .await;
    assert_ne!(first["products"][0]["url"], second["products"][0]["url"]);
    assert_eq!((second["products"].as_array().unwrap().len(), &second["next_cursor"]), (1, &Value::Null));

    let (_, changes) = get(&server, "/v1/prices/changes").await;
    assert_eq!(changes["changes"][0]["kinds"], json!(["drop", "new_low"]));
    assert_eq!(changes["changes"][0]["previous_price"], "1000");
    for cursor in [changes["next_cursor"].as_str().unwrap(), "now"] {
        let (_, none) = get(&server, &format!("/v1/prices/changes?cursor={cursor}")).await;
        assert_eq!(none, json!({ "changes": [], "next_cursor": changes["next_cursor"], "more": false }));
    }
}

#[tokio::test]
async fn a_bad_question_is_told_what_is_wrong() {
    let server = two_shops().await;
    for (query, expected, why) in [
        ("", 400, "either url or gtin"),
        ("?gtin=2000000000016", 400, "check digit"),
        ("?gtin=2000000000022", 404, "no price"),
        ("?url=a.test/boot&days=0", 400, "from 1 to"),
        ("?url=a.test/boot&from=2030-02-30", 400, "a date"),
        ("?url=a.test/boot&from=2030-02-02&to=2030-02-01", 400, "no later"),
        ("?url=a.test/boot&dyas=3", 400, "dyas"),
        ("/changes?cursor=7", 400, "next_cursor"),
    ] {
        let (status, problem) = get(&server, &format!("/v1/prices{query}")).await;
        assert!(
            status == expected && problem["detail"].as_str().unwrap().contains(why),
            "{query}: {problem}"
        );
    }
}

#[tokio::test]
async fn the_terminal_draws_a_gap_as_a_gap_and_shows_the_status() {
    let server = two_shops().await;
    let (_, shown) = server.command(&["prices", "2000000000015", "--days", "11"]).await;
    assert!(shown.contains("Cheapest in stock: 800 at a.test") && !shown.contains('\u{1b}'), "{shown}");
    assert!(shown.contains("the lowest price seen was 1000 (4 of them observed)"), "{shown}");
    let top = shown.lines().find(|line| line.contains("1000 ┤")).unwrap();
    assert!(top.contains(&format!("─{}─", " ".repeat(18))) && top.ends_with('╮'), "{shown}");
    let (succeeded, said) = server.command(&["prices", "c.test/boot"]).await;
    assert!(!succeeded && said.contains("no price has been seen"), "{said}");

    server.command(&["sources", "add", "a.test"]).await;
    server.command(&["pause"]).await;
    let (_, shown) = server.command(&["status"]).await;
    assert!(shown.contains("No run has started") && shown.contains("! Crawling is paused"), "{shown}");
    let status: Value = serde_json::from_str(&server.command(&["status", "--json"]).await.1).unwrap();
    assert_eq!(
        (&status["sites"][0]["health"], &status["warnings"][0]["concern"]),
        (&json!("new"), &json!("paused"))
    );
}

#[tokio::test]
async fn a_history_of_one_day_fills_its_chart() {
    let server = Running::serve("prices").await;
    let (store, url) = (server.store(), "https://a.test/boot".parse().unwrap());
    let midnight = mannerly_crawl::Period::ending(store.now(), 1).start();
    for (micros, price) in [(0, 1000), (1, 900)] {
        store
            .import_prices(&url, midnight + Duration::from_micros(micros), &[offer("Boot", price)])
            .await
            .unwrap();
    }
    let page = server.page("/console/product?id=a.test/boot").await;
    assert!(page.contains(r#"class="on-sale" d="M0 "#) && page.contains("earlier that day"), "{page}");
}
