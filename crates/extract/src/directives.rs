//! The directives of X-Robots-Tag headers and robots meta tags, as Google defines them.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::date;
use crate::declared::Declared;

/// Directives that take a value, so that the word before their colon is not a bot's name.
const WITH_VALUE: [&str; 4] = ["max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"];

/// Longer than any date.
const VALUE_BYTES: usize = 80;

/// What a publisher allows to be shown of a page. The default sets no limit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Limits {
    /// In characters. `nosnippet` is 0.
    pub max_snippet: Option<usize>,
    /// The largest picture that may be shown.
    pub max_image_preview: Option<ImagePreview>,
    /// When the page may no longer be shown.
    pub unavailable_after: Option<Timestamp>,
}

/// The values of `max-image-preview`, strictest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ImagePreview {
    /// No picture.
    None,
    /// A thumbnail.
    Standard,
    /// A picture of any size.
    Large,
}

impl Limits {
    /// What one X-Robots-Tag value, or the content of a robots meta tag, says to this bot.
    /// A directive whose value cannot be read is ignored.
    pub fn read(directives: &str, agent: Option<&str>) -> Self {
        let ours = Addressed::to(agent, directives);
        // -1 means no limit, and is no `usize`.
        let lengths = ours.values("max-snippet").filter_map(|value| first_word(value).parse().ok());
        let sizes = ours.values("max-image-preview").filter_map(|value| match first_word(value) {
            "none" => Some(ImagePreview::None),
            "standard" => Some(ImagePreview::Standard),
            "large" => Some(ImagePreview::Large),
            _ => None,
        });
        let ends = ours.values("unavailable_after").filter_map(|value| date::parse(&value.to_uppercase()));
        Self {
            max_snippet: lengths.chain(ours.has("nosnippet").then_some(0)).min(),
            max_image_preview: sizes.min(),
            unavailable_after: ends.map(|end| end.timestamp()).min(),
        }
    }

    /// The stricter of each limit.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        fn least<T: Ord>(one: Option<T>, other: Option<T>) -> Option<T> {
            one.into_iter().chain(other).min()
        }
        Self {
            max_snippet: least(self.max_snippet, other.max_snippet),
            max_image_preview: least(self.max_image_preview, other.max_image_preview),
            unavailable_after: least(self.unavailable_after, other.unavailable_after),
        }
    }

    pub(crate) fn declared(declared: &Declared, agent: Option<&str>) -> Self {
        robots_tags(declared, agent)
            .map(|tag| Self::read(tag.content, agent))
            .fold(Self::default(), Self::and)
    }
}

/// Whether one X-Robots-Tag value, or the content of a robots meta tag, says `noai` to this bot.
///
/// A name and a colon address what follows to that bot alone, as in `otherbot: noindex, noai`.
pub fn forbids_ai(directives: &str, agent: Option<&str>) -> bool {
    Addressed::to(agent, directives).has("noai")
}

/// It displays as evidence: `meta tag robots: noindex, noai`.
pub(crate) struct MetaTag<'a> {
    pub(crate) name: &'a str,
    pub(crate) content: &'a str,
}

impl fmt::Display for MetaTag<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "meta tag {}: {}", self.name, self.content)
    }
}

/// The meta tags that speak to every bot, or to this one by name.
pub(crate) fn robots_tags<'a>(
    declared: &'a Declared,
    agent: Option<&'a str>,
) -> impl Iterator<Item = MetaTag<'a>> {
    ["robots", "x-robots-tag"].into_iter().chain(agent).flat_map(|name| declared.tags(name))
}

/// The part of a list of directives that is addressed to one bot, in lower case.
struct Addressed(String);

impl Addressed {
    fn to(agent: Option<&str>, directives: &str) -> Self {
        let mut is_ours = true;
        let ours = directives.split([',', ';', '\n']).filter_map(|mut directive| {
            if let Some((name, rest)) = directive.split_once(':')
                && is_bot_name(name.trim())
            {
                let mut our_names = ["*", "robots", "all"].into_iter().chain(agent);
                is_ours = our_names.any(|ours| ours.eq_ignore_ascii_case(name.trim()));
                directive = rest;
            }
            is_ours.then_some(directive)
        });
        Self(ours.collect::<Vec<_>>().join(",").to_ascii_lowercase())
    }

    fn has(&self, directive: &str) -> bool {
        self.0.split(is_separator).any(|word| word == directive)
    }

    /// What follows each use of the directive. A date has commas of its own, so a value is not cut at one.
    fn values(&self, directive: &'static str) -> impl Iterator<Item = &str> {
        self.0.split(directive).skip(1).filter_map(|rest| {
            let value =
                rest.trim_start().strip_prefix([':', '='])?.trim_start_matches([' ', '\t', '"', '\'']);
            Some(&value[..value.floor_char_boundary(VALUE_BYTES)])
        })
    }
}

fn is_separator(letter: char) -> bool {
    matches!(letter, ',' | ' ' | '\t' | '\r' | '"' | '\'')
}

fn first_word(value: &str) -> &str {
    value.split(is_separator).next().unwrap_or_default()
}

/// A space or a leading digit means a list of directives, or the time in `unavailable_after`.
fn is_bot_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '*')
        && !word.contains([' ', '='])
        && !WITH_VALUE.iter().any(|directive| directive.eq_ignore_ascii_case(word))
}
