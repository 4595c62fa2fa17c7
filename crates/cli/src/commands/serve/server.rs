//! What outlasts a reload, and the routes that it makes of each policy.

use std::sync::Arc;

use axum::Router;
use axum::routing::get;
use mannerly_crawl::Store;
use mannerly_crawl::trial::Access;
use mannerly_publisher::ClaimService;
use mannerly_rules::Policy;
use mannerly_web::api::{Api, Token};
use mannerly_web::bot_page;
use mannerly_web::console::{Console, Memory};

use super::listening::nothing_here;
use super::monitor::Monitor;
use super::settings::Settings;
use super::{Arguments, health, metrics};
use crate::commands::sources::trial;
use crate::deployment::Deployment;

pub(super) struct Server<'a> {
    pub(super) deployment: &'a Deployment,
    pub(super) arguments: Arguments,
    pub(super) store: Store,
    pub(super) token: Token,
    pub(super) app_token: Token,
    pub(super) monitor: Arc<Monitor>,
    pub(super) memory: Memory,
}

impl Server<'_> {
    pub(super) fn is_local(&self) -> bool {
        self.deployment.data_folder().is_some()
    }

    /// The service behind the publishers' form.
    pub(super) fn claim_service(&self, policy: &Policy) -> ClaimService {
        self.arguments.publishers.public_service(self.store.clone(), policy)
    }

    pub(super) fn routes(&self, settings: &Settings, service: &ClaimService) -> Router {
        self.api(&settings.policy, service)
            .merge(self.console(settings))
            .merge(self.arguments.publishers.routes(service.clone()))
            .merge(bot_page::router(settings.policy.clone(), settings.key.clone()))
            .route("/healthz", get(health::answer).with_state(self.monitor.clone()))
            .fallback(nothing_here)
    }

    fn api(&self, policy: &Arc<Policy>, service: &ClaimService) -> Router {
        let metrics = get(metrics::answer).with_state((self.monitor.clone(), policy.clone()));
        Api::new(self.store.clone(), None)
            .with_policy(Some(policy.clone()))
            .with_claim_service(service.clone())
            .with_app_token(self.app_token.clone())
            .guarded_with(self.token.clone(), Router::new().route("/metrics", metrics))
    }

    fn console(&self, settings: &Settings) -> Router {
        let Arguments { listen, console_host, publishers } = &self.arguments;
        let review = publishers.review_service(self.store.clone(), &settings.policy);
        Console::new(self.store.clone(), settings.policy.clone(), review, self.token.clone(), listen.ip())
            .with_memory(self.memory.clone())
            .with_hosts(console_host.clone())
            .with_access(self.trial_access(settings))
            .router()
    }

    /// The console tries a source as `sources try` does.
    fn trial_access(&self, settings: &Settings) -> impl Fn(&Policy) -> Result<Access, String> + use<> {
        let (key, is_local) = (settings.key.clone(), self.is_local());
        move |policy| trial::access(policy, key.clone(), is_local).map_err(|why| format!("{why:#}"))
    }
}
