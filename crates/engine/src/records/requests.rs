//! The log of every request sent. Its submodules keep what `audit` and `explain` need beside it.

pub(crate) mod facts;
pub(crate) mod policies;
pub(crate) mod skips;

use futures_util::stream::BoxStream;
use futures_util::{Stream, StreamExt, TryStreamExt};
use jiff::Timestamp;
use mannerly_rules::Site;
use mannerly_store::{PAGE, Record, Result, handle, sortable};
use serde::{Deserialize, Serialize};
use url::Url;

use self::facts::Facts;
use super::gate::Sending;
use super::sites::VisitedSites;
use crate::keys;
use crate::outcome::{Finding, Outcome};

/// One row of the request log. Each retry and each step of a redirect has its own.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LoggedRequest {
    /// The address that was sent.
    pub url: Url,
    /// When it was sent, or else announced if its worker died.
    pub at: Timestamp,
    /// `None` if no answer came.
    pub status: Option<u16>,
    /// How much of the body was read, after decompression.
    pub bytes: u64,
    /// How this request ended, which need not be how its address did.
    pub outcome: Outcome,
    /// As in a [`Finding`].
    pub detail: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    with_challenge: bool,
    #[doc(hidden)]
    pub facts: Facts,
    /// Its worker died after announcing it, so it may never have been sent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[doc(hidden)]
    pub unconfirmed: bool,
    /// Its worker died before moving on, so it may be repeated.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[doc(hidden)]
    pub unsettled: bool,
}

impl LoggedRequest {
    #[doc(hidden)]
    pub fn finding(&self) -> Finding {
        Finding { outcome: self.outcome, detail: self.detail.clone(), with_challenge: self.with_challenge }
    }
}

impl Record for LoggedRequest {
    fn expires(&self) -> Option<Timestamp> {
        Some(self.facts.expires)
    }

    fn upgrade(&mut self, format: u32) {
        self.with_challenge |= format == 1 && Finding::is_format_1_challenge(self.detail.as_deref());
    }
}

handle! {
    /// The log of every request sent.
    RequestLog
}

impl<'a> RequestLog<'a> {
    /// Site by site, oldest first.
    pub fn all(self) -> impl Stream<Item = Result<LoggedRequest>> + Send + Unpin + 'a {
        VisitedSites::new(self.db).records(keys::requests)
    }

    /// Oldest first.
    pub fn to_site(self, site: &Site) -> BoxStream<'a, Result<LoggedRequest>> {
        self.db.all(&keys::requests(site), "")
    }

    /// Those announced after `after` and no later than `until`, oldest first.
    pub fn between(
        self,
        site: &Site,
        after: Timestamp,
        until: Timestamp,
    ) -> BoxStream<'a, Result<LoggedRequest>> {
        let range = keys::requests(site).range("", PAGE);
        self.db
            .all_items(range.after(&sortable(after)).through(&sortable(until)))
            .try_filter_map(|item| std::future::ready(self.db.decode(&item)))
            .boxed()
    }

    /// When the site's log begins.
    pub async fn first_at(self, site: &Site) -> Result<Option<Timestamp>> {
        let first = self.db.first_item(&keys::requests(site), "").await?;
        Ok(first.and_then(|item| Timestamp::from_microsecond(item.key.sort.parse().ok()?).ok()))
    }

    /// Says whether the request was new to the log.
    pub(crate) async fn add(self, site: &Site, sending: &Sending, finding: &Finding) -> Result<bool> {
        let key = keys::requests(site).key(sortable(sending.announced_at));
        let was_cut = finding.outcome == Outcome::Interrupted;
        let row = LoggedRequest {
            url: sending.url.clone(),
            at: sending.sent_at.unwrap_or(sending.announced_at),
            status: sending.status,
            bytes: sending.bytes,
            outcome: finding.outcome,
            detail: finding.detail.clone(),
            with_challenge: finding.with_challenge,
            facts: sending.facts.clone(),
            unconfirmed: sending.sent_at.is_none(),
            unsettled: was_cut,
        };
        let new = self.db.create(key.clone(), &row).await?;
        if !new && was_cut {
            let mark = |row: Option<LoggedRequest>| Some(LoggedRequest { unsettled: true, ..row? });
            self.db.update(&key, mark).await?;
        }
        Ok(new)
    }
}
