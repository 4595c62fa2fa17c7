//! Whether the words after a verb mean a whole site, a part of one, or something named elsewhere.

use super::clause::Clause;
use super::phrases::{
    ARTICLES, CRAWLING, EACH, EVERYTHING, LISTING, OURSELVES, PART, PLACE, PRONOUN, REMAINDER, SITE,
    consists_of, consists_of_any,
};

/// "This" in "this from your site".
pub(super) fn thing(described: &str) -> &str {
    PLACE.find(described).map_or(described, |place| &described[..place.start()])
}

pub(super) fn is_about_part(clause: &Clause<'_>, described: &str) -> bool {
    // A site's parts have too many names to list, so in "the comments on a.no" any unknown word is one.
    let start = described.split(',').next().unwrap_or_default();
    let thing = thing(start);
    let is_selection = thing != start
        && CRAWLING.is_match(clause.phrase)
        && !(SITE.is_match(thing) || OURSELVES.is_match(thing) || consists_of(thing, &EVERYTHING));
    is_selection || PART.is_match(&EACH.replace_all(described, "")) || clause.object.contains(" /")
}

/// Nothing but "it", "them" and the words that may end any request.
pub(super) fn is_pronoun(object: &str) -> bool {
    consists_of(object, &PRONOUN)
}

/// Nothing but words that say what is meant, so none that says when or on what terms.
pub(super) fn is_plain_object(object: &str) -> bool {
    consists_of_any(object, &[&PRONOUN, &LISTING, &EVERYTHING, &ARTICLES, &PLACE, &REMAINDER])
}
