//! Managing sources, with the rights that the API has on AWS.

use axum::body::{Body, to_bytes};
use axum::http::Request;
use mannerly_testkit::roles::Role;
use mannerly_testkit::world::World;
use mannerly_web::api::Api;
use serde_json::{Value, json};
use tower::ServiceExt;

use crate::client::each;

async fn send(world: &World, method: &str, path: &str, body: impl ToString) -> (u16, Value) {
    let routes = Api::new(world.store_as(Role::DataApi), None).already_authorised();
    let request = Request::builder().method(method).uri(path).body(Body::from(body.to_string()));
    let (head, body) = routes.oneshot(request.unwrap()).await.unwrap().into_parts();
    (
        head.status.as_u16(),
        serde_json::from_slice(&to_bytes(body, usize::MAX).await.unwrap()).unwrap_or_default(),
    )
}

async fn path_of(world: &World, url: &str) -> String {
    let found = send(world, "GET", &format!("/v1/sources?url={url}"), "").await.1;
    format!("/v1/sources/{}", found["sources"][0]["id"].as_str().unwrap())
}

#[tokio::test(start_paused = true)]
async fn a_source_is_added_once_edited_field_by_field_and_removed() {
    let world = World::news("");
    let new = json!({ "url": "a.test/feed", "credit": " The  Paper ", "include": ["/news/"], "weight": 2 });
    let (status, added) = send(&world, "POST", "/v1/sources", new).await;
    assert_eq!((status, &added["credit"], &added["state"]), (201, &json!("The Paper"), &json!("new")));
    let again = send(&world, "POST", "/v1/sources", json!({ "url": "http://www.a.test/feed/" })).await;
    assert_eq!(again, (200, added.clone()));

    let path = path_of(&world, "feed://A.test/feed").await;
    let change =
        json!({ "paused": true, "exclude": ["/tag/"], "weight": null, "text_selector": "main .body" });
    let (status, edited) = send(&world, "PATCH", &path, change).await;
    let mut expected = added;
    (expected["paused"], expected["state"], expected["weight"]) = (json!(true), json!("paused"), json!(1.0));
    (expected["exclude"], expected["text_selector"]) = (json!(["/tag/"]), json!("main .body"));
    assert_eq!((status, &edited), (200, &expected));

    let fifty: Vec<String> = (0..50).map(|number| format!("/{number}")).collect();
    for (method, path, body, cause) in [
        ("PATCH", &*path, json!({ "credit": "Other", "leave_out_selector": "p[" }), "leave-out selector"),
        ("PATCH", &path, json!({ "credit": "Other", "include": fifty }), "51 patterns"),
        ("PATCH", &path, json!({ "include": [" "] }), "empty"),
        ("PATCH", &path, json!({ "credit": "x".repeat(101) }), "100 characters"),
        ("PATCH", &path, json!({ "url": "b.test" }), "unknown field `url`"),
        ("POST", "/v1/sources", json!({ "url": "b.test", "pasued": true }), "unknown field `pasued`"),
        ("POST", "/v1/sources", json!({ "url": "b.test", "vat": "0.25" }), "percentage"),
        ("POST", "/v1/sources", json!({ "url": "b.test,c.test" }), "several addresses"),
    ] {
        let (status, problem) = send(&world, method, path, body).await;
        assert!(status == 400 && problem["detail"].as_str().unwrap().contains(cause), "{cause}: {problem}");
    }
    assert_eq!(send(&world, "GET", "/v1/sources", "").await.1["sources"], json!([expected]));

    assert_eq!(send(&world, "DELETE", &path, "").await.0, 204);
    for (method, path) in
        [("GET", &*path), ("PATCH", &path), ("DELETE", &path), ("GET", "/v1/sources/%C3%A5~1")]
    {
        assert_eq!(send(&world, method, path, "{}").await.0, 404, "{method}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_list_is_imported_and_then_read_page_by_page() {
    let world = World::news("");
    let list = "Ours\nurl,state\na.test,paused\n#N/A,\nb.test,\nwww.b.test,\nc.test,\nd.test,\n";
    let (status, done) = send(&world, "POST", "/v1/sources/import", list).await;
    assert_eq!((status, &done["added"], &done["already_registered"]), (200, &json!(4), &json!(1)));
    assert_eq!(
        (each(&done["rejected"], "text"), &done["rejected"][0]["line"]),
        (vec!["#N/A".into()], &json!(4))
    );
    assert_eq!(each(&done["notes"], "text"), ["Ours", "https://www.b.test/"]);
    assert_eq!(send(&world, "POST", "/v1/sources/import", "a.test\n".repeat(5001)).await.0, 413);
    assert_eq!(send(&world, "POST", "/v1/sources/import", "").await.0, 400);

    let first = send(&world, "GET", "/v1/sources?limit=2", "").await.1;
    assert_eq!(each(&first["sources"], "state"), ["paused", "new"]);
    send(&world, "DELETE", &path_of(&world, "b.test").await, "").await;
    let next = format!("/v1/sources?limit=2&cursor={}", first["next_cursor"].as_str().unwrap());
    let second = send(&world, "GET", &next, "").await.1;
    assert_eq!(each(&second["sources"], "url"), ["https://c.test/", "https://d.test/"]);
    assert!(second["next_cursor"].is_null());
}

#[tokio::test(start_paused = true)]
async fn a_shops_offers_follow_its_patterns_its_pause_and_its_removal() {
    let world = World::prices("");
    world.shop("a.test", &["/boot", "/tent"], "").await;
    world.crawl().await;
    let path = path_of(&world, "a.test").await;
    let gone = async |page: &str| {
        let prices =
            send(&world, "GET", &format!("/v1/prices?url=https://a.test/{page}"), "").await.1.to_string();
        ["excluded", "source_removed"].into_iter().find(|reason| prices.contains(reason))
    };
    assert_eq!(send(&world, "PATCH", &path, json!({ "exclude": ["/tent"], "paused": true })).await.0, 200);
    assert_eq!((gone("boot").await, gone("tent").await), (None, Some("excluded")));
    assert!(world.crawl_again().await.is_empty());
    assert_eq!(send(&world, "PATCH", &path, json!({ "paused": false })).await.1["state"], "active");
    assert!(!world.crawl_again().await.is_empty());
    assert_eq!(send(&world, "DELETE", &path, "").await.0, 204);
    assert_eq!(gone("boot").await, Some("source_removed"));
}

#[tokio::test(start_paused = true)]
async fn spellings_that_an_earlier_release_registered_are_each_found_but_never_guessed_between() {
    let world = World::news("");
    for url in ["http://a.test/feed", "https://a.test/feed"] {
        world.store.add_source(&url.parse().unwrap(), url, None).await.unwrap();
    }
    let add = async |body: Value| send(&world, "POST", "/v1/sources", body).await.0;
    assert_eq!(add(json!({ "url": "www.a.test/feed" })).await, 200);
    assert_eq!(add(json!({ "url": "www.a.test/feed", "paused": true })).await, 409);
    assert_eq!(add(json!({ "url": "https://a.test/feed", "paused": true })).await, 200);
    let found = send(&world, "GET", "/v1/sources?url=www.a.test/feed", "").await.1;
    let mut states: Vec<_> =
        each(&found["sources"], "url").into_iter().zip(each(&found["sources"], "state")).collect();
    states.sort();
    assert_eq!(
        states,
        [("http://a.test/feed".into(), "new".into()), ("https://a.test/feed".into(), "paused".into())]
    );
}
