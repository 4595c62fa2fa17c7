//! Whether two articles look like versions of one, by the words that they share.

use std::collections::HashSet;

use super::Article;

/// Shorter words are mostly those that any two texts share. These are bytes, so other scripts need fewer letters.
const TEXT_WORD_BYTES: usize = 5;
const TITLE_WORD_BYTES: usize = 4;

/// The share of the shorter one's words that the other must have.
const TEXT_SHARE: f64 = 0.5;
const TITLE_SHARE: f64 = 0.6;

/// A correction may keep the headline and little else, or the body and nothing of the headline.
pub(super) fn are_kin(old: &Article, new: &Article) -> bool {
    are_alike([&old.title, &new.title], TITLE_WORD_BYTES, TITLE_SHARE)
        || are_alike([&old.text, &new.text], TEXT_WORD_BYTES, TEXT_SHARE)
}

fn are_alike(texts: [&Option<String>; 2], word_bytes: usize, share: f64) -> bool {
    let [old, new] = texts.map(|text| {
        let words = text.as_deref().unwrap_or_default().split(|letter: char| !letter.is_alphanumeric());
        words.filter(|word| word.len() >= word_bytes).map(str::to_lowercase).collect::<HashSet<_>>()
    });
    let shared = old.intersection(&new).count();
    shared >= 2 && shared as f64 >= share * old.len().min(new.len()) as f64
}

/// Whether the two have the same headline and text, spacing apart.
pub(super) fn say_the_same(old: &Article, new: &Article) -> bool {
    fn words(text: Option<&str>) -> impl Iterator<Item = &str> {
        text.unwrap_or_default().split_whitespace()
    }
    words(old.title.as_deref()).eq(words(new.title.as_deref()))
        && words(old.text.as_deref()).eq(words(new.text.as_deref()))
}
