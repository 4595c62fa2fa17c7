//! The CSS selectors by which an operator says where a publication's articles have their text.

use std::fmt;
use std::str::FromStr;

use scraper::Selector;

const MAX_CHARS: usize = 500;
const MAX_ALTERNATIVES: usize = 16;
/// Each level of `:is()` or `:not()` can multiply the work by the depth of the page.
const MAX_NESTING: usize = 2;

/// A list of CSS selectors, such as `.lead, div.body`, that is quick to match on any page.
#[derive(Debug, Clone, PartialEq, Eq)]
#[doc(hidden)]
pub struct CssSelector {
    text: String,
    pub(crate) parsed: Selector,
}

/// Why a selector is refused.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[doc(hidden)]
pub enum InvalidSelector {
    #[error("the selector is empty; write one such as div.article-body")]
    Empty,
    #[error("the selector has {0} characters, and the limit is {MAX_CHARS}")]
    TooLong(usize),
    #[error("the selector has {0} alternatives, and the limit is {MAX_ALTERNATIVES}")]
    TooMany(usize),
    #[error("the selector nests parentheses more than {MAX_NESTING} deep")]
    TooDeep,
    #[error("the selector uses {0}, which is too slow on a large page; name the element by its class or id")]
    Slow(&'static str),
    #[error("that looks like XPath; write a CSS selector, such as div.article-body")]
    XPath,
    #[error("the selector has curly quotes; write plain ones, as in [data-part=\"body\"]")]
    CurlyQuotes,
    #[error(
        "not a CSS selector that can be used; write one such as div.article-body or .lead, .text \
         (pseudo-elements, :hover and :contains are not read)"
    )]
    Syntax,
}

/// A source's two selectors. With neither, the text is found as usual.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[doc(hidden)]
pub struct Selectors {
    /// The elements that hold the text.
    pub text: Option<CssSelector>,
    /// The elements that are no part of it.
    pub leave_out: Option<CssSelector>,
}

impl Selectors {
    pub fn parse(text: Option<&str>, leave_out: Option<&str>) -> Result<Self, InvalidSelector> {
        Ok(Self {
            text: text.map(str::parse).transpose()?,
            leave_out: leave_out.map(str::parse).transpose()?,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_none() && self.leave_out.is_none()
    }
}

impl CssSelector {
    /// As it was typed, on one line.
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl FromStr for CssSelector {
    type Err = InvalidSelector;

    fn from_str(typed: &str) -> Result<Self, InvalidSelector> {
        // These come along unseen when a selector is copied, and CSS takes them for letters of a name.
        let text = typed.replace(['\u{200b}', '\u{feff}'], "").trim().replace(char::is_whitespace, " ");
        match text.chars().count() {
            0 => return Err(InvalidSelector::Empty),
            length if length > MAX_CHARS => return Err(InvalidSelector::TooLong(length)),
            _ if text.starts_with('/') || text.starts_with("./") => return Err(InvalidSelector::XPath),
            // CSS takes them for letters of the value, which then matches nothing.
            _ if ["=“", "=”", "=‘", "=’", "=„"].iter().any(|it| text.contains(it)) => {
                return Err(InvalidSelector::CurlyQuotes);
            }
            _ if text.contains(char::is_control) => return Err(InvalidSelector::Syntax),
            _ => {}
        }
        let parsed = Selector::parse(&text).map_err(|_| InvalidSelector::Syntax)?;
        check_cost(&text.to_ascii_lowercase())?;
        Ok(Self { text, parsed })
    }
}

impl fmt::Display for CssSelector {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.text)
    }
}

/// `css` is valid, and in lower case.
fn check_cost(css: &str) -> Result<(), InvalidSelector> {
    let (mut letters, mut quote, mut depth, mut alternatives) = (css.chars(), None, 0_usize, 1);
    while let Some(letter) = letters.next() {
        let rest = letters.as_str();
        match letter {
            '\\' => _ = letters.next(),
            _ if quote.is_some() => _ = quote.take_if(|quote| *quote == letter),
            '"' | '\'' => quote = Some(letter),
            // A comment, or an escape in a pseudo-class's name, could hide what is looked for here.
            '/' => return Err(InvalidSelector::Syntax),
            ':' if rest.trim_start_matches(char::is_alphabetic).starts_with('\\') => {
                return Err(InvalidSelector::Syntax);
            }
            ':' if rest.starts_with("has(") => return Err(InvalidSelector::Slow(":has()")),
            '~' if !rest.starts_with('=') => return Err(InvalidSelector::Slow("~")),
            '(' if depth == MAX_NESTING => return Err(InvalidSelector::TooDeep),
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            ',' => alternatives += 1,
            _ => {}
        }
    }
    if alternatives > MAX_ALTERNATIVES { Err(InvalidSelector::TooMany(alternatives)) } else { Ok(()) }
}
