use std::time::Duration;

use reqwest::Method;

use crate::chromium::Tab;
use crate::running::{Running, offer};

#[tokio::test]
async fn a_publication_gets_its_weight_and_maximum_age_from_the_form_or_a_file() {
    let server = Running::serve("news").await;
    let add = |terms: &str| {
        let request = server.request(Method::POST, "/console/sources").bearer_auth(&server.token);
        let request = request.header("content-type", "application/x-www-form-urlencoded");
        server.follow(request.body(format!("addresses=a.test&{terms}")))
    };
    let page = add("weight=11&max_age=7d").await;
    assert!(page.contains("Nothing was added: weight") && page.contains("value=\"7d\""), "{page}");
    let page = add("weight=2&max_age=7d").await;
    assert!(page.contains("Weight 2") && page.contains("No articles older than 7 days"), "{page}");
    let page = add("weight=&max_age=none").await;
    assert!(page.contains("Weight 2") && !page.contains("No articles older"), "{page}");

    let page =
        server.follow(server.upload("/console/sources/import", "url,weight\na.test,3\nb.test,many")).await;
    for words in ["Weight 3", "maximum age of 1 source is set", "Line 3"] {
        assert!(page.contains(words), "{words}: {page}");
    }
}

#[tokio::test]
async fn a_source_is_named_edited_and_removed() {
    let server = Running::serve("news").await;
    let tab = Tab::signed_in(&server).await;
    tab.choose("Sources").await;
    tab.unfold().await;
    tab.fill("#addresses", "a.test/feed\nhttp://www.a.test/feed/\nb.test My paper").await;
    tab.fill("#credit", "<b>Avis</b>").await;
    tab.fill("#exclude", "/tag/, /live/").await;
    tab.choose_in("#add", "Add").await;
    tab.shows(&[
        "1 source added, 1 already registered, 1 not usable",
        "is registered as https://a.test/feed",
    ])
    .await;
    tab.inspect("sources-named").await;

    tab.choose_in("td", "Edit").await;
    assert_eq!(tab.texts("h1").await, "<b>Avis</b>");
    assert_eq!(tab.value("document.querySelector('#exclude').value").await, "/tag/ /live/");
    tab.fill("#weight", "2").await;
    tab.fill("#text_selector", "div[").await;
    tab.choose("Save").await;
    tab.reload().await;
    tab.shows(&["Nothing was saved: text selector"]).await;
    tab.inspect("source-refused").await;
    tab.fill("#text_selector", ".body").await;
    tab.value("document.querySelector('#credit').value = ''").await;
    tab.choose("Save").await;
    tab.shows(&["Saved: name, text selector, weight."]).await;
    let source = server.store().sources().await.unwrap().remove(0);
    assert_eq!((source.credit(), source.text_selector(), source.weight()), (None, Some(".body"), 2.0));

    tab.value("document.querySelector('#remove [type=checkbox]').click()").await;
    tab.choose_in("#remove", "Remove").await;
    tab.shows(&["https://a.test/feed is removed", "No sources yet"]).await;
    tab.back().await;
    tab.reload().await;
    tab.shows(&["That source is not registered"]).await;
    tab.close().await;
}

#[tokio::test]
async fn a_new_source_is_told_what_it_waits_for() {
    let server = Running::serve("news").await;
    let file = "url,paused\na.test,no\nb.test,yes\nc.test,no";
    server.command(&["optout", "add", "c.test"]).await;
    let page = server.follow(server.upload("/console/sources/import", file)).await;
    for words in [
        "1 new source will first be read in the next run that you start, since none is scheduled.",
        "First read in a run after it is resumed",
        "First read only if its site's opt-out is lifted",
    ] {
        assert!(page.contains(words), "{words}: {page}");
    }
    server.command(&["pause"]).await;
    let page = server.page("/console/sources").await;
    assert!(page.contains("after crawling, which is paused") && !page.contains("next run that"), "{page}");
}

#[tokio::test]
async fn the_total_kept_follows_imports_and_takedowns() {
    let server = Running::serve("prices").await;
    let shows = async |total: &str| {
        let counted = async {
            while !server.page("/").await.contains(&format!("<b>{total}</b> kept in all")) {
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(120), counted).await.expect(total);
    };
    for (page, days_ago) in [("a.test/boot", 9), ("a.test/boot", 2), ("b.test/boot", 2)] {
        server.saw(page, days_ago, &[offer("Boot", 100 + days_ago)]).await;
    }
    shows("2 product pages").await;
    assert!(server.command(&["articles", "take-down", "https://b.test/boot"]).await.0);
    shows("1 product page").await;
}
