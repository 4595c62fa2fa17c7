//! Deciding the topic from the title and opening.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use mannerly_crawl::ReviewStanding;
use mannerly_testkit::models::{
    Answer, Call, FAITHFUL, FIRST, Models, TITLE, checks, long_text, obliges, says, writes,
};
use mannerly_testkit::newsroom::{NOON, Newsroom};
use serde_json::json;

use crate::{Summaries, URL, skip};

async fn fetched(models: &Models) -> Newsroom {
    let room = Newsroom::new(&models.settings("openai", ""));
    room.publish(URL, NOON, TITLE, &long_text(), "");
    room.crawl().await;
    room
}

fn takes() -> Answer {
    says(&json!({ "on_topic": true }))
}

/// A token for three bytes of ASCII and for each other byte, and 50 for the chat template.
fn most_tokens(call: &Call) -> usize {
    let sent =
        format!("{}{}{}", call.system(), call.user(), call.body["response_format"]["json_schema"]["schema"]);
    let ascii = sent.bytes().filter(u8::is_ascii).count();
    50 + ascii.div_ceil(3) + (sent.len() - ascii)
}

#[tokio::test]
async fn an_article_off_the_topic_costs_under_700_tokens_in_any_script_and_at_any_length() {
    let most_topics: Vec<String> = (0..16).map(|number| format!("परिव{number:03}")).collect();
    let policies = [
        String::new(),
        format!("summary.topics = ['{}']", most_topics.join("', '")),
        format!("summary.topic = '{}'\nsummary.style = '{}'", "𠮷".repeat(200), "ø".repeat(1000)),
    ];
    let phrases =
        ["The ferry is late. ", "Паром опоздал. ", "नाव देर से आई। ", "渡轮晚点了。", "\"4,1\" &lt; 7\\9. "];
    for settings in policies {
        let models = Models::answering(|_| says(&json!({ "on_topic": false }))).await;
        let room = Newsroom::new(&format!("{}{settings}", models.settings("openai", "")));
        for (script, phrase) in phrases.iter().enumerate() {
            for (day, length) in [(1, 14), (5, 30), (9, 400)] {
                let (url, date) = (format!("{URL}/{script}/{day}"), format!("2026-03-0{day}T08:00:00Z"));
                room.publish(&url, &date, &phrase.repeat(1 + length / 20), &phrase.repeat(length), "");
            }
        }
        room.crawl().await;
        assert!(room.summarize().await.off_topic >= 12);
        for call in models.calls() {
            let is_triage = call.body["max_tokens"] == 48;
            // The writer's limit is for a summary. Its refusal takes about 25.
            let tokens = most_tokens(&call) + if is_triage { 48 } else { 25 };
            assert!(tokens < 700, "{tokens}: {}", call.body);
            assert!(call.document()["article"]["text"].as_str().unwrap().len() > 25, "{}", call.body);
        }
    }
}

#[tokio::test]
async fn only_an_article_that_passes_is_read_whole_and_the_writer_may_still_leave_it_out() {
    let models = Models::start([takes(), says(&json!({ "on_topic": false }))]).await;
    let room = fetched(&models).await;
    room.summarize().await;
    let [opening, whole] = [0, 1].map(|call| models.calls()[call].user());
    assert!(opening.contains(TITLE) && opening.contains(FIRST) && !opening.contains("Paragraph 20"));
    assert!(opening.contains("Paragraph 4") && whole.contains("Paragraph 20"));
    let review = room.review().await;
    assert_eq!((review.standing, review.topics.len()), (ReviewStanding::OffTopic, 0));
}

#[tokio::test]
async fn triage_is_not_paid_for_again_after_an_outage() {
    let models = Models::start([takes(), Answer::Raw(401, &[], String::new())]).await;
    let room = fetched(&models).await;
    room.summarize().await;
    models.then([writes(FAITHFUL), checks(true, FIRST)]);
    room.crawl().await;
    assert_eq!(room.summarize().await.stories, 1);
    assert_eq!(models.calls().iter().filter(|call| call.is_triage()).count(), 1);
}

#[tokio::test]
async fn a_crash_at_any_write_repeats_one_call_at_most() {
    for writes_left in 0.. {
        let models = Models::answering(obliges).await;
        let room = fetched(&models).await;
        room.database.writes_left.store(writes_left, SeqCst);
        if room.summarizer().work(&Default::default()).await.is_ok() {
            return assert_eq!(models.asked(), ["pen", "pen", "eye"]);
        }
        room.database.writes_left.store(usize::MAX, SeqCst);
        skip(Duration::from_mins(1)).await;
        room.summarize().await;
        assert!(room.served().await.len() == 1 && models.calls().len() <= 4, "after {writes_left} writes");
    }
}

#[tokio::test]
async fn a_summary_that_comes_with_the_verdict_is_checked_against_the_whole_article() {
    let models = Models::start([writes(FAITHFUL), checks(true, FIRST)]).await;
    let room = fetched(&models).await;
    room.summarize().await;
    assert_eq!(room.served().await, [FAITHFUL]);
    assert!(models.calls()[1].user().contains("Paragraph 20"));
}

#[tokio::test]
async fn a_model_that_reasons_first_gets_room_to_do_so() {
    let models = Models::answering(|call| match call.body["max_tokens"].as_u64() {
        Some(..100) => {
            let choice = json!({ "message": { "content": "<think>Is" }, "finish_reason": "length" });
            Answer::Raw(200, &[], json!({ "choices": [choice] }).to_string())
        }
        _ => Answer::Text(r#"<think>Is it? No.</think>{"on_topic": false}"#.to_owned()),
    })
    .await;
    let room = fetched(&models).await;
    room.publish("https://other.example/a", NOON, "Rain", &"It will rain all week. ".repeat(90), "");
    room.crawl().await;
    assert_eq!((room.summarize().await.off_topic, models.calls().len()), (2, 3));
}
