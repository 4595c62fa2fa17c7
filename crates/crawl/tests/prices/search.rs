use mannerly_crawl::items::Items;

use super::ledger::{GTIN, Ledger, news, offer, product, with};

fn named(name: &str, price: u32) -> mannerly_extract::Offer {
    with(offer(price), |offer| offer.name = Some(name.into()))
}

async fn found(ledger: &Ledger, text: &str) -> Vec<String> {
    let (mut names, mut after) = (Vec::new(), None);
    loop {
        let page = ledger.store.search_products(text, after.as_deref(), 2).await.unwrap();
        names.extend(page.hits.into_iter().map(|hit| hit.offer.name.unwrap()));
        after = page.next;
        if after.is_none() {
            names.sort();
            return names;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn products_are_found_by_the_starts_of_their_words() {
    let ledger = Ledger::on(2);
    let names = ["Blåtind boot", "Boot wax for boots", "Red boots", "Red kettle", "Чайник"];
    for (number, name) in names.iter().enumerate() {
        ledger.see(&format!("a.test/{number}"), 0, named(name, 100)).await;
    }
    assert_eq!(found(&ledger, "").await, names);
    assert_eq!(found(&ledger, "BOOT").await, names[..3]);
    assert_eq!(found(&ledger, "boo, red!").await, ["Red boots"]);
    assert_eq!(found(&ledger, "blatind").await, ["Blåtind boot"]);
    assert_eq!(found(&ledger, "чай").await, ["Чайник"]);
    assert!(found(&ledger, "%?").await.is_empty());
    ledger.see("a.test/3", 1, named("Green kettle", 100)).await;
    assert_eq!(found(&ledger, "red").await, ["Red boots"]);
    assert_eq!(found(&ledger, "kettle").await, ["Green kettle"]);
    for cursor in ["0 zzz", "9 \u{7f}", "é", "0 "] {
        assert_eq!(ledger.store.search_products("red", Some(cursor), 9).await.unwrap().hits.len(), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn browsing_goes_by_name_and_a_words_hits_are_spread_over_all_names() {
    let ledger = Ledger::on(2);
    for (number, colour) in (0..).zip(["Black", "White"].repeat(20)) {
        ledger.see(&format!("a.test/{number}"), 0, named(&format!("{colour} tent"), 100)).await;
    }
    for (text, has_white) in [("", false), ("tent", true)] {
        let hits = ledger.store.search_products(text, None, 20).await.unwrap().hits;
        assert_eq!(hits.iter().any(|hit| hit.offer.name.as_deref() == Some("White tent")), has_white);
    }
}

#[tokio::test(start_paused = true)]
async fn a_purge_leaves_nothing_of_a_domain_and_all_of_the_others() {
    let ledger = Ledger::on(2);
    let looks = || [100, 90].map(|price| with(offer(price), |offer| offer.gtin = GTIN.parse().ok()));
    ledger.daily("a.test/1", looks()).await;
    ledger.daily("notshop.a.test/1", looks()).await;
    ledger.meter.reset();
    ledger.daily("shop.a.test/1", looks()).await;
    ledger.daily("eu.shop.a.test/1", looks()).await;
    assert_eq!(ledger.store.purge_prices(&"shop.a.test".parse().unwrap()).await.unwrap(), 2);
    let written = ledger.meter.written.lock().unwrap().clone();
    for (key, _) in written {
        let left = ledger.meter.get(&key).await.unwrap();
        assert!(left.is_none_or(|item| !item.body.contains("shop.a.test")), "{key:?}");
    }
    assert_eq!(product(&ledger.store, GTIN).await.unwrap().markets[0].shops.len(), 2);
    assert_eq!((found(&ledger, "boot").await.len(), news(&ledger.store).await.len()), (2, 2));
    assert_eq!(ledger.store.purge_prices(&"a.test".parse().unwrap()).await.unwrap(), 2);
    assert_eq!((found(&ledger, "").await.len(), news(&ledger.store).await.len()), (0, 0));
}
