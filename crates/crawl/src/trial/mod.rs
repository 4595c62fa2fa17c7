//! Trying a source before it is registered: the job's own run of it, in a sandbox and on a sample of its pages.

mod cause;
mod likeness;
mod notes;
mod report;
mod reporting;
mod sampling;
mod verdict;
mod wording;

use std::sync::Arc;
use std::time::Duration;

use mannerly_engine::{
    Browser, Event, Extractor, Fetcher, JobRecords, RunError, Runs, Sandbox, SigningKey, Source, SourceState,
    Web,
};
use mannerly_news::NewsJob;
use mannerly_prices::PricesJob;
use mannerly_rules::{Policy, Preset};
use tokio_util::sync::CancellationToken;
use url::Url;

pub use self::cause::Cause;
use self::likeness::Inspecting;
pub use self::likeness::Likeness;
use self::notes::SharedNotes;
pub use self::report::{Findings, Report, Sample};
use self::reporting::Reporter;
use self::sampling::Sampling;
pub use self::verdict::{Judgement, Verdict};
use crate::sources::Registry;
use crate::{LocalExtractor, Scheduler, Store, StoreError};

/// No request starts later than this after a trial began.
pub const TIME: Duration = Duration::from_mins(3);
/// With robots.txt, redirects, retries and what a browser asks for.
pub const MAX_REQUESTS: u64 = 40;
/// How many of a shop's pages are sampled.
pub const PRODUCTS: usize = 5;
/// How many of a publication's articles are fetched on request.
pub const ARTICLES: usize = 3;

/// How a bot reaches sites from this process.
#[derive(Clone)]
pub struct Access {
    pub web: Arc<dyn Web>,
    pub signing_key: Option<SigningKey>,
    pub browser: Option<Arc<dyn Browser>>,
    /// How far this machine's clock may be from those of the store's other workers.
    pub skew: Duration,
}

impl Access {
    /// With no key and no browser, on the one machine that uses the store.
    pub fn through(web: Arc<dyn Web>) -> Self {
        Self { web, signing_key: None, browser: None, skew: Duration::ZERO }
    }
}

/// One look at a source.
pub struct Trial {
    pub store: Store,
    pub policy: Arc<Policy>,
    pub access: Access,
    /// With the settings to try. It need not be registered.
    pub source: Source,
    /// Whether to fetch some of a publication's articles, and keep them.
    pub keeps_articles: bool,
}

impl Trial {
    /// `observer` is told of each request.
    pub async fn run(self, observer: impl Fn(Event<'_>) + Send + Sync + 'static) -> Result<Report, RunError> {
        Box::pin(self.run_until(observer, &CancellationToken::new())).await
    }

    /// Cancelling `stop` gives a report of what is known so far.
    pub async fn run_until(
        self,
        observer: impl Fn(Event<'_>) + Send + Sync + 'static,
        stop: &CancellationToken,
    ) -> Result<Report, RunError> {
        let Self { store, policy, access, .. } = &self;
        Scheduler::new(store.clone(), policy.clone()).check_preset().await?;
        let control = Runs::new(store).control().await?;
        if let Some(relocation) = control.relocation {
            return Err(RunError::Moved(relocation.to_string()));
        } else if control.paused {
            return Err(RunError::Paused);
        }
        let is_news = policy.preset == Preset::News;
        let records = if is_news { JobRecords::Kept } else { JobRecords::Discarded };
        let sandbox = Sandbox::new(store, policy.preset, &as_new(&self.source), records).await?;
        let (notes, stop, began) = (SharedNotes::default(), stop.child_token(), store.now());
        let (db, web) = (sandbox.db().clone(), access.web.clone());

        let recorder = LocalExtractor::new(if is_news { store.clone() } else { Store(db.clone()) });
        let extractor: Arc<dyn Extractor> = Arc::new(Inspecting::new(recorder, notes.clone()));
        let fetcher = if is_news {
            let size = if self.keeps_articles { ARTICLES } else { 0 };
            Fetcher::new(db, policy.clone(), web, Sampling::new(NewsJob::new(extractor), size, store, &notes))
        } else {
            let job = Sampling::new(PricesJob::new(extractor), PRODUCTS, store, &notes);
            Fetcher::new(db, policy.clone(), web, job)
        };
        let (seen, limit) = (notes.clone(), stop.clone());
        let fetcher = fetcher
            .with_signing_key(access.signing_key.clone())
            .with_browser(access.browser.clone())
            .with_clock_skew(access.skew)
            .with_observer(move |event| {
                if seen.lock().observe(event) >= MAX_REQUESTS {
                    limit.cancel();
                }
                observer(event);
            });
        let end = Box::pin(sandbox.work(&fetcher, TIME, &stop)).await?;
        let notes = std::mem::take(&mut *notes.lock());
        Ok(Reporter { trial: &self, sandbox: sandbox.db(), notes, began }.report(&end).await?)
    }
}

/// The source that `url` is a spelling of, or else a new one. Also says whether it is registered.
pub async fn source_to_try(store: &Store, url: &Url, as_typed: &str) -> Result<(Source, bool), StoreError> {
    Ok(match Registry::read(store).await?.matching(url).first() {
        Some(registered) => ((*registered).clone(), true),
        None => (Source::new(url, as_typed, store.now()), false),
    })
}

/// A registered source keeps what has been learnt of where its listing is, and forgets its runs and troubles.
fn as_new(source: &Source) -> Source {
    let mut source = source.clone();
    (source.paused, source.reason, source.trouble) = (false, None, None);
    (source.seeded_in, source.planned_in, source.cut_short_in) = (None, None, None);
    source.workloads.clear();
    if source.standing == SourceState::Rejected {
        source.standing = SourceState::New;
    }
    source
}
