//! A page's keys in the index of words: `WORD LENGTH PAGE CUT WORDS`.
//!
//! `WORDS` are those of the variants that have `WORD`, so one word's entries answer a search for several, and
//! a variant that comes or goes leaves the entries of the others' codes alone. `LENGTH` is that of their
//! shortest name, so a common word's likeliest pages are read first.

use std::collections::{BTreeMap, BTreeSet};

use mannerly_store::{Fingerprint, IndexKey};

use super::keys;
use crate::catalog::words::{self, VariantWords};
use crate::pages::page::ProductPage;

/// A word that every product has, so that all can be browsed.
pub(super) const EVERY_PRODUCT: &str = "*";

/// The `LENGTH` under a SKU or an MPN.
pub(super) const CODE: usize = 0;

/// `WORDS` are cut to the first of these lengths at which they fit. At the last they always do.
const CUTS: [usize; 5] = [24, 12, 6, 3, 1];

/// Keeps an entry within one write unit, and its key within a cursor.
const WORDS_BYTES: usize = 320;

/// So much of a name orders the list of all products.
const NAME_BYTES: usize = 120;

/// What an index key says of its page.
pub(super) struct Entry<'a> {
    pub(super) word: &'a str,
    pub(super) length: usize,
    pub(super) cut: usize,
    pub(super) words: Vec<&'a str>,
}

impl<'a> Entry<'a> {
    pub(super) fn parse(place: &'a str) -> Option<Self> {
        let mut fields = place.split(' ');
        let (word, length, _page) = (fields.next()?, fields.next()?.parse().ok()?, fields.next()?);
        Some(Self { word, length, cut: fields.next()?.parse().ok()?, words: fields.collect() })
    }
}

/// Names the item of an entry. An entry is never changed, so one that is written ahead of its page spoils none.
pub(in crate::catalog) fn name(place: &str) -> String {
    format!("word:{}", Fingerprint::of(place).short())
}

/// The index keys that `page` has and `other` has not.
pub(in crate::catalog) fn missing_from(page: &ProductPage, other: &ProductPage) -> Vec<IndexKey> {
    if texts(page).eq(texts(other)) {
        return Vec::new();
    }
    let (own, others) = (places(page), places(other));
    own.difference(&others).map(|place| keys::by_word(place).index_key(place)).collect()
}

/// All that the words come from. Comparing it spares most visits the work of finding them.
fn texts(page: &ProductPage) -> impl Iterator<Item = [&Option<String>; 6]> {
    page.prices.iter().map(|interval| words::fields(&interval.offer))
}

fn places(page: &ProductPage) -> BTreeSet<String> {
    let (id, variants) = (Fingerprint::of_page(&page.visit.url), words::of_page(page));
    let mut having = BTreeMap::<&str, Vec<&VariantWords>>::new();
    for variant in &variants {
        variant.words.iter().for_each(|word| having.entry(word).or_default().push(variant));
    }
    let by_word = having.iter().map(|(word, variants)| place(id, word, variants));
    by_word.chain(variants.first().map(|first| place_by_name(id, first))).collect()
}

/// The key under `word`, given the variants that have it.
pub(super) fn place(page: Fingerprint, word: &str, variants: &[&VariantWords]) -> String {
    let length = |variant: &&VariantWords| match variant.codes.iter().any(|code| code == word) {
        true => CODE,
        false => variant.name.len().clamp(CODE + 1, 99),
    };
    let length = variants.iter().map(length).min().unwrap_or_default();
    let mut words: Vec<&str> = variants.iter().flat_map(|it| &it.words).map(String::as_str).collect();
    words.sort_unstable();
    let fits = |cut: &usize| {
        words.iter_mut().for_each(|word| *word = &word[..word.len().min(*cut)]);
        words.dedup();
        words.iter().map(|word| word.len() + 1).sum::<usize>() <= WORDS_BYTES
    };
    let cut = CUTS.into_iter().find(fits).unwrap_or(1);
    format!("{word} {length:02} {page} {cut} {}", words.join(" "))
}

/// The key under [`EVERY_PRODUCT`].
pub(super) fn place_by_name(page: Fingerprint, first: &VariantWords) -> String {
    let mut name = first.name.iter().map(|part| part.text.as_str()).collect::<Vec<_>>().join(" ");
    name.truncate(NAME_BYTES);
    // Two spaces put "boot" before "boot bag".
    format!("{EVERY_PRODUCT} {name}  {page}")
}
