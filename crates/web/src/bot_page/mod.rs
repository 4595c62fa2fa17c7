//! The bot's public page, written from its policy so that the two cannot disagree, and its key directory.

mod conduct;
mod document;
mod html;
mod identity;
mod keeping;
mod markdown;
mod signals;

use std::sync::Arc;

use axum::Router;
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use mannerly_crawl::Clock;
use mannerly_crawl::audit::{KEY_DIRECTORY_PATH, SigningKey};
use mannerly_rules::Policy;

use self::document::Document;

/// Where the opt-out form is, seen from `/bot`.
pub const FORM_ADDRESS: &str = "optout";

/// "About this crawler", in plain English.
pub struct BotPage(Document);

impl BotPage {
    /// `form` is the address that the page gives for the opt-out form.
    pub fn new(policy: &Policy, key: Option<&SigningKey>, form: &str) -> Self {
        let sections = vec![
            identity::recognising(policy, key),
            conduct::fetching(policy),
            conduct::robots(policy),
            conduct::pace(policy),
            keeping::kept(policy),
            signals::obeyed(policy),
            keeping::shown(policy),
            conduct::browser(policy),
            identity::leaving(policy, form),
        ];
        Self(Document { title: format!("About {}", policy.bot.name), lead: identity::lead(policy), sections })
    }

    /// A whole page that loads nothing else.
    pub fn html(&self) -> String {
        html::write(&self.0)
    }

    /// The same page as CommonMark, to publish elsewhere.
    pub fn markdown(&self) -> String {
        markdown::write(&self.0)
    }
}

/// Serves `/bot`, and the key directory if the policy signs requests and there is a key.
pub fn router(policy: Arc<Policy>, key: Option<SigningKey>) -> Router {
    let headers = [
        (CACHE_CONTROL, "max-age=60"),
        (CONTENT_SECURITY_POLICY, "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    let page = (headers, Html(BotPage::new(&policy, key.as_ref(), FORM_ADDRESS).html()));
    Router::new()
        .route("/bot", get(|| async { page }))
        .route(KEY_DIRECTORY_PATH, get(|| async move { directory(&policy, key.as_ref()) }))
}

fn directory(policy: &Policy, key: Option<&SigningKey>) -> Response {
    let Some(key) = key.filter(|_| policy.signing.enabled) else {
        return (StatusCode::NOT_FOUND, "This bot does not sign its requests.\n").into_response();
    };
    // Not the Host header: that would vouch for our key under any name that a stranger asked with.
    let agent = policy.signature_agent();
    let authority = agent.split_once("://").map_or(&*agent, |(_, authority)| authority);
    let headers = [
        (CONTENT_TYPE, "application/http-message-signatures-directory+json"),
        (CACHE_CONTROL, "max-age=3600"),
    ];
    (headers, key.directory_headers(authority, Clock::system().now()), key.directory()).into_response()
}
