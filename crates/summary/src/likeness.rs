//! Telling when two addresses carry one story, as with a wire report or a second section's copy.

use std::collections::BTreeSet;

use jiff::SignedDuration;
use mannerly_crawl::Article;
use mannerly_news::{CopyMarks, CopyTest};
use mannerly_rules::Site;

use crate::check::numbers;
use crate::text::{Word, Words, negations};

const PHRASE_WORDS: usize = 4;
const PHRASE_MARKS: usize = 4;
const MAX_APART: SignedDuration = SignedDuration::from_hours(72);

/// The share of the shorter text's phrases that the longer must have.
const UNDER_ONE_TITLE: f64 = 0.7;
const UNDER_TWO_TITLES: f64 = 0.9;

/// Daily reports are written from a template, and differ in little but their figures.
const NUMBERS_SHARED: f64 = 0.8;

pub(crate) const COPY_TEST: CopyTest = CopyTest {
    marks: |article| Likeness::of(article).marks(),
    are_copies: |one, other| Likeness::of(one).is_copy_of(&Likeness::of(other)),
    most_apart: MAX_APART.unsigned_abs(),
};

struct Likeness<'a> {
    article: &'a Article,
    title: String,
    phrases: BTreeSet<u64>,
    text: Words<'a>,
}

impl<'a> Likeness<'a> {
    fn of(article: &'a Article) -> Self {
        let [title, text] =
            [&article.title, &article.text].map(|part| Words::of(part.as_deref().unwrap_or_default()));
        let phrases = text.all.windows(PHRASE_WORDS).map(|row| hash(row.iter().map(|word| &word.folded)));
        let title = title.all.iter().map(|word| word.folded.as_str()).collect::<Vec<_>>().join(" ");
        Self { article, title, phrases: phrases.collect(), text }
    }

    /// Copies nearly always share the title, or one of the phrases that hash lowest.
    fn marks(self) -> CopyMarks {
        CopyMarks { title: self.title, phrases: self.phrases.into_iter().take(PHRASE_MARKS).collect() }
    }

    fn is_copy_of(&self, other: &Self) -> bool {
        let needed = if self.title == other.title && !self.title.is_empty() {
            UNDER_ONE_TITLE
        } else if Site::of(&self.article.url) != Site::of(&other.article.url) {
            UNDER_TWO_TITLES
        } else {
            // A site that gives two pages two titles means them as two stories.
            return false;
        };
        let (short, long) =
            if self.phrases.len() <= other.phrases.len() { (self, other) } else { (other, self) };
        let phrases = short.phrases.intersection(&long.phrases).count();
        let share_figures = || {
            let (few, many) = (numbers(&short.text), numbers(&long.text));
            few.iter().filter(|number| number.is_among(&many)).count() as f64
                >= NUMBERS_SHARED * few.len() as f64
        };
        self.article.time().duration_since(other.article.time()).abs() <= MAX_APART
            && phrases > 0
            && phrases as f64 >= needed * short.phrases.len() as f64
            && share_figures()
            && !self.negates(other)
            && !other.negates(self)
    }

    /// Whether it has a "not" in the middle of a phrase that the other has without one.
    fn negates(&self, other: &Self) -> bool {
        let is_negated = |row: &[Word<'_>]| {
            let (before, rest) = row.split_at(PHRASE_WORDS / 2);
            let plain = || hash(before.iter().chain(&rest[1..]).map(|word| &word.folded));
            negations(&rest[..1]) > 0 && other.phrases.contains(&plain()) && !self.phrases.contains(&plain())
        };
        self.text.all.windows(PHRASE_WORDS + 1).any(is_negated)
    }
}

/// FNV-1a, since marks are stored and the standard library's hash may change between releases.
fn hash<'a>(words: impl Iterator<Item = &'a String>) -> u64 {
    let bytes = words.flat_map(|word| word.bytes().chain([b' ']));
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
