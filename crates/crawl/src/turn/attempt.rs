//! One step for the job in hand: every check, then its request, then what the answer calls for.

use std::ops::ControlFlow::{Break, Continue};
use std::time::Duration;

use tokio::time::sleep;
use url::Url;

use super::admission::unfit;
use super::reply::{Document, Reply};
use super::{Result, Step, Turn};
use crate::extractor::{Page, Wanted};
use crate::job::{Job, Purpose};
use crate::outcome::{Finding, Outcome};
use crate::store::memos::{Heading, Links, Memo};
use crate::store::prices::{Standing, Visit};
use crate::store::sources::Source;
use crate::web::Validators;

/// A job that is cut off this often is put aside, so that it cannot stall its site.
const MAX_INTERRUPTIONS: u32 = 3;

const ROBOTS_REDIRECTS: u8 = 5;

const EXTRACTOR_PAUSES: std::ops::RangeInclusive<Duration> =
    Duration::from_millis(250)..=Duration::from_secs(10);

/// What the store remembers of an address.
enum Memory {
    /// Enough to do without the request.
    Enough(Box<Step>),
    Listing(Box<Memo>),
    Page(Validators),
}

impl Turn<'_> {
    pub(super) async fn attempt(&mut self, job: &Job) -> Result<Step> {
        let done = |outcome: Outcome| Ok(Step::Done(outcome.into()));
        if let Some(finding) = unfit(&job.url) {
            return Ok(Step::Done(finding));
        }
        if job.site() != *self.site {
            self.announce_pending_rules(job).await?;
            self.pass_on(job.clone()).await?;
            if job.is_page() && job.hops() > 0 {
                self.store.note_handover(self.run, job.listed()).await?;
                self.state.progress.has_handovers = true;
            }
            return Ok(Step::Passed);
        }
        let source = match job.source() {
            Some(id) => match self.source(id).await? {
                None => return done(Outcome::SourceStopped),
                source => source,
            },
            None => None,
        };
        if self.is_paused_for(job).await? {
            return done(Outcome::SitePaused);
        }
        if job.interruptions >= MAX_INTERRUPTIONS {
            return done(Outcome::Interrupted);
        }
        if let (Purpose::Plan(_), Some(source)) = (&job.purpose, &source) {
            return self.plan(source).await;
        }
        if self.was_opted_out(&job.url).await? {
            return done(Outcome::OptedOut);
        }
        if let Some(why) = self.why_stopped() {
            return Ok(Step::Done(why));
        }
        let memory = match self.recall(job, source.as_ref()).await? {
            Memory::Enough(step) => return Ok(*step),
            memory => memory,
        };
        let rules = match self.leave_to_fetch(job).await? {
            Continue(rules) => rules,
            Break(step) => return Ok(step),
        };
        if let Purpose::Shop(id) = &job.purpose {
            return self.open_shop(job, id, &rules).await;
        }
        if let Some(step) = self.check_tdm(job).await? {
            return Ok(step);
        }
        if let Some(source) = source.as_ref().filter(|_| self.goes_to_browser(job)) {
            return Box::pin(self.render(job, source)).await;
        }
        let validators = match &memory {
            Memory::Listing(memo) => memo.validators.clone(),
            Memory::Page(validators) => validators.clone(),
            Memory::Enough(_) => Validators::default(),
        }
        .unless_stale(self.store.now());
        let reply = match self.exchange(job, &validators).await? {
            Continue(reply) => reply,
            Break(step) => return Ok(step),
        };
        if let Reply::Ended(finding) = &reply
            && finding.is_challenge()
            && !matches!(memory, Memory::Listing(_))
            && self.may_render(job)
        {
            return self.fall_back_to_browser(job, finding).await;
        }
        let (finding, step) = self.act_on(job, source.as_ref(), reply, memory).await?;
        self.log(&finding).await?;
        Ok(step)
    }

    async fn recall(&mut self, job: &Job, source: Option<&Source>) -> Result<Memory> {
        let enough = |step| Ok(Memory::Enough(Box::new(step)));
        let done = |outcome: Outcome| enough(Step::Done(outcome.into()));
        // Two listings may name one failing page, and its tries are counted per address.
        if job.is_page()
            && job.failures == 0
            && self.state.progress.has_retries
            && self.store.has_failed_in(self.run, &job.url).await?
        {
            return enough(Step::Passed);
        }
        // Or one whose redirect still waits for another site's turn.
        if job.is_page()
            && job.hops() == 0
            && self.state.progress.has_handovers
            && self.store.was_handed_over_in(self.run, &job.url).await?
        {
            return enough(Step::Passed);
        }
        match &job.purpose {
            Purpose::Article(_) => {
                if let Some(outcome) = self.store.known_ending(&job.url, self.run, job.hops()).await? {
                    return done(outcome);
                }
            }
            Purpose::Sitemap(id) if self.store.survey(id, self.run).is_done(job.listed()).await? => {
                return done(Outcome::AlreadySeen);
            }
            _ => {}
        }
        if let (Purpose::News(..) | Purpose::Sitemap(_) | Purpose::Direct(_), Some(source)) =
            (&job.purpose, source)
            && let Some(memo) = self.store.memo(&job.url).await?
        {
            if memo.run != self.run {
                return Ok(Memory::Listing(Box::new(memo)));
            }
            if let Some(links) = self.store.memo_links(&job.url, &memo).await? {
                return enough(self.use_listing(job, source, &memo.heading, &links).await?);
            }
        }
        if matches!(job.purpose, Purpose::Product(_) | Purpose::Direct(_)) {
            let Some(page) = self.store.product_page(&job.url).await? else {
                let is_blocked = self.store.is_blocked(&job.url).await?;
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
                Standing::VisitedAt(_) => Ok(Memory::Page(page.validators_for(&job.url))),
            };
        }
        Ok(Memory::Page(Validators::default()))
    }

    /// Returns what the request log is to say, and the job's next step.
    async fn act_on(
        &mut self,
        job: &Job,
        source: Option<&Source>,
        reply: Reply,
        memory: Memory,
    ) -> Result<(Finding, Step)> {
        let ended = |finding: Finding| Ok((finding.clone(), Step::Done(finding)));
        match (reply, source, memory) {
            (Reply::Ended(finding), ..) if finding.outcome.is_transient() => {
                Ok((finding.clone(), self.try_again(job, finding).await?))
            }
            (Reply::Redirect { to, permanently }, ..) => Ok(self.follow_redirect(job, to, permanently)),
            (reply, None, _) => ended(match &job.purpose {
                Purpose::Tdm { of } => self.read_tdm(of, reply).await?,
                _ => self.read_robots(job, reply).await?,
            }),
            (Reply::Ended(finding), ..) => ended(finding),
            (Reply::NotModified(fresh, _), Some(source), Memory::Listing(memo)) => {
                let step = match self.store.memo_links(&job.url, &memo).await? {
                    Some(links) => {
                        self.keep_listing(job, source, fresh.or(memo.validators), memo.heading, links).await?
                    }
                    None => Step::Then(job.clone()),
                };
                Ok((Outcome::NotModified.into(), step))
            }
            (Reply::NotModified(_, Some(refusal)), ..) => ended(refusal),
            (Reply::NotModified(fresh, None), _, memory) => {
                let older = if let Memory::Page(older) = memory { older } else { Validators::default() };
                let outcome = self.store.confirm_prices(&self.visit(job), &fresh.or(older)).await?;
                Ok((Outcome::NotModified.into(), Step::Done(outcome.into())))
            }
            (Reply::Listing { validators, heading, links }, Some(source), _) => Ok((
                Outcome::ListingRead.into(),
                self.keep_listing(job, source, validators.read_at(self.store.now()), heading, links).await?,
            )),
            (Reply::Document(document), Some(source), _) => ended(self.extract(job, source, document).await),
        }
    }

    pub(super) fn follow_redirect(&self, job: &Job, to: Url, permanently: bool) -> (Finding, Step) {
        let limit = if job.is_for_rules() { ROBOTS_REDIRECTS } else { self.policy.fetch.redirects };
        if job.hops() >= limit {
            let finding = Finding::new(Outcome::TooManyRedirects, format_args!("more than {limit}"));
            return (finding.clone(), Step::Done(finding));
        }
        (Finding::new(Outcome::Redirected, &to), Step::Then(job.redirected(to, permanently)))
    }

    pub(super) async fn try_again(&mut self, job: &Job, finding: Finding) -> Result<Step> {
        let again = Job { failures: job.failures + 1, ..job.clone() };
        let gives_up = again.failures >= self.policy.pace.attempts || self.state.progress.stopped.is_some();
        if !job.is_page() {
            return Ok(if gives_up { Step::Done(finding) } else { Step::Then(again) });
        }
        if !gives_up {
            self.pass_on(again).await?;
        }
        self.store.note_failure(self.run, &job.url).await?;
        if job.hops() > 0 {
            self.store.note_failure(self.run, job.listed()).await?;
        }
        self.state.progress.has_retries = true;
        Ok(if gives_up { Step::Done(finding) } else { Step::Passed })
    }

    async fn keep_listing(
        &mut self,
        job: &Job,
        source: &Source,
        validators: Validators,
        heading: Heading,
        links: Links,
    ) -> Result<Step> {
        self.store.keep_memo(&job.url, self.run, validators, heading.clone(), &links).await?;
        self.use_listing(job, source, &heading, &links).await
    }

    async fn use_listing(
        &mut self,
        job: &Job,
        source: &Source,
        heading: &Heading,
        links: &Links,
    ) -> Result<Step> {
        match &job.purpose {
            Purpose::News(_, stage) => self.use_news_listing(job, stage, source, heading, links).await,
            _ => self.use_sitemap(job, source, heading.kind, links).await,
        }
    }

    /// While the extractor is away the page waits in memory, and nothing more is fetched.
    pub(super) async fn extract(&self, job: &Job, source: &Source, document: Document) -> Finding {
        let Document { content_type, validators, terms, body } = document;
        let wanted = match job.purpose {
            Purpose::Article(_) => Wanted::Article {
                published: job.published,
                publication: source.name.clone(),
                listed: Some(job.listed().clone()),
                text_chars: self.policy.keep.text_chars,
                keep: self.policy.keep.unshown,
            },
            _ => Wanted::Offers { validators: validators.read_at(self.store.now()) },
        };
        let (agent, heeds_tdm) = (self.policy.bot.name.clone(), self.policy.signals.tdm_reservation);
        let page = Page { visit: self.visit(job), agent, heeds_tdm, terms, content_type, wanted, body };
        let mut pause = *EXTRACTOR_PAUSES.start();
        loop {
            match self.fetcher.extractor.record(&page).await {
                Ok(finding) => return finding,
                Err(error) => tracing::warn!(url = %job.url, %error, "the page waits"),
            }
            sleep(pause + self.store.share_of(pause)).await;
            pause = (pause * 2).min(*EXTRACTOR_PAUSES.end());
        }
    }

    pub(super) fn visit(&self, job: &Job) -> Visit {
        Visit { url: job.url.clone(), run: self.run, at: self.store.now() }
    }
}
