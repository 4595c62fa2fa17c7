use std::sync::{Arc, Mutex};

use axum::extract::Request;
use axum::response::Html;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

use crate::chromium::Tab;
use crate::running::Running;

const STORY: &str = "<h1>A &lt;b&gt;bold&lt;/b&gt; vote</h1><p>The council voted on Monday to rebuild the old \
                     harbour, after a debate that lasted all night.</p>";

#[tokio::test]
async fn a_source_is_tried_from_the_add_form_and_then_added() {
    let (paths, feed_may_answer) = (Arc::new(Mutex::new(Vec::new())), Arc::new(Semaphore::new(0)));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let feed = format!("http://paper.test:{}/feed", listener.local_addr().unwrap().port());
    let (log, permit) = (paths.clone(), feed_may_answer.clone());
    let site = axum::Router::new().fallback(async move |request: Request| {
        let path = request.uri().path().to_owned();
        log.lock().unwrap().push(path.clone());
        Html(match &*path {
            "/robots.txt" => "User-agent: *\nDisallow: /private",
            "/feed" => {
                drop(permit.acquire().await);
                "<rss version='2.0'><channel><item><link>/1</link><pubDate>01 Jan 2026 10:00 GMT</pubDate></item>\
                 </channel></rss>"
            }
            _ => STORY,
        })
    });
    tokio::spawn(axum::serve(listener, site).into_future());
    let settings =
        "pace.delay = '100ms'\nfetch.timeout = '60s'\nnetwork.resolve = { '*.test' = '127.0.0.1' }";
    let server = Running::serve_with("news", settings).await;
    let tab = Tab::signed_in(&server).await;

    tab.open("/console/sources").await;
    tab.unfold().await;
    tab.fill("#addresses", &format!("{feed}\n{feed}2")).await;
    tab.choose_in("#add", "Try").await;
    tab.shows(&["Nothing was tried: give one address"]).await;

    tab.unfold().await;
    tab.fill("#addresses", &feed).await;
    tab.fill("#add [name=credit]", "The Ledger").await;
    tab.value("document.querySelector('#add [name=articles]').checked = true").await;
    tab.choose_in("#add", "Try").await;
    // The page is there while the site is still silent.
    tab.shows(&["Trying it", "/robots.txt"]).await;
    tab.reload().await;
    tab.inspect("trial-going").await;
    feed_may_answer.add_permits(1);
    tab.shows(&["It works", "Disallow: /private", "Credited to The Ledger", "A <b>bold</b> vote"]).await;
    tab.inspect("trial").await;
    tab.reload().await;
    tab.choose("Change and try again").await;
    assert_eq!(tab.value("document.querySelector('#add [name=credit]').value").await, "The Ledger");
    tab.shows(&["No sources yet"]).await;
    tab.back().await;
    tab.choose("Add it").await;
    tab.shows(&["1 source added", "The Ledger"]).await;
    assert_eq!(*paths.lock().unwrap(), ["/robots.txt", "/feed", "/1"]);
    tab.close().await;
}
