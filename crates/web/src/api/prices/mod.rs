//! Price history, product search and the list of changes.

pub(crate) mod changes;
mod corrections;
mod history;
mod lookup;
mod matches;
mod search;
mod watches;

use axum::Router;
use axum::routing::{get, post};
use serde::Serialize;
use utoipa::{OpenApi, ToSchema};

use super::Api;
use super::time::Time;

pub(super) fn routes() -> Router<Api> {
    Router::new()
        .route("/v1/prices", get(lookup::one))
        .route("/v1/prices/lookup", post(lookup::several))
        .route("/v1/prices/corrections", post(corrections::correct))
        .route("/v1/prices/import", post(corrections::import))
        .route("/v1/prices/changes", get(changes::list))
        .merge(search::routes())
        .merge(matches::routes())
        .merge(watches::routes())
}

#[derive(OpenApi)]
#[openapi(paths(lookup::one, lookup::several, corrections::correct, corrections::import, changes::list))]
struct Document;

pub(super) fn document() -> utoipa::openapi::OpenApi {
    Document::openapi()
        .merge_from(search::Document::openapi())
        .merge_from(matches::Document::openapi())
        .merge_from(watches::Document::openapi())
}

#[derive(Serialize, ToSchema)]
struct Gone {
    /// `not_found` (404 or 410), `off_sitemap`, `redirected`, `withdrawn` (no longer on its page),
    /// `source_removed` or `excluded` (by its source's patterns).
    #[schema(value_type = String)]
    reason: mannerly_crawl::GoneReason,
    since: Time,
}

impl From<mannerly_crawl::Gone> for Gone {
    fn from(gone: mannerly_crawl::Gone) -> Self {
        Self { reason: gone.reason, since: Time(gone.since) }
    }
}
