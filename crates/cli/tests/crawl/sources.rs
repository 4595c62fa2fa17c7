//! A source's weight and maximum age, and a feed's correction from end to end.

mod lists;

use serde_json::Value;

use super::operator::Operator;
use super::server::Server;

async fn settings(operator: &Operator) -> Vec<String> {
    let rows = operator.export("sources").await;
    rows.iter().map(|row| format!("{} {}", row["weight"], row["max_age"].as_str().unwrap_or("-"))).collect()
}

#[tokio::test]
async fn weight_and_maximum_age_are_set_changed_and_lifted() {
    let operator = Operator::without_policy();
    operator.run(&["sources", "add", "a.test", "b.test", "--weight", "2,5", "--max-age", "2 Weeks"]).await;
    let said = operator.run(&["sources", "set", "b.test", "--max-age", "36h"]).await;
    assert_eq!(said, "set https://b.test/ (weight 2.5; maximum age 36h)\n");
    operator.run(&["sources", "add", "a.test"]).await;
    assert!(operator.run(&["sources", "list"]).await.contains("weight 2.5; maximum age 14d"));
    for (flag, value) in
        [("weight", "0"), ("weight", "-1"), ("weight", "NaN"), ("max-age", "7"), ("max-age", "1M")]
    {
        let error = operator.fail(&["sources", "add", "c.test", &format!("--{flag}"), value]).await;
        assert!(error.contains(if flag == "weight" { "from 0.1 to 10" } else { "such as 36h" }), "{error}");
    }
    assert!(operator.fail(&["sources", "set", "c.test", "--weight", "2"]).await.contains("not a registered"));
    operator.run(&["sources", "set", "a.test", "--weight", "none", "--max-age", "none"]).await;
    assert_eq!(settings(&operator).await, ["1.0 -", "2.5 36h"]);
}

#[tokio::test]
async fn a_csv_file_carries_weight_and_maximum_age() {
    let (first, second) = (Operator::without_policy(), Operator::without_policy());
    first.write(
        "list",
        "Our feeds;;\r\n\r\nURL;Max age;Weight\r\na.test;90 minutes;0,5\r\n;;\r\nb.test;;3\r\n",
    );
    assert!(first.run(&["sources", "import", "list"]).await.contains("of 2 sources is set"));
    assert_eq!(settings(&first).await, ["0.5 1h 30m", "3.0 -"]);
    second.write("list", first.run(&["export", "sources", "--format", "csv"]).await);
    second.run(&["sources", "import", "list"]).await;
    assert!(!second.run(&["sources", "import", "list"]).await.contains("is set"));
    assert_eq!(settings(&second).await, settings(&first).await);

    first.write("list", "url,max_age,weight\na.test,none,\nc.test,soon,1\nd.test,7d,1,5\n");
    let error = first.fail(&["sources", "import", "list"]).await;
    for words in ["line 3, \"c.test\": maximum age", "line 4, \"d.test\": its cells do not line up"] {
        assert!(error.contains(words), "{error}");
    }
    assert_eq!(settings(&first).await, ["0.5 -", "3.0 -"]);
}

#[tokio::test]
async fn the_edition_has_the_correction_in_place_of_the_mistake() {
    let settings = "pace.delay = '10ms'\nfetch.corrections = true";
    let (site, operator) = (Server::plain().await, Operator::new("news", settings));
    operator.run(&["sources", "add", &site.url("/feed")]).await;
    let rest = "<p>The owners met the town council on Monday, and spoke of the price of timber.\
        <p>About 240 people work at the mill, which has made newsprint for more than a century.\
        <p>The union has asked for a meeting with the minister before the end of the month.";
    // The second differs so little that it would pass for a copy. The third is fetched again.
    let versions = [
        ("/1", "Mill's future decided", "will close"),
        ("/2", "Mill's future decided", "will not close"),
        ("/2", "Mill is sold", "will be sold"),
    ];
    for (path, title, claim) in versions {
        let lead =
            format!("<p>The paper mill at Tollvik {claim} in March, its owners have told the workers.");
        site.serve(
            path,
            200,
            &[],
            format!("<title>{title}</title><article><h1>{title}</h1>{lead}{rest}</article>"),
        );
        let (link, date) = (site.url(path), "<pubDate>01 Jan 2026 10:00 GMT</pubDate>");
        let item = format!("<item><title>{title}</title><link>{link}</link><guid>7</guid>{date}</item>");
        site.serve("/feed", 200, &[], format!("<rss version='2.0'><channel>{item}</channel></rss>"));
        operator.run(&["crawl"]).await;
        let edition: Value =
            serde_json::from_str(&operator.run(&["articles", "edition", "--json"]).await).unwrap();
        let events = edition["events"].as_array().unwrap();
        let has_claim = |event: &Value| event["story"]["summary"].as_str().unwrap().contains(claim);
        assert!(events.len() == 1 && has_claim(&events[0]), "{claim}: {edition:#}");
    }
    assert!(operator.run(&["audit"]).await.contains("No breach"));
}
