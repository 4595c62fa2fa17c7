//! Telling names from nouns in German, where both have a capital.

use super::Known;
use super::ordinary::SPEAKING;
use super::token::Token;
use crate::text::List;

/// What leads up to a noun.
static BEFORE_A_NOUN: List = List::new(
    "der die das den dem des ein eine einen einem einer eines im am vom zum zur beim ins ans kein keine keinen \
     keiner sein seine seinen seinem seiner ihr ihre ihren ihrem ihrer diese dieser diesem diesen dieses alle allen \
     aller viele vielen mehrere mehreren einige einigen mehr weniger jede jeder jeden jedes beide beiden ohne",
);

impl Known<'_> {
    /// A first name shows only by how the article uses it: never as a noun, and
    /// before a surname that also stands alone, or beside a title or a word such as "sagte".
    pub(super) fn is_german_first_name(&self, word: &Token<'_>) -> bool {
        let all = &self.article;
        let places = |key: &str| (0..all.len()).filter(|at| all[*at].key == key).collect::<Vec<_>>();
        let is_person = |at: &usize| {
            let is_surname = |one: &usize| *one == at + 1 || !is_german_noun(all, *one);
            let beside = [at.checked_sub(1), Some(at + 2)].into_iter().filter_map(|one| all.get(one?));
            let surnames = places(&all[at + 1].key);
            surnames.iter().all(is_surname)
                && (surnames.len() > 1
                    || beside.into_iter().any(|one| SPEAKING.has(&one.folded))
                    || (*at > 0 && self.is_one_name(&all[at - 1], &all[*at])))
        };
        let own = places(&word.key);
        let starts_a_name =
            |at: &usize| all.get(at + 1).is_some_and(|next| self.is_one_name(&all[*at], next));
        own.iter().all(|at| starts_a_name(at) && !is_german_noun(all, *at)) && own.iter().any(is_person)
    }
}

/// Whether an article, a number or an inflected adjective leads up to the word.
pub(super) fn is_german_noun(all: &[Token<'_>], index: usize) -> bool {
    let leads =
        |word: &Token<'_>| BEFORE_A_NOUN.has(&word.folded) || word.written.starts_with(char::is_numeric);
    let is_adjective = |word: &Token<'_>| {
        !word.has_capital()
            && !SPEAKING.has(&word.folded)
            && ["e", "en", "er", "es", "em"].iter().any(|ending| word.folded.ends_with(ending))
    };
    let joined = (0..index).rev().take_while(|at| all[at + 1].is_joined()).map(|at| &all[at]);
    joined.take(3).find(|word| leads(word) || !is_adjective(word)).is_some_and(leads)
}
