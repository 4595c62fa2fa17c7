use reqwest::Method;

use crate::chromium::Tab;
use crate::running::{Running, offer};

const FIGURES: &str = ".figure:nth-child(-n+2) .value";

/// One shop that slipped to 399 for a day, a dearer one, and one with no GTIN.
async fn three_shops() -> Running {
    let server = Running::serve("prices").await;
    let mut uncoded = offer("Støvel", 2900);
    uncoded.gtin = None;
    for (days_ago, price) in [(3, 3090), (2, 399), (1, 3090), (0, 3090)] {
        server.saw("a.test/boot", days_ago, &[offer("Boot", price)]).await;
        server.saw("b.test/boot", days_ago, &[offer("Boot", 3200)]).await;
        server.saw("c.test/boot", days_ago, std::slice::from_ref(&uncoded)).await;
    }
    server
}

#[tokio::test]
async fn an_operator_corrects_a_product_and_undoes_it() {
    let server = three_shops().await;
    let tab = Tab::signed_in(&server).await;
    tab.open("/console/product?id=2000000000015").await;
    assert_eq!(tab.texts(FIGURES).await, "3,090 NOK|399 NOK");
    tab.choose_in("#offer-1 .history tr:nth-child(2)", "Void").await;
    tab.reload().await;
    assert_eq!(tab.texts("#receipt").await, "The price of 399 is voided, and counts for nothing.");
    assert_eq!(tab.texts(FIGURES).await, "3,090 NOK|3,090 NOK");
    tab.unfold().await;
    tab.inspect("corrections").await;
    for (amount, result) in [("399,-", "voided already"), ("400", "not seen at 400"), ("much", "one amount")]
    {
        tab.unfold().await;
        tab.fill("#amount-1", amount).await;
        tab.submit().await;
        tab.shows(&[result]).await;
    }
    tab.choose("Restore").await;
    assert_eq!(tab.texts(FIGURES).await, "3,090 NOK|399 NOK");

    tab.choose("Hide the offer").await;
    assert_eq!(tab.texts(FIGURES).await, "3,200 NOK|3,200 NOK");
    tab.choose("Hide the offer").await;
    tab.shows(&["Every offer is hidden"]).await;
    tab.inspect("hidden").await;
    tab.choose("Show again").await;
    tab.choose("Show again").await;

    tab.choose_in("#offer-2", "Split it off").await;
    assert_eq!(tab.texts(".shop h2 a").await, "b.test");
    tab.choose("Rejoin").await;
    tab.shows(&["one product with 1 offer elsewhere"]).await;
    for (other, result) in [("d.test/boot", "no offer has been seen"), ("c.test/boot", "are one product")] {
        tab.unfold().await;
        tab.fill("#other-1", other).await;
        tab.submit().await;
        tab.shows(&[result]).await;
    }
    assert_eq!(tab.texts(".shop h2 a").await, "c.test|a.test|b.test");

    tab.choose_in(".actions", "Watch").await;
    tab.open("/console/watches").await;
    for (name, result) in [("no address", "It is not watched"), ("b.test/boot", "watched from the next run")]
    {
        tab.fill("#product", name).await;
        tab.submit().await;
        tab.shows(&[result]).await;
    }
    assert_eq!(tab.texts("#watches td.main a").await, "Boot|Boot");
    tab.inspect("watches").await;
    tab.choose_in("#watches", "Boot").await;
    tab.choose("Stop watching").await;
    tab.open("/console/watches").await;
    tab.shows(&["No product is watched"]).await;
    tab.close().await;
}

#[tokio::test]
async fn an_import_names_every_row_that_it_rejects() {
    let server = three_shops().await;
    let tab = Tab::signed_in(&server).await;
    let (file, bad) = (server.folder.path().join("prices.csv"), "https://a.test/boot;soon;1\r\n".repeat(60));
    let day = (server.store().now() - std::time::Duration::from_secs(10 * 24 * 60 * 60)).strftime("%F");
    std::fs::write(&file, format!("\u{feff}URL;Dato;Pris\r\nhttps://a.test/boot;{day};299,00\r\n{bad}"))
        .unwrap();
    tab.open("/console/products/import").await;
    tab.inspect("import").await;
    tab.attach("#file", &file).await;
    tab.choose_in("#import", "Import").await;
    tab.shows(&["1 row imported for 1 page, 60 rejected", "Line 3: date \"soon\""]).await;
    tab.inspect("imported").await;
    tab.choose("Show all 60").await;
    tab.shows(&["Line 3: ", "Line 62: "]).await;
    tab.open("/console/product?id=a.test/boot").await;
    assert_eq!(tab.texts(FIGURES).await, "3,090 NOK|299 NOK");
    assert_eq!(tab.texts(".key").await, "Imported");
    tab.close().await;

    let page = server.follow(server.upload("/console/products/import", "a,b\n1,2")).await;
    assert!(page.contains("it needs a header row"), "{page}");
    let pairs = "https://a.test/boot,https://c.test/boot\nhttps://a.test/boot,https://d.test/boot";
    let page = server.follow(server.upload("/console/matches/import", pairs)).await;
    assert!(page.contains("1 pair joined") && page.contains("Line 2: no offer has been seen"), "{page}");
}

#[tokio::test]
async fn a_shop_is_added_with_its_currency_and_vat() {
    let server = Running::serve("prices").await;
    let add = |terms: &str| {
        let request = server.request(Method::POST, "/console/sources").bearer_auth(&server.token);
        let request = request.header("content-type", "application/x-www-form-urlencoded");
        server.follow(request.body(format!("addresses=a.test&{terms}")))
    };
    let page = add("currency=kroner&vat=25").await;
    assert!(page.contains("Nothing was added: currency") && page.contains("a.test</textarea>"), "{page}");
    assert!(server.store().sources().await.unwrap().is_empty());
    assert!(add("currency=nok&vat=25").await.contains("25% VAT is added"));
    assert!(!add("currency=NOK").await.contains("is set"));
    assert!(add("currency=&vat=none").await.contains("VAT of 1 source is set"));
    let source = server.store().sources().await.unwrap().remove(0);
    assert_eq!((source.currency.as_deref(), source.vat), (Some("NOK"), None));
}
