//! Dates in the data that a page's scripts and attributes carry, such as `"publishedAt": "…"`.

use memchr::memmem;

use super::{Clue, Source};
use crate::date;
use crate::markup::{Token, tokens};

/// In lower case, without `_` and `-`.
const KEYS: &str = "datepublished|publishedat|publisheddate|publishedon|publishedtime|publishdate|publishtime|\
    published|publicationdate|publicationtime|pubdate|firstpublished|firstpublishedat|firstpublisheddate|\
    firstpublishdate|articlepublishdate|articlepublisheddate|articlepublicationdate|articlepubdate|\
    pagepublishdate|contentpublishdate|postdate|pagepostdate|articledate|publishedfirst|publisheddatetime|\
    publishdatetime|publishat|datepublication|datecreated|creationdate|createddate";
/// Every key has one of these.
const STEMS: [&str; 5] = ["ubli", "ubdate", "_date", "Date", "Created"];
const MAX_KEY_BYTES: usize = 32;
const MAX_VALUE_BYTES: usize = 72;
const MAX_DATES: usize = 20;

/// The first such date. It weighs little among others, since then the data is of several stories.
pub(super) fn clues(page: &str) -> Option<Clue> {
    let stems = STEMS.map(memmem::Finder::new);
    let data = tokens(page).filter_map(|token| match token {
        // A list's dates are its items', even if there is only one.
        Token::Raw(tag, script) if tag.is("script") && !script.contains("\"ItemList\"") => Some(script),
        Token::Start(tag) => Some(tag.attributes),
        _ => None,
    });
    let mut dates = data.flat_map(|data| {
        let places = stems.iter().flat_map(|stem| stem.find_iter(data.as_bytes()));
        places.filter_map(|at| date::parse(&value_of_key_at(data, at)?))
    });
    let date = dates.next()?;
    let is_alone = dates.take(MAX_DATES).all(|other| other.day() == date.day());
    Some(Clue { date, weight: if is_alone { 48 } else { 20 }, source: Source::Script })
}

fn value_of_key_at(data: &str, at: usize) -> Option<String> {
    let in_key = |byte: &u8| byte.is_ascii_alphabetic() || matches!(byte, b'_' | b'-');
    let start = at - data[..at].bytes().rev().take(MAX_KEY_BYTES).take_while(in_key).count();
    let end = at + data[at..].bytes().take(MAX_KEY_BYTES).take_while(in_key).count();
    let key = data[start..end].trim_start_matches("data-").replace(['_', '-'], "");
    KEYS.split('|').find(|known| known.eq_ignore_ascii_case(&key))?;
    let rest = data[end..data.floor_char_boundary(end + MAX_VALUE_BYTES)].replace("&quot;", "\"");
    let marks = ['\\', '"', '\'', ' '];
    let assigned = rest.trim_start_matches(marks).strip_prefix([':', '='])?;
    let value = assigned.trim_start_matches(marks).split(['"', '\'', '\\', '}']).next()?;
    let is_number = assigned.trim_start().starts_with(|letter: char| letter.is_ascii_digit());
    Some(if is_number { value.split([',', ';', ' ']).next()? } else { value }.to_owned())
}
