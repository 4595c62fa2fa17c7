//! Fixed lists of words and phrases, written in lower case.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::Words;

/// Entries stand between spaces. In a phrase, `_` joins the words.
pub(crate) struct List {
    written: &'static str,
    /// Each entry's words, under its first.
    entries: OnceLock<HashMap<&'static str, Vec<Vec<&'static str>>>>,
}

impl List {
    pub(crate) const fn new(written: &'static str) -> Self {
        Self { written, entries: OnceLock::new() }
    }

    pub(crate) fn has(&self, folded: &str) -> bool {
        let mut entries = self.starting_with(folded.split('_').next().unwrap_or_default());
        entries.any(|entry| folded.split('_').eq(entry.iter().copied()))
    }

    /// Whether any entry is among the words.
    pub(crate) fn is_in(&self, words: &Words<'_>) -> bool {
        (0..words.all.len()).any(|start| self.length_at(words, start).is_some())
    }

    /// How many words the longest entry has that starts at `start`.
    pub(crate) fn length_at(&self, words: &Words<'_>, start: usize) -> Option<usize> {
        let rest = words.all.get(start..)?;
        let is_there =
            |entry: &&Vec<&str>| rest.iter().take(entry.len()).map(|word| &word.folded).eq(entry.iter());
        self.starting_with(&rest.first()?.folded).filter(is_there).map(Vec::len).max()
    }

    fn starting_with(&self, first: &str) -> std::slice::Iter<'_, Vec<&'static str>> {
        let entries = self.entries.get_or_init(|| {
            let mut entries = HashMap::<_, Vec<_>>::default();
            for entry in self.written.split_whitespace().map(|entry| Vec::from_iter(entry.split('_'))) {
                entries.entry(entry[0]).or_default().push(entry);
            }
            entries
        });
        entries.get(first).map(|found| found.iter()).unwrap_or_default()
    }
}
