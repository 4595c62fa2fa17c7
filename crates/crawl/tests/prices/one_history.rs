//! An offer's history over moves, languages, sellers and models.

use mannerly_crawl::ChangeKind::{Drop, Gone, Moved, NewLow, NewOffer, Rise};
use mannerly_crawl::GoneReason;
use mannerly_extract::Offer;
use mannerly_testkit::documents::sitemap;
use mannerly_testkit::sites::{Reply, ok, redirect, url};
use mannerly_testkit::world::{DAY, World};
use serde_json::{Value, json};

use super::ledger::{
    GTIN, Ledger, OTHER_GTIN, all_news, day, money, news, offer, product, shop, sold_out, with,
};

pub(crate) fn page_with(mut product: Value, price: u32, head: &str) -> Reply {
    product["@type"] = "Product".into();
    if product["offers"].is_null() {
        product["offers"] = json!({"price": price, "priceCurrency": "NOK", "availability": "InStock"});
    }
    ok(format!(r#"<html><head>{head}<script type="application/ld+json">{product}</script></head></html>"#))
}

pub(crate) fn page(product: &Value, price: u32) -> Reply {
    page_with(product.clone(), price, "")
}

/// A shop that lists these pages and no others.
pub(crate) async fn run(world: &World, pages: Vec<(&str, Reply)>) {
    let listed: Vec<&str> = pages.iter().map(|(address, _)| *address).collect();
    world.sites.serve("a.test/sitemap.xml", sitemap(&listed));
    for (address, reply) in pages {
        world.sites.serve(address, reply);
    }
    world.crawl_after(DAY).await;
}

pub(crate) async fn one_shop() -> World {
    let world = World::prices("");
    world.shop("a.test", &[], "").await;
    world
}

#[tokio::test(start_paused = true)]
async fn a_move_keeps_the_history_and_the_id_whatever_codes_there_are() {
    let descriptions = [
        json!({"name": "Jacket", "gtin13": GTIN}),
        json!({"name": "Jacket", "sku": "J1"}),
        json!({"name": "Jacket"}),
    ];
    for (jacket, redirects) in descriptions.iter().flat_map(|it| [(it, true), (it, false)]) {
        let world = one_shop().await;
        run(&world, vec![("a.test/old", page(jacket, 700))]).await;
        let id = product(&world.store, "a.test/old").await.unwrap().id;
        if redirects {
            world.sites.serve("a.test/new", page(jacket, 900));
            run(&world, vec![("a.test/old", redirect(301, "/new"))]).await;
        } else {
            run(&world, vec![("a.test/new", page(jacket, 900))]).await;
        }
        run(&world, vec![("a.test/new", page(jacket, 800))]).await;
        for typed in ["a.test/old", "a.test/new", &id] {
            let found = shop(&world.store, typed).await;
            assert_eq!((&found.url, found.gone), (&url("a.test/new"), None), "{jacket} {redirects}");
            assert_eq!((found.prior_low.price, found.other_urls), (money(700), vec![url("a.test/old")]));
            assert_eq!(product(&world.store, typed).await.unwrap().id, id);
        }
        assert_eq!(news(&world.store).await, [(vec![Drop], money(800))], "800 is no new low");
    }
}

#[tokio::test(start_paused = true)]
async fn a_move_with_no_redirect_is_told_as_a_move_and_not_as_a_new_offer() {
    let (world, jacket) = (one_shop().await, json!({"name": "Jacket", "sku": "J1"}));
    run(&world, vec![("a.test/old", page(&jacket, 700))]).await;
    run(&world, vec![("a.test/new", page(&jacket, 900))]).await;
    let mut told = all_news(&world.store).await;
    told.retain(|(kinds, _)| *kinds != [Gone]);
    assert_eq!(told, [(vec![NewOffer], money(700)), (vec![Rise, Moved], money(900))]);
}

#[tokio::test(start_paused = true)]
async fn copies_in_other_languages_are_one_offer_whose_changes_are_told_once() {
    let links =
        r#"<link rel="alternate" hreflang="nb" href="/lue"><link rel="alternate" hreflang="en" href="/cap">"#;
    for (codes, english, head) in [
        (json!({"gtin13": GTIN}), "a.test/cap", ""),
        (json!({"sku": "C"}), "a.test/en/cap", ""),
        (json!({}), "a.test/cap", links),
    ] {
        let world = one_shop().await;
        let named = |name: &str, price| {
            let mut product = codes.clone();
            product["name"] = name.into();
            page_with(product, price, head)
        };
        for price in [300, 300, 250] {
            run(&world, vec![("a.test/lue", named("Lue", price)), (english, named("Cap", price))]).await;
        }
        let found = shop(&world.store, english).await;
        assert_eq!((found.url, found.prior_low.price), (url("a.test/lue"), money(300)), "{codes}");
        run(&world, vec![(english, named("Cap", 250))]).await;
        assert_eq!(shop(&world.store, "a.test/lue").await.url, url(english));
        run(&world, vec![("a.test/other", page(&json!({"name": "Axe"}), 9))]).await;
        let mut told = all_news(&world.store).await;
        told.retain(|(_, price)| *price != money(9));
        let expected = [(vec![NewOffer], 300), (vec![Drop, NewLow], 250), (vec![Gone], 250)];
        assert_eq!(told, expected.map(|(kinds, price)| (kinds, money(price))), "{codes}");
    }
}

#[tokio::test(start_paused = true)]
async fn one_sku_on_every_page_and_a_canonical_link_to_the_home_page_join_nothing() {
    let world = one_shop().await;
    let head = r#"<link rel="canonical" href="/"><link rel="alternate" hreflang="en" href="/en/">"#;
    let named = |name: &str| page_with(json!({"name": name, "sku": "1"}), 100, head);
    run(
        &world,
        vec![("a.test/axe", named("Axe")), ("a.test/saw", named("Saw")), ("a.test/awl", named("Awl"))],
    )
    .await;
    run(&world, vec![("a.test/axe", named("Axe")), ("a.test/saw", named("Saw"))]).await;
    for typed in ["a.test/axe", "a.test/saw", "a.test/awl"] {
        assert_eq!(shop(&world.store, typed).await.other_urls, []);
    }
    assert!(product(&world.store, "a.test/").await.is_none());
}

#[tokio::test(start_paused = true)]
async fn two_pages_that_ask_different_prices_are_two_offers_of_one_shop() {
    let (world, cap) = (one_shop().await, json!({"name": "Cap", "gtin13": GTIN}));
    run(&world, vec![("a.test/outlet", page(&cap, 200)), ("a.test/cap", page(&cap, 300))]).await;
    let market = product(&world.store, GTIN).await.unwrap().markets.remove(0);
    assert_eq!((market.shops.len(), market.shop_count()), (2, 1));
    assert_eq!(market.cheapest_in_stock().unwrap().offer.price, money(200));
}

#[tokio::test(start_paused = true)]
async fn the_model_before_stays_in_reach_when_its_page_is_reused_or_redirected() {
    for (old, new) in [
        (
            json!({"name": "Fone", "gtin13": GTIN, "sku": "F"}),
            json!({"name": "Fone", "gtin13": OTHER_GTIN, "sku": "F"}),
        ),
        (json!({"name": "Fone 14", "sku": "F"}), json!({"name": "Fone 15", "sku": "F"})),
        (json!({"name": "Fone 14"}), json!({"name": "Fone 15"})),
    ] {
        for reason in [GoneReason::Withdrawn, GoneReason::Redirected] {
            let world = one_shop().await;
            run(&world, vec![("a.test/p", page(&old, 8000))]).await;
            let id = product(&world.store, "a.test/p").await.unwrap().id;
            let is_reused = reason == GoneReason::Withdrawn;
            world.sites.serve("a.test/next", page(&new, 7000));
            run(
                &world,
                vec![("a.test/p", if is_reused { page(&new, 7000) } else { redirect(301, "/next") })],
            )
            .await;
            let before = shop(&world.store, &id).await;
            assert_eq!((before.offer.price, before.gone.unwrap().reason), (money(8000), reason), "{old}");
            let next = shop(&world.store, if is_reused { "a.test/p" } else { "a.test/next" }).await;
            assert_eq!((next.history.len(), next.prior_low.price), (1, None));
            assert_eq!(news(&world.store).await, []);
            assert!(all_news(&world.store).await.contains(&(vec![Gone], money(8000))));
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_name_that_advertises_its_price_is_not_another_model() {
    let ledger = Ledger::on(3);
    let named = |price, name: &str| with(offer(price), |it| it.name = Some(name.into()));
    ledger
        .daily(
            "a.test/1",
            [named(1299, "Boot – 1 299 kr"), named(999, "Boot – 999 kr"), named(899, "Boot -30%")],
        )
        .await;
    assert_eq!(shop(&ledger.store, "a.test/1").await.history.len(), 3);
}

fn sold_by(seller: &str, price: u32) -> Offer {
    with(offer(price), |it| it.seller = Some(seller.into()))
}

#[tokio::test(start_paused = true)]
async fn sellers_who_take_turns_on_a_page_each_keep_their_own_history() {
    let ledger = Ledger::on(4);
    ledger.see("a.test/1", 0, sold_by("Skobua AS", 100)).await;
    let id = product(&ledger.store, "a.test/1").await.unwrap().id;
    for (on, seller, price) in [(1, "Lager 1", 60), (2, "Skobua", 90), (3, "Lager 2", 50)] {
        ledger.see("a.test/1", on, sold_by(seller, price)).await;
    }
    let found = product(&ledger.store, "a.test/1").await.unwrap();
    let mut lows: Vec<_> =
        found.markets[0].shops.iter().map(|it| (it.offer.price, it.prior_low.price)).collect();
    lows.sort();
    assert_eq!(lows, [(money(50), None), (money(60), None), (money(90), money(100))]);
    assert_eq!((found.id, found.markets[0].shop_count()), (id, 1));
    let drops = ledger.store.changes(0, 9).await.unwrap().changes;
    assert_eq!(Vec::from_iter(drops.iter().map(|(_, it)| it.previous_price)), [money(100)]);
}

#[tokio::test(start_paused = true)]
async fn a_seller_keeps_its_history_when_a_second_comes_and_goes() {
    let ledger = Ledger::on(3);
    let named = |variant: &str, seller, price| with(sold_by(seller, price), |it| it.variant = variant.into());
    ledger.see("a.test/1", 0, named("only", "Ask", 100)).await;
    let both = [named("seller:Bjørk", "Bjørk", 70), named("seller:Ask", "Ask", 90)];
    ledger.store.import_prices(&url("a.test/1"), day(1), &both).await.unwrap();
    ledger.see("a.test/1", 2, named("only", "Bjørk", 65)).await;
    let drops = ledger.store.changes(0, 9).await.unwrap().changes;
    let drops: Vec<_> = drops.iter().map(|(_, it)| (it.previous_price, it.offer.price)).collect();
    assert_eq!(drops, [(money(100), money(90)), (money(70), money(65))]);
}

#[tokio::test(start_paused = true)]
async fn an_id_outlasts_a_new_gtin_and_new_shops() {
    let (ledger, coded) = (Ledger::on(3), |price| with(offer(price), |it| it.gtin = GTIN.parse().ok()));
    ledger.see("b.test/1", 0, offer(100)).await;
    let id = product(&ledger.store, "b.test/1").await.unwrap().id;
    ledger.see("b.test/1", 1, coded(100)).await;
    ledger.see("a.test/1", 2, coded(90)).await;
    ledger.see("b.test/1", 2, coded(80)).await;
    for typed in [&id, GTIN, "a.test/1"] {
        let found = product(&ledger.store, typed).await.unwrap();
        assert_eq!((&found.id, found.markets[0].shop_count()), (&id, 2));
    }
}

#[tokio::test(start_paused = true)]
async fn a_product_is_found_by_the_addresses_that_shoppers_paste() {
    let ledger = Ledger::on(1);
    let size = |number: u32, own: &str| {
        with(offer(100 + number), |it| {
            (it.variant, it.sku, it.offer_url) =
                (format!("sku:S{number}"), Some(format!("S{number}")), Some(url(own)))
        })
    };
    let sizes = [
        size(1, "a.test/products/shirt?variant=1"),
        size(2, "a.test/products/shirt?variant=2"),
        size(3, "a.test/shirt-xl"),
    ];
    ledger.store.import_prices(&url("a.test/products/shirt"), day(0), &sizes).await.unwrap();
    ledger.see("a.test/item.php?id=7", 0, offer(7)).await;
    for (typed, price) in [
        ("a.test/products/shirt/", 101),
        ("http://www.a.test/products/shirt?variant=2&utm_source=x", 102),
        ("a.test/collections/sale/products/shirt/?variant=2", 102),
        ("a.test/products/shirt?_pos=3&_sid=abc", 101),
        ("a.test/products/shirt#S3", 103),
        ("a.test/shirt-xl/", 103),
        ("a.test/item.php?from=list&id=7", 7),
    ] {
        assert_eq!(shop(&ledger.store, typed).await.offer.price, money(price), "{typed}");
    }
    for typed in
        ["a.test/item.php?id=8", "a.test/products", "a.test/en/products/shirt", "b.test/products/shirt"]
    {
        assert!(product(&ledger.store, typed).await.is_none(), "{typed}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_second_listing_stays_apart_after_it_has_gone() {
    let bar = json!({"name": "Soundbar", "sku": "SB", "gtin13": GTIN});
    for other in [&bar, &json!({"name": "Wall mount", "sku": "WM", "gtin13": GTIN})] {
        let world = one_shop().await;
        for _ in 0..2 {
            run(&world, vec![("a.test/bar", page(&bar, 1000)), ("a.test/demo", page(other, 500))]).await;
        }
        for price in [1000, 900] {
            run(&world, vec![("a.test/bar", page(&bar, price))]).await;
        }
        let shops = product(&world.store, GTIN).await.unwrap().markets.remove(0).shops;
        assert_eq!((shops.len(), shops[0].prior_low.price), (2, money(1000)), "{other}");
        assert_eq!(news(&world.store).await, [(vec![Drop, NewLow], money(900))]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_look_that_names_no_seller_or_gtin_hands_the_history_to_no_other() {
    let model = |gtin: &str, price| with(offer(price), |it| it.gtin = gtin.parse().ok());
    for (first, last) in
        [(sold_by("Ask", 1000), sold_by("Bjørk", 700)), (model(GTIN, 1000), model(OTHER_GTIN, 700))]
    {
        for between in [offer(1000), sold_out(1000)] {
            let ledger = Ledger::on(3);
            ledger.see("a.test/1", 0, first.clone()).await;
            let id = product(&ledger.store, "a.test/1").await.unwrap().id;
            ledger.see("a.test/1", 1, between).await;
            ledger.see("a.test/1", 2, last.clone()).await;
            assert_eq!(news(&ledger.store).await, []);
            let before = product(&ledger.store, &id).await.unwrap().offer;
            assert_eq!((before.seller, before.gtin), (first.seller.clone(), first.gtin));
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_new_sku_or_a_rival_s_leaving_is_no_return_and_no_move() {
    let seller =
        |name: &str| json!({"price": 900, "priceCurrency": "NOK", "availability": "InStock", "seller": name});
    let renumbered = ["P1", "P2", "P2"].map(|sku| json!({"name": "Lamp", "gtin13": GTIN, "sku": sku}));
    let sellers = [json!([seller("Ask")]), json!([seller("Ask"), seller("Eik")]), json!([seller("Eik")])];
    let shared = sellers.map(|offers| json!({"name": "Lamp", "sku": "L", "offers": offers}));
    for (looks, told) in [(renumbered, vec![NewOffer]), (shared, vec![NewOffer, NewOffer, Gone])] {
        let world = one_shop().await;
        for look in &looks {
            run(&world, vec![("a.test/p", page(look, 900))]).await;
        }
        assert_eq!(
            Vec::from_iter(all_news(&world.store).await.into_iter().flat_map(|(kinds, _)| kinds)),
            told
        );
    }
}
