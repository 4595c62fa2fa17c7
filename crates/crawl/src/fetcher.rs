//! The worker that takes sites' turns. It is the only code that talks to websites.

use std::sync::Arc;
use std::time::Duration;

use mannerly_rules::{Policy, Site};
use tokio::sync::{Mutex, Notify, OnceCell};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::audit::SigningKey;
use crate::browser::Browser;
use crate::extractor::Extractor;
use crate::items::StoreError;
use crate::outcome::Finding;
use crate::store::Store;
use crate::store::requests::policies::PolicyId;
use crate::store::runs::RunId;
use crate::turn;
use crate::web::Web;

/// How old this worker's knowledge of the run and of a pause may be.
const CONTROL_AGE: Duration = Duration::from_secs(1);

/// Something that happened in a turn, for progress displays, logs and metrics. It holds no page text.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A request was sent, and is in the log.
    Requested { url: &'a Url, status: Option<u16>, bytes: u64, finding: &'a Finding },
    /// An address has been dealt with, after any number of requests.
    Settled { url: &'a Url, finding: &'a Finding },
}

type Observer = Box<dyn Fn(Event<'_>) + Send + Sync>;

pub struct Fetcher {
    pub(crate) store: Store,
    pub(crate) policy: Arc<Policy>,
    pub(crate) web: Arc<dyn Web>,
    pub(crate) extractor: Arc<dyn Extractor>,
    pub(crate) browser: Option<Arc<dyn Browser>>,
    pub(crate) skew: Duration,
    pub(crate) observer: Observer,
    pub(crate) signing_key: Option<SigningKey>,
    pub(crate) memory: turn::MemoryBudget,
    policy_id: OnceCell<PolicyId>,
    /// Signalled when a turn gives work to another site.
    pub(crate) passed_work: Notify,
    going: Mutex<Option<(Instant, Option<RunId>)>>,
}

impl Fetcher {
    pub fn new(store: Store, policy: Arc<Policy>, web: Arc<dyn Web>, extractor: Arc<dyn Extractor>) -> Self {
        let observer = Box::new(|_: Event<'_>| {});
        Self {
            store,
            policy,
            web,
            extractor,
            browser: None,
            skew: Duration::ZERO,
            observer,
            signing_key: None,
            memory: turn::MemoryBudget::new(),
            policy_id: OnceCell::new(),
            passed_work: Notify::new(),
            going: Mutex::new(None),
        }
    }

    /// For workers on several machines: how far apart their clocks may be.
    pub fn with_clock_skew(self, skew: Duration) -> Self {
        Self { skew, ..self }
    }

    /// Requests are signed with the key if the policy's `signing.enabled` is set.
    pub fn with_signing_key(self, key: Option<SigningKey>) -> Self {
        Self { signing_key: key.filter(|_| self.policy.signing.enabled), ..self }
    }

    /// Without one, a challenge on a site in `browser.sites` is left alone like any other.
    pub fn with_browser(self, browser: Option<Arc<dyn Browser>>) -> Self {
        Self { browser, ..self }
    }

    pub fn with_observer(self, observer: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        Self { observer: Box::new(observer), ..self }
    }

    /// Works through the site's frontier, and then says on the agenda when it is next due.
    /// Does nothing if the site has no work or another worker holds its gate, so a repeated call is harmless.
    ///
    /// A request starts only if its whole `fetch.timeout`, and two seconds more, fit before `deadline`.
    /// At `deadline`, or two seconds after `stop`, work is dropped and a few store calls give the gate back.
    /// Nothing is left running. After an error the site stays on the agenda.
    pub async fn turn(
        &self,
        site: &Site,
        deadline: Instant,
        stop: &CancellationToken,
    ) -> Result<(), StoreError> {
        turn::take(self, site, deadline, stop).await
    }

    /// Puts the policy on record for the audit, before the first request under it.
    pub(crate) async fn policy_id(&self) -> Result<PolicyId, StoreError> {
        self.policy_id.get_or_try_init(|| self.store.keep_policy(&self.policy)).await.cloned()
    }

    /// The run that may make requests, as of `since` or later: `None` while crawling is paused.
    pub(crate) async fn run_going(&self, since: Option<Instant>) -> Result<Option<RunId>, StoreError> {
        let mut known = self.going.lock().await;
        if let Some((at, run)) = *known
            && since.map_or(at.elapsed() < CONTROL_AGE, |since| at > since)
        {
            return Ok(run);
        }
        let (at, control) = (Instant::now(), self.store.control().await?);
        let suits = control.preset == Some(self.policy.preset);
        let run = control.run_id().filter(|_| suits && !control.paused);
        *known = Some((at, run));
        Ok(run)
    }
}
