//! The two jobs, and the values that each gives to keys left out.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::time::Duration;

use jiff::civil::{Time, time};
use serde::{Deserialize, Serialize};

use super::{
    Bot, Browser, Fetch, Keep, MatchPolicy, MaxAge, Policy, RobotsPolicy, Signals, Signing, Summary,
    Unreachable, Webhooks,
};
use crate::schedule::time_zone;
use crate::{Matching, Network, Pace, Precedence, Schedule};

/// The bot's job, which also gives the values of the keys that a policy leaves out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// Articles, found through feeds.
    News,
    /// Offers, read from shops' product pages.
    Prices,
}

impl fmt::Display for Preset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::News => "news",
            Self::Prices => "prices",
        })
    }
}

impl Preset {
    /// The bot is left blank: it has no default.
    pub(super) fn defaults(self) -> Policy {
        match self {
            Self::News => news(),
            Self::Prices => prices(),
        }
    }
}

fn news() -> Policy {
    Policy {
        preset: Preset::News,
        bot: Bot { name: String::new(), version: String::new(), url: String::new(), contact: String::new() },
        schedule: daily(&[time(4, 30, 0, 0), time(13, 0, 0, 0)], "Asia/Kolkata"),
        pace: Pace {
            delay: Duration::from_secs(2),
            sites: BTreeMap::new(),
            jitter: Duration::ZERO,
            max_crawl_delay: Some(Duration::from_secs(60)),
            attempts: 3,
            max_backoff: Duration::from_mins(10),
            breaker: 5,
        },
        robots: RobotsPolicy {
            matching: Matching { patterns: false, precedence: Precedence::Longest },
            unreachable: Unreachable::Allow,
            max_age: MaxAge::For(Duration::from_hours(24)),
        },
        signals: Signals::default(),
        signing: Signing { enabled: false, origin: None, legacy: false },
        fetch: Fetch {
            max_bytes: 2_000_000,
            timeout: Duration::from_secs(20),
            redirects: 3,
            max_pages: 200,
            corrections: false,
        },
        keep: Keep {
            text_chars: 12_000,
            unshown: Duration::from_hours(90 * 24),
            requests: Duration::from_hours(30 * 24),
        },
        summary: Summary {
            max_words: 60,
            topic: "product decisions".to_owned(),
            topics: Vec::new(),
            keywords: Vec::new(),
            style: None,
            daily_tokens: 2_000_000,
            at_once: None,
            writer: None,
            checker: None,
        },
        browser: Browser { sites: BTreeSet::new(), max_requests: 30, timeout: Duration::from_mins(2) },
        matches: MatchPolicy::default(),
        network: Network::default(),
        webhooks: Webhooks::default(),
    }
}

fn prices() -> Policy {
    let news = news();
    Policy {
        preset: Preset::Prices,
        schedule: daily(&[time(3, 0, 0, 0)], "Europe/Oslo"),
        pace: Pace {
            delay: Duration::from_millis(1500),
            jitter: Duration::from_millis(300),
            max_crawl_delay: None,
            ..news.pace
        },
        robots: RobotsPolicy {
            matching: Matching { patterns: true, precedence: Precedence::Disallow },
            unreachable: Unreachable::Skip,
            max_age: MaxAge::Run,
        },
        fetch: Fetch {
            max_bytes: 4_000_000,
            timeout: Duration::from_secs(30),
            redirects: 5,
            max_pages: 50_000,
            corrections: false,
        },
        ..news
    }
}

fn daily(times: &[Time], zone: &str) -> Schedule {
    let zone = time_zone(zone).expect("the presets' time zones are in the bundled database");
    Schedule { times: times.iter().copied().collect(), zone }
}
