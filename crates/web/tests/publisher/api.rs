//! The JSON API, and what the routes refuse.

use axum::Extension;
use axum::body::Body;
use axum::http::{Request, StatusCode};
use mannerly_crawl::{Proof, Showing};
use mannerly_web::publisher::BehindProxy;
use serde_json::{Value, json};
use tower::ServiceExt;

use crate::site::Site;

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

async fn check(site: &Site, request: &Value) -> (StatusCode, Value) {
    let (status, body) = site.call("POST", &format!("/v1/requests/{}/check", text(&request["id"])), "").await;
    (status, serde_json::from_str(&body).unwrap())
}

#[tokio::test]
async fn a_dns_record_settles_its_own_request_for_its_own_domain() {
    let site = Site::start().await;
    let first = site.submit(json!({ "domains": ["avis.no"] })).await;
    let second =
        site.submit(json!({ "domains": ["avis.no", "a.sport.avis.no"], "links": ["sport.avis.no/1"] })).await;
    site.zone.add("_mannerly.avis.no", text(&first["dns_records"][0]["value"]));
    assert_eq!(check(&site, &second).await.1["items"], second["items"]);

    site.zone.add("_mannerly.sport.avis.no", text(&second["dns_records"][0]["value"]));
    assert_eq!(check(&site, &second).await.1["state"], "waiting");
    assert_eq!(site.opted_out().await, ["a.sport.avis.no"]);
    let article = "https://sport.avis.no/1".parse().unwrap();
    assert_eq!(site.store.mark_shown(&article, None).await.unwrap(), Showing::TakenDown);

    assert_eq!(check(&site, &first).await.1["state"], "done");
    assert_eq!(site.store.opt_outs().await.unwrap()[1].verified_by, Proof::Dns);
}

#[tokio::test]
async fn a_failing_dns_server_is_not_taken_for_a_missing_record() {
    let site = Site::start().await;
    let request = site.submit(json!({ "domains": ["broken.no"] })).await;
    assert_eq!(check(&site, &request).await.0, StatusCode::SERVICE_UNAVAILABLE);
}

#[tokio::test]
async fn the_routes_give_away_no_opt_out_and_undo_none() {
    let site = Site::start().await;
    site.store.add_opt_out(&"gone.no".parse().unwrap()).await.unwrap();
    let request =
        site.submit(json!({ "domains": ["gone.no"], "email": "kari@gone.no", "note": "private" })).await;
    assert_eq!((&request["state"], &request["items"][0]["done_at"]), (&json!("waiting"), &Value::Null));
    assert!(site.mailed_link().starts_with(&site.origin));
    let id = text(&request["id"]);
    for path in [format!("/v1/requests/{id}"), format!("/optout/requests/{id}")] {
        let (status, shown) = site.call("GET", &path, "").await;
        assert!(status == StatusCode::OK && !shown.contains("kari") && !shown.contains("private"), "{shown}");
        assert_eq!(site.call("DELETE", &path, "").await.0, StatusCode::METHOD_NOT_ALLOWED);
        assert_eq!(site.call("GET", &path[..path.len() - 1], "").await.0, StatusCode::NOT_FOUND);
    }
    assert_eq!(site.call("GET", "/v1/requests", "").await.0, StatusCode::METHOD_NOT_ALLOWED);
    assert_eq!(
        site.call("POST", &format!("/optout/requests/{id}/confirm/{id}"), "").await.0,
        StatusCode::GONE
    );
}

#[tokio::test]
async fn bad_input_is_refused_by_name_and_nothing_is_filed() {
    let site = Site::start().await;
    for (asked, status, words) in [
        (json!({}), 422, "from 1 to 50"),
        (json!({ "domains": vec!["a.no"; 51] }), 422, "not 51"),
        (json!({ "domains": ["co.uk"] }), 422, "public suffix"),
        (json!({ "links": ["https://a.no/"] }), 422, "home page"),
        (json!({ "links": ["javascript:alert(1)"] }), 422, "only http"),
        (json!({ "domains": ["a.no"], "email": "x@a.no\r\nBcc: y@b.no" }), 422, "not a mail address"),
        (json!({ "domains": ["a.no"], "note": "å".repeat(2001) }), 422, "2000 characters"),
        (json!({ "links": ["a.no/1"], "purge": true }), 422, "give the domain"),
        (json!({ "domain": "a.no" }), 422, "unknown field"),
        (json!({ "note": "a".repeat(70_000) }), 413, "65536 bytes"),
    ] {
        let (found, body) = site.call("POST", "/v1/requests", asked).await;
        assert!(found == status && body.contains(words), "{found}: {body}");
    }
    let (status, page) =
        site.call("POST", "/optout", "domains=%3C/textarea%3E%3Cscript%3E&email=%22%3E%3Cscript%3E").await;
    assert!(status == 422 && page.contains("&lt;script&gt;") && !page.contains("<script"), "{page}");
    assert!(site.store.waiting_claims().await.unwrap().is_empty());
}

#[tokio::test]
async fn a_forwarded_address_counts_only_behind_a_proxy_and_only_the_proxys_own() {
    let site = Site::start().await;
    let proxied = site.routes.clone().layer(Extension(BehindProxy));
    for (routes, forwarded, limited) in [
        (&site.routes, "192.0.2.N", true),
        (&proxied, "192.0.2.N, 192.0.2.99", true),
        (&proxied, "192.0.2.N", false),
    ] {
        for number in 0..=10 {
            let request = Request::post("/v1/requests")
                .header("content-type", "application/json")
                .header("x-forwarded-for", forwarded.replace('N', &number.to_string()));
            let response = routes
                .clone()
                .oneshot(request.body(Body::from(r#"{"domains":["a.no"]}"#)).unwrap())
                .await
                .unwrap();
            let refused = response.status() == 429 && response.headers().contains_key("retry-after");
            assert_eq!(refused, limited && number == 10, "{forwarded}, request {number}");
        }
    }
}
