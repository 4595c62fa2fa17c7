//! The current state of a claim. Letters, pages, the API and the operator's views are all written from it.

use std::fmt;

use mannerly_crawl::{Ask, Claim, ClaimState, TakedownFinding, Target};
use mannerly_engine::OptOuts;
use serde::Serialize;

use crate::mailbox::address;
use crate::{ClaimError, ClaimService};

/// A claim, and how each of its asks stands.
#[derive(Debug)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Progress {
    pub claim: Claim,
    standings: Vec<Standing>,
}

/// How one ask stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[doc(hidden)]
pub enum Standing {
    /// For proof of ownership, or for a person.
    Waiting,
    Declined,
    /// It is granted, and not finished.
    UnderWay,
    /// The opt-out is in force, or the purge is finished.
    Done,
    /// The operator has taken the domain off the opt-out list.
    Lifted,
    Removed,
    /// Other pages have the address too, and wait for a person.
    RemovedInPart,
    RemovedEarlier,
    NothingKept,
    /// A takedown of which it was not recorded what it found.
    Blocked,
}

/// How a whole claim stands. It displays as what follows "your request".
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[doc(hidden)]
pub enum Outcome {
    Waiting,
    /// It needs nobody, and is not finished.
    UnderWay,
    Done,
    /// The operator granted less than was asked, or something else.
    GrantedInPart,
    /// It was done, and an opt-out of it is no longer in force.
    Lifted,
    Dismissed,
}

impl Progress {
    pub fn asks(&self) -> impl Iterator<Item = (&Ask, Standing)> {
        self.claim.asks.iter().zip(self.standings.iter().copied())
    }

    pub fn outcome(&self) -> Outcome {
        let has = |standing| self.standings.contains(&standing);
        match self.claim.state {
            ClaimState::Waiting if self.claim.reasons.is_empty() => Outcome::UnderWay,
            ClaimState::Waiting => Outcome::Waiting,
            ClaimState::Dismissed => Outcome::Dismissed,
            ClaimState::Done if has(Standing::Lifted) => Outcome::Lifted,
            ClaimState::Done if has(Standing::Declined) => Outcome::GrantedInPart,
            ClaimState::Done => Outcome::Done,
        }
    }
}

impl ClaimService {
    /// It looks at the opt-out list only for opt-outs that the claim itself made, so it gives away no other.
    #[doc(hidden)]
    pub async fn progress(&self, claim: Claim) -> Result<Progress, ClaimError> {
        let mut standings = Vec::new();
        for ask in &claim.asks {
            standings.push(match (&ask.target, ask.found) {
                _ if ask.is_open() && claim.state == ClaimState::Waiting => Standing::Waiting,
                _ if ask.proof.is_none() => Standing::Declined,
                _ if ask.is_unfinished() => Standing::UnderWay,
                (Target::OptOut(_), _) if ask.is_purge => Standing::Done,
                (Target::OptOut(_), _) => match address(&ask.target) {
                    Some(url) if OptOuts::new(&self.store).covering(&url).await?.is_none() => {
                        Standing::Lifted
                    }
                    _ => Standing::Done,
                },
                (_, Some(TakedownFinding::RemovedInPart)) if ask.is_unmatched() => Standing::RemovedInPart,
                (_, Some(TakedownFinding::Removed | TakedownFinding::RemovedInPart)) => Standing::Removed,
                (_, Some(TakedownFinding::RemovedEarlier)) => Standing::RemovedEarlier,
                (_, Some(TakedownFinding::NothingKept)) => Standing::NothingKept,
                _ => Standing::Blocked,
            });
        }
        Ok(Progress { claim, standings })
    }
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Waiting => "waiting",
            Self::Declined => "not granted",
            Self::UnderWay => "under way",
            Self::Done => "done",
            Self::Lifted => "lifted, so the site may be visited again",
            Self::Removed => "removed",
            Self::RemovedInPart => "removed, but other pages with this address are still kept",
            Self::RemovedEarlier => "had already been removed",
            Self::NothingKept => "nothing was kept there; the address is blocked",
            Self::Blocked => "the address is blocked",
        })
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Waiting => "is waiting",
            Self::UnderWay => "is under way",
            Self::Done => "is done",
            Self::GrantedInPart => "was granted in part",
            Self::Lifted => "is no longer in force",
            Self::Dismissed => "is closed",
        })
    }
}
