//! Asking for the token.

use std::sync::Arc;

use axum::Form;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use maud::html;
use serde::Deserialize;

use crate::console::format::link;
use crate::console::parts::{Tone, notice};
use crate::console::{Console, forms, guard, layout};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Attempt {
    token: String,
    next: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Shown {
    next: String,
    wrong: bool,
}

pub(crate) async fn show(
    State(console): State<Arc<Console>>,
    headers: HeaderMap,
    Query(shown): Query<Shown>,
) -> Response {
    if console.has_session(&headers) {
        Redirect::to(guard::own_path(&shown.next)).into_response()
    } else {
        ask(&shown.next, shown.wrong)
    }
}

pub(crate) fn ask(next: &str, was_wrong: bool) -> Response {
    let content = html! {
        p.muted { code { "mannerly serve" } " says where its token is when it starts." }
        @if was_wrong { (notice(Tone::Bad, "That is not this server's token.")) }
        form.stack method="post" action="/console/sign-in" {
            input type="hidden" name="next" value=(guard::own_path(next));
            label for="token" { "Token" }
            input #token type="password" name="token" autocomplete="current-password" required autofocus;
            button.primary { "Sign in" }
        }
    };
    (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], layout::alone("Sign in", content))
        .into_response()
}

pub(crate) async fn submit(
    State(console): State<Arc<Console>>,
    headers: HeaderMap,
    Form(attempt): Form<Attempt>,
) -> Response {
    if console.token.matches(attempt.token.trim()) {
        console.admit(&headers, guard::own_path(&attempt.next))
    } else if forms::wants_a_page(&headers) {
        let again = [("next", guard::own_path(&attempt.next)), ("wrong", "true")];
        Redirect::to(&link("/console/sign-in", &again)).into_response()
    } else {
        ask(&attempt.next, true)
    }
}

pub(crate) async fn leave(State(console): State<Arc<Console>>, headers: HeaderMap) -> Response {
    console.dismiss(&headers)
}
