//! The domains and links in a text.

use std::sync::LazyLock;

use mannerly_rules::Domain;
use regex::Regex;
use url::Url;

use super::pattern;
use crate::pasted::{self, has_real_ending};

/// A mail address, a link or a name with a dot in it.
pub(super) static CANDIDATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?ix) https?://[^\s<>"«»“”]+
         | (mailto:)? [\w.+%'-]+ @ [\w.-]*\w
         | (\*\.)? [\w-]+ (\.[\w-]+)+ (:\d+)? (/[^\s<>"«»“”]*)?"#,
    )
});

/// The path of the link at the foot of a newsletter.
static UNSUBSCRIBE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)/(unsub|unsubscribe|opt-?out)(/|\.\w+$|$)"));

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Mention {
    pub(super) domain: Domain,
    /// `None` for a domain or a home page.
    pub(super) page: Option<Url>,
}

impl Mention {
    pub(super) fn parse(candidate: &str) -> Option<Self> {
        let has_scheme = candidate.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("http"));
        if !has_scheme && candidate.contains('@') && !candidate.contains('/') {
            return None;
        }
        let url = pasted::address(candidate.trim_start_matches("*.")).ok()?;
        if !has_scheme && !has_real_ending(url.domain()?) {
            return None;
        }
        if UNSUBSCRIBE.is_match(url.path()) {
            return None;
        }
        let is_page = !matches!(url.path(), "/" | "/*" | "/robots.txt") || url.query().is_some();
        Some(Self { domain: url.host_str()?.parse().ok()?, page: is_page.then_some(url) })
    }
}
