//! The checks that code makes: of a draft before the checker sees it, and of the checker's passages.
//!
//! Code fails only what it is sure of. The rest is a [`Doubt`], which the checker must answer.

mod evidence;
mod names;
mod numbers;
mod quotations;
#[cfg(test)]
mod tests;

pub(crate) use self::evidence::{MAX_PASSAGES, confirm, confirm_doubt};
pub(crate) use self::numbers::numbers;
use crate::source::Source;
use crate::text::{Language, Words, sentences, word_count};

pub(crate) const MAX_HEADLINE_WORDS: usize = 20;
const MAX_SENTENCES: usize = 15;

/// Words glued together must not get round the limit.
const MAX_LETTERS_PER_WORD: usize = 20;

/// Why a draft cannot be served, in words that also tell the writer what to mend.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Fault {
    #[error("the {0} is empty")]
    Empty(&'static str),
    #[error("the {part} has {words} words, and the limit is {limit}")]
    TooLong { part: &'static str, words: usize, limit: usize },
    #[error("the summary has {chars} characters, and the publisher allows {limit}")]
    OverMaxSnippet { chars: usize, limit: usize },
    #[error("the summary has more than {MAX_SENTENCES} sentences")]
    TooManySentences,
    #[error("the summary is the whole article")]
    WholeArticle,
    #[error("the {0} has a link or markup; use plain sentences")]
    NotPlain(&'static str),
    #[error("the number {0} is not in the article")]
    Number(String),
    #[error("the name or word \"{0}\" is not in the article")]
    Name(String),
    #[error("the quotation \"{0}\" is not in the article")]
    Quotation(String),
    #[error("the checker found no support for \"{0}\"")]
    Unsupported(String),
    #[error("the checker's passage for \"{0}\" is not in the article")]
    PassageNotFound(String),
    #[error("the checker's passage for \"{0}\" does not bear it out")]
    PassageBeside(String),
}

impl Fault {
    /// Whether no editor may override it.
    pub(crate) fn is_limit(&self) -> bool {
        matches!(
            self,
            Self::Empty(_)
                | Self::TooLong { .. }
                | Self::OverMaxSnippet { .. }
                | Self::WholeArticle
                | Self::NotPlain(_)
        )
    }
}

/// What code is not sure of. The checker must answer it with passages.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Doubt {
    /// A sentence that says what is in doubt, for the checker and for an editor.
    pub(crate) question: String,
    /// The draft's words that it is about.
    pub(crate) subject: String,
}

#[derive(Debug, Default)]
pub(crate) struct Findings {
    pub(crate) faults: Vec<Fault>,
    pub(crate) doubts: Vec<Doubt>,
}

impl Findings {
    fn fail(&mut self, fault: Fault) {
        if !self.faults.contains(&fault) {
            self.faults.push(fault);
        }
    }

    fn doubt(&mut self, doubt: Doubt) {
        if self.doubts.iter().all(|other| other.subject != doubt.subject) {
            self.doubts.push(doubt);
        }
    }
}

/// What the checker must support, one by one: the headline, then each sentence.
pub(crate) fn claims<'a>(headline: &'a str, summary: &'a str) -> Vec<&'a str> {
    [headline].into_iter().chain(sentences(summary)).collect()
}

/// Without `max_words`, nothing is too long.
pub(crate) fn check(
    headline: Option<&str>,
    summary: &str,
    source: &Source,
    max_words: Option<usize>,
) -> Findings {
    let article = Words::of(source.citable());
    let language = Language::of(&article);
    // A house style may ask for another language, in which names and quotations are spelt otherwise.
    let own_language = language.or_that_of(&Words::of(summary));
    let is_translated = own_language != language;
    let stated = numbers::Stated::in_article(&article, language);
    let known = names::Known::in_article(&article, &source.publication, own_language, is_translated);
    let mut findings = Findings::default();
    let headline = headline.map(|text| ("headline", text, max_words.and(Some(MAX_HEADLINE_WORDS))));
    for (part, text, limit) in headline.into_iter().chain([("summary", summary, max_words)]) {
        findings.faults.extend(check_form(part, text, limit.unwrap_or(usize::MAX)));
        stated.check(&Words::of(text), own_language, &mut findings);
        for sentence in sentences(text) {
            known.check(sentence, part == "headline", &mut findings);
        }
        quotations::check(text, &article, is_translated, &mut findings);
    }
    if max_words.is_some() && sentences(summary).len() > MAX_SENTENCES {
        findings.fail(Fault::TooManySentences);
    }
    if let Some(limit) = source.max_chars.filter(|_| !source.allows(summary)) {
        findings.fail(Fault::OverMaxSnippet { chars: summary.chars().count(), limit });
    }
    if !source.is_opening && Words::of(summary).find(&Words::of(&source.text)).is_some() {
        findings.fail(Fault::WholeArticle);
    }
    findings
}

pub(crate) fn length(text: &str) -> usize {
    word_count(text).max(text.chars().count() / MAX_LETTERS_PER_WORD)
}

fn check_form(part: &'static str, text: &str, limit: usize) -> Option<Fault> {
    if !text.contains(char::is_alphanumeric) {
        Some(Fault::Empty(part))
    } else if length(text) > limit {
        Some(Fault::TooLong { part, words: length(text), limit })
    } else {
        let is_tag = |rest: &str| rest.starts_with(|next: char| next.is_alphabetic() || "/!|".contains(next));
        let is_address = |word: &str| {
            let ending = word.split_once('/').and_then(|(host, _)| host.rsplit_once('.'));
            ending.is_some_and(|(_, end)| end.len() > 1 && end.bytes().all(|byte| byte.is_ascii_lowercase()))
        };
        let has_link = ["://", "www.", "](", "```", "**"].iter().any(|sign| text.contains(sign))
            || text.split_whitespace().any(is_address);
        (has_link || text.split('<').skip(1).any(is_tag)).then_some(Fault::NotPlain(part))
    }
}
