//! The daily budget, and paying for an article only once.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use mannerly_crawl::status::Status;
use mannerly_summary::Halt;
use mannerly_testkit::models::{Answer, FAITHFUL, FIRST, Models, TEXT, TITLE, TOKENS, checks, writes};
use mannerly_testkit::newsroom::{NOON, Newsroom};
use mannerly_testkit::roles::Role;
use serde_json::json;
use tokio::sync::oneshot;

use crate::{Summaries, URL, fetched, skip};

#[tokio::test]
async fn the_budget_goes_to_the_newest_and_the_rest_wait_for_tomorrow() {
    let models = Models::start((0..3).flat_map(|_| [writes(FAITHFUL), checks(true, FIRST)])).await;
    let room = Newsroom::new(&format!("{}summary.daily_tokens = 3600", models.settings("openai", "")));
    for day in ["01", "05", "09"] {
        room.publish(&format!("{URL}/{day}"), &format!("2026-03-{day}T08:00:00Z"), TITLE, TEXT, "");
    }
    room.crawl().await;
    let tally = room.summarize().await;
    assert_eq!((tally.stories, tally.halt), (1, Some(Halt::OverBudget)));
    assert_eq!(room.store.tokens_spent_today().await.unwrap(), 3 * TOKENS);
    assert!(
        room.records()
            .await
            .iter()
            .all(|one| one.summary().is_some() == one.article.url.path().ends_with("09"))
    );
    assert_eq!((room.summarize().await.tokens, models.calls().len()), (0, 3));
    let warnings = Status::read(&room.store, Some(&room.policy)).await.unwrap().warnings;
    assert!(warnings.iter().any(|warning| warning.message.contains("daily_tokens")), "{warnings:?}");

    skip(Duration::from_hours(12)).await;
    assert_eq!(room.summarize().await.stories, 1);
    assert_eq!(models.asked()[..4], ["pen", "eye", "pen", "eye"]);
}

#[tokio::test]
async fn a_second_summarizer_stands_back() {
    let (release, released) = oneshot::channel();
    let (room, models) =
        fetched("openai", "", [Answer::After(released, Box::new(writes(FAITHFUL))), checks(true, FIRST)])
            .await;
    let second = async {
        models.until_calls(1).await;
        assert_eq!(room.summarize().await.halt, Some(Halt::Occupied));
        release.send(()).unwrap();
    };
    assert_eq!(tokio::join!(room.summarize(), second).0.stories, 1);
    assert_eq!(models.asked(), ["pen", "eye"]);
}

#[tokio::test]
async fn a_copy_of_a_story_is_not_paid_for() {
    let (room, models) = fetched("openai", "", [writes(FAITHFUL), checks(true, FIRST)]).await;
    room.publish("https://wire.example/1", NOON, TITLE, TEXT, "");
    room.crawl().await;
    let tally = room.summarize().await;
    assert_eq!((tally.stories, tally.duplicates, models.calls().len()), (1, 1, 2));
}

fn off_topic() -> Answer {
    Answer::Text(r#"{"on_topic":false}"#.to_owned())
}

/// Answers that wait until the senders are dropped.
fn held_back(count: usize, answer: fn() -> Answer) -> (Vec<oneshot::Sender<()>>, Vec<Answer>) {
    let channels = (0..count).map(|_| oneshot::channel());
    channels.map(|(release, released)| (release, Answer::After(released, Box::new(answer())))).unzip()
}

/// Each of `stories` is crawled from each of `hosts`.
async fn crowded(models: &Models, settings: &str, stories: usize, hosts: &[&str]) -> Newsroom {
    let room = Newsroom::new(&format!("{}summary.at_once = 40\n{settings}", models.settings("openai", "")));
    for (story, host) in (0..stories).flat_map(|story| hosts.iter().map(move |host| (story, host))) {
        let text: Vec<_> = (0..80).map(|word| format!("word{story}x{word}")).collect();
        let (url, title) = (format!("https://{host}{story}.example/1"), format!("Report number {story}"));
        room.publish(&url, NOON, &title, &format!("{}.", text.join(" ")), "");
    }
    room.crawl().await;
    room
}

async fn release_after(calls: usize, models: &Models, releases: Vec<oneshot::Sender<()>>) {
    tokio::time::timeout(Duration::from_mins(1), models.until_calls(calls)).await.unwrap();
    drop(releases);
}

#[tokio::test]
async fn many_articles_are_with_the_writer_at_once_and_still_no_copy_is_paid_for() {
    let (releases, script) = held_back(20, off_topic);
    let models = Models::start(script).await;
    let room = crowded(&models, "", 20, &["a", "b"]).await;
    let (tally, ()) = tokio::join!(room.summarize(), release_after(20, &models, releases));
    assert_eq!((tally.off_topic, tally.duplicates, models.calls().len()), (20, 20, 20));
    assert_eq!(room.store.tokens_spent_today().await.unwrap(), 20 * TOKENS);
}

#[tokio::test]
async fn estimates_in_flight_do_not_pass_for_a_spent_budget() {
    let models = Models::start((0..12).map(|_| off_topic())).await;
    let room = crowded(&models, &format!("summary.daily_tokens = {}", 16 * TOKENS), 12, &["a"]).await;
    let tally = room.summarize().await;
    assert_eq!((tally.off_topic, tally.halt), (12, None));
}

#[tokio::test]
async fn a_model_that_takes_two_calls_at_a_time_gets_all_the_work_done() {
    let (releases, mut script) = held_back(2, off_topic);
    let (refusals, throttled) = held_back(10, || Answer::Raw(429, &[], String::new()));
    script.extend(throttled);
    script.extend((0..10).map(|_| off_topic()));
    let models = Models::start(script).await;
    let room = crowded(&models, "", 12, &["a"]).await;
    let no_call_while_both_are_busy = async {
        release_after(12, &models, refusals).await;
        tokio::time::sleep(Duration::from_secs(3)).await;
        assert_eq!(models.calls().len(), 12);
        drop(releases);
    };
    let (tally, ()) = tokio::join!(room.summarize(), no_call_while_both_are_busy);
    assert_eq!((tally.off_topic, tally.put_off, tally.halt), (12, 0, None));
}

#[tokio::test]
async fn an_article_that_is_withdrawn_while_it_waits_for_tokens_reaches_no_model() {
    // The budget has room for one call's estimate, and for another once this small answer has replaced it.
    let (releases, script) = held_back(1, || {
        let choice = json!({ "message": { "content": r#"{"on_topic":false}"# } });
        Answer::Raw(200, &[], json!({ "choices": [choice], "usage": { "total_tokens": 20 } }).to_string())
    });
    let models = Models::start(script).await;
    let room = crowded(&models, "summary.daily_tokens = 600", 3, &["a"]).await;
    let withdraw_all = async {
        models.until_calls(1).await;
        for story in 0..2 {
            room.store.add_opt_out(&format!("a{story}.example").parse().unwrap()).await.unwrap();
        }
        room.store_as(Role::OptoutApi).take_down(&"https://a2.example/1".parse().unwrap()).await.unwrap();
        drop(releases);
    };
    let (tally, ()) = tokio::join!(room.summarize(), withdraw_all);
    assert_eq!((models.calls().len(), tally.halt), (1, None));
    assert_eq!(room.store.tokens_spent_today().await.unwrap(), 20);
}

#[tokio::test]
async fn a_pass_that_is_dropped_with_one_call_in_flight_costs_one_estimate() {
    let (_releases, script) = held_back(1, off_topic);
    let models = Models::start(script).await;
    let room = crowded(&models, "", 1, &["a"]).await;
    tokio::select! {
        _ = room.summarize() => panic!("the model has not answered"),
        () = models.until_calls(1) => {}
    }
    assert!((200..700).contains(&room.store.tokens_spent_today().await.unwrap()));
}

#[tokio::test]
async fn a_crash_at_any_write_loses_no_story_and_repeats_one_call_at_most() {
    for writes_left in 0.. {
        // One reply that suits both roles, since a crash decides who is asked next.
        let either = || {
            let (Answer::Text(written), Answer::Text(checked)) = (writes(FAITHFUL), checks(true, FIRST))
            else {
                unreachable!()
            };
            Answer::Text(format!("{},{}", written.trim_end_matches('}'), &checked[1..]))
        };
        let (room, models) = fetched("openai", "", (0..4).map(|_| either())).await;
        room.database.writes_left.store(writes_left, SeqCst);
        if room.summarizer().work(&Default::default()).await.is_ok() {
            return assert!(writes_left > 10);
        }
        room.database.writes_left.store(usize::MAX, SeqCst);
        skip(Duration::from_mins(1)).await;
        room.summarize().await;
        assert_eq!(room.served().await, [FAITHFUL], "after {writes_left} writes");
        assert!(models.calls().len() <= 3 && room.store.count_waiting_articles().await.unwrap() == 0);
    }
}
