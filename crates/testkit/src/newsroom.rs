//! A real store, filled by a real crawl of websites that are held in memory.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use futures_util::{StreamExt, TryStreamExt, stream};
use http::{HeaderMap, Response};
use jiff::Timestamp;
use mannerly_crawl::items::{Condition, Item, Items, Key, Range, StoreError, Written};
use mannerly_crawl::{
    ArticleRecord, Clock, Fetcher, LocalExtractor, Scheduler, Store, Web, WebError, WebResponse, work_through,
};
use mannerly_rules::Policy;
use mannerly_sqlite::Sqlite;
use tempfile::TempDir;
use url::Url;

use crate::roles::{Role, Roles};

pub const NOON: &str = "2026-03-10T12:00:00Z";

pub struct Newsroom {
    /// The operator's, which no role limits.
    pub store: Store,
    pub policy: Arc<Policy>,
    pub database: Arc<Database>,
    pages: Arc<Pages>,
    roles: Roles,
    clock: Clock,
    folder: TempDir,
}

/// Each page's date and markup, by its address.
#[derive(Default)]
struct Pages(Mutex<BTreeMap<Url, (String, String)>>);

pub fn policy(settings: &str) -> Arc<Policy> {
    let bot =
        "bot = { name = 'TestBot', version = '1', url = 'https://bot.example/', contact = 'a@bot.example' }";
    Arc::new(
        Policy::parse(format!("preset = 'news'\n{bot}\npace.delay = '100ms'\n{settings}").as_bytes())
            .unwrap(),
    )
}

impl Newsroom {
    pub fn new(settings: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let sqlite = Sqlite::open(folder.path()).unwrap();
        let database = Arc::new(Database { sqlite, writes_left: usize::MAX.into(), reads: 0.into() });
        let clock = Clock::starting_at(NOON.parse().unwrap());
        let roles = Roles::new(database.clone());
        let store = roles.unlimited(clock);
        Self { store, policy: policy(settings), database, pages: Arc::default(), roles, clock, folder }
    }

    /// `head` is more markup for the page's head. The publication is named after the host.
    pub fn publish(&self, url: &str, published: &str, title: &str, text: &str, head: &str) {
        let paragraphs: String = text.lines().map(|line| format!("<p>{line}</p>")).collect();
        let html = format!(
            "<meta charset=utf-8><title>{title}</title><meta property='og:image' content='/share.jpg'>{head}\
             <meta property='article:published_time' content='{published}'>\
             <article><h1>{title}</h1>{paragraphs}</article>"
        );
        self.pages.0.lock().unwrap().insert(url.parse().unwrap(), (published.to_owned(), html));
    }

    pub async fn crawl(&self) {
        let feeds: Vec<Url> =
            self.pages.0.lock().unwrap().keys().map(|url| url.join("/feed").unwrap()).collect();
        for feed in feeds {
            self.store.add_source(&feed, feed.as_str(), None).await.unwrap();
        }
        let extractor = Arc::new(LocalExtractor::new(self.store_as(Role::Extractor)));
        let fetcher =
            Fetcher::new(self.store_as(Role::Fetcher), self.policy.clone(), self.pages.clone(), extractor);
        let run = self.scheduler().start_or_join().await.unwrap();
        work_through(&run, &self.scheduler(), Arc::new(fetcher), &Default::default()).await.unwrap();
    }

    pub fn store_as(&self, role: Role) -> Store {
        self.roles.store(role, self.clock)
    }

    pub fn scheduler(&self) -> Scheduler {
        Scheduler::new(self.store_as(Role::Scheduler), self.policy.clone())
    }

    pub async fn records(&self) -> Vec<ArticleRecord> {
        self.store.article_records(None).try_collect().await.unwrap()
    }

    pub fn has_on_disk(&self, words: &str) -> bool {
        let mut files =
            std::fs::read_dir(&self.folder).unwrap().map(|file| std::fs::read(file.unwrap().path()));
        files.any(|bytes| String::from_utf8_lossy(&bytes.unwrap()).contains(words))
    }
}

#[async_trait]
impl Web for Pages {
    async fn get(&self, url: &Url, _: HeaderMap) -> Result<WebResponse, WebError> {
        let pages = self.0.lock().unwrap();
        let own = pages.iter().filter(|(page, _)| page.host() == url.host());
        let items: String = own
            .map(|(page, (date, _))| format!("<item><link>{page}</link><pubDate>{date}</pubDate></item>"))
            .collect();
        let (status, body) = match pages.get(url) {
            Some((_, html)) => (200, html.clone()),
            None if url.path() == "/feed" => {
                (200, format!("<rss version='2.0'><channel>{items}</channel></rss>"))
            }
            None => (404, String::new()),
        };
        let body = stream::iter([Ok(body.into())]).boxed();
        Ok(Response::builder().status(status).header("content-type", "text/html").body(body).unwrap())
    }
}

/// SQLite, which can be made to fail from a chosen write on, as if the process had died there.
pub struct Database {
    sqlite: Sqlite,
    pub writes_left: AtomicUsize,
    /// How many items have been read.
    pub reads: AtomicUsize,
}

impl Database {
    fn write(&self) -> Result<(), StoreError> {
        let counted = self.writes_left.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1));
        counted.map(drop).map_err(|_| StoreError::Failed("the disk /secret/path is full".to_owned()))
    }
}

#[async_trait]
impl Items for Database {
    async fn get(&self, key: &Key) -> Result<Option<Item>, StoreError> {
        self.reads.fetch_add(1, SeqCst);
        self.sqlite.get(key).await
    }

    async fn put(&self, item: &Item, condition: Condition) -> Result<Written, StoreError> {
        self.write()?;
        self.sqlite.put(item, condition).await
    }

    async fn delete(&self, key: &Key, condition: Condition) -> Result<Written, StoreError> {
        self.write()?;
        self.sqlite.delete(key, condition).await
    }

    async fn range(&self, range: &Range) -> Result<Vec<Item>, StoreError> {
        self.sqlite.range(range).await.inspect(|items| _ = self.reads.fetch_add(items.len(), SeqCst))
    }

    async fn index(&self, range: &Range) -> Result<Vec<(String, Key)>, StoreError> {
        self.sqlite.index(range).await.inspect(|keys| _ = self.reads.fetch_add(keys.len(), SeqCst))
    }

    async fn tidy(&self, now: Timestamp) -> Result<(), StoreError> {
        self.sqlite.tidy(now).await
    }
}
