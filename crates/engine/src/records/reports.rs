//! What each run kept, skipped and failed at.

use std::collections::BTreeMap;

use futures_util::TryStreamExt;
use jiff::Timestamp;
use mannerly_rules::Site;
use mannerly_store::{DAY, Record, Result, handle};
use serde::{Deserialize, Serialize};
use url::Url;

use super::gate::Progress;
use super::runs::{Run, RunId};
use super::site_record::SiteRecord;
use crate::keys;
use crate::outcome::Outcome;

const KEPT_DAYS: u32 = 30;

/// One of the addresses that had an outcome.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Example {
    /// The last address, after redirects.
    pub url: Url,
    /// As in its [`Finding`](crate::Finding).
    pub detail: Option<String>,
    /// Not stored, so known only during the turn that made the example.
    #[serde(skip)]
    pub(crate) role: Role,
}

/// How an address counts towards its site's health. Reports prefer a later variant as their example.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Role {
    /// A feed, home page or sitemap. Its trouble counts against its source.
    #[default]
    Listing,
    /// A listed page that was kept, or may be tried again.
    Page,
    /// A page that was not kept, and is never requested again.
    FinalPage,
}

/// A run's totals, as of each site's last finished turn.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// How many sites have had a turn.
    pub sites: u64,
    /// Every request sent, with retries, redirects and robots.txt.
    pub requests: u64,
    /// How many addresses ended each way. Retries and redirects are not counted apart.
    pub outcomes: BTreeMap<Outcome, u64>,
    /// One address for each outcome.
    pub examples: BTreeMap<Outcome, Example>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SiteReport {
    at: Timestamp,
    report: Report,
}

impl Record for SiteReport {
    fn expires(&self) -> Option<Timestamp> {
        Some(self.at + KEPT_DAYS * DAY)
    }
}

impl Record for SiteRecord {
    fn expires(&self) -> Option<Timestamp> {
        Some(self.at + 365 * DAY)
    }
}

handle! {
    /// The totals of each run and each site.
    Reports
}

impl Reports<'_> {
    /// Whether the run is young enough for all of its totals to be stored.
    pub fn keeps(self, run: &Run) -> bool {
        run.id.began_after(self.db.now() - KEPT_DAYS * DAY)
    }

    pub async fn of_run(self, run: &Run) -> Result<Report> {
        let add = |mut total: Report, SiteReport { report, .. }| {
            total.sites += report.sites;
            total.requests += report.requests;
            for (outcome, count) in report.outcomes {
                *total.outcomes.entry(outcome).or_default() += count;
            }
            for (outcome, example) in report.examples {
                total.examples.entry(outcome).or_insert(example);
            }
            std::future::ready(Ok(total))
        };
        self.db.all(&keys::report(run.id), "").try_fold(Report::default(), add).await
    }

    pub(crate) async fn store(
        self,
        site: &Site,
        progress: &Progress,
        examples: &BTreeMap<Outcome, Example>,
    ) -> Result<()> {
        let Some(run) = progress.run else { return Ok(()) };
        let store = |earlier: Option<SiteReport>| {
            let mut examples = examples.clone();
            examples.extend(earlier.into_iter().flat_map(|earlier| earlier.report.examples));
            let report =
                Report { sites: 1, requests: progress.requests, outcomes: progress.tally.clone(), examples };
            Some(SiteReport { at: self.db.now(), report })
        };
        self.db.update(&keys::report(run).key(site.as_str()), store).await?;
        let note = |old: Option<SiteRecord>| {
            SiteRecord::updated(old.as_ref(), site, progress, examples, self.db.now())
        };
        self.db.update(&keys::site_records().key(site.as_str()), note).await.map(drop)
    }

    /// The latest run of every site that has had a turn lately.
    pub async fn site_records(self) -> Result<Vec<SiteRecord>> {
        self.db.all(&keys::site_records(), "").try_collect().await
    }

    pub async fn site_record(self, site: &Site) -> Result<Option<SiteRecord>> {
        self.db.get(&keys::site_records().key(site.as_str())).await
    }

    pub async fn site_examples(self, site: &Site, run: RunId) -> Result<BTreeMap<Outcome, Example>> {
        let stored = self.db.get::<SiteReport>(&keys::report(run).key(site.as_str())).await?;
        Ok(stored.map(|stored| stored.report.examples).unwrap_or_default())
    }
}
