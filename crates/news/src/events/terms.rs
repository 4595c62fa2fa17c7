//! The words of an article's title and opening that say what it is about, as hashes.

use std::collections::{HashMap, HashSet};
use std::sync::{LazyLock, OnceLock};

use mannerly_store::Fingerprint;
use unicode_segmentation::UnicodeSegmentation;

use crate::articles::Article;

/// The opening says what happened. Background, related links and footers come later.
const OPENING_WORDS: usize = 100;
const MAX_TERMS: usize = 40;

/// Words that begin with the same this many letters count as forms of one word.
const STEM_LETTERS: usize = 6;

/// A word of the title counts as this many of the text.
const TITLE_USES: u32 = 2;

/// For one to four uses, or more: their number to the power of 0.75.
const WEIGHTS: [f32; 4] = [1.0, 1.68, 2.28, 2.83];

/// In a language that has no list of function words, a shorter word is taken for one.
const SHORTEST_UNLISTED: usize = 5;

/// A stem's hash in the upper 24 bits, so terms sort by it, and how the article uses it in the rest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Term(pub(super) u32);

impl Term {
    const USES: u32 = 0b11;
    const IN_TITLE: u32 = 0b100;
    const FIGURE: u32 = 0b1000;
    const CAPITALISED: u32 = 0b1_0000;
    const IN_LOWER_CASE: u32 = 0b10_0000;

    pub(super) fn stem(self) -> u32 {
        self.0 >> 8
    }

    pub(super) fn weight(self) -> f32 {
        WEIGHTS[(self.0 & Self::USES) as usize]
    }

    pub(super) fn is_in_title(self) -> bool {
        self.0 & Self::IN_TITLE != 0
    }

    /// Whether it is in the title, and the text always gives it a capital.
    pub(super) fn is_titles_name(self) -> bool {
        self.is_in_title() && self.0 & (Self::CAPITALISED | Self::IN_LOWER_CASE) == Self::CAPITALISED
    }

    pub(super) fn is_figure(self) -> bool {
        self.0 & Self::FIGURE != 0
    }
}

/// The most used, and of those used alike the first. They are sorted by stem.
pub(super) fn terms(article: &Article) -> Box<[Term]> {
    let language = article.details.language.as_deref();
    let mut found: Vec<(u32, u32)> = Vec::new();
    for (text, uses, place) in [(&article.title, TITLE_USES, Term::IN_TITLE), (&article.text, 1, 0)] {
        for (word, is_capitalised) in telling_words(text.as_deref().unwrap_or_default(), language) {
            let stem: String = word.strip_suffix('s').unwrap_or(&word).chars().take(STEM_LETTERS).collect();
            let hash = Fingerprint::of(&stem).first_half() as u32 >> 8;
            let figure =
                if word.starts_with(char::is_numeric) && is_spaced(&word) { Term::FIGURE } else { 0 };
            // A title may have capitals throughout, and German gives one to every noun.
            let case = match is_capitalised && language != Some("de") {
                _ if place == Term::IN_TITLE => 0,
                true => Term::CAPITALISED,
                false => Term::IN_LOWER_CASE,
            };
            match found.iter_mut().find(|(term, _)| Term(*term).stem() == hash) {
                Some((term, so_far)) => (*term, *so_far) = (*term | case, *so_far + uses),
                None => found.push((hash << 8 | place | figure | case, uses)),
            }
        }
    }
    found.sort_by_key(|(_, uses)| std::cmp::Reverse(*uses));
    found.truncate(MAX_TERMS);
    found.sort_unstable();
    found.into_iter().map(|(term, uses)| Term(term | (uses - 1).min(Term::USES))).collect()
}

/// Each in lower case, with whether it had a capital. Function words are left out, since a new store has no
/// counts that would tell those from the rest.
fn telling_words(text: &str, language: Option<&str>) -> Vec<(String, bool)> {
    let listed = language.and_then(function_words);
    let is_function_word =
        |word: &str| listed.or_else(|| function_words("en")).is_some_and(|all| all.contains(word));
    let (mut words, mut row, mut row_end, mut letters_read) = (Vec::new(), Vec::new(), 0, 0);
    for (at, written) in text.unicode_word_indices() {
        // A word of a script without spaces is about two letters long.
        letters_read += if is_spaced(written) { 2 } else { 1 };
        if letters_read > 2 * OPENING_WORDS {
            break;
        }
        if is_spaced(written) {
            // Of "l'usine" and "mayor's", the longer part.
            let part = written.rsplit(['\'', '’']).max_by_key(|part| part.len()).unwrap_or(written);
            let word = part.to_lowercase().replace(['.', ',', '\u{ad}'], "");
            let is_plain = part.starts_with(char::is_lowercase);
            let shortest = if listed.is_none() && is_plain { SHORTEST_UNLISTED } else { 2 };
            if word.chars().count() >= shortest && !is_function_word(&word) {
                words.push((word, part.starts_with(char::is_uppercase)));
            }
            continue;
        }
        if std::mem::replace(&mut row_end, at + written.len()) != at {
            row.clear();
        }
        if is_function_word(written) || written.starts_with(is_hiragana) {
            row.clear();
            continue;
        }
        row.push(written);
        let length = if written.starts_with(is_han) { 2 } else { 4 };
        words.extend(row.len().checked_sub(length).map(|start| (row[start..].concat(), false)));
    }
    words
}

fn function_words(language: &str) -> Option<&'static HashSet<&'static str>> {
    type Lists = HashMap<&'static str, OnceLock<HashSet<&'static str>>>;
    static LISTS: LazyLock<Lists> = LazyLock::new(|| {
        stop_words::available_languages().iter().map(|code| (*code, OnceLock::new())).collect()
    });
    Some(LISTS.get(language)?.get_or_init(|| stop_words::get(language).iter().copied().collect()))
}

/// Not so Thai, Lao, Burmese, Khmer, hiragana and Han, where each letter comes as a word, and rows of them
/// stand in for words.
fn is_spaced(word: &str) -> bool {
    !word.starts_with(|letter| {
        is_han(letter)
            || is_hiragana(letter)
            || matches!(letter, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
    })
}

fn is_han(letter: char) -> bool {
    matches!(letter, '\u{3400}'..='\u{9fff}')
}

/// These write Japanese endings and particles.
fn is_hiragana(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{309f}')
}
