//! The search that gives products.

use std::sync::atomic::Ordering::SeqCst;

use mannerly_prices::{Catalog, Correction, Prices, ProductGlance};
use mannerly_testkit::sites::url;

use super::{gtin, named, shoe};
use crate::prices::ledger::{Ledger, day, money, shop, with};

async fn products(ledger: &Ledger, text: &str, limit: usize) -> Vec<ProductGlance> {
    let (mut all, mut after) = (Vec::new(), None);
    loop {
        let found = Catalog::new(&ledger.store).find_products(text, after.as_deref(), limit).await.unwrap();
        assert!(found.products.len() <= limit);
        all.extend(found.products);
        after = found.next;
        if after.is_none() {
            return all;
        }
    }
}

fn names(products: &[ProductGlance]) -> Vec<&str> {
    products.iter().map(|product| product.offer.name.as_deref().unwrap()).collect()
}

async fn sell(ledger: &Ledger, number: usize, name: &str, shops: u32) {
    for shop in 0..shops {
        let offer = with(named(name, 200 - shop), |offer| offer.gtin = gtin(number).parse().ok());
        ledger.see(&format!("shop{shop}.test/{number}"), 0, offer).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_code_comes_first_then_whole_words_short_names_stock_and_many_shops() {
    let ledger = Ledger::on(1);
    ledger
        .see(
            "a.test/code",
            0,
            with(named("A long name with other words", 9), |it| it.sku = Some("TENT".into())),
        )
        .await;
    ledger
        .see("a.test/out", 0, with(named("Sold tent", 9), |it| it.availability = Some("OutOfStock".into())))
        .await;
    for (number, (name, shops)) in
        [("Tentacle", 4), ("Pegs for a tent", 4), ("Rare tent", 1), ("Popular tent", 3)]
            .into_iter()
            .enumerate()
    {
        sell(&ledger, number, name, shops).await;
    }
    for limit in [1, 4, 50] {
        let found = products(&ledger, "tent", limit).await;
        let best_first = [
            "A long name with other words",
            "Popular tent",
            "Rare tent",
            "Sold tent",
            "Pegs for a tent",
            "Tentacle",
        ];
        assert_eq!(names(&found), best_first);
        assert_eq!((found[1].shops, found[1].cheapest[0].offer.price), (3, money(198)));
    }
    assert_eq!(
        names(&products(&ledger, "", 2).await)[..3],
        ["A long name with other words", "Pegs for a tent", "Popular tent"]
    );
}

#[tokio::test(start_paused = true)]
async fn a_shoe_in_twelve_sizes_and_six_shops_is_one_result_and_a_size_can_be_asked_for() {
    let ledger = Ledger::on(1);
    for shop in 0..6 {
        let mut sizes: Vec<_> = (0..12).map(|number| shoe(number, "Red", 36 + number)).collect();
        sizes.rotate_left(shop * 2);
        sizes[0].availability = Some("OutOfStock".into());
        ledger.store.import_prices(&url(&format!("shop{shop}.test/shoe")), day(0), &sizes).await.unwrap();
    }
    let [any] = products(&ledger, "shoe", 1).await.try_into().unwrap();
    assert!(any.is_in_stock && any.shops == 6);
    let [sized] = products(&ledger, "shoe 44", 1).await.try_into().unwrap();
    assert_eq!(sized.offer.size.unwrap(), "44");
}

#[tokio::test(start_paused = true)]
async fn among_more_pages_than_are_ranked_at_once_the_best_is_first_and_each_product_comes_once() {
    let ledger = Ledger::on(1);
    for number in 0..560 {
        sell(&ledger, number, &format!("Bag for kettle no{number}"), 2).await;
    }
    sell(&ledger, 999, "Kettle", 1).await;
    ledger.meter.reset();
    let first = Catalog::new(&ledger.store).find_products("kettle", None, 10).await.unwrap();
    assert_eq!(names(&first.products)[0], "Kettle");
    assert!(ledger.meter.reads.load(SeqCst) < 500, "{:?}", ledger.meter.reads);
    let mut ids: Vec<_> =
        products(&ledger, "kettle", 170).await.into_iter().map(|product| product.id).collect();
    assert_eq!(ids.len(), 561);
    ids.sort();
    ids.dedup();
    assert_eq!(ids.len(), 561);
}

#[tokio::test(start_paused = true)]
async fn sizes_with_pages_of_their_own_make_way_for_other_products() {
    let ledger = Ledger::on(1);
    for size in 36..48 {
        let offer = with(shoe(size, "Red", size), |offer| offer.name = Some(format!("Trail shoe {size}")));
        ledger.see(&format!("a.test/{size}"), 0, offer).await;
    }
    sell(&ledger, 0, "Road shoe for long runs", 1).await;
    let found = products(&ledger, "shoe", 5).await;
    assert_eq!((found.len(), names(&found)[1]), (13, "Road shoe for long runs"));
}

#[tokio::test(start_paused = true)]
async fn a_cursor_that_no_search_gave_is_harmless() {
    let ledger = Ledger::on(1);
    sell(&ledger, 0, "Kettle", 1).await;
    for cursor in ["", "é", "0.0.", "9.9.0.0.7.x", "0.0.0.0.1.zzz", "99999999999999999999999.0.0.0.0."] {
        let found = Catalog::new(&ledger.store).find_products("kettle", Some(cursor), 9).await.unwrap();
        assert_eq!(names(&found.products), ["Kettle"], "{cursor}");
    }
}

#[tokio::test(start_paused = true)]
async fn both_searches_follow_a_void_and_a_hidden_offer() {
    let ledger = Ledger::on(2);
    ledger.daily("a.test/1", [3090, 399].map(|price| named("Kettle", price))).await;
    let (id, slip) = (shop(&ledger.store, "a.test/1").await.id, money(399).unwrap());
    for (correction, expected) in [
        (Correction::Void { price: slip, on: None }, vec![money(3090)]),
        (Correction::Hide, vec![]),
        (Correction::Unhide, vec![money(3090)]),
    ] {
        Prices::new(&ledger.store).correct(&id, correction).await.unwrap();
        let hits = ledger.store.search_products("kettle", None, 9).await.unwrap().hits;
        assert_eq!(hits.iter().map(|hit| hit.offer.price).collect::<Vec<_>>(), expected);
        let found = products(&ledger, "kettle", 9).await;
        assert_eq!(found.iter().map(|product| product.offer.price).collect::<Vec<_>>(), expected);
    }
}

#[tokio::test(start_paused = true)]
async fn a_page_that_is_reused_for_the_next_model_does_not_stand_in_for_the_last() {
    let ledger = Ledger::on(2);
    sell(&ledger, 1, "Kettle mark one", 2).await;
    ledger.see("shop0.test/1", 1, with(named("Kettle two", 200), |it| it.gtin = gtin(2).parse().ok())).await;
    assert_eq!(names(&products(&ledger, "kettle", 1).await), ["Kettle two", "Kettle mark one"]);
}

#[tokio::test(start_paused = true)]
async fn products_that_take_much_reading_come_in_shorter_pages() {
    let ledger = Ledger::on(1);
    let variant = |number: u32| {
        with(named("Sock", 50), |offer| {
            (offer.variant, offer.sku) = (format!("size:{number}"), None);
            offer.size = Some(number.to_string());
        })
    };
    let variants: Vec<_> = (0..300).map(variant).collect();
    for shop in (0..18).map(|number| url(&format!("shop{number}.test/sock"))) {
        ledger.store.import_prices(&shop, day(0), &variants).await.unwrap();
    }
    let first = Catalog::new(&ledger.store).find_products("sock", None, 50).await.unwrap();
    assert_eq!((first.products.len(), products(&ledger, "sock", 50).await.len()), (16, 18));
}
