//! The reasons not to use a page, and how each is recognised.

mod challenge;
pub(crate) mod demand;
pub(crate) mod paywall;
mod stand_in;
mod stock_phrases;
mod tdm;

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::declared::Declared;
use crate::directives::{forbids_ai, robots_tags};
pub use challenge::is_challenge;
pub use stand_in::is_outage_page;
pub(crate) use stand_in::stand_in;
pub use tdm::reserves_tdm;

/// Why a page is not used.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    /// Marked as paid, cut off by a demand to subscribe, or replaced by a sign-in form.
    Paywall,
    /// The publisher has asked that it not be used for AI.
    Noai,
    /// A bot check was served in its place.
    Challenge,
    /// A cookie notice was served in its place.
    ConsentWall,
    /// An error message was served with a status of success.
    ErrorPage,
    /// It has less than a sentence, needs scripts, or is not text at all.
    NoText,
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Paywall => "behind a paywall",
            Self::Noai => "marked noai",
            Self::Challenge => "a bot challenge",
            Self::ConsentWall => "a consent wall",
            Self::ErrorPage => "an error page",
            Self::NoText => "no article text",
        })
    }
}

/// A refusal, with what on the page shows it.
pub(crate) struct Refused {
    pub(crate) refusal: Refusal,
    pub(crate) evidence: Option<String>,
}

impl Refused {
    pub(crate) fn by(refusal: Refusal, evidence: impl fmt::Display) -> Self {
        Self { refusal, evidence: Some(evidence.to_string()) }
    }

    /// For a page that stands in for the one asked for.
    pub(crate) fn stand_in(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Paywall => Self::by(refusal, "the page is a sign-in form"),
            _ => refusal.into(),
        }
    }
}

impl From<Refusal> for Refused {
    fn from(refusal: Refusal) -> Self {
        Self { refusal, evidence: None }
    }
}

/// The refusal that the publisher has marked the page with, if any.
pub(crate) fn declared(declared: &Declared, agent: Option<&str>) -> Option<Refused> {
    match robots_tags(declared, agent).find(|tag| forbids_ai(tag.content, agent)) {
        Some(tag) => Some(Refused::by(Refusal::Noai, tag)),
        None => paywall::marker(declared).map(|marker| Refused::by(Refusal::Paywall, marker)),
    }
}

/// Whether `lowercase` holds one of the `|`-separated phrases.
pub(crate) fn mentions(lowercase: &str, phrases: &str) -> bool {
    // This is asked of many short names, which lack some letter of most phrases.
    let letters = |text: &str| text.bytes().fold(0_u64, |set, byte| set | (1 << (byte % 64)));
    let missing = if lowercase.len() < 200 { !letters(lowercase) } else { 0 };
    phrases.split(['|']).any(|phrase| letters(phrase) & missing == 0 && lowercase.contains(phrase))
}

/// What follows the first of the `|`-separated phrases that `lowercase` opens with, in whole words.
fn after_opening<'a>(lowercase: &'a str, phrases: &str) -> Option<&'a str> {
    let mut rests = phrases.split('|').filter_map(|phrase| lowercase.strip_prefix(phrase));
    rests.find(|rest| !rest.starts_with(char::is_alphanumeric))
}
