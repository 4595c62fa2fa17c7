//! Only one new item with VAT is ranked.

use mannerly_crawl::ChangeKind::{BackInStock, Drop, Gone, NewLow, NewOffer};
use mannerly_crawl::PricedProduct;
use mannerly_crawl::sources::{SourceEdit, SourceField};
use mannerly_extract::{Caveat, Condition, Offer};
use mannerly_prices::SourceTerms;
use mannerly_testkit::sites::status;
use mannerly_testkit::world::{DAY, World, policy};
use serde_json::json;

use super::ledger::{GTIN, Ledger, all_news, money, news, offer, product, shop, with};
use super::one_history::{one_shop, page, run};

fn used(price: u32) -> Offer {
    with(offer(price), |it| it.condition = Some(Condition::Used))
}

fn shop_count(found: Option<PricedProduct>) -> usize {
    found.unwrap().markets[0].shop_count()
}

#[tokio::test(start_paused = true)]
async fn offers_with_caveats_are_listed_last_and_count_for_no_figure() {
    let ledger = Ledger::on(1);
    let offers = [
        used(1490),
        with(offer(2472), |it| it.vat_included = Some(false)),
        with(offer(2590), |it| it.from_price = true),
        with(offer(2600), |it| it.min_quantity = Some(10)),
        offer(2850),
        with(offer(2950), |it| (it.condition, it.vat_included) = (Some(Condition::New), Some(true))),
    ];
    for (number, offer) in offers.into_iter().enumerate() {
        ledger.see(&format!("s{number}.test/1"), 0, with(offer, |it| it.gtin = GTIN.parse().ok())).await;
    }
    let market = product(&ledger.store, GTIN).await.unwrap().markets.remove(0);
    let range = market.range.unwrap();
    assert_eq!(product(&ledger.store, GTIN).await.unwrap().offer.caveats(), []);
    assert_eq!(market.cheapest_in_stock().unwrap().offer.price, money(2850));
    assert_eq!([range.lowest, range.mean, range.highest].map(Some), [2850, 2900, 2950].map(money));
    let caveats: Vec<_> = market.shops.iter().map(|shop| shop.offer.caveats().pop()).collect();
    assert_eq!(caveats[2..], [Caveat::Used, Caveat::WithoutVat, Caveat::FromPrice, Caveat::Bulk].map(Some));
}

#[tokio::test(start_paused = true)]
async fn a_new_and_a_used_item_on_one_page_each_keep_their_history_as_they_come_and_go() {
    let new = json!({"price": 1000, "priceCurrency": "NOK", "availability": "InStock"});
    let second_hand = |price: u32| json!({"price": price, "priceCurrency": "NOK", "availability": "InStock", "itemCondition": "UsedCondition"});
    for codes in [json!({"sku": "C1", "gtin13": GTIN}), json!({"sku": "C1"}), json!({})] {
        let (world, mut camera) = (one_shop().await, codes.clone());
        camera["name"] = "Camera".into();
        for offers in [
            json!([new]),
            json!([new, second_hand(500)]),
            json!([second_hand(400)]),
            json!([new, second_hand(400)]),
        ] {
            camera["offers"] = offers;
            run(&world, vec![("a.test/p", page(&camera, 0))]).await;
        }
        let told = [(NewOffer, 1000), (NewOffer, 500), (Gone, 1000), (Drop, 400), (BackInStock, 1000)];
        assert_eq!(
            all_news(&world.store).await,
            told.map(|(kind, price)| (vec![kind], money(price))),
            "{codes}"
        );
        let market = product(&world.store, "a.test/p").await.unwrap().markets.remove(0);
        assert_eq!(Vec::from_iter(market.shops.iter().map(|it| it.days_observed)), [3, 3], "{codes}");
        assert_eq!(Some(market.range.unwrap().lowest), money(1000));
    }
}

#[tokio::test(start_paused = true)]
async fn a_spell_as_a_from_price_is_no_drop_and_no_low() {
    let (ledger, from) = (Ledger::on(5), |price| with(offer(price), |it| it.from_price = true));
    ledger.daily("a.test/1", [offer(100), from(50), from(40), offer(100), offer(90)]).await;
    assert_eq!(news(&ledger.store).await, [(vec![Drop], money(40)), (vec![Drop, NewLow], money(90))]);
    let found = shop(&ledger.store, "a.test/1").await;
    assert_eq!((found.prior_low.price, Some(found.range.unwrap().lowest)), (money(100), money(90)));
}

#[tokio::test(start_paused = true)]
async fn a_row_number_joins_nothing_and_a_real_number_does() {
    for (mpn, sku, names, shops) in [
        ("42", Some("42"), ["Fjell black soundbar", "Fjell black cable"], 1),
        ("1042", None, ["Fjell black soundbar", "Fjell black cable"], 1),
        ("104217", Some("104217"), ["Fjell black soundbar", "Fjell black cable"], 1),
        ("104217", None, ["Fjell soundbar", "Fjell cable"], 1),
        ("104217", None, ["Fjell soundbar", "Soundbar, black"], 2),
        ("42115", Some("42115"), ["Racer 42115", "42115 racerbil"], 2),
    ] {
        let ledger = Ledger::on(1);
        for (address, name) in ["a.test/1", "b.test/1"].into_iter().zip(names) {
            let described = with(offer(100), |it| {
                (it.name, it.brand) = (Some(name.into()), Some("Fjell".into()));
                (it.mpn, it.sku) = (Some(mpn.into()), sku.map(Into::into));
            });
            ledger.see(address, 0, described).await;
        }
        assert_eq!(shop_count(product(&ledger.store, "a.test/1").await), shops, "{mpn} {names:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_gtin_as_the_sku_joins_unless_it_is_two_shops_own_numbering() {
    for (number, name, shops) in
        [("7038010009457", "Kabel", 2), (GTIN, "Black soundbar", 2), (GTIN, "Cable", 1)]
    {
        let world = one_shop().await;
        world.add("b.test/p").await;
        world.sites.serve("b.test/p", page(&json!({"name": name, "sku": number}), 90));
        run(&world, vec![("a.test/p", page(&json!({"name": "Soundbar", "gtin13": number}), 100))]).await;
        assert_eq!(shop_count(product(&world.store, "a.test/p").await), shops, "{number} {name}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_source_s_currency_and_vat_hold_from_the_next_visit_and_are_no_rise() {
    let world = one_shop().await;
    let bare = json!({"name": "Drill", "offers": {"price": 800, "availability": "InStock"}});
    let with_vat = json!({"name": "Saw", "offers": {"priceSpecification": {"price": 500, "valueAddedTaxIncluded": true}}});
    run(
        &world,
        vec![("a.test/drill", page(&bare, 0).header("etag", "\"1\"")), ("a.test/saw", page(&with_vat, 0))],
    )
    .await;
    let edit = SourceEdit::read([(SourceField::Currency, "nok"), (SourceField::Vat, "25 %")]).unwrap();
    assert_eq!(edit.store(&world.store, &world.source("a.test/").await).await.unwrap().changed.len(), 2);
    world.sites.forget();
    world.crawl_after(DAY).await;
    assert!(world.sites.hits("a.test").iter().all(|hit| !hit.headers.contains_key("if-none-match")));
    world.sites.serve("a.test/drill", status(304));
    world.crawl_after(DAY).await;
    let drill = shop(&world.store, "a.test/drill").await;
    assert_eq!((drill.offer.price, drill.offer.currency.as_deref()), (money(1000), Some("NOK")));
    assert_eq!(
        (drill.history[0].caveats.as_slice(), drill.prior_low.price),
        (&[Caveat::WithoutVat][..], None)
    );
    assert_eq!(drill.days_observed, 3);
    assert_eq!(shop(&world.store, "a.test/saw").await.offer.price, money(500));
    assert_eq!(all_news(&world.store).await.len(), 2, "only the two new offers");
    assert!(["0.25", "-5", "125", "much"].iter().all(|rate| SourceTerms::default().with_vat(rate).is_err()));
}

#[tokio::test(start_paused = true)]
async fn a_history_from_before_conditions_were_kept_takes_the_condition_that_is_then_read() {
    let fixture = format!("{}/tests/formats/2-prices.db", env!("CARGO_MANIFEST_DIR"));
    let world = World::from_file(policy("prices", ""), Some(fixture.as_ref()));
    tokio::time::sleep(DAY / 4).await;
    let id = product(&world.store, "a.test/boot").await.unwrap().id;
    world.shop("a.test", &["/boot"], "").await;
    let offers = json!({"price": 90, "priceCurrency": "NOK", "availability": "InStock", "itemCondition": "UsedCondition"});
    for _ in 0..2 {
        run(&world, vec![("a.test/boot", page(&json!({"name": "Boot", "offers": offers}), 0))]).await;
    }
    assert_eq!(world.history("a.test/boot").await, ["100", "90"]);
    let found = product(&world.store, "a.test/boot").await.unwrap();
    assert_eq!((found.id, found.markets[0].range), (id, None));
}
