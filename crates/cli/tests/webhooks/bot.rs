//! A bot whose courier has only the grants that its function has on AWS.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use mannerly_crawl::status::{Concern, Status};
use mannerly_crawl::webhooks::{Courier, EndpointStatus, Secret, SecretError, SecretStore, Secrets, Shift};
use mannerly_testkit::documents::product;
use mannerly_testkit::roles::Role;
use mannerly_testkit::world::{World, policy};
use mannerly_web::webhooks::ApiPayloads;
use tokio_util::sync::CancellationToken;

use super::receiver::Receiver;

pub(super) const PRICES: &str = "events = ['prices.changed'], batch = 2";

const PAGES: [&str; 5] = ["/1", "/2", "/3", "/4", "/5"];

struct OneSecret(Secrets);

#[async_trait]
impl SecretStore for OneSecret {
    async fn load(&self, _: &str) -> Result<Option<Secrets>, SecretError> {
        Ok(Some(self.0.clone()))
    }

    async fn store(&self, _: &str, _: &Secrets, _: bool) -> Result<bool, SecretError> {
        unreachable!("a courier stores no secret")
    }

    fn place(&self, _: &str) -> String {
        "memory".to_owned()
    }
}

pub(super) struct Bot {
    world: World,
    pub(super) app: Receiver,
    pub(super) secrets: Secrets,
}

impl Deref for Bot {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl Bot {
    /// `endpoints` are each a name, and the keys other than `url`.
    pub(super) async fn new(world: World, endpoints: &[(&str, &str)]) -> Self {
        let mut bot = Self { world, app: Receiver::default(), secrets: Secret::generate().unwrap().into() };
        bot.declare(endpoints).await;
        bot
    }

    /// One that has seen five products at 100.
    pub(super) async fn with_shop(endpoints: &[(&str, &str)]) -> Self {
        let bot = Self::new(World::prices(""), endpoints).await;
        bot.shop("shop.test", &PAGES, "").await;
        bot.crawl().await;
        bot
    }

    /// Puts these endpoints in the policy in place of those it had, and lets the courier see them.
    pub(super) async fn declare(&mut self, endpoints: &[(&str, &str)]) {
        let lines: String = endpoints.iter().map(|(name, keys)| self.app.endpoint(name, keys)).collect();
        let webhooks = policy(&self.policy.preset.to_string(), &lines).webhooks.clone();
        Arc::make_mut(&mut self.world.policy).webhooks = webhooks;
        self.deliver().await;
    }

    /// A run in which all five products have this price.
    pub(super) async fn sale(&self, price: u32) {
        PAGES
            .iter()
            .for_each(|page| self.sites.serve(&format!("shop.test{page}"), product(&price.to_string())));
        self.crawl_again().await;
    }

    pub(super) fn courier(&self) -> Courier {
        let store = self.store_as(Role::Webhooks);
        let payloads = Arc::new(ApiPayloads::new(store.clone(), &self.policy));
        let secrets = Arc::new(OneSecret(self.secrets.clone()));
        Courier::new(store, self.policy.clone(), payloads, secrets, Arc::new(self.app.clone()))
    }

    /// Sends what is due.
    pub(super) async fn deliver(&self) {
        self.courier().work(&Shift::once(CancellationToken::new(), Duration::ZERO)).await.unwrap();
    }

    pub(super) async fn deliver_after(&self, pause: Duration) {
        tokio::time::sleep(pause).await;
        self.deliver().await;
    }

    /// The prices that an endpoint has been told of, in order.
    pub(super) fn prices(&self, endpoint: &str) -> Vec<u32> {
        let changes = self.app.changes(endpoint);
        changes
            .iter()
            .map(|it| it["offer"]["price"].as_str().unwrap().parse::<f64>().unwrap() as u32)
            .collect()
    }

    /// Of the first endpoint.
    pub(super) async fn status(&self) -> EndpointStatus {
        EndpointStatus::read_all(&self.store, &self.policy).await.unwrap().remove(0)
    }

    /// What `status` says of failing endpoints.
    pub(super) async fn warnings(&self) -> Vec<String> {
        let warnings = Status::read(&self.store, Some(&self.policy)).await.unwrap().warnings.into_iter();
        warnings.filter(|it| it.concern == Concern::WebhookFailing).map(|it| it.message).collect()
    }
}
