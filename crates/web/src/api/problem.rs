//! Errors as RFC 9457 problem details.

use std::fmt::Display;

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use mannerly_crawl::{RunError, StoreError};
use mannerly_publisher::ClaimError;
use mannerly_summary::EditError;
use serde::Serialize;
use utoipa::ToSchema;

/// An error, as RFC 9457 describes it.
#[derive(Debug, Serialize, ToSchema)]
pub struct Problem {
    /// Always `about:blank`: the status says what kind of problem it is.
    r#type: &'static str,
    title: &'static str,
    status: u16,
    /// The cause, for a person.
    detail: String,
    /// Only when an editor must see the checks' findings first.
    #[serde(skip_serializing_if = "Option::is_none")]
    objections: Option<Box<Objections>>,
}

#[derive(Debug, Serialize, ToSchema)]
struct Objections {
    faults: Vec<String>,
    doubts: Vec<String>,
    /// Send the request again with this as `accept`, to serve the words all the same.
    accept: String,
}

impl Problem {
    /// The title is the status's standard reason. `detail` is shown to the caller.
    pub fn new(status: StatusCode, detail: impl ToString) -> Self {
        let title = status.canonical_reason().unwrap_or("Error");
        Self {
            r#type: "about:blank",
            title,
            status: status.as_u16(),
            detail: detail.to_string(),
            objections: None,
        }
    }

    pub(crate) fn bad_request(detail: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, detail)
    }

    /// For `map_err`: a 400 that names the field or parameter.
    pub(crate) fn in_field<E: Display>(name: &'static str) -> impl Fn(E) -> Self {
        move |why| Self::bad_request(format!("{name}: {why}"))
    }

    /// Work that nothing finishes unless it is asked for again, and so must not pass for a success.
    pub(crate) fn unfinished(what: impl Display) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, format!("{what}; send the request again to do the rest"))
    }

    pub(crate) fn not_found(detail: impl ToString) -> Self {
        Self::new(StatusCode::NOT_FOUND, detail)
    }

    pub(crate) fn gone(detail: impl ToString) -> Self {
        Self::new(StatusCode::GONE, detail)
    }
}

impl From<StoreError> for Problem {
    /// The cause may name tables and paths, so it goes to the log and not to the caller.
    fn from(error: StoreError) -> Self {
        tracing::error!(%error, "a request to the API failed");
        let detail = match error {
            StoreError::Unavailable(_) => {
                return Self::new(StatusCode::SERVICE_UNAVAILABLE, "the store is not answering; try again");
            }
            StoreError::Corrupt(_) => "the store is damaged; `mannerly doctor` says what can be saved",
            StoreError::Damaged { .. } => {
                "a stored item is damaged or too large; the server's log names it, and `mannerly doctor` checks the store"
            }
            StoreError::Newer { .. } => "a later release has written to the store; upgrade Mannerly",
            _ => "the store failed; the server's log says why",
        };
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, detail)
    }
}

impl From<EditError> for Problem {
    fn from(error: EditError) -> Self {
        match error {
            EditError::Store(error) => error.into(),
            EditError::NoName | EditError::NotForAll | EditError::NoSuchTopic(_) => Self::bad_request(error),
            EditError::Gone | EditError::OtherGone => Self::not_found(error),
            EditError::OverLimit(_) => Self::new(StatusCode::UNPROCESSABLE_ENTITY, error),
            EditError::Objected(ref found) => {
                let (faults, doubts, accept) =
                    (found.faults.clone(), found.doubts.clone(), found.code.clone());
                let objections = Some(Box::new(Objections { faults, doubts, accept }));
                Self { objections, ..Self::new(StatusCode::CONFLICT, error) }
            }
            _ => Self::new(StatusCode::CONFLICT, error),
        }
    }
}

impl From<RunError> for Problem {
    fn from(error: RunError) -> Self {
        match error {
            RunError::Store(error) => error.into(),
            RunError::Paused => {
                Self::new(StatusCode::CONFLICT, "crawling is paused; POST /v1/resume lets it go on")
            }
            _ => Self::new(StatusCode::CONFLICT, error),
        }
    }
}

impl From<ClaimError> for Problem {
    fn from(error: ClaimError) -> Self {
        match error {
            ClaimError::Store(error) => error.into(),
            ClaimError::Unknown => Self::not_found(error),
            ClaimError::Ambiguous => Self::bad_request(error),
            ClaimError::NothingAsked | ClaimError::PurgeWithoutOptOut(_) => {
                Self::new(StatusCode::UNPROCESSABLE_ENTITY, error)
            }
            ClaimError::Service(_) => Self::new(StatusCode::SERVICE_UNAVAILABLE, error),
            _ => Self::new(StatusCode::CONFLICT, error),
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut response =
            (status, [(header::CONTENT_TYPE, "application/problem+json")], axum::Json(self)).into_response();
        if status == StatusCode::SERVICE_UNAVAILABLE {
            response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from_static("5"));
        }
        response
    }
}
