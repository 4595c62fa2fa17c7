//! A place that its bot has left hears of no takedown, so it serves nothing.

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::Response;
use mannerly_crawl::Store;
use mannerly_engine::Runs;

use super::Problem;

/// Not a 410, which would tell an app to drop its story or its cursor.
pub(super) async fn refuse(
    State(store): State<Store>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    match Runs::new(&store).relocation().await? {
        Some(relocation) => Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, relocation)),
        None => Ok(next.run(request).await),
    }
}
