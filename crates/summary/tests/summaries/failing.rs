//! An article on which a model always fails, and a model that fails on every article.

use mannerly_crawl::ReviewStanding;
use mannerly_testkit::models::{Answer, FAITHFUL, FIRST, Models, TEXT, TITLE, checks, says, writes};
use mannerly_testkit::newsroom::{NOON, Newsroom};
use serde_json::json;

use crate::{Summaries, URL, fetched};

fn status(code: u16) -> Answer {
    Answer::Raw(code, &[], String::new())
}

#[tokio::test]
async fn an_article_is_held_after_three_runs_that_failed_on_it_and_outages_do_not_count() {
    let (room, models) = fetched("openai", "", [writes(FAITHFUL)]).await;
    let nonsense = || (0..3).map(|_| Answer::Text("Gladly!".to_owned())).collect();
    let runs: [(Vec<Answer>, u32); 5] = [
        (vec![status(400)], 1),
        (vec![status(401)], 1),
        (nonsense(), 2),
        (vec![status(503), status(429), status(500)], 2),
        (vec![status(413)], 3),
    ];
    for (answers, failed_runs) in runs {
        models.then(answers);
        assert_eq!(room.summarize().await.held, u64::from(failed_runs == 3));
        room.summarize().await;
        assert_eq!(room.review().await.failed_runs, Some(failed_runs));
        room.crawl().await;
    }
    models.then([checks(true, FIRST)]);
    room.summarize().await;
    assert_eq!((models.calls().len(), room.served().await.len()), (10, 0));
    let held = room.store.held_summaries(5, None, None).await.unwrap().records.remove(0);
    assert_eq!(
        held.review.unwrap().reason.unwrap(),
        "it failed in 3 runs, and is tried no more; the last time, the checker eye: it refused the request (HTTP 413)"
    );
}

#[tokio::test]
async fn a_time_out_counts_only_if_the_model_has_just_answered() {
    let silence = || {
        let (hold, released) = tokio::sync::oneshot::channel();
        (hold, Answer::After(released, Box::new(status(500))))
    };
    let (_holds, silences): (Vec<_>, Vec<_>) = (0..6).map(|_| silence()).unzip();
    let script = [writes("Brindle closes on 31 June.")].into_iter().chain(silences);
    let (room, _) = fetched("openai", ", timeout = '1s'", script).await;
    for _ in 0..2 {
        assert_eq!((room.summarize().await.put_off, room.review().await.failed_runs), (1, Some(1)));
        room.crawl().await;
    }
}

#[tokio::test]
async fn a_server_error_counts_only_if_the_model_answers_for_another_article() {
    let models = Models::answering(|call| match call.user().contains("Brindle") {
        true => status(500),
        false => says(&json!({ "on_topic": false })),
    })
    .await;
    let room = Newsroom::new(&models.settings("openai", ""));
    room.publish(URL, NOON, TITLE, TEXT, "");
    room.crawl().await;
    room.summarize().await;
    assert_eq!(room.review().await.failed_runs, None);

    room.publish("https://other.example/a", NOON, "Rain", &"It will rain all week. ".repeat(90), "");
    room.crawl().await;
    let tally = room.summarize().await;
    assert_eq!((tally.off_topic, tally.put_off, room.review().await.failed_runs), (1, 1, Some(1)));
}

#[tokio::test]
async fn a_budget_that_is_too_small_holds_nothing() {
    let models = Models::start([]).await;
    let room = Newsroom::new(&format!("{}summary.daily_tokens = 0", models.settings("openai", "")));
    room.publish(URL, NOON, TITLE, TEXT, "");
    for _ in 0..4 {
        room.crawl().await;
        assert_eq!(room.summarize().await.put_off, 1);
    }
    let review = room.review().await;
    assert_eq!((review.standing, review.failed_runs), (ReviewStanding::Waiting, None));
}
