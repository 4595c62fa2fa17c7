//! Recording how a job ended, so that later runs know what to leave alone.

use mannerly_rules::Site;
use url::Url;

use super::{Result, Turn};
use crate::fetcher::Event;
use crate::job::{Job, Link, Purpose};
use crate::outcome::{Finding, Outcome, OutcomeGroup};
use crate::store::gate::Progress;
use crate::store::prices::Visit;
use crate::store::reports::{Example, Role};
use crate::store::sources::{Source, SourceId};
use crate::store::surveys::SitemapState;

/// In one run. They are written to the gate with every request.
const MAX_REFERRERS: usize = 5;

impl Turn<'_> {
    /// Returns the job to go on with, where a listing has a fallback.
    pub(super) async fn settle(&mut self, job: &Job, finding: Finding) -> Result<Option<Job>> {
        let went_wrong = finding.outcome.group() > OutcomeGroup::Read;
        let mut next = None;
        match &job.purpose {
            Purpose::Robots { of, .. } => self.settle_robots(of, &finding).await?,
            Purpose::Tdm { of } => self.settle_tdm(of, &finding).await?,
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
        if !job.is_for_rules() {
            let role = self.role(job, finding.outcome).await?;
            if role != Role::Listing {
                self.note_referrer(job, finding.outcome).await?;
            }
            self.count_as(role, &job.url, &finding);
        }
        Ok(next)
    }

    /// For a job that has been settled.
    async fn role(&self, job: &Job, outcome: Outcome) -> Result<Role> {
        let is_kept = outcome.group() == OutcomeGroup::Kept;
        let is_lost = !is_kept && outcome != Outcome::AlreadySeen;
        Ok(match job.purpose {
            Purpose::Article(_) if is_lost && self.store.has_seen(job.listed()).await? => Role::FinalPage,
            Purpose::Article(_) | Purpose::Product(_) => Role::Page,
            // One that gives nothing is its source's trouble.
            Purpose::Direct(_) if is_kept || outcome == Outcome::TakenDown => Role::Page,
            _ => Role::Listing,
        })
    }

    async fn settle_article(&mut self, job: &Job, outcome: Outcome) -> Result<()> {
        // An address that we did not ask for is not seen: the rule against it may be lifted.
        let never_asked = matches!(
            outcome,
            Outcome::Disallowed
                | Outcome::ContentSignal
                | Outcome::TdmReserved
                | Outcome::OptedOut
                | Outcome::NotPublic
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
            let had_prices = self.store.record_visit(&visit, outcome).await?;
            self.state.progress.lapsed += u64::from(had_prices && outcome.group() == OutcomeGroup::Skipped);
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
        // A page that is not requested stands as its last visit left it.
        let earlier = match finding.outcome {
            Outcome::AlreadySeen | Outcome::Resting => self.store.product_page(&job.url).await?,
            _ => None,
        };
        match earlier.as_ref().map_or(finding.outcome, |page| page.outcome) {
            outcome if outcome.group() == OutcomeGroup::Kept => {
                self.change_source(id, Source::mark_active).await
            }
            Outcome::NoProductData if job.listed().path().ends_with('/') => {
                let hint = "for a whole shop register its /, and for a part of one add --include";
                self.note_trouble(id, job, &Finding::new(Outcome::NoProductData, hint)).await
            }
            outcome if earlier.is_some() => self.note_trouble(id, job, &outcome.into()).await,
            _ => self.note_trouble(id, job, finding).await,
        }
    }

    /// Says on the source what went wrong, unless the fault is neither the source's nor its site's.
    pub(super) async fn note_trouble(&mut self, id: &SourceId, job: &Job, finding: &Finding) -> Result<()> {
        if matches!(finding.outcome, Outcome::SourceStopped | Outcome::AlreadySeen) {
            return Ok(());
        }
        self.change_source(id, |source| source.note_trouble(&job.url, finding.outcome, finding)).await
    }

    /// Remembers that the page came from another site's source, which is judged by what it leads to.
    async fn note_referrer(&mut self, job: &Job, outcome: Outcome) -> Result<()> {
        let Some(id) = job.source() else { return Ok(()) };
        let Some(source) = self.source(id).await?.filter(|source| source.site != *self.site) else {
            return Ok(());
        };
        let referrers = &mut self.state.progress.referrers;
        if referrers.len() < MAX_REFERRERS || referrers.contains_key(&source.site) {
            *referrers.entry(source.site).or_default() |= outcome.group() == OutcomeGroup::Kept;
        }
        Ok(())
    }

    /// Queues the pages that a listing has led to, each on its own site's frontier.
    pub(super) async fn enqueue_pages(&mut self, purpose: Purpose, links: Vec<Link>) -> Result<()> {
        self.state.progress.lists_other_sites |= links.iter().any(|link| Site::of(&link.0) != *self.site);
        self.enqueue(purpose, links).await
    }

    /// Counts a listed page in the run's report.
    pub(super) fn count(&mut self, url: &Url, finding: &Finding) {
        self.count_as(Role::Page, url, finding);
    }

    fn count_as(&mut self, role: Role, url: &Url, finding: &Finding) {
        let Progress { tally, listings, final_pages, .. } = &mut self.state.progress;
        let part = match role {
            Role::Listing => Some(listings),
            Role::FinalPage => Some(final_pages),
            Role::Page => None,
        };
        for tally in part.into_iter().chain([tally]) {
            *tally.entry(finding.outcome).or_default() += 1;
        }
        if mannerly_rules::check_address(url).is_ok() {
            self.skips.note(self.run, url, finding);
            if self.examples.get(&finding.outcome).is_none_or(|example| example.role < role) {
                let example = Example { url: url.clone(), detail: finding.detail.clone(), role };
                self.examples.insert(finding.outcome, example);
            }
        }
        (self.fetcher.observer)(Event::Settled { url, finding });
    }
}
