//! Words and sentences, in any script.

mod instructions;
mod language;
mod list;
mod quotes;
mod sentences;
mod words;

pub(crate) use instructions::without_instructions;
pub(crate) use language::{Language, negations};
pub(crate) use list::List;
pub(crate) use quotes::quotes;
pub(crate) use sentences::{is_whole, sentences};
pub(crate) use words::{Word, Words, ascii_digit, word_count};

/// One line of at most `bytes`, with nothing in it that could steer a terminal or reorder a screen.
pub(crate) fn one_line(text: &str, bytes: usize) -> String {
    let is_blank = |letter: char| {
        letter.is_whitespace()
            || letter.is_control()
            || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let mut line = text.split(is_blank).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    line.truncate(line.floor_char_boundary(bytes));
    line
}
