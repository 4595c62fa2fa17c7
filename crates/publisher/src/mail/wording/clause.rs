//! One verb of stopping or removing, and whether its sentence really asks for that.

use super::mention::Mention;
use super::phrases::{ACTOR, ASKING, COURTESY, LEAD, ON_BEHALF, OPENING, POLITE, VERB, consists_of};
use super::scope::is_plain_object;
use super::sentence::{MARK, Sentence, listed_together};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Verb {
    Stop,
    Remove,
}

#[derive(Debug)]
pub(super) struct Clause<'a> {
    pub(super) verb: Verb,
    /// It asks, and has no word that could be a condition or a denial.
    pub(super) is_request: bool,
    /// From the verb to the next one; the first clause also has what precedes its verb.
    pub(super) words: &'a str,
    pub(super) phrase: &'a str,
    /// What follows the verb's phrase.
    pub(super) object: &'a str,
    pub(super) mentions: &'a [Mention],
}

/// The clauses in the first `length` bytes of the sentence.
pub(super) fn clauses(sentence: &Sentence, length: usize) -> Vec<Clause<'_>> {
    let words = &sentence.words[..length];
    let verbs: Vec<_> = VERB.captures_iter(words).collect();
    let mut found: Vec<Clause<'_>> = Vec::new();
    for (position, captures) in verbs.iter().enumerate() {
        let verb = captures.get_match();
        let start = if position == 0 { 0 } else { verb.start() };
        let end = verbs.get(position + 1).map_or(words.len(), |next| next.get_match().start());
        let before =
            &words[position.checked_sub(1).map_or(0, |last| verbs[last].get_match().end())..verb.start()];
        let object = &words[verb.end()..end];
        let asks = captures.name("refuse").is_some() || asks(before, verb.as_str(), object, position > 0);
        let is_request = asks && (position > 0 || is_plain_lead(before)) && is_plain_object(object);
        let marks_before = |at: usize| words[..at].matches(MARK).count();
        // In "on behalf of a.no, stop crawling b.no", what comes before the verb is not its object.
        let from = if words[verb.start()..end].contains(MARK) { verb.start() } else { start };
        let first = marks_before(from);
        found.push(Clause {
            verb: if captures.name("remove").is_some() { Verb::Remove } else { Verb::Stop },
            is_request,
            words: &words[start..end],
            phrase: verb.as_str(),
            object,
            mentions: &sentence.mentions[first..first + listed_together(&words[from..end])],
        });
    }
    found
}

/// The words that lead up to a verb, back to the last pause.
fn lead(before: &str) -> &str {
    let pauses = [",", ":", " - ", " – ", " — ", "]", " so ", " and ", " og "];
    let after_pause = pauses.iter().filter_map(|pause| Some(before.rfind(pause)? + pause.len())).max();
    &before[after_pause.unwrap_or(0)..]
}

/// Whatever comes before the last pause must be a statement of its own, which "in December" is not.
fn is_plain_lead(before: &str) -> bool {
    let before = COURTESY.replace_all(before, "");
    let before = ON_BEHALF.replace(&before, "to");
    let is_plain = |words: &str| consists_of(&POLITE.replace_all(words, "please"), &LEAD);
    let (statement, lead) = before.split_at(before.len() - lead(&before).len());
    let states = ACTOR.find(statement).is_some_and(|actor| statement[..actor.start()].trim().is_empty())
        && !statement.contains(|letter: char| letter.is_ascii_digit());
    is_plain(&before)
        || (states && is_plain(lead) && !lead.trim().is_empty())
        || (states && before.ends_with(" so "))
}

/// Tells "please remove" from "they remove" and "the removal".
fn asks(before: &str, verb: &str, object: &str, follows_verb: bool) -> bool {
    let lead = lead(before);
    let lead = OPENING.find_iter(lead).last().map_or(lead, |opening| &lead[opening.start()..]);
    let lead = ON_BEHALF.replace(lead, "to");
    let plain = POLITE.replace_all(&lead, "please");
    let asks =
        ASKING.is_match(&plain) || object.split_whitespace().next().is_some_and(|next| ASKING.is_match(next));
    // "Removed" and "the opt-out" ask for nothing by themselves.
    let is_past = verb
        .split(' ')
        .next()
        .is_some_and(|word| ["ed", "et", "taken", "tatt"].iter().any(|end| word.ends_with(end)));
    let is_noun = matches!(plain.split_whitespace().last(), Some("the" | "a" | "an" | "this" | "our"));
    // A bare verb after "and" shares the mood of what it is joined to: "they come and remove".
    let is_joined = lead.trim().is_empty() && (before.ends_with(" and ") || before.ends_with(" og "));
    (asks || !(ACTOR.is_match(&plain) || is_past || is_noun))
        && (!is_joined || follows_verb || ASKING.is_match(before))
}
