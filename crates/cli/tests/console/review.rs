//! Settling publishers' requests in the console.

use mannerly_crawl::{Claim, Store};
use mannerly_publisher::{ClaimService, SHORT_ID, Submission};

use crate::chromium::Tab;
use crate::running::{Running, offer};

async fn file(store: &Store, client: u8, submission: Submission) -> Claim {
    ClaimService::new(store.clone()).submit(submission, [192, 0, 2, client].into()).await.unwrap()
}

fn asking(domains: &str, links: &str) -> Submission {
    Submission::parse(&[domains], &[links], "kari@agency.test", "For our client.").unwrap()
}

async fn sign_in(server: &Running) -> Tab {
    let tab = Tab::on(server).await;
    tab.open("/console/review").await;
    tab.fill("#token", &server.token).await;
    tab.submit().await;
    tab
}

async fn click(tab: &Tab, checkbox: &str) {
    tab.value(&format!("document.querySelector('{checkbox}').click()")).await;
}

#[tokio::test]
async fn every_waiting_request_is_reached_and_less_than_it_asks_can_be_approved() {
    let server = Running::serve("prices").await;
    let store = server.store();
    for number in 0..25 {
        file(&store, number, asking(&format!("s{number}.test"), "")).await;
    }
    let wide = file(&store, 25, asking("shop.test", "")).await;
    file(&store, 26, asking("a.test, b.test", "").with_purge().unwrap()).await;
    let tab = sign_in(&server).await;
    tab.shows(&["1 to 25 of 27"]).await;
    tab.choose("Next").await;
    tab.shows(&[&wide.id.as_str()[..SHORT_ID], "remove all that was kept from b.test"]).await;
    tab.inspect("review-last-page").await;

    tab.fill("[name=target]", "outlet.shop.test.").await;
    tab.choose("Approve").await;
    tab.shows(&["was granted in part", "opt out shop.test: not granted", "26 to 26 of 26"]).await;
    click(&tab, "[name=opt_out][value=\"b.test\"]").await;
    click(&tab, "[name=purge][value=\"b.test\"]").await;
    tab.choose("Approve").await;
    tab.shows(&["remove all that was kept from a.test: done"]).await;
    let opted_out: Vec<_> = store.opt_outs().await.unwrap().iter().map(|it| it.domain.to_string()).collect();
    assert_eq!(opted_out, ["a.test", "outlet.shop.test"]);
    tab.close().await;
}

#[tokio::test]
async fn a_takedown_that_finds_nothing_offers_the_nearest_pages() {
    let server = Running::serve("prices").await;
    let store = server.store();
    let [kettle, pan] = ["kettle", "pan"].map(|name| format!("https://shop.test/p/{name}").parse().unwrap());
    store.import_prices(&kettle, store.now(), &[offer("Steel kettle", 100)]).await.unwrap();
    store.import_prices(&pan, store.now(), &[offer("Iron pan", 90)]).await.unwrap();
    file(&store, 1, asking("", "https://shop.test/p/kettel")).await;
    let tab = sign_in(&server).await;
    tab.choose("Approve").await;
    tab.shows(&["still waits for review", "nothing was kept there", "https://shop.test/p/kettle"]).await;
    tab.inspect("review-nearest").await;

    click(&tab, "[name=nearest]").await;
    tab.choose("Approve and close").await;
    tab.shows(&["p/kettle: removed", "Nothing waits for review"]).await;
    let hits = store.search_products("", None, 9).await.unwrap().hits;
    assert_eq!(hits.iter().map(|hit| &hit.url).collect::<Vec<_>>(), [&pan]);
    tab.close().await;
}
