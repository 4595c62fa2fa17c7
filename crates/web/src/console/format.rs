//! Numbers, times and addresses as the console writes them.

use jiff::Timestamp;
use mannerly_extract::Money;
use maud::{Markup, html};
use url::Url;

/// `1,299`
pub(super) fn number(value: impl ToString) -> String {
    let text = value.to_string();
    let (whole, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
    let mut grouped = String::new();
    for (position, digit) in whole.chars().enumerate() {
        if position > 0 && (whole.len() - position).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped + fraction
}

/// `1 site`, `2,000 sites`
pub(super) fn counted(count: impl ToString, noun: &str) -> String {
    let count = number(count);
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

pub(super) fn price(amount: Option<Money>, currency: Option<&str>) -> Markup {
    html! {
        @match amount {
            Some(amount) => span.price { (number(amount)) @if let Some(currency) = currency { " " small { (currency) } } },
            None => span.muted { "no price" },
        }
    }
}

/// For drawing, never for arithmetic that is shown.
pub(super) fn float(amount: Money) -> f64 {
    amount.to_string().parse().unwrap_or_default()
}

/// `0 s` if `to` is the earlier.
pub(super) fn span(from: Timestamp, to: Timestamp) -> String {
    match to.duration_since(from).as_secs().max(0) {
        seconds @ ..60 => format!("{seconds} s"),
        seconds @ ..3600 => format!("{} min", seconds / 60),
        seconds @ ..172_800 => format!("{} h", seconds / 3600),
        seconds => format!("{} days", seconds / 86_400),
    }
}

/// `3 h ago`, for something that has happened. It is never in the future, though its clock may have been ahead.
pub(super) fn relative(time: Timestamp, now: Timestamp) -> Markup {
    let is_recent = now.duration_since(time).as_secs() < 60;
    with_exact(time, if is_recent { "just now".to_owned() } else { format!("{} ago", span(time, now)) })
}

/// `in 3 h`, for something that is to come.
pub(super) fn ahead(time: Timestamp, now: Timestamp) -> Markup {
    with_exact(time, format!("in {}", span(now, time)))
}

/// The exact time shows on hover.
fn with_exact(time: Timestamp, text: String) -> Markup {
    html! { time datetime=(format!("{time:.0}")) title=(moment(time)) { (text) } }
}

pub(super) fn moment(time: Timestamp) -> String {
    time.strftime("%-d %b %Y, %H:%M:%S UTC").to_string()
}

pub(super) fn day(time: Timestamp) -> String {
    time.strftime("%-d %b %Y").to_string()
}

pub(super) fn host(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_start_matches("www.")
}

pub(super) fn path(url: &Url) -> &str {
    &url[url::Position::BeforePath..]
}

/// An address in the console, with the parameters that are not empty.
pub(super) fn link(path: &str, parameters: &[(&str, &str)]) -> String {
    let given = parameters.iter().filter(|(_, value)| !value.is_empty());
    let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
    if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") }
}

/// `InStock` is `In stock`.
pub(super) fn availability(name: Option<&str>) -> String {
    let name = match name {
        None => "Stock not stated",
        Some("PreOrder") => "Pre-order",
        Some("PreSale") => "Pre-sale",
        Some(name) => name,
    };
    let mut words = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && !words.is_empty() {
            words.push(' ');
            words.extend(letter.to_lowercase());
        } else {
            words.push(letter);
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_has_happened_is_never_in_the_future() {
        let at = |second| Timestamp::from_second(second).unwrap();
        for (time, words) in [(1018, "just now"), (9000, "just now"), (941, "just now"), (820, "3 min ago")] {
            assert!(relative(at(time), at(1000)).0.contains(&format!(">{words}<")), "{time}");
        }
        assert!(ahead(at(1018), at(1000)).0.contains(">in 18 s<"));
    }
}
