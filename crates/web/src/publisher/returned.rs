//! Keeps Back and reload working after a form is refused. The next call may reach another function, so what
//! was typed travels in a cookie while the browser is redirected, and not in an address that logs would keep.

use std::convert::Infallible;

use axum::Extension;
use axum::extract::{FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use mannerly_publisher::ClaimService;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::public_path;
use crate::console::cookie;

const COOKIE: &str = "mannerly-form";
const SECONDS: u32 = 3600;

/// Browsers keep 4,096 bytes, with the name.
const MAX_COOKIE_BYTES: usize = 3900;

/// What a refused form had in it, and why it was refused if its fields do not tell.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Returned {
    /// Also in the address, so that no other page shows it.
    mark: u32,
    typed: Value,
    pub(super) alert: Option<String>,
}

/// Marks the answer to a form as one that `page` can show.
#[derive(Clone)]
pub(super) struct ShownAt {
    page: String,
    returned: Returned,
}

pub(super) fn shown_at(page: &str, typed: impl Serialize, alert: Option<&str>) -> Extension<ShownAt> {
    let (mark, typed) = (getrandom::u32().unwrap_or(0), serde_json::to_value(typed).unwrap_or_default());
    Extension(ShownAt {
        page: page.to_owned(),
        returned: Returned { mark, typed, alert: alert.map(Into::into) },
    })
}

impl Returned {
    pub(super) fn typed<T: DeserializeOwned>(&self) -> Option<T> {
        T::deserialize(&self.typed).ok()
    }

    fn query(&self) -> String {
        format!("answer={}", self.mark)
    }
}

impl<S: Sync> FromRequestParts<S> for Returned {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        let json = cookie(&parts.headers, COOKIE).and_then(|it| BASE64_URL_SAFE_NO_PAD.decode(it).ok());
        let returned = json.and_then(|json| serde_json::from_slice::<Self>(&json).ok());
        Ok(returned.filter(|it| parts.uri.query() == Some(&it.query())).unwrap_or_default())
    }
}

/// A page sets the cookie empty, so a form that comes with it is from a browser that will keep it.
pub(super) async fn lead_to_a_page(
    State(service): State<ClaimService>,
    request: Request,
    next: Next,
) -> Response {
    let (is_form, keeps_cookies) =
        (request.method() == Method::POST, cookie(request.headers(), COOKIE).is_some());
    let setting = |value: &str| {
        let path = public_path(&service, "/optout");
        [(
            header::SET_COOKIE,
            format!("{COOKIE}={value}; Path={path}; Max-Age={SECONDS}; HttpOnly; SameSite=Lax"),
        )]
    };
    let mut response = next.run(request).await;
    if !is_form {
        return if keeps_cookies { response } else { (setting(""), response).into_response() };
    }
    if let Some(ShownAt { page, returned }) = response.extensions().get().filter(|_| keeps_cookies) {
        let value = BASE64_URL_SAFE_NO_PAD.encode(serde_json::to_vec(returned).unwrap_or_default());
        if value.len() <= MAX_COOKIE_BYTES {
            let page = format!("{}?{}", public_path(&service, page), returned.query());
            return (setting(&value), Redirect::to(&page)).into_response();
        }
    }
    // The answer stays at the form's address, and Back can show it only if the browser may keep it.
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("private, no-cache"));
    response
}
