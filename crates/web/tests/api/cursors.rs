//! A cursor from another past of the store gets an error, never an empty page.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use mannerly_engine::{Control, RelocationPhase, Runs};
use mannerly_extract::Offer;
use mannerly_prices::Catalog;
use mannerly_testkit::newsroom::Newsroom;
use mannerly_testkit::sites::url;
use mannerly_testkit::world::DAY;

use crate::client::App;

const LISTS: [&str; 3] = ["/v1/prices/changes", "/v1/stories/changes", "/v1/removals"];

/// A store with `count` entries or more in each list.
async fn room(site: &str, count: usize) -> Newsroom {
    let stories: Vec<_> = (0..count)
        .map(|n| (format!("https://{site}/{n}"), "2026-03-10T08:00:00Z", format!("Story {n}")))
        .collect();
    let room = Newsroom::with_stories("", &stories).await;
    for (n, (address, ..)) in stories.iter().enumerate() {
        room.store.take_down(&url(address)).await.unwrap();
        import_price(&room, site, 100 - n).await;
    }
    room
}

async fn import_price(room: &Newsroom, site: &str, price: usize) {
    let mut offer = Offer::default();
    (offer.price, offer.currency) = (price.to_string().parse().ok(), Some("NOK".into()));
    tokio::time::sleep(DAY).await;
    room.store.import_prices(&url(&format!("shop.{site}/p")), room.store.now(), &[offer]).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_store_that_is_behind_the_cursor_or_has_passed_it_another_way_refuses_it() {
    let (lost, behind, passed) = (room("a.test", 2).await, room("a.test", 1).await, room("b.test", 3).await);
    for list in LISTS {
        let cursor = lost.get(list).await["next_cursor"].as_str().unwrap().to_owned();
        let asked = format!("{list}?cursor={cursor}");
        assert_eq!(lost.get(&asked).await["next_cursor"], cursor);
        for other in [&behind, &passed] {
            let answer = other.call("GET", &asked).await;
            assert!(answer.status == 410 && answer.text.contains("restored"), "{list}: {}", answer.text);
        }
    }
    let editions = format!("/v1/editions?cursor={}", BASE64_URL_SAFE_NO_PAD.encode("editions:7"));
    assert_eq!(behind.call("GET", &editions).await.status, 410);
}

#[tokio::test(start_paused = true)]
async fn the_cursor_of_an_earlier_release_goes_on_until_the_bot_has_moved() {
    let room = room("a.test", 2).await;
    let asked = |number| {
        format!("/v1/removals?cursor={}", BASE64_URL_SAFE_NO_PAD.encode(format!("removals:{number}")))
    };
    assert_eq!(room.get(&asked(1)).await["removals"].as_array().unwrap().len(), 1);
    assert_eq!(room.call("GET", &asked(3)).await.status, 410);

    let leave = |control: &mut Control| control.relocate(1, "the stack prod", RelocationPhase::Left);
    Runs::new(&room.store).change_control(leave).await.unwrap();
    let answer = room.call("GET", &asked(1)).await;
    assert!(answer.status == 503 && answer.text.contains("moved to the stack prod"), "{}", answer.text);
}

#[tokio::test(start_paused = true)]
async fn an_app_that_polls_a_quiet_list_is_never_refused_and_one_that_has_missed_a_change_is() {
    let (room, list) = (room("a.test", 2).await, LISTS[0]);
    let asked = |cursor: &str| format!("{list}?cursor={cursor}");
    let released = |number: u64| asked(&BASE64_URL_SAFE_NO_PAD.encode(format!("price-changes:{number}")));
    let polled = asked(room.get(list).await["next_cursor"].as_str().unwrap());
    tokio::time::sleep(100 * DAY).await;
    let begun = asked(room.get(list).await["next_cursor"].as_str().unwrap());
    for count in [0, 1] {
        for healthy in [list, &polled, &begun, &released(2), &released(0)] {
            assert_eq!(room.get(healthy).await["changes"].as_array().unwrap().len(), count, "{healthy}");
        }
        assert_eq!(room.call("GET", &released(1)).await.status, 410);
        import_price(&room, "a.test", 50).await;
    }
    Catalog::new(&room.store).begin_changes_anew(0).await.unwrap();
    assert_eq!(room.call("GET", &released(0)).await.status, 410);
}
