//! What a rendered page asks for: each request passes its own site's gate, robots.txt and the opt-out list.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::Duration;

use futures_util::future::BoxFuture;
use mannerly_rules::Site;
use tokio::time::{Instant, sleep};

use super::admission::unrequestable;
use super::reply::{Expecting, Reply};
use super::request::RECORDING;
use super::{Result, Step, Turn};
use crate::browser::{Asked, Resource, Window};
use crate::job::JobPurpose;
use crate::outcome::{Finding, Outcome};
use crate::records::agenda::Agenda;
use crate::records::gate::{Gate, TurnError};
use crate::records::sources::SourceId;
use crate::task::{Purpose, Task};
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

impl<P: JobPurpose> Turn<'_, P> {
    /// No request starts after `until`.
    pub(super) async fn load(
        &mut self,
        window: &mut dyn Window,
        asked: &Asked,
        source: &SourceId,
        until: Instant,
    ) -> Result<Loaded> {
        let task = Task::with_purpose(asked.url.clone(), Purpose::Rendering(source.clone()));
        if let Some(finding) = unrequestable(&task.url) {
            return Ok(self.refuse(&task, &finding));
        }
        if self.was_opted_out(&task.url).await? {
            return Ok(self.refuse(&task, &Outcome::OptedOut.into()));
        }
        if task.site() == *self.site {
            return self.load_here(window, asked, &task, until).await;
        }
        match self.load_as_guest(window, asked, &task, until).await {
            Err(TurnError::Lost) => Ok(Loaded::NotNow),
            loaded => loaded,
        }
    }

    /// Takes the other site's gate for this one request.
    async fn load_as_guest(
        &self,
        window: &mut dyn Window,
        asked: &Asked,
        task: &Task<P>,
        until: Instant,
    ) -> Result<Loaded> {
        let (site, give_up): (Site, _) = (task.site(), Instant::now() + GUEST_WAIT);
        let (gate, state) = loop {
            match Gate::acquire(self.db, &site, self.fetcher.skew).await? {
                Some(acquired) => break acquired,
                None if Instant::now() >= give_up => return Ok(Loaded::NotNow),
                None => sleep(GUEST_POLL).await,
            }
        };
        let mut guest =
            Turn::new(self.fetcher, self.job, &site, self.run, &gate, state, (self.deadline, self.stop))?;
        // There is time for its robots.txt and the request at the usual pace, but not for a backoff.
        let usual = self.policy.pace.delay_for(&site) + self.policy.pace.jitter + self.fetcher.skew;
        let until = until.min(Instant::now() + GUEST_WAIT + 2 * usual);
        let visit = async {
            guest.log_cut_request().await?;
            if guest.state.progress.run > Some(guest.run) {
                return Ok(Loaded::NotNow);
            }
            guest.join_run().await?;
            guest.load_here(window, asked, task, until).await
        };
        let loaded = tokio::select! {
            biased;
            error = gate.keep_alive() => Err(error),
            loaded = Box::pin(visit) => loaded,
        };
        guest.release().await?;
        // Its own turn may have found the gate taken.
        if let Some(token) = Agenda::new(self.db).wake_token(&site).await? {
            Agenda::new(self.db).reschedule(&site, token, Some(self.db.now())).await?;
        }
        loaded
    }

    async fn load_here(
        &mut self,
        window: &mut dyn Window,
        asked: &Asked,
        task: &Task<P>,
        until: Instant,
    ) -> Result<Loaded> {
        let (deadline, held) = (self.deadline, self.in_progress.len());
        self.deadline = deadline.min(until + self.policy.fetch.timeout + RECORDING);
        let loaded = self.load_in_time(window, asked, task, held).await;
        self.deadline = deadline;
        self.in_progress.truncate(held);
        loaded
    }

    async fn load_in_time(
        &mut self,
        window: &mut dyn Window,
        asked: &Asked,
        task: &Task<P>,
        held: usize,
    ) -> Result<Loaded> {
        if let Break(step) = self.permission_after_robots(task, held).await? {
            return Ok(self.not_sent(task, step));
        }
        let expecting = Expecting::of(task, self.policy, &Validators::default(), None);
        let (reply, resource) = match self.exchange_by_browser(window, asked, task, &expecting).await? {
            Continue(exchanged) => exchanged,
            Break(step) => return Ok(self.not_sent(task, step)),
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

    /// Fetches robots.txt there and then if need be, under the bot's own name. The first `held` tasks in progress stay put.
    async fn permission_after_robots(&mut self, task: &Task<P>, held: usize) -> Result<ControlFlow<Step<P>>> {
        loop {
            if let Some(why) = self.why_stopped() {
                return Ok(Break(Step::Done(why)));
            }
            if self.is_paused_for(task).await? {
                return Ok(Break(Step::Done(Outcome::SitePaused.into())));
            }
            if let Some(robots) = self.in_progress[held..].last().cloned() {
                let step = self.attempt_within(&robots).await?;
                if self.follow(&robots, step).await?.is_some() {
                    return Ok(Break(Step::Later));
                }
                continue;
            }
            match self.permission_to_fetch(task, false).await? {
                Break(Step::First(robots)) => self.in_progress.push(robots),
                decided => return Ok(decided.map_continue(drop)),
            }
        }
    }

    /// Boxed, since this is an attempt inside an attempt.
    fn attempt_within<'a>(&'a mut self, task: &'a Task<P>) -> BoxFuture<'a, Result<Step<P>>> {
        Box::pin(self.attempt(task))
    }

    /// Also returns the response for the page to see, if it is a success or a redirect.
    pub(super) async fn exchange_by_browser(
        &mut self,
        window: &mut dyn Window,
        asked: &Asked,
        task: &Task<P>,
        expecting: &Expecting<'_>,
    ) -> Result<ControlFlow<Step<P>, (Reply, Option<Resource>)>> {
        let (mut resource, from) = (Resource::default(), &self.policy.bot.contact);
        let send = async {
            let response = window.send(asked, from).await?;
            (*resource.status_mut(), *resource.headers_mut()) =
                (response.status(), response.headers().clone());
            Ok(response)
        };
        Ok(self.exchange_by(task, expecting, send).await?.map_continue(|reply| {
            let resource = match &reply {
                Reply::Document(document) => Some(resource.map(|_| document.body.clone())),
                Reply::Redirect { .. } => Some(resource),
                _ => None,
            };
            (reply, resource)
        }))
    }

    fn not_sent(&mut self, task: &Task<P>, step: Step<P>) -> Loaded {
        match step {
            Step::Done(finding) if !finding.outcome.is_open() => self.refuse(task, &finding),
            _ => Loaded::NotNow,
        }
    }

    fn refuse(&mut self, task: &Task<P>, finding: &Finding) -> Loaded {
        self.count(&task.url, finding);
        Loaded::Refused
    }
}
