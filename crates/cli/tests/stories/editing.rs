//! An editor's morning at the command line.

use serde_json::Value;

use crate::crawl::operator::Operator;
use crate::crawl::server::Server;

const ARTICLES: [(&str, &str, &str); 2] = [
    (
        "/mill",
        "Paper mill to close",
        "The paper mill at Tollvik will close in March, and 240 workers must go.",
    ),
    ("/chess", "Girl wins chess final", "A girl of twelve has won the county chess final after five hours."),
];

async fn crawled(settings: &str) -> (Operator, Server, [String; 2]) {
    let operator = Operator::new("news", &format!("pace.delay = '100ms'\n{settings}"));
    let site = Server::plain().await;
    let feed = site.publish(&ARTICLES.map(|(path, ..)| path));
    for (path, title, text) in ARTICLES {
        let text = format!("<p>{text}").repeat(5);
        site.serve(
            path,
            200,
            &[],
            format!("<title>{title}</title><article><h1>{title}</h1>{text}</article>"),
        );
    }
    operator.run(&["sources", "add", &feed]).await;
    operator.run(&["crawl"]).await;
    let urls = ARTICLES.map(|(path, ..)| site.url(path));
    (operator, site, urls)
}

async fn headlines(operator: &Operator) -> Vec<String> {
    let edition: Value =
        serde_json::from_str(&operator.run(&["articles", "edition", "--json"]).await).unwrap();
    let events = edition["events"].as_array().unwrap().iter();
    let mut headlines: Vec<_> =
        events.map(|it| it["story"]["headline"].as_str().unwrap().to_owned()).collect();
    headlines.sort();
    headlines
}

#[tokio::test]
async fn an_editor_corrects_hides_and_regroups_the_edition() {
    let (operator, _site, [mill, chess]) = crawled("").await;
    assert_eq!(headlines(&operator).await, ["Girl wins chess final", "Paper mill to close"]);

    let edit = ["articles", "edit", &mill, "--by", "Ann", "--headline", "Mill to shed 950 workers"];
    let objection = operator.fail(&edit).await;
    assert!(objection.contains("fault: ") && objection.contains("950"), "{objection}");
    assert_eq!(headlines(&operator).await[1], "Paper mill to close");
    let code = objection.split("--accept ").nth(1).unwrap().split_whitespace().next().unwrap();
    assert!(operator.run(&[&edit[..], &["--accept", code]].concat()).await.starts_with("edited: "));

    operator.run(&["articles", "hide", &chess, "--by", "Bo"]).await;
    assert_eq!(headlines(&operator).await, ["Mill to shed 950 workers"]);
    assert!(operator.run(&["articles", "aside"]).await.contains("Bo hid it"));
    operator.run(&["articles", "unhide", &chess, "--by", "Bo"]).await;

    operator.run(&["articles", "merge", &mill, &chess, "--by", "Bo"]).await;
    assert_eq!(headlines(&operator).await.len(), 1);
    operator.run(&["articles", "split", &chess, "--by", "Bo"]).await;
    assert_eq!(headlines(&operator).await.len(), 2);
}

#[tokio::test]
async fn off_topic_articles_are_run_again_under_a_new_topic_with_no_request() {
    let (operator, site, [mill, _]) = crawled("summary.keywords = ['chess']").await;
    assert!(operator.run(&["articles", "aside", "off_topic"]).await.contains(&mill));
    let (policy, requests) = (std::fs::read_to_string(operator.path("mannerly.toml")).unwrap(), site.paths());
    operator.write("mannerly.toml", policy.replace("'chess'", "'chess', 'mill'"));

    let said = operator.run(&["articles", "retry", "--off-topic", "--by", "Ann"]).await;
    assert!(said.contains("1 off-topic article") && said.contains("1 ready"), "{said}");
    assert_eq!(headlines(&operator).await.len(), 2);
    assert_eq!(site.paths(), requests);
}
