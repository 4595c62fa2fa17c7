//! Recording how a job ended, so that later runs know what to leave alone.

use url::Url;

use super::{Result, Turn};
use crate::fetcher::Event;
use crate::job::{Job, Purpose};
use crate::outcome::{Finding, Outcome, OutcomeGroup};
use crate::store::prices::Visit;
use crate::store::reports::Example;
use crate::store::sources::{Source, SourceId, SourceState};
use crate::store::surveys::SitemapState;

impl Turn<'_> {
    /// Returns the job to go on with, where a listing has a fallback.
    pub(super) async fn settle(&mut self, job: &Job, finding: Finding) -> Result<Option<Job>> {
        let went_wrong = finding.outcome.group() > OutcomeGroup::Read;
        let mut next = None;
        match &job.purpose {
            Purpose::Robots { of, .. } => self.settle_robots(of, &finding).await?,
            Purpose::Article(_) => self.settle_article(job, finding.outcome).await?,
            Purpose::Product(_) => self.settle_product(job, finding.outcome).await?,
            Purpose::News(id, stage) if went_wrong => {
                next = self.settle_news_listing(job, id, stage, &finding).await?
            }
            Purpose::Sitemap(id) if went_wrong => {
                self.close_sitemap(job, id, SitemapState::Failed(finding.clone())).await?
            }
            Purpose::Shop(id) | Purpose::Plan(id) => self.note_trouble(id, job, &finding).await?,
            Purpose::Direct(id) if finding.outcome != Outcome::ListingRead => {
                self.settle_direct(job, id, &finding).await?
            }
            Purpose::News(..) | Purpose::Sitemap(_) | Purpose::Direct(_) | Purpose::Rendering(_) => {}
        }
        // What stopped a robots.txt shows in the addresses that it held up.
        if !job.is_robots() {
            self.count(&job.url, &finding);
        }
        Ok(next)
    }

    async fn settle_article(&mut self, job: &Job, outcome: Outcome) -> Result<()> {
        // An address that we did not ask for is not seen: the rule against it may be lifted.
        let never_asked = matches!(
            outcome,
            Outcome::Disallowed | Outcome::ContentSignal | Outcome::OptedOut | Outcome::NotPublic
        );
        if outcome.is_open() || (never_asked && job.hops() == 0) {
            return Ok(());
        }
        if outcome.is_stand_in() {
            self.store.note_stand_in(&job.url, self.run, outcome).await?;
            return Ok(self.store.note_stand_in(job.listed(), self.run, outcome).await?);
        }
        // The last address of such a trail may be perfectly good when it is listed itself.
        if never_asked || outcome == Outcome::TooManyRedirects {
            return Ok(self.store.decline_article(job.listed(), outcome).await?);
        }
        if !matches!(outcome, Outcome::Kept | Outcome::AlreadySeen) {
            self.store.decline_article(&job.url, outcome).await?;
        }
        Ok(self.store.note_article_redirect(job.listed(), &job.url).await?)
    }

    async fn settle_product(&mut self, job: &Job, outcome: Outcome) -> Result<()> {
        if outcome.is_postponement() || outcome == Outcome::OptedOut {
            return Ok(());
        }
        let visit = self.visit(job);
        if outcome.group() != OutcomeGroup::Kept
            && !matches!(outcome, Outcome::AlreadySeen | Outcome::Resting)
        {
            self.store.record_visit(&visit, outcome).await?;
        }
        if job.hops() > 0 {
            let is_left_alone = matches!(outcome, Outcome::Resting | Outcome::TakenDown);
            let outcome = if is_left_alone { Outcome::NoProductData } else { outcome };
            let listed = Visit { url: job.listed().clone(), ..visit };
            self.store.record_redirect(&listed, &job.url, outcome).await?;
        }
        Ok(())
    }

    async fn settle_direct(&mut self, job: &Job, id: &SourceId, finding: &Finding) -> Result<()> {
        self.settle_product(job, finding.outcome).await?;
        match finding.outcome {
            Outcome::AlreadySeen | Outcome::Resting => Ok(()),
            Outcome::NoProductData if job.listed().path().ends_with('/') => {
                let hint = "for a whole shop register its /, and for a part of one add --include";
                self.note_trouble(id, job, &Finding::new(Outcome::NoProductData, hint)).await
            }
            outcome if outcome.group() == OutcomeGroup::Kept => self.change_source(id, mark_active).await,
            _ => self.note_trouble(id, job, finding).await,
        }
    }

    /// Says on the source what went wrong. Its state stays: an outage neither rejects nor drops it.
    pub(super) async fn note_trouble(&mut self, id: &SourceId, job: &Job, finding: &Finding) -> Result<()> {
        if finding.outcome == Outcome::SourceStopped {
            return Ok(());
        }
        let explain = |source: &mut Source| {
            let elsewhere = if job.url == source.url { String::new() } else { format!(" ({})", job.url) };
            source.reason = Some(format!("{finding}{elsewhere}"));
        };
        self.change_source(id, explain).await
    }

    /// Counts an address in the run's report.
    pub(super) fn count(&mut self, url: &Url, finding: &Finding) {
        *self.state.progress.tally.entry(finding.outcome).or_default() += 1;
        if mannerly_rules::check_address(url).is_ok() {
            let example = || Example { url: url.clone(), detail: finding.detail.clone() };
            self.skips.note(self.run, url, finding);
            self.examples.entry(finding.outcome).or_insert_with(example);
        }
        (self.fetcher.observer)(Event::Settled { url, finding });
    }
}

pub(super) fn mark_active(source: &mut Source) {
    (source.standing, source.reason) = (SourceState::Active, None);
}
