//! Whether a request is unconditional. Conditions have too many forms to list, so the sentence of a
//! request may have only words that are known to add none.

use super::clause::{Clause, Verb, clauses};
use super::phrases::{
    COURTESY, CRAWLING, HEDGE, LIMIT, LISTING, POLITE, REASON, RETRACTION, VERB, consists_of,
};
use super::sentence::Sentence;

pub(super) enum Role<'a> {
    Request {
        clauses: Vec<Clause<'a>>,
        gives_reason: bool,
    },
    /// It speaks of stopping or removing, and does not plainly ask for it.
    Unclear {
        is_about_removal: bool,
    },
    /// A greeting, thanks, or the items of a list.
    Filler,
    Prose,
}

pub(super) fn role(sentence: &Sentence) -> Role<'_> {
    let words = sentence.words.as_str();
    let closing = COURTESY.find_iter(words).last().filter(|courtesy| courtesy.end() == words.len());
    let end = closing.map_or(words.len(), |closing| closing.start());
    let Some(verb) = VERB.find(&words[..end]) else {
        let is_filler = consists_of(&COURTESY.replace_all(words, ""), &LISTING);
        return if is_filler { Role::Filler } else { Role::Prose };
    };
    let reason = REASON.find_at(&words[..end], verb.end()).map(|reason| reason.start());
    let clauses = clauses(sentence, reason.unwrap_or(end));
    if clauses.iter().all(|clause| clause.is_request) {
        Role::Request { clauses, gives_reason: reason.is_some() }
    } else {
        Role::Unclear { is_about_removal: clauses.iter().any(|clause| clause.verb == Verb::Remove) }
    }
}

/// Whether the sentence may take back, narrow or put off a request, wherever in the mail that is.
pub(super) fn is_qualified(sentence: &Sentence) -> bool {
    let words = COURTESY.replace_all(&sentence.words, "");
    let is_request = matches!(role(sentence), Role::Request { .. });
    let is_polite_request = is_request && POLITE.is_match(&words);
    let words = POLITE.replace_all(&words, "");
    // After a takedown, "but you may go on crawling" takes nothing back. Like any prose, it leaves an opt-out
    // for review.
    (sentence.is_reservation && !is_request && !CRAWLING.is_match(&words))
        || (sentence.is_question && !is_polite_request && words.contains(char::is_alphanumeric))
        || [&HEDGE, &LIMIT, &RETRACTION].iter().any(|phrases| phrases.is_match(&words))
}
