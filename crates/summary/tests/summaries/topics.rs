//! Several topics, and the house style.

use mannerly_crawl::ReviewStanding::{Held, OffTopic, Story};
use mannerly_testkit::models::{FAITHFUL, FIRST, Models, TEXT, TITLE, checks, long_text, says, writes};
use mannerly_testkit::newsroom::{NOON, Newsroom};
use serde_json::json;

use crate::{Summaries, URL};

async fn summarized(settings: &str, text: &str) -> mannerly_crawl::Review {
    let room = Newsroom::new(settings);
    room.publish(URL, NOON, TITLE, text, "");
    room.crawl().await;
    room.summarize().await;
    room.review().await
}

#[tokio::test(start_paused = true)]
async fn an_extract_has_the_topics_whose_keywords_chose_it() {
    for (keys, standing, topics) in [
        ("topic = 'free plan'", Story, &[][..]),
        ("topic = 'Pricing', keywords = ['upgrade']", Story, &["Pricing"]),
        (
            "topics = { Pricing = ['plan'], Schools = ['student'], Rail = ['train'] }",
            Story,
            &["Pricing", "Schools"],
        ),
        ("topics = { Rail = ['train'], Students = [] }", Story, &["Students"]),
        ("topics = { Rail = ['train'], Roads = [] }", OffTopic, &[]),
        ("topics = ['Rail', 'Roads']", Story, &[]),
        ("topics = ['Rail', 'Roads'], keywords = ['upgrade']", Story, &[]),
    ] {
        let review = summarized(&format!("summary = {{ {keys} }}"), TEXT).await;
        assert_eq!(
            (review.standing, review.topics),
            (standing, topics.iter().map(|it| it.to_string()).collect()),
            "{keys}"
        );
    }
}

#[tokio::test]
async fn a_models_topics_are_spelt_as_the_policy_has_them_and_no_other_is_recorded() {
    for (at_triage, when_writing, topics) in [
        (json!([1, 3]), json!(null), &["Apps", "Schools"][..]),
        (json!([1]), json!(["2", " SCHOOLS", 9, 0, "gossip"]), &["Pricing", "Schools"]),
        (json!(null), json!("apps"), &["Apps"]),
        (json!([]), json!({}), &["Pricing"]),
    ] {
        let written =
            json!({ "on_topic": true, "topics": when_writing, "headline": TITLE, "summary": FAITHFUL });
        let script =
            [says(&json!({ "on_topic": true, "topics": at_triage })), says(&written), checks(true, FIRST)];
        let models = Models::start(script).await;
        let keys = "summary.topics = { Schools = ['pupil'], Apps = [], Pricing = ['free plan'] }";
        let review = summarized(&format!("{}{keys}", models.settings("openai", "")), &long_text()).await;
        assert_eq!(review.topics, topics);
        assert!(models.calls()[0].system().ends_with("1 Apps; 2 Pricing; 3 Schools"));
    }
}

#[tokio::test]
async fn the_style_reaches_the_writer_alone_and_lifts_no_limit() {
    let style = "Write 100 words.";
    let long = "plan ".repeat(100);
    for (second, standing) in [(FAITHFUL, Story), (&long, Held)] {
        let script = [says(&json!({ "on_topic": true })), writes(&long), writes(second), checks(true, FIRST)];
        let models = Models::start(script).await;
        let settings = format!("{}summary.style = '{style}'", models.settings("openai", ""));
        let review = summarized(&settings, &long_text()).await;
        assert_eq!((review.standing, &*review.topics), (standing, &["product decisions".to_owned()][..]));
        for (index, call) in models.calls().iter().enumerate() {
            assert_eq!(call.system().contains(style), matches!(index, 1 | 2));
        }
    }
}
