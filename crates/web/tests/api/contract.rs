//! What holds for every route: authorisation, the form of errors, and the OpenAPI document.

use mannerly_testkit::newsroom::Newsroom;
use mannerly_web::api::openapi;

use crate::client::{Answer, App, TOKEN};

const NO_ID: &str = "00000000000000000000000000000000";

pub(crate) fn assert_problem(answer: &Answer, status: u16, cause: &str) {
    assert_eq!((answer.status, &answer.json["status"]), (status, &status.into()), "{}", answer.text);
    assert_eq!(answer.headers["content-type"], "application/problem+json");
    assert!(answer.json["detail"].as_str().unwrap().contains(cause), "{}", answer.text);
}

#[tokio::test]
async fn every_documented_route_exists_and_needs_the_token() {
    let room = Newsroom::new("");
    for (path, methods) in openapi()["paths"].as_object().unwrap() {
        let path: Vec<&str> =
            path.split('/').map(|part| if part.starts_with('{') { NO_ID } else { part }).collect();
        for (method, operation) in methods.as_object().unwrap() {
            let (method, path) = (method.to_uppercase(), path.join("/"));
            for wrong in
                [None, Some("Bearer"), Some(TOKEN), Some("Bearer a-token-for-the-test"), Some("Basic YTpi")]
            {
                let answer = room.send(&method, &path, wrong).await;
                assert_problem(&answer, 401, "token");
                assert!(answer.headers.contains_key("www-authenticate"));
            }
            let answer = room.send(&method, &path, Some(&format!("bearer  {TOKEN}"))).await;
            assert!(operation["responses"][answer.status.to_string()].is_object(), "{method} {path}");
            assert!(!answer.text.contains("no such route") && answer.headers["cache-control"] == "no-store");
        }
    }
    for (method, path) in [("GET", "/v1/nothing"), ("PATCH", "/v1/stories")] {
        assert_problem(&room.send(method, path, None).await, 401, "token");
    }
}

#[tokio::test]
async fn a_bad_request_is_told_its_cause() {
    let room = Newsroom::new("");
    let removals_cursor = room.get("/v1/removals").await["next_cursor"].as_str().unwrap().to_owned();
    for (path, status, cause) in [
        ("/v1/stories?limit=0", 400, "from 1 to 200"),
        ("/v1/stories?limit=201", 400, "from 1 to 200"),
        ("/v1/stories?limit=1&limit=2", 400, "limit"),
        ("/v1/stories?sinse=2026-01-01", 400, "sinse"),
        ("/v1/stories?since=yesterday", 400, "since must be like"),
        ("/v1/stories?until=2026-03-01T06:00:00", 400, "until must be like"),
        ("/v1/stories?since=2026-02-01&until=2026-01-01", 400, "later than"),
        ("/v1/stories.atom?cursor=%27", 400, "cursor"),
        (&format!("/v1/stories?cursor={removals_cursor}"), 400, "cursor"),
        (&format!("/v1/stories?publication={}", "x".repeat(9000)), 414, "8192"),
        ("/v1/stories/%ff", 400, "UTF-8"),
        ("/v1/stories/7", 404, "32 characters"),
        (&format!("/v1/records/{NO_ID}"), 404, "no story"),
        ("/v1/nothing", 404, "no such route"),
    ] {
        assert_problem(&room.call("GET", path).await, status, cause);
    }
    let wrong_method = room.call("PUT", "/v1/stories").await;
    assert_problem(&wrong_method, 405, "Allow");
    assert_eq!(wrong_method.headers["allow"], "GET,HEAD");
}

#[test]
fn the_published_document_is_the_one_that_the_code_makes() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/openapi.json");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, format!("{:#}\n", openapi())).unwrap();
    }
    let published: serde_json::Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert!(published == openapi(), "run this test with UPDATE_DOCS=1");
}
