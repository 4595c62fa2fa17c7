//! Recording how a task ended, so that later runs know what to leave alone.

use jiff::Timestamp;
use mannerly_rules::Site;
use url::Url;

use super::{Result, Turn};
use crate::fetcher::Event;
use crate::job::{JobPurpose, Settled};
use crate::outcome::{Finding, Outcome, OutcomeGroup};
use crate::records::gate::Progress;
use crate::records::reports::{Example, Role};
use crate::records::sources::SourceId;
use crate::task::{Link, Purpose, Task};

/// How many referring sites are noted in one run. They are written to the gate with every request.
const MAX_REFERRERS: usize = 5;

impl<P: JobPurpose> Turn<'_, P> {
    /// Returns the task to go on with, where a listing has a fallback.
    pub(super) async fn settle(&mut self, task: &Task<P>, finding: Finding) -> Result<Option<Task<P>>> {
        // What stopped a robots.txt shows in the addresses that it held up, so it is not counted.
        let Settled { role, fallback } = match &task.purpose {
            Purpose::Robots { of, .. } => return self.settle_robots(of, &finding).await.map(|()| None),
            Purpose::Tdm { of } => return self.settle_tdm(of, &finding).await.map(|()| None),
            Purpose::Rendering(_) => Role::Listing.into(),
            Purpose::Job(purpose) => self.job.settle(self, task, purpose, &finding).await?,
        };
        if task.is_listing() && self.is_turned_away(finding.outcome) && !self.has_had_its_turn(task).await? {
            self.state.progress.served.has_listings_left = true;
        }
        if role != Role::Listing {
            self.note_referrer(task, finding.outcome).await?;
        }
        self.count_as(role, &task.url, &finding);
        Ok(fallback)
    }

    /// Says on the source what went wrong, unless the fault is neither the source's nor its site's.
    pub async fn note_trouble(&mut self, id: &SourceId, task: &Task<P>, finding: &Finding) -> Result<()> {
        if matches!(finding.outcome, Outcome::SourceStopped | Outcome::AlreadySeen | Outcome::Rationed) {
            return Ok(());
        }
        self.change_source(id, |source| source.note_trouble(&task.url, finding.outcome, finding)).await
    }

    /// Remembers that the page came from another site's source, which is judged by what it leads to.
    async fn note_referrer(&mut self, task: &Task<P>, outcome: Outcome) -> Result<()> {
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
    pub async fn enqueue_pages(&mut self, purpose: P, links: Vec<Link>) -> Result<()> {
        self.state.progress.lists_other_sites |= links.iter().any(|link| Site::of(&link.0) != *self.site);
        self.enqueue(purpose, links).await
    }

    /// Counts a listed page in the run's report.
    pub fn count(&mut self, url: &Url, finding: &Finding) {
        self.count_as(Role::Page, url, finding);
    }

    /// Counts a page that still exists, once had something to keep, and now has nothing.
    #[doc(hidden)]
    pub fn count_lapsed(&mut self) {
        self.state.progress.lapsed += 1;
    }

    /// Notes the date of a page that is left out for its age. It still shows that the site publishes.
    #[doc(hidden)]
    pub fn note_too_old(&mut self, date: Timestamp) {
        self.state.progress.newest_too_old = self.state.progress.newest_too_old.max(Some(date));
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
