//! Showing, expiry, takedowns and the list of removals.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use mannerly_testkit::newsroom::{NOON, Newsroom, policy};
use mannerly_testkit::roles::Role;

use crate::client::{App, body_of, each, id};

const SHOWN: &str = "https://a.example/shown";
const OTHER: &str = "https://a.example/other";

async fn two() -> Newsroom {
    Newsroom::with_stories("", &[(SHOWN, NOON, "Shown"), (OTHER, "2026-03-01T00:00:00Z", "Other")]).await
}

async fn after_retention(room: &Newsroom) {
    tokio::time::advance(room.policy.keep.unshown + Duration::from_secs(1)).await;
    room.scheduler().sweep().await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn after_ninety_days_only_the_shown_story_and_its_record_are_left() {
    let room = two().await;
    for _ in 0..2 {
        assert_eq!(room.call("POST", &format!("/v1/stories/{}/shown", id(SHOWN))).await.json["shown"], true);
    }
    assert!(room.has_on_disk(&body_of("Other")));
    after_retention(&room).await;

    assert_eq!([room.headlines("").await, room.headlines("publication=a.example").await], [["Shown"]; 2]);
    let record = room.get(&format!("/v1/records/{}", id(SHOWN))).await;
    assert!(
        record["text"]
            .as_str()
            .unwrap()
            .contains(record["drafts"][0]["evidence"][0]["passages"][0].as_str().unwrap())
    );
    assert_eq!(room.call("GET", &format!("/v1/records/{}", id(OTHER))).await.status, 410);
    assert_eq!(room.call("POST", &format!("/v1/stories/{}/shown", id(OTHER))).await.status, 410);
    assert!(!room.has_on_disk(&body_of("Other")) && !room.has_on_disk("In brief: Other"));
    let removals = &room.get("/v1/removals").await["removals"];
    assert_eq!([each(removals, "url"), each(removals, "reason")], [[OTHER], ["expired"]]);
}

#[tokio::test(start_paused = true)]
async fn a_shortened_retention_holds_before_any_sweep() {
    let mut room = two().await;
    room.policy = policy("keep.unshown = '1h'");
    tokio::time::advance(Duration::from_hours(2)).await;
    assert_eq!(room.headlines("").await, [""; 0]);
    assert_eq!(room.call("GET", &format!("/v1/records/{}", id(OTHER))).await.status, 410);
}

#[tokio::test(start_paused = true)]
async fn a_cursor_gives_each_later_removal_once() {
    let room = two().await;
    let mut cursor = room.get("/v1/removals").await["next_cursor"].clone();
    let paths = [SHOWN, OTHER].map(|url| format!("/v1/stories/{}", id(url)));
    let (first, second) = tokio::join!(room.call("DELETE", &paths[0]), room.call("DELETE", &paths[1]));
    assert_eq!([first.status, second.status, room.call("DELETE", &paths[0]).await.status], [204; 3]);
    let mut removed = Vec::new();
    for more in [true, false, false] {
        let page = room.get(&format!("/v1/removals?limit=1&cursor={}", cursor.as_str().unwrap())).await;
        assert_eq!(page["more"], more);
        removed.extend(each(&page["removals"], "url"));
        cursor = page["next_cursor"].clone();
    }
    removed.sort();
    assert_eq!(removed, [OTHER, SHOWN]);
}

#[tokio::test(start_paused = true)]
async fn a_purge_takes_a_domain_and_its_subdomains_and_no_neighbour() {
    let hosts =
        ["paper.co.uk", "www.paper.co.uk", "deep.blog.paper.co.uk", "paperback.co.uk", "newspaper.co.uk"];
    let articles =
        hosts.map(|host| (format!("https://{host}/{}", host.len()), NOON, format!("From {host} today")));
    let room = Newsroom::with_stories("", &articles).await;
    room.call("POST", &format!("/v1/stories/{}/shown", id(&articles[2].0))).await;
    assert_eq!(
        room.store_as(Role::OptoutApi).purge_articles(&"blog.paper.co.uk".parse().unwrap()).await.unwrap(),
        1
    );
    assert_eq!(
        room.store_as(Role::OptoutApi).purge_articles(&"paper.co.uk".parse().unwrap()).await.unwrap(),
        2
    );
    assert_eq!(articles.map(|(_, _, title)| room.has_on_disk(&title)), [false, false, false, true, true]);
    assert_eq!(each(&room.get("/v1/removals").await["removals"], "reason"), ["purged"; 3]);
}

#[tokio::test(start_paused = true)]
async fn a_request_that_fails_at_any_write_is_made_good_by_repeating_it() {
    for (method, end, status) in [("POST", "/shown", 200), ("DELETE", "", 204)] {
        for writes_left in 0.. {
            let (room, path) = (two().await, format!("/v1/stories/{}{end}", id(SHOWN)));
            room.database.writes_left.store(writes_left, SeqCst);
            let first = room.call(method, &path).await;
            room.database.writes_left.store(usize::MAX, SeqCst);
            if first.status == status {
                assert!(writes_left > 3);
                break;
            }
            assert!(first.status == 500 && !first.text.contains("/secret/path"));
            assert_eq!(room.call(method, &path).await.status, status);
            let is_listed =
                each(&room.get("/v1/removals").await["removals"], "url").contains(&SHOWN.to_owned());
            assert_eq!([is_listed, !room.has_on_disk(&body_of("Shown"))], [method == "DELETE"; 2]);
            after_retention(&room).await;
            assert_eq!(
                room.headlines("").await.len(),
                usize::from(method == "POST"),
                "{method} {writes_left}"
            );
        }
    }
}
