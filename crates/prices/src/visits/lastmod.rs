//! Whether a shop's `lastmod` says anything about its prices. Each plan notes a sample of the pages that it
//! chose, and the next sees what their visits found, so no visit writes anything for it.

use std::collections::HashSet;

use jiff::Timestamp;
use mannerly_engine::{RunId, Source};
use mannerly_rules::Site;
use mannerly_store::{DAY, Database, Key, Record, Result};
use serde::{Deserialize, Serialize};

use super::keys;
use super::standing::PageSummary;

const KEPT_DAYS: u32 = 90;

/// How many pages of each kind are sampled in a run.
const SAMPLE: usize = 40;

/// How much of the evidence is left after each run, so that a shop can earn trust back.
const FADING: f32 = 0.9;

/// `lastmod` is trusted until this many visits speak against it.
const LEAST_VISITS: f32 = 20.0;

/// Whether the page may have changed since it was last read. A time far ahead of `now` says nothing.
pub(crate) fn has_moved(modified: Timestamp, page: &PageSummary, now: Timestamp) -> bool {
    // A date alone comes as midnight, and may mean any time of that day.
    let is_date = modified.as_second() % 86_400 == 0;
    modified < now + 2 * DAY && page.answered_at < if is_date { modified + DAY } else { modified }
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
struct Evidence {
    visits: f32,
    changes: f32,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Group {
    evidence: Evidence,
    /// Chosen in the trial's run, by the first quarter of their fingerprints.
    sample: Vec<u32>,
}

/// Visits to pages whose `lastmod` had moved, against visits to the others.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct LastmodTrial {
    run: RunId,
    at: Timestamp,
    moved: Group,
    others: Group,
}

impl Record for LastmodTrial {
    fn expires(&self) -> Option<Timestamp> {
        Some(self.at + KEPT_DAYS * DAY)
    }
}

fn key(source: &Source) -> Key {
    keys::lastmod_trials(&source.site).key(source.id.as_str())
}

fn short(page: u64) -> u32 {
    (page >> 32) as u32
}

impl LastmodTrial {
    pub(crate) async fn load(db: &Database, source: &Source, run: RunId) -> Result<Self> {
        let fresh = || Self { run, at: db.now(), moved: Group::default(), others: Group::default() };
        Ok(db.get(&key(source)).await?.unwrap_or_else(fresh))
    }

    pub(crate) async fn remove_all(db: &Database, site: &Site) -> Result<()> {
        db.delete_all(&keys::lastmod_trials(site), "").await
    }

    /// Takes in what the last sample's visits found, and starts the sample of `run`.
    pub(crate) fn learn<'a>(
        &mut self,
        run: RunId,
        pages: impl Iterator<Item = (&'a u64, &'a PageSummary)> + Clone,
    ) {
        for group in [&mut self.moved, &mut self.others] {
            let sample: HashSet<u32> = group.sample.drain(..).collect();
            // A plan that is made again after a crash has counted them already.
            if self.run == run {
                continue;
            }
            let Evidence { visits, changes } = &mut group.evidence;
            (*visits, *changes) = (*visits * FADING, *changes * FADING);
            let sampled = pages.clone().filter(|(page, _)| sample.contains(&short(**page)));
            for (_, changed) in sampled.filter_map(|(_, page)| page.verdict).filter(|(of, _)| *of == self.run)
            {
                *visits += 1.0;
                *changes += f32::from(changed);
            }
        }
        self.run = run;
    }

    /// It is trusted while a moved `lastmod` at least doubles the chance that a visit finds a change.
    pub(crate) fn is_trusted(&self) -> bool {
        let (moved, others) = (self.moved.evidence, self.others.evidence);
        let chance_otherwise = (others.changes + 0.5) / (others.visits + 1.0);
        moved.visits < LEAST_VISITS || moved.changes > moved.visits * (2.0 * chance_otherwise).min(0.5)
    }

    pub(crate) fn sample(&mut self, page: u64, has_moved: bool) {
        let group = if has_moved { &mut self.moved } else { &mut self.others };
        if group.sample.len() < SAMPLE {
            group.sample.push(short(page));
        }
    }

    /// A shop whose `lastmod` is missing or stands still costs no write.
    pub(crate) async fn store(mut self, db: &Database, source: &Source) -> Result<()> {
        if self.moved.sample.is_empty() && self.moved.evidence.visits < LEAST_VISITS / 2.0 {
            return Ok(());
        }
        self.at = db.now();
        db.put(key(source), &self).await
    }
}
