//! Paywalls, by the publisher's markers.

use crate::declared::{Declared, Thing, values};

/// The marker that locks the page, as evidence.
pub(super) fn marker(declared: &Declared) -> Option<String> {
    let in_json_ld = |thing: &Thing| {
        let mut parts = values(thing, "hasPart").iter().filter_map(|part| part.as_object());
        lock(thing).or_else(|| Some(format!("hasPart with {}", parts.find_map(lock)?)))
    };
    let in_tag = || {
        let locked_tier =
            declared.tags("article:content_tier").filter(|tag| tag.content.eq_ignore_ascii_case("locked"));
        declared.tags("isAccessibleForFree").filter(|tag| is_false(tag.content)).chain(locked_tier).next()
    };
    match declared.things().into_iter().find_map(in_json_ld) {
        Some(lock) => Some(format!("JSON-LD {lock}")),
        None => in_tag().map(|tag| tag.to_string()),
    }
}

fn lock(thing: &Thing) -> Option<String> {
    // The key may have a prefix, as in `schema:isAccessibleForFree`.
    let is_marker = |key: &&String| {
        key.rsplit([':', '/']).next().is_some_and(|term| term.eq_ignore_ascii_case("isAccessibleForFree"))
    };
    thing
        .keys()
        .filter(is_marker)
        .flat_map(|key| values(thing, key))
        .find(|&free| free == false || free == 0 || free.as_str().is_some_and(is_false))
        .map(|free| format!("isAccessibleForFree: {free}"))
}

/// Also written as `https://schema.org/False`.
fn is_false(text: &str) -> bool {
    let word = text.trim().rsplit('/').next().unwrap_or_default();
    ["false", "no", "0"].iter().any(|no| word.eq_ignore_ascii_case(no))
}
