use std::fmt;
use std::str::FromStr;

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// An exact amount, without its currency. Written `1299` or `1299.50`, however the shop wrote it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
#[serde(into = "String", try_from = "String")]
#[schema(as = Amount, value_type = String, description = "An exact amount, such as `1299` or `1299.50`.")]
pub struct Money(Decimal);

/// The text is not a plain decimal number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("an amount is a decimal number, such as 1299.50")]
pub struct InvalidMoney;

impl Money {
    /// `None` for the zero that shops write for "no price", and for absurd amounts.
    pub(super) fn price(decimal: &str) -> Option<Self> {
        // Rounding removes the noise of binary floats, as in 19.989999771.
        let amount = decimal.parse::<Decimal>().ok()?.round_dp(4).normalize();
        (amount > Decimal::ZERO && amount < Decimal::from(1_000_000_000_000_u64)).then_some(Self(amount))
    }

    /// Whether the two differ by no more than rounding to cents.
    pub(super) fn rounds_like(self, other: Self) -> bool {
        (self.0 - other.0).abs() < Decimal::new(1, 2)
    }
}

impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let padding = if self.0.scale() == 1 { "0" } else { "" };
        f.pad(&format!("{}{padding}", self.0))
    }
}

impl FromStr for Money {
    type Err = InvalidMoney;

    fn from_str(text: &str) -> Result<Self, InvalidMoney> {
        text.parse::<Decimal>().map(|amount| Self(amount.normalize())).map_err(|_| InvalidMoney)
    }
}

impl TryFrom<String> for Money {
    type Error = InvalidMoney;

    fn try_from(text: String) -> Result<Self, InvalidMoney> {
        text.parse()
    }
}

impl From<Decimal> for Money {
    fn from(amount: Decimal) -> Self {
        Self(amount.normalize())
    }
}

impl From<Money> for Decimal {
    fn from(money: Money) -> Self {
        money.0
    }
}

impl From<Money> for String {
    fn from(money: Money) -> Self {
        money.to_string()
    }
}
