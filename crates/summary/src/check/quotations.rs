//! Whatever a draft puts in quotation marks must be the article's own words.

use super::{Doubt, Fault, Findings};
use crate::text::{Word, Words, negations, quotes};

/// So few words may be a term or a title rather than something that was said.
const MAX_TERM_WORDS: usize = 2;

/// A title gives no capital to words as short as "with".
const MAX_SMALL_LETTERS: usize = 4;

/// A quotation may have been tidied if no more than one word in this many is new.
const WORDS_PER_NEW_WORD: usize = 6;

/// With more parts between ellipses, or more words, a quotation that is not found whole is left to the checker.
const MAX_PARTS: usize = 20;
const MAX_TIDIED_WORDS: usize = 200;

/// So is one that might start at more places than this.
const MAX_STARTS: usize = 2000;

pub(super) fn check(text: &str, article: &Words<'_>, is_translated: bool, findings: &mut Findings) {
    for quote in quotes(text) {
        let quoted = text[quote.inside].trim();
        let parts = parts(quoted);
        if is_in(&parts, article) || article.position(&Words::of(quoted), 0).is_some() {
            continue;
        }
        let words = Words::of(quoted);
        let is_title = words.all.last().is_some_and(Word::is_capitalised)
            && words.all.iter().all(|word| word.is_capitalised() || word.folded.len() <= MAX_SMALL_LETTERS)
            && words.all.iter().filter(|word| word.is_capitalised()).count() * 2 >= words.all.len();
        if is_translated
            || is_title
            || !quote.is_closed
            || words.all.len() <= MAX_TERM_WORDS
            || parts.len() > MAX_PARTS
            || words.all.len() > MAX_TIDIED_WORDS
            || is_tidied(&words, article, |one, other| one.stem() == other.stem())
            // So that "taking" is "take".
            || is_tidied(&words, article, |one, other| one.folded.chars().take(3).eq(other.folded.chars().take(3)))
        {
            findings.doubt(Doubt {
                question: format!(
                    "The article does not have \"{quoted}\" word for word. Is it fair to quote it so?"
                ),
                subject: quoted.to_owned(),
            });
        } else {
            findings.fail(Fault::Quotation(quoted.to_owned()));
        }
    }
}

/// What stands between its ellipses and its notes in square brackets.
fn parts(quoted: &str) -> Vec<Words<'_>> {
    let unbracketed = quoted.split('[').map(|part| part.split_once(']').map_or(part, |(_, after)| after));
    let parts = unbracketed.flat_map(|part| part.split('…')).flat_map(|part| part.split("..."));
    parts.map(Words::of).filter(|part| !part.all.is_empty()).collect()
}

/// Anything but a negation may stand between the parts. The article is read once for each.
fn is_in(parts: &[Words<'_>], article: &Words<'_>) -> bool {
    let all = &article.all;
    let is_negation = |at: usize| {
        let before = at.saturating_sub(1);
        negations(&all[before..=at]) > negations(&all[before..at])
    };
    let Some((first, rest)) = parts.split_first() else { return true };
    if rest.is_empty() || parts.len() > MAX_PARTS {
        return rest.is_empty() && article.position(first, 0).is_some();
    }
    let negated: Vec<bool> = (0..all.len()).map(is_negation).collect();
    let mut may_start = vec![true; all.len() + 1];
    for part in parts {
        let mut next = vec![false; all.len() + 1];
        for (at, row) in all.windows(part.all.len()).enumerate() {
            next[at + row.len()] =
                may_start[at] && row.iter().zip(&part.all).all(|(a, b)| a.folded == b.folded);
        }
        for at in 0..all.len() {
            next[at + 1] |= next[at] && !negated[at];
        }
        may_start = next;
    }
    may_start.contains(&true)
}

/// Whether a stretch of the article has nearly all of its words, in order, and as many negations.
fn is_tidied(quoted: &Words<'_>, article: &Words<'_>, are_alike: fn(&Word<'_>, &Word<'_>) -> bool) -> bool {
    let may_be_new = quoted.all.len() / WORDS_PER_NEW_WORD;
    let fits_from = |start: usize| {
        let stretch = &article.all[start..article.all.len().min(start + 2 * quoted.all.len() + 4)];
        let (mut end, mut new) = (0, 0);
        for word in &quoted.all {
            match stretch[end..].iter().position(|other| are_alike(word, other)) {
                Some(skipped) => end += skipped + 1,
                None if new == may_be_new => return false,
                None => new += 1,
            }
        }
        negations(&stretch[..end]) == negations(&quoted.all)
    };
    let opens = |at: &usize| quoted.all.iter().take(2).any(|word| are_alike(word, &article.all[*at]));
    (0..article.all.len())
        .filter(opens)
        .enumerate()
        .any(|(tried, start)| tried == MAX_STARTS || fits_from(start))
}
