//! `audit`, `explain`, `keys` and `page`.

use mannerly_crawl::items::{Condition, Items, Range, Table};
use mannerly_sqlite::Sqlite;
use serde_json::Value;

use super::operator::Operator;
use super::server::{HOST, Server};

const QUICK: &str = "pace.delay = '50ms'\nsigning.enabled = true";

#[tokio::test]
async fn the_audit_exits_1_on_a_breach_and_explain_names_the_line() {
    let (operator, site) = (Operator::new("news", QUICK), Server::plain().await);
    site.serve("/robots.txt", 200, &[], "User-agent: *\nDisallow: /private");
    operator.run(&["sources", "add", &site.publish(&["/open", "/private"])]).await;
    operator.run(&["crawl"]).await;
    assert!(operator.run(&["explain", &site.url("/private")]).await.contains("line 2: Disallow: /private"));
    assert!(operator.run(&["audit", HOST]).await.contains("No breach in 3 requests."));

    let items = Sqlite::open(&operator.path("mannerly-data")).unwrap();
    let log = items.range(&Range::new(Table::Work, format!("requests#{HOST}"), "", 10)).await.unwrap();
    let mut planted = log.last().unwrap().clone();
    planted.body = planted.body.replace("/open", "/private");
    items.put(&planted, Condition::Always).await.unwrap();

    let output = operator.start(&["audit", "--format", "json"]).wait_with_output().await.unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &report["breaches"][0]["promise"]), (Some(1), &"robots".into()));
    assert!(operator.run(&["audit", "--until", "2020-01-01"]).await.contains("no request"));
}

#[tokio::test]
async fn signing_starts_once_there_is_a_key() {
    let (operator, site) = (Operator::new("news", QUICK), Server::plain().await);
    operator.run(&["sources", "add", &site.publish(&["/1"])]).await;
    operator.run(&["crawl"]).await;
    assert!(operator.run(&["page"]).await.contains("not signed"));
    let unsigned = site.paths().len();

    operator.run(&["keys", "new"]).await;
    let directory: Value = serde_json::from_str(&operator.run(&["keys", "show"]).await).unwrap();
    let id = directory["keys"][0]["kid"].as_str().unwrap();
    assert!(operator.fail(&["keys", "new"]).await.contains("--replace"));
    assert!(operator.run(&["page", "--format", "html"]).await.contains(id));
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let file = operator.path("mannerly-data/signing-key.json").metadata().unwrap();
        assert_eq!(file.permissions().mode() & 0o777, 0o600);
    }
    operator.run(&["crawl"]).await;
    let is_signed = |input: &axum::http::HeaderValue| input.to_str().unwrap().contains(id);
    let signed: Vec<bool> = (site.log.lock().unwrap().iter())
        .map(|(request, _)| request.headers.get("signature-input").is_some_and(is_signed))
        .collect();
    assert_eq!(signed, [vec![false; unsigned], vec![true]].concat());

    operator.write("mannerly-data/signing-key.json", "damaged");
    assert!(operator.fail(&["crawl"]).await.contains("cannot use the signing key"));
}
