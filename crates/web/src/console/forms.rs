//! Keeps Back and reload working, whatever a form's handler does: a browser's POST always ends in a redirect,
//! and a GET of an address that only takes forms leads to a page.

use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use url::form_urlencoded;

use super::receipt::Receipt;
use super::view::Failure;
use super::{Console, MAX_FORM_BYTES};

/// The fields of the form that a request carries.
#[derive(Clone, Default)]
pub(super) struct Sent(pub(super) Arc<[(String, String)]>);

pub(super) async fn lead_to_a_page(
    State(console): State<Arc<Console>>,
    request: Request,
    next: Next,
) -> Response {
    let (method, parent) = (request.method().clone(), parent(request.uri().path()));
    let origin = referring_page(request.headers()).unwrap_or_else(|| parent.clone());
    let is_browsers_form = method == Method::POST && wants_a_page(request.headers());
    let (sent, response) = match read_fields(request).await {
        Ok((sent, request)) => (sent, next.run(request).await),
        Err(failure) => (Sent::default(), failure.into_response()),
    };
    if method.is_safe() && response.status() == StatusCode::METHOD_NOT_ALLOWED {
        return Redirect::to(&parent).into_response();
    }
    if !is_browsers_form || response.status().is_redirection() {
        return response;
    }
    match response.extensions().get::<Failure>() {
        Some(failure) => console.hand_over(Receipt::failed(failure), &sent, &origin),
        // It was not signed in, and that page will ask it to.
        None => Redirect::to(super::guard::own_path(&origin)).into_response(),
    }
}

/// A program gets the status code instead.
pub(super) fn wants_a_page(headers: &HeaderMap) -> bool {
    headers
        .get(header::ACCEPT)
        .and_then(|kinds| kinds.to_str().ok())
        .is_some_and(|it| it.contains("text/html"))
}

async fn read_fields(request: Request) -> Result<(Sent, Request), Failure> {
    let kind = request.headers().get(header::CONTENT_TYPE);
    if !kind.is_some_and(|kind| kind.as_bytes().starts_with(b"application/x-www-form-urlencoded")) {
        return Ok((Sent::default(), request));
    }
    let (mut parts, body) = request.into_parts();
    let body = to_bytes(body, MAX_FORM_BYTES).await.map_err(|_| Failure::too_large())?;
    let sent = Sent(form_urlencoded::parse(&body).into_owned().collect());
    parts.extensions.insert(sent.clone());
    Ok((sent, Request::from_parts(parts, Body::from(body))))
}

fn referring_page(headers: &HeaderMap) -> Option<String> {
    let address: Uri = headers.get(header::REFERER)?.to_str().ok()?.parse().ok()?;
    Some(address.path_and_query()?.to_string())
}

fn parent(path: &str) -> String {
    match path.rsplit_once('/').map_or("", |(parent, _)| parent) {
        "" | "/console" => "/".to_owned(),
        // That page needs a product's name.
        "/console/product" => "/console/products".to_owned(),
        parent => parent.to_owned(),
    }
}
