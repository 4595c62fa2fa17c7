use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// An EAN, UPC or ISBN-13 with a correct check digit. Written as 14 digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Gtin(u64);

/// The text has the wrong length or check digit, or is not a number above zero.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("a GTIN has 8, 12, 13 or 14 digits, the last of them a check digit")]
pub struct InvalidGtin;

impl Gtin {
    /// A SKU that is a barcode number.
    ///
    /// Shops count their own articles in 8 digits, in 14, with leading zeros and in the ranges that GS1 has
    /// given to no one. A tenth of such numbers pass the check digit.
    pub(super) fn from_sku(sku: &str) -> Option<Self> {
        let gtin: Self = sku.parse().ok()?;
        let prefix = gtin.0 / 10_000_000_000;
        let is_issued = matches!(prefix, 1..=49 | 60..=139 | 200..=959 | 977..=979);
        // Only an ISBN is written in groups.
        let is_plain = sku.bytes().all(|byte| byte.is_ascii_digit()) || matches!(prefix, 978 | 979);
        // A counter that starts at 100000000000.
        let is_counted = sku.starts_with("100000");
        (is_issued && is_plain && !is_counted).then_some(gtin)
    }

    /// Whether it is in a range that GS1 keeps for use inside a company, so that two may give it to different products.
    #[doc(hidden)]
    pub fn is_in_house(self) -> bool {
        matches!(self.0 / 10_000_000_000, 20..=29 | 40..=49 | 200..=299)
    }
}

impl FromStr for Gtin {
    type Err = InvalidGtin;

    fn from_str(text: &str) -> Result<Self, InvalidGtin> {
        let digits = text.chars().filter(|c| !matches!(c, ' ' | '-')).map(|c| c.to_digit(10).map(u64::from));
        let digits: Vec<u64> = digits.collect::<Option<_>>().ok_or(InvalidGtin)?;
        if !matches!(digits.len(), 8 | 12..=14) {
            return Err(InvalidGtin);
        }
        let sum: u64 =
            digits.iter().rev().zip([1, 3].iter().cycle()).map(|(digit, weight)| digit * weight).sum();
        let number = digits.iter().fold(0, |number, digit| number * 10 + digit);
        // All zeros passes the check, and is a placeholder.
        (sum.is_multiple_of(10) && number != 0).then_some(Self(number)).ok_or(InvalidGtin)
    }
}

impl fmt::Display for Gtin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:014}", self.0)
    }
}

impl TryFrom<String> for Gtin {
    type Error = InvalidGtin;

    fn try_from(text: String) -> Result<Self, InvalidGtin> {
        text.parse()
    }
}

impl From<Gtin> for String {
    fn from(gtin: Gtin) -> Self {
        gtin.to_string()
    }
}
