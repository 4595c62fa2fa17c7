//! Extracts, keywords and copies.

use mannerly_crawl::ReviewStanding;
use mannerly_testkit::models::{FIRST, TEXT, TITLE};
use mannerly_testkit::newsroom::{NOON, Newsroom};

use crate::{Summaries, URL};

#[tokio::test(start_paused = true)]
async fn whole_sentences_make_an_extract_and_keywords_decide_the_topic() {
    let room = Newsroom::new("summary = { max_words = 20, keywords = ['free plan', 'pricing'] }");
    room.publish(URL, NOON, TITLE, TEXT, "");
    room.publish(
        "https://other.example/a",
        NOON,
        "Rain is on its way",
        &"It will rain all week in the north. ".repeat(9),
        "",
    );
    room.crawl().await;
    let tally = room.summarize().await;
    assert_eq!((tally.stories, tally.off_topic, room.served().await), (1, 1, vec![FIRST.to_owned()]));
    let records = room.records().await;
    let draft = records.iter().find_map(|record| record.summary()).unwrap();
    assert!(draft.is_extract() && draft.headline == TITLE);
}

#[tokio::test(start_paused = true)]
async fn a_copy_is_told_from_a_story_that_only_looks_alike() {
    let credited =
        format!("{TEXT}\nThis report comes from the Northern Wire and is printed with its permission.");
    let next_report = TEXT.replace("30 June", "2 July").replace("410,000", "380,000");
    for (url, published, title, text, is_copy) in [
        ("https://wire.example/1", NOON, TITLE, &*credited, true),
        ("https://wire.example/1", NOON, "Free notes are over", &credited, true),
        ("https://ledger.example/tech/brindle", NOON, TITLE, TEXT, true),
        ("https://ledger.example/again", NOON, TITLE, &next_report, false),
        ("https://ledger.example/again", "2026-02-10T12:00:00Z", TITLE, TEXT, false),
        (
            "https://wire.example/1",
            NOON,
            TITLE,
            &"Another reporter has other words for it all. ".repeat(8),
            false,
        ),
    ] {
        let room = Newsroom::new("");
        room.publish(URL, NOON, TITLE, TEXT, "");
        room.crawl().await;
        room.summarize().await;
        room.publish(url, published, title, text, "");
        room.crawl().await;
        room.summarize().await;
        let records = room.records().await;
        let expected =
            if is_copy { ReviewStanding::DuplicateOf(records[0].id.clone()) } else { ReviewStanding::Story };
        assert_eq!(records[1].standing(), Some(&expected), "{url} {title} {text}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_stub_that_gave_no_story_does_not_hide_the_full_report() {
    let room = Newsroom::new("summary.keywords = ['pricing']");
    room.publish(URL, NOON, TITLE, TEXT, "");
    room.crawl().await;
    assert_eq!(room.summarize().await.off_topic, 1);
    let full = format!("{TEXT}\n{}", "The company is changing its pricing after a long review. ".repeat(3));
    room.publish("https://ledger.example/brindle-in-full", NOON, TITLE, &full, "");
    room.crawl().await;
    assert_eq!(room.summarize().await.stories, 1);
}

#[tokio::test(start_paused = true)]
async fn a_report_is_served_without_its_dateline_and_a_fact_check_without_its_false_claim() {
    let room = Newsroom::new("summary.max_words = 20");
    room.publish(URL, NOON, TITLE, &format!("OSLO (Reuters) - {TEXT}"), "");
    let check = "“The island ferry will close for good in May,” says a post that thousands have shared.\n\
        That is false. Boats will sail to the islands all year. The timetable has been the same since the war, \
        and the harbour board has just ordered a second boat for the summer crowds.";
    room.publish("https://checks.example/ferry", NOON, "What about the ferry?", check, "");
    room.crawl().await;
    room.summarize().await;
    let mut served = room.served().await;
    served.sort();
    assert_eq!(served, ["Boats will sail to the islands all year.", FIRST]);
}
