//! One step for the task in progress: every check, then its request, then what the answer calls for.

use std::ops::ControlFlow::{Break, Continue};

use mannerly_extract::Entry;
use url::Url;

use super::admission::unrequestable;
use super::capacity::Size;
use super::reply::Reply;
use super::{Result, Step, Turn};
use crate::job::{Content, FeedReading, JobPurpose, Need, TaskKind};
use crate::outcome::{Finding, Outcome};
use crate::records::failures::{FailureCause, Failures};
use crate::records::handovers::Handovers;
use crate::records::links::Links;
use crate::records::listings::{CachedListing, Heading, Listings};
use crate::records::sources::Source;
use crate::task::{Purpose, Task};
use crate::web::Validators;

/// A task that is cut off this often is put aside, so that it cannot stall its site.
const MAX_INTERRUPTIONS: u32 = 3;

const ROBOTS_REDIRECTS: u8 = 5;

/// What is already stored about an address.
enum Known<P> {
    /// Enough to do without the request.
    Enough(Box<Step<P>>),
    Listing(Box<CachedListing>),
    /// It is known to be a page.
    Page(Validators),
    Nothing,
}

impl<P: JobPurpose> Turn<'_, P> {
    pub(super) async fn attempt(&mut self, task: &Task<P>) -> Result<Step<P>> {
        let done = |outcome: Outcome| Ok(Step::Done(outcome.into()));
        if let Some(finding) = unrequestable(&task.url) {
            return Ok(Step::Done(finding));
        }
        if task.site() != *self.site {
            self.announce_pending_rules(task).await?;
            self.pass_on(task.clone()).await?;
            if task.is_page() && task.hops() > 0 {
                Handovers::new(self.db).note(self.run, task.listed()).await?;
                self.state.progress.has_handovers = true;
            }
            return Ok(Step::Passed);
        }
        let source = match task.source() {
            Some(id) => match self.source(id).await? {
                None => return done(Outcome::SourceStopped),
                source => source,
            },
            None => None,
        };
        if self.is_paused_for(task).await? {
            return done(Outcome::SitePaused);
        }
        if task.interruptions >= MAX_INTERRUPTIONS {
            return done(Outcome::Interrupted);
        }
        if let (Some(TaskKind::Local), Some(source)) = (task.kind(), &source) {
            return self.hand_to_job(task, source, Content::Nothing).await;
        }
        if self.was_opted_out(&task.url).await? {
            return done(Outcome::OptedOut);
        }
        if let Some(why) = self.why_stopped() {
            return Ok(Step::Done(why));
        }
        let known = match self.look_up(task, source.as_ref()).await? {
            Known::Enough(step) => return Ok(*step),
            known => known,
        };
        let is_page = task.is_page() || matches!(known, Known::Page(_));
        let rules = match self.permission_to_fetch(task, is_page).await? {
            Continue(rules) => rules,
            Break(step) => return Ok(step),
        };
        if let (Some(TaskKind::Origin), Some(source)) = (task.kind(), &source) {
            return self.hand_to_job(task, source, Content::Rules(&rules)).await;
        }
        // Or every site that waits for its request would keep its rules in memory.
        drop(rules);
        if let Some(step) = self.check_tdm(task, is_page).await? {
            return Ok(step);
        }
        let cached = if let Known::Listing(cached) = &known { Some(&**cached) } else { None };
        if let Some(source) = &source
            && let Some(step) = Box::pin(self.spare_request(task, source, cached)).await?
        {
            return Ok(step);
        }
        if let Some(source) = source.as_ref().filter(|_| self.goes_to_browser(task)) {
            return Box::pin(self.render(task, source)).await;
        }
        // They must still be trusted when the site's wait is over.
        let validators = match &known {
            Known::Listing(cached) => cached.validators.clone(),
            Known::Page(validators) => validators.clone(),
            Known::Enough(_) | Known::Nothing => Validators::default(),
        }
        .unless_stale(self.db.now() + self.pacer.remaining());
        let known_size = if is_page { Some(Size::Page) } else { cached.map(|it| Size::of(it.bytes())) };
        let reply = match self.exchange(task, &validators, known_size).await? {
            Continue(reply) => reply,
            Break(step) => return Ok(step),
        };
        if let Reply::Ended(finding) = &reply
            && finding.is_challenge()
            && !matches!(known, Known::Listing(_))
            && self.may_render(task)
        {
            return self.fall_back_to_browser(task, finding).await;
        }
        self.note_rationed(task, &reply, is_page).await?;
        let (finding, step) = self.act_on(task, source.as_ref(), reply, known).await?;
        self.log(&finding).await?;
        Ok(step)
    }

    async fn look_up(&mut self, task: &Task<P>, source: Option<&Source>) -> Result<Known<P>> {
        let enough = |step| Ok(Known::Enough(Box::new(step)));
        let done = |outcome: Outcome| enough(Step::Done(outcome.into()));
        // Two listings may name one failing page, and its tries are counted per address.
        if task.is_page()
            && task.failures == 0
            && self.state.progress.has_retries
            && Failures::new(self.db).has_failed_in(self.run, &task.url).await?
        {
            return enough(Step::Passed);
        }
        // Or one whose redirect still waits for another site's turn.
        if task.is_page()
            && task.hops() == 0
            && self.state.progress.has_handovers
            && Handovers::new(self.db).has(self.run, &task.url).await?
        {
            return enough(Step::Passed);
        }
        let (Purpose::Job(purpose), Some(source)) = (&task.purpose, source) else {
            return Ok(Known::Nothing);
        };
        let cached = match purpose.kind() {
            TaskKind::Feed | TaskKind::Sitemap | TaskKind::SitemapOrPage => {
                Listings::new(self.db).get(&task.url).await?
            }
            _ => None,
        };
        // An address that has turned out to be a sitemap is no page, whatever the job has stored of it.
        if cached.is_none() || purpose.kind() != TaskKind::SitemapOrPage {
            match self.job.need(self, task, purpose).await? {
                Need::Nothing(outcome) => return done(outcome),
                Need::Revisit(validators) => return Ok(Known::Page(validators)),
                Need::Request => {}
            }
        }
        let Some(cached) = cached else { return Ok(Known::Nothing) };
        if cached.run != self.run {
            return Ok(Known::Listing(Box::new(cached)));
        }
        match self.cached_links(task, &cached).await? {
            Some(links) => {
                enough(self.hand_to_job(task, source, Content::Listing(&cached.heading, &links)).await?)
            }
            None => Ok(Known::Nothing),
        }
    }

    /// A sitemap's take as much memory as when it was fetched, so they wait for the same lane.
    pub(super) async fn cached_links(
        &mut self,
        task: &Task<P>,
        cached: &CachedListing,
    ) -> Result<Option<Links>> {
        if task.kind() != Some(TaskKind::Feed) {
            self.share.work_on(cached.bytes()).await;
        }
        Ok(Listings::new(self.db).links(&task.url, cached).await?)
    }

    /// Returns what the request log is to say, and the task's next step.
    async fn act_on(
        &mut self,
        task: &Task<P>,
        source: Option<&Source>,
        reply: Reply,
        known: Known<P>,
    ) -> Result<(Finding, Step<P>)> {
        let ended = |finding: Finding| Ok((finding.clone(), Step::Done(finding)));
        match (reply, source, known) {
            (Reply::Ended(finding), ..) if finding.outcome.is_transient() => {
                Ok((finding.clone(), self.try_again(task, finding).await?))
            }
            (Reply::Redirect { to, permanently }, ..) => Ok(self.follow_redirect(task, to, permanently)),
            (reply, None, _) => ended(match &task.purpose {
                Purpose::Tdm { of } => self.read_tdm(of, reply).await?,
                _ => self.read_robots(task, reply).await?,
            }),
            (Reply::Ended(finding), ..) => ended(finding),
            (Reply::NotModified(fresh, _), Some(source), Known::Listing(cached)) => {
                let step = match self.cached_links(task, &cached).await? {
                    Some(links) => {
                        self.keep_listing(task, source, fresh.or(cached.validators), cached.heading, links)
                            .await?
                    }
                    None => Step::Then(task.clone()),
                };
                Ok((Outcome::NotModified.into(), step))
            }
            (Reply::NotModified(_, Some(refusal)), ..) => ended(refusal),
            (Reply::NotModified(fresh, None), Some(source), known) => {
                let older = if let Known::Page(older) = known { older } else { Validators::default() };
                Ok((
                    Outcome::NotModified.into(),
                    self.hand_to_job(task, source, Content::NotModified(fresh.or(older))).await?,
                ))
            }
            (Reply::Listing { validators, mut heading, links, entries }, Some(source), known) => {
                heading.notes = self.notes_on(&task.url, source, (&heading, &links, entries), known).await?;
                let validators = validators.read_at(self.db.now());
                Ok((
                    Outcome::ListingRead.into(),
                    self.keep_listing(task, source, validators, heading, links).await?,
                ))
            }
            (Reply::Document(document), Some(source), _) => {
                Ok(match self.hand_to_job(task, source, Content::Page(document)).await? {
                    Step::Done(finding) => (finding.clone(), Step::Done(finding)),
                    step => (Outcome::ListingRead.into(), step),
                })
            }
        }
    }

    pub(super) fn follow_redirect(&self, task: &Task<P>, to: Url, permanently: bool) -> (Finding, Step<P>) {
        let limit = if task.is_for_rules() { ROBOTS_REDIRECTS } else { self.policy.fetch.redirects };
        if task.hops() >= limit {
            let finding = Finding::new(Outcome::TooManyRedirects, format_args!("more than {limit}"));
            return (finding.clone(), Step::Done(finding));
        }
        (Finding::new(Outcome::Redirected, &to), Step::Then(task.redirected(to, permanently)))
    }

    /// Whether the task is tried again, now that a request for it has failed.
    pub(super) fn has_tries_left(&self, task: &Task<P>) -> bool {
        task.failures + 1 < self.policy.pace.attempts && self.state.progress.stopped.is_none()
    }

    pub(super) async fn try_again(&mut self, task: &Task<P>, finding: Finding) -> Result<Step<P>> {
        let again = Task { failures: task.failures + 1, ..task.clone() };
        let gives_up = !self.has_tries_left(task);
        if !task.is_page() {
            return Ok(if gives_up { Step::Done(finding) } else { Step::Then(again) });
        }
        if !gives_up {
            self.pass_on(again).await?;
        }
        let cause = match (finding.outcome, self.state.progress.served.answers) {
            (Outcome::RateLimited, (_, 0)) => FailureCause::Limited,
            (Outcome::RateLimited, _) => FailureCause::AllowanceUsed,
            _ => FailureCause::Broken,
        };
        Failures::new(self.db).note(self.run, &task.url, cause).await?;
        if task.hops() > 0 {
            Failures::new(self.db).note(self.run, task.listed(), cause).await?;
        }
        self.state.progress.has_retries = true;
        Ok(if gives_up { Step::Done(finding) } else { Step::Passed })
    }

    /// What the job wants stored with a listing that has just been read.
    async fn notes_on(
        &mut self,
        url: &Url,
        source: &Source,
        (heading, links, entries): (&Heading, &Links, Vec<Entry>),
        known: Known<P>,
    ) -> Result<String> {
        let (earlier_notes, earlier_links) = match &known {
            Known::Listing(cached) if !cached.heading.notes.is_empty() => {
                (&*cached.heading.notes, Listings::new(self.db).links(url, cached).await?.unwrap_or_default())
            }
            _ if entries.is_empty() => return Ok(String::new()),
            _ => ("", Links::default()),
        };
        let feed = FeedReading {
            url,
            heading,
            entries: &entries,
            links,
            earlier_notes,
            earlier_links: &earlier_links,
        };
        self.job.take_notes(self, source, &feed).await
    }

    async fn keep_listing(
        &mut self,
        task: &Task<P>,
        source: &Source,
        validators: Validators,
        heading: Heading,
        links: Links,
    ) -> Result<Step<P>> {
        Listings::new(self.db).keep(&task.url, self.run, validators, heading.clone(), &links).await?;
        self.hand_to_job(task, source, Content::Listing(&heading, &links)).await
    }

    pub(super) async fn hand_to_job(
        &mut self,
        task: &Task<P>,
        source: &Source,
        content: Content<'_>,
    ) -> Result<Step<P>> {
        match &task.purpose {
            Purpose::Job(purpose) => self.job.read(self, task, purpose, source, content).await,
            _ => Ok(Step::Passed),
        }
    }
}
