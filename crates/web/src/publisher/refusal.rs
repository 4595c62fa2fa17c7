//! Why a request was not served, as a page or as JSON.

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{AppendHeaders, IntoResponse, Response};
use mannerly_crawl::ClaimId;
use mannerly_publisher::ClaimError;
use maud::html;
use serde_json::json;

use super::MAX_BODY_BYTES;
use super::layout::{page, sentence};

pub(super) struct Refusal {
    status: StatusCode,
    detail: String,
    retry_after: Option<u64>,
}

/// A refusal that a program reads, after RFC 9457.
pub(super) struct Problem(pub(super) Refusal, pub(super) Vec<serde_json::Value>);

pub(super) fn claim_id(text: &str) -> Result<ClaimId, ClaimError> {
    ClaimId::parse(text).ok_or(ClaimError::Unknown)
}

impl Refusal {
    pub(super) fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        let detail = match status {
            StatusCode::PAYLOAD_TOO_LARGE => {
                format!("the request is over the limit of {MAX_BODY_BYTES} bytes")
            }
            _ => detail.into(),
        };
        Self { status, detail, retry_after: None }
    }

    pub(super) fn detail(&self) -> &str {
        &self.detail
    }

    pub(super) fn with(&self, body: impl IntoResponse) -> Response {
        let retry_after = self.retry_after.map(|seconds| (header::RETRY_AFTER, seconds));
        (self.status, AppendHeaders(retry_after), body).into_response()
    }
}

impl From<ClaimError> for Refusal {
    fn from(error: ClaimError) -> Self {
        match error {
            ClaimError::Unknown => Self::new(StatusCode::NOT_FOUND, error.to_string()),
            ClaimError::DeadLink => Self::new(StatusCode::GONE, error.to_string()),
            ClaimError::TooMany { retry_after } => Self {
                retry_after: Some(retry_after.as_secs() + 1),
                ..Self::new(StatusCode::TOO_MANY_REQUESTS, error.to_string())
            },
            _ => {
                tracing::error!(%error, "a publisher's request failed");
                let what = if matches!(error, ClaimError::Service(_)) { "a lookup" } else { "something" };
                Self::new(
                    StatusCode::SERVICE_UNAVAILABLE,
                    format!("{what} failed on our side; try again soon"),
                )
            }
        }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        self.with(page("That did not work", html! { p { (sentence(&self.detail)) } }))
    }
}

impl From<ClaimError> for Problem {
    fn from(error: ClaimError) -> Self {
        Self(error.into(), Vec::new())
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let Self(refusal, errors) = self;
        let status = refusal.status;
        let mut body =
            json!({"title": status.canonical_reason(), "status": status.as_u16(), "detail": refusal.detail});
        if !errors.is_empty() {
            body["errors"] = errors.into();
        }
        refusal.with(([(header::CONTENT_TYPE, "application/problem+json")], Json(body)))
    }
}
