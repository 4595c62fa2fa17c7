//! What each origin's tdmrep.json said each time it was asked for. As with robots.txt, the crawl reads
//! the newest copy and the audit the older ones.

use std::sync::Arc;

use jiff::Timestamp;
use mannerly_rules::{Policy, TdmFile, Unreachable};
use mannerly_store::{Item, Large, Record, Result, damaged, handle};
use serde::{Deserialize, Serialize};
use url::Url;

use super::copies::{copies_during, key_of_newest_copy};
use super::runs::RunId;
use crate::keys;
use crate::outcome::{Finding, Outcome};
use crate::task::at_origin;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[doc(hidden)]
pub struct TdmCopy<File = Arc<TdmFile>> {
    pub run: RunId,
    pub at: Timestamp,
    pub(crate) expires: Timestamp,
    pub answer: TdmAnswer,
    /// The last file that was read: its reservations stay in force while fetching it fails.
    pub file: File,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[doc(hidden)]
pub enum TdmAnswer {
    /// It was read, or the origin said that there is none.
    Read,
    Failed(Finding),
    /// It redirects to another site, whose turn will fetch it.
    Pending,
}

impl Record for TdmCopy<Large> {
    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

impl<File> TdmCopy<File> {
    fn with<Other>(&self, file: Other) -> TdmCopy<Other> {
        TdmCopy { run: self.run, at: self.at, expires: self.expires, answer: self.answer.clone(), file }
    }
}

impl TdmCopy {
    /// Why the page at `url` is not to be requested, by this copy.
    pub fn objection(&self, url: &Url, policy: &Policy) -> Option<Finding> {
        if let Some(rule) = self.file.reservation(url) {
            return Some(Finding::new(Outcome::TdmReserved, rule));
        }
        let outage = match &self.answer {
            TdmAnswer::Failed(cause) if cause.outcome.is_open() || cause.outcome == Outcome::Unreadable => {
                cause.clone()
            }
            TdmAnswer::Pending => Outcome::TimedOut.into(),
            // By TDMRep, a server that denies us the file does not use the protocol.
            TdmAnswer::Read | TdmAnswer::Failed(_) => return None,
        };
        (policy.robots.unreachable == Unreachable::Skip)
            .then(|| Finding::new(Outcome::TdmUnreachable, outage))
    }
}

/// The address of the tdmrep.json that covers `url`.
#[doc(hidden)]
pub fn tdm_file_of(url: &Url) -> Url {
    at_origin(url, TdmFile::PATH)
}

handle! {
    /// Each origin's copies of tdmrep.json.
    TdmCopies
}

impl TdmCopies<'_> {
    pub async fn newest(self, address: &Url) -> Result<Option<TdmCopy>> {
        match self.db.first_item(&keys::tdm(address), "").await? {
            Some(newest) => self.unpack(&newest).await,
            None => Ok(None),
        }
    }

    /// Every copy that has been the newest at some time since `from`, newest first.
    pub async fn since(self, address: &Url, from: Timestamp) -> Result<Vec<TdmCopy>> {
        let mut copies = Vec::new();
        for item in copies_during(self.db, &keys::tdm(address), from, Timestamp::MAX).await? {
            copies.extend(self.unpack(&item).await?);
        }
        Ok(copies)
    }

    pub(crate) async fn keep(self, address: &Url, copy: &TdmCopy) -> Result<()> {
        let key = key_of_newest_copy(self.db, &keys::tdm(address), copy.at).await?;
        let json = serde_json::to_string(&*copy.file).map_err(|cause| damaged(&key, cause))?;
        let file = self.db.put_large(&key, &json, copy.expires).await?;
        self.db.put(key, &copy.with(file)).await
    }

    async fn unpack(self, item: &Item) -> Result<Option<TdmCopy>> {
        let Some(stored) = self.db.decode::<TdmCopy<Large>>(item)? else { return Ok(None) };
        let Some(json) = self.db.get_large(&item.key, &stored.file).await? else { return Ok(None) };
        let file = serde_json::from_str(&json).map_err(|cause| damaged(&item.key, cause))?;
        Ok(Some(stored.with(Arc::new(file))))
    }
}
