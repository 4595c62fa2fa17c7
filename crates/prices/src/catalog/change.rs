//! One entry of the list of changes.

use std::fmt;

use jiff::Timestamp;
use mannerly_extract::{Money, Offer};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::pages::offer_id::OfferId;

/// What happened to an offer.
// Lists of changes store each kind's place here, so a new one goes last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChangeKind {
    /// Below the shop's last price.
    Drop,
    /// Below every price that the shop has been seen to sell one new item at, with VAT.
    NewLow,
    /// In stock again, after being sold out or gone.
    BackInStock,
    /// Above the shop's last price.
    Rise,
    /// It could be bought, and now cannot.
    SoldOut,
    /// The shop no longer offers it at any known address.
    Gone,
    /// It was seen for the first time, or is back after being gone and is not [`Self::BackInStock`].
    NewOffer,
    /// It has left its address, and goes on at this one.
    Moved,
    /// The operator has voided the price that the change shows.
    Voided,
    /// That price counts again.
    Unvoided,
    /// The operator has hidden the offer.
    Hidden,
    /// The offer is shown again.
    Unhidden,
}

/// The text names no kind of change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("give all, or some of {}", ChangeKind::ALL.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "))]
pub struct InvalidChangeKind;

impl ChangeKind {
    /// Every kind.
    pub const ALL: &[Self] = &[
        Self::Drop,
        Self::NewLow,
        Self::BackInStock,
        Self::Rise,
        Self::SoldOut,
        Self::Gone,
        Self::NewOffer,
        Self::Moved,
        Self::Voided,
        Self::Unvoided,
        Self::Hidden,
        Self::Unhidden,
    ];

    /// What is listed for a caller who names no kinds.
    pub const DEFAULT: &[Self] = &[Self::Drop, Self::NewLow, Self::BackInStock];

    /// Reads `all`, or names with commas between.
    pub fn list(names: &str) -> Result<Vec<Self>, InvalidChangeKind> {
        let named = |name: &str| Self::ALL.iter().copied().find(|kind| kind.to_string() == name.trim());
        match names.trim() {
            "all" => Ok(Self::ALL.to_vec()),
            _ => names.split(',').map(named).collect::<Option<_>>().ok_or(InvalidChangeKind),
        }
    }

    pub(crate) fn is_about_price(self) -> bool {
        matches!(self, Self::Drop | Self::NewLow | Self::Rise)
    }

    pub(crate) fn is_correction(self) -> bool {
        matches!(self, Self::Voided | Self::Unvoided | Self::Hidden | Self::Unhidden)
    }

    /// A bit for each.
    pub(super) fn bits(kinds: &[Self]) -> u16 {
        kinds.iter().fold(0, |bits, kind| bits | 1 << *kind as u16)
    }
}

/// Its name in JSON.
impl fmt::Display for ChangeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What happened to one variant in one shop.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Change {
    /// At least one. A drop may also be a new low.
    pub kinds: Vec<ChangeKind>,
    /// The time of the visit that found it, or of the correction.
    pub at: Timestamp,
    /// The product page, after redirects.
    pub url: Url,
    /// `None` for a change that format 1 or 2 listed.
    #[serde(default)]
    pub offer_id: Option<OfferId>,
    /// As it was after the change.
    pub offer: Offer,
    /// What a drop or a rise is measured from. `None` if there was no earlier price like this one.
    pub previous_price: Option<Money>,
    /// The operator has since voided its price.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_voided: bool,
}

impl Change {
    pub(crate) fn new(kinds: Vec<ChangeKind>, at: Timestamp, url: &Url, id: OfferId, offer: Offer) -> Self {
        Self {
            kinds,
            at,
            url: url.clone(),
            offer_id: Some(id),
            offer,
            previous_price: None,
            is_voided: false,
        }
    }
}

/// For storing a change in few bytes.
pub(crate) mod compact {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};
    use serde_json::json;

    use super::Change;
    use crate::pages::compact::stored;

    pub(crate) fn serialize<S: Serializer>(change: &Change, serializer: S) -> Result<S::Ok, S::Error> {
        let mut value = json!(change);
        value["offer"] = stored(&change.offer);
        value.serialize(serializer)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Change, D::Error> {
        Change::deserialize(deserializer)
    }
}
