//! An event's name.

use std::fmt;
use std::str::FromStr;

use mannerly_store::Fingerprint;
use serde::{Deserialize, Serialize};

use crate::articles::id::ArticleId;
use crate::articles::record::ArticleRecord;
use crate::stories::review::ReviewStanding;

/// Set in the id of an event that an editor has split from another.
const SPLIT_OFF: u64 = 1;

/// The same for every account of one event: 16 hexadecimal digits.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct EventId(pub(super) u64);

/// The text is not 16 lower-case hexadecimal digits.
#[derive(Debug, thiserror::Error)]
#[error("an event's id is 16 characters from 0-9 and a-f")]
pub struct EventIdError;

impl EventId {
    /// Not the article's own id, since the event may outlive its takedown.
    pub(super) fn founded_by(article: &ArticleId) -> Self {
        Self(Fingerprint::of(&format!("event {article}")).first_half() & !SPLIT_OFF)
    }

    /// The same at each try, so that a split which was cut short can be repeated.
    pub(super) fn split_for(&self, article: &ArticleId) -> Self {
        Self(Fingerprint::of(&format!("split {self} {article}")).first_half() | SPLIT_OFF)
    }

    /// Such an event may gain articles, but only an editor joins it with another.
    pub(super) fn is_split_off(&self) -> bool {
        self.0 & SPLIT_OFF != 0
    }
}

impl ArticleRecord {
    /// Like [`Self::event`], but an article that got its verdict without being grouped, as in an older release,
    /// is in an event of its own with its copies.
    pub fn event_or_own(&self) -> Option<EventId> {
        self.event().cloned().or(match self.standing()? {
            ReviewStanding::Waiting => None,
            ReviewStanding::DuplicateOf(original) => Some(EventId::founded_by(original)),
            _ => Some(EventId::founded_by(&self.id)),
        })
    }
}

impl fmt::Display for EventId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{:016x}", self.0))
    }
}

impl FromStr for EventId {
    type Err = EventIdError;

    fn from_str(text: &str) -> Result<Self, EventIdError> {
        u64::from_str_radix(text, 16).ok().map(Self).filter(|id| id.to_string() == text).ok_or(EventIdError)
    }
}

impl TryFrom<String> for EventId {
    type Error = EventIdError;

    fn try_from(text: String) -> Result<Self, EventIdError> {
        text.parse()
    }
}

impl From<EventId> for String {
    fn from(id: EventId) -> Self {
        id.to_string()
    }
}
