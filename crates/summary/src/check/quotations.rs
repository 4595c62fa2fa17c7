//! Whatever a draft puts in quotation marks must be the article's own words.

use super::{Doubt, Fault, Findings};
use crate::text::{Word, Words, negations, quotes};

/// So few words may be a term or a title rather than something that was said.
const MAX_TERM_WORDS: usize = 2;

/// A title gives no capital to words as short as "with".
const MAX_SMALL_LETTERS: usize = 4;

/// A quotation may have been tidied if no more than one word in this many is new.
const WORDS_PER_NEW_WORD: usize = 6;

pub(super) fn check(text: &str, article: &Words<'_>, is_translated: bool, findings: &mut Findings) {
    for quote in quotes(text) {
        let quoted = text[quote.inside].trim();
        if is_in(quoted, article) {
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

/// An ellipsis or a note in square brackets may stand for anything but a negation.
fn is_in(quoted: &str, article: &Words<'_>) -> bool {
    let unbracketed = quoted.split('[').map(|part| part.split_once(']').map_or(part, |(_, after)| after));
    let parts = unbracketed.flat_map(|part| part.split('…')).flat_map(|part| part.split("..."));
    let parts: Vec<Words<'_>> = parts.map(Words::of).filter(|part| !part.all.is_empty()).collect();
    let Some((first, rest)) = parts.split_first() else { return true };
    let follow = |from: usize, part: &Words<'_>| {
        let found = article.position(part, from)?;
        (negations(&article.all[from..found.start]) == 0).then_some(found.end)
    };
    std::iter::successors(article.position(first, 0), |last| article.position(first, last.start + 1))
        .any(|found| rest.iter().try_fold(found.end, follow).is_some())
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
                None => new += 1,
            }
        }
        new <= may_be_new && negations(&stretch[..end]) == negations(&quoted.all)
    };
    let opens = |at: &usize| quoted.all.iter().take(2).any(|word| are_alike(word, &article.all[*at]));
    (0..article.all.len()).filter(opens).any(fits_from)
}
