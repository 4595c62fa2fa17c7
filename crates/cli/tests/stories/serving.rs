//! A running `mannerly serve`, and an app that calls it.

use std::time::Duration;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::process::{Child, ChildStderr};

use crate::crawl::operator::Operator;

pub(crate) struct Serving {
    _process: Child,
    log: Lines<BufReader<ChildStderr>>,
    pub(crate) address: String,
    pub(crate) token: String,
}

impl Serving {
    pub(crate) async fn start(operator: &Operator) -> Self {
        let mut process = operator.start(&["serve", "--listen", "127.0.0.1:0"]);
        let line =
            BufReader::new(process.stdout.as_mut().unwrap()).lines().next_line().await.unwrap().unwrap();
        let token =
            std::fs::read_to_string(operator.path("mannerly-data/api-token")).unwrap().trim().to_owned();
        let log = BufReader::new(process.stderr.take().unwrap()).lines();
        Self {
            _process: process,
            log,
            address: line.strip_prefix("Listening on ").unwrap().to_owned(),
            token,
        }
    }

    #[expect(clippy::disallowed_methods, reason = "this client calls our own server")]
    pub(crate) async fn call(&self, method: &str, path: &str) -> (u16, Value) {
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        let request = client.request(method.parse().unwrap(), format!("{}{path}", self.address));
        let answer = request.bearer_auth(&self.token).send().await.unwrap();
        (answer.status().as_u16(), answer.json().await.unwrap_or_default())
    }

    #[expect(clippy::disallowed_methods, reason = "this client calls our own server")]
    pub(crate) async fn page(&self, path: &str) -> String {
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        client.get(format!("{}{path}", self.address)).send().await.unwrap().text().await.unwrap()
    }

    pub(crate) async fn until_warned(&mut self, words: &str) {
        let wait = async { while !self.log.next_line().await.unwrap().unwrap().contains(words) {} };
        tokio::time::timeout(Duration::from_mins(1), wait).await.unwrap();
    }

    pub(crate) async fn until_stories(&self, count: usize) -> Vec<Value> {
        let stories = async || self.call("GET", "/v1/stories").await.1["stories"].as_array().unwrap().clone();
        eventually(async || stories().await.len() == count).await;
        stories().await
    }
}

/// The limit only ends a test that would otherwise hang.
pub(crate) async fn eventually(holds: impl AsyncFn() -> bool) {
    let wait = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
    };
    tokio::time::timeout(Duration::from_mins(4), wait).await.unwrap();
}
