//! The numbered lists that endpoints follow.

use mannerly_news::{Removals, StoryChanges};
use mannerly_prices::Catalog;
use mannerly_rules::{Endpoint, EventType};
use mannerly_store::{Cursor, Database, NumberedList, Result};
use serde::{Deserialize, Serialize};

use super::notices::{Notices, Topic};

/// Of two entries with the same time, that of the earlier list is sent first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum List {
    PriceChanges,
    StoryChanges,
    Removals,
    Editions,
    Reviews,
    Warnings,
}

/// Calls a method of [`NumberedList`] on the handle that keeps the list.
macro_rules! forward {
    ($list:expr, $db:expr, $method:ident($($argument:expr)?)) => {
        match $list {
            List::PriceChanges => NumberedList::$method(&Catalog::new($db), $($argument)?).await,
            List::StoryChanges => NumberedList::$method(&StoryChanges::new($db), $($argument)?).await,
            List::Removals => NumberedList::$method(&Removals::new($db), $($argument)?).await,
            List::Editions => Notices::new($db, Topic::Editions).$method($($argument)?).await,
            List::Reviews => Notices::new($db, Topic::Reviews).$method($($argument)?).await,
            List::Warnings => Notices::new($db, Topic::Warnings).$method($($argument)?).await,
        }
    };
}

impl List {
    const ALL: [Self; 6] = [
        Self::PriceChanges,
        Self::StoryChanges,
        Self::Removals,
        Self::Editions,
        Self::Reviews,
        Self::Warnings,
    ];

    pub(super) fn followed_by(endpoint: &Endpoint) -> Vec<Self> {
        Self::ALL.into_iter().filter(|list| !list.events_for(endpoint).is_empty()).collect()
    }

    /// Those of the list's events that the endpoint wants.
    pub(super) fn events_for(self, endpoint: &Endpoint) -> Vec<EventType> {
        let all: &[EventType] = match self {
            Self::PriceChanges => &[EventType::PricesChanged],
            Self::StoryChanges => &[EventType::StoriesChanged],
            Self::Removals => &[EventType::StoriesRemoved],
            Self::Editions => &[EventType::EditionPublished],
            Self::Reviews => &[EventType::ReviewRequested],
            Self::Warnings => &[EventType::WarningStarted, EventType::WarningEnded],
        };
        all.iter().copied().filter(|event| endpoint.events.contains(event)).collect()
    }

    pub(super) async fn start(self, db: &Database) -> Result<Cursor> {
        forward!(self, db, start())
    }

    pub(super) async fn end(self, db: &Database) -> Result<Cursor> {
        forward!(self, db, end())
    }

    pub(super) async fn cursor_at(self, db: &Database, number: u64) -> Result<Cursor> {
        forward!(self, db, cursor_at(number))
    }

    pub(super) async fn continues(self, db: &Database, cursor: &Cursor) -> Result<bool> {
        forward!(self, db, continues(cursor))
    }
}
