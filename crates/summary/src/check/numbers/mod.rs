//! Numbers by their value, so that "$4.2m" is "4,200,000 dollars" and is not "€4.2 billion".

mod derived;
mod digits;
mod measures;
mod nordic;
mod spelled;
mod units;

use std::ops::Range;

pub(super) use self::spelled::is_number_word;
use super::{Doubt, Fault, Findings};
use crate::text::{Language, Words};

/// Of the numbers in one text that the article does not state, so many may be doubts. The rest are faults.
const MAX_DERIVED: usize = 20;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Number {
    pub(crate) written: String,
    /// Which words it is.
    at: Range<usize>,
    /// Each way to read it: "5m" is five million or five metres. A version or a long id has none.
    values: Vec<f64>,
    /// What it would be as several numbers: "10.30" may be a time, and "5 300" two counts.
    parts: Vec<f64>,
    /// What "million" or the like multiplies it by.
    scale: Option<f64>,
    is_spelled: bool,
    /// A currency's sign, `%`, or `p` for percentage points.
    unit: Option<char>,
    /// Its unit may be one that is not read here, or stand at the other end of a range.
    may_have_any_unit: bool,
    measure: Option<measures::Measure>,
    /// Its values have no sign, since "fell 3%" is "-3%".
    is_negative: bool,
}

impl Number {
    pub(crate) fn is_among(&self, stated: &[Self]) -> bool {
        stated.iter().any(|other| {
            let units_agree = match (self.unit, other.unit) {
                (None, _) => true,
                (Some(_), None) => other.may_have_any_unit,
                (own, other) => own == other,
            };
            units_agree && self.has_value_of(other)
        })
    }

    pub(super) fn is_in_digits(&self) -> bool {
        !self.is_spelled
    }

    pub(super) fn has_value_of(&self, other: &Self) -> bool {
        self.written == other.written || other.values.iter().any(|value| self.is(*value))
    }

    fn is(&self, value: f64) -> bool {
        self.values.iter().any(|own| are_equal(*own, value))
    }
}

fn are_equal(one: f64, other: f64) -> bool {
    (one - other).abs() <= 1e-14 * one.abs()
}

/// Those in digits, and counts in words from two up. "One" is more often a pronoun or an article.
pub(crate) fn numbers(words: &Words<'_>) -> Vec<Number> {
    numbers_in(words, Language::of(words))
}

pub(super) fn numbers_in(words: &Words<'_>, language: Language) -> Vec<Number> {
    let (mut found, mut index) = (Vec::<Number>::new(), 0);
    while index < words.all.len() {
        let Some(mut number) =
            digits::read(words, index, language).or_else(|| spelled::read(words, index, language))
        else {
            index += 1;
            continue;
        };
        while let Some(scale) = units::scale_at(words, number.at.end, language) {
            number.values.iter_mut().for_each(|value| *value *= scale);
            (number.scale, number.at.end) = (Some(number.scale.unwrap_or(1.0) * scale), number.at.end + 1);
        }
        index = number.at.end;
        number.written = words.spelling(&number.at).to_owned();
        number.unit = units::unit(words, &number.at);
        number.measure = measures::measure(words, &number);
        number.is_negative = measures::is_negative(words, &number.at);
        number.may_have_any_unit |= units::may_be_unread(words, &number.at);
        if let Some(before) = found.last_mut().filter(|before| units::is_range(words, &before.at, &number.at))
        {
            (before.may_have_any_unit, number.may_have_any_unit) = (true, true);
            // As in "4 to 5 million".
            if let (None, Some(scale), Some(value)) = (before.scale, number.scale, before.values.first()) {
                before.values.push(value * scale);
            }
        }
        found.push(number);
    }
    found
}

/// The numbers of an article.
pub(super) struct Stated<'a> {
    article: &'a Words<'a>,
    numbers: Vec<Number>,
    /// Words such as "one", "third" and "thousand", which bear out a figure but are not checked in a draft.
    loose: Vec<Number>,
}

impl<'a> Stated<'a> {
    pub(super) fn in_article(article: &'a Words<'a>, language: Language) -> Self {
        Self { article, numbers: numbers_in(article, language), loose: spelled::loose(article, language) }
    }

    pub(super) fn check(&self, draft: &Words<'_>, language: Language, findings: &mut Findings) {
        let mut unstated = 0;
        for number in numbers_in(draft, language) {
            let subject = draft.with_signs(&number.at).to_owned();
            let all = self.numbers.iter().chain(&self.loose);
            let mut same = all.filter(|other| number.is_among(std::slice::from_ref(other))).peekable();
            if let Some(first) = same.peek().copied() {
                if !same
                    .any(|other| other.is_negative == number.is_negative && !measures::differ(&number, other))
                {
                    let what = if first.is_negative == number.is_negative { "unit" } else { "sign" };
                    let question =
                        format!("The article has {subject} with another {what}. Does it mean the same?");
                    findings.doubt(Doubt { question, subject });
                }
                continue;
            }
            unstated += 1;
            match (unstated <= MAX_DERIVED).then(|| derived::origin(&number, draft, self)).flatten() {
                Some(origin) => findings.doubt(Doubt {
                    question: format!("The article does not state {subject}. {origin}"),
                    subject,
                }),
                None => findings.fail(Fault::Number(subject)),
            }
        }
    }
}
