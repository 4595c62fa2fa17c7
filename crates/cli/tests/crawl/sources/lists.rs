//! Addresses and lists as people give them.

use serde_json::{Value, json};

use super::{Operator, Server};

#[tokio::test]
async fn spellings_of_one_feed_are_one_source_and_any_of_them_finds_it() {
    let operator = Operator::without_policy();
    let spellings = [
        "http://a.test/feed",
        "HTTPS://WWW.A.test:443/feed/",
        "feed://a.test/feed#top",
        "a.test/feed?utm_source=x",
    ];
    let said = operator.run(&[&["sources", "add"], &spellings[..]].concat()).await;
    assert_eq!(
        (said.matches("added").count(), said.matches(", as http://a.test/feed\n").count()),
        (1, 3),
        "{said}"
    );
    for (command, spelling) in ["pause", "resume", "remove"].into_iter().zip(&spellings[1..]) {
        assert!(operator.run(&["sources", command, spelling]).await.ends_with("d http://a.test/feed\n"));
    }
    let error =
        operator.fail(&["sources", "add", "http://b.test/feed My paper", "b.test/feed,c.test/feed"]).await;
    assert!(error.contains("words after the address") && error.contains("several addresses"), "{error}");
    assert!(operator.export("sources").await.is_empty());
}

#[tokio::test]
async fn the_feed_that_a_home_page_stands_for_is_that_source() {
    let (site, operator) = (Server::plain().await, Operator::new("news", "pace.delay = '10ms'"));
    site.serve("/", 200, &[], "<html><link rel=alternate type='application/rss+xml' href='/rss'>");
    let item =
        format!("<item><link>{}</link><pubDate>01 Jan 2026 10:00 GMT</pubDate></item>", site.url("/1"));
    site.serve("/rss", 200, &[], format!("<rss version='2.0'><channel>{item}</channel></rss>"));
    let (home, feed) = (site.url("/"), site.url("/rss"));
    operator.run(&["sources", "add", &home]).await;
    operator.run(&["crawl"]).await;
    let said = operator.run(&["sources", "add", &feed, "--name", "Avis"]).await;
    assert_eq!(said, format!("set the name of {feed}, as {home}\n"));
    assert_eq!(operator.export("sources").await.len(), 1);
}

#[tokio::test]
async fn every_export_carries_all_that_the_operator_set() {
    let first = Operator::without_policy();
    let name = "@\"Blå\"; <Avis>, xmlUrl=c.test";
    let selectors = ["--text-selector", "main #body, div[role=\"main\"] > p", "--leave-out-selector", ".ad"];
    let patterns = ["--include", "/my news/", "--include", "/a,b;", "--exclude=-amp$"];
    let others = ["--name", name, "--weight", "0.5", "--max-age", "90m"];
    first
        .run(
            &[&["sources", "add", "https://a.test/rss,1.xml?x=1&y=2"], &selectors[..], &patterns, &others]
                .concat(),
        )
        .await;
    first.run(&["sources", "add", "b.test", "--currency", "nok", "--vat", "25,5", "--name", "NA"]).await;
    first.run(&["sources", "add", "c.test"]).await;
    first.run(&["sources", "pause", "b.test"]).await;
    let rows = async |operator: &Operator| {
        let mut rows = operator.export("sources").await;
        rows.iter_mut().for_each(|row| row["added_at"] = Value::Null);
        rows
    };
    let expected = rows(&first).await;
    assert_eq!(
        (&expected[0]["credit"], &expected[0]["include"]),
        (&json!(name), &json!(["/my%20news/", "/a,b;"]))
    );
    for format in ["jsonl", "csv", "opml"] {
        let second = Operator::without_policy();
        second.write("list", first.run(&["export", "sources", "--format", format]).await);
        second.run(&["sources", "import", "list"]).await;
        assert_eq!(rows(&second).await, expected, "{format}");
        // A list from before a pause does not end it.
        second.run(&["sources", "pause", "c.test"]).await;
        let said = second.run(&["sources", "import", "list"]).await;
        assert_eq!(said, "0 sources added, 3 already registered, 0 not usable.\n", "{format}");
    }
}

#[tokio::test]
async fn setting_patterns_of_one_kind_keeps_the_other_and_adding_again_replaces_both() {
    let operator = Operator::without_policy();
    operator.run(&["sources", "add", "a.test", "--include", "/a"]).await;
    let set = async |flag, value| operator.run(&["sources", "set", "a.test", flag, value]).await;
    assert_eq!(set("--exclude", "/b").await, "set https://a.test/ (include /a; exclude /b)\n");
    let said = operator.run(&["sources", "add", "a.test", "--exclude", "/c", "--exclude", "/d"]).await;
    assert_eq!(said, "set the patterns of https://a.test/\n");
    assert!(operator.run(&["sources", "list"]).await.ends_with(" exclude /c; exclude /d\n"));
    assert_eq!(set("--exclude", "none").await, "set https://a.test/ (as by default)\n");
}

#[tokio::test]
async fn an_import_names_each_line_that_gives_no_new_source() {
    let operator = Operator::without_policy();
    let list = "Our list\nName,URL,Weight\n#OpenNews,http://h3.test/feed,2\n#N/A,#N/A,\nAvis.no,,\n\
        Again,https://h3.test/feed/,\nOnce more,h3.test/feed,3\n";
    operator.write("list", list);
    let said = operator.fail(&["sources", "import", "list"]).await;
    for words in [
        "note: line 1, \"Our list\": passed over",
        "error: line 4, \"#N/A, #N/A\": a spreadsheet has left an error",
        "error: line 5, \"Avis.no\": it has no address",
        "note: line 6: https://h3.test/feed/ is registered as http://h3.test/feed",
        "error: line 7, \"h3.test/feed\": line 3 has the same source",
    ] {
        assert!(said.contains(words), "{words}: {said}");
    }
    let rows = operator.export("sources").await;
    assert_eq!((rows.len(), &rows[0]["weight"], &rows[0]["credit"]), (1, &json!(2.0), &json!("#OpenNews")));
}

#[tokio::test]
async fn a_list_names_its_sources_and_a_bad_name_loses_none() {
    let operator = Operator::without_policy();
    operator.write("list", format!("title,url\nAvis,a.test\n{},b.test\nAgain,a.test\n", "long ".repeat(30)));
    let said = operator.run(&["sources", "import", "list"]).await;
    assert_eq!(said, "2 sources added, 1 already registered, 0 not usable.\nThe name of 1 source is set.\n");
    let credits: Vec<_> = operator.export("sources").await.iter().map(|row| row["credit"].clone()).collect();
    assert_eq!(credits, [json!("Avis"), Value::Null]);
}
