//! Watching products.

use mannerly_testkit::newsroom::Newsroom;

use crate::client::{App, each};

#[tokio::test]
async fn a_watch_is_added_once_listed_and_removed_however_it_is_written() {
    let room = Newsroom::new("");
    for (method, query, status, words) in [
        ("POST", "product=2000000000015", 201, "2000000000015"),
        ("POST", "product=02000000000015", 200, "\"2000000000015"),
        ("POST", "product=https://shop.example/tent", 201, "/tent"),
        ("POST", "product=2000000000016", 400, "product: "),
        ("POST", "gtin=2000000000015", 400, "gtin"),
        ("DELETE", "product=www.shop.example/tent", 204, ""),
        ("DELETE", "product=https://shop.example/tent", 404, "nothing is watched"),
    ] {
        let answer = room.call(method, &format!("/v1/prices/watches?{query}")).await;
        assert!(answer.status == status && answer.text.contains(words), "{method} {query}: {}", answer.text);
    }
    assert_eq!(each(&room.get("/v1/prices/watches").await["watches"], "product"), ["2000000000015"]);
}
