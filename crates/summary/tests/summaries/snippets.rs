//! A publisher's max-snippet.

use mannerly_crawl::ReviewStanding;
use mannerly_testkit::models::{FAITHFUL, FIRST, Models, TEXT, TITLE, checks, writes};
use mannerly_testkit::newsroom::{NOON, Newsroom};

use crate::{Summaries, URL};

async fn summarized(settings: &str, max_snippet: usize) -> Newsroom {
    let room = Newsroom::new(&format!("signals.snippets = true\n{settings}"));
    room.publish(URL, NOON, TITLE, TEXT, &format!("<meta name=robots content='max-snippet:{max_snippet}'>"));
    room.crawl().await;
    room.summarize().await;
    room
}

#[tokio::test(start_paused = true)]
async fn an_extract_fits_or_there_is_none() {
    assert_eq!(summarized("", FIRST.len()).await.served().await, [FIRST]);
    let review = summarized("", FIRST.len() - 1).await.review().await;
    assert_eq!(review.standing, ReviewStanding::Held);
    assert!(review.reason.unwrap().contains("max-snippet of 71 characters"));
}

#[tokio::test]
async fn a_model_is_given_no_more_than_the_limit_and_may_write_no_more() {
    let long = format!("{FAITHFUL} {FIRST}");
    let models = Models::start([writes(&long), writes(FAITHFUL), checks(true, FIRST)]).await;
    let room = summarized(&models.settings("openai", ""), 100).await;
    assert_eq!(room.served().await, [FAITHFUL]);
    let asked: Vec<String> = models.calls().iter().map(|call| call.body.to_string()).collect();
    assert!(
        asked[0].contains("60 words and 100 characters") && asked[1].contains("the publisher allows 100")
    );
    assert!(asked.iter().all(|body| body.contains(FIRST) && !body.contains("About 410")));
}

#[tokio::test]
async fn no_model_is_paid_when_not_one_sentence_fits() {
    let models = Models::start([]).await;
    let room = summarized(&models.settings("openai", ""), 20).await;
    assert_eq!((room.review().await.standing, models.calls().len()), (ReviewStanding::Held, 0));
}
