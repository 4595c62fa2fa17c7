use std::time::Duration;

use axum::body::{Body, to_bytes};
use axum::http::Request;
use mannerly_extract::Offer;
use mannerly_prices::Matches;
use mannerly_testkit::newsroom::Newsroom;
use mannerly_testkit::sites::url;
use mannerly_web::api::Api;
use serde_json::{Value, json};
use tower::ServiceExt;

use crate::client::App;

const FIRST: &str = "a=a.test/1&b=b.test/1";

/// Two shops that each have the same two products.
async fn room() -> Newsroom {
    let room = Newsroom::new("");
    for (page, name) in [("1", "Acme Fone 14"), ("2", "Acme Fone 15")] {
        let mut offer = Offer::default();
        (offer.name, offer.price) = (Some(name.into()), "100".parse().ok());
        for shop in ["a.test", "b.test"] {
            let address = url(&format!("{shop}/{page}"));
            room.store.import_prices(&address, room.store.now(), &[offer.clone()]).await.unwrap();
        }
    }
    Matches::new(&room.store).work_off(None, Duration::MAX, &|| false).await.unwrap();
    room
}

async fn count(room: &Newsroom, query: &str) -> usize {
    room.get(&format!("/v1/prices/matches?{query}")).await["matches"].as_array().unwrap().len()
}

#[tokio::test(start_paused = true)]
async fn matches_are_paged_decided_and_undone() {
    let room = room().await;
    let call = async |method, path: &str| room.call(method, &format!("/v1/prices/matches{path}")).await.json;
    let first = room.get("/v1/prices/matches?limit=1").await;
    let second = call("GET", &format!("?cursor={}", first["next_cursor"].as_str().unwrap())).await;
    assert_ne!(first["matches"][0]["a"], second["matches"][0]["a"]);
    assert_eq!((&second["matches"][0]["state"], &second["next_cursor"]), (&json!("suggested"), &Value::Null));
    assert_eq!((count(&room, "min_confidence=0.99").await, count(&room, "offer=b.test/2").await), (0, 1));

    for (method, route, state, is_one) in [
        ("POST", "/accept", "joined", true),
        ("POST", "/refuse", "refused", false),
        ("POST", "/join", "joined", true),
        ("DELETE", "", "suggested", false),
    ] {
        let done = call(method, &format!("{route}?{FIRST}")).await;
        assert_eq!(
            json!([done["changed"], done["match"]["state"], done["one_product"]]),
            json!([true, state, is_one])
        );
    }
    let all = call("POST", "/accept-all?min_confidence=0.8").await;
    assert_eq!(all, json!({ "accepted": 2, "held_back": 0, "next_cursor": null }));
    assert_eq!(
        call("POST", "/split?offer=a.test/1").await,
        json!({ "changed": true, "refused": 1, "joined_to": [] })
    );
    assert_eq!((count(&room, "state=joined").await, count(&room, "state=refused").await), (1, 1));
    assert_eq!(call("DELETE", "/split?offer=a.test/1").await["changed"], true);
}

#[tokio::test(start_paused = true)]
async fn a_bad_call_says_what_is_wrong() {
    let room = room().await;
    for (method, path, status, words) in [
        ("GET", "?state=maybe", 400, "suggested"),
        ("GET", "?min_confidence=90", 400, "from 0 to 1"),
        ("GET", "?cursor=x", 400, "cursor"),
        ("POST", "/join?a=a.test/1", 400, "`b`"),
        ("POST", "/join?a=a.test/1&b=123", 400, "\"123\" names no offer"),
        ("POST", "/join?a=a.test/1&b=a.test/1", 400, "the same offer"),
        ("POST", "/join?a=a.test/1&b=b.test/9", 404, "b.test/9"),
        ("POST", "/accept?a=a.test/1&b=b.test/2", 409, "not suggested"),
        ("POST", "/import", 400, "no row"),
    ] {
        let answer = room.call(method, &format!("/v1/prices/matches{path}")).await;
        assert!(
            answer.status == status && answer.json["detail"].as_str().unwrap().contains(words),
            "{}",
            answer.text
        );
    }
}

#[tokio::test(start_paused = true)]
async fn an_import_names_its_bad_rows_and_has_a_limit() {
    let room = room().await;
    let import = async |list: String| {
        let request = Request::post("/v1/prices/matches/import").body(Body::from(list)).unwrap();
        let answer = Api::new(room.store.clone(), None).already_authorised().oneshot(request).await.unwrap();
        serde_json::from_slice::<Value>(&to_bytes(answer.into_body(), usize::MAX).await.unwrap()).unwrap()
    };
    assert_eq!(import("a.test/1,b.test/1\n".repeat(101)).await["status"], 413);
    let done = import("a.test/1,b.test/2\na.test/2,b.test/9".to_owned()).await;
    assert_eq!(json!([done["joined"], done["bad_rows"][0]["line"]]), json!([1, 2]));
    assert_eq!(count(&room, "state=joined").await, 1);
}
