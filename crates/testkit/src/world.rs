//! One bot, its store and the sites it visits.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use futures_util::TryStreamExt;
use jiff::Timestamp;
use mannerly_crawl::items::{Condition, Item, Items, Key, Range, StoreError, Table, Written};
use mannerly_crawl::{
    Article, Clock, Dial, Fetcher, LocalExtractor, Outcome, RunEnd, RunError, Scheduler, Source, Store,
    work_through,
};
use mannerly_rules::Policy;
use mannerly_sqlite::Sqlite;
use tempfile::TempDir;
use tokio::sync::{Notify, oneshot};
use tokio_util::sync::CancellationToken;

use crate::documents::{article, feed, product, sitemap};
use crate::roles::{Role, Roles};
use crate::sites::{Sites, ok, url};

pub const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub struct World {
    pub sites: Arc<Sites>,
    /// The operator's, which no role limits.
    pub store: Store,
    pub policy: Arc<Policy>,
    pub faults: Arc<Faults>,
    roles: Roles,
    clock: Clock,
    folder: TempDir,
}

impl World {
    pub fn news(settings: &str) -> Self {
        Self::new(policy("news", settings))
    }

    /// Without jitter, so that waits are exact.
    pub fn prices(settings: &str) -> Self {
        Self::new(policy("prices", &format!("pace.jitter = '0s'\npace.delay = '2s'\n{settings}")))
    }

    pub fn new(policy: Arc<Policy>) -> Self {
        Self::from_file(policy, None)
    }

    /// On a copy of the store in `file`, if there is one.
    pub fn from_file(policy: Arc<Policy>, file: Option<&Path>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        if let Some(file) = file {
            std::fs::copy(file, folder.path().join("mannerly.db")).unwrap();
        }
        let faults = Arc::new(Faults {
            sqlite: Sqlite::open(folder.path()).unwrap(),
            writes_before_crash: AtomicUsize::new(usize::MAX),
            crashed: Notify::new(),
            opt_outs_unreadable: AtomicBool::new(false),
            losing_answers: AtomicBool::new(false),
            last_answer_lost: AtomicBool::new(false),
            written_late: Mutex::default(),
            swept_after_conflict: Mutex::default(),
            hold: Mutex::default(),
        });
        let clock = Clock::starting_at("2030-02-01T00:00:00Z".parse().unwrap());
        let roles = Roles::new(faults.clone());
        let store = roles.unlimited(clock);
        Self { sites: Arc::default(), store, policy, faults, roles, clock, folder }
    }

    pub fn set_by(self, dial: &'static Dial) -> Self {
        let clock = self.clock.set_by(dial);
        Self { store: self.roles.unlimited(clock), clock, ..self }
    }

    pub async fn add(&self, address: &str) {
        self.store.add_source(&url(address), address, None).await.unwrap();
    }

    /// Registers a feed at /feed that lists an article at each path.
    pub async fn publication(&self, host: &str, paths: &[&str], robots: &str) {
        let addresses: Vec<String> = paths.iter().map(|path| format!("{host}{path}")).collect();
        self.sites.serve(&format!("{host}/robots.txt"), ok(robots));
        self.sites
            .serve(&format!("{host}/feed"), feed(&addresses.iter().map(String::as_str).collect::<Vec<_>>()));
        addresses.iter().for_each(|address| self.sites.serve(address, article()));
        self.add(&format!("{host}/feed")).await;
    }

    /// Registers a shop whose /sitemap.xml lists a product at each path.
    pub async fn shop(&self, host: &str, paths: &[&str], robots: &str) {
        let addresses: Vec<String> = paths.iter().map(|path| format!("{host}{path}")).collect();
        self.sites.serve(&format!("{host}/robots.txt"), ok(robots));
        self.sites.serve(
            &format!("{host}/sitemap.xml"),
            sitemap(&addresses.iter().map(String::as_str).collect::<Vec<_>>()),
        );
        addresses.iter().for_each(|address| self.sites.serve(address, product("100")));
        self.add(&format!("{host}/")).await;
    }

    pub fn store_as(&self, role: Role) -> Store {
        self.roles.store(role, self.clock)
    }

    pub fn scheduler(&self) -> Scheduler {
        Scheduler::new(self.store_as(Role::Scheduler), self.policy.clone())
    }

    pub fn extractor(&self) -> LocalExtractor {
        LocalExtractor::new(self.store_as(Role::Extractor))
    }

    pub fn fetcher(&self) -> Fetcher {
        let extractor = Arc::new(self.extractor());
        Fetcher::new(self.store_as(Role::Fetcher), self.policy.clone(), self.sites.clone(), extractor)
    }

    /// One process's `crawl`. Dropping it is a crash.
    pub async fn work(&self, stop: &CancellationToken) -> Result<RunEnd, RunError> {
        let scheduler = self.scheduler();
        scheduler.sweep().await?;
        work_through(&scheduler.start_or_join().await?, &scheduler, Arc::new(self.fetcher()), stop).await
    }

    /// Runs `work` until the store has taken that many more writes. Says whether it was cut off.
    pub async fn crashes_after(&self, writes: usize, work: impl Future) -> bool {
        self.faults.writes_before_crash.store(writes, SeqCst);
        let has_crashed = tokio::select! {
            biased;
            _ = work => false,
            () = self.faults.crashed.notified() => true,
        };
        // The dead process's tasks are dropped as the runtime gets to them.
        tokio::time::sleep(Duration::from_millis(1)).await;
        self.faults.writes_before_crash.store(usize::MAX, SeqCst);
        has_crashed
    }

    /// Finishes a run, and fails if any work is left. Returns how many addresses ended each way.
    pub async fn crawl(&self) -> BTreeMap<Outcome, u64> {
        let end = tokio::time::timeout(DAY / 24, self.work(&CancellationToken::new())).await;
        assert_eq!(end.expect("the run ends").unwrap(), RunEnd::Over);
        assert_eq!(self.store.sites_with_work().await.unwrap(), 0);
        self.store.report(&self.store.latest_run().await.unwrap().unwrap()).await.unwrap().outcomes
    }

    /// The sites' log then holds this run alone.
    pub async fn crawl_after(&self, pause: Duration) -> BTreeMap<Outcome, u64> {
        tokio::time::sleep(pause).await;
        self.sites.forget();
        self.crawl().await
    }

    pub async fn crawl_again(&self) -> BTreeMap<Outcome, u64> {
        self.crawl_after(DAY / 24).await
    }

    pub async fn articles(&self) -> Vec<Article> {
        self.store.articles(Some(self.policy.keep.unshown)).try_collect().await.unwrap()
    }

    /// The kept articles' addresses, sorted.
    pub async fn kept(&self) -> Vec<String> {
        let mut kept: Vec<String> = self
            .articles()
            .await
            .iter()
            .map(|kept| kept.url[url::Position::BeforeHost..].to_owned())
            .collect();
        kept.sort();
        kept
    }

    pub async fn history(&self, address: &str) -> Vec<String> {
        let prices: Vec<_> = self.store.prices().try_collect().await.unwrap();
        prices
            .iter()
            .filter(|price| price.url == url(address))
            .map(|price| price.offer.price.unwrap().to_string())
            .collect()
    }

    pub async fn source(&self, address: &str) -> Source {
        self.store.sources().await.unwrap().into_iter().find(|source| source.url == url(address)).unwrap()
    }

    pub async fn copy_store_to(&self, file: &Path) {
        self.faults.tidy(self.store.now()).await.unwrap();
        std::fs::copy(self.folder.path().join("mannerly.db"), file).unwrap();
    }

    pub fn on_disk(&self, word: &str) -> bool {
        let files = std::fs::read_dir(self.folder.path()).unwrap();
        files
            .map(|file| std::fs::read(file.unwrap().path()).unwrap())
            .any(|bytes| String::from_utf8_lossy(&bytes).contains(word))
    }
}

pub fn policy(preset: &str, settings: &str) -> Arc<Policy> {
    let bot = "bot = { name = 'TestBot', version = '1.0', url = 'https://bot.example/', contact = 'bot@bot.example' }";
    Arc::new(Policy::parse(format!("preset = '{preset}'\n{bot}\n{settings}").as_bytes()).unwrap())
}

/// SQLite, with ways to go wrong.
pub struct Faults {
    sqlite: Sqlite,
    /// At zero, `crashed` is signalled and no write gets through.
    pub writes_before_crash: AtomicUsize,
    pub crashed: Notify,
    pub opt_outs_unreadable: AtomicBool,
    /// Every other write is made, and then reported as failed.
    pub losing_answers: AtomicBool,
    last_answer_lost: AtomicBool,
    /// The next deleted item whose sort key starts like this comes back, as if a write that timed out had landed.
    pub written_late: Mutex<Option<&'static str>>,
    /// Straight after the next write that conflicts, what has expired by this time is dropped.
    pub swept_after_conflict: Mutex<Option<Timestamp>>,
    /// The next write signals the first, and waits for the second.
    hold: Mutex<Option<(oneshot::Sender<()>, oneshot::Receiver<()>)>>,
}

impl Faults {
    /// Runs `slow` up to its first write, then all of `quick`, then the rest of `slow`.
    pub async fn overtake<S: Future, Q: Future>(&self, slow: S, quick: Q) -> (S::Output, Q::Output) {
        let ((arrive, arrived), (release, released)) = (oneshot::channel(), oneshot::channel());
        *self.hold.lock().unwrap() = Some((arrive, released));
        let slow = async {
            let output = slow.await;
            assert!(self.hold.lock().unwrap().is_none(), "it made no write");
            output
        };
        let quick = async {
            arrived.await.unwrap();
            let output = quick.await;
            release.send(()).unwrap();
            output
        };
        tokio::join!(slow, quick)
    }

    async fn write(
        &self,
        write: impl Future<Output = Result<Written, StoreError>>,
    ) -> Result<Written, StoreError> {
        let hold = self.hold.lock().unwrap().take();
        if let Some((arrive, released)) = hold {
            arrive.send(()).unwrap();
            released.await.unwrap();
        }
        if self.writes_before_crash.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1)).is_err() {
            self.crashed.notify_one();
            std::future::pending::<()>().await;
        }
        let written = write.await;
        let sweep =
            self.swept_after_conflict.lock().unwrap().take_if(|_| matches!(written, Ok(Written::Conflict)));
        if let Some(now) = sweep {
            self.sqlite.tidy(now).await?;
        }
        if self.losing_answers.load(SeqCst) && !self.last_answer_lost.fetch_not(SeqCst) {
            return Err(StoreError::Unavailable("the answer was lost".to_owned()));
        }
        written
    }
}

#[async_trait]
impl Items for Faults {
    async fn get(&self, key: &Key) -> Result<Option<Item>, StoreError> {
        if self.opt_outs_unreadable.load(SeqCst) && key.partition.starts_with("optout#") {
            return Err(StoreError::Unavailable("throttled".to_owned()));
        }
        self.sqlite.get(key).await
    }

    async fn put(&self, item: &Item, condition: Condition) -> Result<Written, StoreError> {
        self.write(self.sqlite.put(item, condition)).await
    }

    async fn delete(&self, key: &Key, condition: Condition) -> Result<Written, StoreError> {
        if self.written_late.lock().unwrap().take_if(|start| key.sort.starts_with(*start)).is_some() {
            return Ok(Written::Done);
        }
        self.write(self.sqlite.delete(key, condition)).await
    }

    async fn range(&self, range: &Range) -> Result<Vec<Item>, StoreError> {
        self.sqlite.range(range).await
    }

    async fn index(&self, range: &Range) -> Result<Vec<(String, Key)>, StoreError> {
        self.sqlite.index(range).await
    }

    async fn scan(&self, table: Table, after: Option<&Key>, limit: usize) -> Result<Vec<Item>, StoreError> {
        self.sqlite.scan(table, after, limit).await
    }

    async fn tidy(&self, now: Timestamp) -> Result<(), StoreError> {
        self.sqlite.tidy(now).await
    }
}
