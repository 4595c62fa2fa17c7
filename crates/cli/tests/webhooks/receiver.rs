//! An app that receives webhooks, in memory or on loopback. An endpoint's name is the first segment of its path.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use axum::http::{HeaderMap, Response, Uri};
use mannerly_crawl::WebError;
use mannerly_crawl::webhooks::Post;
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::time::Instant;
use url::Url;

/// Stands for the secret part of an address.
pub(super) const TOKEN: &str = "T0KEN";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Answer {
    Status(u16),
    /// 429, with this many seconds in Retry-After.
    Later(u64),
    Silence,
}

pub(super) const OK: Answer = Answer::Status(204);

#[derive(Clone)]
pub(super) struct Received {
    endpoint: String,
    pub(super) headers: HeaderMap,
    pub(super) body: String,
    pub(super) at: Instant,
    answer: Answer,
}

impl Received {
    pub(super) fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }

    pub(super) fn id(&self) -> &str {
        self.header("webhook-id")
    }

    pub(super) fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }

    /// As the standard's own library judges it, by the system's clock.
    pub(super) fn is_signed_by(&self, secret: &str) -> bool {
        standardwebhooks::Webhook::new(secret).unwrap().verify(self.body.as_bytes(), &self.headers).is_ok()
    }
}

#[derive(Clone, Default)]
pub(super) struct Receiver {
    port: u16,
    answers: Arc<Mutex<HashMap<String, Answer>>>,
    log: Arc<Mutex<Vec<Received>>>,
}

impl Receiver {
    pub(super) async fn on_loopback() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let receiver = Self { port: listener.local_addr().unwrap().port(), ..Self::default() };
        let app = receiver.clone();
        let route = async move |uri: Uri, headers: HeaderMap, body: String| {
            app.receive(uri.path(), headers, body).await.map(|()| axum::body::Body::empty())
        };
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(route)).into_future());
        receiver
    }

    /// The policy's line for an endpoint. `keys` are its other keys.
    pub(super) fn endpoint(&self, name: &str, keys: &str) -> String {
        let url = format!("http://hooks.test:{}/{name}/{TOKEN}?code={TOKEN}", self.port);
        format!("webhooks.endpoints.{name} = {{ url = '{url}', {keys} }}\n")
    }

    pub(super) fn answer(&self, endpoint: &str, answer: Answer) {
        self.answers.lock().unwrap().insert(endpoint.to_owned(), answer);
    }

    pub(super) fn attempts(&self, endpoint: &str) -> Vec<Received> {
        self.log.lock().unwrap().iter().filter(|received| received.endpoint == endpoint).cloned().collect()
    }

    /// The payloads that it accepted, each `webhook-id` once.
    pub(super) fn accepted(&self, endpoint: &str) -> Vec<Value> {
        let mut ids = HashSet::new();
        let attempts = self.attempts(endpoint).into_iter();
        attempts.filter(|it| it.answer == OK && ids.insert(it.id().to_owned())).map(|it| it.json()).collect()
    }

    pub(super) fn types(&self, endpoint: &str) -> Vec<String> {
        self.accepted(endpoint).iter().map(|event| event["type"].as_str().unwrap().to_owned()).collect()
    }

    /// The entries of all accepted messages that list changes.
    pub(super) fn changes(&self, endpoint: &str) -> Vec<Value> {
        let changes = |event: &Value| event["data"]["changes"].as_array().cloned().unwrap_or_default();
        self.accepted(endpoint).iter().flat_map(changes).collect()
    }

    async fn receive(&self, path: &str, headers: HeaderMap, body: String) -> Response<()> {
        let endpoint = path.split('/').nth(1).unwrap().to_owned();
        let answer = self.answers.lock().unwrap().get(&endpoint).copied().unwrap_or(OK);
        self.log.lock().unwrap().push(Received { endpoint, headers, body, at: Instant::now(), answer });
        let response = match answer {
            Answer::Status(status) => Response::builder().status(status).header("location", "/elsewhere"),
            Answer::Later(seconds) => Response::builder().status(429).header("retry-after", seconds),
            Answer::Silence => std::future::pending().await,
        };
        response.body(()).unwrap()
    }
}

#[async_trait]
impl Post for Receiver {
    async fn post(&self, url: &Url, headers: HeaderMap, body: String) -> Result<Response<()>, WebError> {
        Ok(self.receive(url.path(), headers, body).await)
    }
}
