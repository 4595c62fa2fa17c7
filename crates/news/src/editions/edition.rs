//! What is stored of an edition.

use jiff::Timestamp;
use mannerly_store::{Key, Record};
use serde::{Deserialize, Serialize};

use super::keys;
use crate::articles::id::ArticleId;

pub(super) const EVENTS_TO_A_SHEET: usize = 100;

/// One run's edition, without its events.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Edition {
    /// Its run's.
    pub number: u64,
    /// When its run started. Freshness is counted from then.
    pub run_started_at: Timestamp,
    /// When it was first made.
    pub published_at: Timestamp,
    /// When it was last made again, after an editor's work or late summaries.
    pub revised_at: Timestamp,
    /// How many events it had then.
    pub events: usize,
    /// How many articles still waited for a summary then.
    pub waiting: usize,
    /// With the events whose stories were out of the app, and may come back.
    pub(super) entries: usize,
    /// Its stories are those added after the change numbered `after`, through `through`.
    pub(super) after: u64,
    pub(super) through: u64,
    /// Names its sheets. Each making has its own, so that a reader never mixes two.
    pub(super) build: u64,
    pub(super) expires: Timestamp,
}

impl Record for Edition {
    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

/// The last change that has been in an edition. It outlasts them, so that no story is published twice.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Reach(pub(super) u64);

impl Record for Reach {}

/// Later editions come first.
pub(super) fn key(number: u64) -> Key {
    keys::editions().key(format!("{:020}", u64::MAX - number))
}

pub(super) fn sheet_key(build: u64, sheet: usize) -> Key {
    keys::sheets(build).key(format!("{sheet:06}"))
}

/// Why an event stands where it does.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rank {
    /// How many publications covered it.
    pub outlets: usize,
    /// How old its newest story was when the run started.
    pub hours_old: f64,
    /// The highest among the sources of its stories and their copies.
    pub weight: f64,
}

impl Rank {
    const HALF_LIFE_HOURS: f64 = 24.0;

    /// 1 for one outlet, and 1 more for each doubling.
    pub fn coverage(&self) -> f64 {
        1.0 + (self.outlets.max(1) as f64).log2()
    }

    /// 1 for what is new, and half as much for each day.
    pub fn freshness(&self) -> f64 {
        0.5_f64.powf(self.hours_old / Self::HALF_LIFE_HOURS)
    }

    /// Events are in the order of this, highest first.
    pub fn score(&self) -> f64 {
        self.coverage() * self.freshness() * self.weight
    }

    /// The score and its parts, for a person.
    pub fn explanation(&self) -> String {
        let outlets = if self.outlets == 1 { "outlet" } else { "outlets" };
        format!(
            "{:.2} for {} {outlets} × {:.2} for an age of {:.1} h × {} for its source = {:.2}",
            self.coverage(),
            self.outlets,
            self.freshness(),
            self.hours_old,
            self.weight,
            self.score()
        )
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    /// The edition's stories of the event, best first. The next stands in for one that has gone.
    pub(super) stories: Vec<ArticleId>,
    /// An account from each outlet, whether or not it is a story.
    pub(super) accounts: Vec<ArticleId>,
    pub(super) rank: Rank,
    pub(super) is_continued: bool,
    /// Whether any of `stories` was in the app.
    #[serde(skip)]
    pub(super) is_served: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Sheet {
    pub(super) entries: Vec<Entry>,
    pub(super) expires: Timestamp,
}

impl Record for Sheet {
    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}
