//! What the operator says of a publication: how much it counts in an edition, and how old its articles may be.

use std::ops::RangeInclusive;
use std::time::Duration;

use jiff::{SignedDuration, Span, SpanRelativeTo};
use mannerly_store::DAY;
use serde::{Deserialize, Serialize};

use super::Source;

const WEIGHTS: RangeInclusive<f64> = 0.1..=10.0;
const USUAL_WEIGHT: f64 = 1.0;
const AGES: RangeInclusive<Duration> = Duration::from_mins(1)..=Duration::from_hours(3650 * 24);

/// A source's weight and maximum age. By default it weighs 1, and its articles may be of any age.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct SourceSettings {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weight: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_age: Option<Duration>,
}

/// Why a weight or an age is refused.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[doc(hidden)]
pub enum InvalidSourceSetting {
    #[error("weight: give a number from 0.1 to 10, such as 2 or 0.5")]
    Weight,
    #[error("maximum age: give a time from 1m to 3650d, such as 36h or 7d")]
    MaxAge,
    #[error("its cells do not line up with the header; put quotes around any cell with a comma")]
    Misaligned,
}

impl SourceSettings {
    /// Kept to two decimals. Blank or `none` gives the usual weight back.
    pub fn with_weight(self, typed: &str) -> Result<Self, InvalidSourceSetting> {
        let read = |text: &str| {
            let weight = text.replace(',', ".").parse().ok().filter(|weight| WEIGHTS.contains(weight));
            weight.map(|weight: f64| (weight * 100.0).round() / 100.0).ok_or(InvalidSourceSetting::Weight)
        };
        Ok(Self { weight: given(typed).map(read).transpose()?.filter(|it| *it != USUAL_WEIGHT), ..self })
    }

    /// Such as `36h` or `2 weeks`. Blank or `none` lifts the limit.
    pub fn with_max_age(self, typed: &str) -> Result<Self, InvalidSourceSetting> {
        let read = |text: &str| {
            // `1M` may be meant as a month, and must not become a minute.
            let text = if text.ends_with('M') { text.to_owned() } else { text.to_lowercase() };
            let age = text.parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
            Duration::try_from(age).ok().filter(|age| AGES.contains(age))
        };
        let max_age = given(typed).map(|text| read(text).ok_or(InvalidSourceSetting::MaxAge)).transpose()?;
        Ok(Self { max_age, ..self })
    }

    /// As it may be typed: `7d`, `36h`, `1h 30m`.
    pub fn written_max_age(&self) -> Option<String> {
        let (age, day) = (self.max_age?, DAY.as_secs());
        Some(match age.as_secs() % day {
            0 => format!("{}d", age.as_secs() / day),
            _ => format!("{:#}", SignedDuration::try_from(age).ok()?),
        })
    }

    pub(super) fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

fn given(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|text| !text.is_empty() && !text.eq_ignore_ascii_case("none"))
}

impl Source {
    /// The operator's name for it, which is the credit that readers see.
    pub fn credit(&self) -> Option<&str> {
        self.credit.as_deref()
    }

    /// The operator's name for it, or else its listing's.
    pub fn shown_name(&self) -> Option<&str> {
        self.credit().or(self.name.as_deref())
    }

    /// A list of CSS selectors for the elements that hold its articles' text.
    pub fn text_selector(&self) -> Option<&str> {
        self.text_selector.as_deref()
    }

    /// A list of CSS selectors for the elements that are no part of its articles' text.
    pub fn leave_out_selector(&self) -> Option<&str> {
        self.leave_out_selector.as_deref()
    }

    /// How much its stories count in the order of an edition: from 0.1 to 10, and 1 unless it is set.
    pub fn weight(&self) -> f64 {
        self.settings.weight.unwrap_or(USUAL_WEIGHT)
    }

    /// Its entries that are dated earlier than this long ago are not requested.
    pub fn max_age(&self) -> Option<Duration> {
        self.settings.max_age
    }
}
