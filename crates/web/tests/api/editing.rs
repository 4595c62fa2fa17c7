//! What an editor can do, and what the app learns of it.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use mannerly_testkit::newsroom::{NOON, Newsroom};
use serde_json::{Value, json};

use crate::client::{App, each, id};
use crate::morning::{CHESS, FERRY, MILL, Morning, morning};

/// The changes since `cursor`, which is moved on: each one's kind, and its story's headline now.
async fn follow(room: &Newsroom, cursor: &mut String) -> Vec<String> {
    let mut seen = Vec::new();
    loop {
        let page = room.get(&format!("/v1/stories/changes?limit=7&{cursor}")).await;
        *cursor = format!("cursor={}", page["next_cursor"].as_str().unwrap());
        seen.extend(page["changes"].as_array().unwrap().iter().map(|change| {
            format!(
                "{} {}",
                change["kind"].as_str().unwrap(),
                change["story"]["headline"].as_str().unwrap_or("-")
            )
        }));
        if page["more"] == false {
            return seen;
        }
    }
}

async fn listed(room: &Newsroom, list: &str) -> Value {
    room.get(&format!("/v1/records?list={list}")).await["records"].take()
}

#[tokio::test(start_paused = true)]
async fn the_app_learns_of_each_edit_and_hiding_and_the_record_keeps_what_it_showed() {
    for is_shown in [false, true] {
        let (room, cursor) = (morning("", &[MILL]).await, &mut String::new());
        let story = format!("/v1/stories/{}", id(MILL));
        assert_eq!(follow(&room, cursor).await, ["added Tollvik paper mill to close in March"]);
        if is_shown {
            assert_eq!(room.call("POST", &format!("{story}/shown")).await.status, 200);
        }

        let edit = json!({ "action": "edit", "headline": " Tollvik mill\nto close " });
        assert_eq!(room.edit(MILL, edit.clone()).await.json["changed"], true);
        assert_eq!(room.edit(MILL, edit).await.json["changed"], false);
        assert_eq!(follow(&room, cursor).await, ["edited Tollvik mill to close"]);
        let served = room.get(&story).await;
        assert_eq!([&served["edited"], &served["extract"]], [true, true]);

        room.act(MILL, "hide").await;
        assert_eq!(room.act(MILL, "hide").await["changed"], false);
        assert_eq!(follow(&room, cursor).await, ["hidden -"]);
        assert!(room.headlines("").await.is_empty());
        assert_eq!(room.call("POST", &format!("{story}/shown")).await.status, 410);
        let removal = &room.get("/v1/removals").await["removals"][0];
        assert_eq!([&removal["reason"], &removal["retraction"]], ["taken_down", "hidden"]);
        assert_eq!(listed(&room, "hidden").await[0]["why_not_a_story"], "Ann hid it");
        assert_eq!(room.edit(MILL, json!({ "action": "retry" })).await.status, 409);

        let record = room.act(MILL, "unhide").await["record"].take();
        assert_eq!(follow(&room, cursor).await, ["restored Tollvik mill to close"]);
        assert_eq!(listed(&room, "hidden").await, json!([]));
        assert_eq!(room.get("/v1/removals").await["removals"], json!([]));
        assert_eq!(each(&record["history"], "action"), ["edited", "hidden", "unhidden"]);
        assert_eq!(each(&record["history"], "by"), ["Ann"; 3]);
        assert_eq!(record["history"][0]["served"]["headline"], "Tollvik paper mill to close in March");

        tokio::time::sleep(Duration::from_hours(91 * 24)).await;
        room.scheduler().sweep().await.unwrap();
        assert_eq!(room.headlines("").await.len(), usize::from(is_shown));
        assert_eq!(room.has_on_disk("Tollvik mill to close"), is_shown);
    }
}

#[tokio::test(start_paused = true)]
async fn an_editor_sees_the_faults_first_and_can_never_pass_the_word_limit() {
    let room = morning("summary.max_words = 20", &[MILL]).await;
    let write =
        |summary: &str, accept: &Value| json!({ "action": "edit", "summary": summary, "accept": accept });
    let wrong = "The mill will close, and 950 workers will lose their jobs.";
    let shown = room.edit(MILL, write(wrong, &Value::Null)).await;
    assert_eq!(shown.status, 409);
    assert!(shown.json["objections"].to_string().contains("950"), "{}", shown.text);
    let accept = &shown.json["objections"]["accept"];

    assert_eq!(room.edit(MILL, write(&wrong.replace("950", "951"), accept)).await.status, 409);
    for over in ["the mill ".repeat(11), "the-mill-".repeat(60), "<b>The mill</b>".to_owned(), " ".to_owned()]
    {
        assert_eq!(room.edit(MILL, write(&over, accept)).await.status, 422, "{over}");
    }
    assert!(!room.get("/v1/stories").await.to_string().contains("95"));

    let draft = room.edit(MILL, write(wrong, accept)).await.json["record"]["drafts"][1].take();
    assert_eq!([&draft["summary"], &draft["approved_by"]], [wrong, "Ann"]);
    assert!(format!("{} {}", draft["faults"], draft["doubts"]).contains("950"));
}

#[tokio::test(start_paused = true)]
async fn a_held_draft_is_approved_with_its_faults_in_view() {
    let room = Newsroom::new("");
    room.fetch(NOON, &[MILL]).await;
    let record = room.records().await.remove(0);
    let mut review = record.review.unwrap();
    assert_eq!(room.edit(MILL, json!({ "action": "approve" })).await.status, 409);
    let unsupported = r#"the checker found no support for "The mill will close in March.""#;
    let (headline, summary) = ("Mill to close".into(), "The mill will close in March.".into());
    review.drafts.push(mannerly_crawl::Draft::new(headline, summary, Some("pen".into()), room.store.now()));
    review.drafts[0].faults.push(unsupported.into());
    review.standing = mannerly_crawl::ReviewStanding::Held;
    room.store.save_review(&record.id, &review).await.unwrap();

    let objections = room.edit(MILL, json!({ "action": "approve" })).await.json["objections"].take();
    assert_eq!(objections["faults"], json!([unsupported]));
    let headline_only =
        room.edit(MILL, json!({ "action": "edit", "headline": "The mill is to close" })).await;
    assert_eq!(headline_only.json["objections"]["faults"], objections["faults"]);
    room.edit(MILL, json!({ "action": "approve", "accept": objections["accept"] })).await;
    assert_eq!(room.headlines("").await, ["Mill to close"]);
    assert_eq!(listed(&room, "held").await, json!([]));
    assert_eq!(room.get("/v1/editions/latest").await["total_events"], 1);
}

#[tokio::test(start_paused = true)]
async fn no_edit_brings_back_a_hidden_story_or_undoes_one_that_the_editor_has_not_seen() {
    let room = morning("", &[MILL]).await;
    let seen = room.act(MILL, "hide").await["record"]["revision"].take();
    let edit = |headline: &str| json!({ "action": "edit", "headline": headline, "revision": seen });
    for is_changed in [true, false] {
        assert_eq!(room.edit(MILL, edit("The mill will close")).await.json["changed"], is_changed);
    }
    assert_eq!(room.edit(MILL, json!({ "action": "approve" })).await.status, 409);
    assert!(room.headlines("").await.is_empty());

    assert!(room.edit(MILL, edit("The mill must close")).await.text.contains("since you read it"));
    room.act(MILL, "unhide").await;
    assert_eq!(room.headlines("").await, ["The mill will close"]);
}

#[tokio::test(start_paused = true)]
async fn an_editor_files_a_story_under_another_topic() {
    let room = morning("summary.topics = { Work = ['mill'], Games = ['chess'] }", &[MILL]).await;
    let file = |topic| room.edit(MILL, json!({ "action": "edit", "topic": topic }));
    assert!(file("sport").await.text.contains("Games"));
    assert_eq!(file("games").await.json["record"]["topics"], json!(["Games"]));
    assert_eq!([room.headlines("topic=work").await.len(), room.headlines("topic=games").await.len()], [0, 1]);
}

#[tokio::test(start_paused = true)]
async fn off_topic_articles_are_run_again_after_the_topic_changes() {
    let mut room = morning("summary.keywords = ['chess']", &[MILL, CHESS, FERRY]).await;
    assert!(
        each(&listed(&room, "off_topic").await, "why_not_a_story")[0].starts_with("it is off the topic: ")
    );
    room.policy = mannerly_testkit::newsroom::policy("summary.keywords = ['chess', 'mill']");
    let retried = room.post("/v1/records/retry", r#"{"list": "off_topic", "by": "Ann"}"#).await.json;
    assert_eq!(retried, json!({ "retried": 2, "next_cursor": null }));
    assert_eq!(listed(&room, "waiting").await.as_array().unwrap().len(), 2);

    room.summarize().await;
    assert_eq!(each(&listed(&room, "off_topic").await, "url"), [FERRY]);
    assert_eq!(room.get("/v1/editions/latest").await["total_events"], 2);
}

#[tokio::test(start_paused = true)]
async fn a_retried_story_leaves_the_app_until_it_has_a_new_summary() {
    let (room, cursor) = (morning("", &[CHESS]).await, &mut "cursor=now".to_owned());
    follow(&room, cursor).await;
    room.act(CHESS, "retry").await;
    assert_eq!(follow(&room, cursor).await, ["hidden -"]);
    room.summarize().await;
    assert_eq!(follow(&room, cursor).await, ["restored Schoolgirl wins the county chess final"]);
}

#[tokio::test(start_paused = true)]
async fn a_cursor_gives_every_change_once_or_says_that_it_is_too_old() {
    let (room, cursor) = (morning("keep.unshown = '200d'", &[CHESS]).await, &mut String::new());
    follow(&room, cursor).await;
    let early = cursor.clone();
    for _ in 0..15 {
        room.act(CHESS, "hide").await;
        room.act(CHESS, "unhide").await;
    }
    let kinds: Vec<_> = follow(&room, cursor).await.iter().map(|change| change[..5].to_owned()).collect();
    assert_eq!(kinds, ["hidde", "resto"].repeat(15));

    tokio::time::sleep(Duration::from_hours(91 * 24)).await;
    assert_eq!(room.call("GET", &format!("/v1/stories/changes?{early}")).await.status, 410);
    room.act(CHESS, "hide").await;
    assert_eq!(follow(&room, cursor).await, ["hidden -"]);
}

#[tokio::test(start_paused = true)]
async fn whatever_write_a_hiding_dies_at_the_app_learns_of_it_if_it_took_effect() {
    for writes in 0.. {
        let (room, cursor) = (morning("", &[CHESS]).await, &mut String::new());
        follow(&room, cursor).await;
        room.database.writes_left.store(writes, SeqCst);
        let status = room.edit(CHESS, json!({ "action": "hide" })).await.status;
        room.database.writes_left.store(usize::MAX, SeqCst);
        room.summarize().await;
        let is_hidden = room.headlines("").await.is_empty();
        assert_eq!(follow(&room, cursor).await.contains(&"hidden -".to_owned()), is_hidden, "{writes}");
        assert_eq!(listed(&room, "hidden").await != json!([]), is_hidden, "{writes}");
        if status == 200 {
            return assert!(is_hidden && writes > 4);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_wish_that_makes_no_sense_is_told_why() {
    let room = morning("", &[CHESS]).await;
    let path = format!("/v1/records/{}/edits", id(CHESS));
    for (body, status, cause) in [
        (json!({ "action": "hide" }), 400, "`by`"),
        (json!({ "action": "hide", "by": " " }), 400, "editor's name"),
        (json!({ "action": "edit", "by": "Ann" }), 400, "needs a headline, a summary"),
        (json!({ "action": "hide", "by": "Ann", "summary": "x" }), 400, "take neither"),
        (json!({ "action": "merge", "by": "Ann", "with": id(MILL) }), 404, "to merge it with"),
    ] {
        let answer = room.post(&path, &body.to_string()).await;
        assert!(answer.status == status && answer.text.contains(cause), "{body}: {}", answer.text);
    }
}
