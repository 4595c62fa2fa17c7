//! Currency codes, and what each implies about how amounts are written.

use super::graph::Item;

/// Signs that belong to one currency. `$`, `kr` and `¥` do not.
const SIGNS: [(&str, &str); 9] = [
    ("€", "EUR"),
    ("£", "GBP"),
    ("₹", "INR"),
    ("zł", "PLN"),
    ("Kč", "CZK"),
    ("₽", "RUB"),
    ("₩", "KRW"),
    ("원", "KRW"),
    ("R$", "BRL"),
];
const CODES_IN_AMOUNTS: [&str; 12] =
    ["NOK", "SEK", "DKK", "ISK", "EUR", "USD", "GBP", "CHF", "PLN", "INR", "CAD", "AUD"];

pub(super) fn stated(item: Item) -> Option<String> {
    item.texts("pricecurrency").find_map(parse)
}

/// The value of a currency property.
fn parse(text: &str) -> Option<String> {
    let code = text.trim().to_ascii_uppercase();
    match code.as_str() {
        "NKR" => Some("NOK".into()),
        "EURO" => Some("EUR".into()),
        _ if code.len() == 3 && code.bytes().all(|byte| byte.is_ascii_uppercase()) => Some(code),
        _ => beside_amount(text),
    }
}

/// The currency that a price such as `26,00 €` names itself.
pub(super) fn beside_amount(text: &str) -> Option<String> {
    let by_sign = || SIGNS.into_iter().find(|(sign, _)| text.contains(sign)).map(|(_, code)| code);
    let mut words = text.split(|c: char| !c.is_alphabetic());
    words.find(|word| CODES_IN_AMOUNTS.contains(word)).or_else(by_sign).map(str::to_owned)
}

/// What the mark in `1.299` or `1,299` separates.
pub(super) enum Separator {
    Thousands,
    Decimals,
}

/// `None` where shops that use the currency write it both ways.
pub(super) fn lone_separator(currency: &str, mark: char) -> Option<Separator> {
    match (currency, mark) {
        ("BHD" | "IQD" | "JOD" | "KWD" | "LYD" | "OMR" | "TND", '.') => Some(Separator::Decimals),
        ("BHD" | "IQD" | "JOD" | "KWD" | "LYD" | "OMR" | "TND", _) => None,
        ("CLP" | "COP" | "HUF" | "IDR" | "ISK" | "KRW" | "PYG" | "VND", _) | ("JPY", ',') => {
            Some(Separator::Thousands)
        }
        ("AED" | "AUD" | "CAD" | "CNY" | "GBP" | "HKD" | "INR" | "MXN" | "NZD" | "SGD" | "USD", _) => {
            Some(if mark == ',' { Separator::Thousands } else { Separator::Decimals })
        }
        _ => None,
    }
}
