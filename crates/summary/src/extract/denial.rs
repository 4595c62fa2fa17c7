//! Whether a sentence says that something is false, and on whose word.

use super::sentence::{PRONOUNS, Sentence};
use super::signs::{CLAIMS, COPULAS, CORRECTIONS, DENIALS, EXHIBITS, FALSE, REBUTTALS, REPORTING, RUMOURS};
use crate::text::is_whole;

/// With no more telling words, a denial does not say what it denies.
const MAX_BARE_WORDS: usize = 3;

/// As in "No, it does not."
const MAX_SHORT_NO_WORDS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Denial {
    /// The article's own, which leaves the reader to look back: "That is false."
    Bare,
    /// The article's own, which says what it denies: "Posts falsely claim that fares will rise."
    Full,
    /// "In fact, …", which may as well agree with what went before.
    Correction,
    /// Someone's, which the article only reports: "Moe called it false."
    Reported,
}

impl Denial {
    pub(super) fn in_sentence(sentence: &Sentence<'_>) -> Option<Self> {
        let (words, all) = (&sentence.words, &sentence.words.all);
        if sentence.is_question() {
            return None;
        }
        let rebuttal = (0..all.len()).find(|at| REBUTTALS.length_at(words, *at).is_some());
        let denies = |at: &usize| is_called_false(sentence, *at) || DENIALS.length_at(words, *at).is_some();
        let Some(at) = rebuttal.or_else(|| (0..all.len()).find(denies)) else {
            let is_short_no = all.len() <= MAX_SHORT_NO_WORDS
                && is_whole(sentence.text)
                && sentence.negations > 0
                && all.iter().all(|word| sentence.language.is_stop_word(&word.folded));
            return match sentence.has_a_quotation() {
                true => is_short_no.then_some(Self::Reported),
                false if is_short_no => Some(Self::Bare),
                false => {
                    (0..2).find_map(|start| CORRECTIONS.length_at(words, start)).map(|_| Self::Correction)
                }
            };
        };
        // As in "There is one problem: it isn't true."
        let ends_with_it =
            all.len() - at <= 2 && all[..at].iter().rev().take(2).any(|word| PRONOUNS.has(&word.folded));
        let points_back = rebuttal.is_some()
            || ends_with_it
            || (at <= 5 && all[..at].iter().take(3).any(|word| PRONOUNS.has(&word.folded)));
        // "That is false, Moe says" is how a fact-check speaks too. "Moe called that false" is not.
        let reporting = if points_back { &all[..at] } else { &all[..] };
        if sentence.is_quoted[at] || reporting.iter().any(|word| REPORTING.has(&word.folded)) {
            return Some(Self::Reported);
        }
        // "The claim is false" and "… for this claim" look back. "Posts falsely claim that …" does not.
        let is_claim = |folded: &str| [&CLAIMS, &RUMOURS, &EXHIBITS].iter().any(|list| list.has(folded));
        let is_adverb = all.get(at + 1).is_some_and(|next| CLAIMS.has(&next.folded));
        let names_a_claim = (!is_adverb && all[..at].iter().rev().take(6).any(|word| is_claim(&word.folded)))
            || all.windows(2).enumerate().any(|(start, pair)| {
                PRONOUNS.has(&pair[0].folded)
                    && (start == 0 || pair[0].folded != "that")
                    && is_claim(&pair[1].folded)
            })
            || all.last().is_some_and(|last| is_claim(&last.folded) || PRONOUNS.has(&last.folded));
        let is_bare = points_back || names_a_claim || sentence.telling.len() <= MAX_BARE_WORDS;
        Some(if is_bare { Self::Bare } else { Self::Full })
    }

    pub(super) fn is_verdict(self) -> bool {
        matches!(self, Self::Bare | Self::Full)
    }
}

/// As in "is false", and not "was a false start".
fn is_called_false(sentence: &Sentence<'_>, at: usize) -> bool {
    let all = &sentence.words.all;
    FALSE.has(&all[at].folded)
        && all.get(at + 1).is_none_or(|next| {
            sentence.words.gap_before(at + 1) != " " || sentence.language.is_commonest(&next.folded)
        })
        && (at == 0
            || all.len() <= MAX_BARE_WORDS
            || all[..at].iter().rev().take(3).any(|word| COPULAS.has(&word.folded)))
}
