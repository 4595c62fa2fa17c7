//! How a caller names a product.

use std::str::FromStr;

use mannerly_extract::{Gtin, InvalidGtin};
use mannerly_rules::{AddressError, parse_address};
use url::Url;

use crate::pages::offer_id::{InvalidOfferId, OfferId};

/// Which product to look up. Text parses as a GTIN, an id or an address. A product's id is one of the first two.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum ProductQuery {
    /// With no variant, the one that the address selects, or else the page's first.
    Address {
        /// A product page, as a shopper might paste it.
        url: Url,
        /// As in [`mannerly_extract::Offer::variant`].
        variant: Option<String>,
    },
    /// A barcode number, in whichever shops state it.
    Gtin(Gtin),
    /// One shop's offer, present or past.
    Offer(OfferId),
}

/// Why text names no product.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidProductQuery {
    /// It is all digits, and no valid GTIN.
    #[error(transparent)]
    Gtin(#[from] InvalidGtin),
    /// It is no web address.
    #[error(transparent)]
    Address(#[from] AddressError),
    /// It looks like an id, and is not a whole one.
    #[error(transparent)]
    Id(#[from] InvalidOfferId),
}

impl ProductQuery {
    /// A pasted address, with its fragment, which may select a variant.
    pub fn at(address: &str, variant: Option<String>) -> Result<Self, AddressError> {
        let mut url = parse_address(address)?;
        url.set_fragment(address.trim().split_once('#').map(|(_, fragment)| fragment));
        Ok(Self::Address { url, variant })
    }
}

impl FromStr for ProductQuery {
    type Err = InvalidProductQuery;

    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        let typed = typed.trim();
        if !typed.is_empty() && typed.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b' ' | b'-')) {
            return Ok(Self::Gtin(typed.parse()?));
        }
        if typed.contains('~') && !typed.contains(['/', '?', '#']) {
            return Ok(Self::Offer(typed.parse()?));
        }
        Ok(Self::at(typed, None)?)
    }
}
