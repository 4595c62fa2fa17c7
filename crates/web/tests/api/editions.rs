//! Each run's edition, over several runs and an editor's work.

use std::time::Duration;

use mannerly_testkit::newsroom::{NOON, Newsroom};
use serde_json::{Value, json};

use crate::client::{App, each, id};
use crate::morning::{CHESS, FERRY, MILL, MILL_TOO, Morning, morning};

/// Each event's story, followed by the other outlets' accounts.
async fn events(room: &Newsroom, edition: &str) -> Vec<Vec<String>> {
    let accounts = |event: &Value| {
        [vec![event["story"]["url"].as_str().unwrap().to_owned()], each(&event["also"], "url")].concat()
    };
    room.get(&format!("/v1/editions/{edition}")).await["events"]
        .as_array()
        .unwrap()
        .iter()
        .map(accounts)
        .collect()
}

async fn three_events() -> Newsroom {
    let room = Newsroom::new("");
    room.fetch("2026-03-10T07:00:00Z", &[MILL]).await;
    room.fetch("2026-03-10T06:00:00Z", &[MILL_TOO]).await;
    room.fetch("2026-03-10T11:00:00Z", &[CHESS]).await;
    room.fetch("2026-03-09T12:00:00Z", &[FERRY]).await;
    assert_eq!(room.get("/v1/editions").await["editions"], json!([]));
    room.summarize().await;
    room
}

#[tokio::test(start_paused = true)]
async fn an_edition_has_one_story_for_each_event_in_an_order_that_is_explained() {
    let room = three_events().await;
    assert_eq!(events(&room, "latest").await, [&[MILL, MILL_TOO][..], &[CHESS], &[FERRY]]);
    let edition = room.get("/v1/editions").await["editions"][0].take();
    assert_eq!((&edition["number"], &edition["waiting"]), (&json!(4), &json!(0)));
    assert_eq!(
        edition["events"][0]["rank"]["explanation"],
        "2.00 for 2 outlets × 0.87 for an age of 5.0 h × 1 for its source = 1.73"
    );
    assert_eq!(edition["events"][2]["rank"]["score"], 0.5);
    assert_eq!(edition["events"][0]["story"]["authors"], json!(["Kari Lund"]));

    assert_eq!(events(&room, "4?language=nb-NO").await, [[FERRY]]);
    assert_eq!(room.headlines("language=NO").await, ["Fergen får nye tider"]);
    assert_eq!(room.call("GET", "/v1/stories?language=norsk").await.status, 400);
    let cursor = room.get("/v1/editions/4?limit=2").await["next_cursor"].as_str().unwrap().to_owned();
    assert_eq!(events(&room, &format!("4?cursor={cursor}")).await, [[FERRY]]);
    room.act(CHESS, "hide").await;
    assert_eq!(room.call("GET", &format!("/v1/editions/4?cursor={cursor}")).await.status, 409);
}

#[tokio::test(start_paused = true)]
async fn the_edition_follows_the_editor_and_takedowns() {
    let room = three_events().await;
    room.act(MILL_TOO, "split").await;
    assert_eq!(events(&room, "latest").await, [[CHESS], [MILL], [MILL_TOO], [FERRY]]);
    room.edit(MILL, json!({ "action": "merge", "with": id(MILL_TOO) })).await;
    room.act(CHESS, "hide").await;
    assert_eq!(events(&room, "latest").await, [&[MILL, MILL_TOO][..], &[FERRY]]);
    room.act(CHESS, "unhide").await;
    room.call("DELETE", &format!("/v1/stories/{}", id(MILL))).await;
    assert_eq!(events(&room, "latest").await, [[MILL_TOO], [CHESS], [FERRY]]);
}

#[tokio::test(start_paused = true)]
async fn each_run_has_its_own_stories_and_a_run_without_any_has_no_edition() {
    let room = morning("", &[MILL, CHESS]).await;
    tokio::time::sleep(Duration::from_hours(6)).await;
    room.crawl().await;
    room.summarize().await;
    room.fetch(NOON, &[MILL_TOO]).await;
    assert_eq!(room.get("/v1/editions/latest").await["number"], 1, "its summaries are not done");
    room.summarize().await;

    let page = room.get("/v1/editions?limit=1").await;
    assert_eq!(events(&room, "3").await, [[MILL_TOO, MILL]]);
    assert_eq!(page["editions"][0]["events"][0]["continued"], true);
    let older = room.get(&format!("/v1/editions?cursor={}", page["next_cursor"].as_str().unwrap())).await;
    assert_eq!([&older["editions"][0]["number"], &older["editions"][0]["total_events"]], [1, 2]);

    tokio::time::sleep(Duration::from_hours(91 * 24)).await;
    assert_eq!(room.call("GET", "/v1/editions/latest").await.status, 404);
}

#[tokio::test(start_paused = true)]
async fn a_story_stays_in_its_own_edition_whatever_an_editor_does_later() {
    let room = morning("", &[MILL, MILL_TOO, CHESS]).await;
    room.act(CHESS, "hide").await;
    room.fetch(NOON, &[FERRY]).await;
    room.summarize().await;
    assert_eq!(events(&room, "1").await.len(), 1);

    room.act(CHESS, "unhide").await;
    room.act(MILL, "split").await;
    room.act(MILL_TOO, "retry").await;
    room.summarize().await;
    let mut first = events(&room, "1").await;
    first.sort();
    assert_eq!(first, [[MILL_TOO], [CHESS], [MILL]]);
    assert_eq!(events(&room, "latest").await, [[FERRY]]);
}

#[tokio::test(start_paused = true)]
async fn a_shown_story_is_not_published_again_once_its_edition_has_expired() {
    let room = morning("keep.unshown = '2d'", &[MILL]).await;
    room.call("POST", &format!("/v1/stories/{}/shown", id(MILL))).await;
    tokio::time::sleep(Duration::from_hours(72)).await;
    room.fetch(NOON, &[CHESS]).await;
    room.summarize().await;
    assert_eq!(events(&room, "latest").await, [[CHESS]]);
}
