//! One site's health.

use jiff::Timestamp;
use mannerly_engine::{Outcome, Tally};
use mannerly_rules::Site;
use serde::Serialize;

/// From worst to least in need of a look.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Health {
    /// It used to give articles or prices.
    Stopped,
    /// It has never given any, and what was tried came to nothing. Or its refusals ended its last run.
    Failing,
    /// More than a tenth of its pages fail, or something about it needs a person.
    Troubled,
    Crawling,
    Healthy,
    /// No run has yet shown whether it gives anything.
    New,
    Rejected,
    Paused,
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

#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct SiteStatus {
    pub site: Site,
    pub health: Health,
    /// Of its latest run.
    #[serde(flatten)]
    pub tally: Tally,
    /// The cause of its first warning, or else the commonest reason that an address gave nothing in that run.
    pub trouble: Option<Outcome>,
    pub last_turn_at: Option<Timestamp>,
    pub last_kept_at: Option<Timestamp>,
    /// How many of a shop's listed pages want a visit.
    pub pages: Option<u64>,
}
