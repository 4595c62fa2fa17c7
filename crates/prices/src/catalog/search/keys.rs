//! The partitions of the search. These names are stored, so they never change.

use mannerly_store::partitions;

partitions! {
    // In the table's index.
    by_word(word: &str) => Records "search#{}", word.chars().next().unwrap_or_default();
}
