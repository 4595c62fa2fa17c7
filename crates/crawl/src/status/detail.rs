//! One site in full.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt};
use jiff::Timestamp;
use mannerly_engine::{
    Agenda, Example, Finding, LoggedRequest, OptOuts, Outcome, Reports, RequestLog, RobotsAnswer,
    RobotsCopies, Runs, SiteState, Source, Sources, at_origin,
};
use mannerly_rules::{Policy, Robots, Site};
use mannerly_store::{DAY, Result};
use url::Url;

use super::context::StatusContext;
use super::facts::Facts;
use super::site::SiteStatus;
use super::warning::Warning;
use crate::forwarding::Store;

const REQUESTS: usize = 20;
const ORIGINS: usize = 5;

/// A stretch of the log with more requests than this is not read to its end.
const MAX_WINDOW_REQUESTS: usize = 1000;

/// A site's status, with the sources, rules and requests behind it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SiteDetail {
    /// The site's row in the overall status.
    pub status: SiteStatus,
    /// Those about this site alone.
    pub warnings: Vec<Warning>,
    /// Those registered on this site, in any state.
    pub sources: Vec<Source>,
    /// One address for each outcome of its latest run.
    pub examples: BTreeMap<Outcome, Example>,
    /// The wait between requests that its robots.txt asks for.
    pub crawl_delay: Option<Duration>,
    /// No request will be made before then.
    pub held_until: Option<Timestamp>,
    /// The stored robots.txt of the site's origins.
    pub robots: Vec<RobotsReading>,
    /// The latest few, newest first.
    pub requests: Vec<LoggedRequest>,
}

/// The last attempt to read one origin's robots.txt.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RobotsReading {
    /// The address of the file.
    pub url: Url,
    /// When it was read.
    pub at: Timestamp,
    /// The parsed file, or why there is none.
    pub rules: std::result::Result<Arc<Robots>, Finding>,
}

impl SiteDetail {
    /// Reads the store, and makes no request.
    pub async fn read(store: &Store, policy: &Policy, site: &Site) -> Result<Self> {
        let (control, sources, record, state, token, opt_outs) = tokio::try_join!(
            Runs::new(store).control(),
            Sources::new(store).of(site),
            Reports::new(store).site_record(site),
            SiteState::read(store, site),
            Agenda::new(store).wake_token(site),
            OptOuts::new(store).all()
        )?;
        let (now, has_work) = (store.now(), token.is_some());
        // Only a site that kept nothing of its own is judged by where its sources lead.
        let has_kept = record.as_ref().is_some_and(|record| record.kept() > 0);
        let others = if has_kept { Vec::new() } else { Reports::new(store).site_records().await? };
        let leads_to = others.iter().filter(|other| other.referrer(site).is_some()).collect();
        let mut facts =
            Facts { record, has_work, sources: sources.iter().collect(), leads_to, ..Facts::default() };
        let workloads = sources.iter().filter(|source| source.is_crawled()).flat_map(|it| &it.workloads);
        workloads.filter(|workload| workload.site == *site).for_each(|it| facts.add_pages(it.pages));
        let held_until =
            state.as_ref().and_then(|state| state.times.free_at).filter(|at| !has_work && *at > now);
        if let Some(state) = state {
            facts.add_gate(site, state, now);
        }
        let (examples, requests) = match &facts.record {
            Some(record) => tokio::try_join!(
                Reports::new(store).site_examples(site, record.run),
                latest_requests(store, site, record.at)
            )?,
            None => Default::default(),
        };
        let known = sources.iter().map(|source| &source.url).chain(requests.iter().map(|it| &it.url));
        let origins = known.map(|url| at_origin(url, "/robots.txt")).collect();
        let robots = read_robots(store, origins, &policy.bot.name).await?;
        let crawl_delay = facts.crawl_delay();
        let context =
            StatusContext { store, policy: Some(policy), control: &control, opt_outs: &opt_outs, now };
        let (status, warnings) = facts.judge(site, &context).await?;
        Ok(Self { status, warnings, sources, examples, crawl_delay, held_until, robots, requests })
    }
}

async fn read_robots(store: &Store, addresses: BTreeSet<Url>, agent: &str) -> Result<Vec<RobotsReading>> {
    let mut readings = Vec::new();
    for url in addresses.into_iter().take(ORIGINS) {
        let Some(copy) = RobotsCopies::new(store).newest(&url, agent).await? else { continue };
        let rules = match copy.answer {
            RobotsAnswer::Rules(rules) => Ok(rules),
            RobotsAnswer::Unreachable(finding) => Err(finding),
            RobotsAnswer::Pending => continue,
        };
        readings.push(RobotsReading { url, at: copy.at, rules });
    }
    Ok(readings)
}

/// The log reads only forwards, so this steps back from `latest` in ever longer windows.
async fn latest_requests(store: &Store, site: &Site, latest: Timestamp) -> Result<Vec<LoggedRequest>> {
    let (mut found, mut until, mut length) = (Vec::new(), latest, Duration::from_secs(30));
    while found.len() < REQUESTS && length < 60 * DAY {
        let window = RequestLog::new(store).between(site, until - length, until).take(MAX_WINDOW_REQUESTS);
        let window: Vec<LoggedRequest> = window.try_collect().await?;
        if window.len() == MAX_WINDOW_REQUESTS {
            break;
        }
        found.extend(window.into_iter().rev());
        (until, length) = (until - length, length * 3);
    }
    found.truncate(REQUESTS);
    Ok(found)
}
