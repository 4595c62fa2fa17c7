//! Prices per kilo, litre or other measure.

use rust_decimal::Decimal;

use super::Money;
use super::graph::Item;

const ONE_ITEM: [&str; 13] =
    ["c62", "h87", "ea", "each", "item", "pc", "pce", "pcs", "piece", "st", "stk", "kpl", "unit"];
/// A unit's symbol, the smallest unit of its kind, how many of those it is, and its other names.
#[rustfmt::skip]
const UNITS: [(&str, &str, u32, &[&str]); 17] = [
    ("mg", "mg", 1, &["mgm"]),
    ("g", "mg", 1_000, &["grm", "gr", "gram", "grams"]),
    ("kg", "mg", 1_000_000, &["kgm", "kilo", "kilogram"]),
    ("ml", "ml", 1, &["mlt"]),
    ("cl", "ml", 10, &["clt"]),
    ("dl", "ml", 100, &["dlt"]),
    ("l", "ml", 1_000, &["ltr", "liter", "litre", "litra"]),
    ("m³", "ml", 1_000_000, &["mtq", "m3", "cbm"]),
    ("cm", "cm", 1, &["cmt"]),
    ("m", "cm", 100, &["mtr", "meter", "metre", "lm"]),
    ("m²", "m²", 1, &["mtk", "m2", "sqm", "kvm"]),
    ("oz", "oz", 1, &["onz"]),
    ("lb", "oz", 16, &["lbr", "lbs"]),
    ("fl oz", "fl oz", 1, &["oza", "floz"]),
    ("ft", "ft", 1, &["fot"]),
    ("ft²", "ft²", 1, &["ftk", "sqft"]),
    ("pcs", "pcs", 1, &ONE_ITEM),
];

/// What a measure of the product costs.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct UnitPrice {
    pub(super) price: Money,
    /// Such as `100 ml`.
    pub(super) unit: String,
}

impl UnitPrice {
    /// From an `item` whose amount is the price of a measure.
    pub(super) fn stated(item: Item, price: Money) -> Option<Self> {
        let measure = match item.children("referencequantity").next() {
            Some(quantity) => Measure::of(quantity, item),
            None => Measure::of(item, item),
        };
        Some(Self { price, unit: measure?.label() })
    }

    /// From an `item` that gives the size of the pack, and the measure to compare it by.
    pub(super) fn of_pack(item: Item, price: Money) -> Option<Self> {
        let quantity = item.children("referencequantity").next()?;
        let pack = Measure::of(quantity, item)?;
        let measure = Measure::of(quantity.children("valuereference").next()?, quantity)?;
        let share = measure.in_smallest_units.checked_div(pack.in_smallest_units)?;
        let price = Decimal::from(price).checked_mul(share)?.round_dp(2);
        (measure.smallest_unit == pack.smallest_unit && !price.is_zero())
            .then(|| Self { price: price.into(), unit: measure.label() })
    }
}

struct Measure {
    count: Decimal,
    symbol: &'static str,
    smallest_unit: &'static str,
    in_smallest_units: Decimal,
}

impl Measure {
    /// The unit may stand on the item that holds the quantity, and may bring its own count: `100 g`.
    fn of(quantity: Item, holder: Item) -> Option<Self> {
        let text = unit_text(quantity).or_else(|| unit_text(holder))?;
        let text = text.trim_start_matches("per ").trim_start_matches('/');
        let (count, name) = text.split_at(text.find(char::is_alphabetic)?);
        let count = number(count).or_else(|| quantity.text("value").map_or(Some(Decimal::ONE), number))?;
        let &(symbol, smallest_unit, size, _) =
            UNITS.iter().find(|(symbol, _, _, names)| *symbol == name || names.contains(&name))?;
        Some(Self { count, symbol, smallest_unit, in_smallest_units: count * Decimal::from(size) })
    }

    fn label(&self) -> String {
        format!("{} {}", self.count, self.symbol)
    }
}

/// Whether the item's amount is the price of something other than one piece or pack.
pub(super) fn is_per_measure(item: Item) -> bool {
    let has_measure = |item: Item| unit_text(item).is_some_and(|unit| !ONE_ITEM.contains(&unit.as_str()));
    let is_several =
        |item: Item| item.text("value").and_then(number).is_some_and(|count| count > Decimal::ONE);
    // A quantity that has a reference of its own is the size of the item, and the price is the item's.
    let mut quantities =
        item.children("referencequantity").filter(|quantity| !quantity.has("valuereference"));
    has_measure(item) || quantities.any(|quantity| has_measure(quantity) || is_several(quantity))
}

/// A count above zero and below a billion.
pub(super) fn number(text: &str) -> Option<Decimal> {
    let text = text.trim().trim_end_matches('+');
    let has_thousands = text.rsplit_once(',').is_some_and(|(whole, last)| last.len() == 3 && whole != "0");
    let number = text.replace(',', if has_thousands { "" } else { "." }).parse::<Decimal>().ok()?;
    Some(number.round_dp(4).normalize()).filter(|&it| it > Decimal::ZERO && it < Decimal::from(1_000_000_000))
}

fn unit_text(item: Item) -> Option<String> {
    item.text("unitcode")
        .or_else(|| item.text("unittext"))
        .map(|unit| unit.trim_end_matches('.').to_lowercase())
}
