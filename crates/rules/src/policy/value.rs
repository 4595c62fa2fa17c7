//! One value in the file, read as the type that its key needs.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::time::Duration;

use toml::Spanned;
use toml::de::DeValue;

use super::duration;
use super::error::Problem;

const QUOTED_CHARS: usize = 60;

pub(super) struct Value<'a> {
    /// The dotted name, such as `pace.delay`.
    pub(super) key: String,
    pub(super) toml: &'a Spanned<DeValue<'a>>,
    /// The whole file, for line numbers and quotations.
    pub(super) file: &'a str,
    /// Whether the policy was accepted once already, perhaps under looser checks.
    pub(super) is_stored: bool,
}

impl<'a> Value<'a> {
    /// For every check beyond the value's type. A stored policy passes them all, so they can be tightened.
    pub(super) fn passes(&self, check: bool) -> bool {
        check || self.is_stored
    }

    pub(super) fn problem(&self, message: String) -> Problem {
        Problem::at(self.file, self.toml.span().start, message)
    }

    /// The value is wrong, and `wanted` says what to write.
    pub(super) fn instead(&self, wanted: impl Display) -> Problem {
        let written =
            self.file.get(self.toml.span()).and_then(|text| text.lines().next()).unwrap_or_default();
        let mut found: String = written.chars().take(QUOTED_CHARS).collect();
        if self.toml.get_ref().is_table() {
            found = "a table".to_owned();
        } else if found.len() < self.toml.span().len() {
            found.push('…');
        }
        self.problem(format!("{} cannot be {found}; write {wanted}", self.key))
    }

    pub(super) fn as_str(&self) -> Option<&'a str> {
        self.toml.get_ref().as_str().map(str::trim)
    }

    pub(super) fn is_word(&self, word: &str) -> bool {
        self.as_str().is_some_and(|text| text.eq_ignore_ascii_case(word))
    }

    pub(super) fn text(&self, example: &str, max_chars: usize) -> Result<String, Problem> {
        match self.as_str() {
            None => Err(self.instead(format!("text in quotes, such as \"{example}\""))),
            Some(text) if !self.passes(!text.is_empty()) => {
                Err(self.problem(format!("{} is empty; fill it in, such as \"{example}\"", self.key)))
            }
            Some(text) if !self.passes(text.chars().count() <= max_chars) => {
                Err(self.instead(format!("at most {max_chars} characters")))
            }
            Some(text) => Ok(text.to_owned()),
        }
    }

    /// `None` for `""`.
    pub(super) fn text_or_none(&self, example: &str, max_chars: usize) -> Result<Option<String>, Problem> {
        (self.as_str() != Some("")).then(|| self.text(example, max_chars)).transpose()
    }

    pub(super) fn flag(&self) -> Result<bool, Problem> {
        self.toml.get_ref().as_bool().ok_or_else(|| self.instead("true or false, without quotes"))
    }

    pub(super) fn choice<T: Copy>(&self, choices: &[(&str, T); 2]) -> Result<T, Problem> {
        let chosen = choices.iter().find(|(word, _)| self.is_word(word)).map(|&(_, choice)| choice);
        chosen.ok_or_else(|| self.instead(format!("\"{}\" or \"{}\"", choices[0].0, choices[1].0)))
    }

    pub(super) fn number<T: TryFrom<i64> + PartialOrd + Display>(
        &self,
        bounds: RangeInclusive<T>,
    ) -> Result<T, Problem> {
        let integer = self.toml.get_ref().as_integer();
        let number = integer.and_then(|integer| i64::from_str_radix(integer.as_str(), integer.radix()).ok());
        number
            .and_then(|number| T::try_from(number).ok())
            .filter(|number| self.passes(bounds.contains(number)))
            .ok_or_else(|| {
                let quotes = if self.as_str().is_some() { ", without quotes" } else { "" };
                self.instead(format!("a whole number from {} to {}{quotes}", bounds.start(), bounds.end()))
            })
    }

    /// `None` for `word`.
    pub(super) fn number_or(
        &self,
        word: &str,
        bounds: RangeInclusive<usize>,
    ) -> Result<Option<usize>, Problem> {
        if self.is_word(word) {
            return Ok(None);
        }
        let (least, most) = (*bounds.start(), *bounds.end());
        let wanted = format!("\"{word}\" or a whole number from {least} to {most}, without quotes");
        self.number(bounds).map(Some).map_err(|_| self.instead(wanted))
    }

    pub(super) fn duration(&self, bounds: RangeInclusive<Duration>) -> Result<Duration, Problem> {
        self.duration_within(&bounds).ok_or_else(|| self.instead(duration_wanted(&bounds)))
    }

    /// `None` stands for the word.
    pub(super) fn duration_or(
        &self,
        word: &str,
        bounds: RangeInclusive<Duration>,
    ) -> Result<Option<Duration>, Problem> {
        match self.duration_within(&bounds) {
            None if !self.is_word(word) => {
                Err(self.instead(format!("\"{word}\" or {}", duration_wanted(&bounds))))
            }
            duration => Ok(duration),
        }
    }

    fn duration_within(&self, bounds: &RangeInclusive<Duration>) -> Option<Duration> {
        self.as_str().and_then(duration::parse).filter(|duration| self.passes(bounds.contains(duration)))
    }

    pub(super) fn items(&self, example: &str) -> Result<Vec<Self>, Problem> {
        let items = self.toml.get_ref().as_array();
        let items = items.ok_or_else(|| self.instead(format!("a list, such as [\"{example}\"]")))?;
        Ok(items.iter().map(|toml| Self { key: self.key.clone(), toml, ..*self }).collect())
    }

    /// The names and values of a table whose names are the operator's own.
    pub(super) fn entries(&self, example: &str) -> Result<Vec<(&'a str, Self)>, Problem> {
        let table = self.toml.get_ref().as_table();
        let table = table.ok_or_else(|| self.instead(format!("a table, such as {{ {example} }}")))?;
        let mut entries = Vec::new();
        for (name, toml) in table {
            let name: &str = name.get_ref();
            let value = Self { key: format!("{}.{name:?}", self.key), toml, ..*self };
            // TOML reads an unquoted `example.com` as a table named `example`.
            if toml.get_ref().is_table() {
                return Err(value.problem(format!("names in {} need quotes, as in {example}", self.key)));
            }
            entries.push((name.trim(), value));
        }
        Ok(entries)
    }
}

fn duration_wanted(bounds: &RangeInclusive<Duration>) -> String {
    let (least, most) = (duration::write(*bounds.start()), duration::write(*bounds.end()));
    format!("a duration from \"{least}\" to \"{most}\", in quotes and with a unit (ms, s, m, h or d)")
}
