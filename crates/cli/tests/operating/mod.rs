//! A running `mannerly serve`, as the operator's programs and Prometheus see it.

#[cfg(unix)]
mod crowds;
#[cfg(unix)]
mod stderr;

use mannerly_crawl::items::{Condition, Item, Items, Key, Range, Table};
use mannerly_sqlite::Sqlite;
use serde_json::json;

use crate::crawl::operator::Operator;
use crate::crawl::server::Server;
use crate::stories::serving::{Serving, eventually};

const BY_HAND: &str = "pace.delay = '100ms'\nschedule.times = []";

#[expect(clippy::disallowed_methods, reason = "this client calls our own server")]
async fn send(server: &Serving, token: Option<&str>, method: &str, path: &str) -> (u16, String) {
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let request = client.request(method.parse().unwrap(), format!("{}{path}", server.address));
    let answer =
        token.into_iter().fold(request, |request, token| request.bearer_auth(token)).send().await.unwrap();
    (answer.status().as_u16(), answer.text().await.unwrap())
}

/// Returns the scrape that has all these samples.
async fn until_metrics(server: &Serving, samples: &[&str]) -> String {
    let scrape = async || send(server, Some(&server.token), "GET", "/metrics").await.1;
    let has_all = |text: String| samples.iter().all(|it| text.contains(&format!("\nmannerly_{it}\n")));
    eventually(async || has_all(scrape().await)).await;
    scrape().await
}

#[tokio::test]
async fn an_apps_token_opens_neither_the_operators_routes_nor_the_console_nor_the_metrics() {
    let operator = Operator::new("news", BY_HAND);
    let server = Serving::start(&operator).await;
    let app = std::fs::read_to_string(operator.path("mannerly-data/app-token")).unwrap();
    for (path, expected) in [
        ("/healthz", [200, 200, 200]),
        ("/v1/stories", [401, 200, 200]),
        ("/v1/editions/latest", [401, 404, 404]),
        ("/v1/reviews", [401, 403, 200]),
        ("/v1/sources", [401, 403, 200]),
        ("/metrics", [401, 403, 200]),
        ("/console/review", [401, 401, 200]),
        // The publishers' own.
        ("/v1/requests/00000000000000000000000000000000", [404, 404, 404]),
    ] {
        for (token, status) in [None, Some(app.trim()), Some(&server.token)].into_iter().zip(expected) {
            assert_eq!(send(&server, token, "GET", path).await.0, status, "{path}");
        }
    }
    operator.write("mannerly-data/app-token", &server.token);
    assert!(operator.fail(&["serve", "--listen", "127.0.0.1:0"]).await.contains("the operator's too"));
}

#[tokio::test]
async fn the_metrics_follow_the_runs_that_the_api_starts_and_pauses() {
    let operator = Operator::new("news", BY_HAND);
    let (server, site) = (Serving::start(&operator).await, Server::plain().await);
    until_metrics(&server, &["runs_total 0", "last_finished_run_timestamp_seconds 0", "healthy 1"]).await;
    operator.run(&["sources", "add", &site.publish(&["/1", "/2"])]).await;
    for (run, kept, in_all) in [(1, 2, 2), (2, 1, 3)] {
        assert_eq!(server.call("POST", "/v1/runs").await.0, 201);
        let samples = [
            &format!("runs_total {run}"),
            &format!(r#"run_addresses{{group="kept",outcome="kept"}} {kept}"#),
            &format!(r#"requests_total{{group="kept",outcome="kept"}} {in_all}"#),
            r#"sites{health="healthy"} 1"#,
            "run_in_progress 0",
            "summaries_waiting 0",
        ];
        assert!(!until_metrics(&server, &samples).await.contains("last_finished_run_timestamp_seconds 0\n"));
        site.publish(&["/1", "/2", "/3"]);
    }
    server.call("POST", "/v1/pause").await;
    operator
        .write("asked.eml", "From: kari@paper.test\r\nSubject: Bot\r\n\r\nPlease stop crawling paper.test.");
    operator.run(&["optout", "mail", "asked.eml"]).await;
    until_metrics(&server, &["paused 1", "reviews_waiting 1", r#"warnings{concern="review_waiting"} 1"#])
        .await;
}

#[tokio::test]
async fn the_metrics_give_the_end_of_a_run_whose_totals_have_expired() {
    let operator = Operator::new("news", BY_HAND);
    let server = Serving::start(&operator).await;
    let run = |number: u64, start: jiff::Timestamp, end: Option<jiff::Timestamp>| {
        let id = start.as_millisecond();
        json!({ "id": id, "number": number, "started_at": start, "finished_at": end, "sites_woken": true })
    };
    let long_ago = |second| jiff::Timestamp::from_second(second).unwrap();
    let control = json!({
        "previous_run": run(1, long_ago(1_000_000_000), Some(long_ago(1_000_000_060))),
        "run": run(2, long_ago(1_000_000_120), None),
        "paused": true,
    });
    let item = Item::new(Key::new(Table::Records, "control", "-"), 1, control.to_string());
    Sqlite::open(&operator.path("mannerly-data")).unwrap().put(&item, Condition::Always).await.unwrap();

    let scrape = until_metrics(&server, &["runs_total 2", "run_in_progress 1"]).await;
    assert!(scrape.contains("\nmannerly_last_finished_run_timestamp_seconds 1000000060\n"), "{scrape}");
}

#[tokio::test]
async fn a_refused_policy_shows_everywhere_until_it_is_mended() {
    let operator = Operator::new("news", BY_HAND);
    let server = Serving::start(&operator).await;
    let policy = std::fs::read_to_string(operator.path("mannerly.toml")).unwrap();
    let status = async || server.call("GET", "/v1/status").await.1;
    let overview = async || send(&server, Some(&server.token), "GET", "/").await.1;

    operator.write("mannerly.toml", policy.replace("100ms", "soon"));
    eventually(async || status().await["refused_settings"].to_string().contains("pace.delay")).await;
    until_metrics(&server, &["policy_last_reload_successful 0", "healthy 1"]).await;
    assert!(overview().await.contains("pace.delay"));
    assert_eq!(server.call("POST", "/v1/runs").await.0, 201);

    operator.write("mannerly.toml", policy.replace("times = []", "times = ['06:00']"));
    eventually(async || status().await["next_run_at"].is_string()).await;
    until_metrics(&server, &["policy_last_reload_successful 1"]).await;
    assert!(status().await["refused_settings"].is_null() && !overview().await.contains("pace.delay"));
}

#[tokio::test]
async fn the_health_check_fails_with_the_store_and_gives_no_cause() {
    let operator = Operator::new("news", BY_HAND);
    let server = Serving::start(&operator).await;
    let store = Sqlite::open(&operator.path("mannerly-data")).unwrap();
    let control = Key::new(Table::Records, "control", "-");
    let health = async || send(&server, None, "GET", "/healthz").await;
    assert_eq!(health().await, (200, r#"{"status":"ok"}"#.to_owned()));

    store.put(&Item::new(control.clone(), 1, "damaged".to_owned()), Condition::Always).await.unwrap();
    let troubles = ["the store cannot be read", "the task to crawl is failing"];
    let tells_both =
        |(status, text): (u16, String)| status == 503 && troubles.iter().all(|it| text.contains(it));
    eventually(async || tells_both(health().await)).await;
    assert!(!health().await.1.contains("control"));
    assert!(!until_metrics(&server, &["healthy 0"]).await.contains("mannerly_paused"));

    store.delete(&control, Condition::Always).await.unwrap();
    eventually(async || !health().await.1.contains(troubles[0])).await;
}

#[tokio::test]
async fn one_damaged_item_is_a_warning_and_hides_neither_the_status_nor_the_metrics() {
    let operator = Operator::new("news", BY_HAND);
    operator.run(&["sources", "add", "a.test/feed", "b.test/feed"]).await;
    let server = Serving::start(&operator).await;
    let store = Sqlite::open(&operator.path("mannerly-data")).unwrap();
    let source = store.range(&Range::new(Table::Records, "sources", "", 1)).await.unwrap().remove(0);
    store.put(&Item::new(source.key, 1, "damaged".to_owned()), Condition::Always).await.unwrap();

    until_metrics(&server, &[r#"warnings{concern="store_damaged"} 1"#, r#"sites{health="new"} 1"#]).await;
    assert_eq!(server.call("GET", "/v1/status").await.1["warnings"][0]["concern"], "store_damaged");
    let (status, problem) = server.call("GET", "/v1/sources").await;
    assert!(status == 500 && problem["detail"].as_str().unwrap().contains("mannerly doctor"), "{problem}");
}

#[cfg(unix)]
#[tokio::test]
async fn a_server_whose_file_is_deleted_or_replaced_says_so_and_accepts_nothing_that_would_be_lost() {
    for is_replaced in [false, true] {
        let operator = Operator::new("news", BY_HAND);
        let server = Serving::start(&operator).await;
        let (file, copy) = (operator.path("mannerly-data/mannerly.db"), operator.path("copy.db"));
        std::fs::copy(&file, &copy).unwrap();
        assert_eq!(server.call("POST", "/v1/pause").await.0, 200);
        if is_replaced { std::fs::rename(copy, file) } else { std::fs::remove_file(file) }.unwrap();

        eventually(async || send(&server, None, "GET", "/healthz").await.1.contains("store is damaged"))
            .await;
        let (status, problem) = server.call("POST", "/v1/resume").await;
        assert!(status == 500 && problem["detail"].as_str().unwrap().contains("damaged"), "{problem}");
        let status = server.call("GET", "/v1/status").await.1;
        assert!(status["warnings"][0]["message"].as_str().unwrap().contains("or replaced"), "{status}");
    }
}
