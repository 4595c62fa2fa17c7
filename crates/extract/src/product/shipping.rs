//! What an offer's shipping costs.

use rust_decimal::Decimal;

use super::graph::{Item, Kind};
use super::{Money, currency, quote};

const MAX_RATES: usize = 32;
const FREE: [&str; 4] = ["free", "gratis", "ilmainen", "frítt"];

/// The lowest rate in `currency` that holds for an order of this one item at `price`.
pub(super) fn lowest(offer: Item, price: Option<Money>, currency: Option<&str>) -> Option<Money> {
    let details = offer.children("shippingdetails").take(MAX_RATES);
    let details = details.filter(|&it| quote::flag(it, "doesnotship") != Some(true));
    let charges =
        offer.children("pricespecification").take(MAX_RATES).filter(|it| it.kind() == Kind::Delivery);
    let is_reached = |charge: &Item| {
        charge.children("eligibletransactionvolume").take(MAX_RATES).all(|volume| {
            let least = ["minprice", "price"].into_iter().find_map(|name| amount(volume, name, currency));
            let most = amount(volume, "maxprice", currency);
            least <= price && most.is_none_or(|most| price <= Some(most))
        })
    };
    let rates = details.filter_map(|details| rate(details, currency));
    rates.chain(charges.filter(is_reached).filter_map(|charge| amount(charge, "price", currency))).min()
}

/// A rate is a plain amount, a `MonetaryAmount`, or settings that hold one.
fn rate(details: Item, currency: Option<&str>) -> Option<Money> {
    let rates = details.children("shippingrate").take(MAX_RATES);
    let rates = rates.map(|rate| rate.children("shippingrate").next().unwrap_or(rate));
    let stated = |rate| {
        ["value", "price", "minvalue", "maxvalue"].into_iter().find_map(|it| amount(rate, it, currency))
    };
    rates.filter_map(stated).min().or_else(|| amount(details, "shippingrate", currency))
}

fn amount(item: Item, property: &str, currency: Option<&str>) -> Option<Money> {
    let text = item.text(property)?;
    let digits = || text.chars().filter(char::is_ascii_digit);
    if digits().next().is_some() && digits().all(|digit| digit == '0')
        || FREE.contains(&text.to_lowercase().as_str())
    {
        // A rate in another currency is for another country, even if it is zero.
        return is_in(item, currency).then(|| Decimal::ZERO.into());
    }
    match quote::readings(item, property, currency).as_slice() {
        [amount] if is_in(item, currency) => Some(*amount),
        _ => None,
    }
}

fn is_in(item: Item, currency: Option<&str>) -> bool {
    currency::stated(item).zip(currency).is_none_or(|(stated, wanted)| stated == wanted)
}
