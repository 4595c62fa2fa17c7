//! Which of a source's pages are wanted.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::pattern::{Pattern, Target, path_of_address};

const MAX_PATTERNS: usize = 50;
const MAX_PATTERN_BYTES: usize = 500;

/// A source's include and exclude patterns. The default admits everything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scope {
    include: Vec<String>,
    exclude: Vec<String>,
}

/// Why a source's patterns were refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ScopeError {
    /// A pattern is blank.
    #[error("a pattern is empty; write a path such as /products/")]
    Empty,
    /// A pattern's length in bytes, which is over 500.
    #[error(
        "a pattern is {0} bytes long; shorten it to {MAX_PATTERN_BYTES}, using * for the parts that vary"
    )]
    TooLong(usize),
    /// The number of include and exclude patterns together, which is over 50.
    #[error("{0} patterns are too many; a source takes {MAX_PATTERNS}, and one with * can stand for several")]
    TooMany(usize),
}

impl Scope {
    /// Takes robots.txt patterns over path and query. One that starts with neither `/` nor `*` matches
    /// anywhere, and a whole address stands for its path.
    pub fn new(include: Vec<String>, exclude: Vec<String>) -> Result<Self, ScopeError> {
        let count = include.len() + exclude.len();
        if count > MAX_PATTERNS {
            return Err(ScopeError::TooMany(count));
        }
        let tidy_all = |typed: Vec<String>| typed.iter().map(|one| tidy(one)).collect::<Result<_, _>>();
        Ok(Self { include: tidy_all(include)?, exclude: tidy_all(exclude)? })
    }

    /// Whether no exclude pattern matches, and an include pattern does if there are any.
    pub fn admits(&self, url: &Url) -> bool {
        self.objection(url).is_none()
    }

    /// Why the address is not admitted, such as `excluded by /tag/`.
    pub fn objection(&self, url: &Url) -> Option<String> {
        let target = Target::of(url);
        let matches = |written: &String| {
            let lead = if written.starts_with(['/', '*']) { "" } else { "*" };
            Pattern::from(format!("{lead}{written}")).matches(&target)
        };
        if let Some(pattern) = self.exclude.iter().find(|written| matches(written)) {
            return Some(format!("excluded by {pattern}"));
        }
        let is_included = self.include.is_empty() || self.include.iter().any(matches);
        (!is_included).then(|| format!("not included by {}", self.include.join(" or ")))
    }

    /// An address must match one of these, unless there are none.
    pub fn include(&self) -> &[String] {
        &self.include
    }

    /// An address that matches one of these is left out, even if it is included.
    pub fn exclude(&self) -> &[String] {
        &self.exclude
    }
}

fn tidy(typed: &str) -> Result<String, ScopeError> {
    let typed = typed.trim();
    let pattern = path_of_address(typed).unwrap_or_else(|| typed.to_owned());
    match pattern.len() {
        0 => Err(ScopeError::Empty),
        1..=MAX_PATTERN_BYTES => Ok(pattern),
        length => Err(ScopeError::TooLong(length)),
    }
}
