use std::collections::BTreeSet;
use std::sync::atomic::Ordering::SeqCst;

use futures_util::TryStreamExt;
use futures_util::future::join_all;
use mannerly_crawl::ChangeKind::{BackInStock, Drop, NewLow};
use mannerly_crawl::items::{Key, Table};
use mannerly_testkit::sites::url;
use mannerly_testkit::world::DAY;

use super::ledger::{GTIN, Ledger, OTHER_GTIN, day, money, news, offer, sold_out, with};

#[tokio::test(start_paused = true)]
async fn drops_new_lows_and_returns_are_listed_and_nothing_else() {
    let ledger = Ledger::on(9);
    let in_euros = with(offer(12), |offer| offer.currency = Some("EUR".into()));
    let looks = [
        offer(100),
        offer(120),
        offer(110),
        offer(90),
        sold_out(50),
        offer(80),
        in_euros,
        offer(85),
        offer(82),
    ];
    ledger.daily("a.test/1", looks).await;
    let expected = [
        (vec![Drop], 110),
        (vec![Drop, NewLow], 90),
        (vec![Drop, NewLow, BackInStock], 80),
        (vec![Drop], 82),
    ];
    assert_eq!(news(&ledger.store).await, expected.map(|(kinds, price)| (kinds, money(price))));
    let first = ledger.store.changes(0, 1).await.unwrap();
    assert_eq!((first.changes[0].1.previous_price, first.has_more), (money(120), true));
    assert_eq!(ledger.store.changes(first.cursor, 9).await.unwrap().changes.len(), 3);
}

#[tokio::test(start_paused = true)]
async fn a_change_that_is_written_late_comes_after_the_cursor() {
    let ledger = Ledger::on(9);
    ledger.see("slow.test/1", 0, offer(100)).await;
    ledger.daily("quick.test/1", [100, 100, 100, 90].map(offer)).await;
    let cursor = ledger.store.changes(0, 9).await.unwrap().cursor;
    ledger.see("slow.test/1", 1, offer(80)).await;
    assert_eq!(ledger.store.changes(cursor, 9).await.unwrap().changes[0].1.at, day(1));
}

#[tokio::test(start_paused = true)]
async fn a_reader_among_racing_writers_gets_each_change_once() {
    let ledger = Ledger::on(9);
    let pages: Vec<String> = (0..12).map(|shop| format!("s{shop}.test/1")).collect();
    // Each page has two writers, as when a worker that was given up on carries on.
    let writers =
        join_all(pages.iter().chain(&pages).map(|page| ledger.daily(page, [100, 90, 80].map(offer))));
    let reader = async {
        let (mut cursor, mut seen) = (0, Vec::new());
        for _ in 0..600 {
            let page = ledger.store.changes(cursor, 5).await.unwrap();
            cursor = page.cursor;
            seen.extend(page.changes.into_iter().map(|(_, change)| (change.url, change.at)));
        }
        seen
    };
    let (_, seen) = tokio::join!(writers, reader);
    assert_eq!((seen.len(), seen.iter().collect::<BTreeSet<_>>().len()), (24, 24));
}

#[tokio::test(start_paused = true)]
async fn a_crash_at_any_write_neither_loses_nor_repeats_anything() {
    const WRITES: usize = 13;
    let renamed = || with(offer(80), |offer| offer.name = Some("Clog".into()));
    for (writes, is_retried) in (0..=WRITES).flat_map(|writes| [(writes, true), (writes, false)]) {
        let ledger = Ledger::on(9);
        ledger.see("a.test/1", 0, offer(100)).await;
        ledger.meter.writes_left.store(writes, SeqCst);
        let cut = ledger.store.import_prices(&url("a.test/1"), day(1), &[renamed()]).await;
        assert_eq!(cut.is_ok(), writes == WRITES, "the last round is the first with no crash");
        ledger.meter.writes_left.store(usize::MAX, SeqCst);
        ledger.see("a.test/1", if is_retried { 1 } else { 2 }, renamed()).await;
        assert_eq!(news(&ledger.store).await, [(vec![Drop, NewLow], money(80))], "{writes}");
        assert_eq!(ledger.store.prices().try_collect::<Vec<_>>().await.unwrap().len(), 2);
        for (text, hits) in [("", 1), ("clog", 1), ("boot", 0)] {
            assert_eq!(ledger.store.search_products(text, None, 9).await.unwrap().hits.len(), hits);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn many_changes_take_few_writes_to_number_and_any_of_them_is_a_cursor() {
    let ledger = Ledger::on(9);
    for (on, price) in [(0, 100), (1, 90)] {
        let variant = |number| with(offer(price), |offer| offer.variant = format!("sku:{number}"));
        let offers: Vec<_> = (1..=120).map(variant).collect();
        ledger.meter.reset();
        ledger.store.import_prices(&url("a.test/1"), day(on), &offers).await.unwrap();
    }
    let written = ledger.meter.written.lock().unwrap().clone();
    let in_list = |key: &Key| key.table == Table::Work && key.partition == "changes";
    assert_eq!(written.iter().filter(|(key, _)| in_list(key)).count(), 3);
    for cursor in 0..=120 {
        let page = ledger.store.changes(120 + cursor, 2).await.unwrap();
        let got: Vec<_> =
            page.changes.into_iter().map(|(number, it)| (number - 120, it.offer.variant)).collect();
        let next = (cursor + 1..=120).take(2).map(|number| (number, format!("sku:{number}")));
        assert_eq!((got, page.has_more), (next.collect(), cursor < 118));
    }
}

#[tokio::test(start_paused = true)]
async fn a_page_reads_on_past_purged_changes() {
    let ledger = Ledger::on(9);
    for page in ["a.test/1", "gone.test/1", "a.test/2"] {
        ledger.daily(page, [100, 90, 80].map(offer)).await;
    }
    ledger.store.purge_prices(&"gone.test".parse().unwrap()).await.unwrap();
    let page = ledger.store.changes(3, 2).await.unwrap();
    let numbers: Vec<_> = page.changes.iter().map(|(number, _)| *number).collect();
    assert_eq!((numbers, page.has_more), (vec![8, 9], false));
}

#[tokio::test(start_paused = true)]
async fn numbers_go_on_after_every_entry_has_expired() {
    let ledger = Ledger::on(2);
    ledger.daily("a.test/1", [100, 90].map(offer)).await;
    let cursor = ledger.store.changes(0, 9).await.unwrap().cursor;
    tokio::time::sleep(91 * DAY).await;
    ledger.store.purge_prices(&"other.test".parse().unwrap()).await.unwrap();
    assert_eq!(news(&ledger.store).await, []);
    ledger.see("a.test/1", 93, offer(80)).await;
    assert_eq!(ledger.store.changes(cursor, 9).await.unwrap().changes.len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_drop_is_measured_from_the_last_price_that_could_be_paid() {
    let ledger = Ledger::on(9);
    let looks = [offer(100), sold_out(500), sold_out(400), offer(100), sold_out(80), offer(80)];
    ledger.daily("a.test/1", looks).await;
    let expected = [(vec![BackInStock], money(100)), (vec![Drop, NewLow, BackInStock], money(80))];
    assert_eq!(news(&ledger.store).await, expected);
    let changes = ledger.store.changes(0, 9).await.unwrap().changes;
    assert!(changes.iter().all(|(_, change)| change.previous_price == money(100)), "{changes:?}");
}

#[tokio::test(start_paused = true)]
async fn the_next_model_on_a_page_is_no_drop_from_the_last() {
    let ledger = Ledger::on(9);
    let model = |price, gtin: &str| with(offer(price), |offer| offer.gtin = gtin.parse().ok());
    ledger.daily("a.test/1", [model(100, GTIN), model(60, OTHER_GTIN), model(50, OTHER_GTIN)]).await;
    assert_eq!(news(&ledger.store).await, [(vec![Drop, NewLow], money(50))]);
}

#[tokio::test(start_paused = true)]
async fn a_price_shown_while_sold_out_makes_no_drop_and_hides_no_jump() {
    let ledger = Ledger::on(9);
    ledger.daily("a.test/1", [sold_out(100), offer(90)]).await;
    ledger.daily("b.test/1", [offer(1000), sold_out(200), offer(90)]).await;
    assert_eq!(news(&ledger.store).await, [(vec![BackInStock], money(90))]);
}

#[tokio::test(start_paused = true)]
async fn a_shop_whose_rise_is_held_is_not_the_cheapest() {
    let ledger = Ledger::on(2);
    let boot = |price| with(offer(price), |offer| offer.gtin = GTIN.parse().ok());
    ledger.daily("a.test/1", [boot(10), boot(1000)]).await;
    ledger.daily("b.test/1", [boot(900), boot(900)]).await;
    let product = super::ledger::product(&ledger.store, GTIN).await.unwrap();
    assert_eq!(product.markets[0].cheapest_in_stock().unwrap().shop(), "b.test");
}
