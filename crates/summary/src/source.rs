//! An article as the writer, the checker and the checks all see it.

use mannerly_crawl::Article;

use crate::text::{sentences, without_instructions};

pub(crate) struct Source {
    pub(crate) title: String,
    pub(crate) publication: String,
    pub(crate) text: String,
    /// The publisher's limit on a summary, in characters.
    pub(crate) max_chars: Option<usize>,
    /// Whether `text` is only the article's opening.
    pub(crate) is_opening: bool,
    title_and_text: String,
}

impl Source {
    pub(crate) fn of(article: &Article) -> Self {
        let (title, text) = (article.title.as_deref(), article.text.as_deref());
        let whole = Self::new(title.unwrap_or_default(), &article.publication, text.unwrap_or_default());
        Self { max_chars: article.max_snippet, ..whole }
    }

    /// `max-snippet` also limits how much of the text a model is given.
    pub(crate) fn for_models(article: &Article) -> Self {
        let Self { title, publication, text, max_chars, .. } = Self::of(article).without_instructions();
        let given = max_chars.map_or(&*text, |chars| opening(&text, chars));
        Self {
            max_chars,
            is_opening: given.len() < text.trim_end().len(),
            ..Self::new(&title, &publication, given)
        }
    }

    /// Without what it says to a model rather than to its readers.
    pub(crate) fn without_instructions(self) -> Self {
        let [title, publication, text] =
            [&self.title, &self.publication, &self.text].map(|part| without_instructions(part));
        Self { max_chars: self.max_chars, ..Self::new(&title, &publication, &text) }
    }

    pub(crate) fn new(title: &str, publication: &str, text: &str) -> Self {
        let [title, publication, text] = [title, publication, text].map(str::to_owned);
        Self {
            title_and_text: format!("{title}\n\n{text}"),
            title,
            publication,
            text,
            max_chars: None,
            is_opening: false,
        }
    }

    /// Whether the publisher allows a summary of this length.
    pub(crate) fn allows(&self, summary: &str) -> bool {
        self.max_chars.is_none_or(|most| summary.chars().count() <= most)
    }

    /// What a summary may rest on.
    pub(crate) fn citable(&self) -> &str {
        &self.title_and_text
    }
}

/// As many whole sentences from the start as fit in `chars`. Half a sentence may say the opposite of the whole.
fn opening(text: &str, chars: usize) -> &str {
    let limit = text.char_indices().nth(chars).map_or(text.len(), |(at, _)| at);
    let mut end = 0;
    for sentence in sentences(text) {
        match text[end..].find(sentence).map(|at| end + at + sentence.len()) {
            Some(next) if next <= limit => end = next,
            _ => break,
        }
    }
    &text[..end]
}
