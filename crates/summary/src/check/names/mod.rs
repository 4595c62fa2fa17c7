//! Names, as capital letters show them. In a script without capitals, names are left to the checker.
//!
//! A word that the article lacks is a fault only where it must be a name, and cannot be another name for something
//! that the article has.

mod german;
mod known;
mod ordinary;
mod places;
mod token;

use std::ops::Range;

use self::german::is_german_noun;
pub(super) use self::known::Known;
use self::ordinary::{BEFORE_A_PLACE, KINDS, SPEAKING, TITLES};
use self::token::{Token, tokens};
use super::{Doubt, Fault, Findings};
use crate::text::{Language, Words, is_whole};

/// A name of so few letters is usually short for something: Ap, Frp, Fed.
const MAX_SHORT_NAME: usize = 3;

/// With fewer words, a whole sentence may happen to have no long word in lower case.
const MIN_TITLE_CASE_SENTENCE: usize = 8;

struct Sentence<'a> {
    all: Vec<Token<'a>>,
    is_title_case: bool,
}

impl Sentence<'_> {
    /// Whether any word would have a capital here.
    fn is_free(&self, index: usize) -> bool {
        let Some(before) = index.checked_sub(1).map(|before| &self.all[before]) else { return true };
        let gap = self.all[index].gap;
        self.is_title_case
            || gap.contains([':', '(', '!', '?', '¿', '¡', '•', '|', '—', '“', '„', '«', '‘'])
            || [" \"", " '", " ”", " »", "– ", "- "].iter().any(|end| gap.ends_with(end))
            || (gap.contains('.') && before.key.len() > 1 && !TITLES.has(&before.folded))
    }

    /// The word before, if only a space or a title's full stop is between them.
    fn before(&self, index: usize) -> Option<&Token<'_>> {
        self.all
            .get(index.checked_sub(1)?)
            .filter(|_| self.all[index].is_joined() || self.all[index].gap == ". ")
    }

    fn after(&self, index: usize) -> Option<&Token<'_>> {
        self.all.get(index + 1).filter(|next| next.is_joined())
    }

    /// The words with capitals that stand together around the one at `index`, and any short words among them.
    fn phrase(&self, index: usize) -> &[Token<'_>] {
        let belongs = |at: &usize| self.all[*at].has_capital() || self.all[*at].key.len() <= 3;
        let start = (0..index).rev().take_while(belongs).last().unwrap_or(index);
        &self.all[start..=(index..self.all.len()).take_while(belongs).last().unwrap_or(index)]
    }
}

impl Known<'_> {
    pub(super) fn check(&self, text: &str, is_headline: bool, findings: &mut Findings) {
        let words = Words::of(text);
        let all = tokens(&words);
        let fits_a_title = |word: &Token<'_>| {
            word.has_capital()
                || word.written.starts_with(char::is_numeric)
                || word.key.len() <= 2
                || (word.key.len() <= 4
                    && self.language.is_stop_word(&word.folded)
                    && !SPEAKING.has(&word.folded))
        };
        let is_title_case = (is_headline || !is_whole(text) || all.len() >= MIN_TITLE_CASE_SENTENCE)
            && all.iter().all(fits_a_title)
            && all.iter().filter(|word| word.has_capital()).count() * 2 >= all.len();
        let sentence = Sentence { all, is_title_case };
        let (all, mut index) = (&sentence.all, 0);
        while index < all.len() {
            if !self.is_new(&sentence, index) {
                if !is_title_case && self.is_mix(&sentence, index) {
                    let subject = words.spelling(&(all[index - 1].at.start..all[index].at.end)).to_owned();
                    let question = format!(
                        "The article has the words of \"{subject}\" only in other names. Is this name right?"
                    );
                    findings.doubt(Doubt { question, subject });
                }
                index += 1;
                continue;
            }
            let goes_on = |at: &usize| all[*at].is_joined() && self.is_new(&sentence, *at);
            let run = index..index + 1 + (index + 1..all.len()).take_while(goes_on).count();
            let subject = words.spelling(&(all[index].at.start..all[run.end - 1].at.end)).to_owned();
            if self.is_surely_invented(&sentence, &run) {
                findings.fail(Fault::Name(subject));
            } else {
                let question = match all[run.clone()].iter().find_map(|word| self.resembles(&word.key)) {
                    Some(like) => format!(
                        "The article has \"{like}\" but not \"{subject}\". Does it bear out that word or name?"
                    ),
                    None => format!(
                        "The article does not have \"{subject}\". Does it bear out that word or name?"
                    ),
                };
                findings.doubt(Doubt { question, subject });
            }
            index = run.end;
        }
    }

    /// Whether the word has a capital, is not the article's, and is not plainly an ordinary word.
    fn is_new(&self, sentence: &Sentence<'_>, index: usize) -> bool {
        let word = &sentence.all[index];
        // That the article has "wood" does not make Aaron Leetch into Aaron Wood.
        let may_be_a_surname = || {
            !sentence.is_free(index)
                && self.language != Language::German
                && !KINDS.has(&word.folded)
                && self.follows_its_own_name(sentence, index)
        };
        word.has_capital()
            && !word.written.starts_with(char::is_numeric)
            && !TITLES.has(&word.folded)
            // The check of numbers asks about units.
            && !matches!(&*word.folded, "celsius" | "fahrenheit")
            && !self.has(word)
            && (!self.has_as_word(word) || may_be_a_surname())
            && !self.is_ordinary(sentence, index)
            && !self.is_spelt_out(sentence, index)
    }

    /// As "World Health Organization" is, for the article's WHO.
    fn is_spelt_out(&self, sentence: &Sentence<'_>, index: usize) -> bool {
        let phrase = sentence.phrase(index);
        let without = phrase.split(|word| word.at == sentence.all[index].at);
        self.abbreviates(phrase)
            && without.into_iter().all(|rest| !self.abbreviates(rest))
            && !self.follows_its_own_name(sentence, index)
    }

    /// Whether the article has the word before as the start of a name that goes on otherwise.
    fn follows_its_own_name(&self, sentence: &Sentence<'_>, index: usize) -> bool {
        sentence.before(index).is_some_and(|before| {
            self.article
                .windows(2)
                .any(|pair| pair[0].key == before.key && self.is_one_name(&pair[0], &pair[1]))
        })
    }

    fn is_ordinary(&self, sentence: &Sentence<'_>, index: usize) -> bool {
        let (word, language) = (&sentence.all[index], self.language);
        if word.is_abbreviation() && (word.key.len() <= MAX_SHORT_NAME || !sentence.is_title_case) {
            return sentence.is_title_case && language.is_commonest(&word.folded);
        }
        let is_free = sentence.is_free(index);
        // Boeing and Ahmed have ordinary endings, but own or say something.
        let acts = sentence.all.get(index + 1).is_some_and(|next| {
            matches!(next.gap, "'" | "’")
                || (!word.folded.ends_with('s')
                    && (SPEAKING.has(&next.folded) || matches!(&*next.folded, "will" | "has")))
        });
        let has_ordinary_form = ordinary::has_an_ordinary_ending(&word.folded, language)
            || self.ends_in_an_ordinary_word(&word.key);
        language.is_commonest(&word.folded)
            || (is_free && ordinary::opens_sentences(&word.folded, language))
            || (language == Language::German && (has_ordinary_form || is_german_noun(&sentence.all, index)))
            || (is_free && has_ordinary_form && !(acts && language == Language::English))
    }

    fn is_surely_invented(&self, sentence: &Sentence<'_>, run: &Range<usize>) -> bool {
        // Of several new words, the first may only open the sentence.
        let Some(start) = run.clone().find(|at| !sentence.is_free(*at)) else { return false };
        let (words, before) = (&sentence.all[start..run.end], sentence.before(start));
        let may_be_another_name = |word: &Token<'_>| {
            word.is_abbreviation()
                || word.key.len() <= MAX_SHORT_NAME && before.is_none_or(|before| !before.has_capital())
                || word.key.contains(char::is_numeric)
                || KINDS.has(&word.folded)
                || ordinary::has_an_ordinary_ending(&word.folded, self.language)
                || self.has_as_word(word)
                || self.resembles(&word.key).is_some()
        };
        if self.is_translated || words.iter().any(may_be_another_name) {
            return false;
        }
        if self.language == Language::German {
            return before.is_some_and(|before| self.is_german_first_name(before));
        }
        // As in "UK Tories" and "British Airways", where the first word is nobody's first name.
        if before.is_some_and(|before| {
            before.is_abbreviation() || (before.has_capital() && places::is_listed(&before.key))
        }) {
            return false;
        }
        let after = sentence.after(run.end - 1);
        let is_in_a_name = before.is_some_and(|before| {
            let is_name = self.has(before) && !self.language.is_commonest(&before.folded);
            before.has_capital() && (is_name || TITLES.has(&before.folded))
        }) && !self.may_be_a_given_name(sentence, &(start..run.end));
        let speaks = [before, after].into_iter().flatten().any(|word| SPEAKING.has(&word.folded));
        // As in "Dayton, Ohio".
        let follows_a_name =
            sentence.all[start].gap == ", " && sentence.all[start - 1].has_capital() && !speaks;
        // Before a name that the article has, it may be a title or a first name that the writer knows.
        let may_be_implied = after.is_some_and(Token::has_capital)
            || before.is_none_or(|before| BEFORE_A_PLACE.has(&before.folded))
                && sentence.all[start].gap != ", "
            || follows_a_name
            || self.language == Language::Other
            || words.iter().any(|word| {
                ordinary::may_be_definite(&word.folded, self.language)
                    || (!speaks && places::may_be_one(&word.key))
            });
        is_in_a_name || !may_be_implied
    }

    /// Whether the words only fill out a name that the article has: President Ana Moe, for its President Moe.
    fn may_be_a_given_name(&self, sentence: &Sentence<'_>, run: &Range<usize>) -> bool {
        let after = sentence.after(run.end - 1).filter(|after| after.has_capital() && self.has(after));
        sentence.before(run.start).zip(after).is_some_and(|(before, after)| {
            let mut pairs = self.article.windows(2).filter(|pair| pair[1].key == after.key);
            let is_first_name =
                |pair: &[Token<'_>]| self.is_one_name(&pair[0], &pair[1]) && !TITLES.has(&pair[0].folded);
            pairs.clone().any(|pair| pair[0].key == before.key) || !pairs.any(is_first_name)
        })
    }

    /// Whether this may be one person's first name with another's surname.
    fn is_mix(&self, sentence: &Sentence<'_>, index: usize) -> bool {
        let (all, second) = (&self.article, &sentence.all[index]);
        let is_part = |word: &Token<'_>| {
            !TITLES.has(&word.folded) && !KINDS.has(&word.folded) && !word.is_abbreviation()
        };
        let Some(first) = sentence.before(index).filter(|first| self.is_one_name(first, second)) else {
            return false;
        };
        let places =
            |word: &Token<'_>| (0..all.len()).filter(|at| all[*at].key == word.key).collect::<Vec<_>>();
        let (firsts, seconds) = (places(first), places(second));
        let joins =
            |at: usize| at > 0 && all.get(at).is_some_and(|word| self.is_one_name(&all[at - 1], word));
        is_part(first)
            && is_part(second)
            && !firsts.is_empty()
            && firsts.iter().all(|at| joins(at + 1) && seconds.iter().all(|other| at.abs_diff(*other) > 3))
            && seconds.iter().any(|at| joins(*at) && is_part(&all[at - 1]))
            // A title may stand before a whole name.
            && sentence.after(index).is_none_or(|third| !third.has_capital())
    }

    fn is_one_name(&self, first: &Token<'_>, second: &Token<'_>) -> bool {
        let is_name = |word: &Token<'_>| word.has_capital() && !self.language.is_commonest(&word.folded);
        second.is_joined() && is_name(first) && is_name(second)
    }
}
