//! Recording how a task ended, so that later runs know what to leave alone.

use mannerly_rules::Site;
use url::Url;

use super::{Result, Turn};
use crate::fetcher::Event;
use crate::outcome::{Finding, Outcome, OutcomeGroup};
use crate::store::gate::Progress;
use crate::store::prices::Visit;
use crate::store::reports::{Example, Role};
use crate::store::sources::{Source, SourceId};
use crate::store::surveys::SitemapState;
use crate::task::{Link, Purpose, Task};

/// In one run. They are written to the gate with every request.
const MAX_REFERRERS: usize = 5;

impl Turn<'_> {
    /// Returns the task to go on with, where a listing has a fallback.
    pub(super) async fn settle(&mut self, task: &Task, finding: Finding) -> Result<Option<Task>> {
        let went_wrong = finding.outcome.group() > OutcomeGroup::Read;
        let mut next = None;
        match &task.purpose {
            Purpose::Robots { of, .. } => self.settle_robots(of, &finding).await?,
            Purpose::Tdm { of } => self.settle_tdm(of, &finding).await?,
            Purpose::Article(_) => self.settle_article(task, finding.outcome).await?,
            Purpose::Product(_) => self.settle_product(task, finding.outcome).await?,
            Purpose::News(id, stage) if went_wrong => {
                next = self.settle_news_listing(task, id, stage, &finding).await?
            }
            Purpose::Sitemap(id) if went_wrong => {
                self.close_sitemap(task, id, SitemapState::Failed(finding.clone())).await?
            }
            Purpose::Shop(id) | Purpose::Plan(id) => self.note_trouble(id, task, &finding).await?,
            Purpose::Direct(id) if finding.outcome != Outcome::ListingRead => {
                self.settle_direct(task, id, &finding).await?
            }
            Purpose::News(..) | Purpose::Sitemap(_) | Purpose::Direct(_) | Purpose::Rendering(_) => {}
        }
        // What stopped a robots.txt shows in the addresses that it held up.
        if !task.is_for_rules() {
            let role = self.role(task, finding.outcome).await?;
            if role != Role::Listing {
                self.note_referrer(task, finding.outcome).await?;
            }
            self.count_as(role, &task.url, &finding);
        }
        Ok(next)
    }

    /// For a task that has been settled.
    async fn role(&self, task: &Task, outcome: Outcome) -> Result<Role> {
        let is_kept = outcome.group() == OutcomeGroup::Kept;
        let is_lost = !is_kept && outcome != Outcome::AlreadySeen;
        Ok(match task.purpose {
            Purpose::Article(_) if is_lost && self.store.has_seen(task.listed()).await? => Role::FinalPage,
            Purpose::Article(_) | Purpose::Product(_) => Role::Page,
            // One that gives nothing is its source's trouble.
            Purpose::Direct(_) if is_kept || outcome == Outcome::TakenDown => Role::Page,
            _ => Role::Listing,
        })
    }

    async fn settle_article(&mut self, task: &Task, outcome: Outcome) -> Result<()> {
        // An address that we did not ask for is not seen: the rule against it may be lifted.
        let never_asked = matches!(
            outcome,
            Outcome::Disallowed
                | Outcome::ContentSignal
                | Outcome::TdmReserved
                | Outcome::OptedOut
                | Outcome::NotPublic
        );
        if outcome.is_open() || (never_asked && task.hops() == 0) {
            return Ok(());
        }
        if outcome.is_stand_in() {
            self.store.note_stand_in(&task.url, self.run, outcome).await?;
            return Ok(self.store.note_stand_in(task.listed(), self.run, outcome).await?);
        }
        // The last address of such a trail may be perfectly good when it is listed itself.
        if never_asked || outcome == Outcome::TooManyRedirects {
            return Ok(self.store.decline_article(task.listed(), outcome).await?);
        }
        if !matches!(outcome, Outcome::Kept | Outcome::AlreadySeen) {
            self.store.decline_article(&task.url, outcome).await?;
        }
        Ok(self.store.note_article_redirect(task.listed(), &task.url).await?)
    }

    async fn settle_product(&mut self, task: &Task, outcome: Outcome) -> Result<()> {
        if outcome.is_postponement() || outcome == Outcome::OptedOut {
            return Ok(());
        }
        let visit = self.visit(task);
        if outcome.group() != OutcomeGroup::Kept
            && !matches!(outcome, Outcome::AlreadySeen | Outcome::Resting)
        {
            let had_prices = self.store.record_visit(&visit, outcome).await?;
            self.state.progress.lapsed += u64::from(had_prices && outcome.group() == OutcomeGroup::Skipped);
        }
        if task.hops() > 0 {
            let is_left_alone = matches!(outcome, Outcome::Resting | Outcome::TakenDown);
            let outcome = if is_left_alone { Outcome::NoProductData } else { outcome };
            let listed = Visit { url: task.listed().clone(), ..visit };
            self.store.record_redirect(&listed, &task.url, outcome).await?;
        }
        Ok(())
    }

    async fn settle_direct(&mut self, task: &Task, id: &SourceId, finding: &Finding) -> Result<()> {
        self.settle_product(task, finding.outcome).await?;
        // A page that is not requested stands as its last visit left it.
        let earlier = match finding.outcome {
            Outcome::AlreadySeen | Outcome::Resting => self.store.product_page(&task.url).await?,
            _ => None,
        };
        match earlier.as_ref().map_or(finding.outcome, |page| page.outcome) {
            outcome if outcome.group() == OutcomeGroup::Kept => {
                self.change_source(id, Source::mark_active).await
            }
            Outcome::NoProductData if task.listed().path().ends_with('/') => {
                let hint = "for a whole shop register its /, and for a part of one add --include";
                self.note_trouble(id, task, &Finding::new(Outcome::NoProductData, hint)).await
            }
            outcome if earlier.is_some() => self.note_trouble(id, task, &outcome.into()).await,
            _ => self.note_trouble(id, task, finding).await,
        }
    }

    /// Says on the source what went wrong, unless the fault is neither the source's nor its site's.
    pub(super) async fn note_trouble(&mut self, id: &SourceId, task: &Task, finding: &Finding) -> Result<()> {
        if matches!(finding.outcome, Outcome::SourceStopped | Outcome::AlreadySeen) {
            return Ok(());
        }
        self.change_source(id, |source| source.note_trouble(&task.url, finding.outcome, finding)).await
    }

    /// Remembers that the page came from another site's source, which is judged by what it leads to.
    async fn note_referrer(&mut self, task: &Task, outcome: Outcome) -> Result<()> {
        let Some(id) = task.source() else { return Ok(()) };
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
