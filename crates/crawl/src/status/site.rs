//! One site's health.

use jiff::Timestamp;
use mannerly_engine::{Outcome, Tally};
use mannerly_rules::Site;
use serde::Serialize;

/// A site's condition, the worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Health {
    /// It used to yield articles or prices, and no longer does.
    Stopped,
    /// It has never yielded any, though it was tried. Or its refusals ended its last run.
    Failing,
    /// More than a tenth of its pages fail, or something about it needs a person.
    Troubled,
    /// It has work left in the current run.
    Crawling,
    /// It yields pages, and nothing needs attention.
    Healthy,
    /// No run has yet shown whether it yields anything.
    New,
    /// It is not crawled, because its sources were found unusable.
    Rejected,
    /// It is not crawled, because the operator paused its sources.
    Paused,
    /// It is not crawled, because it is on the opt-out list.
    OptedOut,
}

impl std::fmt::Display for Health {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Stopped => "stopped",
            Self::Failing => "failing",
            Self::Troubled => "troubled",
            Self::Crawling => "crawling",
            Self::Healthy => "healthy",
            Self::New => "new",
            Self::Rejected => "rejected",
            Self::Paused => "paused",
            Self::OptedOut => "opted out",
        })
    }
}

/// One site's row in the status.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct SiteStatus {
    /// The site that the row is about.
    pub site: Site,
    /// Judged from its recent runs.
    pub health: Health,
    /// Of its latest run.
    #[serde(flatten)]
    pub tally: Tally,
    /// The cause of its first warning, or else the commonest reason that an address gave nothing in that run.
    pub trouble: Option<Outcome>,
    /// `None` if it has never had a turn.
    pub last_turn_at: Option<Timestamp>,
    /// When it last yielded an article or a price.
    pub last_kept_at: Option<Timestamp>,
    /// How many of a shop's listed pages want a visit.
    pub pages: Option<u64>,
}
