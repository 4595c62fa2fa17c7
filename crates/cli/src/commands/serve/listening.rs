//! Answering on a socket until told to stop.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::Router;
use axum::http::StatusCode;
use mannerly_crawl::Store;
use mannerly_rules::Policy;
use mannerly_web::api::{Api, Problem, Token};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

/// How long requests that have begun may take to finish once the server is told to stop.
const GRACE: Duration = Duration::from_secs(5);

/// Answers requests under one policy until `stop` is cancelled. `open_routes` do their own checking, if any.
pub(crate) async fn answer(
    store: Store,
    policy: Arc<Policy>,
    token: Token,
    listener: TcpListener,
    open_routes: Router,
    stop: &CancellationToken,
) -> Result<()> {
    let api = Api::new(store, None).with_policy(Some(policy)).guarded_by(token);
    listen(listener, api.merge(open_routes).fallback(nothing_here), stop).await
}

pub(super) async fn nothing_here() -> Problem {
    Problem::new(StatusCode::NOT_FOUND, "there is nothing at this address")
}

pub(super) async fn listen(listener: TcpListener, routes: Router, stop: &CancellationToken) -> Result<()> {
    let server = axum::serve(listener, routes.into_make_service_with_connect_info::<SocketAddr>())
        .with_graceful_shutdown(stop.clone().cancelled_owned());
    let out_of_patience = async {
        stop.cancelled().await;
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        ended = server => Ok(ended?),
        () = out_of_patience => Ok(()),
    }
}
