//! What a rendered page asks for: each request passes its own site's gate, robots.txt and the opt-out list.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::Duration;

use futures_util::future::BoxFuture;
use mannerly_rules::Site;
use tokio::time::{Instant, sleep};

use super::admission::unfit;
use super::reply::{Expecting, Reply};
use super::request::RECORDING;
use super::{Result, Step, Turn};
use crate::browser::{Asked, Resource, Window};
use crate::job::{Job, Purpose};
use crate::outcome::{Finding, Outcome};
use crate::store::gate::{Gate, GateError};
use crate::store::sources::SourceId;
use crate::web::Validators;

/// How long another site's gate is waited for. We hold our own meanwhile, and its holder may want ours.
const GUEST_WAIT: Duration = Duration::from_secs(3);
const GUEST_POLL: Duration = Duration::from_millis(250);

pub(super) enum Loaded {
    Got(Resource),
    /// It was requested, and is not to be had.
    Missing,
    /// A rule forbids the request.
    Refused,
    /// A limit, a busy gate or a passing failure was in the way.
    NotNow,
}

impl Turn<'_> {
    /// No request starts after `until`.
    pub(super) async fn load(
        &mut self,
        window: &mut dyn Window,
        asked: &Asked,
        source: &SourceId,
        until: Instant,
    ) -> Result<Loaded> {
        let job = Job::new(asked.url.clone(), Purpose::Rendering(source.clone()));
        if let Some(finding) = unfit(&job.url) {
            return Ok(self.refuse(&job, &finding));
        }
        if self.was_opted_out(&job.url).await? {
            return Ok(self.refuse(&job, &Outcome::OptedOut.into()));
        }
        if job.site() == *self.site {
            return self.load_here(window, asked, &job, until).await;
        }
        match self.load_as_guest(window, asked, &job, until).await {
            Err(GateError::Lost) => Ok(Loaded::NotNow),
            loaded => loaded,
        }
    }

    /// Takes the other site's gate for this one request.
    async fn load_as_guest(
        &self,
        window: &mut dyn Window,
        asked: &Asked,
        job: &Job,
        until: Instant,
    ) -> Result<Loaded> {
        let (site, give_up): (Site, _) = (job.site(), Instant::now() + GUEST_WAIT);
        let (gate, state) = loop {
            match Gate::acquire(self.store, &site, self.fetcher.skew).await? {
                Some(acquired) => break acquired,
                None if Instant::now() >= give_up => return Ok(Loaded::NotNow),
                None => sleep(GUEST_POLL).await,
            }
        };
        let mut guest = Turn::new(self.fetcher, &site, self.run, &gate, state, self.deadline, self.stop);
        // There is time for its robots.txt and the request at the usual pace, but not for a backoff.
        let usual = self.policy.pace.delay_for(&site) + self.policy.pace.jitter + self.fetcher.skew;
        let until = until.min(Instant::now() + GUEST_WAIT + 2 * usual);
        let visit = async {
            guest.log_cut_request().await?;
            if guest.state.progress.run > Some(guest.run) {
                return Ok(Loaded::NotNow);
            }
            guest.join_run().await?;
            guest.load_here(window, asked, job, until).await
        };
        let loaded = tokio::select! {
            biased;
            error = gate.keep_alive() => Err(error),
            loaded = Box::pin(visit) => loaded,
        };
        guest.leave().await?;
        // Its own turn may have found the gate taken.
        if let Some(call) = self.store.latest_call(&site).await? {
            self.store.reschedule(&site, call, Some(self.store.now())).await?;
        }
        loaded
    }

    async fn load_here(
        &mut self,
        window: &mut dyn Window,
        asked: &Asked,
        job: &Job,
        until: Instant,
    ) -> Result<Loaded> {
        let (deadline, held) = (self.deadline, self.state.progress.hand.len());
        self.deadline = deadline.min(until + self.policy.fetch.timeout + RECORDING);
        let loaded = self.load_in_time(window, asked, job, held).await;
        self.deadline = deadline;
        self.state.progress.hand.truncate(held);
        loaded
    }

    async fn load_in_time(
        &mut self,
        window: &mut dyn Window,
        asked: &Asked,
        job: &Job,
        held: usize,
    ) -> Result<Loaded> {
        if let Break(step) = self.leave_after_robots(job, held).await? {
            return Ok(self.not_sent(job, step));
        }
        let expecting = Expecting::of(job, self.policy, &Validators::default(), None);
        let (reply, resource) = match self.exchange_by_browser(window, asked, job, &expecting).await? {
            Continue(exchanged) => exchanged,
            Break(step) => return Ok(self.not_sent(job, step)),
        };
        let finding = match reply {
            Reply::Ended(finding) => finding,
            Reply::Redirect { to, .. } => Finding::new(Outcome::Redirected, to),
            _ => Outcome::Rendered.into(),
        };
        self.log(&finding).await?;
        Ok(match resource {
            Some(resource) => Loaded::Got(resource),
            None if finding.outcome.is_open() => Loaded::NotNow,
            None => Loaded::Missing,
        })
    }

    /// Fetches robots.txt there and then if need be, under the bot's own name. The first `held` jobs in hand stay put.
    async fn leave_after_robots(&mut self, job: &Job, held: usize) -> Result<ControlFlow<Step>> {
        loop {
            if let Some(why) = self.why_stopped() {
                return Ok(Break(Step::Done(why)));
            }
            if self.is_paused_for(job).await? {
                return Ok(Break(Step::Done(Outcome::SitePaused.into())));
            }
            if let Some(robots) = self.state.progress.hand[held..].last().cloned() {
                let step = self.attempt_within(&robots).await?;
                if self.follow(&robots, step).await?.is_some() {
                    return Ok(Break(Step::Later));
                }
                continue;
            }
            match self.leave_to_fetch(job).await? {
                Break(Step::First(robots)) => self.state.progress.hand.push(robots),
                decided => return Ok(decided.map_continue(drop)),
            }
        }
    }

    /// Boxed, since this is an attempt inside an attempt.
    fn attempt_within<'a>(&'a mut self, job: &'a Job) -> BoxFuture<'a, Result<Step>> {
        Box::pin(self.attempt(job))
    }

    /// Also returns the response for the page to see, if it is a success or a redirect.
    pub(super) async fn exchange_by_browser(
        &mut self,
        window: &mut dyn Window,
        asked: &Asked,
        job: &Job,
        expecting: &Expecting<'_>,
    ) -> Result<ControlFlow<Step, (Reply, Option<Resource>)>> {
        let (mut resource, from) = (Resource::default(), &self.policy.bot.contact);
        let send = async {
            let response = window.send(asked, from).await?;
            (*resource.status_mut(), *resource.headers_mut()) =
                (response.status(), response.headers().clone());
            Ok(response)
        };
        Ok(self.exchange_by(job, expecting, send).await?.map_continue(|reply| {
            let resource = match &reply {
                Reply::Document(document) => Some(resource.map(|_| document.body.clone())),
                Reply::Redirect { .. } => Some(resource),
                _ => None,
            };
            (reply, resource)
        }))
    }

    fn not_sent(&mut self, job: &Job, step: Step) -> Loaded {
        match step {
            Step::Done(finding) if !finding.outcome.is_open() => self.refuse(job, &finding),
            _ => Loaded::NotNow,
        }
    }

    fn refuse(&mut self, job: &Job, finding: &Finding) -> Loaded {
        self.count(&job.url, finding);
        Loaded::Refused
    }
}
