//! The operator's routes, under the data API's role.

mod access;
mod moved;
mod optouts;
mod reviews;
mod runs;

use axum::Router;
use axum::http::Request;
use mannerly_testkit::roles::Role;
use mannerly_testkit::world::World;
use mannerly_web::api::Api;
use serde_json::Value;

use crate::client::{Answer, answer_of, each};

struct Operator(Router);

fn api(world: &World) -> Api {
    Api::new(world.store_as(Role::DataApi), None).with_policy(Some(world.policy.clone()))
}

impl Operator {
    fn of(world: &World) -> Self {
        Self(api(world).already_authorised())
    }

    async fn call(&self, method: &str, path: &str, body: impl Into<Vec<u8>>) -> Answer {
        let request = Request::builder().method(method).uri(path);
        answer_of(self.0.clone(), request.body(body.into().into()).unwrap()).await
    }

    async fn get(&self, path: &str) -> Value {
        self.expect(200, "GET", path, "").await
    }

    async fn post(&self, status: u16, path: &str, body: Value) -> Value {
        self.expect(status, "POST", path, body.to_string()).await
    }

    async fn expect(&self, status: u16, method: &str, path: &str, body: impl Into<Vec<u8>>) -> Value {
        let answer = self.call(method, path, body).await;
        assert_eq!(answer.status, status, "{method} {path}: {}", answer.text);
        answer.json
    }

    /// A field of each entry of `/v1/ROUTE`, read two to a page.
    async fn paged(&self, route: &str, list: &str, field: &str) -> Vec<String> {
        let (mut found, mut path) = (Vec::new(), format!("/v1/{route}?limit=2"));
        loop {
            let page = self.get(&path).await;
            assert!(page[list].as_array().unwrap().len() <= 2);
            found.extend(each(&page[list], field));
            let Some(cursor) = page["next_cursor"].as_str() else { return found };
            path = format!("/v1/{route}?limit=2&cursor={cursor}");
        }
    }
}
