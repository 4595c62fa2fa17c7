//! Names, as capital letters show them. In a script without capitals, names are left to the checker.

use std::collections::HashSet;

use super::ordinary::{acts, has_an_ordinary_ending, is_common, is_grammar};
use crate::text::{Word, Words};

/// What an article's word or words may be shortened to.
const SHORT_FORMS: [(&str, &str); 15] = [
    ("january", "jan"),
    ("february", "feb"),
    ("march", "mar"),
    ("april", "apr"),
    ("june", "jun"),
    ("july", "jul"),
    ("august", "aug"),
    ("september", "sep"),
    ("september", "sept"),
    ("october", "oct"),
    ("november", "nov"),
    ("december", "dec"),
    ("chief executive", "ceo"),
    ("chief financial officer", "cfo"),
    ("artificial intelligence", "ai"),
];

pub(super) struct Known<'a> {
    article: &'a Words<'a>,
    words: HashSet<String>,
    /// Of the words in lower case only, or Austria would pass for Australia.
    stems: HashSet<&'a str>,
}

impl<'a> Known<'a> {
    pub(super) fn in_article(article: &'a Words<'a>, publication: &str) -> Self {
        let publication = Words::of(publication);
        let shortened = SHORT_FORMS.iter().filter(|(long, _)| article.find(&Words::of(long)).is_some());
        let words = article.all.iter().chain(&publication.all).map(|word| word.folded.clone());
        let words = words.chain(shortened.map(|(_, short)| (*short).to_owned())).collect();
        let stems = article.all.iter().filter(|word| !word.is_capitalised()).map(Word::stem).collect();
        Self { article, words, stems }
    }

    /// The names in one sentence that the article does not have.
    pub(super) fn unknown_names(&self, sentence: &str) -> Vec<String> {
        let words = Words::of(sentence);
        let is_title_case = words.all.len() > 3
            && words
                .all
                .iter()
                .all(|word| word.written.len() < 4 || !word.written.starts_with(char::is_lowercase));
        let mut unknown_names = Vec::new();
        for (index, word) in words.all.iter().enumerate() {
            let has_inner_capital = word.written.chars().skip(1).any(char::is_uppercase);
            let opens = index == 0 || words.gap_before(index).contains([':', '“', '"']);
            if !self.words.contains(&word.folded) {
                let is_allowed = if has_inner_capital {
                    self.has_initials(word)
                } else if opens || is_title_case {
                    self.may_be_ordinary(&words, index, is_title_case)
                } else {
                    is_grammar(&word.folded) && word.folded.len() <= 3
                };
                if (word.is_capitalised() || has_inner_capital) && !is_allowed {
                    unknown_names.push(word.written.to_owned());
                }
            } else if !is_title_case
                && follows_a_capital(&words, index)
                && self.is_mix(&words.all[index - 1], word)
            {
                unknown_names.push(format!("{} {}", words.all[index - 1].written, word.written));
            }
        }
        unknown_names
    }

    /// For a place where any word would have a capital.
    fn may_be_ordinary(&self, words: &Words<'_>, index: usize, is_title_case: bool) -> bool {
        let word = &words.all[index];
        let other_number = word.folded.strip_suffix('s').map_or(format!("{}s", word.folded), str::to_owned);
        let stands_as_a_name = acts(words, index) || (!is_title_case && follows_a_capital(words, index + 1));
        is_common(&word.folded)
            || self.stems.contains(word.stem())
            || self.words.contains(&other_number)
            || (has_an_ordinary_ending(&word.folded) && !stands_as_a_name)
    }

    /// As US is for "United States" or "U.S.".
    fn has_initials(&self, word: &Word<'_>) -> bool {
        let all = &self.article.all;
        let spells = |start: usize| {
            word.written.chars().zip(start..).all(|(initial, at)| {
                all.get(at).is_some_and(|one| one.is_capitalised() && one.written.starts_with(initial))
                    && (at == start || matches!(self.article.gap_before(at), " " | "."))
            })
        };
        (0..all.len()).any(spells)
    }

    /// Whether this is one person's first name with another's surname.
    fn is_mix(&self, first: &Word<'_>, second: &Word<'_>) -> bool {
        let all = &self.article.all;
        let places =
            |word: &Word<'_>| (0..all.len()).filter(|at| all[*at].folded == word.folded).collect::<Vec<_>>();
        let (firsts, seconds) = (places(first), places(second));
        let are_together = firsts.iter().any(|at| seconds.iter().any(|other| at.abs_diff(*other) <= 3));
        !are_together
            && !firsts.is_empty()
            && firsts.iter().all(|at| follows_a_capital(self.article, at + 1))
            && seconds.iter().any(|at| follows_a_capital(self.article, *at))
    }
}

/// Whether the word at `index` and the one before it are parts of one name.
fn follows_a_capital(words: &Words<'_>, index: usize) -> bool {
    let is_name = |word: &Word<'_>| word.is_capitalised() && !is_common(&word.folded);
    index > 0
        && words.all.get(index).is_some_and(is_name)
        && is_name(&words.all[index - 1])
        && words.gap_before(index) == " "
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unknown_names(sentence: &str) -> Vec<String> {
        let article = Words::of(
            "Owners in Australia and the U.S. pay a higher price from 30 June, said chief executive Mara Johnston.",
        );
        Known::in_article(&article, "The Ledger").unknown_names(sentence)
    }

    #[test]
    fn a_name_is_not_let_through_for_opening_a_sentence() {
        for sentence in [
            "Boeing will pay more.",
            "Ahmed said so.",
            "Kelly, an owner, pays more.",
            "Kimberly Johnston pays more.",
            "Reuters reported it.",
            "Beijing's owners pay more.",
            "Johnson said so.",
            "Austria pays more.",
            "UK owners pay more.",
        ] {
            assert_eq!(unknown_names(sentence).len(), 1, "{sentence}");
        }
    }

    #[test]
    fn ordinary_openings_and_short_forms_are_not_names() {
        for sentence in [
            "Anyone in Australia pays more.",
            "Investors said so.",
            "Affected owners pay more.",
            "Separately, owners pay more.",
            "Following Johnston's word, owners pay more.",
            "Owner costs rise in the US on Jun. 30, the CEO said.",
            "Owners Are Paying Higher Prices",
        ] {
            assert_eq!(unknown_names(sentence), [""; 0], "{sentence}");
        }
    }
}
