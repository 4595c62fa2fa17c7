//! An article's sentences, with what an extract must know of each.

use foldhash::HashSet;

use super::dateline::without_dateline;
use crate::text::{Language, List, Word, Words, is_whole, negations, quotes, sentences};

/// A dateline may follow a standfirst, a byline and a caption or two.
const DATELINE_PARAGRAPHS: usize = 6;

/// A standfirst is reworded freely, so a repeat shows by this many telling words that make up this share of the
/// shorter sentence's. A mistake only makes an extract shorter.
const SHARED_BY_A_REPEAT: [(usize, f64); 2] = [(3, 0.4), (4, 0.3)];

/// So few words in quotation marks are usually a name or a slogan.
pub(super) const MAX_QUOTED_NAME: usize = 4;

pub(super) static PRONOUNS: List = List::new(
    "it this that these those det dette detta dét disse dessa das dies diese dieser dieses es dat dit cela ça c ce ceci \
     eso esto ello isso isto ciò questo это to",
);
static LEANING: List = List::new(
    "he she they his her their its but and however instead so yet also han hun hon ho hans hennes men og och likevel \
     derfor er sie aber doch und denn dabei dafür deshalb hij zij maar il elle ils elles mais et él ella pero y mas ma",
);

pub(super) static FIRST_PERSON: List =
    List::new("we our my i_m i_am i_have i_was vi jeg eg jag wir ich nous");

pub(super) struct Sentence<'a> {
    pub(super) text: &'a str,
    pub(super) words: Words<'a>,
    pub(super) paragraph: usize,
    /// The stems of the words that tell what it is about.
    pub(super) telling: HashSet<String>,
    /// Which of its words stand in quotation marks, or after the dash that marks speech.
    pub(super) is_quoted: Vec<bool>,
    pub(super) ends_in_a_quotation: bool,
    /// How many of its words are "not" or the like.
    pub(super) negations: usize,
    pub(super) language: Language,
}

impl<'a> Sentence<'a> {
    pub(super) fn new(text: &'a str, language: Language) -> Self {
        let words = Words::of(text);
        let is_telling = |folded: &str| {
            folded.starts_with(char::is_numeric)
                || (folded.len() > 2
                    && !language.is_commonest(folded)
                    && (folded.len() > 3 || !language.is_stop_word(folded)))
        };
        // Where each letter stands for a word, two in a row tell as much as a word does elsewhere.
        let stem = |(at, word): (usize, &Word<'_>)| match words.all.get(at + 1) {
            Some(next) if next.at.start == word.at.end => format!("{}{}", word.folded, next.folded),
            _ => word.stem().to_owned(),
        };
        let telling =
            words.all.iter().enumerate().filter(|(_, word)| is_telling(&word.folded)).map(stem).collect();
        let (is_quoted, negations) = (vec![false; words.all.len()], negations(&words.all));
        Self {
            text,
            words,
            paragraph: 0,
            telling,
            is_quoted,
            ends_in_a_quotation: false,
            negations,
            language,
        }
    }

    pub(super) fn all_of(text: &'a str, language: Language) -> Vec<Self> {
        let mut all = Vec::new();
        let lines: Vec<&str> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        for (paragraph, line) in lines.iter().copied().enumerate() {
            let line = if paragraph < DATELINE_PARAGRAPHS { without_dateline(line, language) } else { line };
            // A block quotation has no marks, but its speaker follows: "— Ana Moe, in a speech".
            let is_credit = |next: &&str| next.starts_with('—') && next.contains(',') && !is_whole(next);
            let is_speech = line.starts_with(['–', '—', '−'])
                || line.starts_with("- ")
                || lines.get(paragraph + 1).is_some_and(is_credit);
            let (quotes, mut end) = (quotes(line), 0);
            let is_inside = |at: usize| {
                let next = quotes.partition_point(|quote| quote.inside.end < at);
                quotes.get(next).is_some_and(|quote| quote.inside.start <= at)
            };
            for text in sentences(line) {
                let start = end + line[end..].find(text).unwrap_or(0);
                end = start + text.len();
                let sentence = Self::new(text, language);
                all.push(Self {
                    paragraph,
                    is_quoted: sentence
                        .words
                        .all
                        .iter()
                        .map(|word| is_speech || is_inside(start + word.at.start))
                        .collect(),
                    ends_in_a_quotation: is_inside(end) || (is_speech && end < line.len()),
                    ..sentence
                });
            }
        }
        all
    }

    /// Without the sentence before it, such a sentence would mislead.
    pub(super) fn refers_back(&self) -> bool {
        self.words.all.first().is_some_and(|word| {
            // In their own languages, these also open a sentence that stands alone.
            let is_article = matches!(
                (&*word.folded, self.language),
                ("das", Language::German)
                    | ("il", Language::Italian)
                    | ("to" | "ma" | "er", Language::English | Language::Nordic)
            );
            let is_before_a_noun = self.language != Language::German
                || self.words.all.get(1).is_some_and(|next| next.is_capitalised());
            (PRONOUNS.has(&word.folded) || LEANING.has(&word.folded)) && !(is_article && is_before_a_noun)
        })
    }

    pub(super) fn has_a_quotation(&self) -> bool {
        self.is_quoted.contains(&true)
    }

    /// With something that was said, rather than with a name in quotation marks.
    pub(super) fn opens_with_a_quotation(&self) -> bool {
        let quoted = self.is_quoted.iter().take_while(|is| **is).count();
        quoted > MAX_QUOTED_NAME
            || (quoted > 0
                && (quoted == self.is_quoted.len()
                    || self.words.gap_before(quoted).contains([',', '!', '?'])))
    }

    pub(super) fn is_question(&self) -> bool {
        self.words.gap_before(self.words.all.len()).contains('?')
    }

    pub(super) fn shared_with(&self, other: &Self) -> usize {
        self.telling.intersection(&other.telling).count()
    }

    /// Whether they have a telling word in common, even as "ban" and "banned".
    pub(super) fn touches(&self, other: &Self) -> bool {
        let start_alike =
            |one: &str, other: &str| one.chars().zip(other.chars()).take(4).all(|(a, b)| a == b);
        self.telling.iter().any(|own| other.telling.iter().any(|one| start_alike(own, one)))
    }

    /// Whether they share so many telling words, and these are such a share of the shorter's.
    pub(super) fn shares(&self, other: &Self, words: usize, share: f64) -> bool {
        let shared = self.shared_with(other);
        shared >= words && shared as f64 >= share * self.telling.len().min(other.telling.len()) as f64
    }

    /// Whether it says again what `earlier` said. With other figures, it says something new.
    pub(super) fn repeats(&self, earlier: &Self) -> bool {
        let has_own_figure = |one: &Self, other: &Self| {
            one.telling.difference(&other.telling).any(|stem| stem.starts_with(char::is_numeric))
        };
        self.adds_nothing_to(earlier)
            || (self.paragraph != earlier.paragraph
                && SHARED_BY_A_REPEAT.iter().any(|(words, share)| self.shares(earlier, *words, *share))
                && !(has_own_figure(self, earlier) && has_own_figure(earlier, self)))
    }

    /// Whether it is `other` again, or a part of it, perhaps with its words in another order.
    pub(super) fn adds_nothing_to(&self, other: &Self) -> bool {
        other.words.position(&self.words, 0).is_some()
            || (self.telling.len() >= 2
                && self.telling.is_subset(&other.telling)
                && self.negations <= other.negations)
    }
}
