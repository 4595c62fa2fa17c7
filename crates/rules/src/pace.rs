//! How long to wait between two requests to a site.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::Site;

/// No wait is longer, whatever a site asks for: one wrong header must not shut a site out for good.
pub(crate) const LONGEST_WAIT: Duration = Duration::from_hours(24);

/// The `[pace]` section: waits and retries, which apply to each site on its own.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pace {
    /// The least time between two requests to a site.
    pub delay: Duration,
    /// Longer delays for named sites.
    pub sites: BTreeMap<Site, Duration>,
    /// The most that is added to a wait at random.
    pub jitter: Duration,
    /// The most that Crawl-delay can raise the wait to; `None` sets no limit.
    pub max_crawl_delay: Option<Duration>,
    /// Tries per address and run.
    pub attempts: u32,
    /// A longer backoff than this ends the site's run.
    pub max_backoff: Duration,
    /// This many 403s or challenges in a row end the site's run.
    pub breaker: u32,
}

impl Pace {
    /// The operator's delay for this site, before any Crawl-delay is applied.
    pub fn delay_for(&self, site: &Site) -> Duration {
        self.sites.get(site).map_or(self.delay, |&own| own.max(self.delay))
    }

    /// The wait between two requests, without jitter. Crawl-delay can only raise it.
    pub fn wait(&self, site: &Site, crawl_delay: Option<Duration>) -> Duration {
        let asked = crawl_delay.unwrap_or_default().min(self.max_crawl_delay.unwrap_or(LONGEST_WAIT));
        self.delay_for(site).max(asked).min(LONGEST_WAIT)
    }

    /// The wait doubled for each failure, or Retry-After if that is longer.
    ///
    /// It is not cut to `max_backoff`: the caller compares the two to see whether the site's run is over.
    pub fn backoff(&self, wait: Duration, failures_in_a_row: u32, retry_after: Option<Duration>) -> Duration {
        let doubled = wait.saturating_mul(2u32.saturating_pow(failures_in_a_row));
        doubled.max(retry_after.unwrap_or_default()).min(LONGEST_WAIT)
    }
}
