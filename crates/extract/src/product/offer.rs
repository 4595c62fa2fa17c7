use std::fmt;

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

use super::quote::Role;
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
    /// What anyone pays for one, with VAT where the page gives both. Else the nearest to that, labelled.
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
    /// Absent if the page does not say.
    #[schema(required)]
    pub condition: Option<Condition>,
    /// Absent if the page does not say.
    #[schema(required)]
    pub vat_included: Option<bool>,
    /// The percentage that was added to the shop's amounts, because its source publishes them without VAT.
    #[schema(required, value_type = Option<String>)]
    pub vat_added: Option<Decimal>,
    /// The price is the bottom of a range whose ends differ.
    #[serde(default)]
    #[schema(required)]
    pub from_price: bool,
    /// How many must be bought to get the price, if more than one.
    #[schema(required)]
    pub min_quantity: Option<u32>,
    /// Who sells it, which on a marketplace is not the shop.
    #[schema(required)]
    pub seller: Option<String>,
    /// What the shop calls itself.
    #[schema(required)]
    pub shop_name: Option<String>,
    /// The product's category, or else the page's breadcrumb, as `Sport > Shoes`.
    #[schema(required)]
    pub category: Option<String>,
    /// As the shop spells it.
    #[schema(required)]
    pub color: Option<String>,
    /// As the shop spells it.
    #[schema(required)]
    pub size: Option<String>,
    /// The address of its picture. The picture itself is never fetched.
    #[schema(required, value_type = Option<String>)]
    pub image_url: Option<Url>,
    /// The offer's own address, which may select the variant.
    #[schema(required, value_type = Option<String>)]
    pub offer_url: Option<Url>,
    /// The least that the page asks for shipping, in the offer's currency. Zero is free shipping.
    #[schema(required)]
    pub shipping_price: Option<Money>,
    /// The price of one `unit`.
    #[schema(required)]
    pub unit_price: Option<Money>,
    /// What `unit_price` buys, such as `1 kg` or `100 ml`.
    #[schema(required)]
    pub unit: Option<String>,
}

/// The state that an item is sold in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Condition {
    /// Never used.
    New,
    /// Second-hand.
    Used,
    /// Used, and restored.
    Refurbished,
    /// Sold with a fault.
    Damaged,
}

/// Why a price is not that of one new item with VAT.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Caveat {
    /// See [`Condition::Used`].
    Used,
    /// See [`Condition::Refurbished`].
    Refurbished,
    /// See [`Condition::Damaged`].
    Damaged,
    /// VAT comes on top.
    WithoutVat,
    /// The bottom of a range.
    FromPrice,
    /// Several must be bought.
    Bulk,
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Used => "used",
            Self::Refurbished => "refurbished",
            Self::Damaged => "damaged",
            Self::WithoutVat => "without VAT",
            Self::FromPrice => "from-price",
            Self::Bulk => "bulk price",
        })
    }
}

impl Offer {
    /// Empty for one new item with VAT, which is what an offer that does not say is taken for.
    pub fn caveats(&self) -> Vec<Caveat> {
        let worn = match self.condition {
            None | Some(Condition::New) => None,
            Some(Condition::Used) => Some(Caveat::Used),
            Some(Condition::Refurbished) => Some(Caveat::Refurbished),
            Some(Condition::Damaged) => Some(Caveat::Damaged),
        };
        let priced = [
            (self.vat_included == Some(false)).then_some(Caveat::WithoutVat),
            self.from_price.then_some(Caveat::FromPrice),
            self.min_quantity.map(|_| Caveat::Bulk),
        ];
        worn.into_iter().chain(priced.into_iter().flatten()).collect()
    }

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
            condition: facts.state,
            vat_included: price.and(pricing.vat_included),
            from_price: price.and(pricing.up_to).is_some(),
            min_quantity: match pricing.role {
                Role::Bulk(count) => price.map(|_| count),
                _ => None,
            },
            unit_price: pricing.per_unit.as_ref().map(|it| it.price),
            unit: pricing.per_unit.map(|it| it.unit),
            ..Self::default()
        }
    }
}
