//! The operator's console: pages rendered here, with their two assets in the binary.

mod chart;
mod format;
mod forms;
mod guard;
mod kept;
mod layout;
mod memory;
mod offers;
mod pages;
mod parts;
mod receipt;
mod sessions;
pub mod source_list;
mod trials;
mod upload;
mod view;

use std::net::IpAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::{from_fn_with_state, map_response};
use axum::response::Redirect;
use axum::routing::{any, get, post};
use mannerly_crawl::Store;
use mannerly_publisher::ClaimService;
use mannerly_rules::Policy;

pub(crate) use self::guard::cookie;
pub use self::memory::Memory;
use self::pages::{
    changes, explain, matches, overview, price_import, product, products, review, sign_in, site, sources,
    stories, trial, watches,
};
use crate::api::Token;

/// Of any form but an import.
const MAX_FORM_BYTES: usize = 256 * 1024;

/// The operator's web interface to one or more bots, behind a token.
pub struct Console {
    token: Token,
    listening_on: IpAddr,
    hosts: Vec<String>,
    /// Never empty.
    bots: Vec<Bot>,
    banner: Option<String>,
    access: Option<trials::AccessFor>,
    memory: Memory,
}

struct Bot {
    store: Store,
    policy: Arc<Policy>,
    service: ClaimService,
    kept: kept::Kept,
}

impl Bot {
    fn new(store: Store, policy: Arc<Policy>, service: ClaimService) -> Self {
        Self {
            service: service.with_policy(&policy).with_time_limit(crate::publisher::REMOVAL_TIME),
            kept: kept::Kept::default(),
            store,
            policy,
        }
    }
}

impl Console {
    /// It answers to `localhost`, to loopback addresses and to `listening_on`, and to no other Host.
    pub fn new(
        store: Store,
        policy: Arc<Policy>,
        service: ClaimService,
        token: Token,
        listening_on: IpAddr,
    ) -> Self {
        Self {
            token,
            listening_on,
            hosts: Vec::new(),
            bots: vec![Bot::new(store, policy, service)],
            banner: None,
            access: None,
            memory: Memory::default(),
        }
    }

    /// More names to answer to, such as that of a proxy in front.
    pub fn with_hosts(self, hosts: Vec<String>) -> Self {
        Self { hosts, ..self }
    }

    /// Shares sessions and results with the console that this one replaces.
    pub fn with_memory(self, memory: Memory) -> Self {
        Self { memory, ..self }
    }

    /// Lets the operator switch to another bot.
    pub fn with_another_bot(mut self, store: Store, policy: Arc<Policy>, service: ClaimService) -> Self {
        self.bots.push(Bot::new(store, policy, service));
        self
    }

    /// Labels every page as sample data, with this explanation.
    pub fn with_sample_data(self, explanation: impl Into<String>) -> Self {
        Self { banner: Some(explanation.into()), ..self }
    }

    /// The routes at `/` and under `/console`.
    pub fn router(self) -> Router {
        let console = Arc::new(self);
        let asset = |kind, text: &'static str| get(async move || ([(CONTENT_TYPE, kind)], text));
        Router::new()
            .route("/", get(overview::show))
            .route("/console", get(async || Redirect::to("/")))
            .route("/console/", get(async || Redirect::to("/")))
            .route("/console/crawl", post(overview::control_crawl))
            .route("/console/bots/{number}", get(view::switch_bot))
            .route("/console/sources", get(sources::list).post(sources::registration::add))
            .route("/console/sources/import", post(sources::registration::import))
            .route("/console/sources/state", post(sources::editing::pause))
            .route("/console/sources/edit", get(sources::editing::show).post(sources::editing::save))
            .route("/console/sources/remove", post(sources::editing::remove))
            .route("/console/sources/try", post(trial::start))
            .route("/console/sources/try/{id}", get(trial::show).post(trial::change))
            .route("/console/sites/{site}", get(site::show))
            .route("/console/stories", get(stories::list))
            .route("/console/stories/edition", get(stories::edition::show))
            .route("/console/stories/article", get(stories::article::show).post(stories::editing::edit))
            .route("/console/stories/retry", post(stories::editing::retry_all))
            .route("/console/stories/{list}", get(stories::aside::list))
            .route("/console/products", get(products::search))
            .route("/console/product", get(product::show))
            .route("/console/product/correct", post(product::correction::make))
            .route("/console/products/import", get(price_import::show).post(price_import::import))
            .route("/console/changes", get(changes::list))
            .route("/console/matches", get(matches::list).post(matches::decision::decide))
            .route("/console/matches/accept-all", post(matches::decision::accept_all))
            .route("/console/matches/import", post(matches::decision::import))
            .route("/console/watches", get(watches::list).post(watches::add))
            .route("/console/watches/remove", post(watches::remove))
            .route("/console/receipts/{id}", get(receipt::rejects))
            .route("/console/review", get(review::list))
            .route("/console/review/{id}", post(review::decide))
            .route("/console/explain", get(explain::show))
            .route("/console/sign-out", post(sign_in::leave))
            .route("/console/{*rest}", any(view::not_found))
            .route_layer(from_fn_with_state(console.clone(), guard::require_token))
            .route("/console/sign-in", get(sign_in::show).post(sign_in::submit))
            .route(
                "/console/console.css",
                asset("text/css; charset=utf-8", include_str!("assets/console.css")),
            )
            .route(
                "/console/live.js",
                asset("text/javascript; charset=utf-8", include_str!("assets/live.js")),
            )
            .route("/console/icon.svg", asset("image/svg+xml", include_str!("assets/icon.svg")))
            .route_layer(map_response(view::explain_rejection))
            .route_layer(from_fn_with_state(console.clone(), forms::lead_to_a_page))
            .route_layer(DefaultBodyLimit::max(MAX_FORM_BYTES))
            .route_layer(from_fn_with_state(console.clone(), guard::refuse_other_sites))
            .with_state(console)
    }
}
