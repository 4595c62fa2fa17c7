//! Finding what an article states only in order to refute it.

use super::sentence::{PRONOUNS, Sentence};
use super::signs::{
    CHECK_PHRASES, CHECK_TITLES, CLAIM_LABELS, CLAIMS, COPULAS, CORRECTIONS, DENIALS, FALSE, NO, REPORTING,
    RUMOURS,
};
use crate::text::{List, Words, is_whole, negations};

/// A claim that an article is about stands within this many sentences of its start.
const OPENING: usize = 4;

/// Up to here, a bare "That is false" may be about any sentence before it.
const NEAR_THE_START: usize = 7;

/// With no more telling words, a denial does not say what it denies.
const MAX_BARE_WORDS: usize = 3;

/// No extract comes from further on, so later sentences are not compared with each other.
pub(super) const MAX_SENTENCES: usize = 100;

pub(super) struct Refuted {
    /// For each sentence.
    pub(super) is_refuted: Vec<bool>,
    /// Whether the article calls itself a fact-check.
    pub(super) is_announced: bool,
    /// The sentences that give a verdict, or follow the first, and can be read alone.
    pub(super) findings: Vec<usize>,
}

struct Denial {
    /// Whether it is the article's own, and plain.
    is_firm: bool,
    /// Whether it leaves the reader to look back for what it denies.
    is_bare: bool,
}

impl Refuted {
    pub(super) fn in_article(title: &Sentence<'_>, all: &[Sentence<'_>]) -> Self {
        let (mut is_refuted, mut findings) = (vec![false; all.len()], Vec::new());
        let denials: Vec<Option<Denial>> = all.iter().map(denial).collect();
        let is_hearsay: Vec<bool> = (0..all.len().min(OPENING)).map(|at| is_hearsay(all, at)).collect();
        let mut has_verdict = false;
        for (at, sentence) in all.iter().enumerate() {
            if let Some(claim) = labelled_claim(all, at) {
                let rest = (at..all.len()).take_while(|later| all[*later].paragraph <= claim);
                rest.for_each(|later| is_refuted[later] = true);
            }
            let is_negative = negations(&sentence.words.all) > 0;
            for (before, earlier) in all.iter().enumerate().take(at.min(MAX_SENTENCES)) {
                let is_hearsay = is_hearsay.get(before) == Some(&true);
                if denials[at].is_none() && !is_hearsay {
                    continue;
                }
                let shared = sentence.shared_with(earlier);
                let is_about_it = |fewest: usize| shared >= fewest && sentence.is_mostly(earlier);
                let is_near = at < NEAR_THE_START || earlier.paragraph + 1 >= sentence.paragraph;
                let is_claim = || {
                    before < OPENING && (CLAIMS.is_in(&earlier.words) || earlier.is_quoted.contains(&true))
                };
                is_refuted[before] |= denials[before].as_ref().is_none_or(|own| !own.is_firm)
                    && match &denials[at] {
                        Some(Denial { is_firm: true, is_bare: true }) => {
                            is_near || is_hearsay || (is_claim() && CLAIMS.is_in(&sentence.words))
                        }
                        Some(Denial { is_firm: true, .. }) => {
                            is_about_it(3)
                                || (is_hearsay && (is_near || shared > 0))
                                || (is_claim() && shared > 1)
                        }
                        Some(_) => is_hearsay && (at < NEAR_THE_START || is_about_it(2)),
                        None => is_negative && negations(&earlier.words.all) == 0 && is_about_it(2),
                    };
            }
            let is_firm = |at: usize| denials[at].as_ref().is_some_and(|denial| denial.is_firm);
            let is_finding = match &denials[at] {
                Some(denial) => denial.is_firm && !denial.is_bare,
                None => {
                    let is_hearsay = RUMOURS.is_in(&sentence.words) || CLAIMS.is_in(&sentence.words);
                    at > 0
                        && is_firm(at - 1)
                        && !has_verdict
                        && !is_hearsay
                        && !REPORTING.is_in(&sentence.words)
                }
            };
            has_verdict |= at > 0 && is_firm(at - 1);
            if is_finding && !sentence.is_quoted.contains(&true) && !is_question(sentence) {
                findings.push(at);
            }
        }
        let is_announced = announces(title)
            || all.iter().any(|sentence| CHECK_PHRASES.is_in(&sentence.words))
            || all.iter().take(OPENING).any(|one| is_heading(&one.words, &CHECK_TITLES));
        Self { is_refuted, is_announced, findings }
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

fn announces(title: &Sentence<'_>) -> bool {
    let words = &title.words;
    let says_no = words.all.len() > 1 && NO.has(&words.all[0].folded) && words.gap_before(1).starts_with(',');
    let is_of_a_claim = CLAIMS.is_in(words) || RUMOURS.is_in(words);
    says_no
        || CHECK_TITLES.is_in(words)
        || is_heading(words, &FALSE)
        || (is_of_a_claim && denial(title).is_some_and(|denial| denial.is_firm))
}

/// A quotation that opens the article, or what is said to be going round.
fn is_hearsay(all: &[Sentence<'_>], at: usize) -> bool {
    let sentence = &all[at];
    let is_first =
        all[..at].iter().all(|earlier| !is_whole(earlier.text) || earlier.is_quoted.first() == Some(&true));
    let is_said = || {
        CLAIMS.is_in(&sentence.words)
            || REPORTING.is_in(&sentence.words)
            || sentence.is_quoted.contains(&true)
    };
    (is_first && sentence.is_quoted.first() == Some(&true)) || (RUMOURS.is_in(&sentence.words) && is_said())
}

fn is_question(sentence: &Sentence<'_>) -> bool {
    sentence.words.gap_before(sentence.words.all.len()).contains('?')
}

fn denial(sentence: &Sentence<'_>) -> Option<Denial> {
    let (words, all) = (&sentence.words, &sentence.words.all);
    let is_predicate = |at: usize| {
        let ends_a_clause =
            all.get(at + 1).is_none_or(|next| words.gap_before(at + 1) != " " || next.folded.len() <= 3);
        let follows_a_copula = all[..at].iter().rev().take(3).any(|word| COPULAS.has(&word.folded));
        FALSE.has(&all[at].folded)
            && ends_a_clause
            && (follows_a_copula || all.len() <= MAX_BARE_WORDS || at == 0)
    };
    let Some(at) = (0..all.len()).find(|at| is_predicate(*at) || DENIALS.length_at(words, *at).is_some())
    else {
        let is_correction = (0..2).any(|start| CORRECTIONS.length_at(words, start).is_some());
        let is_short_no = all.len() <= MAX_BARE_WORDS + 1 && negations(all) > 0 && !is_question(sentence);
        return (is_correction || is_short_no).then_some(Denial { is_firm: false, is_bare: true });
    };
    let points_back = at <= 5 && all[..at].iter().take(3).any(|word| PRONOUNS.has(&word.folded));
    // "The claim is false" looks back, and "The claim that fares will rise is false" does not.
    let names_a_claim =
        all[..at].iter().rev().take(4).any(|word| CLAIMS.has(&word.folded) || RUMOURS.has(&word.folded));
    let is_adverb =
        DENIALS.has(&all[at].folded) && all.get(at + 1).is_some_and(|next| CLAIMS.has(&next.folded));
    // "That is false, Moe says" is how a fact-check speaks too. "Moe called that false" is not.
    let reporting = if points_back { &all[..at] } else { &all[..] };
    let is_reported = sentence.is_quoted[at] || reporting.iter().any(|word| REPORTING.has(&word.folded));
    (!is_question(sentence)).then_some(Denial {
        is_firm: !is_reported,
        is_bare: points_back || (names_a_claim && !is_adverb) || sentence.telling.len() <= MAX_BARE_WORDS,
    })
}
