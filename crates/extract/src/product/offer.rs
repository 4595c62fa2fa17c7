use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::variant::Variant;
use super::{Gtin, Money};

/// One variant of a product, as a shop offers it.
// It is stored, served and exported as it is, so a new field must be optional.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Offer {
    /// Unique within the page, and the same on the next visit whatever the order, price or stock.
    pub variant: String,
    /// The variant's name, or else the product's.
    #[schema(required)]
    pub name: Option<String>,
    /// What anyone pays for one, with VAT where the page gives both.
    #[schema(required)]
    pub price: Option<Money>,
    /// The struck-out or recommended price.
    #[schema(required)]
    pub list_price: Option<Money>,
    /// What members of the shop's loyalty scheme pay.
    #[schema(required)]
    pub member_price: Option<Money>,
    /// An ISO 4217 code.
    #[schema(required)]
    pub currency: Option<String>,
    /// A schema.org name, such as `InStock`.
    #[schema(required)]
    pub availability: Option<String>,
    /// The barcode number as 14 digits, if the page gives a valid one.
    #[schema(required, value_type = Option<String>)]
    pub gtin: Option<Gtin>,
    /// The manufacturer's part number.
    #[schema(required)]
    pub mpn: Option<String>,
    /// The shop's own article number.
    #[schema(required)]
    pub sku: Option<String>,
    /// As the shop spells it.
    #[schema(required)]
    pub brand: Option<String>,
}

impl Offer {
    pub(super) fn from_variant(variant: Variant) -> Self {
        let Variant { identity, facts, pricing, availability, .. } = variant;
        let price = pricing.price.ok();
        Self {
            variant: identity,
            name: facts.name,
            price,
            // Templates fill in a list price whether or not anything is struck out.
            list_price: pricing.list.filter(|&list| price.is_none_or(|price| list > price)),
            member_price: pricing.member,
            currency: pricing.currency,
            availability: availability.map(str::to_owned),
            gtin: facts.gtin,
            mpn: facts.mpn,
            sku: facts.sku,
            brand: facts.brand,
        }
    }
}
