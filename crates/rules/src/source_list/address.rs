//! One source's address, as people type and paste it.

use url::Url;

use crate::{AddressError, is_file, parse_address};

/// What ends the name of a listing or a page, and so is not a top-level domain.
const EXTENSIONS: [&str; 18] = [
    "xml", "rss", "rss2", "atom", "rdf", "json", "gz", "txt", "feed", "html", "htm", "shtml", "php", "asp",
    "aspx", "jsp", "cfm", "cms",
];

/// Why one entry cannot be a source.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SourceError {
    /// It is not an address that the crawler requests.
    #[error(transparent)]
    Address(#[from] AddressError),
    /// Its extension shows a file, and not a page or listing.
    #[error("this is a picture, sound, video or file, which is never fetched")]
    File,
    /// Another address follows the first.
    #[error("this is several addresses; give each on its own")]
    Several,
    /// Words follow the address, such as the source's name.
    #[error(
        "there are words after the address; give a name on its own, and write a space in an address as %20"
    )]
    Words,
}

/// The source's address, and the spelling to register it under.
pub fn parse_source(typed: &str) -> Result<(Url, String), SourceError> {
    let typed = typed.trim();
    if is_several(typed) {
        return Err(SourceError::Several);
    }
    if has_words_after(typed) {
        return Err(SourceError::Words);
    }
    // What is left of a list that was typed as `a.example, b.example`.
    let typed = typed.trim_end_matches([',', ';']);
    let url = parse_address(typed)?;
    if is_file(&url) {
        return Err(SourceError::File);
    }
    let is_whole = Url::parse(typed).is_ok_and(|parsed| parsed == url)
        && !typed.contains(|letter: char| letter.is_control() || letter.is_whitespace());
    let spelling = if is_whole { typed } else { url.as_str() }.to_owned();
    Ok((url, spelling))
}

/// `https://a.example/rss,1,2.xml` is one address, and so is `https://a.example/?feeds=https://b,https://c`.
fn is_several(typed: &str) -> bool {
    // Longer text is refused as an address anyway.
    let mut joints = typed.match_indices([',', ';', '|', ' ', '\t']).take_while(|(at, _)| *at < 2048);
    joints.any(|(at, joint)| {
        let (before, after) = (&typed[..at], &typed[at + 1..]);
        let is_space = joint.trim().is_empty();
        let value = before.split_once('?').and_then(|(_, query)| query.rsplit('=').next());
        match value.filter(|_| !is_space) {
            Some(value) => has_scheme(after) && !has_scheme(value),
            None => {
                starts_address(before) && (has_scheme(after) || (!is_space && starts_address(after.trim())))
            }
        }
    })
}

/// A file's name or a query may have spaces of its own, but only what follows them can show that.
fn has_words_after(typed: &str) -> bool {
    let Some((address, words)) = typed.split_once(char::is_whitespace) else { return false };
    let ends_file = words.rsplit_once('.').is_some_and(|(_, end)| is_extension(end));
    let goes_on_in_query = address.contains('?') && words.contains('&') && words.contains('=');
    parse_address(address).is_ok() && !ends_file && !goes_on_in_query
}

fn has_scheme(text: &str) -> bool {
    let starts = |scheme: &&str| text.get(..scheme.len()).is_some_and(|it| it.eq_ignore_ascii_case(scheme));
    ["http://", "https://", "feed:"].iter().any(starts)
}

fn starts_address(text: &str) -> bool {
    let host = text.split(['/', ':', '?', '#', ',', ';', '|', ' ']).next().unwrap_or_default();
    let is_top_level =
        |top: &str| top.len() > 1 && top.chars().all(char::is_alphabetic) && !is_extension(top);
    let is_domain = host
        .rsplit_once('.')
        .is_some_and(|(name, top)| name.contains(char::is_alphabetic) && is_top_level(top));
    has_scheme(text) || (is_domain && parse_address(host).is_ok())
}

fn is_extension(end: &str) -> bool {
    EXTENSIONS.iter().any(|known| end.eq_ignore_ascii_case(known))
}
