//! `sources try`, and `extract article` with selectors, on real sockets.

use serde_json::Value;

use crate::crawl::operator::Operator;
use crate::crawl::server::{Server, article};

const QUICK: &str = "pace.delay = '100ms'\npace.jitter = '0s'";

async fn tried(operator: &Operator, arguments: &[&str]) -> (i32, Value) {
    let arguments = [&["sources", "try", "--json"], arguments].concat();
    let output = operator.start(&arguments).wait_with_output().await.unwrap();
    (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).unwrap())
}

#[tokio::test]
async fn a_publication_is_tried_then_added_and_no_article_is_fetched_twice() {
    let (server, operator) =
        (Server::plain().await, Operator::new("news", &format!("{QUICK}\nsigning.enabled = true")));
    operator.run(&["keys", "new"]).await;
    let feed = server.publish(&["/1", "/2", "/3", "/4"]);
    server.serve("/1", 200, &[], article().replace("Tromsø", "\u{202e}Tromsø"));
    let said = operator.run(&["sources", "try", &feed]).await;
    assert!(said.contains("a feed of 4 links") && said.contains("It works. It lists 4 articles"), "{said}");
    assert_eq!(server.paths(), ["/robots.txt", "/feed"]);

    let said = operator.run(&["sources", "try", &feed, "--articles", "--name", "The Ledger"]).await;
    assert!(said.contains("Credited to The Ledger") && !said.contains('\u{202e}'), "{said}");
    assert!(operator.export("sources").await.is_empty());
    assert!(server.log.lock().unwrap().iter().all(|(request, _)| request.headers.contains_key("signature")));

    operator.run(&["sources", "add", &feed]).await;
    operator.run(&["crawl"]).await;
    let mut articles = server.paths();
    articles.retain(|path| path.len() == 2);
    assert_eq!(articles, ["/1", "/2", "/3", "/4"]);
    assert_eq!(operator.export("requests").await.len(), server.paths().len());
    operator.run(&["audit"]).await;
}

#[tokio::test]
async fn the_exit_status_follows_the_verdict() {
    let (server, operator) = (Server::plain().await, Operator::new("news", QUICK));
    let feed = server.publish(&["/1"]);
    let (code, report) = tried(&operator, &[&feed, "--include", "/sport/"]).await;
    assert_eq!((code, &report["verdict"], &report["cause"]), (1, &"fails".into(), &"patterns".into()));

    // The same listener, by an address that the policy does not name.
    let requests = server.paths().len();
    let (code, report) = tried(&operator, &[&format!("http://127.0.0.1:{}/feed", server.port)]).await;
    assert_eq!((code, &report["cause"], server.paths().len()), (1, &"not_public".into(), requests));

    server.serve("/feed", 429, &[("retry-after", "7200")], "");
    let (code, report) = tried(&operator, &[&feed]).await;
    assert_eq!((code, &report["verdict"], &report["cause"]), (3, &"unknown".into(), &"held".into()));

    assert!(
        operator.fail(&["sources", "try", &feed, "--text-selector", "div:has(p)"]).await.contains(":has()")
    );
    operator.run(&["pause"]).await;
    assert!(operator.fail(&["sources", "try", &feed]).await.contains("paused"));
}

#[tokio::test]
async fn extract_previews_a_name_and_selectors() {
    let operator = Operator::without_policy();
    let own = "A line of the publisher's own, long enough to count as a sentence.";
    operator.write("a.html", format!("{}<footer><p data-own>{own}</p></footer>", article()));
    let extract = async |selector: &str| {
        let flags = ["extract", "article", "a.html", "--name", "The Ledger", "--text-selector", selector];
        let output = operator.start(&flags).wait_with_output().await.unwrap();
        (serde_json::from_slice::<Value>(&output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
    };
    let (row, notes) = extract("[data-own]").await;
    assert_eq!((&row["text"], &row["publication"], &*notes), (&own.into(), &"The Ledger".into(), ""));
    let (row, notes) = extract(".gone").await;
    assert!(row["text"].as_str().unwrap().contains("Tromsø") && notes.contains("matched nothing"), "{notes}");
    assert!(
        operator.fail(&["extract", "article", "a.html", "--text-selector", "//p"]).await.contains("XPath")
    );
    assert!(operator.fail(&["extract", "links", "a.html", "--name", "A"]).await.contains("extract article"));
}
