//! Reading the entries of formats 1 and 2, which serve a page until the rebuild reaches it.
//! Their keys are `WORD SHUFFLE WORDS PAGE`, and their items' `PAGE HASH WORD`.

use mannerly_store::Key;

const MAX_WORDS: usize = 16;
const WORD_BYTES: usize = 40;

pub(super) fn is_old(entry: &Key) -> bool {
    let is_hash = |name: &str| name.len() == 32 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    entry.sort.split(' ').nth(1).is_some_and(is_hash)
}

/// The words of a query, as those formats spelt them.
pub(super) fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace(|letter| matches!(letter, '\u{300}'..='\u{36f}'), "");
    let spelling = |letter: char| match deunicode::deunicode_char(letter) {
        Some(plain) if letter.is_ascii() || was_folded(letter) => plain.to_owned(),
        _ => format!("{:x}.", u32::from(letter)),
    };
    let word = |word: &str| {
        let mut word: String = word.chars().take(WORD_BYTES).map(spelling).collect();
        word.truncate(WORD_BYTES);
        word
    };
    let words = text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.take(MAX_WORDS).map(word).collect()
}

fn was_folded(letter: char) -> bool {
    matches!(letter, 'ß'..='ÿ' | 'č' | 'ć' | 'š' | 'ž') && !matches!(letter, 'ð' | 'þ')
}

/// The page's words, if they start with all that are `wanted`, and this is its first entry under `lead`.
pub(super) fn matching<'a>(place: &'a str, lead: &str, wanted: &[String]) -> Option<Vec<&'a str>> {
    let mut fields = place.split_whitespace();
    let (own, _shuffle, _page) = (fields.next()?, fields.next(), fields.next_back());
    let words: Vec<&str> = fields.collect();
    let first_with = |start: &str| words.iter().find(|word| word.starts_with(start));
    let is_match = first_with(lead).is_none_or(|first| *first == own)
        && wanted.iter().all(|start| first_with(start).is_some());
    is_match.then_some(words)
}
