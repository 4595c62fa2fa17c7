//! The data API, for apps. Every answer is JSON or Atom, and every error is a [`Problem`].

mod atom;
mod document;
mod editing;
mod editions;
mod paging;
mod prices;
mod problem;
mod record;
mod removals;
mod request;
mod stories;
mod story_changes;
mod token;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{from_fn_with_state, map_response};
use axum::response::Response;
use axum::routing::{any, get, post};
use jiff::Timestamp;
use mannerly_crawl::Store;
use mannerly_rules::Policy;

pub use self::document::openapi;
pub use self::editions::Edition;
pub use self::problem::Problem;
pub use self::record::Record;
pub use self::token::{Token, TokenError};

/// What every route works with.
#[derive(Clone)]
pub struct Api {
    store: Store,
    keep: Option<Duration>,
    policy: Option<Arc<Policy>>,
}

impl Api {
    /// `keep` is the policy's `keep.unshown`, where there is a policy.
    pub fn new(store: Store, keep: Option<Duration>) -> Self {
        Self { store, keep, policy: None }
    }

    /// Without the policy and its word limit, the editor's routes change nothing.
    pub fn with_policy(self, policy: Option<Arc<Policy>>) -> Self {
        Self { keep: policy.as_ref().map(|policy| policy.keep.unshown).or(self.keep), policy, ..self }
    }

    /// The routes under /v1, for those who send `token`. They have no fallback outside /v1.
    pub fn guarded_by(self, token: Token) -> Router {
        self.routes().route_layer(from_fn_with_state(token, token::require))
    }

    /// The routes with no check of their own, for behind a gateway that has authorised the caller.
    pub fn already_authorised(self) -> Router {
        self.routes().fallback(no_route)
    }

    fn routes(self) -> Router {
        Router::new()
            .route("/v1/stories", get(stories::list))
            .route("/v1/stories.atom", get(atom::feed))
            .route("/v1/stories/{id}", get(stories::one).delete(stories::take_down))
            .route("/v1/stories/{id}/shown", post(stories::mark_shown))
            .route("/v1/stories/changes", get(story_changes::list))
            .route("/v1/editions", get(editions::list))
            .route("/v1/editions/{number}", get(editions::one))
            .route("/v1/records", get(editing::list))
            .route("/v1/records/retry", post(editing::retry_all))
            .route("/v1/records/{id}", get(record::one))
            .route("/v1/records/{id}/edits", post(editing::edit))
            .route("/v1/removals", get(removals::list))
            .merge(prices::routes())
            .route("/v1/openapi.json", get(document::serve))
            .route("/v1/{*rest}", any(no_route))
            .method_not_allowed_fallback(async || {
                Problem::new(StatusCode::METHOD_NOT_ALLOWED, "the Allow header lists this route's methods")
            })
            .route_layer(map_response(forbid_caching))
            .with_state(self)
    }
}

async fn no_route() -> Problem {
    Problem::not_found("there is no such route; /v1/openapi.json lists them")
}

/// Times are given to the second, as some clients cannot read a fraction.
fn to_second(time: Timestamp) -> Timestamp {
    Timestamp::from_second(time.as_second()).unwrap_or(time)
}

/// A cache on the way would outlive a takedown.
async fn forbid_caching(mut response: Response) -> Response {
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}
