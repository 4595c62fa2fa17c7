//! Numbers in digits, however a language groups them.

use super::{Number, units};
use crate::text::{Language, Words, ascii_digit};

/// A longer row of digits is an id, and is compared as it is written.
const MAX_DIGITS: usize = 14;

/// The number that starts in the word at `start`.
pub(super) fn read(words: &Words<'_>, start: usize, language: Language) -> Option<Number> {
    let first = &words.all[start].folded;
    let (digits, mut suffix) = split(&first[first.find(|letter| ascii_digit(letter).is_some())?..]);
    // The minutes of "10:00" say nothing.
    if digits == "00" {
        return None;
    }
    let (mut groups, mut marks) = (vec![digits], Vec::new());
    while let Some(next) = words.all.get(start + groups.len()).filter(|_| suffix.is_empty()) {
        let (digits, rest) = split(&next.folded);
        let is_thousands = digits.len() == 3 && groups[0].len() <= 3 && marks.iter().all(|mark| *mark == ' ');
        marks.push(match words.gap_before(start + groups.len()) {
            _ if digits.is_empty() => break,
            "." | "．" => '.',
            "," | "，" => ',',
            " " | "\u{a0}" | "\u{202f}" | "\u{2009}" | "'" | "’" if is_thousands => ' ',
            _ => break,
        });
        groups.push(digits);
        suffix = rest;
    }
    let scale = match suffix {
        "k" => Some(1e3),
        "m" => Some(1e6),
        "b" => Some(1e9),
        other => units::scale(other, language),
    };
    let plain = readings(&groups, &marks, language);
    let mut values: Vec<f64> = plain.iter().map(|value| value * scale.unwrap_or(1.0)).collect();
    values.extend(plain.iter().filter(|_| suffix == "m"));
    let is_time = groups.len() == 2 && groups[0].len() <= 2 && groups[1].len() == 2 && marks == ['.'];
    let has_parts = plain.is_empty() || is_time || marks.contains(&' ');
    Some(Number {
        at: start..start + groups.len(),
        values,
        parts: groups
            .iter()
            .filter(|_| has_parts && groups.len() > 1)
            .filter_map(|one| one.parse().ok())
            .collect(),
        scale,
        may_have_any_unit: matches!(suffix, "pc" | "pct"),
        ..Number::default()
    })
}

/// The digits that a word starts with, and the rest of it.
fn split(word: &str) -> (&str, &str) {
    word.split_at(word.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(word.len()))
}

/// The last mark is either the decimal one or groups thousands. Outside English, "1.200" may be either.
fn readings(groups: &[&str], marks: &[char], language: Language) -> Vec<f64> {
    let all = groups.concat();
    let Some(whole) = all.parse::<f64>().ok().filter(|_| all.len() <= MAX_DIGITS) else { return Vec::new() };
    let (Some((last, earlier)), Some(end)) = (marks.split_last(), groups.last()) else { return vec![whole] };
    let is_plain_english = language == Language::English && earlier.is_empty() && end.len() == 3;
    let may_group = end.len() == 3
        && groups[0] != "0"
        && earlier.iter().all(|mark| mark == last)
        && !(is_plain_english && *last == '.');
    let may_be_decimal = *last != ' ' && !earlier.contains(last) && !(is_plain_english && may_group);
    let decimal = whole / 10_f64.powi(end.len() as i32);
    [may_group.then_some(whole), may_be_decimal.then_some(decimal)].into_iter().flatten().collect()
}
