//! Grouping different outlets' accounts of one event.

mod accounts;

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use mannerly_crawl::items::{Condition, Item, Items, Range, Table};
use mannerly_crawl::{ArticleId, ArticleRecord, ReviewStanding};
use mannerly_news::{Action, Articles, Effect, EventId, Events};
use mannerly_summary::{Edit, EditorsDesk, Halt};
use mannerly_testkit::models::{Answer, Models};
use mannerly_testkit::newsroom::{NOON, Newsroom, policy};
use mannerly_testkit::roles::Role;
use proptest::prelude::*;

use self::accounts::*;
use crate::Summaries;

const DAY: Duration = Duration::from_hours(24);

/// Each name is an outlet of its own.
fn url(name: &str) -> String {
    format!("https://{name}.example/story")
}

fn id(name: &str) -> ArticleId {
    ArticleId::of(&url(name).parse().unwrap())
}

fn publish(room: &Newsroom, accounts: &[Account]) {
    for (name, title, text) in accounts {
        room.publish(&url(name), NOON, title, text, "");
    }
}

/// One run, with a summarizer that has to read all that it knows from the store.
async fn arrive(room: &Newsroom, accounts: &[Account]) {
    publish(room, accounts);
    room.crawl().await;
    room.summarize().await;
}

fn copy((_, title, text): Account, name: &'static str) -> Account {
    (name, title, text)
}

/// The outlets of each event, as in `"a b, c"`. Every article must have an event.
async fn groups(room: &Newsroom) -> String {
    let mut events = BTreeMap::<EventId, Vec<String>>::new();
    for record in room.records().await {
        let outlet = record.article.url.host_str().unwrap().replace(".example", "");
        events.entry(record.event().expect(&outlet).clone()).or_default().push(outlet);
    }
    events.values_mut().for_each(|outlets| outlets.sort());
    let mut events: Vec<_> = events.values().map(|outlets| outlets.join(" ")).collect();
    events.sort();
    events.join(", ")
}

async fn record(room: &Newsroom, name: &str) -> ArticleRecord {
    Articles::new(&room.store).record(&id(name), None).await.unwrap().unwrap()
}

async fn event(room: &Newsroom, name: &str) -> EventId {
    record(room, name).await.event().unwrap().clone()
}

async fn stored(room: &Newsroom, partition: &str) -> Vec<Item> {
    room.database.range(&Range::new(Table::Work, partition, "", 100)).await.unwrap()
}

/// How many signatures the database holds, and how many entries under `event`.
async fn kept(room: &Newsroom, event: &EventId) -> (usize, usize) {
    (stored(room, "event-signatures").await.len(), stored(room, &format!("event#{event}")).await.len())
}

async fn edit(room: &Newsroom, name: &str, edit: Edit) {
    let store = room.store_as(Role::DataApi);
    EditorsDesk::new(&store, &room.policy, "Ann").unwrap().apply(&id(name), &edit).await.unwrap();
}

/// Articles that have no word in common, on ten sites.
fn publish_strangers(room: &Newsroom, numbers: std::ops::Range<usize>) {
    for number in numbers {
        let words = |count| (0..count).map(|word| format!("k{number}x{word}")).collect::<Vec<_>>().join(" ");
        let url = format!("https://site{}.example/{number}", number % 10);
        room.publish(&url, NOON, &words(5), &format!("{}.", words(60)), "");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 8,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_events_are_the_same_in_any_order_of_arrival(
        accounts in Just(vec![MILL_1, MILL_2, MILL_3, FERRY_1, FERRY_2, BAKERY, copy(MILL_2, "wire")]).prop_shuffle(),
        in_a_run in 1..5_usize,
    ) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().start_paused(true).build();
        let found = runtime.unwrap().block_on(async {
            let room = Newsroom::new("");
            for some in accounts.chunks(in_a_run) {
                arrive(&room, some).await;
            }
            groups(&room).await
        });
        prop_assert_eq!(found, "bakery, ferry1 ferry2, mill1 mill2 mill3 wire");
    }
}

#[tokio::test(start_paused = true)]
async fn accounts_are_grouped_in_other_languages_and_without_spaces() {
    let room = Newsroom::new("");
    arrive(&room, &OTHER_LANGUAGES).await;
    assert_eq!(groups(&room).await, "no1 no2, no3, zh1 zh2, zh3");
}

#[tokio::test(start_paused = true)]
async fn a_later_account_joins_two_events_that_it_shows_to_be_one() {
    let room = Newsroom::new("");
    arrive(&room, &[FIRE_AS_SEEN, FIRE_AS_COUNTED]).await;
    assert_eq!(groups(&room).await, "counted, seen");
    arrive(&room, &[FIRE_IN_FULL]).await;
    assert_eq!(groups(&room).await, "counted full seen");
    assert_eq!(Events::new(&room.store).members(&event(&room, "full").await).await.unwrap().len(), 3);
}

#[tokio::test(start_paused = true)]
async fn the_same_subject_is_not_enough() {
    let report = |rise, close, deals| {
        format!(
            "The Tollvik exchange rose {rise} points today and closed at {close}, after {deals} deals. Shipping \
             and timber shares led the trading, while banks and insurers hardly moved. Brokers said that buyers \
             were waiting for the central bank, and that the krone held steady against the euro."
        )
    };
    let (monday, tuesday, title) =
        (report(12, 840, 3100), report(31, 871, 2750), "Tollvik exchange closes higher");
    for (why, (title, text), (other, published, other_title, other_text)) in [
        ("days apart", (MILL_1.1, MILL_1.2), (url("b"), "2026-03-07T12:00:00Z", MILL_2.1, MILL_2.2)),
        ("one site", (MILL_1.1, MILL_1.2), (url("a") + "2", NOON, MILL_2.1, MILL_2.2)),
        ("a daily report", (title, &*monday), (url("b"), "2026-03-09T20:00:00Z", title, &*tuesday)),
    ] {
        let room = Newsroom::new("");
        room.publish(&url("a"), NOON, title, text, "");
        room.publish(&other, published, other_title, other_text, "");
        arrive(&room, &[]).await;
        assert_eq!(groups(&room).await.split(", ").count(), 2, "{why}");
    }
}

#[tokio::test]
async fn every_article_has_its_event_though_the_models_are_down_or_resting() {
    let models = Models::start([Answer::Raw(401, &[], String::new())]).await;
    let room = Newsroom::new(&models.settings("openai", ""));
    publish(&room, &[MILL_1, MILL_2, copy(MILL_1, "wire"), FERRY_1, FERRY_2, BAKERY]);
    room.crawl().await;
    assert_eq!(room.summarize().await.halt, Some(Halt::ModelsDown));
    assert_eq!(groups(&room).await, "bakery, ferry1 ferry2, mill1 mill2 wire");

    // As under `serve`, the summarizer meets the outage while the run is under way.
    publish(&room, &[MILL_3]);
    room.scheduler().start_or_join().await.unwrap();
    models.then([Answer::Raw(401, &[], String::new())]);
    assert_eq!(room.summarize().await.halt, Some(Halt::ModelsDown));
    assert_eq!(room.summarize().await.halt, Some(Halt::Resting));
    room.crawl().await;
    models.then([Answer::Raw(401, &[], String::new())]);
    room.summarize().await;
    assert_eq!(groups(&room).await, "bakery, ferry1 ferry2, mill1 mill2 mill3 wire");
    assert!(room.served().await.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_summarizer_that_stays_up_learns_what_another_has_grouped() {
    let room = Newsroom::new("");
    let (warm, stop) = (room.summarizer(), Default::default());
    publish(&room, &[BAKERY]);
    room.crawl().await;
    warm.work(&stop).await.unwrap();
    arrive(&room, &[MILL_1, FERRY_1]).await;
    publish(&room, &[MILL_2, copy(FERRY_1, "wire")]);
    room.crawl().await;
    assert_eq!(warm.work(&stop).await.unwrap().duplicates, 1);
    assert_eq!(groups(&room).await, "bakery, ferry1 wire, mill1 mill2");
}

#[tokio::test(start_paused = true)]
async fn a_split_takes_the_copies_along_and_outlasts_new_accounts_and_a_retry() {
    let room = Newsroom::new("");
    arrive(&room, &[MILL_1, MILL_2]).await;
    arrive(&room, &[copy(MILL_2, "wire")]).await;
    let left = event(&room, "mill1").await;
    edit(&room, "mill2", Edit::Split).await;
    assert_eq!(groups(&room).await, "mill1, mill2 wire");
    assert_eq!(Events::new(&room.store).members(&left).await.unwrap(), [id("mill1")]);

    // The third account is close to both.
    edit(&room, "mill2", Edit::Retry).await;
    arrive(&room, &[MILL_3, copy(MILL_2, "wire2")]).await;
    let found = groups(&room).await;
    assert!(["mill1 mill3, mill2 wire wire2", "mill1, mill2 mill3 wire wire2"].contains(&&*found), "{found}");

    edit(&room, "mill1", Edit::Merge(id("wire"))).await;
    assert_eq!(groups(&room).await, "mill1 mill2 mill3 wire wire2");
}

#[tokio::test(start_paused = true)]
async fn new_accounts_of_either_half_follow_a_merge() {
    let room = Newsroom::new("");
    arrive(&room, &[MILL_1, MILL_2, FERRY_1, BAKERY]).await;
    edit(&room, "ferry1", Edit::Merge(id("mill1"))).await;
    edit(&room, "ferry1", Edit::Retry).await;
    edit(&room, "bakery", Edit::Merge(id("mill2"))).await;
    arrive(&room, &[FERRY_2, MILL_3, copy(BAKERY, "wire")]).await;
    assert_eq!(groups(&room).await, "bakery ferry1 ferry2 mill1 mill2 mill3 wire");
}

#[tokio::test(start_paused = true)]
async fn a_takedown_deletes_what_was_kept_for_grouping() {
    let room = Newsroom::new("");
    arrive(&room, &[MILL_1, MILL_2]).await;
    arrive(&room, &[copy(MILL_2, "wire")]).await;
    let mill = event(&room, "mill1").await;
    assert_eq!(kept(&room, &mill).await, (2, 3));
    for (name, role, left) in [("wire", Role::DataApi, 2), ("mill1", Role::OptoutApi, 1)] {
        assert!(Articles::new(&room.store_as(role)).take_down_by_id(&id(name)).await.unwrap());
        assert_eq!(kept(&room, &mill).await, (left, left), "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_article_that_was_taken_down_draws_no_other_though_a_summarizer_remembers_it() {
    let room = Newsroom::new("");
    let (warm, stop) = (room.summarizer(), Default::default());
    publish(&room, &[MILL_1]);
    room.crawl().await;
    warm.work(&stop).await.unwrap();
    let gone = event(&room, "mill1").await;
    Articles::new(&room.store).take_down_by_id(&id("mill1")).await.unwrap();
    publish(&room, &[MILL_2, copy(MILL_1, "wire")]);
    room.crawl().await;
    assert_eq!(warm.work(&stop).await.unwrap().stories, 2);
    assert_eq!(groups(&room).await, "mill2 wire");
    assert_ne!(event(&room, "wire").await, gone);
}

#[tokio::test(start_paused = true)]
async fn what_is_kept_for_grouping_expires_with_the_text() {
    let mut room = Newsroom::new("keep.unshown = '2d'");
    arrive(&room, &[MILL_1, MILL_2]).await;
    let mill = event(&room, "mill1").await;
    for left in [(2, 2), (0, 0)] {
        tokio::time::sleep(DAY).await;
        room.scheduler().sweep().await.unwrap();
        assert_eq!(kept(&room, &mill).await, left);
        tokio::time::sleep(Duration::from_secs(5)).await;
    }

    room.policy = policy("");
    arrive(&room, &[FERRY_1, FERRY_2]).await;
    let ferry = event(&room, "ferry1").await;
    tokio::time::sleep(8 * DAY).await;
    room.scheduler().sweep().await.unwrap();
    assert_eq!(kept(&room, &ferry).await, (0, 2), "a signature is of no use after a week");
    assert!(stored(&room, "event-journal").await.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_shorter_keep_also_shortens_what_is_kept_for_grouping() {
    let mut room = Newsroom::new("");
    arrive(&room, &[MILL_1, MILL_2]).await;
    let mill = event(&room, "mill1").await;
    room.policy = policy("keep.unshown = '1d'");
    tokio::time::sleep(2 * DAY).await;
    assert_eq!(room.scheduler().sweep().await.unwrap(), 2);
    assert_eq!(kept(&room, &mill).await, (0, 0));
}

#[tokio::test(start_paused = true)]
async fn the_stories_of_a_release_without_events_are_found_by_their_copies_and_accounts() {
    let room = Newsroom::new("");
    publish(&room, &[MILL_1, FERRY_1]);
    room.crawl().await;
    for record in room.records().await {
        let (mut review, title) = (record.review.unwrap(), record.article.title.unwrap());
        review.drafts.push(mannerly_crawl::Draft::new(title.clone(), title, None, room.store.now()));
        review.standing = ReviewStanding::Story;
        Articles::new(&room.store).save_review(&record.id, &review).await.unwrap();
    }
    let old = record(&room, "ferry1").await;
    assert_eq!(old.event(), None);
    arrive(&room, &[MILL_2, copy(FERRY_1, "wire")]).await;
    assert_eq!(groups(&room).await, "ferry1 wire, mill1 mill2");
    assert_eq!(record(&room, "wire").await.standing(), Some(&ReviewStanding::DuplicateOf(id("ferry1"))));
    assert_eq!(old.event_or_own(), Some(event(&room, "wire").await));
}

#[tokio::test(start_paused = true)]
async fn a_damaged_signature_stops_nothing() {
    let room = Newsroom::new("");
    arrive(&room, &[MILL_1, FERRY_1, BAKERY]).await;
    for mut item in stored(&room, "event-signatures").await {
        let mut body: serde_json::Value = serde_json::from_str(&item.body).unwrap();
        body["signature"] = body["signature"].as_str().unwrap()[..100].into();
        if item.key.sort.ends_with(&id("bakery").to_string()) {
            item.body = "{".to_owned();
        } else if item.key.sort.ends_with(&id("ferry1").to_string()) {
            item.body = body.to_string();
        }
        room.database.put(&item, Condition::Always).await.unwrap();
    }
    arrive(&room, &[MILL_2, FERRY_2]).await;
    assert_eq!(groups(&room).await, "bakery, ferry1, ferry2, mill1 mill2");
}

#[tokio::test(start_paused = true)]
async fn whatever_write_the_summarizer_dies_at_the_next_one_finds_the_same_events() {
    for writes in 0.. {
        let room = Newsroom::new("");
        arrive(&room, &[FIRE_AS_SEEN, FIRE_AS_COUNTED]).await;
        publish(&room, &[FIRE_IN_FULL, copy(FIRE_IN_FULL, "wire")]);
        room.crawl().await;
        room.database.writes_left.store(writes, SeqCst);
        let has_survived = room.summarizer().work(&Default::default()).await.is_ok();
        room.database.writes_left.store(usize::MAX, SeqCst);
        tokio::time::sleep(Duration::from_secs(60)).await;
        room.summarize().await;
        assert_eq!(groups(&room).await, "counted full seen wire", "{writes}");
        let members = Events::new(&room.store).members(&event(&room, "full").await).await.unwrap();
        assert_eq!((members.len(), room.served().await.len()), (4, 3), "{writes}");
        if has_survived {
            return assert!(writes > 10);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn an_article_takes_no_more_reads_among_many_than_among_few() {
    let mut reads = Vec::new();
    for crowd in [10, 100] {
        let room = Newsroom::new("");
        let (warm, stop) = (room.summarizer(), Default::default());
        publish_strangers(&room, 0..crowd);
        for account in [MILL_1, MILL_2] {
            publish(&room, &[account]);
            room.crawl().await;
            room.database.reads.store(0, SeqCst);
            warm.work(&stop).await.unwrap();
        }
        reads.push(room.database.reads.load(SeqCst));
        assert_eq!(event(&room, "mill1").await, event(&room, "mill2").await);
    }
    assert!(reads[1] <= reads[0] + 5, "{reads:?}");
}

#[tokio::test(start_paused = true)]
async fn like_happenings_to_others_are_other_events() {
    let room = Newsroom::new("");
    let accounts = [
        (
            "derby",
            "Tollvik beat Skarholm in the county league",
            "A late goal let Tollvik beat Skarholm in the county league on Sunday, and lifts them to second in the table.\n\
             Their coach praised the spirit of his side, and the crowd sang until dark.",
        ),
        (
            "other",
            "Nordnes beat Havsula in the county league",
            "Two early goals let Nordnes beat Havsula in the county league on Sunday. They stay top of the table.\n\
             The coach called it the best display that his side had given this season.",
        ),
    ];
    arrive(&room, &accounts).await;
    assert_eq!(groups(&room).await, "derby, other");
}

#[tokio::test(start_paused = true)]
async fn a_text_that_says_the_opposite_is_no_copy() {
    let (room, (_, title, text)) = (Newsroom::new(""), MILL_1);
    arrive(&room, &[MILL_1]).await;
    room.publish(&url("denial"), NOON, title, &text.replace("will close", "will not close"), "");
    arrive(&room, &[]).await;
    assert_eq!(record(&room, "denial").await.standing(), Some(&ReviewStanding::Story));
}

#[tokio::test(start_paused = true)]
async fn a_correction_is_no_copy_of_another_outlets_uncorrected_text() {
    let (room, (_, title, text)) = (Newsroom::new(""), MILL_1);
    arrive(&room, &[MILL_1]).await;
    arrive(&room, &[copy(MILL_1, "wire")]).await;
    room.publish(&url("corrected"), NOON, title, &text.replace("March", "May"), "");
    room.crawl().await;
    let follow = |_: &ArticleRecord, review: &mut mannerly_crawl::Review| {
        review.replaces = Some(id("wire"));
        Ok::<_, ()>(Effect::Changed)
    };
    Articles::new(&room.store)
        .amend(&id("corrected"), None, (Action::Retried, None), follow)
        .await
        .unwrap()
        .unwrap();
    room.summarize().await;
    assert_eq!(record(&room, "corrected").await.standing(), Some(&ReviewStanding::Story));
}
