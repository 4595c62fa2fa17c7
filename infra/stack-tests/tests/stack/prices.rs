//! The price history on DynamoDB, written by the functions.

use mannerly_crawl::{ChangeKind, Clock, GoneReason, Period, Store};
use serde_json::json;

use crate::harness::gateway::{OPERATOR, app_key, call, post};
use crate::harness::{Bot, Website, eventually};

const GTIN: &str = "2000000000015";

fn sell(shop: &Website, name: &str, price: u32) {
    let offer =
        json!({ "@type": "Offer", "price": price, "priceCurrency": "NOK", "availability": "InStock" });
    let product = json!({ "@type": "Product", "name": name, "gtin13": GTIN, "offers": offer });
    let page = format!("<html><script type='application/ld+json'>{product}</script>");
    shop.serve(&shop.pages[0], "text/html", page);
}

#[tokio::test]
async fn a_product_is_joined_followed_found_and_purged() {
    let bot = Bot::prices(&[], 2, 1).await;
    let (cheap, leaving) = (&bot.sites[0], &bot.sites[1]);
    bot.sites.iter().for_each(|shop| sell(shop, "Ridge boot", 1000));
    bot.crawl().await;
    sell(cheap, "Ridge boot II", 800);
    leaving.serve(&format!("{}sitemap.xml", leaving.source), "application/xml", "<urlset></urlset>".into());
    bot.crawl().await;

    let store = Store::new(std::sync::Arc::new(bot.stack.aws.items().unwrap()), Clock::system());
    let product = store.product(&GTIN.parse().unwrap(), Period::ending(store.now(), 2)).await.unwrap();
    let shops = product.unwrap().markets.remove(0).shops;
    let gone: Vec<_> = shops.iter().map(|shop| shop.gone.map(|gone| gone.reason)).collect();
    assert_eq!(gone, [None, Some(GoneReason::OffSitemap)]);
    let changes = store.changes(0, 9).await.unwrap().changes;
    assert_eq!(changes[0].1.kinds, [ChangeKind::Drop, ChangeKind::NewLow]);
    assert_eq!(store.search_products("ridge bo", None, 9).await.unwrap().hits.len(), 2);
    assert!(bot.stack.run(&["prices", GTIN]).await.contains("Cheapest in stock: 800 at shop0.test"));
    assert!(bot.stack.run(&["status"]).await.contains("shop1.test: It has stopped giving prices"));

    assert_eq!(store.purge_prices(&"shop0.test".parse().unwrap()).await.unwrap(), 1);
    assert_eq!(store.search_products("", None, 9).await.unwrap().hits.len(), 1);
    assert_eq!(store.changes(0, 9).await.unwrap().changes, []);
}

#[tokio::test]
async fn an_app_watches_and_looks_up_and_only_the_operator_matches_and_corrects() {
    let bot = Bot::prices(&[], 2, 1).await;
    let (one, other) = (&bot.sites[0].pages[0], &bot.sites[1].pages[0]);
    for (shop, price) in bot.sites.iter().zip([1000, 900]) {
        let offer = json!({ "price": price, "priceCurrency": "NOK", "availability": "InStock" });
        let product = json!({ "@type": "Product", "name": "Fjell Ridge RB-100 boot", "offers": offer });
        shop.serve(
            &shop.pages[0],
            "text/html",
            format!("<script type='application/ld+json'>{product}</script>"),
        );
    }
    bot.crawl().await;
    let app = app_key(&bot).await;
    let (app, operator) = (Some(app.as_str()), Some(OPERATOR));
    eventually("the match is suggested", async || {
        bot.stack.tick().await;
        !bot.stack.export("matches").await.is_empty()
    })
    .await;
    bot.stack.run(&["matches", "accept", one, other]).await;
    let found = call(&bot, app, "GET", "/v1/prices/products?q=rb100").await.1;
    assert_eq!(
        json!([found["products"][0]["shops"], found["products"][0]["cheapest"][0]["price"]]),
        json!([2, "900"])
    );

    let void = json!({ "offer": other, "action": "void", "price": "900" }).to_string();
    assert_eq!(post(&bot, app, "/v1/prices/corrections", &void).await.0, 403);
    assert_eq!(post(&bot, operator, "/v1/prices/corrections", &void).await.1["changed"], true);
    let file = format!("url,date,price\n{one},2020-01-01,700");
    assert_eq!(post(&bot, operator, "/v1/prices/import", &file).await.1["imported"], 1);
    let asked = json!({ "products": [one], "from": "2020-01-01" }).to_string();
    let market = &post(&bot, app, "/v1/prices/lookup", &asked).await.1["results"][0]["product"]["markets"][0];
    assert_eq!(
        json!([market["cheapest_in_stock"]["price"], market["range"]["lowest"]]),
        json!(["1000", "700"])
    );
    let changes = call(&bot, app, "GET", "/v1/prices/changes?kinds=voided").await.1;
    assert_eq!(changes["changes"][0]["url"], **other);

    let id = found["products"][0]["id"].as_str().unwrap();
    assert!(call(&bot, app, "POST", &format!("/v1/prices/watches?product={id}")).await.0 < 300);
    let requests = bot.sites[0].page_requests().len();
    bot.crawl().await;
    assert_eq!(bot.sites[0].page_requests().len(), requests + 1, "a fetcher may read what is watched");
}
