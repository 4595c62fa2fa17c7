//! When the bot next tries an address.

use std::fmt;

use jiff::Timestamp;
use mannerly_engine::{Control, SiteState};
use mannerly_rules::{Policy, Site};

/// What decides when a site is next asked for anything.
#[derive(Clone, Copy)]
pub(crate) struct RetrySchedule<'a> {
    pub(crate) policy: Option<&'a Policy>,
    pub(crate) control: &'a Control,
    pub(crate) now: Timestamp,
    /// The site has work left in the run that is going.
    pub(crate) has_work: bool,
    /// The gate lets no request through before then.
    pub(crate) free_at: Option<Timestamp>,
}

/// Its text continues the sentence "It is tried again".
pub(crate) struct NextTry {
    /// The start of the scheduled run that makes it, or the end of a hold within that run.
    pub(crate) at: Option<Timestamp>,
    words: String,
}

impl RetrySchedule<'_> {
    pub(crate) fn with_gate(self, gate: Option<&SiteState>) -> Self {
        // With a request in flight, the gate's time is only a worst case.
        let free_at = gate.filter(|gate| gate.sending.is_none()).and_then(|gate| gate.times.free_at);
        Self { free_at, ..self }
    }

    /// For an address on `site`. `rest` is the end of the address's own cooldown, if it has one.
    pub(crate) fn next_try(&self, site: &Site, rest: Option<Timestamp>) -> NextTry {
        self.next_try_after(site, rest, "its rest ends")
    }

    /// For an address that waits until `rest`, when `event` happens.
    pub(crate) fn next_try_after(&self, site: &Site, rest: Option<Timestamp>, event: &str) -> NextTry {
        // A run waits out a hold that ends this soon.
        let patience = self.policy.map(|policy| policy.pace.max_backoff.max(policy.pace.delay_for(site)));
        let patience = patience.unwrap_or_default();
        let hold = self.free_at.filter(|free_at| *free_at > self.now + patience);
        let rest = rest.filter(|rest| *rest > self.now);
        let (from, wait) = match (rest, hold) {
            (Some(rest), _) if Some(rest) > hold => (rest, format!("after {event} at {}, ", clock(rest))),
            (_, Some(hold)) => (hold - patience, format!("after the site's hold ends at {}, ", clock(hold))),
            _ => (self.now, String::new()),
        };
        let start =
            self.policy.and_then(|policy| policy.schedule.next(from)).filter(|_| !self.control.paused);
        let run = match (wait.is_empty(), self.has_work) {
            (false, _) => "in the first run from then",
            (true, true) => "in the run that is going or in the next",
            (true, false) => "in the next run",
        };
        let when = match start {
            _ if self.control.paused => ", once crawling is resumed".to_owned(),
            // Nothing has ever started a run here on schedule.
            Some(start) if self.control.schedule.is_none() => {
                format!(" (scheduled for {}, if `mannerly serve` is running)", clock(start))
            }
            Some(start) => format!(" (scheduled for {})", clock(start)),
            None if self.policy.is_some() => " (none is scheduled; `mannerly crawl` starts one)".to_owned(),
            None => String::new(),
        };
        NextTry {
            at: start.map(|start| start.max(hold.unwrap_or(start))),
            words: format!("{wait}{run}{when}"),
        }
    }
}

impl fmt::Display for NextTry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.words)
    }
}

fn clock(time: Timestamp) -> impl fmt::Display {
    time.strftime("%Y-%m-%d %H:%M UTC")
}
