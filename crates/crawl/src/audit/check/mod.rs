//! Checking the request log against the policy, robots.txt and opt-outs that were in force at the time.
//!
//! The check uses only what was requested, when, and what came back. It shares the crawl's rules and none of
//! its bookkeeping, so a bug in a turn or a gate shows here.

pub(crate) mod breach;
mod history;
mod limits;
mod pace;
mod permission;
mod tdm;

use std::collections::BTreeMap;
use std::ops::{RangeBounds, RangeInclusive};
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt};
use jiff::Timestamp;
use mannerly_engine::{LoggedRequest, RequestLog};
use mannerly_rules::Site;
use mannerly_store::StoreError;

pub(super) use self::breach::{Breach, Promise};
use self::history::History;
use self::limits::Limits;
use self::pace::Pace;
use crate::forwarding::Store;

/// What one site was sent.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SiteAudit {
    /// The site that was audited.
    pub site: Site,
    /// How many were sent in the period.
    pub requests: u64,
    /// Of the bodies read, after decompression.
    pub bytes: u64,
    /// From the first request to the last.
    pub period: RangeInclusive<Timestamp>,
    /// From an answer to the next request.
    pub shortest_wait: Option<Duration>,
    /// How many requests got each status; `None` stands for no answer.
    pub statuses: BTreeMap<Option<u16>, u64>,
    /// All breaches, including those not listed.
    pub breach_count: u64,
    /// The first [`LISTED_BREACHES`](Self::LISTED_BREACHES) of them.
    pub breaches: Vec<Breach>,
}

impl SiteAudit {
    /// The most breaches listed for one site. The rest are only counted.
    pub const LISTED_BREACHES: usize = 1000;

    fn starting_with(site: Site, first: &LoggedRequest) -> Self {
        Self {
            site,
            requests: 0,
            bytes: 0,
            period: first.at..=first.at,
            shortest_wait: None,
            statuses: BTreeMap::new(),
            breach_count: 0,
            breaches: Vec::new(),
        }
    }

    fn add(&mut self, request: &LoggedRequest, wait: Option<Duration>, breaches: Vec<Breach>) {
        self.requests += 1;
        self.bytes += request.bytes;
        self.period = *self.period.start()..=request.at;
        self.shortest_wait = self.shortest_wait.into_iter().chain(wait).min();
        *self.statuses.entry(request.status).or_default() += 1;
        self.breach_count += breaches.len() as u64;
        self.breaches.extend(breaches);
        self.breaches.truncate(Self::LISTED_BREACHES);
    }
}

/// Audits the requests sent to `site`, or else to every site, in `period`. A site with none is left out.
pub async fn audit(
    store: &Store,
    site: Option<&Site>,
    period: impl RangeBounds<Timestamp>,
) -> Result<Vec<SiteAudit>, StoreError> {
    let mut log = site
        .map_or_else(|| RequestLog::new(store).all().boxed(), |site| RequestLog::new(store).to_site(site));
    let (mut audits, mut history) = (Vec::<SiteAudit>::new(), History::new(store));
    let (mut current, mut pace, mut limits) = (None, Pace::default(), Limits::default());
    while let Some(request) = log.try_next().await? {
        let site = Site::of(&request.url);
        if current.as_ref() != Some(&site) {
            (current, pace, limits) = (Some(site.clone()), Pace::default(), Limits::default());
            history.forget_site();
        }
        // Requests before the period are judged too, since later ones are measured from them.
        let wait = pace.wait_before(&request);
        let broken = match history.of(&request).await? {
            Some(then) => {
                [permission::judge(&request, &then, pace.last_to(&request)), limits.judge(&request, &then)]
                    .into_iter()
                    .flatten()
                    .chain(tdm::judge(&request, &then))
                    .chain(pace.judge(&site, &request, &then))
                    .collect()
            }
            None => vec![(Promise::Policy, "the policy that it was sent under is not on record".to_owned())],
        };
        if !period.contains(&request.at) {
            continue;
        }
        let mut audit = audits
            .pop_if(|last| last.site == site)
            .unwrap_or_else(|| SiteAudit::starting_with(site, &request));
        let breach = |(promise, detail)| Breach { at: request.at, url: request.url.clone(), promise, detail };
        audit.add(&request, wait, broken.into_iter().map(breach).collect());
        audits.push(audit);
    }
    Ok(audits)
}
