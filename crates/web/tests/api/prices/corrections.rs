use mannerly_extract::{Condition, Offer};
use mannerly_testkit::newsroom::Newsroom;
use mannerly_testkit::sites::url;
use mannerly_testkit::world::DAY;
use serde_json::json;

use crate::client::App;

const GTIN: &str = "2000000000015";

/// a.test has slipped to 399 for a day, and b.test sells a used one.
async fn room() -> Newsroom {
    let room = Newsroom::new("");
    for (page, price) in
        [("a.test/1", "3090"), ("a.test/1", "399"), ("a.test/1", "3090"), ("b.test/1", "1490")]
    {
        let mut offer = Offer::default();
        (offer.name, offer.price, offer.gtin) = (Some("Boot".into()), price.parse().ok(), GTIN.parse().ok());
        (offer.currency, offer.availability) = (Some("NOK".into()), Some("InStock".into()));
        offer.condition = (page == "b.test/1").then_some(Condition::Used);
        tokio::time::sleep(DAY).await;
        room.store.import_prices(&url(page), room.store.now(), &[offer]).await.unwrap();
    }
    room
}

#[tokio::test(start_paused = true)]
async fn a_correction_shows_in_the_figures_and_only_to_callers_who_ask_for_its_kind() {
    let room = room().await;
    let product = room.get(&format!("/v1/prices?gtin={GTIN}")).await;
    let (market, id) = (&product["markets"][0], product["id"].as_str().unwrap());
    assert_eq!(json!([market["range"]["lowest"], market["shops"][1]["caveats"]]), json!(["399", ["used"]]));
    let void = json!({ "offer": market["shops"][0]["id"], "action": "void", "price": "399" }).to_string();
    for changed in [true, false] {
        assert_eq!(room.post("/v1/prices/corrections", &void).await.json["changed"], changed);
    }
    let market = &room.get(&format!("/v1/prices?id={id}")).await["markets"][0];
    assert_eq!(
        json!([market["range"]["lowest"], market["shops"][0]["voided"][0]["price"]]),
        json!(["3090", "399"])
    );
    let told = async |query: &str| {
        let page = room.get(&format!("/v1/prices/changes?{query}")).await;
        json!(Vec::from_iter(
            page["changes"].as_array().unwrap().iter().map(|it| json!([it["kinds"], it["voided"]]))
        ))
    };
    assert_eq!(told("").await, json!([[["drop", "new_low"], true]]));
    assert_eq!(
        told(&format!("kinds=rise,voided&product={id}")).await,
        json!([[["rise"], false], [["voided"], false]])
    );

    for page in ["a.test/1", "b.test/1"] {
        room.post("/v1/prices/corrections", &json!({ "offer": page, "action": "hide" }).to_string()).await;
    }
    assert!(room.call("GET", "/v1/prices?url=a.test/1").await.text.contains("is hidden"));
}

#[tokio::test(start_paused = true)]
async fn several_products_are_looked_up_at_once_and_one_bad_name_spoils_no_other() {
    let room = room().await;
    let asked = json!({ "products": ["a.test/1/", "c.test/1", "123", GTIN], "days": 7 });
    let answer = room.post("/v1/prices/lookup", &asked.to_string()).await.json;
    let results = answer["results"].as_array().unwrap().iter();
    let results: Vec<_> = results
        .map(|it| json!([it["product"]["markets"][0]["shop_count"], it["problem"]["status"]]))
        .collect();
    assert_eq!(json!(results), json!([[2, null], [null, 404], [null, 400], [2, null]]));
}

#[tokio::test(start_paused = true)]
async fn a_history_is_imported_and_each_bad_request_is_told_its_cause() {
    let room = room().await;
    let report = room
        .post("/v1/prices/import", "url,date,price\na.test/1,2020-01-01,2000\na.test/1,soon,1")
        .await
        .json;
    assert_eq!(json!([report["imported"], report["rejected"][0]["line"]]), json!([1, 3]));
    let product = room.get("/v1/prices?url=a.test/1&from=2020-01-01").await;
    assert_eq!(product["markets"][0]["shops"][0]["history"][0]["imported"], true);

    for (path, body, status, cause) in [
        ("corrections", json!({ "offer": GTIN, "action": "hide" }).to_string(), 400, "several offers"),
        ("corrections", json!({ "offer": "a.test/1", "action": "void" }).to_string(), 400, "need a price"),
        (
            "corrections",
            json!({ "offer": "a.test/1", "action": "void", "price": "5" }).to_string(),
            404,
            "not seen at 5",
        ),
        ("corrections", json!({ "offer": "a.test~0", "action": "hide" }).to_string(), 400, "offer's id"),
        ("lookup", json!({ "products": vec![GTIN; 51] }).to_string(), 400, "at most 50"),
        ("lookup", json!({ "product": GTIN }).to_string(), 400, "unknown field"),
        ("import", "1,2,3".into(), 400, "header row"),
        ("import", "x".repeat(500_001), 413, "500000 bytes"),
    ] {
        let answer = room.post(&format!("/v1/prices/{path}"), &body).await;
        assert!(answer.status == status && answer.text.contains(cause), "{}", answer.text);
    }
    for (query, status) in [("kinds=drops", 400), ("product=c.test/1", 404)] {
        assert_eq!(room.call("GET", &format!("/v1/prices/changes?{query}")).await.status, status);
    }
}
