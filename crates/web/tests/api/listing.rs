//! Stories, as JSON and as Atom.

use std::sync::atomic::Ordering::SeqCst;

use mannerly_testkit::newsroom::Newsroom;
use serde_json::json;

use crate::client::{App, each, id};

async fn week() -> Newsroom {
    let articles = [
        ("https://a.example/2", "2026-03-02T09:00:00+05:30", "Monday"),
        ("https://b.example/3", "2026-03-03T00:00:00Z", "Tuesday"),
        ("https://a.example/4", "2026-03-04T09:00:00Z", "Wednesday"),
        ("https://a.example/5", "2026-03-05T09:00:00Z", "Held on Thursday"),
    ];
    Newsroom::with_stories("", &articles).await
}

#[tokio::test(start_paused = true)]
async fn a_story_has_what_the_app_shows_and_none_of_the_text() {
    let room = week().await;
    assert_eq!(room.headlines("").await, ["Wednesday", "Tuesday", "Monday"]);
    let story = room.get(&format!("/v1/stories/{}", id("https://a.example/2"))).await;
    assert_eq!(story["image"], json!({ "url": "https://a.example/share.jpg", "credit": "a.example" }));
    assert_eq!([&story["published"], &story["time"]], ["2026-03-02T09:00:00+05:30", "2026-03-02T03:30:00Z"]);
    for path in ["/v1/stories", "/v1/stories.atom"] {
        let text = room.call("GET", path).await.text;
        assert!(
            text.contains("In brief: Monday.") && !text.contains("inner workings") && !text.contains("Held")
        );
    }
    let held = id("https://a.example/5");
    assert_eq!(room.call("GET", &format!("/v1/stories/{held}")).await.status, 404);
    assert_eq!(room.call("POST", &format!("/v1/stories/{held}/shown")).await.status, 404);
}

#[tokio::test(start_paused = true)]
async fn since_takes_its_moment_in_and_until_leaves_its_moment_out() {
    let room = week().await;
    for (query, expected) in [
        ("since=2026-03-03", &["Wednesday", "Tuesday"][..]),
        ("until=2026-03-03", &["Monday"]),
        ("since=2026-03-03T05:30:00+05:30&until=2026-03-03T00:00:01Z", &["Tuesday"]),
        ("since=2026-03-03&until=2026-03-03", &[]),
        ("since=1900-01-01&until=9000-01-01&publication=A.example", &["Wednesday", "Monday"]),
        ("publication=nobody", &[]),
    ] {
        assert_eq!(room.headlines(query).await, expected, "{query}");
    }
}

#[tokio::test(start_paused = true)]
async fn pages_of_stories_with_one_date_miss_none_and_read_little_else() {
    let articles: Vec<_> = (0..60)
        .map(|n| (format!("https://a.example/{n}"), "2026-03-01T00:00:00Z", format!("Story {n}")))
        .collect();
    let room = Newsroom::with_stories("", &articles).await;
    let (mut seen, mut query) = (Vec::new(), "limit=6".to_owned());
    loop {
        room.database.reads.store(0, SeqCst);
        let page = room.get(&format!("/v1/stories?{query}")).await;
        assert!(room.database.reads.load(SeqCst) < 50);
        let ids = each(&page["stories"], "id");
        // The story that the cursor points at may go before the next page is asked for.
        room.call("DELETE", &format!("/v1/stories/{}", ids[5])).await;
        seen.extend(ids);
        let Some(cursor) = page["next_cursor"].as_str() else { break };
        query = format!("limit=6&cursor={cursor}");
    }
    assert!(seen.len() == 60 && seen.is_sorted_by(|a, b| a < b));
}

#[tokio::test(start_paused = true)]
async fn the_feed_keeps_markup_as_text_and_links_to_its_next_page() {
    let articles = [
        ("https://a.example/1", "2026-03-02T00:00:00Z", "Fish &amp; chips cost &lt; 5 \"quid\" ]]&gt;"),
        ("https://a.example/2", "2026-03-01T00:00:00Z", "Older"),
    ];
    let room = Newsroom::with_stories("", &articles).await;
    let feed = room.call("GET", "/v1/stories.atom?limit=1&publication=a.example").await;
    assert_eq!(feed.headers["content-type"], "application/atom+xml; charset=utf-8");
    assert!(
        feed.text.contains("Fish &amp; chips cost &lt; 5 &quot;quid&quot; ]]&gt;</title>"),
        "{}",
        feed.text
    );
    assert!(feed.text.contains("<media:credit>a.example</media:credit>"));
    let next = feed
        .text
        .split("rel=\"next\" href=\"")
        .nth(1)
        .unwrap()
        .split('"')
        .next()
        .unwrap()
        .replace("&amp;", "&");
    let last = room.call("GET", &format!("/v1/{next}")).await.text;
    assert!(last.contains(">Older</title>") && !last.contains("Fish") && !last.contains("rel=\"next\""));
    assert!(!room.call("GET", "/v1/stories.atom?publication=%00%1b").await.text.contains(['\0', '\u{1b}']));
}
