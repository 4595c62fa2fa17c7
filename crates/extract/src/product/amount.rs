//! Amounts as shops write them: `1 299,-`, `kr 1.299,50`, `$1,106.18`, `1'299.00`.

use super::Money;
use super::currency::{self, Separator};

/// Words before a number, or after it, that make it something other than the price of one item.
const RATE_MARKS: [&str; 4] = ["/", "per ", "pr ", "pr. "];
const ONE_ITEM: [&str; 10] = ["st", "stk", "stück", "kpl", "szt", "pc", "piece", "each", "item", "par"];
const MULTIPLIERS: [&str; 7] = ["k", "mill", "million", "lakh", "crore", "万", "만"];

/// Every amount that the text could mean. One is a price; more than one is ambiguous.
pub(super) fn readings(text: &str, currency: Option<&str>) -> Vec<Money> {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    // `kr 1.299` and `1.299,-` are written for people, who are not shown three decimals.
    let for_people = text.contains(|c: char| !c.is_ascii_digit() && !matches!(c, '.' | ','));
    let mut found = Vec::new();
    let mut rest = text.as_str();
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let (before, from) = rest.split_at(start);
        let (number, after) = from.split_at(number_length(from));
        let opens_text = rest.len() == text.len();
        rest = after;
        if opens_text && before.ends_with(['-', '−']) || is_not_a_price(after) {
            continue;
        }
        let is_fraction = before.strip_suffix('.').is_some_and(|sign| !sign.ends_with(char::is_alphabetic));
        let decimals =
            if is_fraction { vec![format!("0.{number}")] } else { decimals(number, currency, for_people) };
        found.extend(decimals.iter().filter_map(|decimal| Money::price(decimal)));
    }
    found.sort();
    found.dedup();
    found
}

fn is_not_a_price(after: &str) -> bool {
    let tail = after.split(|c: char| c.is_ascii_digit()).next().unwrap_or_default().trim_start();
    let first_word =
        |text: &str| text.trim_start().chars().take_while(|c| c.is_alphabetic()).collect::<String>();
    let is_rate = RATE_MARKS.iter().filter_map(|mark| tail.split_once(mark)).any(|(_, unit)| {
        let unit = first_word(unit);
        !unit.is_empty() && !ONE_ITEM.contains(&unit.as_str())
    });
    is_rate || tail.starts_with('%') || MULTIPLIERS.contains(&first_word(tail).as_str())
}

/// The length of the number that `text` starts with, its separators included.
fn number_length(text: &str) -> usize {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let mut end = digits(text);
    let mut may_group = end <= 3;
    while let Some(mark) = text[end..].chars().next() {
        let next = end + mark.len_utf8();
        match (mark, digits(&text[next..])) {
            ('.' | ',', 1..) | (':', 2) => may_group = false,
            (' ' | '\'' | '’', 3) if may_group => {}
            _ => break,
        }
        end = next + digits(&text[next..]);
    }
    end
}

/// The number in plain decimal notation: none if it is malformed, two if it is ambiguous.
fn decimals(number: &str, currency: Option<&str>, for_people: bool) -> Vec<String> {
    let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
    let Some((whole, last)) = number.rsplit_once(['.', ',', ':']) else { return vec![digits(number)] };
    let mark = char::from(number.as_bytes()[whole.len()]);
    let (as_thousands, as_decimals) = (digits(number), format!("{}.{last}", digits(whole)));

    if whole.contains(mark) {
        return Vec::from_iter(is_grouped(number).then_some(as_thousands));
    }
    if whole.contains(['.', ',', ':']) {
        return Vec::from_iter(is_grouped(whole).then_some(as_decimals));
    }
    if last.len() != 3 || whole.len() > 3 || whole.starts_with('0') {
        return vec![as_decimals];
    }
    match currency.and_then(|code| currency::lone_separator(code, mark)) {
        Some(Separator::Decimals) => vec![as_decimals],
        None if !for_people => vec![as_decimals, as_thousands],
        _ => vec![as_thousands],
    }
}

/// Groups of three, or the Indian `1,29,999`.
fn is_grouped(number: &str) -> bool {
    let lengths: Vec<usize> = number.split(['.', ',']).map(str::len).collect();
    matches!(lengths.as_slice(), [1..=3, middle @ .., 3] if middle.iter().all(|length| matches!(length, 2 | 3)))
}
