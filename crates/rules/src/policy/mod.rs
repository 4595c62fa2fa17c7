//! The policy file: one bot, and everything that it promises.

mod bot;
mod duration;
mod effective;
mod error;
mod keys;
mod kinds;
mod model;
mod names;
mod preset;
mod read;
mod schema;
mod spelling;
mod starter;
mod topics;
mod unknown;
mod value;
mod webhooks;

use std::collections::BTreeSet;
use std::time::Duration;

pub use bot::Bot;
pub use error::PolicyError;
pub use model::{Model, Provider};
pub use preset::Preset;
pub use topics::Topic;
pub use webhooks::{Endpoint, EventType, Webhooks};

use crate::{Matching, Network, Pace, Schedule, Site};

/// A checked policy, with its preset filling in what the file leaves out. `docs/policy.md` has every key.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Policy {
    /// The job, and the source of the defaults.
    pub preset: Preset,
    /// How the bot identifies itself.
    pub bot: Bot,
    /// When runs start.
    pub schedule: Schedule,
    /// Waits and retries.
    pub pace: Pace,
    /// How robots.txt is read, and for how long it holds.
    pub robots: RobotsPolicy,
    /// Which of a publisher's other signals are obeyed.
    pub signals: Signals,
    /// Whether and how requests are signed.
    pub signing: Signing,
    /// Limits on a request and on a run.
    pub fetch: Fetch,
    /// How much is stored, and for how long.
    pub keep: Keep,
    /// Used by the news preset only.
    pub summary: Summary,
    /// Used by the prices preset only.
    pub browser: Browser,
    /// Used by the prices preset only.
    pub matches: MatchPolicy,
    /// Hosts that skip DNS.
    pub network: Network,
    /// Who is told of events.
    pub webhooks: Webhooks,
}

/// The `[robots]` section.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RobotsPolicy {
    /// How rules are compared with an address.
    pub matching: Matching,
    /// For 5xx, 429, a network error or a challenge. Any other 4xx means no rules.
    pub unreachable: Unreachable,
    /// When the file is fetched again.
    pub max_age: MaxAge,
}

/// What to do when robots.txt cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unreachable {
    /// Go on as if it had no rules.
    Allow,
    /// Leave the site alone for this run.
    Skip,
}

/// How long a robots.txt is relied on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MaxAge {
    /// For one run, and no longer than 24 hours.
    Run,
    /// For this long after it was fetched, across runs.
    For(Duration),
}

/// Which of a publisher's signals are obeyed, besides `noai`. The default is none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signals {
    /// `tdm-reservation: 1`, as a header or a meta tag.
    pub tdm_reservation: bool,
    /// `ai-input=no` in a Content-Signal line of robots.txt.
    pub content_signal: bool,
    /// The reservations in `/.well-known/tdmrep.json`.
    pub tdm_file: bool,
    /// `ai-use=n` in Content-Usage, as a header or a line of robots.txt.
    pub content_usage: bool,
    /// `nosnippet`, `max-snippet` and `data-nosnippet`.
    pub snippets: bool,
    /// `max-image-preview`.
    pub image_preview: bool,
    /// `unavailable_after`.
    pub unavailable_after: bool,
}

/// Web Bot Auth. The key is kept apart from the policy.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signing {
    /// Whether requests are signed once there is a key.
    pub enabled: bool,
    /// Where the key directory is served, if not at the origin of `bot.url`.
    pub origin: Option<String>,
    /// Whether `Signature-Agent` is a bare string, as in early drafts, instead of a dictionary.
    pub legacy: bool,
}

/// The `[fetch]` section: limits on a request and on a run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fetch {
    /// Counted after decompression.
    pub max_bytes: usize,
    /// For the whole request, body included.
    pub timeout: Duration,
    /// How many are followed from one address. robots.txt always gets five.
    pub redirects: u8,
    /// Per source and run.
    pub max_pages: usize,
    /// Whether an article is fetched again when its feed says that it has changed.
    pub corrections: bool,
}

/// The `[keep]` section: how much is stored, and for how long.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Keep {
    /// How many characters of an article's text are stored.
    pub text_chars: usize,
    /// How long after the fetch the text of an article never shown is removed.
    pub unshown: Duration,
    /// How long the request log is kept.
    pub requests: Duration,
}

/// The `[summary]` section: how articles are chosen and summarized.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The longest that a summary may be.
    pub max_words: usize,
    /// What the summaries' readers care about, unless there are `topics`.
    pub topic: String,
    /// Several topics in place of `topic`, in the order of their names.
    pub topics: Vec<Topic>,
    /// Words that mark an article as close to the topic.
    pub keywords: Vec<String>,
    /// How the writer is asked to write.
    pub style: Option<String>,
    /// The most tokens that the two models together may use in a day.
    pub daily_tokens: u64,
    /// How many articles the models work on at a time. `None` leaves it to the summarizer.
    pub at_once: Option<usize>,
    /// There is a writer exactly when there is a checker.
    pub writer: Option<Model>,
    /// The model that checks what the writer wrote.
    pub checker: Option<Model>,
}

/// The `[browser]` section: rendering pages in Chromium.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Browser {
    /// The only sites whose challenged pages may be rendered.
    pub sites: BTreeSet<Site>,
    /// For one rendered page.
    pub max_requests: usize,
    /// For one rendered page, waits included.
    pub timeout: Duration,
}

/// The `[matches]` section: joining offers that share no code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MatchPolicy {
    /// The confidence, in percent, from which a suggestion joins its offers unasked.
    pub threshold: Option<u8>,
}

impl Policy {
    /// The origin that signed requests name as the home of the key directory, such as `https://example.com`.
    pub fn signature_agent(&self) -> String {
        self.signing.origin.clone().or_else(|| bot::origin_of(&self.bot.url)).unwrap_or_default()
    }

    /// A sentence for each key that is laxer than RFC 9309, with its remedy.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if !self.robots.matching.patterns {
            warnings.push(
                "robots.patterns = false is laxer than RFC 9309: a rule such as `Disallow: /*.html$` is not \
                 obeyed. Set patterns = true under [robots]."
                    .to_owned(),
            );
        }
        if self.robots.unreachable == Unreachable::Allow {
            warnings.push(
                "robots.unreachable = \"allow\" is laxer than RFC 9309: a site is crawled even when its \
                 robots.txt fails to load. Set unreachable = \"skip\" under [robots]."
                    .to_owned(),
            );
        }
        warnings
    }
}
