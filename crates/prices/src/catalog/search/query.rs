//! What was typed, and how well a variant's words fit it.

use mannerly_extract::{Gtin, Offer};

use super::old_entries;
use crate::catalog::words::{self, VariantWords};

const MAX_PARTS: usize = 16;

/// Parts `first..end` of the query as one word, since "RB 100" and "RB-100" may be written "RB100".
struct Span {
    first: usize,
    end: usize,
    word: String,
    /// It starts or ends inside a number such as "1.5".
    splits_a_number: bool,
}

pub(super) struct Query {
    /// In the order of their first parts.
    spans: Vec<Span>,
    /// For each part, the GTIN that it may be.
    pub(super) gtins: Vec<Option<Gtin>>,
    /// All its parts as one word.
    pub(super) whole: String,
    pub(super) old_words: Vec<String>,
}

/// Less is better.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fit {
    /// The query is not exactly a GTIN, SKU or MPN of it.
    pub(super) is_not_code: bool,
    /// How many of the query's parts only start a word.
    pub(super) unfinished: usize,
}

impl Query {
    /// `None` if it has only signs, which nothing matches. Everything matches blank text.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let mut parts = words::parts(text);
        if parts.is_empty() && !text.trim().is_empty() {
            return None;
        }
        parts.truncate(MAX_PARTS);
        let whole = words::joined(&parts);
        // A GTIN is printed in groups.
        let is_gtin = whole.parse::<Gtin>().is_ok();
        if is_gtin {
            parts = words::parts(&whole);
        }
        let mut spans = Vec::new();
        for first in 0..parts.len() {
            let starts_group = parts[first].follows_space;
            for end in first + 1..=parts.len() {
                // Each span costs a read, so not all are tried.
                let is_group = starts_group && parts[first + 1..end].iter().all(|part| !part.follows_space);
                let is_number = parts[first + 1..end].iter().all(|part| part.follows_point);
                if first == 0 || end - first <= 2 || is_group || is_number {
                    let splits_a_number =
                        [first, end].iter().any(|at| parts.get(*at).is_some_and(|it| it.follows_point));
                    spans.push(Span { first, end, word: words::joined(&parts[first..end]), splits_a_number });
                }
            }
        }
        let gtins = parts.iter().map(|part| part.text.parse().ok()).collect();
        Some(Self { spans, gtins, whole, old_words: old_entries::words(text) })
    }

    pub(super) fn parts(&self) -> usize {
        self.gtins.len()
    }

    /// Any variant that fits has a word that starts with one of these, or has the part as its GTIN.
    /// The longest comes first.
    pub(super) fn starts(&self, part: usize) -> impl Iterator<Item = &str> {
        self.spans.iter().filter(move |span| span.end == part + 1).map(|span| span.word.as_str())
    }

    pub(super) fn fit(&self, offer: &Offer, variant: &VariantWords) -> Option<Fit> {
        let has_gtin = |gtin| offer.gtin == Some(gtin);
        // The name's parts match no more than its words do, but show where a word ends.
        let words = variant.words.iter().chain(
            variant
                .name
                .iter()
                .map(|part| &part.text)
                .filter(|part| variant.words.iter().any(|word| word.starts_with(*part))),
        );
        let unfinished =
            self.unfinished(&words.map(String::as_str).collect::<Vec<_>>(), usize::MAX, has_gtin)?;
        let is_code =
            variant.codes.contains(&self.whole) || matches!(self.gtins[..], [Some(it)] if has_gtin(it));
        Some(Fit { is_not_code: !is_code, unfinished })
    }

    /// The fewest parts that only start a word, over all ways to find each part in `words`, which may have been
    /// `cut` to a length. `None` if there is no way.
    pub(super) fn unfinished(
        &self,
        words: &[&str],
        cut: usize,
        has_gtin: impl Fn(Gtin) -> bool,
    ) -> Option<usize> {
        let mut fewest = [None; MAX_PARTS + 1];
        fewest[0] = Some(0);
        for Span { first, end, word: wanted, .. } in self.spans.iter().filter(|span| !span.splits_a_number) {
            let Some(before) = fewest[*first] else { continue };
            let wanted = &wanted[..wanted.len().min(cut)];
            let cost = if end - first == 1 && self.gtins[*first].is_some_and(&has_gtin) {
                Some(0)
            } else {
                let rests = words.iter().filter_map(|word| word.strip_prefix(wanted));
                rests.map(|rest| if ends_word(wanted, rest) { 0 } else { end - first }).min()
            };
            fewest[*end] = fewest[*end].into_iter().chain(cost.map(|cost| before + cost)).min();
        }
        fewest[self.parts()]
    }
}

/// "rb100" is a whole word of "rb100xl", and not of "rb1000".
fn ends_word(start: &str, rest: &str) -> bool {
    let (is_digit, is_letter) = (|it: char| it.is_ascii_digit(), |it: char| it.is_ascii_lowercase());
    rest.is_empty()
        || start.ends_with(is_digit) && rest.starts_with(is_letter)
        || start.ends_with(is_letter) && rest.starts_with(is_digit)
}
