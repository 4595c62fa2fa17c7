//! `mannerly estimate`

use serde_json::Value;

use super::operator::Operator;
use super::server::Server;

async fn estimate(operator: &Operator, flags: &[&str]) -> Value {
    serde_json::from_str(&operator.run(&[&["estimate", "--json"], flags].concat()).await).unwrap()
}

#[tokio::test]
async fn a_shop_takes_as_long_as_its_pace_and_a_small_fleet_takes_longer() {
    let operator = Operator::new("prices", "");
    let found = estimate(&operator, &["--sites", "200", "--pages", "20000"]).await;
    assert_eq!(found["pages_per_month"], 120_000_000);
    let hours = |place: &str| found["run_seconds"][place].as_u64().unwrap() / 3600;
    assert_eq!([hours("local"), hours("medium"), hours("small")], [10, 11, 15]);
}

#[tokio::test]
async fn pages_that_the_pace_leaves_no_time_for_are_not_billed() {
    let operator = Operator::new("prices", "pace.delay = '60s'");
    let flags = ["--sites", "1", "--pages", "20000"];
    assert_eq!(estimate(&operator, &flags).await["pages_per_run"], 1429);
    assert!(operator.run(&[&["estimate"], &flags[..]].concat()).await.contains("18571 more do not fit"));
}

#[tokio::test]
async fn it_learns_from_the_crawl_and_leaves_out_those_who_opted_out() {
    let (server, operator) = (Server::plain().await, Operator::new("news", "pace.delay = '10ms'"));
    assert!(operator.fail(&["estimate"]).await.contains("--sites"));
    operator.run(&["sources", "add", &server.publish(&["/1"]), "gone.test"]).await;
    operator.run(&["optout", "add", "gone.test"]).await;
    operator.run(&["crawl"]).await;
    assert_eq!(estimate(&operator, &[]).await["pages_per_run"], 10, "a first run says nothing of the next");
    server.publish(&["/1", "/2", "/3", "/4"]);
    operator.run(&["crawl"]).await;
    assert_eq!(estimate(&operator, &[]).await["pages_per_run"], 3);
}

#[tokio::test]
async fn each_run_has_only_the_time_until_the_next() {
    let operator = Operator::new("prices", "schedule.times = ['03:30', '03:00']");
    let flags = ["--sites", "1", "--pages", "20000"];
    let (in_half_an_hour, whole_shop) = (923, 20_000);
    assert_eq!(estimate(&operator, &flags).await["pages_per_month"], 30 * (in_half_an_hour + whole_shop));
    assert!(operator.run(&[&["estimate"], &flags[..]].concat()).await.contains("the next run cuts it short"));
}
