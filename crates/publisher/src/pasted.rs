//! Links and domains as people paste them: among punctuation, and joined to each other.

use std::ops::Range;

use mannerly_rules::{AddressError, parse_address};
use url::Url;

const BRACKETS: [(char, char); 3] = [('(', ')'), ('[', ']'), ('{', '}')];

/// No address has these unescaped, so they end one wherever they stand.
const BREAKS: &str = "<>\"«»“”„‹›，、；。（）「」『』【】\u{200b}\u{200e}\u{200f}\u{feff}";

/// An address may have these inside it, as in `/7,114,title.html`.
const JOINERS: [char; 3] = [',', ';', '|'];

const BEFORE: &str = "([{'‘’`•–—,;|";
const AFTER: &str = ".,;:!?…！？'‘’`*|([{";

/// Real endings, but far more often those of a file.
const FILE_ENDINGS: [&str; 6] = ["md", "py", "rs", "sh", "zip", "mov"];

/// Each link or domain in `text`, without the punctuation around it. One between `<` and `>` is
/// taken as it stands, which is how to give an address that does end in a full stop.
pub fn split(text: &str) -> impl Iterator<Item = &str> {
    spans(text).into_iter().map(|span| &text[span])
}

/// One link from [`split`] as an address. A link that a mail filter has wrapped in its own is unwrapped.
pub fn address(link: &str) -> Result<Url, AddressError> {
    let url = parse_address(link)?;
    let parameter = match url.host_str().unwrap_or_default() {
        host if host.ends_with(".safelinks.protection.outlook.com") => "url",
        "www.google.com" if url.path() == "/url" => "q",
        _ => return Ok(url),
    };
    let inner = url.query_pairs().find(|(name, _)| name == parameter).map(|(_, inner)| parse_address(&inner));
    Ok(inner.and_then(Result::ok).unwrap_or(url))
}

/// Where in `text` [`split`] finds its links.
pub(crate) fn spans(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut start) = (Vec::new(), 0);
    for (at, letter) in text.char_indices().chain([(text.len(), ' ')]) {
        let is_break = letter.is_whitespace() || BREAKS.contains(letter);
        let is_bracketed = letter == '>' && text[..start].ends_with('<');
        if is_break || starts_another(&text[start..at], &text[at..]) {
            found.push(if is_bracketed { start..at } else { trimmed(text, start..at) });
            start = if is_break { at + letter.len_utf8() } else { at };
        }
    }
    // A list's bullets and numbers are no links.
    let is_marker = |word: &str| word.len() <= 2 && word.bytes().all(|byte| byte.is_ascii_digit());
    found
        .retain(|span| text[span.clone()].contains(char::is_alphanumeric) && !is_marker(&text[span.clone()]));
    found
}

/// Whether `rest` starts a new link, directly after `link`.
fn starts_another(link: &str, rest: &str) -> bool {
    let starts = |start: &str| rest.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start));
    if starts("http://") || starts("https://") {
        // As in `?to=https://…` and `/web/2020/https://…`, one address may carry another.
        return !link.is_empty() && !link.ends_with(['=', '/', '?']);
    }
    if !link.ends_with(JOINERS) && !link.ends_with("](") {
        return false;
    }
    let host = rest.split(|letter: char| !letter.is_alphanumeric() && !".-".contains(letter)).next();
    let host = host.unwrap_or_default().trim_end_matches('.').to_lowercase();
    let has_path = link.match_indices('/').any(|(at, _)| !link[..at].trim_end_matches('/').ends_with(':'));
    !has_path || (host.contains('.') && has_real_ending(&host))
}

fn trimmed(text: &str, span: Range<usize>) -> Range<usize> {
    let mut link = text[span.clone()].trim_start_matches(|letter| BEFORE.contains(letter));
    let start = span.end - link.len();
    // A bracket that the link itself opened is part of it, as in `/wiki/Oslo_(city)`.
    link = link.trim_end_matches(|letter| AFTER.contains(letter));
    let mut unopened =
        BRACKETS.map(|(open, close)| link.matches(close).count().saturating_sub(link.matches(open).count()));
    while let Some(last) = link.chars().next_back() {
        match BRACKETS.iter().position(|(_, close)| *close == last) {
            Some(kind) if unopened[kind] > 0 => unopened[kind] -= 1,
            None if AFTER.contains(last) => {}
            _ => break,
        }
        link = &link[..link.len() - last.len_utf8()];
    }
    start..start + link.len()
}

/// Tells `example.no` from `robots.txt` and `f.eks`.
pub(crate) fn has_real_ending(host: &str) -> bool {
    let ending = host.rsplit('.').next().unwrap_or_default();
    let is_known = psl::suffix(host.as_bytes()).is_some_and(|suffix| suffix.is_known());
    (is_known && !FILE_ENDINGS.contains(&ending)) || matches!(ending, "test" | "example")
}
