//! Which of a shop's sitemaps are open and which are done in a run. They may lie on several sites.

use futures_util::TryStreamExt;
use jiff::Timestamp;
use mannerly_engine::{Finding, RunId, SourceId};
use mannerly_store::{DAY, Database, Fingerprint, Key, Partition, Record, Result};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::keys;

const OPEN: &str = "open#";
const DONE: &str = "done#";

const KEPT_DAYS: u32 = 30;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SitemapRecord {
    pub(crate) listed: Url,
    at: Timestamp,
    pub(crate) state: SitemapState,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SitemapState {
    Open,
    Index,
    /// An index of which only the product sitemaps were opened. Its cached copy is at this address.
    Narrowed(Url),
    /// It lists pages, and its cached copy is at this address.
    Pages(Url),
    Failed(Finding),
}

impl Record for SitemapRecord {
    fn expires(&self) -> Option<Timestamp> {
        Some(self.at + KEPT_DAYS * DAY)
    }
}

pub(crate) struct SitemapProgress<'a> {
    db: &'a Database,
    partition: Partition,
    run: RunId,
}

impl<'a> SitemapProgress<'a> {
    pub(crate) fn new(db: &'a Database, source: &SourceId, run: RunId) -> Self {
        Self { db, partition: keys::sitemap_progress(source, run), run }
    }

    /// As when the clock leaps ahead in mid-run. The sitemaps that are left then say nothing of the others.
    pub(crate) fn may_have_expired(&self) -> bool {
        !self.run.is_of_sandbox() && !self.run.began_after(self.db.now() - KEPT_DAYS * DAY)
    }

    /// Both those that are open and those that are done.
    pub(crate) async fn sitemaps(&self) -> Result<Vec<SitemapRecord>> {
        self.db.all(&self.partition, "").try_collect().await
    }

    pub(crate) async fn open(&self, listed: &Url) -> Result<()> {
        self.db.put(self.key(OPEN, listed), &self.entry(listed, SitemapState::Open)).await
    }

    pub(crate) async fn is_done(&self, listed: &Url) -> Result<bool> {
        Ok(self.db.get::<SitemapRecord>(&self.key(DONE, listed)).await?.is_some())
    }

    /// Records how a sitemap ended, unless that is known. Says whether none is open now.
    pub(crate) async fn close(&self, listed: &Url, state: SitemapState) -> Result<bool> {
        self.db.create(self.key(DONE, listed), &self.entry(listed, state)).await?;
        self.db.delete(&self.key(OPEN, listed)).await?;
        while let Some(open) = self.db.first_item(&self.partition, OPEN).await? {
            // A write that timed out can land after its retry, and so open a sitemap that is done.
            let done = self.partition.key(open.key.sort.replacen(OPEN, DONE, 1));
            if self.db.item(&done).await?.is_none() {
                return Ok(false);
            }
            self.db.delete(&open.key).await?;
        }
        Ok(true)
    }

    fn key(&self, side: &str, listed: &Url) -> Key {
        self.partition.key(format!("{side}{}", Fingerprint::of(listed.as_str())))
    }

    fn entry(&self, listed: &Url, state: SitemapState) -> SitemapRecord {
        // Never dated before the run's id, so that none expires before `may_have_expired` says so.
        SitemapRecord { listed: listed.clone(), at: self.db.now().max(self.run.time()), state }
    }
}
