//! What each origin's robots.txt said each time it was asked for. The crawl reads the newest copy, and
//! the audit the older ones.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use mannerly_rules::Robots;
use mannerly_store::{Item, Large, Record, Result, damaged, handle};
use serde::{Deserialize, Serialize};
use url::Url;

use super::copies::{copies_during, copy_expires, key_of_newest_copy};
use super::runs::RunId;
use crate::keys;
use crate::outcome::Finding;

#[derive(Debug, Clone)]
#[doc(hidden)]
pub struct RobotsCopy {
    pub run: RunId,
    pub at: Timestamp,
    pub(crate) expires: Timestamp,
    pub answer: RobotsAnswer<Arc<Robots>>,
    /// From the last rules that were read: it stays in force while fetching robots.txt fails.
    pub crawl_delay: Option<Duration>,
}

impl RobotsCopy {
    /// `log_kept` is how long requests stay in the log.
    pub(crate) fn new(
        run: RunId,
        at: Timestamp,
        log_kept: Duration,
        answer: RobotsAnswer<Arc<Robots>>,
        earlier: Option<&Self>,
    ) -> Self {
        let crawl_delay = match &answer {
            RobotsAnswer::Rules(rules) => rules.crawl_delay(),
            _ => earlier.and_then(|earlier| earlier.crawl_delay),
        };
        let expires = copy_expires(at, log_kept);
        Self { run, at, expires, answer, crawl_delay }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[doc(hidden)]
pub enum RobotsAnswer<Rules> {
    Rules(Rules),
    Unreachable(Finding),
    /// It redirects to another site, whose turn will fetch it.
    Pending,
}

/// Only the bot's own rules are stored: some sites answer for robots.txt with HTML.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredCopy {
    agent: String,
    run: RunId,
    at: Timestamp,
    expires: Timestamp,
    answer: RobotsAnswer<Large>,
    crawl_delay: Option<Duration>,
}

impl Record for StoredCopy {
    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }

    fn upgrade(&mut self, format: u32) {
        if let (1, RobotsAnswer::Unreachable(cause)) = (format, &mut self.answer) {
            cause.with_challenge = Finding::is_format_1_challenge(cause.detail.as_deref());
        }
    }
}

#[doc(hidden)]
pub struct PastRobots {
    /// The bot that it was read for.
    pub agent: String,
    pub copy: RobotsCopy,
}

handle! {
    /// Each origin's copies of robots.txt.
    RobotsCopies
}

impl RobotsCopies<'_> {
    /// `None` too if the copy was read for a bot of another name.
    pub async fn newest(self, robots: &Url, agent: &str) -> Result<Option<RobotsCopy>> {
        let Some(newest) = self.db.first_item(&keys::robots(robots), "").await? else {
            return Ok(None);
        };
        Ok(self.unpack(&newest).await?.filter(|past| past.agent == agent).map(|past| past.copy))
    }

    /// Every copy that was the newest at some time from `from` to `until`, newest first.
    pub async fn during(self, robots: &Url, from: Timestamp, until: Timestamp) -> Result<Vec<PastRobots>> {
        let mut copies = Vec::new();
        for item in copies_during(self.db, &keys::robots(robots), from, until).await? {
            copies.extend(self.unpack(&item).await?);
        }
        Ok(copies)
    }

    pub(crate) async fn keep(self, robots: &Url, agent: &str, copy: &RobotsCopy) -> Result<()> {
        let key = key_of_newest_copy(self.db, &keys::robots(robots), copy.at).await?;
        let answer = match &copy.answer {
            RobotsAnswer::Rules(rules) => {
                let json = serde_json::to_string(&**rules).map_err(|cause| damaged(&key, cause))?;
                RobotsAnswer::Rules(self.db.put_large(&key, &json, copy.expires).await?)
            }
            RobotsAnswer::Unreachable(finding) => RobotsAnswer::Unreachable(finding.clone()),
            RobotsAnswer::Pending => RobotsAnswer::Pending,
        };
        let RobotsCopy { run, at, expires, crawl_delay, .. } = *copy;
        self.db.put(key, &StoredCopy { agent: agent.to_owned(), run, at, expires, answer, crawl_delay }).await
    }

    async fn unpack(self, item: &Item) -> Result<Option<PastRobots>> {
        let Some(StoredCopy { agent, run, at, expires, answer, crawl_delay }) = self.db.decode(item)? else {
            return Ok(None);
        };
        let answer = match answer {
            RobotsAnswer::Rules(large) => {
                let Some(json) = self.db.get_large(&item.key, &large).await? else { return Ok(None) };
                let rules = serde_json::from_str(&json).map_err(|cause| damaged(&item.key, cause))?;
                RobotsAnswer::Rules(Arc::new(rules))
            }
            RobotsAnswer::Unreachable(finding) => RobotsAnswer::Unreachable(finding),
            RobotsAnswer::Pending => RobotsAnswer::Pending,
        };
        Ok(Some(PastRobots { agent, copy: RobotsCopy { run, at, expires, answer, crawl_delay } }))
    }
}
