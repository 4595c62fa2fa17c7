//! Watched products.

use axum::Router;
use utoipa::OpenApi;

use crate::api::Api;

pub(super) fn routes() -> Router<Api> {
    Router::new()
}

#[derive(OpenApi)]
#[openapi(paths())]
pub(super) struct Document;
