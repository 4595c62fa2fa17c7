use std::iter::repeat_n;

use futures_util::TryStreamExt;
use mannerly_crawl::{ChangeKind, GoneReason, Outcome, Period, Price};
use mannerly_testkit::sites::url;

use super::ledger::{Ledger, day, money, news, offer, product, shop, sold_out, with};

const BOOT: &str = "a.test/boot";

async fn exported(ledger: &Ledger) -> Vec<Price> {
    ledger.store.prices().try_collect().await.unwrap()
}

#[tokio::test(start_paused = true)]
async fn days_without_a_look_are_a_gap_and_weigh_nothing() {
    let ledger = Ledger::on(21);
    for (on, price) in [(0, 100), (1, 100), (10, 100), (20, 200)] {
        ledger.see(BOOT, on, offer(price)).await;
    }
    let shop = shop(&ledger.store, BOOT).await;
    let steps: Vec<_> = shop.history.iter().map(|step| (step.from, step.to)).collect();
    assert_eq!(steps, [(day(0), day(2)), (day(10), day(11)), (day(20), day(21))]);
    let gaps: Vec<_> = shop.gaps.iter().map(|gap| format!("{} {}", gap.first_day, gap.last_day)).collect();
    assert_eq!(gaps, ["2030-01-03 2030-01-10", "2030-01-12 2030-01-20"]);
    assert_eq!((shop.days_observed, Some(shop.range.unwrap().mean)), (4, money(125)));
    assert_eq!(exported(&ledger).await.len(), 2, "a gap does not split an exported stretch");
}

#[tokio::test(start_paused = true)]
async fn the_range_is_of_the_period_and_of_what_could_be_bought() {
    let ledger = Ledger::on(7);
    ledger
        .daily(BOOT, [offer(50), offer(100), offer(100), offer(100), sold_out(20), offer(0), offer(140)])
        .await;
    let period = Period::between("2030-01-02".parse().unwrap(), "2030-01-07".parse().unwrap()).unwrap();
    let found = ledger.store.product(&BOOT.parse().unwrap(), period).await.unwrap().unwrap();
    let range = found.markets[0].range.unwrap();
    assert_eq!([range.lowest, range.highest, range.mean].map(Some), [money(100), money(140), money(110)]);
}

#[tokio::test(start_paused = true)]
async fn the_low_before_a_sale_counts_member_prices_and_says_how_many_days_were_seen() {
    let ledger = Ledger::on(45);
    ledger.see(BOOT, 9, offer(500)).await;
    for on in 10..20 {
        ledger.see(BOOT, on, offer(1000)).await;
    }
    ledger.see(BOOT, 25, with(offer(1000), |offer| offer.member_price = money(800))).await;
    ledger.see(BOOT, 26, sold_out(600)).await;
    ledger.see(BOOT, 39, offer(1500)).await;
    for (on, offer) in [(40, offer(900)), (41, sold_out(900)), (42, offer(900))] {
        ledger.see(BOOT, on, offer).await;
    }
    let shop = shop(&ledger.store, BOOT).await;
    assert_eq!(shop.price_since, day(40), "running out of stock does not begin a new price");
    let low = shop.prior_low;
    assert_eq!((low.price, low.is_member_price, low.days_observed), (money(800), true, 13));
}

#[tokio::test(start_paused = true)]
async fn a_jump_that_is_not_seen_again_leaves_no_trace() {
    let ledger = Ledger::on(3);
    ledger.see(BOOT, 0, offer(1000)).await;
    assert_eq!(ledger.see(BOOT, 1, offer(100)).await, Outcome::PriceHeld);
    let waiting = shop(&ledger.store, BOOT).await;
    assert_eq!((waiting.offer.price, waiting.held.unwrap().price), (money(1000), money(100)));
    assert_eq!((waiting.last_confirmed, Some(waiting.range.unwrap().lowest)), (day(0), money(1000)));
    assert_eq!(ledger.see(BOOT, 1, offer(100)).await, Outcome::PriceHeld, "a repeat is no second look");
    assert_eq!(ledger.see(BOOT, 2, offer(1000)).await, Outcome::PriceConfirmed);
    let after = shop(&ledger.store, BOOT).await;
    assert_eq!((after.held.is_none(), after.days_observed, after.gaps.len()), (true, 2, 1));
    assert_eq!((exported(&ledger).await.len(), news(&ledger.store).await), (1, vec![]));
}

#[tokio::test(start_paused = true)]
async fn a_jump_is_a_price_from_its_first_look_once_confirmed() {
    let ledger = Ledger::on(5);
    ledger.daily(BOOT, [offer(1000), offer(99), offer(99), offer(989)]).await;
    let prices: Vec<_> = exported(&ledger).await.iter().map(|it| (it.offer.price, it.first_seen)).collect();
    assert_eq!(prices, [(money(1000), day(0)), (money(99), day(1)), (money(989), day(3))]);
    assert_eq!(news(&ledger.store).await, [(vec![ChangeKind::Drop, ChangeKind::NewLow], money(99))]);
}

#[tokio::test(start_paused = true)]
async fn a_jump_is_noticed_in_a_member_price_and_across_a_spell_without_a_price() {
    let ledger = Ledger::on(5);
    ledger.daily(BOOT, [offer(1000), sold_out(0)]).await;
    assert_eq!(ledger.see(BOOT, 2, offer(10_000)).await, Outcome::PriceHeld);
    ledger.see(BOOT, 3, offer(1000)).await;
    let slip = with(offer(1000), |offer| offer.member_price = money(9));
    assert_eq!(ledger.see(BOOT, 4, slip).await, Outcome::PriceHeld);
}

#[tokio::test(start_paused = true)]
async fn a_repeated_or_late_write_changes_nothing() {
    let ledger = Ledger::on(5);
    ledger.daily(BOOT, [offer(100), offer(90), offer(80)]).await;
    ledger.meter.reset();
    ledger.daily(BOOT, [offer(100), offer(70), offer(80)]).await;
    assert_eq!(*ledger.meter.written.lock().unwrap(), []);
}

#[tokio::test(start_paused = true)]
async fn a_variant_that_leaves_its_page_is_marked_and_keeps_its_past() {
    let ledger = Ledger::on(4);
    let large = |price| with(offer(price), |offer| offer.variant = "sku:L".into());
    for (on, offers) in
        (0..).zip([vec![offer(100), large(80)], vec![offer(100), large(120)], vec![offer(100)]])
    {
        ledger.store.import_prices(&url(BOOT), day(on), &offers).await.unwrap();
    }
    let query = mannerly_crawl::ProductQuery::Address { url: url(BOOT), variant: Some("sku:L".into()) };
    let found = ledger.store.product(&query, Period::ending(day(4), 30)).await.unwrap().unwrap();
    assert_eq!(found.markets[0].shops[0].gone.unwrap().reason, GoneReason::Withdrawn);
    ledger.store.import_prices(&url(BOOT), day(3), &[offer(100), large(90)]).await.unwrap();
    assert_eq!(news(&ledger.store).await, [(vec![ChangeKind::Drop, ChangeKind::BackInStock], money(90))]);
}

#[tokio::test(start_paused = true)]
async fn a_price_that_has_long_gone_unconfirmed_is_not_the_cheapest() {
    let ledger = Ledger::on(20);
    ledger.daily(BOOT, repeat_n(offer(100), 3)).await;
    let market = product(&ledger.store, BOOT).await.unwrap().markets.remove(0);
    assert!(market.shops[0].is_stale && market.cheapest_in_stock().is_none());
}

#[tokio::test(start_paused = true)]
async fn any_run_of_looks_exports_as_its_stretches() {
    let (ledger, mut random) = (Ledger::on(300), fastrand::Rng::with_seed(3));
    let mut expected: Vec<(mannerly_extract::Offer, i64, i64)> = Vec::new();
    for on in (0..300).filter(|on| on % 7 != 3) {
        let mut seen = if random.u8(..5) == 0 { sold_out(100) } else { offer(random.u32(100..103)) };
        seen.name = Some(format!("Boot{}", " again".repeat(on as usize / 70)));
        ledger.see(BOOT, on, seen.clone()).await;
        match expected.last_mut() {
            Some(last) if (last.0.price, &last.0.availability) == (seen.price, &seen.availability) => {
                (last.0, last.2) = (seen, on)
            }
            _ => expected.push((seen, on, on)),
        }
    }
    let expected: Vec<_> =
        expected.into_iter().map(|(offer, first, last)| (offer, day(first), day(last))).collect();
    let found: Vec<_> =
        exported(&ledger).await.into_iter().map(|it| (it.offer, it.first_seen, it.last_seen)).collect();
    assert_eq!(found, expected);
    assert_eq!(shop(&ledger.store, BOOT).await.gaps.len(), 43);
}

#[tokio::test(start_paused = true)]
async fn one_slip_does_not_confirm_another() {
    let ledger = Ledger::on(5);
    ledger.daily(BOOT, [1000, 90, 12, 50].map(offer)).await;
    assert_eq!(
        (shop(&ledger.store, BOOT).await.offer.price, news(&ledger.store).await),
        (money(1000), vec![])
    );
    assert_eq!(ledger.see(BOOT, 4, offer(52)).await, Outcome::PriceChanged);
}

#[tokio::test(start_paused = true)]
async fn a_shop_that_sold_out_is_not_the_cheapest_while_its_price_is_held() {
    let ledger = Ledger::on(2);
    ledger.daily(BOOT, [offer(1000), sold_out(1)]).await;
    assert!(product(&ledger.store, BOOT).await.unwrap().markets[0].cheapest_in_stock().is_none());
}

#[tokio::test(start_paused = true)]
async fn a_spell_without_a_price_does_not_restart_a_sale() {
    let ledger = Ledger::on(5);
    ledger.daily(BOOT, [offer(1000), sold_out(0), offer(900), sold_out(0), offer(900)]).await;
    let shop = shop(&ledger.store, BOOT).await;
    assert_eq!((shop.price_since, shop.prior_low.price), (day(2), money(1000)));
}

#[tokio::test(start_paused = true)]
async fn a_variant_keeps_its_past_when_its_shop_adds_or_drops_a_code() {
    let ledger = Ledger::on(5);
    let coded = |price, sku: &str| {
        with(offer(price), |offer| (offer.variant, offer.sku) = (format!("sku:{sku}"), Some(sku.into())))
    };
    ledger.daily(BOOT, [offer(1000), coded(900, "1")]).await;
    assert_eq!(news(&ledger.store).await, [(vec![ChangeKind::Drop, ChangeKind::NewLow], money(900))]);
    ledger.store.import_prices(&url(BOOT), day(2), &[coded(900, "1"), coded(50, "2")]).await.unwrap();
    assert_eq!(shop(&ledger.store, BOOT).await.prior_low.price, money(1000));

    ledger.see("b.test/1", 0, coded(1000, "1")).await;
    assert_eq!(ledger.see("b.test/1", 1, offer(10)).await, Outcome::PriceHeld);
    assert_eq!(ledger.see("b.test/1", 2, coded(10, "2")).await, Outcome::PriceChanged);
    assert_eq!(shop(&ledger.store, "b.test/1").await.history.len(), 1, "another SKU is another variant");
}
