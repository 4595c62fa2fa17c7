//! Whether the article has a word, in any of its forms.

use std::collections::HashSet;

use super::places::Places;
use super::token::{Token, tokens};
use crate::text::{Language, Words};

/// A word, and what it may be shortened to.
const SHORT_FORMS: &str = "january:jan february:feb march:mar april:apr june:jun july:jul august:aug september:sep \
    september:sept october:oct november:nov december:dec executive:ceo financial:cfo saint:st mount:mt junior:jr \
    senior:sr company:co corporation:corp limited:ltd university:univ california:calif";

/// What inflection adds to an ordinary word, in the languages that are told apart.
const INFLECTIONS: [&str; 30] = [
    "s", "es", "e", "a", "o", "i", "n", "t", "r", "d", "y", "ed", "ies", "ing", "ly", "en", "et", "er", "ar",
    "as", "os", "ne", "ens", "ets", "ene", "ane", "ern", "erne", "erna", "arna",
];
const MIN_ROOT: usize = 3;

/// The fewest letters in each half of a compound.
const MIN_PART: usize = 4;

pub(in crate::check) struct Known<'a> {
    pub(super) article: Vec<Token<'a>>,
    pub(super) language: Language,
    pub(super) is_translated: bool,
    words: HashSet<String>,
    /// The words that have a capital somewhere in the article.
    names: HashSet<String>,
    /// Of the words that are no names, or Hansen would pass for Hans.
    roots: HashSet<String>,
    places: Places,
}

impl<'a> Known<'a> {
    /// `language` is the draft's.
    pub(in crate::check) fn in_article(
        article: &Words<'a>,
        publication: &'a str,
        language: Language,
        is_translated: bool,
    ) -> Self {
        let mut article = tokens(article);
        article.extend(tokens(&Words::of(publication)));
        let keys = |wanted: fn(&Token<'_>) -> bool| -> HashSet<String> {
            article.iter().filter(|token| wanted(token)).map(|token| token.key.clone()).collect()
        };
        let (words, mut names) = (keys(|_| true), keys(|token| token.has_capital()));
        for (long, short) in SHORT_FORMS.split_whitespace().filter_map(|pair| pair.split_once(':')) {
            if words.contains(long) || names.contains(short) {
                names.extend([long, short].map(str::to_owned));
            }
        }
        let ordinary = article.iter().filter(|token| language == Language::German || !token.has_capital());
        let roots = ordinary.flat_map(|token| roots(&token.key)).map(str::to_owned).collect();
        let places = Places::in_article(&article, language == Language::English && !is_translated);
        Self { article, language, is_translated, words, names, roots, places }
    }

    /// As a name: with a capital, as a genitive or a plural, as its people's name, or as its initials.
    pub(super) fn has(&self, token: &Token<'_>) -> bool {
        let key = token.key.as_str();
        if token.written.chars().count() == 1 {
            return self.words.contains(key) || self.names.iter().any(|name| name.starts_with(key));
        }
        self.names.contains(key)
            || key.strip_suffix('s').is_some_and(|bare| self.names.contains(bare))
            || self.names.contains(&format!("{key}s"))
            || self.places.has(key)
            || (token.is_abbreviation() && spells(&self.article, key))
            || (self.language == Language::Other && self.names.iter().any(|name| differ_in_ending(name, key)))
    }

    /// As an ordinary word, in any form.
    pub(super) fn has_as_word(&self, token: &Token<'_>) -> bool {
        // "US" is not "us".
        !(token.is_abbreviation() && token.key.len() <= 3)
            && (self.has_ordinary(&token.key)
                || (self.language.joins_words() && self.has_as_compound(&token.key)))
    }

    /// Whether the article has the initials of these words as one word.
    pub(super) fn abbreviates(&self, words: &[Token<'_>]) -> bool {
        self.article.iter().any(|short| short.is_abbreviation() && spells(words, &short.key))
    }

    fn has_ordinary(&self, key: &str) -> bool {
        roots(key).any(|root| self.roots.contains(root))
    }

    /// Whether it joins two of the article's words, or is a half of one of them.
    fn has_as_compound(&self, key: &str) -> bool {
        let has = |part: &str| self.words.contains(part) || self.has_ordinary(part);
        let is_half = |word: &String| {
            let is_end =
                || roots(key).any(|root| root.len() > MIN_PART && roots(word).any(|one| one.ends_with(root)));
            word.len() >= key.len() + MIN_PART && (word.starts_with(key) || is_end())
        };
        halves(key).any(|(first, second)| has(first) && has(second))
            || (key.len() >= MIN_PART && self.words.iter().any(is_half))
    }

    /// Whether it ends in one of the article's ordinary words, as a compound that is no name does.
    pub(super) fn ends_in_an_ordinary_word(&self, key: &str) -> bool {
        self.language.joins_words() && halves(key).any(|(_, second)| self.has_ordinary(second))
    }

    /// A name in the article that it may be a spelling, a short form or a compound of.
    pub(super) fn resembles(&self, key: &str) -> Option<&'a str> {
        let is_like = |name: &str| {
            let (short, long) = if name.len() < key.len() { (name, key) } else { (key, name) };
            let slips = long.len() / 6 + usize::from(long.len() < 6);
            short.len() >= MIN_PART
                && (long.starts_with(short)
                    || (long.len() - short.len() <= slips
                        && strsim::osa_distance(&sound(short), &sound(long)) <= slips))
        };
        let is_name = |token: &&Token<'_>| token.has_capital() && !self.language.is_stop_word(&token.folded);
        self.article.iter().filter(is_name).find(|token| is_like(&token.key)).map(|token| token.written)
    }
}

fn roots(key: &str) -> impl Iterator<Item = &str> {
    let bare = INFLECTIONS.iter().filter_map(|ending| key.strip_suffix(ending));
    bare.filter(|root| root.len() >= MIN_ROOT).chain([key])
}

/// A key has only ASCII, so it can be split anywhere.
fn halves(key: &str) -> impl Iterator<Item = (&str, &str)> {
    (MIN_PART..=key.len().saturating_sub(MIN_PART)).map(|at| key.split_at(at))
}

/// Many languages decline names: Praha, Prahy, Praze.
fn differ_in_ending(one: &str, other: &str) -> bool {
    let shared = one.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
    shared >= MIN_ROOT && one.len().min(other.len()) - shared <= 2 && one.len().max(other.len()) - shared <= 4
}

fn sound(key: &str) -> String {
    key.replace("ph", "f").replace("aa", "a").replace("oe", "o").replace("ue", "u")
}

/// Whether some of the words in a row have these initials. Short words such as "of" may be passed over.
fn spells(words: &[Token<'_>], initials: &str) -> bool {
    let spells_from = |start: usize| {
        let mut left = initials;
        for (index, word) in words[start..].iter().enumerate() {
            let may_count = word.has_capital() || initials.len() > 2;
            match left.strip_prefix(word.key.get(..1).unwrap_or("-")) {
                _ if index > 0 && !word.is_joined() && word.gap != "-" => return false,
                Some("") if may_count => return index > 0,
                Some(rest) if may_count && (word.has_capital() || word.key.len() > 3 || index > 0) => {
                    left = rest
                }
                _ if index > 0 && !word.has_capital() && word.key.len() <= 3 => {}
                _ => return false,
            }
        }
        false
    };
    (0..words.len()).any(spells_from)
}
