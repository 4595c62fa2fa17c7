//! Addresses as people type and paste them, and the check that every address must pass.

use url::Url;

use super::host::{host_of, ip_literal, is_host_name};

const MAX_BYTES: usize = 2048;

/// Why an address is not fetched. The messages leave the address out, as it may hold a password.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AddressError {
    /// Not an address with a host, or several of them.
    #[error("not a web address; write one such as https://example.com/feed")]
    Malformed,
    /// It has this scheme, which is neither http nor https.
    #[error("only http and https addresses are fetched, not {0}")]
    Scheme(String),
    /// It holds a user name or password.
    #[error("the address holds a user name or password; only public pages are fetched, so leave it out")]
    Credentials,
    /// Its length in bytes, which is over 2,048.
    #[error("the address is {0} bytes long, and the limit is {MAX_BYTES}")]
    TooLong(usize),
}

/// Reads what an operator typed: `example.com`, `<https://example.com/#top>`, `feed://example.com/rss`.
pub fn parse_address(typed: &str) -> Result<Url, AddressError> {
    let typed = without_feed_scheme(unwrap_pasted(typed));
    let is_several = typed.split_whitespace().skip(1).any(|word| word.contains("://"));
    if is_several || typed.contains(char::is_control) {
        return Err(AddressError::Malformed);
    }
    let whole = match scheme_of(typed) {
        Some(_) => typed.to_owned(),
        None => with_https(typed).ok_or(AddressError::Malformed)?,
    };
    let mut url = Url::parse(&whole).map_err(|_| AddressError::Malformed)?;
    url.set_fragment(None);
    check_address(&url)?;
    let host = host_of(&url);
    let is_scheme_typed_twice = matches!(host, "http" | "https");
    if is_scheme_typed_twice || !(is_host_name(host) || ip_literal(host).is_some()) {
        return Err(AddressError::Malformed);
    }
    Ok(url)
}

/// Whether an address, typed or listed, is of a kind that the crawler requests.
pub fn check_address(url: &Url) -> Result<(), AddressError> {
    if !matches!(url.scheme(), "http" | "https") {
        Err(AddressError::Scheme(url.scheme().to_owned()))
    } else if host_of(url).is_empty() {
        Err(AddressError::Malformed)
    } else if !url.username().is_empty() || url.password().is_some() {
        Err(AddressError::Credentials)
    } else if url.as_str().len() > MAX_BYTES {
        Err(AddressError::TooLong(url.as_str().len()))
    } else {
        Ok(())
    }
}

/// Strips the space, invisible marks, quotes and angle brackets that come along with pasted text.
pub(super) fn unwrap_pasted(typed: &str) -> &str {
    let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{200B}'..='\u{200F}' | '\u{FEFF}');
    let is_wrapper = |c: char| "\"'`<>“”„‘’«»".contains(c);
    let typed = typed.trim_matches(is_blank);
    // An address may itself end in an apostrophe, so the end is stripped only if the start is.
    if typed.starts_with(is_wrapper) { typed.trim_matches(|c| is_wrapper(c) || is_blank(c)) } else { typed }
}

/// What stands before the colon, unless that is a host followed by its port.
pub(super) fn scheme_of(typed: &str) -> Option<&str> {
    let (scheme, rest) = typed.split_once(':')?;
    let is_scheme = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-'));
    (is_scheme && !rest.starts_with(|c: char| c.is_ascii_digit())).then_some(scheme)
}

/// Both `feed://example.com` and `feed:https://example.com` are in use.
fn without_feed_scheme(typed: &str) -> &str {
    match scheme_of(typed) {
        Some(scheme) if scheme.eq_ignore_ascii_case("feed") => {
            typed[scheme.len() + 1..].trim_start_matches('/')
        }
        _ => typed,
    }
}

/// `None` for a lone word or a file path, which are typing errors far more often than hosts.
fn with_https(bare: &str) -> Option<String> {
    let bare = bare.strip_prefix("//").unwrap_or(bare);
    let authority = bare.split(['/', '?', '#']).next()?;
    let is_host = authority.contains(['.', '。', ':']) || authority.eq_ignore_ascii_case("localhost");
    is_host.then(|| format!("https://{bare}"))
}
