use mannerly_extract::Offer;
use mannerly_testkit::newsroom::Newsroom;
use mannerly_testkit::sites::url;
use serde_json::{Value, json};

use crate::client::App;

#[tokio::test(start_paused = true)]
async fn an_app_pages_through_products_and_through_their_pages() {
    let room = Newsroom::new("");
    for (page, name, price) in
        [("a.test/1", "Boot", "900"), ("b.test/1", "Boot", "800"), ("a.test/2", "Boot wax", "50")]
    {
        let mut offer = Offer::default();
        (offer.name, offer.price, offer.image_url) =
            (Some(name.into()), price.parse().ok(), Some(url("a.test/1.jpg")));
        (offer.currency, offer.availability) = (Some("NOK".into()), Some("InStock".into()));
        offer.gtin = "2000000000015".parse().ok().filter(|_| name == "Boot");
        room.store.import_prices(&url(page), room.store.now(), &[offer]).await.unwrap();
    }
    let first = room.get("/v1/prices/products?q=boot&limit=1").await;
    let boot = &first["products"][0];
    assert_eq!(
        json!([boot["shops"], boot["in_stock"], boot["image_url"], boot["cheapest"]]),
        json!([2, true, "https://a.test/1.jpg", [
            { "shop": "b.test", "url": "https://b.test/1", "price": "800", "currency": "NOK", "caveats": [] }
        ]])
    );
    let cursor = first["next_cursor"].as_str().unwrap();
    let second = room.get(&format!("/v1/prices/products?q=boot&cursor={cursor}")).await;
    assert_eq!(
        (&second["products"][0]["offer"]["name"], &second["next_cursor"]),
        (&json!("Boot wax"), &Value::Null)
    );

    let pages = room.get("/v1/prices/search?q=02000000000015").await;
    assert_eq!(
        (pages["products"].as_array().unwrap().len(), &pages["products"][0]["in_stock"]),
        (2, &json!(true))
    );
    for path in [&format!("search?q=boot&cursor={cursor}"), "products?limit=201", "products?query=boot"] {
        assert_eq!(room.call("GET", &format!("/v1/prices/{path}")).await.status, 400, "{path}");
    }
}
