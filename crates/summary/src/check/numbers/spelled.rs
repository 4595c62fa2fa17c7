//! Numbers in words. `text2num` reads them, but for Norwegian and Swedish.

use std::sync::LazyLock;

use text2num::error::Error;
use text2num::text2digits;

use super::{Number, nordic, units};
use crate::text::{Language, List, Words};

const MAX_WORDS: usize = 10;

/// Before "million" or the like, these count one.
static ONE: List = List::new("a one en ein ett et én eine einer een un une uno una um uma");

enum Reading {
    Count(f64),
    Ordinal(f64),
    /// As "hundred and" is.
    Unfinished,
}

/// The longest count that starts with the word at `start`.
pub(super) fn read(words: &Words<'_>, start: usize, language: Language) -> Option<Number> {
    let first = &words.all[start].folded;
    // Alone, "hundreds" and the end of "pour cent" count nothing.
    if units::scale(first, language).is_some()
        || matches!(&**first, "hundreds" | "thousands" | "ciento" | "cento")
    {
        return None;
    }
    let is_one = ONE.has(first) && units::scale_at(words, start + 1, language).is_some();
    let mut counts =
        readings(words, start, language).into_iter().filter_map(|(end, reading)| match reading {
            Reading::Count(value) if value >= 2.0 => Some((end, value)),
            _ => None,
        });
    let (end, value) = counts.next_back().or(is_one.then_some((start + 1, 1.0)))?;
    let each = words.all[start..end].iter().filter_map(|word| match reading(&word.folded, language)? {
        Reading::Count(value) if end > start + 1 => Some(value),
        _ => None,
    });
    let scale = units::scale(&words.all[end - 1].folded, language);
    Some(Number { parts: each.collect(), scale, ..spelled(start, end, value) })
}

/// What the words state besides their counts: one, ordinals, and a scale that stands alone.
pub(super) fn loose(words: &Words<'_>, language: Language) -> Vec<Number> {
    let mut found = Vec::new();
    for (start, word) in words.all.iter().enumerate() {
        let follows_a_count = start > 0 && words.all[start - 1].folded.ends_with(char::is_numeric);
        let scale = units::scale(&word.folded, language).filter(|_| !follows_a_count);
        found.extend(scale.map(|value| spelled(start, start + 1, value)));
        for (end, reading) in readings(words, start, language) {
            match reading {
                Reading::Ordinal(value) => found.push(spelled(start, end, value)),
                Reading::Count(value) if value < 2.0 || (scale.is_some() && end > start + 1) => {
                    found.push(spelled(start, end, value));
                }
                _ => {}
            }
        }
    }
    for number in &mut found {
        number.written = words.spelling(&number.at).to_owned();
        number.unit = units::unit(words, &number.at);
    }
    found
}

pub(in crate::check) fn is_number_word(folded: &str, language: Language) -> bool {
    reading(folded, language).is_some()
}

fn spelled(start: usize, end: usize, value: f64) -> Number {
    Number { at: start..end, values: vec![value], is_spelled: true, ..Number::default() }
}

/// What the words from `start` say, for each place where they might end.
fn readings(words: &Words<'_>, start: usize, language: Language) -> Vec<(usize, Reading)> {
    let (mut phrase, mut found) = (String::new(), Vec::new());
    for (index, word) in words.all.iter().enumerate().skip(start).take(MAX_WORDS) {
        if index > start && !units::is_joining(words.gap_before(index)) {
            break;
        }
        phrase.push_str(&word.folded);
        match reading(&phrase, language) {
            None => break,
            Some(Reading::Unfinished) if index == start => break,
            Some(reading) => found.push((index + 1, reading)),
        }
        phrase.push(' ');
    }
    found
}

fn reading(phrase: &str, language: Language) -> Option<Reading> {
    use text2num::Language as Reader;
    static READERS: [(Language, LazyLock<Reader>); 8] = [
        (Language::English, LazyLock::new(Reader::english)),
        (Language::Nordic, LazyLock::new(Reader::danish)),
        (Language::German, LazyLock::new(Reader::german)),
        (Language::Dutch, LazyLock::new(Reader::dutch)),
        (Language::French, LazyLock::new(Reader::french)),
        (Language::Spanish, LazyLock::new(Reader::spanish)),
        (Language::Portuguese, LazyLock::new(Reader::portugese)),
        (Language::Italian, LazyLock::new(Reader::italian)),
    ];
    if language == Language::Nordic {
        let (count, ordinal) = (nordic::count(phrase), nordic::ordinal(phrase));
        if let Some(reading) = count.map(Reading::Count).or(ordinal.map(Reading::Ordinal)) {
            return Some(reading);
        }
        if phrase.strip_suffix(" og").is_some_and(|before| nordic::count(before).is_some()) {
            return Some(Reading::Unfinished);
        }
    }
    let (_, reader) = READERS.iter().find(|(one, _)| *one == language)?;
    match text2digits(phrase, &**reader) {
        Ok(digits) => {
            let bare = digits.trim_end_matches(|letter: char| !letter.is_ascii_digit());
            let value = bare.parse().ok()?;
            Some(if bare == digits { Reading::Count(value) } else { Reading::Ordinal(value) })
        }
        Err(Error::Incomplete) => Some(Reading::Unfinished),
        Err(_) => None,
    }
}
