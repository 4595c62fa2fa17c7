//! Voiding, hiding and splitting, and what the list of changes and the exports then say.

use futures_util::TryStreamExt;
use mannerly_crawl::ChangeKind::{
    self, Drop, Gone, Hidden, NewLow, NewOffer, Rise, SoldOut, Unhidden, Unvoided, Voided,
};
use mannerly_crawl::{Price, Store};
use mannerly_prices::{Catalog, ChangeFilter, Correction, CorrectionError, Prices};
use mannerly_testkit::sites::{status, url};
use mannerly_testkit::world::DAY;
use serde_json::json;

use super::ledger::{GTIN, Ledger, all_news, day, money, news, offer, product, shop, sold_out, with};
use super::one_history::{one_shop, page, run};

async fn correct(store: &Store, typed: &str, correction: Correction) -> Result<bool, CorrectionError> {
    let found = Catalog::new(store).only_offer(&typed.parse().unwrap()).await?;
    Prices::new(store).correct(&found.id, correction).await
}

fn void(price: u32) -> Correction {
    Correction::Void { price: money(price).unwrap(), on: None }
}

async fn exported(store: &Store, since: jiff::Timestamp) -> Vec<Price> {
    Prices::new(store).since(since).try_collect().await.unwrap()
}

#[tokio::test(start_paused = true)]
async fn a_voided_slip_leaves_every_figure_and_comes_back_when_undone() {
    let ledger = Ledger::on(9);
    let store = &ledger.store;
    ledger.daily("a.test/1", [3090, 399, 3090].map(offer)).await;
    assert!(correct(store, "a.test/1", void(399)).await.unwrap());
    assert!(!correct(store, "a.test/1", void(399)).await.unwrap());
    ledger.see("a.test/1", 3, offer(2990)).await;
    let found = shop(store, "a.test/1").await;
    assert_eq!((found.prior_low.price, Some(found.range.unwrap().lowest)), (money(3090), money(2990)));
    assert_eq!((found.voided[0].price, found.gaps[0].first_day.day()), (money(399), 2));
    let drops = store.changes(0, 9).await.unwrap().changes;
    let drops: Vec<_> = drops.into_iter().map(|(_, it)| (it.kinds, it.is_voided)).collect();
    assert_eq!(drops, [(vec![Drop, NewLow], true), (vec![Drop, NewLow], false)]);
    let flags: Vec<_> = exported(store, day(8)).await.iter().map(|it| it.is_voided).collect();
    assert_eq!(flags, [false, true, false, false]);

    let unvoid = Correction::Unvoid { price: money(399).unwrap(), on: None };
    assert!(correct(store, "a.test/1", unvoid).await.unwrap());
    ledger.see("a.test/1", 4, offer(2890)).await;
    assert_eq!(Some(shop(store, "a.test/1").await.range.unwrap().lowest), money(399));
    let told = [(vec![Voided], 399), (vec![Drop, NewLow], 2990), (vec![Unvoided], 399), (vec![Drop], 2890)];
    assert_eq!(all_news(store).await[3..], told.map(|(kinds, price)| (kinds, money(price))));
    assert!(store.changes(0, 9).await.unwrap().changes.iter().all(|(_, it)| !it.is_voided));
}

#[tokio::test(start_paused = true)]
async fn a_slip_stays_void_while_the_page_shows_it_and_no_longer() {
    let ledger = Ledger::on(9);
    ledger.daily("a.test/1", [3090, 399].map(offer)).await;
    correct(&ledger.store, "a.test/1", void(399)).await.unwrap();
    ledger.see("a.test/1", 2, sold_out(399)).await;
    ledger.see("a.test/1", 3, offer(399)).await;
    let market = product(&ledger.store, "a.test/1").await.unwrap().markets.remove(0);
    assert!(market.cheapest_in_stock().is_none() && market.shops[0].shows_voided_price);
    assert_eq!(market.shops[0].offer.price, money(3090));
    ledger.see("a.test/1", 4, offer(3090)).await;
    assert_eq!(all_news(&ledger.store).await.last(), Some(&(vec![Voided], money(399))));
    ledger.see("a.test/1", 5, offer(399)).await;
    assert_eq!(news(&ledger.store).await.last(), Some(&(vec![Drop, NewLow], money(399))));
    assert!(!shop(&ledger.store, "a.test/1").await.shows_voided_price);
}

#[tokio::test(start_paused = true)]
async fn one_spell_can_be_voided_and_what_was_never_seen_cannot() {
    let ledger = Ledger::on(9);
    ledger.daily("a.test/1", [100, 40, 100, 40, 100].map(offer)).await;
    let on = |date: &str| Correction::Void { price: money(40).unwrap(), on: date.parse().ok() };
    assert!(matches!(
        correct(&ledger.store, "a.test/1", on("2030-01-03")).await,
        Err(CorrectionError::NoSuchPrice { .. })
    ));
    correct(&ledger.store, "a.test/1", on("2030-01-02")).await.unwrap();
    let found = shop(&ledger.store, "a.test/1").await;
    assert_eq!((found.voided.len(), found.prior_low.price), (1, money(40)));

    let sizes = ["S", "L"].map(|size| with(offer(9), |it| it.variant = size.into()));
    ledger.store.import_prices(&url("b.test/1"), day(0), &sizes).await.unwrap();
    assert!(matches!(correct(&ledger.store, "b.test/1", void(9)).await, Err(CorrectionError::SeveralOffers)));
}

#[tokio::test(start_paused = true)]
async fn an_offer_whose_only_price_is_voided_has_none() {
    let ledger = Ledger::on(1);
    ledger.see("a.test/1", 0, offer(1)).await;
    correct(&ledger.store, "a.test/1", void(1)).await.unwrap();
    let found = product(&ledger.store, "a.test/1").await.unwrap();
    assert_eq!(
        (found.offer.price, found.markets[0].shops[0].offer.price, found.markets[0].range),
        (None, None, None)
    );
}

#[tokio::test(start_paused = true)]
async fn a_hidden_offer_stays_hidden_and_silent_when_it_changes_and_moves() {
    let (world, cap) = (one_shop().await, json!({"name": "Cap", "gtin13": GTIN}));
    world.add("b.test/cap").await;
    world.sites.serve("b.test/cap", page(&cap, 300));
    run(&world, vec![("a.test/cap", page(&cap, 100))]).await;
    assert!(correct(&world.store, "a.test/cap", Correction::Hide).await.unwrap());
    run(&world, vec![("a.test/cap", page(&cap, 90))]).await;
    run(&world, vec![("a.test/hat", page(&cap, 80))]).await;
    let found = product(&world.store, GTIN).await.unwrap();
    assert_eq!((found.offer.price, found.hidden.len()), (money(300), 1));
    assert_eq!(Some(found.markets[0].range.unwrap().lowest), money(300));
    assert!(correct(&world.store, "a.test/hat", Correction::Unhide).await.unwrap());
    let market = product(&world.store, GTIN).await.unwrap().markets.remove(0);
    assert_eq!(market.cheapest_in_stock().unwrap().offer.price, money(80));
    let kinds: Vec<_> = all_news(&world.store).await.into_iter().flat_map(|(kinds, _)| kinds).collect();
    assert_eq!(kinds, [NewOffer, NewOffer, Hidden, Unhidden]);
}

#[tokio::test(start_paused = true)]
async fn a_split_offer_is_a_product_of_its_own_until_it_is_rejoined() {
    let ledger = Ledger::on(1);
    for (address, price) in [("a.test/1", 5), ("b.test/1", 100)] {
        ledger.see(address, 0, with(offer(price), |it| it.gtin = GTIN.parse().ok())).await;
    }
    correct(&ledger.store, "a.test/1", Correction::Split).await.unwrap();
    assert_eq!(shop(&ledger.store, GTIN).await.shop(), "b.test");
    let own = product(&ledger.store, "a.test/1").await.unwrap().id;
    assert_eq!(shop(&ledger.store, &own).await.shop(), "a.test");
    correct(&ledger.store, &own, Correction::Rejoin).await.unwrap();
    assert_eq!(product(&ledger.store, &own).await.unwrap().markets[0].shop_count(), 2);
}

#[tokio::test(start_paused = true)]
async fn changes_can_be_had_by_kind_and_by_product_from_either_end() {
    let ledger = Ledger::on(9);
    let pre_order = with(offer(90), |it| it.availability = Some("PreOrder".into()));
    ledger.daily("a.test/1", [offer(100), offer(120), sold_out(120)]).await;
    ledger.daily("b.test/1", [offer(100), offer(90), pre_order]).await;
    let (catalog, mut filter) = (Catalog::new(&ledger.store), ChangeFilter::default());
    filter.kinds = ChangeKind::list("rise, sold_out,new_low").unwrap();
    let kinds =
        |page: mannerly_crawl::Changes| Vec::from_iter(page.changes.into_iter().flat_map(|(_, it)| it.kinds));
    assert_eq!(kinds(catalog.changes_after(0, 9, &filter).await.unwrap().unwrap()), [Rise, SoldOut, NewLow]);
    filter.product = "a.test/1".parse().ok();
    let latest = catalog.changes_before(None, 1, &filter).await.unwrap().unwrap();
    let rest = catalog.changes_before(Some(latest.cursor), 1, &filter).await.unwrap().unwrap();
    assert_eq!((latest.has_more, rest.has_more), (true, false));
    assert_eq!([kinds(latest), kinds(rest)], [[SoldOut], [Rise]]);
    filter.product = "c.test/1".parse().ok();
    assert!(catalog.changes_after(0, 9, &filter).await.unwrap().is_none());
    assert!(ChangeKind::list("drops").is_err());
}

#[tokio::test(start_paused = true)]
async fn an_export_since_a_time_has_what_was_seen_and_what_went() {
    let world = one_shop().await;
    let named = |name: &str, price| page(&json!({"name": name}), price);
    let pages =
        |saw| vec![("a.test/axe", named("Axe", 1)), ("a.test/saw", saw), ("a.test/awl", named("Awl", 3))];
    run(&world, pages(named("Saw", 2))).await;
    let since = world.store.now() + DAY / 2;
    let mut changed = pages(status(404));
    (changed[0].1, changed[2].1) = (named("Axe", 4), status(503));
    run(&world, changed).await;
    let mut rows: Vec<_> =
        exported(&world.store, since).await.iter().map(|it| (it.offer.price, it.gone.is_some())).collect();
    rows.sort();
    assert_eq!(rows, [(money(2), true), (money(4), false)]);
    assert!(all_news(&world.store).await.contains(&(vec![Gone], money(2))));
}

#[tokio::test(start_paused = true)]
async fn a_void_follows_its_slip_to_a_new_address_and_not_into_another_currency() {
    let (world, tent) = (one_shop().await, json!({"name": "Tent", "gtin13": GTIN}));
    let in_euros = || {
        page(&json!({"name": "Tent", "gtin13": GTIN, "offers": {"price": 399, "priceCurrency": "EUR"}}), 0)
    };
    for price in [3090, 399] {
        run(&world, vec![("a.test/no/a", page(&tent, price)), ("a.test/de/a", in_euros())]).await;
    }
    correct(&world.store, "a.test/no/a", void(399)).await.unwrap();
    for price in [399, 3090, 2990] {
        run(&world, vec![("a.test/no/b", page(&tent, price)), ("a.test/de/a", in_euros())]).await;
    }
    let markets = product(&world.store, GTIN).await.unwrap().markets;
    assert_eq!(
        Vec::from_iter(markets.iter().map(|it| Some(it.range.unwrap().lowest))),
        [399, 2990].map(money)
    );
    assert_eq!(news(&world.store).await, [399, 2990].map(|price| (vec![Drop, NewLow], money(price))));
}

#[tokio::test(start_paused = true)]
async fn an_export_since_a_return_takes_back_that_any_row_is_gone() {
    let (world, axe) = (one_shop().await, json!({"name": "Axe"}));
    for reply in [page(&axe, 100), page(&axe, 90), status(404)] {
        run(&world, vec![("a.test/axe", reply)]).await;
    }
    let since = world.store.now() + DAY / 2;
    run(&world, vec![("a.test/axe", page(&axe, 90))]).await;
    assert_eq!(Vec::from_iter(exported(&world.store, since).await.iter().map(|it| it.gone)), [None, None]);
}

#[tokio::test(start_paused = true)]
async fn a_split_follows_a_move() {
    let (world, wrong) = (one_shop().await, json!({"name": "Wrong item", "sku": "W", "gtin13": GTIN}));
    world.add("b.test/lamp").await;
    world.sites.serve("b.test/lamp", page(&json!({"name": "Lamp", "gtin13": GTIN}), 100));
    run(&world, vec![("a.test/old", page(&wrong, 9))]).await;
    correct(&world.store, "a.test/old", Correction::Split).await.unwrap();
    run(&world, vec![("a.test/new", page(&wrong, 9))]).await;
    for (typed, host) in
        [(GTIN, "b.test"), ("b.test/lamp", "b.test"), ("a.test/new", "a.test"), ("a.test/old", "a.test")]
    {
        assert_eq!(shop(&world.store, typed).await.shop(), host, "{typed}");
    }
    correct(&world.store, "a.test/new", Correction::Rejoin).await.unwrap();
    assert_eq!(product(&world.store, GTIN).await.unwrap().markets[0].shop_count(), 2);
}
