//! Reading a request's path, query and body, with a [`Problem`] for what cannot be read.

use axum::body::{Bytes, to_bytes};
use axum::extract::{FromRequest, FromRequestParts, Path, Query, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use mannerly_rules::text;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Problem;

const MAX_QUERY_BYTES: usize = 8192;

/// On AWS a call has 29 seconds for what its body asks.
const MAX_BODY_BYTES: usize = 500_000;

/// The query string. Give `T` `deny_unknown_fields`, so that a misspelt filter is not ignored.
pub(crate) struct Parameters<T>(pub(crate) T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Parameters<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        if parts.uri.query().is_some_and(|query| query.len() > MAX_QUERY_BYTES) {
            let detail = format!("the query is over the limit of {MAX_QUERY_BYTES} bytes");
            return Err(Problem::new(StatusCode::URI_TOO_LONG, detail));
        }
        let query = Query::try_from_uri(&parts.uri).map_err(|error| {
            Problem::bad_request(error.body_text().trim_start_matches("Failed to deserialize query string: "))
        })?;
        Ok(Self(query.0))
    }
}

/// For a route that takes none, so that `/v1/pause?site=…` is refused and does not pause everything.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct NoParameters {}

/// The request's body, whatever its Content-Type.
pub(crate) struct Upload(pub(crate) Bytes);

impl<S: Sync> FromRequest<S> for Upload {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self, Problem> {
        let detail = format!("the body was cut off, or is over the limit of {MAX_BODY_BYTES} bytes");
        let read = to_bytes(request.into_body(), MAX_BODY_BYTES).await;
        read.map(Self).map_err(|_| Problem::new(StatusCode::PAYLOAD_TOO_LARGE, detail))
    }
}

/// A body of JSON. Give `T` `deny_unknown_fields`.
pub(crate) struct JsonBody<T>(pub(crate) T);

impl<T: DeserializeOwned, S: Sync + Send> FromRequest<S> for JsonBody<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self, Problem> {
        let Upload(body) = Upload::from_request(request, state).await?;
        read_json(&body).map(Self)
    }
}

/// For a route that takes none, so that a body which names one site is refused. `{}` is as good as none.
pub(crate) struct NoBody;

impl<S: Sync + Send> FromRequest<S> for NoBody {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self, Problem> {
        let Upload(body) = Upload::from_request(request, state).await?;
        if !body.trim_ascii().is_empty() {
            read_json::<Option<NoParameters>>(&body)?;
        }
        Ok(Self)
    }
}

/// A body that was sent from a file may have a byte order mark, or be UTF-16.
fn read_json<T: DeserializeOwned>(body: &[u8]) -> Result<T, Problem> {
    let decoded = text::sniff(body).map(|encoding| text::decode(body, || encoding));
    serde_json::from_slice(decoded.as_deref().map_or(body, str::as_bytes))
        .map_err(|error| Problem::bad_request(format!("the body: {error}")))
}

/// The one variable part of a route's path.
pub(crate) struct Segment(pub(crate) String);

impl<S: Send + Sync> FromRequestParts<S> for Segment {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let path = Path::from_request_parts(parts, state).await;
        Ok(Self(path.map_err(|_| Problem::bad_request("the path is not valid UTF-8"))?.0))
    }
}

/// The parameter `name` as an RFC 3339 time, or as a date, which starts at midnight UTC.
pub(crate) fn time(name: &str, given: Option<&str>) -> Result<Option<Timestamp>, Problem> {
    let read = |text: &str| {
        // A "+" that was not escaped arrives as a space.
        let with_plus = text.rsplit_once(' ').map(|(time, offset)| format!("{time}+{offset}"));
        let midnight = || {
            let date: Date = text.parse().ok().filter(|_| text.len() == "2026-03-01".len())?;
            Offset::UTC.to_timestamp(date.at(0, 0, 0, 0)).ok()
        };
        text.parse().ok().or_else(|| with_plus?.parse().ok()).or_else(midnight).ok_or_else(|| {
            Problem::bad_request(format!("{name} must be like 2026-03-01T06:00:00+05:30, or 2026-03-01"))
        })
    };
    given.map(read).transpose()
}
