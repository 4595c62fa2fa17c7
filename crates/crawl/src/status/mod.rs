//! How the crawl is doing: the runs, each site's health, and what needs a person.

mod advice;
mod clock;
mod context;
mod detail;
mod facts;
pub(crate) mod retry;
mod site;
mod size;
mod trouble;
mod verdict;
mod warning;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use mannerly_engine::{Agenda, Claims, OptOuts, Outcome, Reports, Run, Runs, SiteState, Source, Sources};
use mannerly_news::Stories;
use mannerly_rules::{Policy, Site};
use mannerly_store::{Migration, Migrations, StoreError};
use serde::Serialize;

pub use self::clock::ClockTrouble;
use self::context::StatusContext;
pub use self::detail::{RobotsReading, SiteDetail};
use self::facts::Facts;
pub use self::site::{Health, SiteStatus};
pub use self::size::{SiteSize, site_sizes};
pub use self::warning::{Concern, Warning};
use crate::forwarding::Store;
use crate::webhooks::EndpointStatus;
pub(crate) use mannerly_engine::SiteRecord;
pub use mannerly_engine::Tally;

/// For how many sites the gate is read, besides those that are held. The others are shown as of their last turn.
const MAX_GATES: usize = 300;
const READS_AT_ONCE: usize = 32;

/// From this many pages, a shop's gate is read before those of the sites that are being crawled.
const BIG_SHOP_PAGES: u64 = 100;

/// Held summaries are counted up to here.
const MAX_HELD: usize = 100;

/// A snapshot of the whole crawl, as `mannerly status` shows it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Status {
    /// When it was taken.
    pub at: Timestamp,
    /// The operator has stopped all crawling.
    pub paused: bool,
    /// The run that is going, or else the last one.
    pub run: Option<RunStatus>,
    /// The one before `run`, for the 30 days that its totals are kept.
    pub previous_run: Option<RunStatus>,
    /// The next start in the policy's schedule, if there is one.
    pub next_run_at: Option<Timestamp>,
    /// The indexes that are being rebuilt after an upgrade. Everything works meanwhile.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub migrations: Vec<Migration>,
    /// How each of the policy's webhooks is doing.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub webhooks: Vec<EndpointStatus>,
    /// What needs the operator's attention.
    pub warnings: Vec<Warning>,
    /// The worst off first.
    pub sites: Vec<SiteStatus>,
}

/// How far one run has come.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct RunStatus {
    /// Each run's is higher than the last one's.
    pub number: u64,
    /// When the run began.
    pub started_at: Timestamp,
    /// `None` while it is going, and for one that the next run cut short.
    pub finished_at: Option<Timestamp>,
    /// How many sites have finished their part.
    pub sites_done: u64,
    /// How many sites still have work.
    pub sites_left: u64,
    /// The outcomes so far, summed over its sites.
    #[serde(flatten)]
    pub tally: Tally,
}

impl RunStatus {
    fn new(run: &Run, sites_done: u64, sites_left: u64, tally: Tally) -> Self {
        let Run { number, started_at, finished_at, .. } = *run;
        Self { number, started_at, finished_at, sites_done, sites_left, tally }
    }
}

impl Status {
    /// Without a policy, nothing is said of the schedule, of a shop's size or of webhooks.
    pub async fn read(store: &Store, policy: Option<&Policy>) -> Result<Self, StoreError> {
        let (control, sources, records, agenda, opt_outs) = tokio::try_join!(
            Runs::new(store).control(),
            Sources::new(store).all(),
            Reports::new(store).site_records(),
            Agenda::new(store).sites(),
            OptOuts::new(store).all()
        )?;
        let (now, latest) = (store.now(), control.run_id());
        let context = StatusContext { store, policy, control: &control, opt_outs: &opt_outs, now };
        let mut facts = gather(&sources, &records, &agenda, &context);
        read_gates(store, &agenda, &mut facts).await?;

        let (mut tally, mut sites_done) = (Tally::default(), 0);
        for facts in facts.values() {
            if let Some(record) = facts.record.as_ref().filter(|record| Some(record.run) == latest) {
                tally.add(&record.tally);
                sites_done += u64::from(!facts.has_work);
            }
        }
        let previous_run = match control.previous_run.as_ref().filter(|run| Reports::new(store).keeps(run)) {
            Some(run) => {
                let report = Reports::new(store).of_run(run).await?;
                Some(RunStatus::new(run, report.sites, 0, report.into()))
            }
            None => None,
        };

        let keep = policy.map(|policy| policy.keep.unshown);
        let held = Stories::new(store).held(MAX_HELD, None, keep).await?.records.len();
        let mut warnings =
            warning::general(&control, Claims::new(store).waiting().await?.len(), held, MAX_HELD);
        warnings.extend(clock::warning(&control, store.stamp()));
        warnings.extend(policy.and_then(|policy| warning::overdue(&control, policy, now)));
        warnings.extend(Stories::new(store).summary_trouble(policy).await?.map(warning::summaries_failing));
        let webhooks = match policy {
            Some(policy) => EndpointStatus::read_all(store, policy).await?,
            None => Vec::new(),
        };
        warnings.extend(webhooks.iter().filter_map(|endpoint| warning::webhook_failing(endpoint, now)));
        let mut sites = Vec::new();
        let with_sources: HashSet<&Site> = sources.iter().map(|source| &source.site).collect();
        for (site, facts) in facts {
            let (status, concerns) = facts.judge(&site, &context).await?;
            if concerns.is_empty() || !facts.is_removed(&with_sources) {
                sites.push(status);
                warnings.extend(concerns);
            }
        }
        warnings.extend(store.damage().summary().as_deref().map(warning::store_damaged));
        sites.sort_by_key(|site| site.health);
        warnings.sort_by_key(|warning| warning.concern);
        Ok(Self {
            at: now,
            paused: control.paused,
            run: control.run.as_ref().map(|run| RunStatus::new(run, sites_done, agenda.len() as u64, tally)),
            previous_run,
            next_run_at: policy.and_then(|policy| policy.schedule.next(now)),
            migrations: Migrations::new(store).under_way().await?,
            webhooks,
            warnings,
            sites,
        })
    }
}

/// The sites to be shown: those with a source, with a part in the latest run, or that a source is judged by.
fn gather<'a>(
    sources: &'a [Source],
    records: &'a [SiteRecord],
    agenda: &[Site],
    context: &StatusContext,
) -> BTreeMap<Site, Facts<'a>> {
    let mut facts: BTreeMap<Site, Facts> = BTreeMap::new();
    for source in sources {
        facts.entry(source.site.clone()).or_default().sources.push(source);
        for workload in source.workloads.iter().filter(|_| source.is_crawled()) {
            facts.entry(workload.site.clone()).or_default().add_pages(workload.pages);
        }
    }
    for site in agenda {
        facts.entry(site.clone()).or_default().has_work = true;
    }
    for record in records {
        if Some(record.run) == context.control.run_id() || facts.contains_key(&record.site) {
            facts.entry(record.site.clone()).or_default().record = Some(record.clone());
        }
        for referrer in &record.referrers {
            facts.entry(referrer.site.clone()).and_modify(|facts| facts.leads_to.push(record));
        }
    }
    let referrals = facts.iter().flat_map(|(site, facts)| facts.referrals(site, context));
    let led_to: HashSet<&Site> = referrals.map(|referral| referral.site).collect();
    for record in records.iter().filter(|record| led_to.contains(&record.site)) {
        facts.entry(record.site.clone()).or_default().record.get_or_insert_with(|| record.clone());
    }
    facts
}

/// A report is filed when a turn ends, which may be minutes away. A gate is written with every request.
async fn read_gates(
    store: &Store,
    agenda: &[Site],
    facts: &mut BTreeMap<Site, Facts<'_>>,
) -> Result<(), StoreError> {
    let mut shops: Vec<_> =
        facts.iter().filter_map(|(site, facts)| Some((Reverse(facts.pages?), site))).collect();
    shops.sort();
    let big = shops.partition_point(|(Reverse(pages), _)| *pages >= BIG_SHOP_PAGES);
    let shops = || shops.iter().map(|(_, site)| *site);
    let mut seen = HashSet::new();
    let wanted = shops().take(big).chain(agenda).chain(shops()).filter(|site| seen.insert(*site));
    // Only its gate says when a site that is held is tried again.
    let is_held =
        |facts: &Facts| facts.record.as_ref().is_some_and(|it| it.stopped == Some(Outcome::LongWait));
    let held = facts.iter().filter(|(_, facts)| is_held(facts)).map(|(site, _)| site);
    let wanted: HashSet<Site> = wanted.take(MAX_GATES).chain(held).cloned().collect();
    let read = |site: Site| async move { SiteState::read(store, &site).await.map(|state| (site, state)) };
    let states: HashMap<_, _> = stream::iter(wanted).map(read).buffered(READS_AT_ONCE).try_collect().await?;
    for (site, state) in states {
        if let Some((facts, state)) = facts.get_mut(&site).zip(state) {
            facts.add_gate(&site, state, store.now());
        }
    }
    Ok(())
}
