//! What the store holds about one site, gathered for judging its health.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use jiff::Timestamp;
use mannerly_engine::{OptOut, Outcome, RunYield, SiteRecord, SiteState, Source, SourceState};
use mannerly_rules::Site;
use mannerly_store::{DAY, Result};

use super::context::StatusContext;
use super::retry::RetrySchedule;
use super::site::{Health, SiteStatus};
use super::trouble::Reporter;
use super::verdict::{Evidence, FIRST_QUIET_DAYS, Referral, Verdict, judge};
use super::warning::{self, Warning};

/// When all of a site's sources fail, only this many are reported, since the cause is mostly the same.
const FAILING_SOURCES_TOLD: usize = 3;

#[derive(Default)]
pub(super) struct Facts<'a> {
    pub(super) sources: Vec<&'a Source>,
    pub(super) record: Option<SiteRecord>,
    pub(super) has_work: bool,
    pub(super) pages: Option<u64>,
    pub(super) gate: Option<SiteState>,
    /// The other sites on which its sources have listed pages.
    pub(super) leads_to: Vec<&'a SiteRecord>,
}

impl<'a> Facts<'a> {
    pub(super) fn add_pages(&mut self, pages: u64) {
        *self.pages.get_or_insert(0) += pages;
    }

    pub(super) fn add_gate(&mut self, site: &Site, state: SiteState, now: Timestamp) {
        let (old, at) = (self.record.as_ref(), state.active_at().unwrap_or(now));
        if self.has_work
            && let Some(live) = SiteRecord::updated(old, site, &state.progress, &BTreeMap::new(), at)
        {
            self.record = Some(live);
        }
        self.gate = Some(state);
    }

    /// It had pages in the latest run, and the sources that listed them have since been removed.
    pub(super) fn is_removed(&self, with_sources: &HashSet<&Site>) -> bool {
        let is_unlisted = |record: &SiteRecord| {
            record.history().0.last().is_some_and(RunYield::reached_pages)
                && !record.referrers.iter().any(|referrer| with_sources.contains(&referrer.site))
        };
        self.sources.is_empty() && !self.has_work && self.record.as_ref().is_some_and(is_unlisted)
    }

    pub(super) fn crawl_delay(&self) -> Option<Duration> {
        self.gate.as_ref()?.crawl_delay.as_ref().map(|slowest| slowest.delay)
    }

    pub(super) async fn judge(
        &self,
        site: &Site,
        context: &StatusContext<'_>,
    ) -> Result<(SiteStatus, Vec<Warning>)> {
        let StatusContext { store, policy, control, now, .. } = *context;
        let record = self.record.as_ref();
        let productive_runs = record.and_then(|record| record.productive_runs);
        let retries = RetrySchedule { policy, control, now, has_work: self.has_work, free_at: None };
        let reporter =
            Reporter { store, site, productive_runs, retries: retries.with_gate(self.gate.as_ref()) };
        let wanted = self.sources.iter().copied().filter(|source| !context.is_opted_out(&source.url));
        let (mut crawled, left_alone): (Vec<&Source>, Vec<_>) = wanted.partition(|it| it.is_crawled());

        let idle = self.why_idle(site, &left_alone, context).filter(|_| crawled.is_empty());
        let (mut health, mut warnings) = (Health::New, Vec::new());
        if let (None, Some(record)) = (idle, record) {
            let history = record.history();
            let verdict = judge(&Evidence {
                is_down: !crawled.is_empty() && crawled.iter().all(|source| source.is_down()),
                referral: self.referrals(site, context).into_iter().max_by_key(|referral| referral.health),
                ..context.evidence(record, &history, self.has_work, !crawled.is_empty())
            });
            health = verdict.health(productive_runs.is_some());
            warnings.extend(reporter.of_verdict(&verdict, &crawled).await?);
            if let Some((policy, pages)) = policy.zip(self.pages) {
                let wait = policy.pace.wait(site, self.crawl_delay());
                let too_big = warning::too_big(policy, wait, pages, &crawled, now);
                warnings.extend(too_big.map(|(concern, message)| reporter.warning(concern, message)));
            }
            if matches!(verdict, Verdict::Unreadable) {
                crawled = crawled.into_iter().take(FAILING_SOURCES_TOLD).skip(1).collect();
            }
        }
        for source in crawled.into_iter().chain(left_alone) {
            warnings.extend(reporter.of_source(source).await?);
        }
        let health = idle.unwrap_or(match health {
            _ if self.has_work => Health::Crawling,
            Health::Healthy | Health::New if !warnings.is_empty() => Health::Troubled,
            health => health,
        });
        let status = SiteStatus {
            site: site.clone(),
            health,
            tally: record.map(|record| record.tally.clone()).unwrap_or_default(),
            trouble: warnings.iter().find_map(|warning| warning.cause).or_else(|| record?.main_trouble()),
            // Another machine's clock may be ahead, and a gate is read after `now` is.
            last_turn_at: record.map(|record| record.at.min(now)),
            last_kept_at: productive_runs.map(|it| it.last_at.min(now)),
            pages: self.pages,
        };
        Ok((status, warnings))
    }

    /// The health of the other sites that its sources have listed pages on since it last yielded any itself.
    pub(super) fn referrals(&self, site: &Site, context: &StatusContext) -> Vec<Referral<'a>> {
        let productive_runs = self.record.as_ref().and_then(|record| record.productive_runs);
        let since = productive_runs.map(|it| it.last_at.max(context.now - FIRST_QUIET_DAYS * DAY));
        let referral = |other: &&'a SiteRecord| {
            let referrer = other.referrer(site).filter(|it| since.is_none_or(|at| it.run.began_after(at)))?;
            let history = other.history();
            let health = match referrer.has_gained {
                true => judge(&context.evidence(other, &history, false, false)).health(true),
                false => Health::Failing,
            };
            Some(Referral { site: &other.site, health })
        };
        let is_crawled = self.sources.iter().any(|source| source.is_crawled());
        self.leads_to.iter().filter(|_| is_crawled).filter_map(referral).collect()
    }

    /// Why nothing is expected of a site that has no source to crawl.
    fn why_idle(&self, site: &Site, left_alone: &[&Source], context: &StatusContext) -> Option<Health> {
        if left_alone.iter().any(|source| source.state() == SourceState::Paused) {
            return Some(Health::Paused);
        }
        if !left_alone.is_empty() {
            return Some(Health::Rejected);
        }
        let was_passed_over = self.record.as_ref().is_some_and(|record| {
            record.tally.requests == 0 && record.tally.outcomes.contains_key(&Outcome::OptedOut)
        });
        let covers_it = |opt_out: &&OptOut| was_passed_over || opt_out.domain.as_str() == site.as_str();
        let is_opted_out = context.opt_outs.iter().filter(covers_it).any(|it| it.domain.site() == *site);
        (is_opted_out || !self.sources.is_empty()).then_some(Health::OptedOut)
    }
}
