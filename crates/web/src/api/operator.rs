//! The routes for running the bot from day to day.

use axum::Router;
use axum::routing::{get, post};
use utoipa::OpenApi;

use super::{Api, explain, optouts, reviews, runs, sites, status, takedowns};

pub(super) fn routes() -> Router<Api> {
    Router::new()
        .route("/v1/status", get(status::whole))
        .route("/v1/warnings", get(status::warnings))
        .route("/v1/sites", get(sites::list))
        .route("/v1/sites/{site}", get(sites::one))
        .route("/v1/explain", get(explain::one))
        .route("/v1/runs", get(runs::list).post(runs::start))
        .route("/v1/runs/{number}", get(runs::one))
        .route("/v1/pause", post(runs::pause))
        .route("/v1/resume", post(runs::resume))
        .route("/v1/optouts", get(optouts::list).post(optouts::add))
        .route("/v1/optouts/{domain}", get(optouts::one).delete(optouts::lift))
        .route("/v1/reviews", get(reviews::list))
        .route("/v1/reviews/mail", post(reviews::receive_mail))
        .route("/v1/reviews/{id}", get(reviews::one))
        .route("/v1/reviews/{id}/decision", post(reviews::decide))
        .route("/v1/takedowns", post(takedowns::add))
}

#[derive(OpenApi)]
#[openapi(paths(
    status::whole,
    status::warnings,
    sites::list,
    sites::one,
    explain::one,
    runs::list,
    runs::start,
    runs::one,
    runs::pause,
    runs::resume,
    optouts::list,
    optouts::add,
    optouts::one,
    optouts::lift,
    reviews::list,
    reviews::receive_mail,
    reviews::one,
    reviews::decide,
    takedowns::add,
))]
pub(super) struct Document;
