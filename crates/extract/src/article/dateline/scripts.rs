//! Dates in the data that a page's scripts carry, such as `"publishedAt": "…"`.

use memchr::memmem;

use super::{Clue, Source};
use crate::date;
use crate::markup::{Token, tokens};

/// In lower case, without `_` and `-`.
const KEYS: &str = "datepublished|publishedat|publisheddate|publishedon|publishedtime|publishdate|publishtime|\
    published|publicationdate|publicationtime|pubdate|firstpublished|firstpublishedat|firstpublisheddate|\
    firstpublishdate|articlepublishdate|articlepublisheddate|articlepublicationdate|articlepubdate|\
    pagepublishdate|contentpublishdate|postdate|pagepostdate|articledate";
/// Every key has one of these.
const STEMS: [&str; 5] = ["ubli", "ubdate", "ubDate", "_date", "Date"];
const MAX_KEY_BYTES: usize = 32;
const MAX_VALUE_BYTES: usize = 48;
const MAX_DATES: usize = 20;

/// The first such date. It weighs little among others, since then the data is of several stories.
pub(super) fn clues(page: &str) -> Option<Clue> {
    let scripts = tokens(page).filter_map(|token| match token {
        Token::Raw(tag, script) if tag.is("script") => Some(script),
        _ => None,
    });
    // A list's dates are its items', even if there is only one.
    let mut dates = scripts
        .filter(|script| memmem::find(script.as_bytes(), b"itemListElement").is_none())
        .flat_map(|script| {
            let places = STEMS.iter().flat_map(|stem| memmem::find_iter(script.as_bytes(), stem));
            places.filter_map(|at| date::parse(value_of_key_at(script, at)?))
        });
    let date = dates.next()?;
    let is_alone = dates.take(MAX_DATES).all(|other| other.day() == date.day());
    Some(Clue { date, weight: if is_alone { 48 } else { 20 }, source: Source::Script })
}

fn value_of_key_at(script: &str, at: usize) -> Option<&str> {
    let in_key = |byte: &u8| byte.is_ascii_alphabetic() || matches!(byte, b'_' | b'-');
    let start = at - script[..at].bytes().rev().take(MAX_KEY_BYTES).take_while(in_key).count();
    let end = at + script[at..].bytes().take(MAX_KEY_BYTES).take_while(in_key).count();
    let between = script[end..].bytes().take(12).take_while(|byte| b"\\\"' :=".contains(byte)).count();
    if !script[end..end + between].contains([':', '=']) {
        return None;
    }
    let key = script[start..end].replace(['_', '-'], "").to_ascii_lowercase();
    let rest = &script[end + between..];
    let value = rest[..rest.floor_char_boundary(MAX_VALUE_BYTES)].split(['"', '\'', '\\', '}']).next()?;
    let is_quoted = script[..end + between].ends_with(['"', '\'']);
    KEYS.split('|')
        .any(|known| known == key)
        .then(|| if is_quoted { value } else { value.trim_end_matches(',') })
}
