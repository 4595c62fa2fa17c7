//! Fixed lists of words and phrases, written in lower case.

use std::collections::HashSet;
use std::sync::OnceLock;

use super::Words;

/// Entries stand between spaces. In a phrase, `_` joins the words.
pub(crate) struct List {
    written: &'static str,
    entries: OnceLock<(HashSet<String>, usize)>,
}

impl List {
    pub(crate) const fn new(written: &'static str) -> Self {
        Self { written, entries: OnceLock::new() }
    }

    pub(crate) fn has(&self, folded: &str) -> bool {
        self.entries().0.contains(folded)
    }

    /// Whether any entry is among the words.
    pub(crate) fn is_in(&self, words: &Words<'_>) -> bool {
        (0..words.all.len()).any(|start| self.length_at(words, start).is_some())
    }

    /// How many words the longest entry has that starts at `start`.
    pub(crate) fn length_at(&self, words: &Words<'_>, start: usize) -> Option<usize> {
        let (mut phrase, mut found) = (String::new(), None);
        for (length, word) in (1..=self.entries().1).zip(words.all.get(start..)?) {
            phrase.push_str(&word.folded);
            found = self.has(&phrase).then_some(length).or(found);
            phrase.push('_');
        }
        found
    }

    /// With the number of words in the longest.
    fn entries(&self) -> &(HashSet<String>, usize) {
        self.entries.get_or_init(|| {
            let all = self.written.split_whitespace();
            let longest = all.clone().map(|entry| entry.split('_').count()).max().unwrap_or(0);
            (all.map(str::to_owned).collect(), longest)
        })
    }
}
