//! robots.txt (RFC 9309): read once for one bot, then asked about many addresses.

mod directive;
mod groups;
mod signal;
mod text;
mod verdict;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::pattern::Target;
use signal::Vocabulary;
pub use signal::{ContentSignal, content_usage_refuses};
use verdict::Rule;
pub use verdict::Verdict;

/// How rules are compared with an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Matching {
    /// Whether `*` and `$` are read. If not, a rule is a plain prefix.
    pub patterns: bool,
    /// Which rule decides when several match.
    pub precedence: Precedence,
}

impl Matching {
    /// The standard's way: wildcards are read, and the longest match decides.
    pub const RFC_9309: Self = Self { patterns: true, precedence: Precedence::Longest };
}

/// Which of several matching rules decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precedence {
    /// The longest, and Allow in a tie.
    Longest,
    /// Any Disallow.
    Disallow,
}

/// What one robots.txt asks of one bot. The default asks nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Robots {
    rules: Vec<Rule>,
    crawl_delay: Option<Duration>,
    sitemaps: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    signals: Vec<ContentSignal>,
}

impl Robots {
    /// No more than this is read. Input that reaches it counts as cut, and loses its unfinished last line.
    pub const MAX_BYTES: usize = 512 * 1024;

    /// Keeps the groups that name `agent`, or else those for `*`. Whatever is not understood is skipped.
    pub fn parse(bytes: &[u8], agent: &str) -> Self {
        let mut groups = groups::Groups::new(agent);
        for (number, line) in (1..).zip(text::decode(bytes).lines()) {
            for directive in directive::read_line(line) {
                groups.add(number, directive);
            }
        }
        groups.finish()
    }

    /// Whether the address may be fetched, by its path and query. `/robots.txt` always may.
    pub fn check(&self, url: &Url, matching: Matching) -> Verdict {
        if url.path() == "/robots.txt" && url.query().is_none() {
            return Verdict::by(None);
        }
        let target = Target::of(url);
        let matches = |rule: &&Rule| {
            if matching.patterns { rule.pattern.matches(&target) } else { rule.pattern.is_prefix_of(&target) }
        };
        let rank = |rule: &&Rule| {
            let overrides = matching.precedence == Precedence::Disallow && !rule.allow;
            (overrides, rule.pattern.specificity(), rule.allow)
        };
        // Reversed so that the first of equal rules is the one named.
        Verdict::by(self.rules.iter().rev().filter(matches).max_by_key(rank))
    }

    /// The Content-Signal line that says `ai-input=no` of this address, if one does.
    pub fn refuses_ai_input(&self, url: &Url) -> Option<&ContentSignal> {
        ContentSignal::refusal(&self.signals, Vocabulary::ContentSignal, &Target::of(url))
    }

    /// The Content-Usage line that says `ai-use=n` of this address, if one does.
    #[doc(hidden)]
    pub fn refuses_ai_use(&self, url: &Url) -> Option<&ContentSignal> {
        ContentSignal::refusal(&self.signals, Vocabulary::ContentUsage, &Target::of(url))
    }

    /// Each rule for the bot, in order, as the verdict that it gives.
    pub fn rules(&self) -> impl ExactSizeIterator<Item = Verdict> + '_ {
        self.rules.iter().map(|rule| Verdict::by(Some(rule)))
    }

    /// At most 24 hours.
    pub fn crawl_delay(&self) -> Option<Duration> {
        self.crawl_delay
    }

    /// As written, so possibly relative; in order, each once.
    pub fn sitemaps(&self) -> &[String] {
        &self.sitemaps
    }
}
