//! The log of every request sent. The files beside it keep what the log is later judged and explained by.

pub(crate) mod facts;
pub(crate) mod periods;
pub(crate) mod policies;
pub(crate) mod skips;

use futures_util::stream::BoxStream;
use futures_util::{Stream, StreamExt, TryStreamExt};
use jiff::Timestamp;
use mannerly_rules::Site;
use serde::{Deserialize, Serialize};
use url::Url;

use self::facts::Facts;
use super::gate::Sending;
use super::queries::PAGE;
use super::{Record, Result, Store};
use crate::clock::sortable;
use crate::items::{Key, Range, Table};
use crate::outcome::{Finding, Outcome};

const NAME: &str = "requests";

#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LoggedRequest {
    pub url: Url,
    pub at: Timestamp,
    /// `None` if no answer came.
    pub status: Option<u16>,
    /// How much of the body was read, after decompression.
    pub bytes: u64,
    pub outcome: Outcome,
    pub detail: Option<String>,
    pub(crate) facts: Facts,
    /// Its worker died after announcing it, so it may never have been sent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) unconfirmed: bool,
    /// Its worker died before moving on, so it may be repeated.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) unsettled: bool,
}

impl LoggedRequest {
    pub(crate) fn finding(&self) -> Finding {
        Finding { outcome: self.outcome, detail: self.detail.clone() }
    }
}

impl Record for LoggedRequest {
    fn expires(&self) -> Option<Timestamp> {
        Some(self.facts.expires)
    }
}

/// A sort key under which later times come first.
pub(super) fn newest_first(time: Timestamp) -> String {
    format!("{:019}", i64::MAX - time.as_microsecond().max(0))
}

fn partition(site: &Site) -> String {
    format!("{NAME}#{site}")
}

impl Store {
    /// Site by site, oldest first.
    pub fn requests(&self) -> impl Stream<Item = Result<LoggedRequest>> + Send + Unpin + '_ {
        self.of_all_sites(Table::Work, NAME)
    }

    /// Oldest first.
    pub(crate) fn requests_to(&self, site: &Site) -> BoxStream<'_, Result<LoggedRequest>> {
        self.all(Table::Work, partition(site), "")
    }

    /// Those announced after `after` and no later than `until`, oldest first.
    pub(crate) fn requests_between(
        &self,
        site: &Site,
        after: Timestamp,
        until: Timestamp,
    ) -> BoxStream<'_, Result<LoggedRequest>> {
        let range = Range::new(Table::Work, partition(site), "", PAGE);
        self.all_items(range.after(&sortable(after)).through(&sortable(until)))
            .try_filter_map(|item| std::future::ready(self.decode(&item)))
            .boxed()
    }

    /// When the site's log begins.
    pub(crate) async fn first_request_at(&self, site: &Site) -> Result<Option<Timestamp>> {
        let first = self.first_item(Table::Work, partition(site), "").await?;
        Ok(first.and_then(|item| Timestamp::from_microsecond(item.key.sort.parse().ok()?).ok()))
    }

    /// Says whether the request was new to the log.
    pub(crate) async fn log_request(
        &self,
        site: &Site,
        sending: &Sending,
        finding: &Finding,
    ) -> Result<bool> {
        let key = Key::new(Table::Work, partition(site), sortable(sending.announced_at));
        let was_cut = finding.outcome == Outcome::Interrupted;
        let row = LoggedRequest {
            url: sending.url.clone(),
            at: sending.sent_at.unwrap_or(sending.announced_at),
            status: sending.status,
            bytes: sending.bytes,
            outcome: finding.outcome,
            detail: finding.detail.clone(),
            facts: sending.facts.clone(),
            unconfirmed: sending.sent_at.is_none(),
            unsettled: was_cut,
        };
        let new = self.create(key.clone(), &row).await?;
        if !new && was_cut {
            let mark = |row: Option<LoggedRequest>| Some(LoggedRequest { unsettled: true, ..row? });
            self.update(&key, mark).await?;
        }
        Ok(new)
    }
}
