//! One step for the task in progress: every check, then its request, then what the answer calls for.

use std::ops::ControlFlow::{Break, Continue};
use std::time::Duration;

use tokio::time::sleep;
use url::Url;

use super::admission::unrequestable;
use super::reply::{Document, Reply};
use super::{Result, Step, Turn};
use crate::extractor::{Page, Wanted};
use crate::outcome::{Finding, Outcome};
use crate::store::listings::{CachedListing, Heading, Links};
use crate::store::prices::{Standing, Visit};
use crate::store::sources::Source;
use crate::task::{Purpose, Task};
use crate::web::Validators;

/// A task that is cut off this often is put aside, so that it cannot stall its site.
const MAX_INTERRUPTIONS: u32 = 3;

const ROBOTS_REDIRECTS: u8 = 5;

const EXTRACTOR_PAUSES: std::ops::RangeInclusive<Duration> =
    Duration::from_millis(250)..=Duration::from_secs(10);

/// What the store remembers of an address.
enum Memory {
    /// Enough to do without the request.
    Enough(Box<Step>),
    Listing(Box<CachedListing>),
    Page(Validators),
}

impl Turn<'_> {
    pub(super) async fn attempt(&mut self, task: &Task) -> Result<Step> {
        let done = |outcome: Outcome| Ok(Step::Done(outcome.into()));
        if let Some(finding) = unrequestable(&task.url) {
            return Ok(Step::Done(finding));
        }
        if task.site() != *self.site {
            self.announce_pending_rules(task).await?;
            self.pass_on(task.clone()).await?;
            if task.is_page() && task.hops() > 0 {
                self.store.note_handover(self.run, task.listed()).await?;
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
        if let (Purpose::Plan(_), Some(source)) = (&task.purpose, &source) {
            return self.plan(source).await;
        }
        if self.was_opted_out(&task.url).await? {
            return done(Outcome::OptedOut);
        }
        if let Some(why) = self.why_stopped() {
            return Ok(Step::Done(why));
        }
        let memory = match self.recall(task, source.as_ref()).await? {
            Memory::Enough(step) => return Ok(*step),
            memory => memory,
        };
        let rules = match self.permission_to_fetch(task).await? {
            Continue(rules) => rules,
            Break(step) => return Ok(step),
        };
        if let Purpose::Shop(id) = &task.purpose {
            return self.open_shop(task, id, &rules).await;
        }
        if let Some(step) = self.check_tdm(task).await? {
            return Ok(step);
        }
        if let Some(source) = source.as_ref().filter(|_| self.goes_to_browser(task)) {
            return Box::pin(self.render(task, source)).await;
        }
        let validators = match &memory {
            Memory::Listing(cached) => cached.validators.clone(),
            Memory::Page(validators) => validators.clone(),
            Memory::Enough(_) => Validators::default(),
        }
        .unless_stale(self.store.now());
        let reply = match self.exchange(task, &validators).await? {
            Continue(reply) => reply,
            Break(step) => return Ok(step),
        };
        if let Reply::Ended(finding) = &reply
            && finding.is_challenge()
            && !matches!(memory, Memory::Listing(_))
            && self.may_render(task)
        {
            return self.fall_back_to_browser(task, finding).await;
        }
        let (finding, step) = self.act_on(task, source.as_ref(), reply, memory).await?;
        self.log(&finding).await?;
        Ok(step)
    }

    async fn recall(&mut self, task: &Task, source: Option<&Source>) -> Result<Memory> {
        let enough = |step| Ok(Memory::Enough(Box::new(step)));
        let done = |outcome: Outcome| enough(Step::Done(outcome.into()));
        // Two listings may name one failing page, and its tries are counted per address.
        if task.is_page()
            && task.failures == 0
            && self.state.progress.has_retries
            && self.store.has_failed_in(self.run, &task.url).await?
        {
            return enough(Step::Passed);
        }
        // Or one whose redirect still waits for another site's turn.
        if task.is_page()
            && task.hops() == 0
            && self.state.progress.has_handovers
            && self.store.was_handed_over_in(self.run, &task.url).await?
        {
            return enough(Step::Passed);
        }
        match &task.purpose {
            Purpose::Article(_) => {
                if let Some(outcome) = self.store.known_ending(&task.url, self.run, task.hops()).await? {
                    return done(outcome);
                }
            }
            Purpose::Sitemap(id) if self.store.survey(id, self.run).is_done(task.listed()).await? => {
                return done(Outcome::AlreadySeen);
            }
            _ => {}
        }
        if let (Purpose::News(..) | Purpose::Sitemap(_) | Purpose::Direct(_), Some(source)) =
            (&task.purpose, source)
            && let Some(cached) = self.store.cached_listing(&task.url).await?
        {
            if cached.run != self.run {
                return Ok(Memory::Listing(Box::new(cached)));
            }
            if let Some(links) = self.store.listing_links(&task.url, &cached).await? {
                return enough(self.use_listing(task, source, &cached.heading, &links).await?);
            }
        }
        if matches!(task.purpose, Purpose::Product(_) | Purpose::Direct(_)) {
            let Some(page) = self.store.product_page(&task.url).await? else {
                let is_blocked = self.store.is_blocked(&task.url).await?;
                return if is_blocked {
                    done(Outcome::TakenDown)
                } else {
                    Ok(Memory::Page(Validators::default()))
                };
            };
            return match page.standing(self.run, self.store.now()) {
                Standing::TakenDown => done(Outcome::TakenDown),
                Standing::VisitedThisRun => done(Outcome::AlreadySeen),
                Standing::Resting { .. } => done(Outcome::Resting),
                Standing::VisitedAt(_) => Ok(Memory::Page(page.validators_for(&task.url))),
            };
        }
        Ok(Memory::Page(Validators::default()))
    }

    /// Returns what the request log is to say, and the task's next step.
    async fn act_on(
        &mut self,
        task: &Task,
        source: Option<&Source>,
        reply: Reply,
        memory: Memory,
    ) -> Result<(Finding, Step)> {
        let ended = |finding: Finding| Ok((finding.clone(), Step::Done(finding)));
        match (reply, source, memory) {
            (Reply::Ended(finding), ..) if finding.outcome.is_transient() => {
                Ok((finding.clone(), self.try_again(task, finding).await?))
            }
            (Reply::Redirect { to, permanently }, ..) => Ok(self.follow_redirect(task, to, permanently)),
            (reply, None, _) => ended(match &task.purpose {
                Purpose::Tdm { of } => self.read_tdm(of, reply).await?,
                _ => self.read_robots(task, reply).await?,
            }),
            (Reply::Ended(finding), ..) => ended(finding),
            (Reply::NotModified(fresh, _), Some(source), Memory::Listing(cached)) => {
                let step = match self.store.listing_links(&task.url, &cached).await? {
                    Some(links) => {
                        self.keep_listing(task, source, fresh.or(cached.validators), cached.heading, links)
                            .await?
                    }
                    None => Step::Then(task.clone()),
                };
                Ok((Outcome::NotModified.into(), step))
            }
            (Reply::NotModified(_, Some(refusal)), ..) => ended(refusal),
            (Reply::NotModified(fresh, None), _, memory) => {
                let older = if let Memory::Page(older) = memory { older } else { Validators::default() };
                let outcome = self.store.confirm_prices(&self.visit(task), &fresh.or(older)).await?;
                Ok((Outcome::NotModified.into(), Step::Done(outcome.into())))
            }
            (Reply::Listing { validators, heading, links }, Some(source), _) => Ok((
                Outcome::ListingRead.into(),
                self.keep_listing(task, source, validators.read_at(self.store.now()), heading, links).await?,
            )),
            (Reply::Document(document), Some(source), _) => ended(self.extract(task, source, document).await),
        }
    }

    pub(super) fn follow_redirect(&self, task: &Task, to: Url, permanently: bool) -> (Finding, Step) {
        let limit = if task.is_for_rules() { ROBOTS_REDIRECTS } else { self.policy.fetch.redirects };
        if task.hops() >= limit {
            let finding = Finding::new(Outcome::TooManyRedirects, format_args!("more than {limit}"));
            return (finding.clone(), Step::Done(finding));
        }
        (Finding::new(Outcome::Redirected, &to), Step::Then(task.redirected(to, permanently)))
    }

    pub(super) async fn try_again(&mut self, task: &Task, finding: Finding) -> Result<Step> {
        let again = Task { failures: task.failures + 1, ..task.clone() };
        let gives_up = again.failures >= self.policy.pace.attempts || self.state.progress.stopped.is_some();
        if !task.is_page() {
            return Ok(if gives_up { Step::Done(finding) } else { Step::Then(again) });
        }
        if !gives_up {
            self.pass_on(again).await?;
        }
        self.store.note_failure(self.run, &task.url).await?;
        if task.hops() > 0 {
            self.store.note_failure(self.run, task.listed()).await?;
        }
        self.state.progress.has_retries = true;
        Ok(if gives_up { Step::Done(finding) } else { Step::Passed })
    }

    async fn keep_listing(
        &mut self,
        task: &Task,
        source: &Source,
        validators: Validators,
        heading: Heading,
        links: Links,
    ) -> Result<Step> {
        self.store.keep_listing_copy(&task.url, self.run, validators, heading.clone(), &links).await?;
        self.use_listing(task, source, &heading, &links).await
    }

    async fn use_listing(
        &mut self,
        task: &Task,
        source: &Source,
        heading: &Heading,
        links: &Links,
    ) -> Result<Step> {
        match &task.purpose {
            Purpose::News(_, stage) => self.use_news_listing(task, stage, source, heading, links).await,
            _ => self.use_sitemap(task, source, heading.kind, links).await,
        }
    }

    /// While the extractor is away the page waits in memory, and nothing more is fetched.
    pub(super) async fn extract(&self, task: &Task, source: &Source, document: Document) -> Finding {
        let Document { content_type, validators, terms, body } = document;
        let wanted = match task.purpose {
            Purpose::Article(_) => Wanted::Article {
                published: task.published,
                publication: source.name.clone(),
                listed: Some(task.listed().clone()),
                text_chars: self.policy.keep.text_chars,
                keep: self.policy.keep.unshown,
            },
            _ => Wanted::Offers { validators: validators.read_at(self.store.now()) },
        };
        let (agent, heeds_tdm) = (self.policy.bot.name.clone(), self.policy.signals.tdm_reservation);
        let page = Page { visit: self.visit(task), agent, heeds_tdm, terms, content_type, wanted, body };
        let mut pause = *EXTRACTOR_PAUSES.start();
        loop {
            match self.fetcher.extractor.record(&page).await {
                Ok(finding) => return finding,
                Err(error) => tracing::warn!(url = %task.url, %error, "the page waits"),
            }
            sleep(pause + self.store.random_up_to(pause)).await;
            pause = (pause * 2).min(*EXTRACTOR_PAUSES.end());
        }
    }

    pub(super) fn visit(&self, task: &Task) -> Visit {
        Visit { url: task.url.clone(), run: self.run, at: self.store.now() }
    }
}
