//! A request that should not have been sent as it was.

use std::fmt;

use jiff::Timestamp;
use serde::Serialize;
use url::Url;

#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Breach {
    pub at: Timestamp,
    pub url: Url,
    pub promise: Promise,
    /// May quote a robots.txt.
    pub detail: String,
}

/// A broken promise and its particulars, for a request that is known from the context.
pub(super) type Broken = (Promise, String);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Promise {
    OptOut,
    Robots,
    RobotsAge,
    ContentSignal,
    Files,
    Pace,
    Backoff,
    RetryAfter,
    Breaker,
    Attempts,
    SeenOnce,
    Redirects,
    MaxBytes,
    MaxPages,
    /// Every request is made under a policy that is on record.
    Policy,
    ContentUsage,
    TdmFile,
}

impl fmt::Display for Promise {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::OptOut => "opt-out",
            Self::Robots => "robots.txt",
            Self::RobotsAge => "robots.max_age",
            Self::ContentSignal => "Content-Signal",
            Self::ContentUsage => "Content-Usage",
            Self::TdmFile => "tdmrep.json",
            Self::Files => "no files",
            Self::Pace => "pace",
            Self::Backoff => "backoff",
            Self::RetryAfter => "Retry-After",
            Self::Breaker => "pace.breaker",
            Self::Attempts => "pace.attempts",
            Self::SeenOnce => "seen once",
            Self::Redirects => "fetch.redirects",
            Self::MaxBytes => "fetch.max_bytes",
            Self::MaxPages => "fetch.max_pages",
            Self::Policy => "policy",
        })
    }
}
