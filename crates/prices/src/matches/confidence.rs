//! How likely a match is.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// From 0 to 1, in hundredths. Text parses as `0.9` or as `90%`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Confidence(u8);

/// The text is not a confidence.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("a confidence is a number from 0 to 1, such as 0.9")]
pub struct InvalidConfidence;

impl Confidence {
    /// That of a match which a code or the operator made.
    pub const CERTAIN: Self = Self(100);

    /// Anything over 100 is 100.
    pub fn from_percent(percent: u8) -> Self {
        Self(percent.min(100))
    }

    /// From 0 to 100.
    pub fn percent(self) -> u8 {
        self.0
    }

    /// From 0 to 1.
    pub fn fraction(self) -> f64 {
        f64::from(self.0) / 100.0
    }
}

impl FromStr for Confidence {
    type Err = InvalidConfidence;

    fn from_str(text: &str) -> Result<Self, InvalidConfidence> {
        let (number, scale) = text.trim().strip_suffix('%').map_or((text, 100.0), |number| (number, 1.0));
        let percent = scale * number.trim().parse::<f64>().map_err(|_| InvalidConfidence)?;
        // Upwards, since it is used as a floor.
        (0.0..=100.0).contains(&percent).then(|| Self((percent - 1e-9).ceil() as u8)).ok_or(InvalidConfidence)
    }
}

impl fmt::Display for Confidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2}", self.fraction())
    }
}
