//! Whether an article is older than its source allows.

use std::time::Duration;

use jiff::Timestamp;
use mannerly_engine::{Finding, Outcome, Source};
use mannerly_extract::Published;
use mannerly_store::{DAY, between};

/// A date with no time of day is stored as midnight, and may mean any time of that day.
pub(crate) fn last_moment(published: Published) -> Timestamp {
    let (start, is_a_day) = (published.timestamp(), published.to_string().contains("T00:00:00"));
    if is_a_day { start.checked_add(DAY).unwrap_or(start) } else { start }
}

pub(crate) fn is_too_old(date: Timestamp, max_age: Option<Duration>, now: Timestamp) -> bool {
    max_age.is_some_and(|max_age| date < now && between(date, now) > max_age)
}

pub(crate) fn too_old(source: &Source) -> Finding {
    source.settings.written_max_age().map_or(Outcome::TooOld.into(), |age| Finding::new(Outcome::TooOld, age))
}
