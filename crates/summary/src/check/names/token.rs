//! Words as the check of names compares them: "U.K." is one word, and accents do not count.

use std::ops::Range;

use crate::text::Words;

pub(super) struct Token<'a> {
    pub(super) written: &'a str,
    pub(super) folded: String,
    /// In plain Latin letters, so that Raúl is Raul.
    pub(super) key: String,
    /// What stands between it and the one before.
    pub(super) gap: &'a str,
    pub(super) at: Range<usize>,
}

impl Token<'_> {
    /// As "iPhone" has, too.
    pub(super) fn has_capital(&self) -> bool {
        self.written.contains(char::is_uppercase)
    }

    pub(super) fn is_abbreviation(&self) -> bool {
        self.written.chars().filter(|letter| letter.is_uppercase()).count() > 1
            && self.written.chars().filter(|letter| letter.is_lowercase()).count() <= 1
    }

    /// Whether only a space parts it from the one before.
    pub(super) fn is_joined(&self) -> bool {
        matches!(self.gap, " " | "\u{a0}")
    }
}

pub(super) fn tokens<'a>(words: &Words<'a>) -> Vec<Token<'a>> {
    let is_initial =
        |index: usize| words.all[index].is_capitalised() && words.all[index].written.chars().count() == 1;
    let (mut found, mut start) = (Vec::new(), 0);
    while start < words.all.len() {
        let goes_on =
            |index: &usize| is_initial(index - 1) && is_initial(*index) && words.gap_before(*index) == ".";
        let at = start..start + 1 + (start + 1..words.all.len()).take_while(goes_on).count();
        let folded: String = words.all[at.clone()].iter().map(|word| word.folded.as_str()).collect();
        let (written, gap) = (words.spelling(&at), words.gap_before(start));
        start = at.end;
        found.push(Token { written, key: key(&folded), folded, gap, at });
    }
    found
}

pub(super) fn key(folded: &str) -> String {
    deunicode::deunicode(folded).to_ascii_lowercase()
}
