//! Text as a row of words, so that comparing it overlooks case, spacing and punctuation.

use std::ops::Range;

/// Words that begin with the same this many letters count as forms of one word.
const STEM_LETTERS: usize = 5;

/// The zeros of the scripts whose digits are read as numbers: Arabic, Indic, Thai and full-width.
const ZEROS: [u32; 15] =
    [0x30, 0x660, 0x6f0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66, 0xe50, 0xed0, 0xff10];

pub(crate) struct Word<'a> {
    pub(crate) written: &'a str,
    pub(crate) folded: String,
    pub(crate) at: Range<usize>,
}

impl Word<'_> {
    pub(crate) fn stem(&self) -> &str {
        let singular = self.folded.strip_suffix('s').unwrap_or(&self.folded);
        singular.char_indices().nth(STEM_LETTERS).map_or(singular, |(end, _)| &singular[..end])
    }

    pub(crate) fn is_capitalised(&self) -> bool {
        self.written.starts_with(char::is_uppercase)
    }
}

pub(crate) struct Words<'a> {
    pub(crate) text: &'a str,
    pub(crate) all: Vec<Word<'a>>,
}

impl<'a> Words<'a> {
    /// In a script that is written without spaces, each letter stands for a word.
    pub(crate) fn of(text: &'a str) -> Self {
        let (mut spans, mut is_open) = (Vec::<Range<usize>>::new(), false);
        for (start, letter) in text.char_indices() {
            let (end, stands_alone) = (start + letter.len_utf8(), is_unspaced(letter));
            let is_letter = letter.is_alphanumeric() || (is_open && is_inside_words(letter));
            match spans.last_mut() {
                Some(span) if is_letter && is_open && !stands_alone => span.end = end,
                _ if is_letter => spans.push(start..end),
                _ => {}
            }
            is_open = is_letter && !stands_alone;
        }
        let word =
            |at: Range<usize>| Word { written: &text[at.clone()], folded: fold(&text[at.clone()]), at };
        Self { text, all: spans.into_iter().map(word).collect() }
    }

    /// The text's own spelling of `phrase`, if it has those words in that order.
    pub(crate) fn find(&self, phrase: &Words<'_>) -> Option<&'a str> {
        Some(self.with_signs(&self.position(phrase, 0)?))
    }

    /// The text from the first of these words to the last.
    pub(crate) fn spelling(&self, row: &Range<usize>) -> &'a str {
        &self.text[self.all[row.start].at.start..self.all[row.end - 1].at.end]
    }

    /// The same with a sign such as $ or % at either end, which belongs to the number beside it.
    pub(crate) fn with_signs(&self, row: &Range<usize>) -> &'a str {
        let is_sign = |letter: char| "$€£₹¥%".contains(letter);
        let start = self.text[..self.all[row.start].at.start].trim_end_matches(is_sign).len();
        let end =
            self.text.len() - self.text[self.all[row.end - 1].at.end..].trim_start_matches(is_sign).len();
        &self.text[start..end]
    }

    /// Which words are the first to spell `phrase`, from the one at `from` on.
    pub(crate) fn position(&self, phrase: &Words<'_>, from: usize) -> Option<Range<usize>> {
        let is_phrase = |row: &[Word<'_>]| row.iter().zip(&phrase.all).all(|(a, b)| a.folded == b.folded);
        let length = Some(phrase.all.len()).filter(|length| *length > 0)?;
        let start = from + self.all.get(from..)?.windows(length).position(is_phrase)?;
        Some(start..start + length)
    }

    /// What stands between the word at `index` and the one before it.
    pub(crate) fn gap_before(&self, index: usize) -> &'a str {
        let start = index.checked_sub(1).map_or(0, |before| self.all[before].at.end);
        &self.text[start..self.all.get(index).map_or(self.text.len(), |word| word.at.start)]
    }
}

/// What stands between spaces is a word. In a script that has no spaces, two letters are.
pub(crate) fn word_count(text: &str) -> usize {
    let count = |piece: &str| piece.chars().filter(|letter| is_unspaced(*letter)).count().div_ceil(2).max(1);
    text.split_whitespace().map(count).sum()
}

pub(crate) fn ascii_digit(letter: char) -> Option<char> {
    if letter.is_ascii() {
        return letter.is_ascii_digit().then_some(letter);
    }
    ZEROS.iter().find_map(|zero| char::from_digit(u32::from(letter).checked_sub(*zero)?, 10))
}

fn fold(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    let visible = word.chars().filter(|letter| !matches!(letter, '\u{ad}' | '\u{200c}' | '\u{200d}'));
    visible.map(|letter| ascii_digit(letter).unwrap_or(letter)).flat_map(char::to_lowercase).collect()
}

/// Soft hyphens, joiners, accents and Indic marks that Unicode does not class as letters.
fn is_inside_words(letter: char) -> bool {
    matches!(letter, '\u{ad}' | '\u{200c}' | '\u{200d}' | '\u{300}'..='\u{36f}' | '\u{900}'..='\u{963}' | '\u{980}'..='\u{dff}')
}

/// Thai, Lao, Burmese, Khmer, kana and Han.
fn is_unspaced(letter: char) -> bool {
    !letter.is_ascii()
        && letter.is_alphabetic()
        && matches!(letter, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_is_found_whatever_its_case_and_quotation_marks_but_not_inside_a_word() {
        let text = Words::of("She said: “It’s $40,\n not 4%.” Start again.");
        assert_eq!(text.find(&Words::of("it's $40, NOT 4")), Some("It’s $40,\n not 4%"));
        assert_eq!(text.find(&Words::of("art again")), None);
        assert_eq!(text.find(&Words::of("…")), None);
    }

    #[test]
    fn a_script_without_spaces_cannot_pass_as_one_word() {
        assert_eq!((word_count("東京の会社は値上げした。"), word_count("a well-kept plan")), (6, 3));
    }
}
