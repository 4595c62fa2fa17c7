use crate::chromium::Tab;
use crate::running::Running;

#[tokio::test]
async fn an_operator_uses_every_page_of_the_demo() {
    let demo = Running::demo().await;
    let tab = Tab::on(&demo).await;
    tab.open(&format!("/?token={}", demo.token)).await;
    assert_eq!(tab.value("location.search + document.cookie").await, "");
    watch_a_run(&tab).await;
    look_up_a_product(&tab).await;
    see_offers_that_differ(&tab).await;
    decide_on_a_match(&tab).await;
    look_into_a_site(&tab).await;
    read_the_stories(&tab).await;
    settle_requests(&tab).await;
    edit_the_stories(&tab, &demo).await;
    manage_sources(&tab, &demo).await;
    tab.choose("Sign out").await;
    tab.open("/console/sources").await;
    tab.shows(&["Sign in"]).await;
    tab.close().await;
}

async fn watch_a_run(tab: &Tab) {
    tab.shows(&["Sample data", "Run 2", "Finished", "It has stopped giving prices", "waits for review"])
        .await;
    tab.inspect("overview").await;
    tab.open("/").await;
    tab.press("Tab").await;
    let focused =
        "document.activeElement.textContent + getComputedStyle(document.activeElement).outlineStyle";
    assert_eq!(tab.value(focused).await, "Skip to the contentsolid");
    tab.choose("Pause crawling").await;
    tab.shows(&["Crawling is paused"]).await;
    tab.choose("Resume crawling").await;
}

async fn look_up_a_product(tab: &Tab) {
    tab.choose("Products").await;
    tab.shows(&["Latest changes", "was 1,149"]).await;
    tab.until("document.querySelector('#products img').naturalWidth > 0").await;
    tab.inspect("products").await;
    tab.fill("#q", "morketid").await;
    tab.submit().await;
    assert_eq!(
        tab.texts_on_a_phone("#products tbody tr").await,
        "Mørketid head lamp Glo In stock 599 NOK 3 shops"
    );
    tab.choose("Mørketid head lamp").await;
    tab.shows(&["A jump to 69", "until a second look confirms it"]).await;
    tab.inspect("held-price").await;
    tab.choose("Products").await;
    tab.fill("#q", "2000000000015").await;
    tab.submit().await;
    tab.shows(&["Ridge walking boot", "1,499 for members", "30 of 30 days observed", "Out of stock"]).await;
    assert_eq!(
        tab.value("document.querySelector('.figure').textContent").await,
        "Cheapest in stock1,299 NOKfjord-outfitters.test"
    );
    let pieces = "[...document.querySelectorAll('.summary path.on-sale')].map(it => it.getAttribute('d').split('M').length - 1)";
    assert_eq!(tab.value(pieces).await, "2,2,2", "a line breaks at a gap, and while out of stock");
    assert_eq!(tab.texts("h1").await, "Ridge walking boot");
    tab.inspect("product").await;
    tab.choose("1 year").await;
    tab.shows(&["of 365 days"]).await;
    assert_eq!(tab.texts(".summary figcaption a").await, "1Fjord Outfitters|2Trail Store|3Summit Supply");
    assert_eq!(tab.texts(".key").await, "Member price|Out of stock|Imported");
    let used = tab.texts_on_a_phone(".group + .shop header").await;
    assert!(["Used", "690 NOK", "Sold by Loftet Brukt"].iter().all(|it| used.contains(it)), "{used}");
    tab.inspect("product-year").await;
    tab.open("/console/product?id=2000000000022").await;
    tab.shows(&["the page is gone"]).await;
    tab.choose("Its changes").await;
    assert!(tab.texts("#changes tbody tr").await.contains("summit-supply.test Gone"));
}

async fn see_offers_that_differ(tab: &Tab) {
    tab.choose("Products").await;
    tab.choose_in("#products", "Fjell wool sock").await;
    assert_eq!(
        tab.texts_on_a_phone("#variants tbody tr").await,
        "36–39, Grey Out of stock 179 NOK|40–43, Grey In stock 179 NOK|44–47, Red In stock 199 NOK"
    );
    tab.choose("44–47").await;
    assert_eq!(tab.texts(".figure:first-child .value").await, "199 NOK");
    tab.inspect("variants").await;
    tab.choose("Products").await;
    tab.choose_in("#products", "Nansen").await;
    let page = tab.texts("main").await;
    assert!(page.contains("Cheapest to pre-order 3,990") && !page.contains("Out of stock"), "{page}");
    tab.inspect("pre-order").await;
}

async fn decide_on_a_match(tab: &Tab) {
    tab.choose("Products").await;
    tab.choose("Matches").await;
    tab.shows(&["Gas stove Storm ST200", "849", "Confidence"]).await;
    tab.inspect("matches").await;
    tab.choose_in(".match", "Refuse").await;
    tab.shows(&["will not be suggested again", "No match is suggested"]).await;
    tab.inspect("match-refused").await;
    tab.choose_in("#receipt", "Undo").await;
    tab.choose_in(".match", "Accept").await;
    tab.shows(&["are one product"]).await;
    tab.choose("Joined").await;
    tab.choose_in(".match", "Undo").await;
    tab.shows(&["are suggested, and not joined"]).await;
    for (percent, result) in [("100", "0 suggestions accepted"), ("50", "1 suggestion accepted")] {
        tab.fill("#percent", percent).await;
        tab.submit().await;
        tab.shows(&[result]).await;
    }
    tab.open("/console/products?q=stove").await;
    tab.choose_in("#products", "stove").await;
    tab.shows(&["across 2 shops", "Shipping 79 NOK"]).await;
    tab.inspect("first-day").await;
}

async fn look_into_a_site(tab: &Tab) {
    tab.choose("Sources").await;
    tab.inspect("sources").await;
    tab.choose("summit-supply.test").await;
    tab.shows(&["by its Crawl-delay", "not found (404 or 410)"]).await;
    tab.choose("Sources").await;
    tab.choose("fjord-outfitters.test").await;
    tab.shows(&["line 2: Disallow: /account/", "disallowed by robots.txt", "/sitemap.xml", "304"]).await;
    tab.inspect("site").await;
    tab.choose("/account/orders").await;
    tab.shows(&["Explain an address", "Disallow: /account/"]).await;
    tab.inspect("explain").await;
    tab.open("/console/sites/fjord-outfitters.test").await;
    tab.choose_in("td", "Pause").await;
    tab.choose_in("td", "Resume").await;
    assert!(tab.texts("#receipt").await.contains("that rested will be tried in the next run"));
    tab.choose("Overview").await;
    tab.choose("Run now").await;
    tab.value("window.isSamePage = true").await;
    tab.shows(&["Run 3", "Finished"]).await;
    tab.until("window.isSamePage").await;
}

async fn read_the_stories(tab: &Tab) {
    tab.choose("Stories").await;
    tab.shows(&["Island ferry drops its twelve fares", "Picture: The Harbour Gazette"]).await;
    tab.until("document.querySelector('.story img').naturalWidth > 0").await;
    tab.inspect("stories").await;
    assert_eq!(tab.value("document.body.textContent.includes('Night tram')").await, "false");
    tab.choose("Held back").await;
    tab.shows(&["Night tram trial", "40,000 is not in the article"]).await;
    tab.inspect("held-summaries").await;
}

async fn settle_requests(tab: &Tab) {
    tab.choose("Review").await;
    tab.shows(&["opt out summit-supply.test", "support@web-agency.test"]).await;
    tab.inspect("review").await;
    tab.choose("Approve").await;
    tab.until("document.querySelector('#opt-outs table')?.textContent.includes('summit-supply.test')").await;
    tab.choose("NewsBot").await;
    tab.choose("Review").await;
    tab.shows(&["take down http://city-courier.test"]).await;
    tab.choose("Dismiss").await;
    tab.shows(&["was dismissed", "Nothing waits for review"]).await;
    tab.open("/console/stories/held").await;
    tab.shows(&["Night tram trial"]).await;
}

async fn edit_the_stories(tab: &Tab, demo: &Running) {
    tab.choose("Edition").await;
    tab.shows(&["Also in The City Courier", "2.00 for 2 outlets"]).await;
    tab.inspect("edition").await;
    tab.choose("Held back").await;
    tab.choose_in(".held", "Review").await;
    tab.fill("#summary-form [name=by]", "Åse Editor").await;
    tab.choose("Approve and serve").await;
    tab.shows(&["Nothing is changed yet", "the service is permanent"]).await;
    tab.inspect("edit-objections").await;
    tab.fill("#summary", &"tram ".repeat(61)).await;
    tab.choose("Accept it all the same").await;
    tab.shows(&["61 words, and the limit is 60"]).await;
    tab.fill("#headline", "Night tram trial extended").await;
    tab.fill("#summary", "The city will run its night tram until April.").await;
    tab.choose("Approve and serve").await;
    tab.shows(&["The app gets this story", "by Åse Editor"]).await;
    tab.choose_in("#summary-form", "Hide").await;
    tab.reload().await;
    tab.shows(&["as Åse Editor hid it", "Until then: Night tram trial extended"]).await;
    tab.choose("Unhide").await;

    tab.choose("Stories").await;
    tab.choose("Edition").await;
    tab.shows(&["Night tram trial extended"]).await;
    tab.choose_in(".story .byline", "The City Courier").await;
    tab.inspect("edit-story").await;
    let address = tab.value("document.querySelector('.lead a').href").await;
    tab.choose("Split this one off").await;
    tab.shows(&["an event of its own", "No other account"]).await;
    tab.fill("[name=other]", &address.replace("one-ferry-fare", "night-tram")).await;
    tab.choose("Merge their events").await;
    tab.shows(&["now one event", "Night tram trial extended until spring"]).await;
    let paywalled = address
        .replace("city-courier", "harbour-gazette")
        .replace("transport/one-ferry-fare", "plus/harbour-deal");
    tab.open(&format!("/console/stories/article?id={paywalled}")).await;
    tab.shows(&["Explain an address", "paywall"]).await;
    assert!(demo.page("/console/stories/off_topic").await.contains("Nothing is off the topic"));
}

async fn manage_sources(tab: &Tab, demo: &Running) {
    tab.choose("Sources").await;
    tab.shows(&["articles kept in all"]).await;
    tab.fill("#addresses", "new.test/feed\nnot an address").await;
    tab.choose_in("#add", "Add").await;
    tab.reload().await;
    tab.shows(&["1 source added, 1 not usable", "Line 2"]).await;
    assert_eq!(tab.value("document.querySelector('#addresses').value").await, "not an address");
    tab.inspect("sources-added").await;
    let file = demo.folder.path().join("list.csv");
    let rows: String =
        (0..60).map(|number| format!("Paper {number};https://paper{number}.test/rss\r\n")).collect();
    std::fs::write(&file, format!("\u{feff}Navn;Feed\r\n{rows}")).unwrap();
    tab.attach("#file", &file).await;
    tab.choose("Import").await;
    tab.shows(&["60 sources added"]).await;
    tab.choose("Next").await;
    tab.fill("input[name=q]", "PAPER59").await;
    tab.submit().await;
    tab.value("document.querySelector('td button').focus()").await;
    tab.submit().await;
    tab.until("document.querySelector('#sources tbody').textContent.endsWith('pausedResume')").await;
}
