//! The trials that the console has started. Each runs on its own, so that no request of the browser's waits for
//! a site.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use mannerly_crawl::trial::{Access, Report, Trial};
use mannerly_crawl::{Event, HttpClient};
use mannerly_rules::Policy;
use tokio::time::sleep;
use url::Url;

use super::Console;

const AT_ONCE: usize = 4;

/// A report quotes articles, which may have to be removed.
const KEPT_FOR: Duration = Duration::from_hours(1);

/// Makes what a trial reaches sites with, or says why it cannot.
pub(super) type AccessFor = Arc<dyn Fn(&Policy) -> Result<Access, String> + Send + Sync>;

pub(super) struct Started {
    pub(super) id: u64,
    /// Which of the console's bots it is for.
    pub(super) bot: usize,
    pub(super) url: Url,
    pub(super) is_registered: bool,
    /// The form's fields that were filled in.
    pub(super) typed: Vec<(&'static str, String)>,
    pub(super) requests: Mutex<Vec<(Option<u16>, Url)>>,
    pub(super) result: OnceLock<Result<Report, String>>,
}

#[derive(Default)]
pub(super) struct Trials(Mutex<VecDeque<Arc<Started>>>);

pub(super) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Trials {
    pub(super) fn get(&self, id: u64) -> Option<Arc<Started>> {
        lock(&self.0).iter().find(|started| started.id == id).cloned()
    }

    /// Returns the id to show. A form that is sent again while its trial runs starts no second one.
    pub(super) fn start(self: &Arc<Self>, started: Started, trial: Trial) -> Result<u64, String> {
        let mut all = lock(&self.0);
        let running = || all.iter().filter(|it| it.result.get().is_none());
        if let Some(same) = running().find(|it| (it.bot, &it.typed) == (started.bot, &started.typed)) {
            return Ok(same.id);
        } else if running().count() >= AT_ONCE {
            return Err(format!("{AT_ONCE} trials are going on; wait for one to end"));
        }
        let (id, started, trials) = (started.id, Arc::new(started), self.clone());
        all.push_back(started.clone());
        let watched = started.clone();
        let work = tokio::spawn(trial.run(move |event| {
            if let Event::Requested { url, status, .. } = event {
                lock(&watched.requests).push((status, url.clone()));
            }
        }));
        tokio::spawn(async move {
            let result = work.await.map_err(|panic| panic.to_string());
            started.result.get_or_init(|| result?.map_err(|error| error.to_string()));
            sleep(KEPT_FOR).await;
            lock(&trials.0).retain(|it| it.id != id);
        });
        Ok(id)
    }
}

impl Console {
    /// Gives trials the bot's signing key and browser. Without it, a bot that needs either can try no source.
    #[doc(hidden)]
    pub fn with_access(
        self,
        access: impl Fn(&Policy) -> Result<Access, String> + Send + Sync + 'static,
    ) -> Self {
        Self { access: Some(Arc::new(access)), ..self }
    }

    pub(super) fn access(&self, policy: &Policy) -> Result<Access, String> {
        match &self.access {
            Some(access) => access(policy),
            None if policy.signing.enabled || !policy.browser.sites.is_empty() => {
                Err("this console lacks the bot's signing key or browser; use `mannerly sources try`"
                    .to_owned())
            }
            None => {
                Ok(Access::through(Arc::new(HttpClient::new(&policy.network).map_err(|it| it.to_string())?)))
            }
        }
    }
}
