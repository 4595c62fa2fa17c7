//! What is remembered of a site from run to run. It is written once, as a turn ends.

pub(crate) mod history;
pub(crate) mod miss;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Timestamp;
use mannerly_rules::Site;
use serde::{Deserialize, Serialize};

use self::history::{History, Loss, ProductiveRuns, RunYield};
use self::miss::Miss;
use super::gate::Progress;
use super::reports::{Example, Report};
use super::runs::RunId;
use crate::outcome::{Outcome, OutcomeGroup};

const MAX_REFERRERS: usize = 20;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[doc(hidden)]
pub struct SiteRecord {
    pub site: Site,
    pub run: RunId,
    pub at: Timestamp,
    pub tally: Tally,
    /// Why it got no more requests in that run.
    pub stopped: Option<Outcome>,
    #[serde(rename = "harvest")]
    pub productive_runs: Option<ProductiveRuns>,
    /// Format 1 kept none.
    history: Option<History>,
    /// Format 1 counted what it lost since the last page kept, listings included, and kept no cause.
    #[serde(default, rename = "lost_before")]
    pub unexplained_losses: u64,
    /// The latest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub referrers: Vec<Referrer>,
}

/// The counts of one run, for one site or for several.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tally {
    /// Every request sent, with retries, redirects and robots.txt.
    pub requests: u64,
    /// How many addresses ended each way.
    pub outcomes: BTreeMap<Outcome, u64>,
}

impl From<Report> for Tally {
    fn from(report: Report) -> Self {
        Self { requests: report.requests, outcomes: report.outcomes }
    }
}

impl Tally {
    /// How many addresses ended with an outcome in `group`.
    pub fn of(&self, group: OutcomeGroup) -> u64 {
        self.count(|outcome| outcome.group() == group)
    }

    fn count(&self, counts: impl Fn(Outcome) -> bool) -> u64 {
        self.outcomes.iter().filter(|(outcome, _)| counts(**outcome)).map(|(_, count)| count).sum()
    }

    #[doc(hidden)]
    pub fn add(&mut self, other: &Self) {
        self.requests += other.requests;
        for (outcome, count) in &other.outcomes {
            *self.outcomes.entry(*outcome).or_default() += count;
        }
    }
}

/// Another site, whose sources list pages of this one.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Referrer {
    pub site: Site,
    /// The last run in which they did.
    pub run: RunId,
    /// One of those pages has been kept.
    pub has_gained: bool,
}

impl SiteRecord {
    /// `None` if `progress` is older than `old`.
    pub fn updated(
        old: Option<&Self>,
        site: &Site,
        progress: &Progress,
        examples: &BTreeMap<Outcome, Example>,
        now: Timestamp,
    ) -> Option<Self> {
        let run = progress.run.filter(|run| old.is_none_or(|old| old.run <= *run))?;
        let latest = RunYield::new(run, progress, examples);
        let kept_before = old.filter(|old| old.run == run).map_or(0, Self::kept);
        let mut productive_runs = old.and_then(|old| old.productive_runs);
        if latest.kept > kept_before {
            let productive_runs =
                productive_runs.get_or_insert(ProductiveRuns { first_at: now, last_at: now, runs: 0 });
            productive_runs.last_at = now;
            productive_runs.runs += u32::from(kept_before == 0);
        }
        let unexplained_losses = old.filter(|_| latest.kept == 0).map_or(0, |old| old.unexplained_losses);
        let mut history = old.map(Self::history).unwrap_or_default();
        history.note(latest);
        Some(Self {
            site: site.clone(),
            run,
            at: now,
            tally: Tally { requests: progress.requests, outcomes: progress.tally.clone() },
            stopped: progress.stopped,
            productive_runs,
            history: Some(history),
            unexplained_losses,
            referrers: referrers(old.map_or(&[], |old| &old.referrers), progress, run),
        })
    }

    pub fn history(&self) -> History {
        self.history.clone().unwrap_or_else(|| History(vec![self.yield_by_tally()]))
    }

    /// For a record of format 1, whose tally does not tell a page's failure from a listing's.
    fn yield_by_tally(&self) -> RunYield {
        let (kept, seen) = (self.kept(), self.tally.count(|outcome| outcome == Outcome::AlreadySeen));
        let read_a_listing = self.tally.of(OutcomeGroup::Read) > 0;
        let may_be_of_a_listing = |cause: Outcome| {
            !read_a_listing
                || (kept + seen > 0 && matches!(cause, Outcome::NotFound | Outcome::NoDatedArticles))
        };
        let loss = |(&cause, &pages): (&Outcome, &u64)| {
            let is_unasked = matches!(cause, Outcome::Disallowed | Outcome::ContentSignal | Outcome::Resting);
            let is_final = !cause.is_open() && !is_unasked;
            let loss = Loss { cause, pages, is_final, example: None };
            Some(loss).filter(|_| Miss::of(cause).is_some() && !may_be_of_a_listing(cause))
        };
        let lost = self.tally.outcomes.iter().filter_map(loss).collect();
        RunYield {
            run: self.run,
            kept,
            seen,
            lost,
            lapsed: 0,
            lost_all: kept + seen == 0,
            read_a_listing,
            newest_too_old: None,
        }
    }

    pub fn referrer(&self, site: &Site) -> Option<&Referrer> {
        self.referrers.iter().find(|referrer| referrer.site == *site)
    }

    pub fn kept(&self) -> u64 {
        self.tally.of(OutcomeGroup::Kept)
    }

    /// The pages requested in this run. `None` for the first that gave any, since that fetched the whole feed.
    pub fn usual_pages(&self) -> Option<u64> {
        let is_first =
            self.kept() > 0 && self.productive_runs.is_some_and(|productive_runs| productive_runs.runs == 1);
        let refused =
            self.tally.count(|outcome| matches!(outcome, Outcome::Paywall | Outcome::Noai | Outcome::NoText));
        (!is_first).then(|| self.kept() + refused)
    }

    /// The commonest reason that an address gave nothing in this run.
    pub fn main_trouble(&self) -> Option<Outcome> {
        let is_trouble = |outcome| matches!(Miss::of(outcome), Some(Miss::Failed | Miss::Withheld));
        let troubles = self.tally.outcomes.iter().filter(|(outcome, _)| is_trouble(**outcome));
        let worst = troubles.max_by_key(|(outcome, count)| (outcome.group(), **count));
        self.stopped.or(worst.map(|(outcome, _)| *outcome))
    }
}

fn referrers(old: &[Referrer], progress: &Progress, run: RunId) -> Vec<Referrer> {
    let mut all = old.to_vec();
    for (site, has_gained) in &progress.referrers {
        let had_gained = all.extract_if(.., |known| known.site == *site).any(|known| known.has_gained);
        all.push(Referrer { site: site.clone(), run, has_gained: had_gained || *has_gained });
    }
    all.sort_by_key(|referrer| Reverse(referrer.run));
    all.truncate(MAX_REFERRERS);
    all
}
