//! A publisher's unavailable_after.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use mannerly_crawl::{Draft, ReviewStanding};
use mannerly_testkit::newsroom::{NOON, Newsroom};

use crate::client::{App, body_of, each, id};

const URL: &str = "https://a.example/brief";
const END: &str = "2026-03-20T00:00:00Z";
const TEN_DAYS: Duration = Duration::from_hours(10 * 24);

async fn ending_story(settings: &str, shown: bool) -> Newsroom {
    let room = Newsroom::new(&format!("signals.unavailable_after = true\n{settings}"));
    let tag = format!("<meta name=robots content='unavailable_after: {END}'>");
    room.publish(URL, NOON, "Brief", &format!("{} ", body_of("Brief")).repeat(6), &tag);
    room.crawl().await;
    let record = room.records().await.remove(0);
    let mut review = record.review.unwrap();
    review.drafts.push(Draft::new("Brief".into(), "In brief.".into(), None, room.store.now()));
    review.standing = ReviewStanding::Story;
    room.store.save_review(&record.id, &review).await.unwrap();
    if shown {
        assert_eq!(
            room.call("POST", &format!("/v1/stories/{}/shown", id(URL))).await.json["expires_at"],
            END
        );
    }
    room
}

#[tokio::test(start_paused = true)]
async fn a_story_is_served_until_its_date_and_then_removed_shown_or_not() {
    for (settings, shown) in [("", false), ("", true), ("keep.unshown = '1h'", true)] {
        let room = ending_story(settings, shown).await;
        tokio::time::advance(TEN_DAYS - Duration::from_hours(13)).await;
        assert_eq!(room.scheduler().sweep().await.unwrap(), 0);
        assert_eq!(each(&room.get("/v1/stories").await["stories"], "expires_at"), [END]);

        tokio::time::advance(Duration::from_hours(1)).await;
        assert_eq!(room.headlines("").await, [""; 0], "before any sweep");
        for (method, path) in [("GET", "stories/ID"), ("POST", "stories/ID/shown"), ("GET", "records/ID")] {
            let answer = room.call(method, &format!("/v1/{}", path.replace("ID", &id(URL)))).await;
            assert!(answer.status == 410 && answer.text.contains("unavailable_after"), "{}", answer.text);
        }
        assert_eq!(
            [room.scheduler().sweep().await.unwrap(), room.scheduler().sweep().await.unwrap()],
            [1, 0]
        );
        assert!(!room.has_on_disk(&body_of("Brief")) && !room.has_on_disk("In brief."));
        let removals = &room.get("/v1/removals").await["removals"];
        assert_eq!([each(removals, "url"), each(removals, "reason")], [[URL], ["expired"]]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_sweep_that_is_cut_off_at_any_write_is_finished_by_the_next() {
    for writes in 0.. {
        let room = ending_story("", true).await;
        tokio::time::advance(TEN_DAYS).await;
        room.database.writes_left.store(writes, SeqCst);
        if room.scheduler().sweep().await.is_ok() {
            return assert!(writes > 2);
        }
        room.database.writes_left.store(usize::MAX, SeqCst);
        room.scheduler().sweep().await.unwrap();
        assert!(!room.has_on_disk(&body_of("Brief")), "after {writes} writes");
        assert_eq!(room.get("/v1/removals").await["removals"][0]["url"], URL);
    }
}
