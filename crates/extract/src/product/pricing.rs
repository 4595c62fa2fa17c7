//! Which of an offer's amounts is the price that anyone pays for one item.

use super::graph::{self, Item, Kind, Value};
use super::{Doubt, Money, amount, currency};

const ONE_ITEM: [&str; 13] =
    ["c62", "h87", "ea", "each", "item", "pc", "pce", "pcs", "piece", "st", "stk", "kpl", "unit"];
/// Shops that set no `priceType` often say it in the price's name.
const MEMBER_NAMES: [&str; 7] = [
    "member price",
    "members price",
    "club price",
    "medlemspris",
    "klubbpris",
    "mitgliederpreis",
    "jäsenhinta",
];
const LIST_NAMES: [&str; 7] =
    ["list price", "rrp", "msrp", "uvp", "førpris", "veil. pris", "veiledende pris"];
const MAX_SPECIFICATIONS: usize = 32;

#[derive(Debug, Clone)]
pub(super) struct Pricing {
    pub(super) price: Result<Money, MissingPrice>,
    pub(super) list: Option<Money>,
    pub(super) member: Option<Money>,
    pub(super) currency: Option<String>,
    lacks_vat: bool,
}

/// Why there is no price.
#[derive(Debug, Clone)]
pub(super) struct MissingPrice {
    pub(super) doubt: Doubt,
    /// The amounts that it could be, for another description of the product to choose among.
    pub(super) readings: Vec<Money>,
}

impl From<Doubt> for MissingPrice {
    fn from(doubt: Doubt) -> Self {
        Self { doubt, readings: Vec::new() }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Sale,
    /// The offer's own `price`, which outranks a specification that says nothing more.
    Headline,
    Regular,
    WithoutVat,
    List,
    Member,
    /// Per kilo, per month, in bulk, or a charge.
    Special,
}

struct Amount {
    role: Role,
    readings: Vec<Money>,
    /// Whether it says that it includes VAT.
    has_vat: bool,
}

impl Amount {
    fn exists(&self) -> bool {
        !self.readings.is_empty()
    }

    /// A specification that repeats the offer's own amount says what kind of price that is,
    /// provided that another one gives the ordinary price.
    fn ranked_among(self, specifications: &[Self]) -> Self {
        let ordinary = || specifications.iter().filter(|it| matches!(it.role, Role::Sale | Role::Regular));
        let is_replaced = ordinary().count() > 0 && ordinary().all(|it| it.readings != self.readings);
        let role = match specifications.iter().find(|it| it.readings == self.readings) {
            _ if self.role != Role::Regular => self.role,
            Some(repeat) if is_replaced => repeat.role,
            // Under a higher price with VAT it may be without VAT or on sale, so the two conflict.
            None if !self.has_vat && ordinary().any(|it| it.has_vat && it.readings > self.readings) => {
                Role::Regular
            }
            _ => Role::Headline,
        };
        Self { role, ..self }
    }
}

impl Pricing {
    pub(super) fn of(offer: Item) -> Self {
        let specifications: Vec<Item> =
            offer.children("pricespecification").take(MAX_SPECIFICATIONS).collect();
        let stated_currency = |item: Item| item.texts("pricecurrency").find_map(currency::parse);
        let currency = stated_currency(offer)
            .or_else(|| specifications.iter().copied().find_map(stated_currency))
            .or_else(|| offer.text("price").and_then(currency::beside_amount));

        let amount = |item, property| Amount {
            role: role(item),
            readings: readings(item, property, currency.as_deref()),
            has_vat: says_vat_is_included(item),
        };
        let mut amounts: Vec<Amount> = specifications
            .into_iter()
            .filter(|&item| stated_currency(item).is_none_or(|code| Some(code) == currency))
            .map(|item| amount(item, "price"))
            .filter(Amount::exists)
            .collect();
        let own =
            ["price", "lowprice"].into_iter().map(|property| amount(offer, property)).find(Amount::exists);
        amounts.extend(own.map(|own| own.ranked_among(&amounts)));

        let with_role =
            |role| amounts.iter().filter(move |amount| amount.role == role).map(|amount| &amount.readings);
        let fallback = if amounts.is_empty() { Doubt::NoPrice } else { Doubt::OnlySpecialPrices };
        let price: Result<Money, MissingPrice> =
            [Role::Sale, Role::Headline, Role::Regular, Role::WithoutVat]
                .into_iter()
                .find_map(|role| one_of(with_role(role)))
                .unwrap_or(Err(fallback.into()));
        let highest =
            |role| with_role(role).filter(|readings| readings.len() == 1).map(|readings| readings[0]).max();
        let before_sale = highest(Role::Sale).and(highest(Role::Headline).or(highest(Role::Regular)));
        let lacks_vat = price.as_ref().is_ok_and(|&price| highest(Role::WithoutVat) == Some(price));
        Self {
            price,
            list: highest(Role::List).or(before_sale),
            member: highest(Role::Member),
            currency,
            lacks_vat,
        }
    }

    pub(super) fn doubt(&self) -> Option<Doubt> {
        self.price.as_ref().err().map(|missing| missing.doubt)
    }

    /// Merges in a second offer for the same thing.
    pub(super) fn merge(&mut self, other: Self) {
        self.price = match (&self.price, other.price) {
            (Ok(own), Ok(price)) if self.lacks_vat && !other.lacks_vat && price > *own => Ok(price),
            (Ok(own), Ok(price)) if other.lacks_vat && !self.lacks_vat && price < *own => Ok(*own),
            (Ok(own), Ok(price)) if !own.rounds_like(price) => Err(Doubt::ConflictingPrices.into()),
            (Err(missing), price)
                if matches!(missing.doubt, Doubt::NoPrice | Doubt::OnlySpecialPrices) && price.is_ok() =>
            {
                price
            }
            (own, _) => own.clone(),
        };
        self.lacks_vat &= other.lacks_vat;
        self.list = self.list.or(other.list);
        self.member = self.member.or(other.member);
        self.currency = self.currency.take().or(other.currency);
    }
}

/// The one amount that all agree on. `None` if there are no amounts.
fn one_of<'a>(mut amounts: impl Iterator<Item = &'a Vec<Money>>) -> Option<Result<Money, MissingPrice>> {
    let first = amounts.next()?;
    Some(match first.as_slice() {
        _ if amounts.any(|other| other != first) => Err(Doubt::ConflictingPrices.into()),
        [price] => Ok(*price),
        _ => Err(MissingPrice { doubt: Doubt::AmbiguousAmount, readings: first.clone() }),
    })
}

fn readings(item: Item, property: &str, currency: Option<&str>) -> Vec<Money> {
    let read = |value: &Value| match value {
        Value::Number(number) => Vec::from_iter(Money::price(number)),
        Value::Text(text) => amount::readings(text, currency),
        Value::Node(_) => Vec::new(),
    };
    let mut found: Vec<Money> = item.values(property).take(MAX_SPECIFICATIONS).flat_map(read).collect();
    found.sort();
    found.dedup();
    found
}

fn role(item: Item) -> Role {
    let term = |property| item.text(property).map(graph::term).unwrap_or_default();
    let price_type = term("pricetype");
    let name = item.text("name").unwrap_or_default().to_lowercase();
    let is_only_for = |kinds: &[&str]| {
        let mut customers = item.texts("eligiblecustomertype").map(graph::term);
        item.text("eligiblecustomertype").is_some()
            && customers.all(|it| kinds.iter().any(|kind| it.contains(kind)))
    };
    let is_partial = item.has("billingduration")
        || item.has("pricecomponenttype")
        || item.kind() == Kind::Charge
        || term("businessfunction") == "leaseout";
    let is_bulk = item.children("eligiblequantity").any(|quantity| exceeds_one(quantity, "minvalue"));
    // A quantity that has a reference of its own is the size of the item, and the price is the item's.
    let is_per_measure = has_measure(item)
        || item
            .children("referencequantity")
            .filter(|quantity| !quantity.has("valuereference"))
            .any(|quantity| has_measure(quantity) || exceeds_one(quantity, "value"));

    if is_partial || is_bulk || is_per_measure || is_only_for(&["business", "reseller"]) {
        Role::Special
    } else if item.has("validformembertier")
        || price_type.contains("member")
        || is_only_for(&["member"])
        || MEMBER_NAMES.contains(&name.as_str())
    {
        Role::Member
    } else if ["listprice", "strikethroughprice", "msrp", "srp", "rrp"].contains(&price_type.as_str())
        || LIST_NAMES.contains(&name.as_str())
    {
        Role::List
    } else if ["invoiceprice", "minimumadvertisedprice"].contains(&price_type.as_str()) {
        Role::Special
    } else if ["false", "0"].contains(&term("valueaddedtaxincluded").as_str()) {
        Role::WithoutVat
    } else if price_type == "saleprice" {
        Role::Sale
    } else {
        Role::Regular
    }
}

fn says_vat_is_included(item: Item) -> bool {
    item.text("valueaddedtaxincluded").is_some_and(|flag| ["true", "1"].contains(&graph::term(flag).as_str()))
}

fn has_measure(item: Item) -> bool {
    let unit = item.text("unitcode").or_else(|| item.text("unittext"));
    unit.is_some_and(|unit| !ONE_ITEM.contains(&unit.trim_end_matches('.').to_ascii_lowercase().as_str()))
}

fn exceeds_one(quantity: Item, property: &str) -> bool {
    quantity.text(property).and_then(|text| text.parse::<f64>().ok()).is_some_and(|count| count > 1.0)
}
