use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// When something was published, with the publisher's own offset, so that its day stays the same.
///
/// It is written as RFC 3339. A date alone is midnight, and a time with no zone is UTC.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Published {
    moment: Timestamp,
    offset: Offset,
}

impl Published {
    pub(crate) fn new(local: DateTime, offset: Offset) -> Option<Self> {
        Some(Self { moment: offset.to_timestamp(local).ok()?, offset })
    }

    /// The day where it was published.
    pub(crate) fn day(&self) -> Date {
        self.offset.to_datetime(self.moment).date()
    }

    pub(crate) fn has_time(&self) -> bool {
        self.offset.to_datetime(self.moment).time() != Time::midnight()
    }

    pub(crate) fn is_utc(&self) -> bool {
        self.offset == Offset::UTC
    }

    /// The same moment, with an offset in which it reads as `shown` does. Where only a day is shown, that is
    /// the smallest such offset.
    pub(crate) fn reading_as(self, shown: Self) -> Option<Self> {
        let minutes_to = |local: DateTime| {
            Some(Offset::UTC.to_timestamp(local).ok()?.as_second() / 60 - self.moment.as_second() / 60)
        };
        let to_clock = minutes_to(shown.offset.to_datetime(shown.moment))?;
        let minutes = match minutes_to(shown.day().into())? {
            _ if shown.has_time() && to_clock % 30 == 0 => to_clock,
            // Another time on a later day is that of a change.
            1.. if shown.has_time() => return None,
            to_midnight @ 1.. => (to_midnight + 59) / 60 * 60,
            to_midnight => (to_midnight + 24 * 60 - 1).min(0).div_euclid(60) * 60,
        };
        let offset = Offset::from_seconds(i32::try_from(minutes).ok()?.checked_mul(60)?).ok()?;
        (-10 * 60..=13 * 60).contains(&minutes).then_some(Self { offset, ..self })
    }

    /// The moment itself, without the offset.
    pub fn timestamp(&self) -> Timestamp {
        self.moment
    }
}

impl fmt::Display for Published {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.moment.display_with_offset(self.offset).fmt(formatter)
    }
}

impl FromStr for Published {
    type Err = jiff::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let pieces = Pieces::parse(text)?;
        let offset = pieces.to_numeric_offset().unwrap_or(Offset::UTC);
        let local = pieces.date().to_datetime(pieces.time().unwrap_or(Time::midnight()));
        Ok(Self { moment: offset.to_timestamp(local)?, offset })
    }
}

impl Serialize for Published {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Published {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
