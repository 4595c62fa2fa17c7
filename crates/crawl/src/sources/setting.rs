//! One field's value, from the text that a person gives and back to it.

use mannerly_engine::{Source, SourceSettings};
use mannerly_extract::CssSelector;
use mannerly_prices::SourceTerms;
use mannerly_rules::source_list::{SourceField, join_patterns};

const MAX_NAME_CHARS: usize = 100;

/// Why an edit is refused. It names the field.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidEdit(String);

impl InvalidEdit {
    pub(super) fn of(field: SourceField, why: impl std::fmt::Display) -> Self {
        Self(format!("{}: {why}", field.words()))
    }

    pub(super) fn named(why: impl ToString) -> Self {
        Self(why.to_string())
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Setting {
    Credit(Option<String>),
    TextSelector(Option<String>),
    LeaveOutSelector(Option<String>),
    Include(Vec<String>),
    Exclude(Vec<String>),
    Paused(bool),
    Currency(Option<String>),
    Vat(Option<String>),
    Weight(SourceSettings),
    MaxAge(SourceSettings),
}

impl Setting {
    pub(super) fn read(field: SourceField, typed: &str) -> Result<Self, InvalidEdit> {
        let words: Vec<&str> = typed.split_whitespace().collect();
        let words = if typed.trim().eq_ignore_ascii_case("none") { &[][..] } else { &words[..] };
        let text = Some(words.join(" ")).filter(|text| !text.is_empty());
        let refuse = |why: String| InvalidEdit::of(field, why);
        let (terms, settings) = (SourceTerms::default(), SourceSettings::default());
        Ok(match field {
            SourceField::Credit => Self::Credit(text.map(name).transpose().map_err(refuse)?),
            SourceField::TextSelector => Self::TextSelector(text.map(selector).transpose().map_err(refuse)?),
            SourceField::LeaveOutSelector => {
                Self::LeaveOutSelector(text.map(selector).transpose().map_err(refuse)?)
            }
            SourceField::Include => Self::Include(patterns(words)),
            SourceField::Exclude => Self::Exclude(patterns(words)),
            SourceField::Paused => Self::Paused(yes_or_no(&text.unwrap_or_default()).map_err(refuse)?),
            SourceField::Currency => {
                Self::Currency(terms.with_currency(typed).map_err(InvalidEdit::named)?.written_currency())
            }
            SourceField::Vat => Self::Vat(terms.with_vat(typed).map_err(InvalidEdit::named)?.written_vat()),
            SourceField::Weight => Self::Weight(settings.with_weight(typed).map_err(InvalidEdit::named)?),
            SourceField::MaxAge => Self::MaxAge(settings.with_max_age(typed).map_err(InvalidEdit::named)?),
        })
    }
}

fn name(text: String) -> Result<String, String> {
    let steers = |it: char| {
        it.is_control()
            || matches!(it, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if text.chars().count() > MAX_NAME_CHARS {
        Err(format!("give at most {MAX_NAME_CHARS} characters"))
    } else if text.contains(steers) || !text.contains(char::is_alphanumeric) {
        Err("give the words that readers will see, with no control characters".into())
    } else {
        Ok(text)
    }
}

fn selector(text: String) -> Result<String, String> {
    text.parse::<CssSelector>().map(|selector| selector.to_string()).map_err(|why| why.to_string())
}

/// People also write `/a, /b`.
fn patterns(words: &[&str]) -> Vec<String> {
    let is_punctuated = words.len() > 1 && words.iter().rev().skip(1).all(|word| word.ends_with([',', ';']));
    let bare = |word: &&str| if is_punctuated { word.trim_end_matches([',', ';']) } else { word }.to_owned();
    words.iter().map(bare).collect()
}

fn yes_or_no(text: &str) -> Result<bool, String> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "y" | "1" | "x" | "paused" => Ok(true),
        "false" | "no" | "n" | "0" | "" => Ok(false),
        _ => Err("write yes or no".into()),
    }
}

/// A field's value as [`SourceEdit::read`](super::SourceEdit::read) takes it, or `None` if it has the default.
pub fn written(source: &Source, field: SourceField) -> Option<String> {
    let patterns = |patterns: &[String]| Some(join_patterns(patterns)).filter(|text| !text.is_empty());
    match field {
        SourceField::Credit => source.credit.clone(),
        SourceField::TextSelector => source.text_selector.clone(),
        SourceField::LeaveOutSelector => source.leave_out_selector.clone(),
        SourceField::Include => patterns(source.scope.include()),
        SourceField::Exclude => patterns(source.scope.exclude()),
        SourceField::Paused => source.paused.then(|| "true".to_owned()),
        SourceField::Currency => source.currency.clone(),
        SourceField::Vat => source.vat.clone(),
        SourceField::Weight => source.settings.weight.map(|weight| weight.to_string()),
        SourceField::MaxAge => source.settings.written_max_age(),
    }
}
