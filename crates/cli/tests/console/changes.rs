use mannerly_extract::Offer;

use crate::chromium::Tab;
use crate::running::{Running, offer};

fn uncoded(name: &str, price: u32, availability: &str) -> Offer {
    let mut offer = offer(name, price);
    (offer.gtin, offer.availability) = (None, Some(availability.into()));
    offer
}

#[tokio::test]
async fn changes_are_paged_filtered_and_labelled_on_a_phone() {
    let server = Running::serve("prices").await;
    let tab = Tab::signed_in(&server).await;
    server.saw("a.test/boot", 3, &[offer("Boot", 1000)]).await;
    tab.open("/console/products").await;
    assert!(tab.texts("#changes").await.contains("New offer"), "with no drop yet, any change is shown");
    server.saw("a.test/boot", 2, &[offer("Boot", 800)]).await;
    server.saw("a.test/lamp", 2, &[uncoded("Lamp", 50, "OutOfStock")]).await;
    server.saw("a.test/lamp", 1, &[uncoded("Lamp", 50, "InStock")]).await;
    server.saw("a.test/axe", 20, &[uncoded("Axe", 70, "InStock")]).await;
    for number in 0..55 {
        server.saw(&format!("a.test/{number}"), 0, &[uncoded(&format!("Peg {number}"), 9, "InStock")]).await;
    }
    tab.open("/console/products").await;
    assert_eq!(
        tab.texts_on_a_phone("#changes td.main").await,
        "Lamp a.test Back in stock|Boot a.test Drop New low"
    );
    assert_eq!(tab.texts_on_a_phone("#products tbody tr:first-child td.main").await, "Axe Stale");

    tab.choose("All changes").await;
    let newest = tab.texts("#changes td.main > a").await;
    assert!(newest.starts_with("Peg 54|") && newest.ends_with("|Peg 5"), "{newest}");
    tab.choose("Older").await;
    assert_eq!(
        tab.texts("#changes td.main > a").await,
        "Peg 4|Peg 3|Peg 2|Peg 1|Peg 0|Axe|Lamp|Lamp|Boot|Boot"
    );
    assert_eq!(tab.texts(".pager a").await, "Newest");
    tab.inspect("changes").await;
    tab.fill("#product", "a.test/boot").await;
    tab.submit().await;
    assert_eq!(tab.texts("#changes td.wide .labels").await, "Drop New low|New offer");
    tab.value("document.querySelector('#kind').value = 'drop'").await;
    tab.choose("Filter").await;
    assert_eq!(tab.texts("#changes td.wide .labels").await, "Drop");
    tab.fill("#product", "a.test/nothing").await;
    tab.submit().await;
    tab.shows(&["That names no product"]).await;
    tab.close().await;
}

#[tokio::test]
async fn the_latest_changes_reach_back_past_a_purge() {
    let server = Running::serve("prices").await;
    for (days_ago, price) in [(20, 1000), (19, 800)] {
        server.saw("a.test/boot", days_ago, &[offer("Boot", price)]).await;
    }
    // More drops than one call to the catalog passes over.
    for days_ago in (0..12).rev() {
        let peg = |number: u32| {
            let mut peg = uncoded("Peg", 100 + days_ago, "InStock");
            (peg.variant, peg.sku) = (format!("sku:{number}"), Some(number.to_string()));
            peg
        };
        server.saw("b.test/pegs", days_ago, &(0..200).map(peg).collect::<Vec<_>>()).await;
    }
    assert!(!server.page("/console/changes").await.contains("Boot"));
    assert!(server.command(&["optout", "add", "--purge", "b.test"]).await.0);
    for path in ["/console/products", "/console/changes"] {
        let page = server.page(path).await;
        assert!(page.contains("was 1,000") && !page.contains("Peg"), "{page}");
    }
}
