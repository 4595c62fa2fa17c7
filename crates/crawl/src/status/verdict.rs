//! A site's health, as a pure function of what it has yielded over its recent runs.

#[cfg(test)]
mod tests;

use jiff::Timestamp;
use mannerly_engine::{Loss, Miss, Outcome, ProductiveRuns, RunYield};
use mannerly_rules::Site;
use mannerly_store::{DAY, between};

use super::site::Health;

/// A site may be silent for this long, or for four of its usual intervals, without a warning.
const QUIET_DAYS: u32 = 7;

/// The same, for one whose usual interval is not known yet.
pub(super) const FIRST_QUIET_DAYS: u32 = 30;

/// One lost page is chance.
const LOST_PAGES: u64 = 2;

/// A streak of withheld pages means that the site has stopped once, at its usual share of them, the streak is
/// less likely than this.
const CHANCE: f64 = 0.05;

/// All that a site is judged by.
#[derive(Default)]
pub(super) struct Evidence<'a> {
    /// The runs that are over for the site, oldest first.
    pub(super) runs: &'a [RunYield],
    pub(super) productive_runs: Option<ProductiveRuns>,
    /// When its listings were last read. Time since then does not count as silence.
    pub(super) looked_at: Timestamp,
    /// It has kept a page in a run that is not over.
    pub(super) is_yielding_now: bool,
    /// A shop's pages are all visited again and again, and a publication's only once.
    pub(super) is_shop: bool,
    /// It has a source of its own to crawl.
    pub(super) has_sources: bool,
    /// None of those could be read.
    pub(super) is_down: bool,
    /// The healthiest other site that its sources have listed pages on since it last yielded any itself.
    pub(super) referral: Option<Referral<'a>>,
    /// Since the last page kept, some were lost whose cause is not on record.
    pub(super) unexplained_losses: u64,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Referral<'a> {
    pub(super) site: &'a Site,
    pub(super) health: Health,
}

#[derive(Debug)]
pub(super) enum Verdict<'a> {
    Giving,
    /// It yields pages, but over a tenth fail, or most of those that used to yield no longer do.
    Faltering(Losses<'a>),
    /// Its refusals, or a long wait, ended its last run.
    CutOff(Losses<'a>),
    /// Its pages are lost, and none is kept.
    Losing(Losses<'a>),
    /// None of its sources can be read.
    Unreadable,
    /// Nothing new has been listed for too long.
    Silent,
    /// Its pages are on another site, as with a feed service.
    Referred(Referral<'a>),
    /// Nothing shows whether it yields pages.
    Unproven,
}

#[derive(Debug)]
pub(super) struct Losses<'a> {
    pub(super) pages: u64,
    /// The latest loss of the commonest kind.
    pub(super) typical: &'a Loss,
}

impl Verdict<'_> {
    pub(super) fn health(&self, has_given: bool) -> Health {
        match self {
            Self::Giving => Health::Healthy,
            Self::Faltering(_) => Health::Troubled,
            Self::Losing(_) | Self::Unreadable | Self::Silent if has_given => Health::Stopped,
            Self::Losing(_) | Self::Unreadable | Self::Silent | Self::CutOff(_) => Health::Failing,
            Self::Referred(referral) => referral.health,
            Self::Unproven => Health::New,
        }
    }
}

pub(super) fn judge<'a>(evidence: &Evidence<'a>) -> Verdict<'a> {
    let runs = evidence.runs;
    let (earlier, since) =
        runs.split_at(runs.iter().rposition(|run| run.kept > 0).map_or(0, |last| last + 1));
    let is_down = evidence.is_down && runs.last().is_none_or(|latest| latest.kept == 0);
    let stop = if is_down {
        Some(Verdict::Unreadable)
    } else {
        losing(evidence, earlier, since).map(Verdict::Losing)
    };
    if let Some(stop) = stop {
        return if evidence.is_yielding_now { Verdict::Giving } else { stop };
    }
    if let Some(losses) = runs.last().and_then(cut_off) {
        return Verdict::CutOff(losses);
    }
    // A listing is all that is asked of a site that only serves another's sitemap or feed.
    let only_lists = !evidence.has_sources && runs.last().is_some_and(|run| run.read_a_listing);
    let own = match evidence.productive_runs {
        Some(productive_runs) if is_overdue(productive_runs, evidence) => Verdict::Silent,
        Some(_) if evidence.unexplained_losses < LOST_PAGES => {
            faltering(runs).map_or(Verdict::Giving, Verdict::Faltering)
        }
        None if only_lists && evidence.unexplained_losses == 0 => Verdict::Giving,
        _ => Verdict::Unproven,
    };
    // A publication may link elsewhere between its own articles, but a shop's own prices come in every run.
    let has_moved = evidence.is_shop || matches!(own, Verdict::Silent | Verdict::Unproven);
    evidence.referral.filter(|_| has_moved).map_or(own, Verdict::Referred)
}

/// The pages lost in the runs `since` the last that kept any, if they show that the site yields nothing.
fn losing<'a>(evidence: &Evidence, earlier: &[RunYield], since: &'a [RunYield]) -> Option<Losses<'a>> {
    let latest = since.iter().rfind(|run| run.reached_pages() || evidence.referral.is_some())?;
    // A page that is not final comes up in every run, so only the latest says whether it is still lost.
    let finals = since.iter().flat_map(|run| &run.lost).filter(|loss| loss.is_final);
    let lost = finals.chain(latest.lost.iter().filter(|loss| !loss.is_final));
    let (unwanted, lost): (Vec<&Loss>, Vec<&Loss>) = lost.partition(|loss| loss.is(Miss::Unwanted));
    // Articles that were seen before are counted where their listing is read.
    let lost_all = latest.lost_all && (evidence.is_shop || latest.read_a_listing);
    if lost.is_empty() {
        let is_barren = lost_all && (evidence.is_shop || evidence.productive_runs.is_none());
        return Losses::of(&unwanted, &[]).filter(|_| is_barren && evidence.has_sources);
    }
    // Pages that already failed while the site still yielded others are no sign that it has stopped.
    let is_old = |loss: &&Loss| !loss.is_final && !loss.cause.is_postponement();
    let old: Vec<&Loss> = earlier.last().iter().flat_map(|run| &run.lost).filter(is_old).collect();
    let [failed, withheld] = [Miss::Failed, Miss::Withheld]
        .map(|miss| pages(&lost, |loss| loss.is(miss)).saturating_sub(pages(&old, |loss| loss.is(miss))));
    let is_barred = lost.iter().all(|loss| !loss.is_final && loss.is(Miss::Withheld));
    let streak = failed + withheld;
    let has_stopped = evidence.productive_runs.is_none()
        || (lost_all && (evidence.is_shop || is_barred))
        || failed >= LOST_PAGES
        || (streak >= LOST_PAGES && withheld_share(earlier).powf(streak as f64) < CHANCE)
        || (streak > 0 && evidence.productive_runs.is_some_and(|it| is_overdue(it, evidence)));
    Losses::of(&lost, &old).filter(|_| has_stopped)
}

/// How many of a site's new pages are paywalled, noai or the like while it works.
fn withheld_share(runs: &[RunYield]) -> f64 {
    let lost: Vec<&Loss> = runs.iter().flat_map(|run| &run.lost).collect();
    let withheld = pages(&lost, |loss| loss.is_final && loss.is(Miss::Withheld));
    let kept: u64 = runs.iter().map(|run| run.kept).sum();
    withheld as f64 / (withheld + kept).max(1) as f64
}

fn cut_off(run: &RunYield) -> Option<Losses<'_>> {
    let failed: Vec<&Loss> = run.lost.iter().filter(|loss| loss.is(Miss::Failed)).collect();
    let was_cut_off =
        failed.iter().any(|loss| matches!(loss.cause, Outcome::BreakerOpen | Outcome::LongWait));
    Losses::of(&failed, &[]).filter(|_| was_cut_off)
}

fn faltering(runs: &[RunYield]) -> Option<Losses<'_>> {
    fn over_a_tenth(run: &RunYield, counts: impl Fn(&Loss) -> bool) -> Option<Losses<'_>> {
        let failed: Vec<&Loss> =
            run.lost.iter().filter(|loss| loss.is(Miss::Failed) && counts(loss)).collect();
        Losses::of(&failed, &[]).filter(|failed| failed.pages * 10 > failed.pages + run.kept + run.seen)
    }
    let latest = runs.iter().rfind(|run| run.reached_pages())?;
    // Shops leave discontinued products listed, so a few pages that lapse are no trouble.
    if latest.lapsed > latest.kept {
        let withheld: Vec<&Loss> = latest.lost.iter().filter(|loss| loss.is(Miss::Withheld)).collect();
        return Losses::of(&withheld, &[]).map(|losses| Losses { pages: latest.lapsed, ..losses });
    }
    // Quiet runs do not show that the failures which were final have ended.
    over_a_tenth(latest, |_| true).or_else(|| {
        let telling = runs.iter().rfind(|run| run.is_informative())?;
        over_a_tenth(telling, |loss| loss.is_final).filter(|failed| failed.pages >= LOST_PAGES)
    })
}

fn is_overdue(productive_runs: ProductiveRuns, evidence: &Evidence) -> bool {
    let patience = productive_runs
        .usual_interval()
        .map_or(FIRST_QUIET_DAYS * DAY, |usual| (4 * usual).max(QUIET_DAYS * DAY));
    // An article that a maximum age left out is no silence.
    let left_out = evidence.runs.iter().filter_map(|run| run.newest_too_old);
    between(left_out.fold(productive_runs.last_at, Timestamp::max), evidence.looked_at) > patience
}

fn pages(losses: &[&Loss], counts: impl Fn(&Loss) -> bool) -> u64 {
    losses.iter().filter(|loss| counts(loss)).map(|loss| loss.pages).sum()
}

impl<'a> Losses<'a> {
    /// `lost` is oldest first. The typical cause is the one that has grown most since `old`.
    fn of(lost: &[&'a Loss], old: &[&Loss]) -> Option<Self> {
        let typical = lost.iter().max_by_key(|loss| {
            let is_alike = |other: &Loss| other.cause == loss.cause;
            let growth = pages(lost, is_alike).saturating_sub(pages(old, is_alike));
            // Pages that were deferred are a consequence of the refused ones, and not a cause.
            let is_echo = matches!(loss.cause, Outcome::BreakerOpen | Outcome::LongWait);
            (growth > 0, !is_echo, growth, loss.example.is_some())
        })?;
        Some(Self { pages: pages(lost, |_| true), typical })
    }
}
