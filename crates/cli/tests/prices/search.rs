use std::sync::Arc;

use mannerly_crawl::{Clock, Store};
use mannerly_extract::Offer;
use mannerly_sqlite::Sqlite;
use mannerly_testkit::sites::url;

use crate::crawl::operator::Operator;

#[tokio::test]
async fn search_lists_products_with_their_cheapest_price_and_says_when_there_are_more() {
    let operator = Operator::new("prices", "");
    assert!(operator.fail(&["--data", "kept", "search", "boot"]).await.contains("no products yet"));
    let store = Store::new(Arc::new(Sqlite::open(&operator.path("kept")).unwrap()), Clock::system());
    for (page, name, price) in
        [("a.test/1", "Boot", "900"), ("b.test/1", "Boot", "800"), ("a.test/2", "Boot wax\u{1b}[2J", "50")]
    {
        let mut offer = Offer::default();
        (offer.name, offer.price) = (Some(name.into()), price.parse().ok());
        (offer.currency, offer.availability) = (Some("NOK".into()), Some("InStock".into()));
        offer.gtin = "2000000000015".parse().ok().filter(|_| name == "Boot");
        store.import_prices(&url(page), store.now(), &[offer]).await.unwrap();
    }
    let search = async |words: &[&str]| operator.run(&[&["--data", "kept", "search"], words].concat()).await;
    let all = search(&["boot", "--limit", "2"]).await;
    let first: Vec<_> = all.lines().nth(1).unwrap().split_whitespace().take(5).collect();
    assert_eq!(first, ["Boot", "800", "NOK", "2", "yes"]);
    assert!(all.lines().count() == 3 && !all.contains('\u{1b}'), "{all}");
    assert!(search(&["boot", "--limit", "1"]).await.contains("There are more than 1 product:"));
    assert_eq!(search(&["red", "boot"]).await, "No product matches \"red boot\".\n");
}
