//! Delivering to every endpoint, each at its own pace.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use mannerly_engine::Runs;
use mannerly_rules::{Endpoint, Policy};
use mannerly_store::Result;
use serde_json::json;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::attempt::Step;
use super::lookout;
use super::message::Message;
use super::payloads::Payloads;
use super::secret::SecretStore;
use super::sending::{Post, send};
use crate::forwarding::Store;

const BETWEEN_ROUNDS: Duration = Duration::from_secs(1);
const BETWEEN_LOOKS: Duration = Duration::from_secs(2);
const AFTER_A_FAILURE: Duration = Duration::from_secs(30);

/// When [`Courier::work`] ends.
#[derive(Debug, Clone, Default)]
pub struct Shift {
    /// From then on, it ends as soon as nothing is due.
    pub finish: CancellationToken,
    /// From then on, it starts no request.
    pub stop: CancellationToken,
    /// For how long after `stop` it waits for an answer.
    pub grace: Duration,
}

impl Shift {
    /// One that sends what is due, and then ends.
    pub fn once(stop: CancellationToken, grace: Duration) -> Self {
        let finish = CancellationToken::new();
        finish.cancel();
        Self { finish, stop, grace }
    }
}

/// Sends the policy's endpoints their events. Any number may work on one store, and may be cut off at any await.
pub struct Courier {
    pub(super) store: Store,
    pub(super) policy: Arc<Policy>,
    pub(super) payloads: Arc<dyn Payloads>,
    pub(super) secrets: Arc<dyn SecretStore>,
    pub(super) client: Arc<dyn Post>,
}

impl Courier {
    /// Makes no call.
    pub fn new(
        store: Store,
        policy: Arc<Policy>,
        payloads: Arc<dyn Payloads>,
        secrets: Arc<dyn SecretStore>,
        client: Arc<dyn Post>,
    ) -> Self {
        Self { store, policy, payloads, secrets, client }
    }

    /// Returns how many messages it delivered. An endpoint's failure is no error: it is stored, and logged.
    /// The store's is logged and outlasted, and returned only if it spoilt the last round.
    pub async fn work(&self, shift: &Shift) -> Result<u64> {
        let looked = CancellationToken::new();
        let looking = async {
            let _so_the_last_round_begins = looked.drop_guard_ref();
            let look = || async { shift.stop.run_until_cancelled(self.look()).await.unwrap_or(Ok(0)) };
            repeat(&shift.finish, shift, BETWEEN_LOOKS, look).await
        };
        let endpoints = self.policy.webhooks.endpoints.iter();
        let delivering: Vec<_> =
            endpoints.map(|endpoint| self.keep_delivering(endpoint, &looked, shift)).collect();
        let (looking, delivered) = tokio::join!(looking, join_all(delivering));
        delivered.into_iter().chain([looking]).sum()
    }

    /// Sends a `webhook.test` at once, whatever waits. Returns the answer's status, or why it failed.
    pub async fn test(&self, endpoint: &Endpoint) -> std::result::Result<u16, String> {
        if let Some(relocation) =
            Runs::new(&self.store).relocation().await.map_err(|error| error.to_string())?
        {
            return Err(relocation.to_string());
        }
        let (now, data) = (self.store.now(), json!({ "endpoint": endpoint.name }));
        let message = Message::new(&self.store.random().to_string(), "webhook.test", now, &data);
        let secrets = self.secrets_of(endpoint).await.map_err(|failure| failure.cause)?;
        let sent = send(&*self.client, &self.policy, endpoint, &message, &secrets, now).await;
        sent.map(|status| status.as_u16()).map_err(|failure| failure.cause)
    }

    async fn look(&self) -> Result<u64> {
        Box::pin(lookout::look(&self.store, &self.policy)).await.map(|()| 0)
    }

    async fn keep_delivering(
        &self,
        endpoint: &Endpoint,
        last: &CancellationToken,
        shift: &Shift,
    ) -> Result<u64> {
        repeat(last, shift, BETWEEN_ROUNDS, || self.deliver(endpoint, shift)).await
    }

    async fn deliver(&self, endpoint: &Endpoint, shift: &Shift) -> Result<u64> {
        let (mut secrets, mut delivered) = (None, 0);
        while !shift.stop.is_cancelled() {
            match Box::pin(self.step(endpoint, &mut secrets, shift)).await? {
                Step::Delivered => delivered += 1,
                Step::GoOn => tokio::task::yield_now().await,
                Step::Rest => break,
            }
        }
        Ok(delivered)
    }
}

/// Runs `round` until one has begun after `last`, or the shift stops, and sums what it returns.
async fn repeat<F: Future<Output = Result<u64>>>(
    last: &CancellationToken,
    shift: &Shift,
    pause: Duration,
    round: impl Fn() -> F,
) -> Result<u64> {
    let mut sum = 0;
    while !shift.stop.is_cancelled() {
        let is_last = last.is_cancelled();
        let pause = match round().await {
            Ok(count) if is_last => return Ok(sum + count),
            Ok(count) => {
                sum += count;
                pause
            }
            Err(error) if is_last => return Err(error),
            Err(error) => {
                tracing::warn!("webhooks are held up: {error}");
                AFTER_A_FAILURE
            }
        };
        tokio::select! {
            () = sleep(pause) => {}
            () = last.cancelled() => {}
            () = shift.stop.cancelled() => {}
        }
    }
    Ok(sum)
}
