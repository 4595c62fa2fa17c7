//! Delivering webhooks from this process. A stack has a function of its own for that.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use mannerly_crawl::webhooks::{Courier, EndpointStatus, Endpoints, Shift};
use mannerly_crawl::{HttpClient, Store};
use mannerly_rules::Policy;
use mannerly_web::webhooks::ApiPayloads;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::deployment::Deployment;

/// For how long after its run `crawl` starts requests. With [`GRACE`] it is how late webhooks can make its exit.
const AFTER_A_RUN: Duration = Duration::from_secs(3);

/// For how long a process that is stopping waits for an endpoint's answer.
pub(super) const GRACE: Duration = Duration::from_secs(2);

pub(crate) struct Delivery(Option<Courier>);

impl Delivery {
    /// Call it before crawling under `policy`, so that a new endpoint misses nothing of that.
    pub(crate) async fn start(deployment: &Deployment, store: &Store, policy: &Arc<Policy>) -> Result<Self> {
        if policy.webhooks.endpoints.is_empty() || deployment.data_folder().is_none() {
            return Ok(Self(None));
        }
        for endpoint in &policy.webhooks.endpoints {
            // The courier tries again, and no crawl waits for that.
            if let Err(error) = Endpoints::new(store).enrol(endpoint).await {
                eprintln!("warning: cannot set up the webhook {}: {error}", endpoint.name);
            }
        }
        courier(deployment, store, policy).await.map(|courier| Self(Some(courier)))
    }

    /// Returns once `stop` is cancelled, within [`GRACE`].
    pub(crate) async fn keep_going(&self, stop: &CancellationToken) {
        self.work(&Shift { finish: CancellationToken::new(), stop: stop.clone(), grace: GRACE }).await;
        stop.cancelled().await;
    }

    async fn work(&self, shift: &Shift) {
        if let Some(courier) = &self.0
            && let Err(error) = courier.work(shift).await
        {
            eprintln!("warning: webhooks are held up: {error}");
        }
    }
}

pub(super) async fn courier(deployment: &Deployment, store: &Store, policy: &Arc<Policy>) -> Result<Courier> {
    let payloads = Arc::new(ApiPayloads::new(store.clone(), policy));
    let (secrets, client) =
        (super::secrets::of(deployment).await?, Arc::new(HttpClient::new(&policy.network)?));
    Ok(Courier::new(store.clone(), policy.clone(), payloads, secrets, client))
}

/// Delivers while `crawl` runs, and for a moment after it, however it ends.
pub(crate) async fn deliver_beside(
    deployment: &Deployment,
    stop: &CancellationToken,
    crawl: impl Future<Output = Result<()>>,
) -> Result<()> {
    let crawl = Box::pin(crawl);
    let policy = deployment.data_folder().and_then(|_| deployment.policy_file().ok());
    let Some(policy) = policy.filter(|policy| !policy.webhooks.endpoints.is_empty()).map(Arc::new) else {
        return crawl.await;
    };
    let store = deployment.store().await?;
    let delivery = Delivery::start(deployment, &store, &policy).await?;
    let shift = Shift { finish: CancellationToken::new(), stop: stop.child_token(), grace: GRACE };
    let crawling = async {
        let crawled = crawl.await;
        shift.finish.cancel();
        shift.stop.run_until_cancelled(sleep(AFTER_A_RUN)).await;
        shift.stop.cancel();
        crawled
    };
    let delivering = async {
        Box::pin(delivery.work(&shift)).await;
        shift.stop.cancel();
    };
    let (crawled, ()) = tokio::join!(crawling, delivering);
    for status in EndpointStatus::read_all(&store, &policy).await.unwrap_or_default() {
        if status.error.is_some() {
            eprintln!("warning: the webhook {} is failing; see `mannerly webhooks`", status.name);
        } else if status.waiting > 0 {
            eprintln!(
                "note: events wait for the webhook {}; `mannerly webhooks send` sends them",
                status.name
            );
        }
    }
    crawled
}
