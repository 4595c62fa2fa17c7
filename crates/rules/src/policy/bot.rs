//! Who the bot says it is. Every value goes into a request header, so each is printable ASCII.

use url::Url;

use super::error::Problem;
use super::value::Value;
use crate::check_address;

pub(super) const EXAMPLE_NAME: &str = "ExampleBot";
pub(super) const EXAMPLE_VERSION: &str = "1.0";
pub(super) const EXAMPLE_URL: &str = "https://example.com/bot";
pub(super) const EXAMPLE_CONTACT: &str = "bot@example.com";

/// The `[bot]` section: how the bot identifies itself in every request.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bot {
    /// The name that robots.txt addresses.
    pub name: String,
    /// Sent after the name in User-Agent.
    pub version: String,
    /// The bot's public page.
    pub url: String,
    /// The mail address sent as From.
    pub contact: String,
}

impl Bot {
    /// The header's value, such as `ExampleBot/1.0 (+https://example.com/bot)`.
    pub fn user_agent(&self) -> String {
        format!("{}/{} (+{})", self.name, self.version, self.url)
    }
}

pub(super) fn name(value: &Value) -> Result<String, Problem> {
    let is_allowed = |c: char| c.is_ascii_alphabetic() || c == '-' || c == '_';
    let wanted = "only the letters A to Z, - and _, as robots.txt can address no other name";
    field(value, 50, EXAMPLE_NAME, wanted, |name| name.chars().all(is_allowed))
}

pub(super) fn version(value: &Value) -> Result<String, Problem> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || ".-_+~".contains(c);
    let wanted = "only letters, digits and . - _ + ~";
    field(value, 50, EXAMPLE_VERSION, wanted, |version| version.chars().all(is_allowed))
}

pub(super) fn url(value: &Value) -> Result<String, Problem> {
    // A parenthesis or backslash would end or escape the comment that holds it in the User-Agent.
    let is_allowed = |c: char| c.is_ascii_graphic() && !"()\\".contains(c);
    let wanted = "a whole http or https address in ASCII, with no password, space or parenthesis";
    field(value, 500, EXAMPLE_URL, wanted, |url| {
        url.chars().all(is_allowed)
            && url.contains("://")
            && Url::parse(url).is_ok_and(|url| check_address(&url).is_ok())
    })
}

/// `None` stands for `"auto"`.
pub(super) fn signing_origin(value: &Value) -> Result<Option<String>, Problem> {
    if value.is_word("auto") {
        return Ok(None);
    }
    let is_bare = |url: &Url| check_address(url).is_ok() && url.path() == "/" && url.query().is_none();
    let url = value.as_str().and_then(|text| Url::parse(text).ok()).filter(|url| value.passes(is_bare(url)));
    let wanted = r#""auto" or an address with no path, such as "https://bot.example.com""#;
    url.map(|url| origin_of(url.as_str())).ok_or_else(|| value.instead(wanted))
}

pub(super) fn origin_of(url: &str) -> Option<String> {
    Some(Url::parse(url).ok()?.origin().ascii_serialization())
}

pub(super) fn contact(value: &Value) -> Result<String, Problem> {
    field(value, 254, EXAMPLE_CONTACT, "one mail address in ASCII", |contact| {
        // From also allows `Name <address>`.
        let named = contact.strip_suffix('>').and_then(|rest| rest.split_once('<'));
        let address = named.map_or(contact, |(_, address)| address);
        let is_part = |part: &str| !part.is_empty() && !part.contains(|c| " @<>,;:".contains(c));
        contact.chars().all(|c| c == ' ' || c.is_ascii_graphic())
            && address.split_once('@').is_some_and(|(user, domain)| is_part(user) && is_part(domain))
    })
}

fn field(
    value: &Value,
    max_chars: usize,
    example: &str,
    wanted: &str,
    is_valid: impl Fn(&str) -> bool,
) -> Result<String, Problem> {
    let text = value.text(example, max_chars)?;
    if value.passes(is_valid(&text)) {
        Ok(text)
    } else {
        Err(value.instead(format!("{wanted}, such as \"{example}\"")))
    }
}
