//! Sending one request through the gate, and keeping the pace after it.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::Duration;

use http::header::{ACCEPT, DATE, FROM, RETRY_AFTER, USER_AGENT};
use http::{HeaderMap, HeaderValue};
use mannerly_rules::retry_after;
use tokio::time::{Instant, sleep, timeout_at};

use super::pacer::LONGEST_LEASED_WAIT;
use super::reply::{self, Expecting, Reply};
use super::{Result, Step, Turn};
use crate::fetcher::Event;
use crate::job::{JobPurpose, TaskKind};
use crate::outcome::{Finding, Outcome};
use crate::records::gate::{PaceTimes, Sending, SiteState};
use crate::records::requests::RequestLog;
use crate::records::requests::facts::{Facts, RequestKind};
use crate::task::{Purpose, Task};
use crate::web::{self, Validators, WebError};

/// The opt-out list is read again if the read took this long, since an opt-out must take effect within a
/// second.
const OPT_OUT_AGE: Duration = Duration::from_millis(750);

/// The time left at the end of a turn for recording the last answer.
#[doc(hidden)]
pub const RECORDING: Duration = Duration::from_secs(2);

/// How often a long wait checks whether its request is still wanted.
const WAIT_SLICE: Duration = Duration::from_secs(15);

impl<P: JobPurpose> Turn<'_, P> {
    /// The least time between two requests, before jitter and backoff.
    pub(super) fn wait(&self) -> Duration {
        self.policy.pace.wait(self.site, self.state.crawl_delay.as_ref().map(|slowest| slowest.delay))
    }

    /// A site that needs a longer wait than this gets no more requests in this run.
    /// The operator's own delay never counts as too long.
    pub(super) fn longest_wait(&self) -> Duration {
        self.policy.pace.max_backoff.max(self.policy.pace.delay_for(self.site))
    }

    pub(super) fn wait_with_jitter(&self, wait: Duration) -> Duration {
        wait + self.db.random_up_to(self.policy.pace.jitter)
    }

    pub(super) fn why_stopped(&mut self) -> Option<Finding> {
        self.pacer.raise_wait(self.wait());
        let (remaining, longest) = (self.pacer.remaining(), self.longest_wait());
        let held = remaining > longest + self.policy.pace.jitter + self.fetcher.skew;
        if held || (self.wait() > longest && !remaining.is_zero()) {
            self.state.progress.stopped.get_or_insert(Outcome::LongWait);
        }
        Some(match (self.state.progress.stopped?, self.pacer.times().free_at) {
            (Outcome::LongWait, Some(free_at)) => {
                Finding::new(Outcome::LongWait, format_args!("until {free_at:.0}"))
            }
            (outcome, _) => outcome.into(),
        })
    }

    pub(super) async fn exchange(
        &mut self,
        task: &Task<P>,
        validators: &Validators,
    ) -> Result<ControlFlow<Step<P>, Reply>> {
        let expecting = Expecting::of(task, self.policy, validators, self.known_reserved(&task.url));
        let mut headers = self.headers(&expecting, validators);
        let (fetcher, url) = (self.fetcher, &task.url);
        let send = async move {
            if let Some(key) = &fetcher.signing_key {
                headers.extend(key.request_headers(url, &fetcher.policy, fetcher.db.now()));
            }
            fetcher.web.get(url, headers).await
        };
        self.exchange_by(task, &expecting, send).await
    }

    /// `send` is not started unless the request is cleared.
    pub(super) async fn exchange_by(
        &mut self,
        task: &Task<P>,
        expecting: &Expecting<'_>,
        send: impl Future<Output = std::result::Result<web::WebResponse, WebError>>,
    ) -> Result<ControlFlow<Step<P>, Reply>> {
        let deadline = match self.clear_to_send(task).await? {
            Continue(deadline) => deadline,
            Break(step) => return Ok(Break(step)),
        };
        let failure = match timeout_at(deadline, send).await {
            Ok(Ok(response)) => {
                return self.receive(task, response, expecting, deadline).await.map(Continue);
            }
            Ok(Err(WebError::NotPublic(cause))) => {
                self.state.sending = None;
                self.state.progress.requests -= 1;
                return Ok(Break(Step::Done(Finding::new(Outcome::NotPublic, cause))));
            }
            Ok(Err(WebError::Network(cause))) => Finding::new(Outcome::NetworkError, cause),
            Ok(Err(WebError::Undecodable(cause))) => Finding::new(Outcome::Unreadable, cause),
            Ok(Err(WebError::Browser(cause))) => Finding::new(Outcome::BrowserFailed, cause),
            Err(_) => Outcome::TimedOut.into(),
        };
        self.pace_after(failure.outcome.is_transient(), None).await?;
        Ok(Continue(Reply::Ended(failure)))
    }

    /// Waits out the pace, announces the request on the gate, and reads the opt-out list last of all.
    /// Returns the request's deadline. It counts from before the announcement, so a worker that
    /// stalls here cannot send on a lease that has lapsed.
    async fn clear_to_send(&mut self, task: &Task<P>) -> Result<ControlFlow<Step<P>, Instant>> {
        let timeout = self.policy.fetch.timeout;
        loop {
            if let Some(why) = self.why_stopped() {
                return Ok(Break(Step::Done(why)));
            }
            let remaining = self.pacer.remaining();
            if Instant::now() + remaining + timeout + RECORDING > self.deadline
                || self.stop.run_until_cancelled(sleep(remaining.min(WAIT_SLICE))).await.is_none()
                || self.fetcher.run_going(None).await? != Some(self.run)
            {
                return Ok(Break(Step::Later));
            }
            if let Some(id) = task.source()
                && self.source(id).await?.is_none()
            {
                return Ok(Break(Step::Done(Outcome::SourceStopped.into())));
            }
            if self.is_paused_for(task).await? {
                return Ok(Break(Step::Done(Outcome::SitePaused.into())));
            }
            if remaining > WAIT_SLICE {
                if self.is_opted_out_now(&task.url).await? {
                    return Ok(Break(Step::Done(Outcome::OptedOut.into())));
                }
                continue;
            }
            let begun = Instant::now();
            // We may have stalled since the time and robots.txt were checked. The turn's end would cut a
            // late request off, and the next turn reads the rules again.
            if begun + timeout + RECORDING / 2 > self.deadline || self.permission_has_lapsed(task) {
                return Ok(Break(Step::Later));
            }
            let sending = self.announce(task).await?;
            while begun.elapsed() < timeout / 2 {
                let asked = Instant::now();
                if self.is_opted_out_now(&task.url).await? {
                    self.save().await?;
                    return Ok(Break(Step::Done(Outcome::OptedOut.into())));
                }
                if asked.elapsed() < OPT_OUT_AGE && begun.elapsed() < timeout / 2 {
                    self.state.sending = Some(Sending { sent_at: Some(self.db.now()), ..sending });
                    self.state.progress.requests += 1;
                    self.state.progress.awaited.take_if(|_| !task.is_robots());
                    return Ok(Continue(begun + timeout));
                }
            }
        }
    }

    /// Writes to the gate what its next holder must assume if we crash: that the request was sent,
    /// and was answered at the last moment.
    async fn announce(&self, task: &Task<P>) -> Result<Sending> {
        let policy = self.fetcher.policy_id().await?;
        let (now, timeout, wait) = (self.db.now(), self.policy.fetch.timeout, self.wait());
        let facts = Facts {
            policy,
            run: self.run,
            kind: RequestKind::of(task),
            is_refetch: task.kind() == Some(TaskKind::RefetchedPage),
            source: Facts::source_of(task),
            hops: task.hops(),
            skew: self.fetcher.skew,
            answered_at: None,
            retry_after: None,
            expires: now + self.policy.keep.requests,
        };
        let sending = Sending {
            url: task.url.clone(),
            announced_at: now,
            sent_at: None,
            status: None,
            bytes: 0,
            facts,
        };
        let times = PaceTimes { answered_at: Some(now + timeout), free_at: Some(now + timeout + wait) };
        let mut worst = SiteState { times, sending: Some(sending.clone()), ..self.state_to_store()? };
        worst.progress.requests += 1;
        self.gate.save(&worst, timeout + wait.min(LONGEST_LEASED_WAIT)).await?;
        Ok(sending)
    }

    fn headers(&self, expecting: &Expecting<'_>, validators: &Validators) -> HeaderMap {
        let bot = &self.policy.bot;
        let mut headers = HeaderMap::new();
        for (name, value) in
            [(USER_AGENT, &*bot.user_agent()), (FROM, &bot.contact), (ACCEPT, expecting.accept())]
        {
            // The policy admits no value that cannot be a header's.
            headers.extend(HeaderValue::from_str(value).map(|value| (name, value)));
        }
        validators.add_to(&mut headers);
        headers
    }

    async fn receive(
        &mut self,
        task: &Task<P>,
        response: web::WebResponse,
        expecting: &Expecting<'_>,
        deadline: Instant,
    ) -> Result<Reply> {
        let (status, headers) = (response.status(), response.headers());
        let asked_wait = web::text(headers, RETRY_AFTER)
            .filter(|_| !status.is_success())
            .and_then(|value| retry_after(value, web::text(headers, DATE), self.db.now()));
        let failed = reply::is_failure(status);
        self.state.sending.iter_mut().for_each(|sending| sending.status = Some(status.as_u16()));
        // A body may still fail, so success does not end a streak of failures just yet.
        let streak = self.state.progress.failures_in_a_row;
        self.pace_after(failed, asked_wait).await?;

        if status.is_success() && !matches!(task.purpose, Purpose::Rendering(_)) {
            let max_wait = deadline.saturating_duration_since(Instant::now()) / 4;
            self.memory = self.fetcher.memory.for_body(task, max_wait).await;
        }
        let (reply, bytes) = reply::read(&task.url, response, expecting, deadline).await;
        self.state.sending.iter_mut().for_each(|sending| sending.bytes = bytes);
        if !failed && matches!(&reply, Reply::Ended(finding) if finding.outcome.is_transient()) {
            self.state.progress.failures_in_a_row = streak;
            self.pace_after(true, asked_wait).await?;
        }
        Ok(reply)
    }

    /// Starts the wait that follows an answer or a failure. One that is longer than usual is stored at once.
    async fn pace_after(&mut self, failed: bool, asked_wait: Option<Duration>) -> Result<()> {
        let streak = if failed { self.state.progress.failures_in_a_row + 1 } else { 0 };
        self.state.progress.failures_in_a_row = streak;
        if let Some(Sending { facts, .. }) = &mut self.state.sending {
            facts.answered_at.get_or_insert(self.db.now());
            facts.retry_after = asked_wait;
        }
        let wait = self.policy.pace.backoff(self.wait(), streak, asked_wait);
        self.pacer.answered(self.db.now(), self.wait_with_jitter(wait));
        if wait > self.wait() {
            if wait > self.longest_wait() {
                self.state.progress.stopped.get_or_insert(Outcome::LongWait);
            }
            self.save().await?;
        }
        Ok(())
    }

    /// Logs the request just made, and counts it toward the breaker and the ration.
    pub(super) async fn log(&mut self, finding: &Finding) -> Result<()> {
        let status = self.state.sending.as_ref().and_then(|sending| sending.status);
        let kind = self.state.sending.as_ref().map(|sending| sending.facts.kind);
        self.write_log(finding).await?;
        let progress = &mut self.state.progress;
        let is_blocked = status == Some(403) || finding.is_challenge();
        progress.served.is_limited = finding.outcome == Outcome::RateLimited;
        match kind.filter(|kind| !kind.is_for_rules() && !is_blocked && !finding.outcome.is_transient()) {
            Some(RequestKind::Listing) => progress.served.answers.0 += 1,
            Some(_) => progress.served.answers.1 += 1,
            None => {}
        }
        if is_blocked {
            progress.blocks_in_a_row += 1;
        } else if !finding.outcome.is_transient() && finding.outcome != Outcome::Redirected {
            progress.blocks_in_a_row = 0;
        }
        if progress.blocks_in_a_row >= self.policy.pace.breaker {
            progress.stopped.get_or_insert(Outcome::BreakerOpen);
        }
        Ok(())
    }

    /// Logs a request that a crash, a stop or the deadline cut off.
    pub(super) async fn log_cut_request(&mut self) -> Result<()> {
        // Only a request of this turn can have been sent and not yet be covered by the stored wait.
        if self.state.sending.as_ref().is_some_and(|cut| cut.sent_at.is_some() && cut.status.is_none()) {
            let wait = self.wait().max(self.pacer.remaining());
            self.pacer.answered(self.db.now(), wait);
        }
        if self.write_log(&Outcome::Interrupted.into()).await?
            && let Some(task) = self.in_progress.last_mut()
        {
            task.interruptions += 1;
        }
        Ok(())
    }

    /// Says whether there was a request that the log lacked.
    pub(super) async fn write_log(&mut self, finding: &Finding) -> Result<bool> {
        let Some(sending) = &self.state.sending else { return Ok(false) };
        let new = RequestLog::new(self.db).add(self.site, sending, finding).await?;
        if new {
            let Sending { url, status, bytes, .. } = sending;
            (self.fetcher.observer)(Event::Requested { url, status: *status, bytes: *bytes, finding });
        }
        self.state.sending = None;
        Ok(new)
    }
}
