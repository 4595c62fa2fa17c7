//! What a site's pages have yielded over its recent runs.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use mannerly_store::between;
use serde::{Deserialize, Serialize};

use super::miss::Miss;
use crate::outcome::{Outcome, OutcomeGroup};
use crate::records::gate::Progress;
use crate::records::reports::{Example, Role};
use crate::records::runs::RunId;

/// How many runs are remembered. Runs with nothing new do not push out the informative ones.
const RUNS: usize = 10;

/// Oldest first.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[doc(hidden)]
pub struct History(pub Vec<RunYield>);

/// What became of a site's pages in one run. Its listings are not counted: each source keeps its own trouble.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[doc(hidden)]
pub struct RunYield {
    pub(super) run: RunId,
    pub kept: u64,
    /// Listed, and dealt with before.
    pub seen: u64,
    pub lost: Vec<Loss>,
    /// How many of the lost pages still exist, and once had something to keep.
    #[serde(default)]
    pub lapsed: u64,
    /// `lost` covers all that the site lists: no page was kept, seen before, or left for later.
    pub lost_all: bool,
    pub read_a_listing: bool,
    /// The latest date among the pages that were left out for their age.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub newest_too_old: Option<Timestamp>,
}

/// The pages of one run that gave nothing, for one reason.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Loss {
    pub cause: Outcome,
    pub pages: u64,
    /// They are never requested again. Any others come up in every run for as long as they are listed.
    pub is_final: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub example: Option<Example>,
}

/// The runs in which something was kept from the site, however long ago.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[doc(hidden)]
pub struct ProductiveRuns {
    pub(super) first_at: Timestamp,
    pub last_at: Timestamp,
    pub(super) runs: u32,
}

impl ProductiveRuns {
    /// The mean time between those runs. `None` until there are two.
    pub fn usual_interval(&self) -> Option<Duration> {
        between(self.first_at, self.last_at).checked_div(self.runs.saturating_sub(1))
    }
}

impl Loss {
    pub fn is(&self, miss: Miss) -> bool {
        Miss::of(self.cause) == Some(miss)
    }
}

impl RunYield {
    pub(super) fn new(run: RunId, progress: &Progress, examples: &BTreeMap<Outcome, Example>) -> Self {
        let count = |tally: &BTreeMap<Outcome, u64>, outcome| tally.get(&outcome).copied().unwrap_or(0);
        let pages =
            |outcome| count(&progress.tally, outcome).saturating_sub(count(&progress.listings, outcome));
        let outcomes = || progress.tally.keys().copied();
        let mut lost = Vec::new();
        for cause in outcomes().filter(|outcome| Miss::of(*outcome).is_some()) {
            let for_good = count(&progress.final_pages, cause);
            for (role, pages) in
                [(Role::FinalPage, for_good), (Role::Page, pages(cause).saturating_sub(for_good))]
            {
                let example = examples.get(&cause).filter(|example| example.role == role).cloned();
                lost.push(Loss { cause, pages, is_final: role == Role::FinalPage, example });
            }
        }
        lost.retain(|loss| loss.pages > 0);
        let kept = outcomes().filter(|outcome| outcome.group() == OutcomeGroup::Kept).map(pages).sum();
        let seen = pages(Outcome::AlreadySeen);
        let left: u64 = [Outcome::OverMaxPages, Outcome::TooOld, Outcome::SourceStopped, Outcome::SitePaused]
            .map(pages)
            .iter()
            .sum();
        let lost_all = kept + seen + left == 0 && !progress.lists_other_sites;
        let read_a_listing = progress.tally.contains_key(&Outcome::ListingRead);
        let Progress { lapsed, newest_too_old, .. } = *progress;
        Self { run, kept, seen, lost, lapsed, lost_all, read_a_listing, newest_too_old }
    }

    /// An outage, a pause or an opt-out can end a run before it learns anything of the pages.
    pub fn reached_pages(&self) -> bool {
        self.kept + self.seen > 0 || !self.lost.is_empty()
    }

    /// Whether it kept a page or lost one for good, which later runs will not show again.
    pub fn is_informative(&self) -> bool {
        self.kept > 0 || self.lost.iter().any(|loss| loss.is_final && !loss.is(Miss::Unwanted))
    }
}

impl History {
    /// Adds a run, or brings it up to date after a further turn.
    pub(super) fn note(&mut self, mut latest: RunYield) {
        let earlier_turn = self.0.pop_if(|last| last.run == latest.run).map_or(Vec::new(), |last| last.lost);
        for loss in &mut latest.lost {
            let is_alike = |other: &&Loss| (other.cause, other.is_final) == (loss.cause, loss.is_final);
            let earlier = earlier_turn.iter().find(is_alike).and_then(|earlier| earlier.example.clone());
            loss.example = earlier.or(loss.example.take());
        }
        // Keep the last run that reached pages: the site's health is judged by it while this run is going,
        // and afterwards too if this one reaches none.
        let last_reached = self.0.iter().rposition(RunYield::reached_pages).unwrap_or(0);
        let (reached, before) = (self.0.get(last_reached).map(|it| it.run), self.0.last().map(|it| it.run));
        let mut newer: Vec<Outcome> = Vec::new();
        for loss in self.0[..last_reached].iter_mut().rev().flat_map(|run| &mut run.lost) {
            // Addresses are long, and only the newest of a kind is ever shown.
            loss.example.take_if(|_| !loss.is_final || newer.contains(&loss.cause));
            newer.extend(loss.example.as_ref().map(|_| loss.cause));
        }
        self.0.retain(|it| it.is_informative() || [reached, before].contains(&Some(it.run)));
        self.0.push(latest);
        self.0.drain(..self.0.len().saturating_sub(RUNS));
    }
}
