//! One thing that a claim asks for, and how far it has come.

use std::fmt;

use jiff::Timestamp;
use mannerly_rules::Domain;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::takedown::Takedown;

/// An opt-out, a takedown or a purge.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ask {
    /// The domain or the page that it is about.
    pub target: Target,
    /// It asks for the removal of all that was kept from the target's domain. The opt-out is an ask of its own.
    #[serde(default)]
    pub is_purge: bool,
    /// Stored before the ask is carried out, so that the work can be finished after a crash.
    pub proof: Option<Proof>,
    /// When it had been carried out to its end.
    pub done_at: Option<Timestamp>,
    /// What a takedown found. Format 1 did not record it.
    #[serde(default)]
    pub found: Option<TakedownFinding>,
    /// The operator has declined it, or has accepted that a takedown found nothing.
    #[serde(default)]
    pub is_reviewed: bool,
}

impl Ask {
    /// An ask that is no purge, and has not been carried out. With a `proof` it is granted.
    pub fn new(target: Target, proof: Option<Proof>) -> Self {
        Self { target, is_purge: false, proof, done_at: None, found: None, is_reviewed: false }
    }

    /// The asks that opt `domain` out, and with `purge` also remove what was kept from it.
    pub fn opt_out(domain: Domain, purge: bool) -> impl Iterator<Item = Self> {
        let opt_out = Self::new(Target::OptOut(domain), None);
        let purge = purge.then(|| Self { is_purge: true, ..opt_out.clone() });
        std::iter::once(opt_out).chain(purge)
    }

    /// Whether both ask for the same thing, however far each has come.
    pub fn is_same(&self, other: &Self) -> bool {
        self.target == other.target && self.is_purge == other.is_purge
    }

    /// It is neither granted nor declined.
    pub fn is_open(&self) -> bool {
        self.proof.is_none() && !self.is_reviewed
    }

    /// It is granted, and has not been carried out to its end.
    pub fn is_unfinished(&self) -> bool {
        self.proof.is_some() && self.done_at.is_none()
    }

    /// It is a takedown that may have missed a page, and the operator has yet to look for what was meant.
    pub fn is_unmatched(&self) -> bool {
        matches!(self.found, Some(TakedownFinding::NothingKept | TakedownFinding::RemovedInPart))
            && !self.is_reviewed
    }
}

impl fmt::Display for Ask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.target {
            Target::OptOut(domain) if self.is_purge => write!(f, "remove all that was kept from {domain}"),
            target => target.fmt(f),
        }
    }
}

/// What a takedown found at its address. If it ran twice, the later variant is the true one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TakedownFinding {
    /// No page was kept at the address, which is blocked all the same.
    NothingKept,
    /// By another takedown, by a purge, or by a try of this one that was cut short.
    RemovedEarlier,
    /// Every page kept at the address was removed.
    Removed,
    /// Other pages have the address too, and are still kept.
    RemovedInPart,
}

impl From<Takedown> for TakedownFinding {
    fn from(takedown: Takedown) -> Self {
        match takedown {
            Takedown::Removed(_) => Self::Removed,
            Takedown::RemovedInPart(_) => Self::RemovedInPart,
            Takedown::RemovedEarlier => Self::RemovedEarlier,
            Takedown::NothingKept => Self::NothingKept,
        }
    }
}

/// What a publisher wants left alone.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// A domain with its subdomains, which is to get no more requests.
    OptOut(Domain),
    /// One page, which is to be removed and never kept again.
    Takedown(Url),
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OptOut(domain) => write!(f, "opt out {domain}"),
            Self::Takedown(url) => write!(f, "take down {url}"),
        }
    }
}

/// How the right to ask was verified.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Proof {
    /// The operator entered it directly.
    #[default]
    Operator,
    /// It came in mail from the domain, which passed DMARC.
    Dmarc,
    /// It came in mail that the operator declared genuine.
    Vouched,
    /// The domain published a DNS record that confirms it.
    Dns,
    /// Someone followed a link that was mailed to the domain.
    Link,
    /// The operator granted a claim that was waiting.
    Review,
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Operator => "the operator",
            Self::Dmarc => "mail that passed DMARC",
            Self::Vouched => "mail that the operator vouched for",
            Self::Dns => "a DNS record",
            Self::Link => "a link mailed to the domain",
            Self::Review => "the operator's review",
        })
    }
}
