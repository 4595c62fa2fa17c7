//! A rule, and the answer that it gives.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::pattern::Pattern;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Rule {
    pub(super) line: u32,
    pub(super) allow: bool,
    pub(super) pattern: Pattern,
}

/// Whether an address may be fetched. It displays as the deciding rule: `line 3: Disallow: /x`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict(Option<Rule>);

impl Verdict {
    pub(super) fn by(rule: Option<&Rule>) -> Self {
        Self(rule.cloned())
    }

    /// True also when no rule applies.
    pub fn allowed(&self) -> bool {
        self.0.as_ref().is_none_or(|rule| rule.allow)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(rule) = &self.0 else { return f.write_str("no rule applies") };
        let word = if rule.allow { "Allow" } else { "Disallow" };
        write!(f, "line {}: {word}: {}", rule.line, rule.pattern.as_written())
    }
}
