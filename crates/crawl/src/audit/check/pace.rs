//! Whether a request waited long enough after the one before it.

use std::collections::HashMap;
use std::time::Duration;

use jiff::Timestamp;
use mannerly_engine::{LoggedRequest, RequestKind};
use mannerly_rules::Site;
use mannerly_store::between;
use url::Url;

use super::breach::{Broken, Promise};
use super::history::{Then, robots_of};
use crate::audit::wording::spell_out;

/// Waits are kept on the monotonic clock and logged by the time of day, and the two drift a little.
const DRIFT: Duration = Duration::from_millis(5);

/// One site's requests so far.
#[derive(Default)]
pub(super) struct Pace {
    last: Option<Last>,
    /// By the origin's robots.txt.
    last_uses: HashMap<Url, Timestamp>,
}

struct Last {
    request: LoggedRequest,
    crawl_delay: Option<Duration>,
    failures_in_a_row: u32,
    backoff: Duration,
    retry_after: Duration,
}

impl Pace {
    /// From the last answer, or from the last request if the answer was lost in a crash.
    pub(super) fn wait_before(&self, request: &LoggedRequest) -> Option<Duration> {
        let last = &self.last.as_ref()?.request;
        Some(between(last.facts.answered_at.unwrap_or(last.at), request.at))
    }

    /// When the request's origin was last asked for something other than robots.txt.
    pub(super) fn last_to(&self, request: &LoggedRequest) -> Option<Timestamp> {
        self.last_uses.get(&robots_of(request)).copied()
    }

    pub(super) fn judge(&mut self, site: &Site, request: &LoggedRequest, then: &Then<'_>) -> Option<Broken> {
        let broken = self.too_soon(site, request, then);
        self.remember(site, request, then);
        broken
    }

    fn too_soon(&self, site: &Site, request: &LoggedRequest, then: &Then<'_>) -> Option<Broken> {
        let (last, waited, pace) = (self.last.as_ref()?, self.wait_before(request)?, &then.policy.pace);
        let (before, now) = (&last.request.facts, &request.facts);
        // A site's hosts share one pace, so the Crawl-delay of the host just visited applies too.
        let binds =
            before.run == now.run && before.policy == now.policy && before.kind != RequestKind::Robots;
        let wait = pace.wait(site, then.crawl_delay().max(last.crawl_delay.filter(|_| binds)));
        let due = [
            (Promise::Pace, wait, if wait > pace.delay_for(site) { "Crawl-delay" } else { "the policy" }),
            (Promise::RetryAfter, last.retry_after, "Retry-After"),
            (Promise::Backoff, last.backoff, "the backoff"),
        ];
        let (promise, due, by) = due.into_iter().max_by_key(|(_, due, _)| *due)?;
        (waited + DRIFT < due).then(|| {
            (
                promise,
                format!("sent after a wait of {}; {by} called for {}", spell_out(waited), spell_out(due)),
            )
        })
    }

    fn remember(&mut self, site: &Site, request: &LoggedRequest, then: &Then<'_>) {
        let (pace, crawl_delay) = (&then.policy.pace, then.crawl_delay());
        // A crash may forget a failure that came in the last answer.
        let failed = request.outcome.is_transient() && !request.unsettled;
        let streak = self.last.as_ref().filter(|last| goes_on(&last.request, request));
        let failures_in_a_row = if failed { streak.map_or(0, |last| last.failures_in_a_row) + 1 } else { 0 };
        let backoff = pace.backoff(pace.wait(site, crawl_delay), failures_in_a_row, None);
        self.last = Some(Last {
            request: request.clone(),
            crawl_delay,
            failures_in_a_row,
            backoff: if failed { backoff } else { Duration::ZERO },
            retry_after: pace.backoff(Duration::ZERO, 0, request.facts.retry_after),
        });
        if request.facts.kind != RequestKind::Robots && !request.unsettled {
            self.last_uses.insert(robots_of(request), request.at);
        }
    }
}

/// Failures are counted afresh in each run, and once a robots.txt or tdmrep.json has been given up on.
fn goes_on(last: &LoggedRequest, next: &LoggedRequest) -> bool {
    let (before, now) = (&last.facts, &next.facts);
    let is_same_file = !before.kind.is_for_rules() || last.url == next.url;
    before.run == now.run && before.policy == now.policy && is_same_file
}
