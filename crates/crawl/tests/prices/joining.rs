use mannerly_extract::Offer;
use mannerly_testkit::sites::url;

use super::ledger::{GTIN, Ledger, OTHER_GTIN, day, money, offer, product, shop, sold_out, with};

fn coded(offer: Offer, gtin: Option<&str>, part: Option<(&str, &str)>) -> Offer {
    with(offer, |offer| {
        offer.gtin = gtin.map(|gtin| gtin.parse().unwrap());
        (offer.brand, offer.mpn) = part.map(|(brand, mpn)| (brand.into(), mpn.into())).unzip();
    })
}

async fn shops(ledger: &Ledger, typed: &str) -> Vec<String> {
    let markets = product(&ledger.store, typed).await.unwrap().markets;
    let mut shops: Vec<_> = markets.iter().flat_map(|it| &it.shops).map(|it| it.shop().to_owned()).collect();
    shops.sort();
    shops
}

#[tokio::test(start_paused = true)]
async fn shops_join_by_gtin_or_by_brand_and_mpn_and_never_by_name() {
    let ledger = Ledger::on(1);
    ledger.see("a.test/1", 0, coded(offer(100), Some(GTIN), Some(("Fjell & Co", "BT-42")))).await;
    ledger.see("b.test/1", 0, coded(offer(100), Some(GTIN), None)).await;
    ledger.see("c.test/1", 0, coded(offer(100), None, Some(("FJELL&CO", "bt 42")))).await;
    ledger.see("d.test/1", 0, coded(offer(100), None, Some(("Other", "BT-42")))).await;
    ledger.see("e.test/1", 0, offer(100)).await;
    for typed in [GTIN, "http://www.a.test/1?utm_source=mail", "b.test/1", "c.test/1"] {
        assert_eq!(shops(&ledger, typed).await, ["a.test", "b.test", "c.test"], "{typed}");
    }
    assert_eq!(shops(&ledger, "e.test/1").await, ["e.test"]);
    assert!(product(&ledger.store, OTHER_GTIN).await.is_none());
}

#[tokio::test(start_paused = true)]
async fn a_shared_or_made_up_mpn_joins_nothing() {
    let ledger = Ledger::on(1);
    ledger.see("a.test/41", 0, coded(offer(100), Some(GTIN), Some(("Fjell", "BT")))).await;
    ledger.see("b.test/42", 0, coded(offer(100), Some(OTHER_GTIN), Some(("Fjell", "BT")))).await;
    ledger.see("c.test/any", 0, coded(offer(100), None, Some(("Fjell", "BT")))).await;
    ledger.see("d.test/hat", 0, coded(offer(100), None, Some(("Fjell", "N/A")))).await;
    ledger.see("e.test/axe", 0, coded(offer(100), None, Some(("Fjell", "N/A")))).await;
    for (typed, only) in [(GTIN, "a.test"), ("c.test/any", "c.test"), ("d.test/hat", "d.test")] {
        assert_eq!(shops(&ledger, typed).await, [only]);
    }
}

#[tokio::test(start_paused = true)]
async fn currencies_are_never_mixed_and_the_cheapest_is_in_stock() {
    let ledger = Ledger::on(1);
    let priced_in =
        |price, currency: Option<&str>| with(offer(price), |it| it.currency = currency.map(Into::into));
    let offers = [
        offer(120),
        offer(110),
        sold_out(90),
        priced_in(9, Some("EUR")),
        priced_in(5, None),
        priced_in(6, None),
    ];
    for (number, offer) in offers.into_iter().enumerate() {
        ledger.see(&format!("s{number}.test/1"), 0, coded(offer, Some(GTIN), None)).await;
    }
    let markets = product(&ledger.store, GTIN).await.unwrap().markets;
    assert_eq!(markets.iter().map(|market| market.shops.len()).collect::<Vec<_>>(), [3, 1, 1, 1]);
    assert_eq!(markets[0].cheapest_in_stock().unwrap().shop(), "s1.test");
    assert_eq!(Some(markets[0].range.unwrap().lowest), money(110));
}

#[tokio::test(start_paused = true)]
async fn a_page_that_is_reused_or_given_a_sku_keeps_the_right_history() {
    let ledger = Ledger::on(3);
    let with_sku = with(coded(offer(90), Some(GTIN), None), |offer| offer.variant = "sku:1".into());
    ledger.daily("a.test/1", [coded(offer(100), Some(GTIN), None), with_sku]).await;
    assert_eq!(shop(&ledger.store, GTIN).await.history.len(), 2);
    ledger
        .daily("b.test/1", [coded(offer(50), Some(GTIN), None), coded(offer(300), Some(OTHER_GTIN), None)])
        .await;
    let sold = product(&ledger.store, GTIN).await.unwrap().markets.remove(0).shops;
    assert_eq!(
        Vec::from_iter(sold.iter().map(|it| (it.shop(), it.gone.is_some()))),
        [("a.test", false), ("b.test", true)]
    );
    assert_eq!(Some(shop(&ledger.store, OTHER_GTIN).await.range.unwrap().lowest), money(300));
}

#[tokio::test(start_paused = true)]
async fn sizes_that_share_an_mpn_on_one_page_are_not_one_product() {
    let ledger = Ledger::on(1);
    let tent = |price| coded(offer(price), None, Some(("Fjell", "T1")));
    let sizes = [("sku:L", 300), ("sku:S", 100)]
        .map(|(size, price)| with(tent(price), |it| it.variant = size.into()));
    ledger.store.import_prices(&url("a.test/1"), day(0), &sizes).await.unwrap();
    ledger.see("b.test/1", 0, tent(200)).await;
    assert_eq!(shop(&ledger.store, "a.test/1").await.offer.price, money(300));
    assert_eq!(shops(&ledger, "b.test/1").await, ["b.test"]);
}

#[tokio::test(start_paused = true)]
async fn a_product_has_the_same_shops_whichever_is_asked_for() {
    let ledger = Ledger::on(1);
    let pages =
        [("a", None, "X1"), ("b", Some(GTIN), "X1"), ("c", Some(GTIN), "X1-EU"), ("d", None, "X1-EU")];
    for (name, gtin, mpn) in pages {
        ledger.see(&format!("{name}.test/1"), 0, coded(offer(100), gtin, Some(("Fjell", mpn)))).await;
    }
    for typed in [GTIN, "a.test/1", "d.test/1"] {
        assert_eq!(shops(&ledger, typed).await, ["a.test", "b.test", "c.test", "d.test"], "{typed}");
    }
}
