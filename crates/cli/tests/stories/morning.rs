//! What an app and its operator see.

use jiff::SignedDuration;
use mannerly_crawl::Clock;
use mannerly_testkit::models::{Answer, FAITHFUL, FIRST, Models, TEXT, TITLE, checks, writes};
use serde_json::Value;

use super::serving::{Serving, eventually};
use crate::crawl::operator::Operator;
use crate::crawl::server::Server;

const OTHER: &str =
    "The harbour board met on Tuesday and agreed to dredge the northern channel before winter.";

/// A feed with the models' article first, and another.
async fn subscribed(settings: &str) -> (Operator, Server) {
    let (operator, site) =
        (Operator::new("news", &format!("pace.delay = '100ms'\n{settings}")), Server::plain().await);
    let feed = site.publish(&["/brindle", "/harbour"]);
    for (path, day, title, text) in
        [("/brindle", 2, TITLE, TEXT), ("/harbour", 1, "Dredging ahead", &format!("{OTHER}\n").repeat(4))]
    {
        let date = format!("<meta property='article:published_time' content='2026-01-0{day}T10:00:00Z'>");
        let body = format!(
            "<title>{title}</title>{date}<article><h1>{title}</h1><p>{}</article>",
            text.replace('\n', "<p>")
        );
        site.serve(path, 200, &[], body);
    }
    operator.run(&["sources", "add", &feed]).await;
    (operator, site)
}

fn has_on_disk(operator: &Operator, words: &str) -> bool {
    let files = std::fs::read_dir(operator.path("mannerly-data")).unwrap();
    files
        .flat_map(|file| std::fs::read(file?.path()))
        .any(|bytes| String::from_utf8_lossy(&bytes).contains(words))
}

#[tokio::test]
async fn one_process_goes_from_a_feed_to_stories_and_keeps_only_what_was_shown() {
    let soon = (Clock::system().now() + SignedDuration::from_secs(80)).strftime("%H:%M").to_string();
    let schedule = format!("schedule = {{ times = ['{soon}'], timezone = 'UTC' }}");
    let (operator, _site) = subscribed(&format!("{schedule}\nkeep.unshown = '30s'")).await;
    let app = Serving::start(&operator).await;

    let stories = app.until_stories(2).await;
    let [shown, other] = [0, 1].map(|index| stories[index]["id"].as_str().unwrap());
    assert_eq!((&stories[0]["headline"], &stories[0]["extract"]), (&TITLE.into(), &true.into()));
    assert_eq!(app.call("POST", &format!("/v1/stories/{shown}/shown")).await.0, 200);
    assert!(has_on_disk(&operator, OTHER));

    eventually(async || !has_on_disk(&operator, OTHER)).await;
    assert_eq!(app.until_stories(1).await[0]["id"], shown);
    assert!(
        app.call("GET", &format!("/v1/records/{shown}")).await.1["text"]
            .as_str()
            .unwrap()
            .contains("marmalade")
    );
    assert_eq!(app.call("GET", &format!("/v1/records/{other}")).await.0, 410);
    assert_eq!(app.call("GET", "/v1/removals").await.1["removals"][0]["id"], other);
}

#[tokio::test]
async fn crawl_writes_summaries_and_exports_only_the_one_that_passed() {
    let models =
        Models::start([writes(FAITHFUL), checks(true, FIRST), writes(FAITHFUL), writes(FAITHFUL)]).await;
    let (operator, site) = subscribed(&models.settings("openai", "")).await;
    assert!(operator.run(&["crawl"]).await.contains("Summaries: 1 ready, 1 held back"));

    for row in operator.export("articles").await {
        let passed = row["url"] == site.url("/brindle");
        assert_eq!(
            [row["headline"].as_str(), row["summary"].as_str()],
            [TITLE, FAITHFUL].map(|text| passed.then_some(text))
        );
    }
    assert!(operator.run(&["articles", "stories"]).await.contains(FAITHFUL));
    assert!(operator.run(&["articles", "held"]).await.contains("the number 30 is not in the article"));
    let record: Value =
        serde_json::from_str(&operator.run(&["articles", "record", &site.url("/brindle")]).await).unwrap();
    assert_eq!(record["drafts"][0]["checker"], "eye");

    operator.run(&["articles", "take-down", &site.url("/brindle"), &site.url("/harbour")]).await;
    assert!(!has_on_disk(&operator, "free plan"));
}

#[tokio::test]
async fn serve_finishes_a_run_that_was_cut_short_while_its_model_hangs() {
    let (_hold, silence) = tokio::sync::oneshot::channel();
    let models = Models::start([Answer::After(silence, Box::new(writes(FAITHFUL)))]).await;
    let (operator, site) = subscribed(&format!(
        "schedule.times = []\nfetch.timeout = '3s'\n{}",
        models.settings("openai", ", timeout = '5m'")
    ))
    .await;
    site.publish(&(0..30).map(|page| format!("/{page}")).collect::<Vec<_>>());
    let mut crawl = operator.start(&["crawl"]);
    site.until_requests(4).await;
    crawl.kill().await.unwrap();

    let _app = Serving::start(&operator).await;
    eventually(async || operator.export("articles").await.len() == 30).await;
    models.until_calls(1).await;
    assert_eq!(models.calls().len(), 1);
}

#[tokio::test]
async fn the_token_is_private_and_lasting_and_only_publishers_need_none() {
    let operator = Operator::new("news", "schedule.times = []");
    let mut app = Serving::start(&operator).await;
    assert_eq!(Serving::start(&operator).await.token, app.token);
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&operator.path("mannerly-data/api-token").metadata().unwrap())
            & 0o077,
        0
    );
    app.token = "not-the-token-at-all".to_owned();
    assert_eq!([app.call("GET", "/v1/stories").await.0, app.call("GET", "/bot").await.0], [401, 200]);

    let taken = app.address.trim_start_matches("http://");
    assert!(operator.fail(&["serve", "--listen", taken]).await.contains("cannot listen"));
    operator.write("mannerly-data/api-token", "");
    assert!(operator.fail(&["serve", "--listen", "127.0.0.1:0"]).await.contains("api-token: a token has 16"));
}
