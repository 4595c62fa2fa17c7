//! The lines of robots.txt that say whether content may be given to an AI model: Cloudflare's
//! `Content-Signal: /blog/ search=yes, ai-input=no` and the IETF's `Content-Usage: /blog/ ai-use=n`.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::pattern::{Pattern, Target};

/// A Content-Signal or Content-Usage line. It displays as `line 3: Content-Signal: ai-input=no`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ContentSignal {
    line: u32,
    path: Option<Pattern>,
    permits: bool,
    #[serde(default)]
    pub(super) vocabulary: Vocabulary,
}

/// Two ways of saying the same thing. A line of one never overrules a line of the other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Vocabulary {
    #[default]
    ContentSignal,
    ContentUsage,
}

impl Vocabulary {
    pub(super) const ALL: [Self; 2] = [Self::ContentSignal, Self::ContentUsage];

    /// The label for "as input to a model".
    fn label(self) -> &'static str {
        match self {
            Self::ContentSignal => "ai-input",
            Self::ContentUsage => "ai-use",
        }
    }

    /// `None` if the list says nothing of that use. A strict parser would drop a list with a typing
    /// error in it, and with it a refusal that its author clearly meant.
    fn permits(self, preferences: &str) -> Option<bool> {
        let preferences = preferences.to_ascii_lowercase().replace('_', "-");
        let words: Vec<&str> = preferences
            .split(|c: char| !c.is_alphanumeric() && c != '-')
            .filter(|word| !word.is_empty())
            .collect();
        let says = |answers: &[&str]| {
            words.windows(2).any(|pair| pair[0] == self.label() && answers.contains(&pair[1]))
        };
        if says(&["no", "n", "false"]) { Some(false) } else { says(&["yes", "y"]).then_some(true) }
    }
}

/// Whether the value of a Content-Usage header says `ai-use=n`.
pub fn content_usage_refuses(value: &str) -> bool {
    Vocabulary::ContentUsage.permits(value) == Some(false)
}

impl ContentSignal {
    /// `None` if the line says nothing about input to a model.
    pub(super) fn read(line: u32, vocabulary: Vocabulary, value: &str) -> Option<Self> {
        let first = value.split([' ', '\t']).next().unwrap_or_default();
        // A path may hold a comma, but in `/blog/,ai-input=no` one stands for the space.
        let first = first.split_once(',').filter(|(_, rest)| rest.contains('=')).map_or(first, |cut| cut.0);
        let path = first.starts_with(['/', '*']).then(|| first.trim_end_matches(','));
        let permits = vocabulary.permits(&value[path.map_or(0, str::len)..])?;
        Some(Self { line, path: path.map(|path| path.to_owned().into()), permits, vocabulary })
    }

    /// The signal with the longest matching path decides, and "no" wins a tie.
    pub(super) fn refusal<'a>(
        signals: &'a [Self],
        vocabulary: Vocabulary,
        target: &Target,
    ) -> Option<&'a Self> {
        let applies = |signal: &&Self| {
            signal.vocabulary == vocabulary && signal.path.as_ref().is_none_or(|path| path.matches(target))
        };
        let rank = |signal: &&Self| (signal.path.as_ref().map_or(1, Pattern::specificity), !signal.permits);
        signals.iter().rev().filter(applies).max_by_key(rank).filter(|signal| !signal.permits)
    }
}

impl fmt::Display for ContentSignal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (key, yes, no) = match self.vocabulary {
            Vocabulary::ContentSignal => ("Content-Signal", "yes", "no"),
            Vocabulary::ContentUsage => ("Content-Usage", "y", "n"),
        };
        write!(f, "line {}: {key}: ", self.line)?;
        if let Some(path) = &self.path {
            write!(f, "{} ", path.as_written())?;
        }
        write!(f, "{}={}", self.vocabulary.label(), if self.permits { yes } else { no })
    }
}
