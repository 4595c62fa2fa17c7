//! The routes that publishers use: a form, the same as JSON, and a status address for each request.
//! None of them lists opt-outs or undoes one.

mod api;
mod client;
mod form;
mod layout;
mod link;
mod refusal;
mod returned;
mod status;

use std::time::Duration;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderValue, header};
use axum::middleware::{from_fn_with_state, map_response};
use axum::response::Response;
use axum::routing::{get, post};
use mannerly_publisher::ClaimService;

pub use self::client::BehindProxy;

const MAX_BODY_BYTES: usize = 64 * 1024;

/// How long a visitor waits for a removal. API Gateway gives up on a call after 30 seconds.
pub(crate) const REMOVAL_TIME: Duration = Duration::from_secs(15);

/// Serve it with `ConnectInfo<SocketAddr>`, by which requests are limited. Call [`ClaimService::finish`] now
/// and then, for the removals that take longer than a visitor waits.
pub fn router(service: ClaimService) -> Router {
    Router::new()
        .route("/optout", get(form::show).post(form::submit))
        .route("/optout/requests/{id}", get(status::show).post(status::check))
        .route("/optout/requests/{id}/confirm/{secret}", get(link::open).post(link::confirm))
        .route("/optout/requests/{id}/link", get(status::back).post(status::resend_link))
        .route_layer(from_fn_with_state(service.clone(), returned::lead_to_a_page))
        .route("/v1/requests", post(api::submit))
        .route("/v1/requests/{id}", get(api::show))
        .route("/v1/requests/{id}/check", post(api::check))
        .route("/v1/requests/{id}/link", post(api::resend_link))
        .route_layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .route_layer(map_response(keep_private))
        .with_state(service.with_time_limit(REMOVAL_TIME))
}

/// The addresses hold secrets, and a confirm button must not be framed.
async fn keep_private(mut response: Response) -> Response {
    let policy = "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'";
    response.headers_mut().extend(
        [
            (header::CONTENT_SECURITY_POLICY, policy),
            (header::REFERRER_POLICY, "no-referrer"),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        ]
        .map(|(name, value)| (name, HeaderValue::from_static(value))),
    );
    response.headers_mut().entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

/// `path` as the public sees it, where a proxy serves the routes under a prefix.
fn public_path(service: &ClaimService, path: &str) -> String {
    match service.public_url().and_then(|url| url.splitn(4, '/').nth(3)) {
        Some(prefix) => format!("/{prefix}{path}"),
        None => path.to_owned(),
    }
}
