//! Finding what an article states only in order to refute it.

use super::denial::Denial;
use super::sentence::{FIRST_PERSON, MAX_QUOTED_NAME, PRONOUNS, Sentence};
use super::signs::{
    BUTS, CHECK_PHRASES, CHECK_TITLES, CLAIM_LABELS, CLAIMS, EXHIBITS, FALSE, FOOTAGE, HANDING_OVER, NO,
    REPORTING, RUMOURS, TELLING, VERDICT_LABELS,
};
use crate::text::{List, Words, is_whole};

/// A claim that an article is about stands within this many sentences of its start.
const OPENING: usize = 4;

/// A bare "That is false" may look back this many sentences: within a paragraph of it, or to the article's start.
const REACH: usize = 7;

/// A source is doubted, if at all, within this many sentences from the one that names it.
const SOURCE_REACH: usize = 3;

/// As in "We rate this Mostly False."
const MAX_RATING_WORDS: usize = 6;

/// A denial is about a sentence if they have this share of the shorter's telling words in common.
const SHARED_WITH_A_CLAIM: f64 = 0.6;

/// No extract comes from further on, so later sentences are not compared with each other.
pub(super) const MAX_SENTENCES: usize = 100;

pub(super) struct Refuted {
    /// For each sentence.
    pub(super) is_refuted: Vec<bool>,
    /// Whether the article calls itself a fact-check.
    pub(super) is_announced: bool,
    /// The sentences that say what the article found, and can be read alone.
    pub(super) findings: Vec<usize>,
}

/// How a sentence in the opening puts what it says. The less the article vouches for it, the less refutes it.
#[derive(Clone, Copy, PartialEq)]
enum Voice {
    Own,
    /// The article says who said so, as most news does.
    Reported,
    /// Someone is quoted, or claims it.
    Claim,
    /// A quotation that opens the article, or what is said to be going round.
    Hearsay,
}

impl Refuted {
    pub(super) fn in_article(title: &Sentence<'_>, all: &[Sentence<'_>]) -> Self {
        let denials: Vec<Option<Denial>> = all.iter().map(Denial::in_sentence).collect();
        let is_verdict = |at: usize| denials[at].is_some_and(Denial::is_verdict);
        let labelled: Vec<_> = (0..all.len().min(MAX_SENTENCES)).map(|at| labelled_claim(all, at)).collect();
        let mut is_refuted = vec![false; all.len()];
        for claim in (0..all.len().min(MAX_SENTENCES)).rev().filter(|at| !is_verdict(*at)) {
            let voice = voice(all, claim);
            // As in: "Fares will rise. That is what a post says."
            let is_passed_on = is_refuted.get(claim + 1) == Some(&true) && all[claim + 1].refers_back();
            is_refuted[claim] = is_passed_on
                || (is_hearsay_by_the_next(all, claim) && doubts_the_source(all, &denials, claim + 1))
                || labelled[..=claim].iter().any(|paragraph| *paragraph >= Some(all[claim].paragraph))
                || (claim + 1..all.len()).any(|at| refutes(all, (at, denials[at]), (claim, voice)));
        }
        let after_first_verdict = (0..all.len()).find(|at| is_verdict(*at)).map(|at| at + 1);
        let is_finding = |at: &usize| {
            let sentence = &all[*at];
            let mut refuted = (0..*at).filter(|claim| is_refuted[*claim]).map(|claim| &all[claim]).peekable();
            let gives_the_facts = Some(*at) == after_first_verdict
                && denials[*at].is_none_or(|denial| denial == Denial::Correction)
                && [&RUMOURS, &CLAIMS, &REPORTING].iter().all(|list| !list.is_in(&sentence.words))
                && refuted.peek().is_some()
                && (sentence.negations > 0 || refuted.all(|claim| !is_about(sentence, claim, 2)));
            (gives_the_facts || denials[*at] == Some(Denial::Full))
                && !sentence.has_a_quotation()
                && !sentence.is_question()
        };
        let findings = (0..all.len().min(MAX_SENTENCES)).filter(is_finding).collect();
        let is_announced = announces(title)
            || all.iter().any(|sentence| CHECK_PHRASES.is_in(&sentence.words))
            || (0..all.len()).any(|at| is_rating(all, at))
            || all.iter().take(OPENING).any(|one| is_heading(&one.words, &CHECK_TITLES));
        Self { is_refuted, is_announced, findings }
    }
}

fn refutes(
    all: &[Sentence<'_>],
    (at, denial): (usize, Option<Denial>),
    (claim_at, voice): (usize, Voice),
) -> bool {
    let (later, claim) = (&all[at], &all[claim_at]);
    let is_near = at < REACH || (at - claim_at < REACH && claim.paragraph + 1 >= later.paragraph);
    let is_about_it = || is_about(later, claim, if is_near { 2 } else { 3 });
    let is_reported =
        || later.has_a_quotation() || REPORTING.is_in(&later.words) || FIRST_PERSON.is_in(&later.words);
    let adds_a_not = later.negations > claim.negations;
    // Straight after what someone said, the article's own "But … not" or denial needs only a word in common with it.
    let objects = || {
        denial.is_some_and(Denial::is_verdict) || (adds_a_not && BUTS.length_at(&later.words, 0).is_some())
    };
    if voice != Voice::Own && at == claim_at + 1 && objects() && !is_reported() && later.touches(claim) {
        return true;
    }
    match (denial, voice) {
        (Some(Denial::Bare), Voice::Hearsay) => true,
        (Some(Denial::Bare), Voice::Claim | Voice::Reported) => {
            is_near || CLAIMS.is_in(&later.words) || EXHIBITS.is_in(&later.words)
        }
        (Some(Denial::Bare), Voice::Own) => is_near,
        (Some(Denial::Full), Voice::Hearsay) => is_near || later.shared_with(claim) > 0,
        (Some(Denial::Full), Voice::Claim) => later.shared_with(claim) > 1,
        (Some(Denial::Full), Voice::Own | Voice::Reported) => is_about(later, claim, 3),
        (Some(Denial::Reported), Voice::Hearsay)
        | (Some(Denial::Correction), Voice::Hearsay | Voice::Claim) => is_near || is_about_it(),
        // It says the same with a "not".
        (None, Voice::Hearsay) => adds_a_not && is_about_it(),
        (None, Voice::Claim) => adds_a_not && is_about_it() && !is_reported(),
        (None, Voice::Reported) => is_near && adds_a_not && is_about_it() && !is_reported(),
        _ => false,
    }
}

/// Whether the next sentence shows that this one is only what a post, a video or the like says.
pub(super) fn is_hearsay_by_the_next(all: &[Sentence<'_>], at: usize) -> bool {
    all.get(at + 1).is_some_and(|next| {
        let words = &next.words;
        let is_source = |list: &&List| list.is_in(words);
        let says = |end: usize| {
            [&REPORTING, &CLAIMS, &TELLING].iter().any(|list| list.length_at(words, end).is_some())
                // As in "Or so a post says."
                || (words.all[0].folded == "or" && end == 2)
        };
        HANDING_OVER.length_at(words, 0).is_some_and(says)
            && next.is_quoted.first() == Some(&false)
            && [&RUMOURS, &FOOTAGE].iter().any(is_source)
    })
}

/// Anyone's denial will do, or a "not" that is said of the source: "It does not show the ferry."
fn doubts_the_source(all: &[Sentence<'_>], denials: &[Option<Denial>], named_at: usize) -> bool {
    (named_at..all.len().min(named_at + SOURCE_REACH)).any(|at| {
        let words = &all[at].words;
        let is_of_it = || {
            words.all.first().is_some_and(|first| PRONOUNS.has(&first.folded) || BUTS.has(&first.folded))
                || words.all.iter().take(3).any(|word| FOOTAGE.has(&word.folded) || RUMOURS.has(&word.folded))
        };
        let turns = if at == named_at { BUTS.is_in(words) } else { is_of_it() };
        denials[at].is_some() || (turns && all[at].negations > 0)
    })
}

fn is_about(sentence: &Sentence<'_>, claim: &Sentence<'_>, fewest_words: usize) -> bool {
    sentence.shares(claim, fewest_words, SHARED_WITH_A_CLAIM)
}

fn voice(all: &[Sentence<'_>], at: usize) -> Voice {
    let (sentence, starts_quoted) = (&all[at], |one: &Sentence<'_>| one.is_quoted.first() == Some(&true));
    if at >= OPENING {
        return Voice::Own;
    }
    let is_first = all[..at].iter().all(|earlier| !is_whole(earlier.text) || starts_quoted(earlier));
    let is_claim = CLAIMS.is_in(&sentence.words)
        || sentence.is_quoted.iter().filter(|is| **is).count() > MAX_QUOTED_NAME;
    let is_rumour = RUMOURS.is_in(&sentence.words) && (is_claim || REPORTING.is_in(&sentence.words));
    match (is_rumour || (is_first && starts_quoted(sentence)), is_claim) {
        (true, _) => Voice::Hearsay,
        (false, true) => Voice::Claim,
        (false, false) if REPORTING.is_in(&sentence.words) => Voice::Reported,
        (false, false) => Voice::Own,
    }
}

/// Whether these few words, before a colon or alone, say what kind of thing follows.
pub(super) fn is_label(text: &str) -> bool {
    let words = Words::of(text);
    [&CLAIM_LABELS, &CHECK_TITLES, &FALSE, &RUMOURS].iter().any(|list| list.is_in(&words))
}

/// Whether an entry of the list is all of the words, or stands before a colon or a dash.
fn is_heading(words: &Words<'_>, list: &List) -> bool {
    list.length_at(words, 0)
        .is_some_and(|end| end == words.all.len() || words.gap_before(end).contains([':', '–', '—']))
}

/// The paragraph that a heading such as "Claim" introduces.
fn labelled_claim(all: &[Sentence<'_>], at: usize) -> Option<usize> {
    let words = &all[at].words;
    let is_alone = CLAIM_LABELS.length_at(words, 0) == Some(words.all.len());
    is_heading(words, &CLAIM_LABELS).then_some(all[at].paragraph + usize::from(is_alone))
}

/// As in "Rating: Mostly false", or "Incorrect" under the heading "Our verdict".
fn is_rating(all: &[Sentence<'_>], at: usize) -> bool {
    let is_short = |sentence: &Sentence<'_>| sentence.words.all.len() <= MAX_RATING_WORDS;
    let is_label = |sentence: &Sentence<'_>| is_short(sentence) && VERDICT_LABELS.is_in(&sentence.words);
    is_short(&all[at])
        && all[at].words.all.last().is_some_and(|last| FALSE.has(&last.folded))
        && !all[at].has_a_quotation()
        && all[at.saturating_sub(1)..=at].iter().any(is_label)
}

fn announces(title: &Sentence<'_>) -> bool {
    let words = &title.words;
    let says_no = words.all.len() > 1 && NO.has(&words.all[0].folded) && words.gap_before(1).starts_with(',');
    let is_of_a_claim = CLAIMS.is_in(words) || RUMOURS.is_in(words);
    says_no
        || CHECK_TITLES.is_in(words)
        || is_heading(words, &FALSE)
        || (is_of_a_claim && Denial::in_sentence(title).is_some_and(Denial::is_verdict))
}
