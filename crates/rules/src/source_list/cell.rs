//! What one cell or line of a list holds.

use super::field::NAME_WORDS;
use crate::parse_address;

const HYPERLINK: &str = "=HYPERLINK(";

/// Words in a heading that mark the column of addresses, best first.
const HEADINGS: [&[&str]; 4] = [
    &["feed", "rss", "xmlurl", "feedurl", "sitemap"],
    &["url", "urls", "link", "address", "adresse", "lenke", "nettadresse"],
    &[
        "website",
        "site",
        "domain",
        "domains",
        "homepage",
        "web",
        "nettside",
        "nettsted",
        "domene",
        "hjemmeside",
    ],
    // As often a column of names, some of which look like domains.
    &["source", "sources", "kilde"],
];
/// Words that make it a column of other addresses, or no heading at all.
const NOT_HEADINGS: [&str; 8] = ["logo", "icon", "image", "picture", "email", "not", "bad", "invalid"];

/// Drops what surrounds an address: space, a bullet, a trailing comment, a spreadsheet's `'` or `=`.
pub(crate) fn clean(cell: &str) -> String {
    let cell = cell.replace(['\u{200b}', '\u{200e}', '\u{200f}'], "");
    let cell = cell.split(" #").next().unwrap_or_default().trim();
    let formula = cell.get(..HYPERLINK.len()).filter(|start| start.eq_ignore_ascii_case(HYPERLINK));
    let cell = formula.and_then(|_| cell.split('"').nth(1)).unwrap_or(cell);
    let cell = ["- ", "* ", "• ", "=", "'"].iter().find_map(|lead| cell.strip_prefix(lead)).unwrap_or(cell);
    cell.trim_matches(['"', '\'']).trim_end_matches([',', ';']).trim().to_owned()
}

pub(super) fn is_blank(cell: &str) -> bool {
    ["", "-", "n/a", "na", "null", "none"].iter().any(|blank| cell.eq_ignore_ascii_case(blank))
}

/// Numbers such as 1.5 parse as addresses, and so would a mail address or a sentence after one.
pub(crate) fn is_address(cell: &str) -> bool {
    let is_bare_domain = || {
        let host = cell.split(['/', ':', '?']).next().unwrap_or_default();
        !host.contains(['@', ',', ';', '|'])
            && host.rsplit_once('.').is_some_and(|(_, top)| top.starts_with(char::is_alphabetic))
    };
    !cell.contains(char::is_whitespace)
        && (cell.contains("://") || is_bare_domain())
        && parse_address(cell).is_ok()
}

/// Whether it seems meant as an address, though it may be mistyped.
pub(super) fn is_attempt(cell: &str) -> bool {
    cell.contains(":/") || (cell.contains('.') && !cell.contains(' ')) || is_spreadsheet_error(cell)
}

/// Such as `#N/A`, `#REF!` and `#NAME?`, in any language: `#I/T`, `#NV`, `#¡VALOR!`.
pub(super) fn is_spreadsheet_error(cell: &str) -> bool {
    let Some(rest) = cell.strip_prefix('#') else { return false };
    let is_code =
        |letter: char| letter.is_uppercase() || letter.is_ascii_digit() || "/_!?¡¿".contains(letter);
    let is_marked =
        rest.ends_with(['!', '?']) || rest.contains('/') || ["NV", "GETTING_DATA"].contains(&rest);
    rest.eq_ignore_ascii_case("n/a") || (is_marked && rest.chars().all(is_code))
}

/// How surely a heading marks the column of addresses. The lowest is the surest.
pub(super) fn heading_rank(cell: &str) -> Option<usize> {
    let words = words(cell);
    let is_other = |word: &String| NOT_HEADINGS.contains(&word.as_str());
    // Under "Feed name", even "Avis.no" is a name.
    let is_of_names = words.last().is_some_and(|last| NAME_WORDS.contains(&last.as_str()))
        && !words.iter().any(|word| word == "domain");
    if words.len() > 3 || is_of_names || cell.contains(":/") || words.iter().any(is_other) {
        return None;
    }
    HEADINGS.iter().position(|names| words.iter().any(|word| names.contains(&word.as_str())))
}

/// Whether it has no word but those that mark a column of addresses, as "Feed URL" has.
pub(super) fn is_plain_heading(cell: &str) -> bool {
    let is_known = |word: &String| HEADINGS.iter().any(|names| names.contains(&word.as_str()));
    !cell.is_empty() && words(cell).iter().all(is_known)
}

fn words(cell: &str) -> Vec<String> {
    let words = cell.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty());
    words.take(4).map(str::to_lowercase).collect()
}

/// The address in `1. https://a.example/`, `Avis: https://a.example/` or `https://a.example/ Daily news`.
pub(super) fn without_label(text: &str) -> &str {
    let words: Vec<&str> = text.split_whitespace().collect();
    let Some(at) = words.iter().position(|word| word.contains("://")) else { return text };
    let (before, address, after) = (&words[..at], words[at], &words[at + 1..]);
    let ends_label = before.last().is_none_or(|word| word.ends_with(['.', ')', ':', '-', '–']));
    // A file's name or a query may have spaces of its own.
    let goes_on =
        after.iter().any(|word| word.contains(['/', '=']) || word.trim_end_matches('.').contains('.'))
            || (address.contains('?')
                && after.first().is_some_and(|word| word.starts_with(char::is_alphanumeric)));
    if ends_label && !goes_on && !before.iter().any(|word| is_address(word)) { address } else { text }
}
