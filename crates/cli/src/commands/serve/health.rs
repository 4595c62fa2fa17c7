//! /healthz. Anyone may ask, so it gives no cause, and reads the store once a second at most.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use mannerly_crawl::Store;
use mannerly_engine::Runs;
use mannerly_web::api::Problem;
use serde_json::json;
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout};

use super::monitor::Monitor;

const PATIENCE: Duration = Duration::from_secs(3);
const REUSED_FOR: Duration = Duration::from_secs(1);

pub(super) struct StoreProbe {
    store: Store,
    last: Mutex<Option<(Instant, Option<&'static str>)>>,
}

impl StoreProbe {
    pub(super) fn new(store: Store) -> Self {
        Self { store, last: Mutex::default() }
    }

    pub(super) async fn trouble(&self) -> Option<&'static str> {
        let mut last = self.last.lock().await;
        if let Some((_, trouble)) = last.filter(|(at, _)| at.elapsed() < REUSED_FOR) {
            return trouble;
        }
        let trouble = match timeout(PATIENCE, Runs::new(&self.store).relocation()).await {
            // It may still be read, but takes no write, not even an opt-out.
            _ if self.store.refuse_if_corrupt().is_err() => Some("the store is damaged"),
            Ok(Ok(None)) => None,
            Ok(Ok(Some(_))) => Some("the bot has moved, or is being moved"),
            _ => Some("the store cannot be read"),
        };
        *last = Some((Instant::now(), trouble));
        trouble
    }
}

pub(super) async fn answer(State(monitor): State<Arc<Monitor>>) -> impl IntoResponse {
    let answer = match &monitor.troubles().await[..] {
        [] => Ok(Json(json!({ "status": "ok" }))),
        troubles => Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, troubles.join("; "))),
    };
    ([(header::CACHE_CONTROL, "no-store")], answer)
}
