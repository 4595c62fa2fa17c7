//! Which of a shop's sitemaps are open and which are done in a run. They may lie on several sites.

use futures_util::TryStreamExt;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

use super::runs::RunId;
use super::sources::SourceId;
use super::{Fingerprint, Record, Result, Store};
use crate::clock::DAY;
use crate::items::{Key, Table};
use crate::outcome::Finding;

const OPEN: &str = "open#";
const DONE: &str = "done#";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SurveyedSitemap {
    pub(crate) listed: Url,
    at: Timestamp,
    pub(crate) state: SitemapState,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SitemapState {
    Open,
    Index,
    /// It lists pages, and its cached copy is at this address.
    Pages(Url),
    Failed(Finding),
}

impl Record for SurveyedSitemap {
    fn expires(&self) -> Option<Timestamp> {
        Some(self.at + 30 * DAY)
    }
}

pub(crate) struct Survey<'a> {
    store: &'a Store,
    partition: String,
}

impl Store {
    pub(crate) fn survey(&self, source: &SourceId, run: RunId) -> Survey<'_> {
        Survey { store: self, partition: format!("survey#{}#{run}", source.as_str()) }
    }
}

impl Survey<'_> {
    /// The open and the done.
    pub(crate) async fn sitemaps(&self) -> Result<Vec<SurveyedSitemap>> {
        self.store.all(Table::Work, &self.partition, "").try_collect().await
    }

    pub(crate) async fn open(&self, listed: &Url) -> Result<()> {
        self.store.put(self.key(OPEN, listed), &self.entry(listed, SitemapState::Open)).await
    }

    pub(crate) async fn is_done(&self, listed: &Url) -> Result<bool> {
        Ok(self.store.get::<SurveyedSitemap>(&self.key(DONE, listed)).await?.is_some())
    }

    /// Records how a sitemap ended, unless that is known. Says whether none is open now.
    pub(crate) async fn close(&self, listed: &Url, state: SitemapState) -> Result<bool> {
        self.store.create(self.key(DONE, listed), &self.entry(listed, state)).await?;
        self.store.delete(&self.key(OPEN, listed)).await?;
        Ok(self.store.first_item(Table::Work, self.partition.clone(), OPEN).await?.is_none())
    }

    fn key(&self, side: &str, listed: &Url) -> Key {
        Key::new(Table::Work, &self.partition, format!("{side}{}", Fingerprint::of(listed.as_str())))
    }

    fn entry(&self, listed: &Url, state: SitemapState) -> SurveyedSitemap {
        SurveyedSitemap { listed: listed.clone(), at: self.store.now(), state }
    }
}
