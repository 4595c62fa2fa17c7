use std::sync::atomic::Ordering::SeqCst;

use mannerly_crawl::Outcome;
use mannerly_extract::Offer;
use mannerly_testkit::sites::url;

use super::ledger::{GTIN, Ledger, day, offer, shop, with};

const PAGE: &str = "www.fjellbutikken.test/produkter/sko/fjellsko-blatind-gtx-herre-1234567";

fn typical(price: i64) -> Offer {
    with(offer(price), |offer| {
        (offer.name, offer.brand) = (Some("Fjellsko Blåtind GTX herre, brun".into()), Some("Fjell".into()));
        (offer.mpn, offer.sku) = (Some("BT-42".into()), Some("1234567".into()));
        (offer.variant, offer.gtin) = ("sku:1234567".into(), GTIN.parse().ok());
    })
}

#[tokio::test(start_paused = true)]
async fn after_three_years_an_unchanged_price_is_one_write_of_a_kilobyte() {
    let ledger = Ledger::on(1100);
    for on in (0..1096).step_by(5) {
        ledger.see(PAGE, on, typical(1000 + on / 100)).await;
    }
    ledger.meter.reset();
    assert_eq!(ledger.see(PAGE, 1099, typical(1010)).await, Outcome::PriceConfirmed);
    let [(_, bytes)] = ledger.meter.written.lock().unwrap()[..] else { panic!("not one write") };
    assert!(bytes < 1000, "{bytes} bytes");
    assert_eq!(
        ledger.meter.reads.load(SeqCst),
        3,
        "a visit reads the page once, and an import also before and after"
    );
}

#[tokio::test(start_paused = true)]
async fn a_long_history_takes_a_few_reads() {
    let ledger = Ledger::on(600);
    ledger.daily(PAGE, (0..600).map(|on| typical(1000 + on))).await;
    ledger.meter.reset();
    assert_eq!(shop(&ledger.store, GTIN).await.history.len(), 600);
    assert_eq!(ledger.meter.reads.load(SeqCst), 7);
}

#[tokio::test(start_paused = true)]
async fn the_largest_page_still_fits_when_every_price_is_held() {
    let ledger = Ledger::on(3);
    let variant = |price, number| {
        with(offer(price), |offer| {
            (offer.variant, offer.name) = (format!("sku:{number}"), Some("\"".repeat(400)))
        })
    };
    for (on, price, outcome) in [(0, 1000, Outcome::FirstPrice), (1, 10, Outcome::PriceHeld)] {
        let offers: Vec<Offer> = (0..250).map(|number| variant(price, number)).collect();
        assert_eq!(ledger.store.import_prices(&url(PAGE), day(on), &offers).await.unwrap(), outcome);
    }
}
