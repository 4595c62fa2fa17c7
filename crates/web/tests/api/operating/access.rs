//! An app's token, and the IAM policy that it mirrors.

use std::collections::BTreeSet;

use axum::body::Body;
use axum::http::Request;
use mannerly_testkit::roles::{app_may_call, app_patterns};
use mannerly_testkit::world::World;
use mannerly_web::api::openapi;

use super::api;
use crate::client::{TOKEN, answer_of};
use crate::contract::assert_problem;

const APP_TOKEN: &str = "a-token-for-the-app";

#[tokio::test]
async fn an_apps_token_opens_exactly_what_its_iam_policy_does() {
    let world = World::news("");
    let routes = api(&world).with_app_token(APP_TOKEN.parse().unwrap()).guarded_by(TOKEN.parse().unwrap());
    let send = async |method: &str, path: &str, token: &str| {
        let request =
            Request::builder().method(method).uri(path).header("authorization", format!("Bearer {token}"));
        answer_of(routes.clone(), request.body(Body::empty()).unwrap()).await
    };
    let (document, mut opened) = (openapi(), BTreeSet::new());
    let documented = document["paths"].as_object().unwrap().keys().map(String::as_str);
    for route in documented.chain(["/v1/prices/new", "/v1/stories.csv", "/v1/editions-new", "/v1/new"]) {
        let with = |value| {
            let parts = route.split('/').map(|part| if part.starts_with('{') { value } else { part });
            parts.collect::<Vec<_>>().join("/")
        };
        for method in ["GET", "POST", "PUT", "PATCH", "DELETE"] {
            let path = with("7");
            let (answer, operators) =
                (send(method, &path, APP_TOKEN).await, send(method, &path, TOKEN).await);
            assert!(![401, 403].contains(&operators.status), "{method} {route}");
            // IAM's `*` also matches a slash, so it lets an app be told 405 for GET /v1/stories/7/shown.
            let is_allowed = app_may_call(method, &path) && operators.status != 405;
            let security = &document["paths"][route][method.to_lowercase()]["security"];
            assert_eq!(security[0]["appToken"].is_array(), is_allowed, "{method} {route}");
            if is_allowed {
                assert_eq!(answer.status, operators.status, "{method} {route}");
                opened.insert(format!("{method}{}", with("*")));
            } else {
                assert_problem(&answer, 403, "only the app's routes");
            }
        }
    }
    // Each pattern is one route's, and none is a prefix that would open its neighbours.
    assert_eq!(opened, BTreeSet::from_iter(app_patterns()));
}
