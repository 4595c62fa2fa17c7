//! A price history, in a new store and in one that has a history of its own.

use std::collections::BTreeSet;

use futures_util::TryStreamExt;
use mannerly_crawl::{NumberedList, Price};
use mannerly_prices::{Catalog, Correction, MatchDecision, Matches, OfferId, Prices};
use mannerly_testkit::documents::product;
use mannerly_testkit::sites::url;
use mannerly_testkit::world::{DAY, World};
use tokio::time::sleep;

use super::{back_up, records, released, restore, worlds};

const BOOT: &str = "a.test/boot";

async fn open_shop(world: &World) {
    world.shop("a.test", &["/boot", "/sock"], "").await;
}

/// One run a day, at each of these prices.
async fn see(world: &World, prices: &[&str]) {
    for price in prices {
        world.sites.serve(BOOT, product(price));
        world.crawl_after(DAY).await;
    }
}

async fn rows(world: &World) -> Vec<Price> {
    world.store.prices().try_collect().await.unwrap()
}

async fn export(world: &World) -> serde_json::Value {
    serde_json::to_value(rows(world).await).unwrap()
}

async fn offer(world: &World, address: &str) -> OfferId {
    rows(world).await.into_iter().rfind(|row| row.url == url(address)).unwrap().offer_id.unwrap()
}

async fn offers(world: &World) -> BTreeSet<OfferId> {
    rows(world).await.into_iter().filter_map(|row| row.offer_id).collect()
}

async fn correct(world: &World, correction: Correction) {
    sleep(DAY / 24).await;
    let boot = offer(world, BOOT).await;
    Prices::new(&world.store).correct(&boot, correction).await.unwrap();
}

async fn is_hidden(world: &World) -> bool {
    rows(world).await.iter().any(|row| row.is_hidden)
}

#[tokio::test(start_paused = true)]
async fn a_restore_that_crashes_at_any_write_ends_with_the_same_prices_index_and_verdicts() {
    let [old] = worlds(World::prices);
    open_shop(&old).await;
    old.shop("b.test", &["/boot"], "").await;
    see(&old, &["100", "90", "80"]).await;
    let (a, b) = (offer(&old, BOOT).await, offer(&old, "b.test/boot").await);
    Matches::new(&old.store).decide(&a, &b, MatchDecision::Join).await.unwrap();
    let file = back_up(&old).await;
    for writes in 0.. {
        let new = World::prices("");
        let is_done = !new.crashes_after(writes, restore(&new, &file)).await;
        restore(&new, &file).await;
        assert_eq!(export(&new).await, export(&old).await, "after {writes} writes");
        assert_eq!(new.store.search_products("boot", None, 9).await.unwrap().hits.len(), 3);
        let period = mannerly_crawl::Period::ending(old.store.now(), 30);
        let boot = new.store.product(&a.to_string().parse().unwrap(), period).await.unwrap().unwrap();
        assert_eq!(boot.markets[0].shops.len(), 2);
        if is_done {
            let before = records(&new).await;
            assert!(restore(&new, &file).await.written.is_empty());
            assert_eq!(records(&new).await, before);
            break;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn backups_of_any_age_in_any_order_give_each_row_once() {
    let [old, forwards, backwards] = worlds(World::prices);
    open_shop(&old).await;
    let mut files = Vec::new();
    for prices in [&["100"][..], &["100", "90"], &["90", "80", "100"]] {
        see(&old, prices).await;
        files.push(back_up(&old).await);
    }
    let whole = export(&old).await;
    for (earlier, later) in files.iter().zip(files.iter().rev()) {
        restore(&forwards, earlier).await;
        restore(&backwards, later).await;
        assert!(restore(&old, earlier).await.written.is_empty());
    }
    assert_eq!(old.history(BOOT).await, ["100", "90", "80", "100"]);
    for world in [&old, &forwards, &backwards] {
        assert_eq!(export(world).await, whole);
    }
}

#[tokio::test(start_paused = true)]
async fn a_store_that_crawled_before_its_restore_has_the_rows_of_both() {
    for (since, history) in [
        (&["90"][..], &["100", "90"][..]),
        (&["80", "80"], &["100", "90", "80"]),
        (&["80", "70"], &["100", "90", "80", "70"]),
    ] {
        let [old, new] = worlds(World::prices);
        open_shop(&old).await;
        see(&old, &["100", "90"]).await;
        let file = back_up(&old).await;
        open_shop(&new).await;
        see(&new, since).await;
        for _ in 0..2 {
            restore(&new, &file).await;
            assert_eq!(new.history(BOOT).await, history);
        }
        assert_eq!(offers(&new).await, offers(&old).await);
    }
}

#[tokio::test(start_paused = true)]
async fn an_offer_that_both_stores_have_a_history_of_keeps_its_id_and_corrections_after_any_crash() {
    for writes in 0.. {
        let [old, new] = worlds(World::prices);
        open_shop(&old).await;
        see(&old, &["100", "90"]).await;
        correct(&old, Correction::Hide).await;
        let file = back_up(&old).await;
        open_shop(&new).await;
        see(&new, &["80", "70"]).await;
        let is_done = !new.crashes_after(writes, restore(&new, &file)).await;
        restore(&new, &file).await;
        see(&new, &["60"]).await;
        assert_eq!(new.history(BOOT).await, ["100", "90", "80", "70", "60"], "after {writes} writes");
        assert_eq!(offers(&new).await, offers(&old).await, "after {writes} writes");
        assert!(is_hidden(&new).await);
        if is_done {
            break;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_purge_after_a_restore_was_cut_short_holds_once_it_is_finished() {
    let [old] = worlds(World::prices);
    open_shop(&old).await;
    see(&old, &["100"]).await;
    let (file, domain) = (back_up(&old).await, "a.test".parse().unwrap());
    for writes in 0.. {
        // Its clock starts where the old one's did.
        let new = World::prices("");
        sleep(2 * DAY).await;
        let is_done = !new.crashes_after(writes, restore(&new, &file)).await;
        new.store.add_opt_out(&domain).await.unwrap();
        new.store.purge_prices(&domain).await.unwrap();
        restore(&new, &file).await;
        assert!(rows(&new).await.is_empty(), "after {writes} writes");
        if is_done {
            break;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_cursor_is_refused_where_a_later_backup_brings_prices_whose_changes_were_never_listed() {
    let [lost, behind] = worlds(World::prices);
    for world in [&lost, &behind] {
        open_shop(world).await;
        see(world, &["100"]).await;
    }
    let list = Catalog::new(&behind.store);
    let cursor = list.end().await.unwrap();
    see(&lost, &["90"]).await;
    let file = back_up(&lost).await;
    restore(&behind, &file).await;
    assert!(!list.continues(&cursor).await.unwrap());

    let start = list.start().await.unwrap();
    see(&behind, &["80"]).await;
    restore(&behind, &file).await;
    assert!(list.continues(&start).await.unwrap());
    assert_eq!(behind.store.changes(start.number, 9).await.unwrap().changes.len(), 1);
}

#[tokio::test(start_paused = true)]
async fn no_later_correction_takedown_or_purge_is_undone() {
    let [world, other] = worlds(World::prices);
    open_shop(&world).await;
    see(&world, &["100", "90"]).await;
    let plain = back_up(&world).await;
    correct(&world, Correction::Hide).await;
    restore(&world, &plain).await;
    assert!(is_hidden(&world).await);

    let hidden = back_up(&world).await;
    for file in [&plain, &hidden] {
        restore(&other, file).await;
    }
    correct(&world, Correction::Unhide).await;
    restore(&world, &hidden).await;
    assert_eq!((is_hidden(&world).await, is_hidden(&other).await), (false, true));

    world.store.take_down(&url(BOOT)).await.unwrap();
    restore(&world, &plain).await;
    restore(&other, &back_up(&world).await).await;
    assert!(world.history(BOOT).await.is_empty() && other.history(BOOT).await.is_empty());
    assert_eq!(rows(&other).await.len(), 1);

    let domain = "a.test".parse().unwrap();
    world.store.add_opt_out(&domain).await.unwrap();
    world.store.purge_prices(&domain).await.unwrap();
    restore(&world, &plain).await;
    assert_eq!(restore(&other, &back_up(&world).await).await.removed, 1);
    assert!(rows(&world).await.is_empty() && rows(&other).await.is_empty());
    assert!(other.store.search_products("boot", None, 9).await.unwrap().hits.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_restore_beside_a_crawl_loses_no_price_of_either() {
    let [old, new] = worlds(World::prices);
    open_shop(&old).await;
    see(&old, &["100", "90"]).await;
    let file = back_up(&old).await;
    restore(&new, &file).await;
    see(&old, &["80"]).await;
    let later = back_up(&old).await;
    new.faults.overtake(restore(&new, &later), see(&new, &["70"])).await;
    assert_eq!(new.history(BOOT).await, ["100", "90", "80", "70"]);
}

#[tokio::test(start_paused = true)]
async fn a_cursor_of_the_lost_store_is_refused_however_far_the_new_one_counts() {
    let [old, new] = worlds(World::prices);
    open_shop(&old).await;
    see(&old, &["100", "90"]).await;
    let file = back_up(&old).await;
    see(&old, &["80"]).await;
    let (cursor, list) = (Catalog::new(&old.store).end().await.unwrap(), Catalog::new(&new.store));
    restore(&old, &file).await;
    assert!(Catalog::new(&old.store).continues(&cursor).await.unwrap());

    restore(&new, &file).await;
    let start = list.start().await.unwrap();
    for price in ["70", "60", "50"] {
        assert!(!list.continues(&cursor).await.unwrap() && list.continues(&start).await.unwrap());
        see(&new, &[price]).await;
    }
    let changes = new.store.changes(start.number, 9).await.unwrap().changes;
    assert!(changes.len() == 3 && changes[0].0 > cursor.number, "{changes:?}");
}

#[tokio::test(start_paused = true)]
async fn the_backup_of_each_released_format_restores_with_todays_index() {
    for format in 1..=mannerly_crawl::items::FORMAT {
        let [old, new] = released(format, "prices");
        sleep(DAY / 4).await;
        restore(&new, &back_up(&old).await).await;
        assert_eq!(export(&new).await, export(&old).await);
        assert_eq!(new.store.search_products("boot", None, 9).await.unwrap().hits.len(), 3);
        let indexes: Vec<_> = records(&new).await.into_iter().filter_map(|item| item.place).collect();
        assert!(indexes.iter().all(|index| !index.partition.starts_with("words#")));

        // Its run was unfinished, and had its tasks in a table that is not backed up.
        new.shop("a.test", &["/boot", "/sock", "/hat"], "").await;
        new.crawl_after(DAY).await;
        assert_eq!(new.sites.paths("a.test").len(), 5);
    }
}
