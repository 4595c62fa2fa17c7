//! Matches between shops whose offers share no code.

use std::path::Path;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use futures_util::TryStreamExt;
use mannerly_crawl::Store;
use mannerly_crawl::items::{Condition, Items, Table};
use mannerly_extract::Offer;
use mannerly_prices::MatchDecision::{Accept, Join, Refuse, Undo};
use mannerly_prices::{
    Confidence, DecidedMatch, Match, MatchDecision, MatchError, MatchState, Matches, Prices,
};
use mannerly_rules::match_list;
use mannerly_testkit::roles::Role;
use mannerly_testkit::sites::{ok, url};
use mannerly_testkit::world::{DAY, World, policy};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::ledger::{GTIN, Ledger, OTHER_GTIN, offer, product, with};

const PHONES: [&str; 3] = ["Acme Fone 14 128 GB", "Acme Fone 14 Pro 128 GB", "Acme Fone 15 128 GB"];
const OTHER_PHONES: [&str; 3] = ["Acme Fone 14 256GB", "Acme Fone 14 case", "ACME Fone 15 (128GB)"];

fn named(name: &str) -> Offer {
    with(offer(100), |offer| offer.name = Some(name.into()))
}

fn coded(name: &str, gtin: &str) -> Offer {
    with(named(name), |offer| offer.gtin = gtin.parse().ok())
}

fn serve(world: &World, address: &str, name: &str, price: Value) {
    let offers =
        json!({ "@type": "Offer", "price": price, "priceCurrency": "NOK", "availability": "InStock" });
    let data = json!({ "@type": "Product", "name": name, "offers": offers });
    world.sites.serve(address, ok(format!(r#"<html><script type="application/ld+json">{data}</script>"#)));
}

async fn shop(world: &World, host: &str, names: &[&str]) {
    world.shop(host, &["/1", "/2", "/3"][..names.len()], "").await;
    for (number, name) in (1..).zip(names) {
        serve(world, &format!("{host}/{number}"), name, json!(100));
    }
}

async fn see(store: &Store, address: &str, offers: &[Offer]) {
    tokio::time::sleep(Duration::from_secs(1)).await;
    store.import_prices(&url(address), store.now(), offers).await.unwrap();
}

async fn work_off(store: &Store, threshold: Option<u8>) {
    let threshold = threshold.map(Confidence::from_percent);
    assert!(Matches::new(store).work_off(threshold, Duration::MAX, &|| false).await.unwrap());
}

async fn all(store: &Store) -> Vec<Match> {
    Matches::new(store).all().try_collect().await.unwrap()
}

/// As in "a.test/1 b.test/2 suggested".
async fn exported(store: &Store) -> Vec<String> {
    let line = |it: &Match| format!("{} {} {}", it.a.url, it.b.url, it.state).replace("https://", "");
    let mut lines: Vec<String> = all(store).await.iter().map(line).collect();
    lines.sort();
    lines
}

async fn decide(
    store: &Store,
    a: &str,
    b: &str,
    decision: MatchDecision,
) -> Result<DecidedMatch, MatchError> {
    let (a, b) = Matches::new(store).pair_named(a, b).await?;
    Matches::new(store).decide(&a.id, &b.id, decision).await
}

async fn shops(store: &Store, address: &str) -> usize {
    product(store, address).await.unwrap().markets.iter().map(|market| market.shops.len()).sum()
}

#[tokio::test(start_paused = true)]
async fn a_suggestion_joins_nothing_until_it_is_accepted_and_a_refusal_lasts() {
    let world = World::prices("");
    let store = &world.store_as(Role::DataApi);
    shop(&world, "a.test", &PHONES).await;
    shop(&world, "b.test", &OTHER_PHONES).await;
    world.crawl().await;
    assert_eq!(exported(store).await, ["a.test/3 b.test/3 suggested"]);
    assert_eq!(all(store).await[0].reason, "same words in the names, same size, same price");
    assert_eq!(shops(store, "a.test/3").await, 1);

    assert!(matches!(decide(store, "a.test/1", "b.test/1", Accept).await, Err(MatchError::NotSuggested)));
    assert!(decide(store, "b.test/3", "a.test/3", Accept).await.unwrap().is_one_product);
    assert!(!decide(store, "a.test/3", "b.test/3", Accept).await.unwrap().is_changed);
    serve(&world, "a.test/3", PHONES[2], json!(90));
    world.crawl_after(DAY).await;
    assert_eq!((shops(store, "a.test/3").await, shops(store, "b.test/3").await), (2, 2));

    assert!(!decide(store, "a.test/3", "b.test/3", Refuse).await.unwrap().is_one_product);
    serve(&world, "a.test/3", "Acme Fone 15 128GB", json!(90));
    world.crawl_after(DAY).await;
    assert_eq!((all(store).await, shops(store, "b.test/3").await), (vec![], 1));
    decide(store, "a.test/3", "b.test/3", Undo).await.unwrap();
    assert_eq!(exported(store).await, ["a.test/3 b.test/3 suggested"]);
}

#[tokio::test(start_paused = true)]
async fn a_later_shop_an_offer_with_no_price_and_a_new_name_are_all_matched() {
    let world = World::prices("");
    shop(&world, "b.test", &OTHER_PHONES).await;
    world.crawl().await;
    shop(&world, "a.test", &PHONES).await;
    serve(&world, "a.test/3", PHONES[2], json!(""));
    world.crawl_after(DAY).await;
    assert_eq!(exported(&world.store).await, ["a.test/3 b.test/3 suggested"]);
    serve(&world, "b.test/3", "Acme Fone 14 Pro 128GB", json!(100));
    world.crawl_after(DAY).await;
    assert_eq!(exported(&world.store).await, ["a.test/2 b.test/3 suggested"]);
    assert_eq!(
        Matches::new(&world.store)
            .list(MatchState::Suggested, Confidence::default(), None, 9)
            .await
            .unwrap()
            .matches
            .len(),
        1
    );
}

#[tokio::test(start_paused = true)]
async fn the_best_in_a_shop_wins_in_any_order_and_equals_share_the_confidence() {
    let pages = [
        ("a.test/1", "Nord Ridge hiking boot"),
        ("b.test/1", "Nord Ridge hiking boot"),
        ("b.test/2", "Nord Ridge hiking boot winter edition"),
        ("c.test/1", "Nord Ridge hiking boot red"),
        ("c.test/2", "Nord Ridge hiking boot blue"),
    ];
    let mut results = Vec::new();
    for order in [[0, 1, 2, 3, 4], [4, 3, 2, 1, 0], [2, 0, 3, 1, 4]] {
        let ledger = Ledger::on(0);
        for (address, name) in order.map(|at| pages[at]) {
            see(&ledger.store, address, &[named(name)]).await;
            work_off(&ledger.store, None).await;
        }
        let mut found = all(&ledger.store).await;
        found.retain(|it| it.a.url == url("a.test/1"));
        found.sort_by_key(|it| it.b.url.clone());
        results.push(found.iter().map(|it| (it.b.url.clone(), it.confidence.percent())).collect::<Vec<_>>());
    }
    assert!(results.iter().all(|it| *it == results[0]), "{results:?}");
    let [(best, sure), (_, red), (_, blue)] = &results[0][..] else { panic!("{results:?}") };
    assert!(*best == url("b.test/1") && *sure > 60 && red == blue && *red < 50, "{results:?}");
}

#[tokio::test(start_paused = true)]
async fn codes_come_before_names() {
    let Ledger { store, .. } = &Ledger::on(0);
    see(store, "a.test/1", &[coded(PHONES[0], GTIN)]).await;
    see(store, "b.test/1", &[named("Acme Fone 14 smartphone")]).await;
    see(store, "c.test/1", &[coded(PHONES[0], OTHER_GTIN)]).await;
    work_off(store, None).await;
    assert_eq!(exported(store).await, ["a.test/1 b.test/1 suggested", "b.test/1 c.test/1 suggested"]);

    see(store, "b.test/2", &[coded("Fone 14 from Acme", GTIN)]).await;
    work_off(store, None).await;
    assert_eq!(exported(store).await, ["a.test/1 b.test/2 joined", "b.test/1 c.test/1 suggested"]);
    assert_eq!(all(store).await[0].reason, "same GTIN");
    assert!(decide(store, "a.test/1", "b.test/2", Refuse).await.unwrap().is_one_product);
}

#[tokio::test(start_paused = true)]
async fn accepting_all_never_chains_different_gtins_or_gets_round_a_refusal() {
    for is_refused in [false, true] {
        let Ledger { store, .. } = &Ledger::on(0);
        see(store, "a.test/1", &[coded(PHONES[0], GTIN)]).await;
        see(store, "b.test/1", &[named(PHONES[0])]).await;
        see(store, "c.test/1", &[coded(PHONES[0], if is_refused { "" } else { OTHER_GTIN })]).await;
        work_off(store, None).await;
        if is_refused {
            decide(store, "a.test/1", "c.test/1", Refuse).await.unwrap();
        }
        assert_eq!(Matches::new(store).accept_all(Confidence::CERTAIN, None).await.unwrap().accepted, 0);
        let done = Matches::new(store).accept_all("0.9".parse().unwrap(), None).await.unwrap();
        assert_eq!((done.accepted, done.held_back, shops(store, "b.test/1").await), (1, 1, 2));
    }
}

#[tokio::test(start_paused = true)]
async fn the_policy_joins_for_as_long_as_its_threshold_is_met() {
    let mut world = World::prices("matches.threshold = 0.9");
    shop(&world, "a.test", &PHONES).await;
    shop(&world, "b.test", &OTHER_PHONES).await;
    for (threshold, expected) in [("0.9", 2), ("0.99", 1), ("0.5", 2), ("'off'", 1), ("0.9", 2)] {
        world.policy = policy("prices", &format!("matches.threshold = {threshold}"));
        world.crawl_after(DAY).await;
        assert_eq!(shops(&world.store, "b.test/3").await, expected, "{threshold}");
    }
    let undone = decide(&world.store, "a.test/3", "b.test/3", Undo).await;
    assert!(matches!(undone, Err(MatchError::JoinedByPolicy)));
    decide(&world.store, "a.test/3", "b.test/3", Refuse).await.unwrap();
    world.crawl_after(DAY).await;
    assert_eq!(shops(&world.store, "b.test/3").await, 1);
}

#[tokio::test(start_paused = true)]
async fn a_split_parts_an_offer_from_its_codes_and_its_matches() {
    let world = World::prices("");
    see(&world.store, "a.test/1", &[coded("Boot", GTIN)]).await;
    see(&world.store, "b.test/1", &[coded("Boot", GTIN)]).await;
    see(&world.store, "c.test/1", &[named("Shoe")]).await;
    let store = &world.store_as(Role::DataApi);
    decide(store, "b.test/1", "c.test/1", Join).await.unwrap();
    assert_eq!(shops(store, "a.test/1").await, 3);
    assert!(matches!(Matches::new(store).offer_named(GTIN).await, Err(MatchError::SeveralOffers(..))));
    let id = Matches::new(store).offer_named("b.test/1").await.unwrap().id;
    let split = Matches::new(store).split(&id).await.unwrap();
    assert_eq!(
        (split.is_changed, split.refused, split.joined_to, all(store).await),
        (true, 1, vec![], vec![])
    );
    assert!(!Matches::new(store).split(&id).await.unwrap().is_changed);
    assert_eq!(Matches::new(store).rejoin(&id).await.unwrap().joined_to.len(), 1);
    assert_eq!(exported(store).await, ["a.test/1 b.test/1 joined"]);
}

#[tokio::test(start_paused = true)]
async fn each_size_is_matched_with_its_own_and_an_import_does_not_guess_one() {
    let sized = |size: &str| {
        with(named("Nord Ridge boot"), |it| (it.variant, it.size) = (size.into(), Some(size.into())))
    };
    let Ledger { store, .. } = &Ledger::on(0);
    see(store, "a.test/1", &["41", "42", "43"].map(sized)).await;
    see(store, "b.test/1", &["42", "43", "44"].map(sized)).await;
    work_off(store, None).await;
    let found = all(store).await;
    assert!(found.len() == 2 && found.iter().all(|it| it.a.name == it.b.name), "{found:?}");

    // The ids are those of another store.
    let (a, b) = (format!("{}0", found[1].a.id), format!("{}0", found[1].b.id));
    let list = format!("a,b,a_id,b_id\na.test/1,b.test/1\na.test/1,b.test/1,{a},{b}\na.test/9,b.test/1");
    let rows = match_list::parse(list.as_bytes()).unwrap();
    for (joined, unchanged) in [(1, 0), (0, 1)] {
        let done = Matches::new(store).import(&rows).await.unwrap();
        let lines: Vec<usize> = done.bad_rows.iter().map(|row| row.0).collect();
        assert_eq!((done.joined, done.unchanged, lines), (joined, unchanged, vec![2, 4]));
    }
    assert_eq!(
        all(store).await.iter().map(|it| it.state).collect::<Vec<_>>(),
        [MatchState::Suggested, MatchState::Joined]
    );
}

#[tokio::test(start_paused = true)]
async fn a_purge_or_takedown_leaves_nothing_of_a_page() {
    for is_purge in [true, false] {
        let world = World::prices("");
        shop(&world, "a.test", &[PHONES[0]]).await;
        shop(&world, "b.test", &["Acme Fone 14 128 GB Zanzibar"]).await;
        shop(&world, "c.test", &[PHONES[0]]).await;
        world.crawl().await;
        decide(&world.store, "a.test/1", "b.test/1", Accept).await.unwrap();
        let id = Matches::new(&world.store).offer_named("b.test/1").await.unwrap().id.to_string();
        let store = world.store_as(Role::OptoutApi);
        if is_purge {
            Prices::new(&store).purge(&"b.test".parse().unwrap()).await.unwrap();
        } else {
            store.take_down(&url("b.test/1")).await.unwrap();
        }
        assert_eq!(exported(&world.store).await, ["a.test/1 c.test/1 suggested"]);
        for table in [Table::Records, Table::Work] {
            for item in world.faults.scan(table, None, 10_000).await.unwrap() {
                let is_filing = item.key.partition.starts_with("alike#") && item.key.sort.ends_with("b.test");
                let is_left = is_filing || item.key.sort.contains(&id) || item.body.contains("Zanzibar");
                assert!(!is_left && item.key.partition != "compared#b.test", "{item:?}");
            }
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_crash_before_any_write_loses_no_suggestion() {
    for writes in 0.. {
        let ledger = Ledger::on(0);
        let store = &ledger.store;
        see(store, "a.test/1", &[named("Nord Ridge boot")]).await;
        see(store, "b.test/1", &[named("Nord Ridge boot")]).await;
        see(store, "b.test/2", &[named("Nord Ridge boot winter edition")]).await;
        work_off(store, Some(50)).await;
        see(store, "b.test/1", &[named("Nord Valley sandal")]).await;
        ledger.meter.writes_left.store(writes, SeqCst);
        let first =
            Matches::new(store).work_off(Some(Confidence::from_percent(50)), Duration::MAX, &|| false).await;
        ledger.meter.writes_left.store(usize::MAX, SeqCst);
        work_off(store, Some(50)).await;
        assert_eq!(exported(store).await, ["a.test/1 b.test/2 joined"], "after {writes} writes");
        if first.is_ok() {
            return assert!(writes > 10);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn only_a_new_description_costs_anything_and_no_more_in_a_larger_catalogue() {
    let ledger = Ledger::on(0);
    let (store, meter) = (&ledger.store, &ledger.meter);
    let name = |number: usize| format!("Nord Ridge hiking boot NR-{}", 1000 + number);
    let mut reads = Vec::new();
    for numbers in [0..100, 100..300] {
        for number in numbers.clone() {
            see(store, &format!("a.test/{number}"), &[named(&name(number))]).await;
        }
        work_off(store, None).await;
        see(store, &format!("b.test/{}", numbers.start), &[named(&name(numbers.start))]).await;
        meter.reset();
        work_off(store, None).await;
        reads.push(meter.reads.load(SeqCst));
    }
    assert_eq!(exported(store).await, ["a.test/0 b.test/0 suggested", "a.test/100 b.test/100 suggested"]);
    assert!(reads.iter().all(|reads| *reads < 100), "{reads:?}");

    see(store, "a.test/0", &[with(offer(90), |it| it.name = Some(name(0)))]).await;
    meter.reset();
    work_off(store, None).await;
    assert_eq!((meter.reads.load(SeqCst), meter.written.lock().unwrap().len()), (10, 0));
}

#[tokio::test(start_paused = true)]
async fn work_that_is_cut_short_goes_on_where_it_stopped() {
    let Ledger { store, .. } = &Ledger::on(0);
    for page in 0..60 {
        see(
            store,
            &format!("s{}.test/{page}", page % 2),
            &[named(&format!("Nord boot NR-{}", 1000 + page / 2))],
        )
        .await;
    }
    let mut calls = 0;
    loop {
        let asked = std::sync::atomic::AtomicUsize::new(0);
        calls += 1;
        if Matches::new(store)
            .work_off(None, Duration::MAX, &|| asked.fetch_add(1, SeqCst) >= 2)
            .await
            .unwrap()
        {
            break;
        }
    }
    assert!(calls > 3, "{calls}");
    let (mut listed, mut after) = (0, None);
    loop {
        let page = Matches::new(store)
            .list(MatchState::Suggested, Confidence::default(), after.as_deref(), 7)
            .await
            .unwrap();
        (listed, after) = (listed + page.matches.len(), page.next);
        if after.is_none() {
            break assert_eq!(listed, 30);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn products_that_older_formats_stored_are_matched_without_a_visit() {
    for format in [1, 2] {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/formats/{format}-prices.db"));
        let world = World::from_file(policy("prices", ""), Some(&file));
        // The fixtures' "Boot" says too little to be matched.
        for mut item in world.faults.scan(Table::Records, None, 10_000).await.unwrap() {
            item.body = item.body.replace("\"Boot\"", "\"Nord Ridge boot\"");
            world.faults.put(&item, Condition::Always).await.unwrap();
        }
        see(&world.store, "new.test/1", &[named("Nord Ridge boot")]).await;
        work_off(&world.store_as(Role::Scheduler), None).await;
        let found = exported(&world.store).await;
        assert!(
            found.iter().any(|it| it.starts_with("a.test/") && it.ends_with("new.test/1 suggested")),
            "{found:?}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_crawl_that_is_stopped_leaves_its_matching_to_the_next() {
    let world = World::prices("");
    see(&world.store, "a.test/1", &[named(PHONES[0])]).await;
    see(&world.store, "b.test/1", &[named(PHONES[0])]).await;
    let stop = CancellationToken::new();
    stop.cancel();
    world.work(&stop).await.unwrap();
    assert_eq!(all(&world.store).await, []);
    world.crawl().await;
    assert_eq!(all(&world.store).await.len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_decision_follows_a_move_and_does_not_pass_to_an_unrelated_product() {
    for (decision, state, shops) in [(Accept, MatchState::Joined, 2), (Refuse, MatchState::Refused, 1)] {
        let world = World::prices("");
        let matches = Matches::new(&world.store);
        let id = async |address| matches.offer_named(address).await.unwrap().id;
        let count = async || product(&world.store, "a.test/1").await.unwrap().markets[0].shop_count();
        for host in ["a.test", "b.test"] {
            shop(&world, host, &PHONES[..1]).await;
        }
        world.crawl().await;
        matches.decide(&id("a.test/1").await, &id("b.test/1").await, decision).await.unwrap();
        world.sites.serve("b.test/1", mannerly_testkit::sites::redirect(301, "/new"));
        serve(&world, "b.test/new", PHONES[0], json!(100));
        world.crawl_after(DAY).await;
        let (a, moved) = (id("a.test/1").await, id("b.test/new").await);
        assert!(matches.of_offer(&a).await.unwrap().iter().all(|it| it.state == state), "{decision:?}");
        assert_eq!(count().await, shops);
        assert!(!matches.decide(&a, &moved, Undo).await.unwrap().is_one_product);

        matches.decide(&a, &moved, Join).await.unwrap();
        serve(&world, "b.test/new", "Garden hose green", json!(30));
        world.crawl_after(DAY).await;
        let market = product(&world.store, "a.test/1").await.unwrap().markets.remove(0);
        assert_eq!(market.cheapest_in_stock().unwrap().shop(), "a.test");
    }
}
