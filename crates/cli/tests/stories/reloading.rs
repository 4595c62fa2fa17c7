//! The bot page and the crawl, across changes made while `serve` runs.

use std::sync::Arc;

use mannerly_crawl::audit::KEY_DIRECTORY_PATH;
use mannerly_crawl::{Clock, Scheduler, Store};
use mannerly_rules::{Policy, Preset};
use mannerly_sqlite::Sqlite;

use super::serving::{Serving, eventually};
use crate::crawl::operator::Operator;
use crate::crawl::server::Server;

/// Has the server itself crawl a feed with one new article, and returns the headers of the request for it.
async fn crawl(operator: &Operator, site: &Server, path: &str) -> String {
    operator.run(&["sources", "add", &site.publish(&[path])]).await;
    let store = Store::new(Arc::new(Sqlite::open(&operator.path("mannerly-data")).unwrap()), Clock::system());
    // This only starts the run: no request is made under it.
    let policy = Policy::starter(Preset::News, "Starter", "https://bot.example/", "bot@bot.example");
    Scheduler::new(store.clone(), Policy::parse(policy.as_bytes()).unwrap().into())
        .start_or_join()
        .await
        .unwrap();
    eventually(async || store.latest_run().await.unwrap().unwrap().finished_at.is_some()).await;
    let log = site.log.lock().unwrap();
    format!("{:?}", log.iter().find(|(request, _)| request.uri.path() == path).unwrap().0.headers)
}

/// Returns the new key's id.
async fn new_key(operator: &Operator) -> String {
    let said = operator.run(&["keys", "new", "--replace"]).await;
    said.strip_prefix("Made the key ").unwrap().split(',').next().unwrap().to_owned()
}

#[tokio::test]
async fn the_page_the_directory_and_the_crawl_take_up_changes_together() {
    let operator = Operator::new("news", "pace.delay = '100ms'\nsigning.enabled = true\nschedule.times = []");
    let (mut app, site) = (Serving::start(&operator).await, Server::plain().await);
    assert!(app.page("/bot").await.contains("not signed"));

    let first = new_key(&operator).await;
    assert!(app.page("/bot").await.contains(&first));
    assert!(crawl(&operator, &site, "/1").await.contains(&first));

    let edited = std::fs::read_to_string(operator.path("mannerly.toml")).unwrap().replace("'1.0'", "'2.0'");
    operator.write("mannerly.toml", &edited);
    assert!(app.page("/bot").await.contains("TestBot/2.0"));
    assert!(crawl(&operator, &site, "/2").await.contains("TestBot/2.0"));

    let broken = edited.replace("'2.0'", "'3.0'");
    for (path, policy, warning) in [
        ("/3", broken.replace("100ms", "soon"), "pace.delay"),
        ("/4", broken.replace("'news'", "'prices'"), "belongs to a news bot"),
    ] {
        operator.write("mannerly.toml", policy);
        let key = new_key(&operator).await;
        let shown = operator.run(&["keys", "show"]).await;
        assert_eq!(app.page(KEY_DIRECTORY_PATH).await.trim(), shown.trim());
        for said in [app.page("/bot").await, crawl(&operator, &site, path).await] {
            assert!(said.contains("TestBot/2.0") && said.contains(&key), "{said}");
        }
        app.until_warned(warning).await;
    }
}
