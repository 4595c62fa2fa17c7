//! A request that should not have been sent as it was.

use std::fmt;

use jiff::Timestamp;
use serde::Serialize;
use url::Url;

/// A logged request that broke one of the crawler's rules.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Breach {
    /// When the request was sent.
    pub at: Timestamp,
    /// The address that was requested.
    pub url: Url,
    /// The rule that it broke.
    pub promise: Promise,
    /// What was wrong, in a sentence. It may quote a robots.txt.
    pub detail: String,
}

/// A broken promise and its particulars, for a request that is known from the context.
pub(super) type Broken = (Promise, String);

/// A rule that the audit checks every request against.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Promise {
    /// No request goes to a domain that has opted out.
    OptOut,
    /// robots.txt has been read, and allows the address.
    Robots,
    /// The copy of robots.txt is no older than `robots.max_age`.
    RobotsAge,
    /// The Content-Signal lines of robots.txt allow the bot's use.
    ContentSignal,
    /// Addresses of files, such as images, are not requested.
    Files,
    /// Requests to a site are spaced by the policy's delay and the site's Crawl-delay.
    Pace,
    /// The wait grows after each failure.
    Backoff,
    /// A site's Retry-After header is obeyed.
    RetryAfter,
    /// A site's run ends after `pace.breaker` refusals in a row.
    Breaker,
    /// An address is tried at most `pace.attempts` times in a run.
    Attempts,
    /// An article that got a final answer is not requested again, except as `fetch.corrections` allows.
    SeenOnce,
    /// At most `fetch.redirects` redirects are followed.
    Redirects,
    /// No body is read past `fetch.max_bytes`.
    MaxBytes,
    /// The pages requested from a source in one run stay within `fetch.max_pages`.
    MaxPages,
    /// Every request is made under a policy that is on record.
    Policy,
    /// The Content-Usage lines of robots.txt allow the bot's use.
    ContentUsage,
    /// tdmrep.json has been read, and allows the page.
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
