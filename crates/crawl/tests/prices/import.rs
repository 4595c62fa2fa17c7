//! Histories from CSV.

use futures_util::TryStreamExt;
use mannerly_crawl::ChangeKind::Drop;
use mannerly_prices::{ImportReport, Prices};
use mannerly_testkit::sites::url;

use super::ledger::{GTIN, Ledger, day, money, news, offer, product, shop, with};

async fn import(ledger: &Ledger, file: impl AsRef<[u8]>) -> ImportReport {
    Prices::new(&ledger.store).import_csv(file.as_ref()).await.unwrap()
}

async fn rows(ledger: &Ledger) -> Vec<(String, String, bool)> {
    let row = |it: mannerly_crawl::Price| {
        (it.first_seen.strftime("%m-%d").to_string(), it.offer.price.unwrap().to_string(), it.is_imported)
    };
    ledger.store.prices().map_ok(row).try_collect().await.unwrap()
}

#[tokio::test(start_paused = true)]
async fn an_import_goes_before_what_was_observed_and_can_be_repeated_and_amended() {
    let ledger = Ledger::on(20);
    ledger.see("a.test/1", 10, offer(100)).await;
    let id = product(&ledger.store, "a.test/1").await.unwrap().id;
    for low in [70, 80, 80] {
        let file = format!(
            "url,date,price\na.test/1,2030-01-03,{low}\na.test/1,2030-01-02,120\na.test/1,2030-01-12,1\n"
        );
        let report = import(&ledger, file).await;
        assert_eq!((report.imported, report.already_observed, report.pages), (2, 1, 1));
    }
    let expected = [("01-02", "120", true), ("01-03", "80", true), ("01-11", "100", false)];
    assert_eq!(
        rows(&ledger).await,
        expected.map(|(day, price, imported)| (day.into(), price.into(), imported))
    );
    let found = shop(&ledger.store, &id).await;
    assert_eq!((found.prior_low.price, found.prior_low.days_observed), (money(80), 2));
    assert!(found.history[0].is_imported && !found.history[2].is_imported);
    ledger.see("a.test/1", 11, offer(90)).await;
    assert_eq!(news(&ledger.store).await, [(vec![Drop], money(90))], "80 was lower");
}

#[tokio::test(start_paused = true)]
async fn the_crawl_goes_on_from_an_import_for_a_page_that_it_had_not_seen() {
    let ledger = Ledger::on(20);
    let file = format!(
        "url,date,last_seen,price,currency,name,gtin\na.test/1,2030-01-01,2030-01-05,100,nok,Boot,{GTIN}"
    );
    import(&ledger, file).await;
    let before = shop(&ledger.store, GTIN).await;
    assert!(before.is_stale && before.days_observed == 5);
    ledger
        .see("a.test/1", 10, with(offer(100), |it| (it.variant, it.sku) = ("sku:B".into(), Some("B".into()))))
        .await;
    let after = shop(&ledger.store, "a.test/1").await;
    assert_eq!((after.id, after.price_since), (before.id, day(0)));
    assert_eq!(Vec::from_iter(after.history.iter().map(|step| step.is_imported)), [true, false]);
    assert_eq!(ledger.store.purge_prices(&"a.test".parse().unwrap()).await.unwrap(), 1);
    assert_eq!(rows(&ledger).await, []);
}

#[tokio::test(start_paused = true)]
async fn a_file_as_a_spreadsheet_saves_it_gives_the_same() {
    let saved = "\u{feff}Prices for 2030;;\r\n\r\nURL;Dato;Price;GTIN\r\na.test/1;02.01.2030;kr 1 299,50;=\"036000291452\"\r\n;;\r\n";
    let utf16: Vec<u8> = saved.replace(';', "\t").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in
        [saved.as_bytes(), &utf16, b"gtin,url,date,price\n36000291452,a.test/1,2030-01-02 00:00,\"1,299.50\""]
    {
        let ledger = Ledger::on(20);
        assert_eq!(import(&ledger, file).await.rejected, []);
        let found = shop(&ledger.store, "036000291452").await;
        assert_eq!((found.offer.price, found.price_since), (money("1299.50"), day(1)));
    }
}

#[tokio::test(start_paused = true)]
async fn each_bad_row_is_named_and_the_others_are_kept() {
    let ledger = Ledger::on(20);
    let sizes = ["S", "L"].map(|size| with(offer(9), |it| it.variant = size.into()));
    ledger.store.import_prices(&url("a.test/sizes"), day(9), &sizes).await.unwrap();
    ledger.see("a.test/taken", 9, offer(9)).await;
    ledger.store.take_down(&url("a.test/taken")).await.unwrap();
    ledger.store.add_opt_out(&"out.test".parse().unwrap()).await.unwrap();
    let lines = [
        ("a.test/1,2030-01-02,10", None),
        ("a.test/1,2030-01-02,11", Some("another price")),
        ("a.test/1,01/02/2030,10", Some("year first")),
        ("a.test/1,2031-01-01,10", Some("future")),
        ("a.test/1,2030-01-03,1.299", Some("could be")),
        ("a.test/1,2030-01-03,12,50", Some("more cells")),
        ("a.test/1,2030-01-03,-5", Some("above zero")),
        ("a.test/1,2030-01-03,", Some("no price")),
        ("not an address,2030-01-03,5", Some("url")),
        ("a.test/sizes,2030-01-03,5", Some("several variants")),
        ("a.test/taken,2030-01-03,5", Some("taken down")),
        ("out.test/1,2030-01-03,5", Some("opted out")),
    ];
    let report = import(&ledger, format!("url,date,price\n{}", lines.map(|(line, _)| line).join("\n"))).await;
    assert_eq!((report.imported, report.rejected.len()), (1, lines.len() - 1), "{report:?}");
    for (line, why) in report.rejected {
        assert!(why.contains(lines[line - 2].1.unwrap()), "line {line}: {why}");
    }
    let error = Prices::new(&ledger.store).import_csv(b"a.test/1,2030-01-02,10").await.unwrap_err();
    assert_eq!(error.to_string(), "it needs a header row with the columns url, date, price");
}

#[tokio::test(start_paused = true)]
async fn a_row_replaces_an_earlier_one_however_it_describes_the_offer() {
    let ledger = Ledger::on(20);
    for (price, name) in [(500, ""), (600, "Tent A"), (700, "Tent B"), (800, "Tent C"), (900, "")] {
        import(
            &ledger,
            format!("url,date,price,name\na.test/1,2030-01-02,{price},{name}\na.test/1,2030-01-05,1000,"),
        )
        .await;
        assert_eq!(
            Vec::from_iter(rows(&ledger).await.into_iter().map(|row| row.1)),
            [&price.to_string(), "1000"]
        );
    }
}

#[tokio::test(start_paused = true)]
async fn rows_for_a_pasted_address_go_to_the_crawled_variant_and_take_its_caveats() {
    let ledger = Ledger::on(20);
    let sizes = [11, 12].map(|size| {
        with(offer(300), |it| (it.variant, it.from_price) = (format!("url:variant={size}"), true))
    });
    ledger.store.import_prices(&url("a.test/products/tee"), day(9), &sizes).await.unwrap();
    let report = import(
        &ledger,
        "url,date,price\na.test/products/tee/?variant=12,2030-01-02,200\na.test/products/tee/,2030-01-02,1",
    )
    .await;
    assert_eq!((report.imported, report.rejected.len()), (1, 1));
    let market = product(&ledger.store, "a.test/products/tee/?variant=12").await.unwrap().markets.remove(0);
    assert_eq!((market.shops[0].prior_low.price, market.range), (money(200), None));
}
