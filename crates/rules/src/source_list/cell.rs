//! What one cell or line of a list holds.

use crate::parse_address;

const HYPERLINK: &str = "=HYPERLINK(";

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
