//! One amount of an offer or a price specification, and what it is the price of.

use super::graph::{self, Item, Kind, Value};
use super::price_name::{PriceKind, PriceName};
use super::{Money, amount, unit};

const MAX_VALUES: usize = 32;

/// What kind of price an amount is. Of those that can be the offer's price, the earlier is preferred.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Sale,
    /// The offer's own `price`, which outranks a specification that says nothing more.
    Headline,
    Regular,
    /// Named as the price when there is no sale.
    Standard,
    Business,
    /// For at least this many.
    Bulk(u32),
    List,
    Member,
    /// Per kilo, or per another measure.
    PerMeasure,
    /// Per month, for resellers, or a charge.
    Special,
}

impl Role {
    /// Whether anyone can buy one item at it.
    pub(super) fn is_ordinary(self) -> bool {
        self <= Self::Standard
    }

    pub(super) fn can_be_price(self) -> bool {
        self < Self::List
    }
}

pub(super) struct Quote<'g> {
    pub(super) item: Item<'g>,
    pub(super) role: Role,
    /// Empty if it gives no amount, and longer than one if the amount is ambiguous.
    pub(super) readings: Vec<Money>,
    pub(super) vat_included: Option<bool>,
    /// The top of the range that this is the bottom of.
    pub(super) up_to: Option<Money>,
}

impl<'g> Quote<'g> {
    pub(super) fn of(item: Item<'g>, name: Option<PriceName>, currency: Option<&str>) -> Self {
        let first = |properties: [&str; 2]| {
            let mut found = properties.into_iter().map(|property| readings(item, property, currency));
            found.find(|readings| !readings.is_empty()).unwrap_or_default()
        };
        let (stated, low) = (readings(item, "price", currency), first(["lowprice", "minprice"]));
        // An aggregate often repeats its lowest price as `price`.
        let is_bottom = stated.is_empty() || stated == low && item.kind() == Kind::AggregateOffer;
        let up_to = first(["highprice", "maxprice"]).pop();
        let up_to = up_to
            .filter(|&top| is_bottom && low.last().is_some_and(|&low| top > low && !top.rounds_like(low)));

        let vat_included = flag(item, "valueaddedtaxincluded").or(name.and_then(|name| name.vat_included));
        let (role, vat_included) = match role(item, name.map(|name| name.kind)) {
            // Nothing would tell it from a price for anyone.
            Role::Business if vat_included == Some(true) => (Role::Special, vat_included),
            Role::Business => (Role::Business, Some(false)),
            role => (role, vat_included),
        };
        Self { item, role, readings: if stated.is_empty() { low } else { stated }, vat_included, up_to }
    }

    /// The amount, unless it is missing or ambiguous.
    pub(super) fn amount(&self) -> Option<Money> {
        self.readings.first().copied().filter(|_| self.readings.len() == 1)
    }
}

pub(super) fn readings(item: Item, property: &str, currency: Option<&str>) -> Vec<Money> {
    let read = |value: &Value| match value {
        Value::Number(number) => Vec::from_iter(Money::price(number)),
        Value::Text(text) => amount::readings(text, currency),
        Value::Node(_) => Vec::new(),
    };
    let mut found: Vec<Money> = item.values(property).take(MAX_VALUES).flat_map(read).collect();
    found.sort();
    found.dedup();
    found
}

pub(super) fn flag(item: Item, property: &str) -> Option<bool> {
    match graph::term(item.text(property)?).as_str() {
        "true" | "1" | "yes" => Some(true),
        "false" | "0" | "no" => Some(false),
        _ => None,
    }
}

fn role(item: Item, named: Option<PriceKind>) -> Role {
    let term = |property| item.text(property).map(graph::term).unwrap_or_default();
    let price_type = term("pricetype");
    let is_only_for = |kinds: &[&str]| {
        let mut customers = item.texts("eligiblecustomertype").map(graph::term);
        item.text("eligiblecustomertype").is_some()
            && customers.all(|it| kinds.iter().any(|kind| it.contains(kind)))
    };
    let is_partial = item.has("billingduration")
        || item.has("pricecomponenttype")
        || matches!(item.kind(), Kind::Charge | Kind::Delivery)
        || term("businessfunction") == "leaseout";
    let buyer = if is_only_for(&["reseller"]) {
        Role::Special
    } else if is_only_for(&["business", "reseller"]) || named == Some(PriceKind::Business) {
        Role::Business
    } else if item.has("validformembertier")
        || price_type.contains("member")
        || is_only_for(&["member"])
        || named == Some(PriceKind::Member)
    {
        Role::Member
    } else if ["listprice", "strikethroughprice", "msrp", "srp", "rrp"].contains(&price_type.as_str())
        || named == Some(PriceKind::List)
    {
        Role::List
    } else if ["invoiceprice", "minimumadvertisedprice"].contains(&price_type.as_str()) {
        Role::Special
    } else if price_type == "saleprice" || named == Some(PriceKind::Sale) {
        Role::Sale
    } else if price_type == "regularprice" || named == Some(PriceKind::Standard) {
        Role::Standard
    } else {
        Role::Regular
    };
    match (unit::is_per_measure(item), min_quantity(item)) {
        _ if is_partial => Role::Special,
        (false, None) => buyer,
        (true, None) if buyer.is_ordinary() => Role::PerMeasure,
        (false, Some(count)) if buyer.is_ordinary() => Role::Bulk(count),
        _ => Role::Special,
    }
}

/// `None` if one is enough.
fn min_quantity(item: Item) -> Option<u32> {
    let least = |quantity: Item| {
        let least = quantity.text("minvalue").or_else(|| quantity.text("value"))?;
        unit::number(least).and_then(|count| u32::try_from(count.ceil()).ok())
    };
    item.children("eligiblequantity").take(MAX_VALUES).filter_map(least).min().filter(|&count| count > 1)
}
