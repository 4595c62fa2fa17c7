//! The path patterns of robots.txt: a prefix, with `*` for anything and a final `$` for the end.

use percent_encoding::percent_encode_byte;
use serde::{Deserialize, Serialize};
use url::{Position, Url};

/// An address's path and query, in the spelling that patterns are compared in.
pub(crate) struct Target {
    path: String,
    with_query_slashes: String,
    characters: u128,
}

impl Target {
    pub(crate) fn of(url: &Url) -> Self {
        let path = respell(&url[Position::BeforePath..Position::AfterQuery]);
        Self { with_query_slashes: decode_query_slashes(&path), characters: character_set(&path), path }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub(crate) struct Pattern {
    written: String,
    /// With its escapes normalised, so every `*` left in it is a wildcard. The final `$` is in `anchored`.
    body: String,
    anchored: bool,
    characters: u128,
}

impl Pattern {
    pub(crate) fn as_written(&self) -> &str {
        &self.written
    }

    /// The length by which RFC 9309 ranks matching rules.
    pub(crate) fn specificity(&self) -> usize {
        self.body.len() + usize::from(self.anchored)
    }

    /// Taking the first occurrence of each piece never loses a match, so the path is read only once.
    pub(crate) fn matches(&self, target: &Target) -> bool {
        if self.characters & !target.characters != 0 {
            return false;
        }
        let mut pieces = self.body.split('*');
        let Some(mut rest) = pieces.next().and_then(|first| self.subject(target).strip_prefix(first)) else {
            return false;
        };
        if self.anchored {
            let Some(last) = pieces.next_back() else { return rest.is_empty() };
            let Some(before) = rest.strip_suffix(last) else { return false };
            rest = before;
        }
        pieces.all(|piece| rest.find(piece).map(|at| rest = &rest[at + piece.len()..]).is_some())
    }

    /// Matches with `*` and `$` taken as ordinary characters.
    pub(crate) fn is_prefix_of(&self, target: &Target) -> bool {
        let literal = self.body.replace('*', "%2A");
        let rest = self.subject(target).strip_prefix(&literal);
        rest.is_some_and(|rest| !self.anchored || rest.starts_with("%24"))
    }

    /// Only a pattern that reaches into the query may take a `%2F` there for a slash:
    /// `/*/print` is not about `?next=%2Fprint`.
    fn subject<'t>(&self, target: &'t Target) -> &'t str {
        if self.body.contains('?') { &target.with_query_slashes } else { &target.path }
    }
}

impl From<String> for Pattern {
    fn from(written: String) -> Self {
        let unanchored = written.strip_suffix('$');
        let pieces: Vec<_> = unanchored.unwrap_or(&written).split('*').map(respell).collect();
        let body = decode_query_slashes(&pieces.join("*"));
        Self { characters: character_set(&body), body, anchored: unanchored.is_some(), written }
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.written
    }
}

/// Gives each byte one spelling, except the delimiters, whose meaning depends on being escaped or not.
fn respell(text: &str) -> String {
    let mut respelt = String::with_capacity(text.len());
    let mut rest = text.as_bytes();
    while let [first, after @ ..] = rest {
        let unescaped = leading_escape(rest);
        let byte = unescaped.unwrap_or(*first);
        rest = if unescaped.is_some() { &after[2..] } else { after };
        let escape = match byte {
            b'/' | b'?' | b'&' | b'=' | b';' | b'+' | b'%' => unescaped.is_some(),
            b'*' | b'$' | b'#' => true,
            _ => !byte.is_ascii_graphic(),
        };
        if escape { respelt.push_str(percent_encode_byte(byte)) } else { respelt.push(char::from(byte)) }
    }
    respelt
}

/// A bit for each character but the wildcard. Most patterns need one that the path lacks, which spares
/// searching it.
fn character_set(respelt: &str) -> u128 {
    respelt.bytes().filter(|&byte| byte != b'*').fold(0, |set, byte| set | 1 << (byte & 0x7F))
}

fn leading_escape(bytes: &[u8]) -> Option<u8> {
    let [b'%', high, low, ..] = *bytes else { return None };
    u8::try_from(char::from(high).to_digit(16)? * 16 + char::from(low).to_digit(16)?).ok()
}

/// RFC 9309 counts `?to=https://a` and `?to=https%3A%2F%2Fa` as the same.
fn decode_query_slashes(respelt: &str) -> String {
    match respelt.split_once('?') {
        Some((path, query)) => format!("{path}?{}", query.replace("%2F", "/")),
        None => respelt.to_owned(),
    }
}

/// The path and query of a pattern that was written as a whole address.
pub(crate) fn path_of_address(written: &str) -> Option<String> {
    let (scheme, rest) = written.split_once("://")?;
    if !scheme.eq_ignore_ascii_case("http") && !scheme.eq_ignore_ascii_case("https") {
        return None;
    }
    let rest = rest.split_once('#').map_or(rest, |(before, _)| before);
    let path = rest.find(['/', '?']).map_or("", |at| &rest[at..]);
    Some(format!("/{}", path.strip_prefix('/').unwrap_or(path)))
}
