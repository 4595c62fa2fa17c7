//! Summaries without a model: the article's own opening sentences.

mod dateline;
mod denial;
mod refuted;
mod sentence;
mod signs;
#[cfg(test)]
mod tests;

use std::cell::LazyCell;

use self::refuted::{MAX_SENTENCES, Refuted, is_hearsay_by_the_next};
use self::sentence::Sentence;
use crate::check::{MAX_HEADLINE_WORDS, length};
use crate::source::Source;
use crate::text::{Language, Words, is_whole, one_line, quotes, sentences};

/// With fewer, it is a caption or a dateline rather than an opening.
const MIN_OPENING_WORDS: usize = 4;

const MAX_STANDFIRST_WORDS: usize = 50;

/// A lead has at least this share of the telling words of a standfirst that it can stand in for.
const SHARED_WITH_A_STANDFIRST: f64 = 0.6;

const MAX_HEADLINE_BYTES: usize = 1000;

/// Whole sentences in the article's order, from the first that fits and may be said alone. Never all of the article.
pub(crate) fn extract(source: &Source, max_words: usize) -> Option<String> {
    let language = Language::of(&Words::of(source.citable()));
    let (title, all) = (Sentence::new(&source.title, language), Sentence::all_of(&source.text, language));
    let refuted = Refuted::in_article(&title, &all);
    let has_marks = all.iter().any(|sentence| is_whole(sentence.text));
    let article = Article { source, title, all, refuted, has_marks, max_words };
    let lead = (0..article.all.len()).find(|at| article.is_prose(*at) && article.is_long_enough(*at))?;
    if article.refuted.is_announced || article.refuted.is_refuted[..=lead].contains(&true) {
        // What follows a finding may be the false claim again.
        let mut findings = article.refuted.findings.iter().filter(|at| article.may_open(**at, lead));
        return findings.find_map(|at| article.longest_from(*at, at + 1));
    }
    let last = (0..article.all.len()).rfind(|at| article.is_prose(*at))?;
    let lead = (lead..=last)
        .find(|at| article.is_prose(*at) && article.is_long_enough(*at) && !article.is_the_title(*at))?;
    let body = article.after_standfirst(lead);
    let starts = body.into_iter().chain(lead..article.all.len().min(MAX_SENTENCES));
    let end = |at: usize| if at == lead || Some(at) == body { last } else { last + 1 };
    starts.filter(|at| article.may_open(*at, lead)).find_map(|at| article.longest_from(at, end(at)))
}

struct Article<'a> {
    source: &'a Source,
    title: Sentence<'a>,
    all: Vec<Sentence<'a>>,
    refuted: Refuted,
    /// Some scripts end a sentence with no mark at all.
    has_marks: bool,
    max_words: usize,
}

impl Article<'_> {
    fn is_prose(&self, at: usize) -> bool {
        !self.has_marks || is_whole(self.all[at].text)
    }

    fn is_long_enough(&self, at: usize) -> bool {
        length(self.all[at].text) >= MIN_OPENING_WORDS.min(self.max_words)
    }

    fn is_the_title(&self, at: usize) -> bool {
        !self.all[at].ends_in_a_quotation && self.all[at].adds_nothing_to(&self.title)
    }

    /// Where the report itself starts, if the paragraph of `lead` lacks its last full stop or is said again in full.
    fn after_standfirst(&self, lead: usize) -> Option<usize> {
        let first = &self.all[lead];
        let next = (lead..self.all.len()).find(|at| self.all[*at].paragraph != first.paragraph)?;
        let words: usize = self.all[lead..next].iter().map(|sentence| length(sentence.text)).sum();
        let is_unfinished = !self.is_prose(next - 1) && !self.all[next - 1].text.ends_with(':');
        let is_said_again = next == lead + 1
            && self.all[next].telling.len() >= first.telling.len()
            && self.all[next].repeats(first)
            && self.all[next].shares(first, 3, SHARED_WITH_A_STANDFIRST);
        (words <= MAX_STANDFIRST_WORDS && (is_unfinished || is_said_again)).then_some(next)
    }

    /// A quotation never does: it may be there to be refuted, in words that no list has.
    fn may_open(&self, at: usize, lead: usize) -> bool {
        let sentence = &self.all[at];
        self.is_prose(at)
            && self.is_long_enough(at)
            && !self.is_the_title(at)
            && !sentence.opens_with_a_quotation()
            && (at == lead || !sentence.refers_back())
            && (at == 0 || !self.all[at - 1].ends_in_a_quotation)
            && self.has_a_speaker(at)
    }

    /// Alone, a quotation that names no speaker would read as the article's own word.
    fn has_a_speaker(&self, at: usize) -> bool {
        let quoted = self.all[at..].iter().take_while(|sentence| sentence.ends_in_a_quotation).count();
        self.all[at..].iter().take(quoted + 1).any(|sentence| sentence.is_quoted.contains(&false))
    }

    /// The most that fits of the sentences from `start` up to `end`.
    fn longest_from(&self, start: usize, end: usize) -> Option<String> {
        let (mut taken, mut longest) = (Vec::<&Sentence<'_>>::new(), None);
        for (at, sentence) in self.all.iter().enumerate().take(end.min(MAX_SENTENCES)).skip(start) {
            let is_quoted =
                sentence.ends_in_a_quotation || taken.last().is_some_and(|last| last.ends_in_a_quotation);
            if !self.is_prose(at) || self.refuted.is_refuted[at] {
                break;
            }
            // What says nothing new can be passed over. What says it again with more cannot, as the next builds on it.
            if !is_quoted && taken.iter().any(|earlier| sentence.adds_nothing_to(earlier)) {
                continue;
            }
            if self.is_the_title(at) || taken.iter().any(|earlier| sentence.repeats(earlier)) {
                break;
            }
            taken.push(sentence);
            let text = joined(&taken.iter().map(|one| one.text).collect::<Vec<_>>());
            if length(&text) > self.max_words || !self.source.allows(&text) {
                break;
            }
            if !sentence.ends_in_a_quotation
                && !is_hearsay_by_the_next(&self.all, at)
                && quotes(&text).iter().all(|quote| quote.is_closed)
            {
                longest = Some(text);
            }
        }
        longest
    }
}

/// Chinese and Japanese put no space between sentences.
fn joined(sentences: &[&str]) -> String {
    let gap = |sentence: &str| if sentence.ends_with(['。', '！', '？', '」', '』']) { "" } else { " " };
    one_line(
        &sentences.iter().flat_map(|sentence| [*sentence, gap(sentence)]).collect::<String>(),
        usize::MAX,
    )
}

/// The publisher's own, or else the start of the extract.
pub(crate) fn headline(source: &Source, extract: &str) -> String {
    if !source.title.is_empty() {
        return one_line(&source.title, MAX_HEADLINE_BYTES);
    }
    let words: Vec<&str> =
        sentences(extract).first().map(|first| first.split(' ').collect()).unwrap_or_default();
    match words.get(..MAX_HEADLINE_WORDS).filter(|start| start.len() < words.len()) {
        Some(start) => format!("{}…", start.join(" ")),
        None => words.join(" "),
    }
}

/// Whether the article has any of the keywords, as whole words or their plurals. With none, every article has.
pub(crate) fn has_keyword(source: &Source, keywords: &[String]) -> bool {
    let article = LazyCell::new(|| Words::of(source.citable()));
    let has = |keyword: &String| match keyword.ends_with(['+', '#']) {
        // As in C++, where the signs are the word.
        true => source.citable().to_lowercase().contains(&keyword.to_lowercase()),
        false => forms(&keyword.to_lowercase()).any(|form| article.find(&Words::of(&form)).is_some()),
    };
    keywords.is_empty() || keywords.iter().any(has)
}

/// The word and what its English plural may be.
fn forms(word: &str) -> impl Iterator<Item = String> {
    let endings = [("", ""), ("", "s"), ("", "es"), ("y", "ies"), ("sis", "ses")];
    endings.into_iter().filter_map(move |(one, many)| Some(format!("{}{many}", word.strip_suffix(one)?)))
}
