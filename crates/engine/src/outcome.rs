//! What became of an address.

use std::fmt;

use mannerly_extract::Refusal;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    Kept,
    FirstPrice,
    PriceChanged,
    PriceConfirmed,
    PriceHeld,

    RobotsRead,
    NoRobots,
    TdmRead,
    NoTdmRules,
    ListingRead,
    NotModified,
    Redirected,
    Rendered,

    AlreadySeen,
    Disallowed,
    ContentSignal,
    RobotsUnreachable,
    TdmReserved,
    TdmUnreachable,
    OptedOut,
    NotPublic,
    BadAddress,
    File,
    Excluded,
    OverMaxPages,
    TooManySitemaps,
    OtherSitemap,
    Paywall,
    PaymentRequired,
    Noai,
    Nosnippet,
    Unavailable,
    ConsentWall,
    ErrorPage,
    NoText,
    NoProductData,
    NoPrice,
    Resting,
    NoDatedArticles,
    SourceStopped,
    BreakerOpen,
    LongWait,

    NotFound,
    LoginRequired,
    Forbidden,
    Challenge,
    UnexpectedStatus,
    TooManyRedirects,
    BadRedirect,
    Unreadable,
    RateLimited,
    ServerError,
    TimedOut,
    NetworkError,
    BrowserFailed,
    RenderCutShort,
    Interrupted,

    TakenDown,
    SitePaused,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum OutcomeGroup {
    Kept,
    /// A step on the way to a page.
    Read,
    Skipped,
    Failed,
}

impl Outcome {
    pub fn group(self) -> OutcomeGroup {
        self.explained().0
    }

    /// Worth another try in this run, after a backoff.
    #[doc(hidden)]
    pub fn is_transient(self) -> bool {
        matches!(self, Self::RateLimited | Self::ServerError | Self::TimedOut | Self::NetworkError)
    }

    /// The address was not dealt with, for a reason that says nothing about the address itself.
    #[doc(hidden)]
    pub fn is_postponement(self) -> bool {
        use Outcome::{BreakerOpen, LongWait, RobotsUnreachable, SitePaused, SourceStopped, TdmUnreachable};
        matches!(
            self,
            RobotsUnreachable | TdmUnreachable | SourceStopped | SitePaused | BreakerOpen | LongWait
        )
    }

    /// The site sent another page in place of the one asked for, and may not do so next time.
    #[doc(hidden)]
    pub fn is_stand_in(self) -> bool {
        matches!(self, Self::ErrorPage | Self::Challenge | Self::ConsentWall)
    }

    /// The next run should try the address again.
    #[doc(hidden)]
    pub fn is_open(self) -> bool {
        self.is_transient()
            || self.is_postponement()
            || matches!(self, Self::Interrupted | Self::BrowserFailed)
    }

    fn explained(self) -> (OutcomeGroup, &'static str) {
        use OutcomeGroup::{Failed, Kept, Read, Skipped};
        match self {
            Self::Kept => (Kept, "article"),
            Self::FirstPrice => (Kept, "product seen for the first time"),
            Self::PriceChanged => (Kept, "price or availability changed"),
            Self::PriceConfirmed => (Kept, "price unchanged"),
            Self::PriceHeld => (Kept, "price jumped tenfold, held for a second look"),
            Self::RobotsRead => (Read, "robots.txt"),
            Self::NoRobots => (Read, "no robots.txt, so no rules"),
            Self::TdmRead => (Read, "tdmrep.json"),
            Self::NoTdmRules => (Read, "no tdmrep.json, or no rule in it"),
            Self::ListingRead => (Read, "feed, sitemap or home page"),
            Self::NotModified => (Read, "not modified since the last visit"),
            Self::Redirected => (Read, "redirect"),
            Self::Rendered => (Read, "loaded in the browser"),
            Self::AlreadySeen => (Skipped, "already seen"),
            Self::Disallowed => (Skipped, "disallowed by robots.txt"),
            Self::ContentSignal => (Skipped, "not for AI input, by robots.txt"),
            Self::RobotsUnreachable => (Skipped, "robots.txt could not be read"),
            Self::TdmReserved => (Skipped, "reserved by tdmrep.json"),
            Self::TdmUnreachable => (Skipped, "tdmrep.json could not be read"),
            Self::OptedOut => (Skipped, "on the opt-out list"),
            Self::NotPublic => (Skipped, "not a public address (see network.resolve)"),
            Self::BadAddress => (Skipped, "not an address that can be requested"),
            Self::File => (Skipped, "a picture, sound, video or file"),
            Self::Excluded => (Skipped, "outside the source's patterns"),
            Self::OverMaxPages => (Skipped, "over fetch.max_pages, left for a later run"),
            Self::TooManySitemaps => (Skipped, "over the limit of sitemaps for one source"),
            Self::OtherSitemap => (Skipped, "passed over for its index's product sitemaps"),
            Self::Paywall => (Skipped, "behind a paywall"),
            Self::PaymentRequired => (Skipped, "payment required (402)"),
            Self::Noai => (Skipped, "marked noai"),
            Self::Nosnippet => (Skipped, "allows no snippet"),
            Self::Unavailable => (Skipped, "past its publisher's end date"),
            Self::ConsentWall => (Skipped, "behind a consent wall"),
            Self::ErrorPage => (Skipped, "an error page sent as a success"),
            Self::NoText => (Skipped, "no article text"),
            Self::NoProductData => (Skipped, "no usable product data"),
            Self::NoPrice => (Skipped, "still a product with no price"),
            Self::Resting => (Skipped, "had no product data, left alone for 30 days"),
            Self::NoDatedArticles => (Skipped, "lists no dated articles"),
            Self::SourceStopped => (Skipped, "its source was paused or removed"),
            Self::SitePaused => (Skipped, "its site is paused"),
            Self::TakenDown => (Skipped, "taken down"),
            Self::BreakerOpen => (Skipped, "the site kept refusing us, left for the next run"),
            Self::LongWait => (Skipped, "the site needs a wait over pace.max_backoff"),
            Self::NotFound => (Failed, "not found (404 or 410)"),
            Self::LoginRequired => (Failed, "needs a login (401)"),
            Self::Forbidden => (Failed, "forbidden (403)"),
            Self::Challenge => (Failed, "met a bot challenge"),
            Self::UnexpectedStatus => (Failed, "unexpected status"),
            Self::TooManyRedirects => (Failed, "too many redirects"),
            Self::BadRedirect => (Failed, "redirect to an unusable address"),
            Self::Unreadable => (Failed, "could not be understood"),
            Self::RateLimited => (Failed, "too many requests (429)"),
            Self::ServerError => (Failed, "server error (5xx)"),
            Self::TimedOut => (Failed, "timed out"),
            Self::NetworkError => (Failed, "network error"),
            Self::BrowserFailed => (Failed, "the browser failed"),
            Self::RenderCutShort => (Failed, "no product data within the browser's limits"),
            Self::Interrupted => (Failed, "interrupted on our side"),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.explained().1)
    }
}

impl fmt::Display for OutcomeGroup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Kept => "kept",
            Self::Read => "read",
            Self::Skipped => "skipped",
            Self::Failed => "failed",
        })
    }
}

impl From<Refusal> for Outcome {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Paywall => Self::Paywall,
            Refusal::Noai => Self::Noai,
            Refusal::Challenge => Self::Challenge,
            Refusal::ConsentWall => Self::ConsentWall,
            Refusal::ErrorPage => Self::ErrorPage,
            Refusal::NoText => Self::NoText,
        }
    }
}

/// An outcome with its particulars, such as the robots.txt line that decided it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    pub outcome: Outcome,
    pub detail: Option<String>,
    /// A challenge came with a status that calls for a backoff, and the outcome is the status's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) with_challenge: bool,
}

impl Finding {
    const DETAIL_BYTES: usize = 300;

    /// A detail may quote a site, so it is cut short and kept from steering a terminal.
    #[doc(hidden)]
    pub fn new(outcome: Outcome, detail: impl fmt::Display) -> Self {
        let mut detail = detail.to_string().replace(char::is_control, " ");
        detail.truncate(detail.floor_char_boundary(Self::DETAIL_BYTES));
        Self { detail: Some(detail), ..outcome.into() }
    }

    pub(crate) fn challenge_with(outcome: Outcome) -> Self {
        Self { with_challenge: true, ..Self::new(outcome, Outcome::Challenge) }
    }

    #[doc(hidden)]
    pub fn is_challenge(&self) -> bool {
        self.outcome == Outcome::Challenge || self.with_challenge
    }

    /// Format 1 marked a challenge that came with another outcome by these words alone.
    pub(crate) fn is_format_1_challenge(detail: Option<&str>) -> bool {
        detail == Some("met a bot challenge")
    }
}

impl From<Outcome> for Finding {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, detail: None, with_challenge: false }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.detail {
            Some(detail) => write!(f, "{}: {detail}", self.outcome),
            None => self.outcome.fmt(f),
        }
    }
}
