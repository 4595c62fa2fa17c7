//! Text as words in printable ASCII, so that they can be keys. The index stores them: a change to what this
//! file gives needs a rebuild.

use std::collections::HashSet;

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup, Script};
use icu_segmenter::WordSegmenter;
use mannerly_extract::Offer;

use crate::pages::page::ProductPage;

/// Longer words are cut. A letter that is not Latin takes three bytes.
const WORD_BYTES: usize = 48;

const MAX_CHARACTERS: usize = 1000;

/// Of one name, brand, colour, size or MPN.
const MAX_FIELD_WORDS: usize = 32;

/// Each word of a page costs a write. Its codes come on top.
const MAX_PAGE_WORDS: usize = 600;

/// So few letters beside a number are taken for a model or a unit: "RB 100", "128 GB".
const MAX_AFFIX: usize = 3;

/// A run of letters and digits, or one word of a script that has no spaces.
#[derive(Debug)]
pub(super) struct Part {
    pub(super) text: String,
    pub(super) follows_space: bool,
    /// It is the 5 of "1.5" or "1,5", which must not become "15".
    pub(super) follows_point: bool,
    /// Where else in `text` a word may start.
    inner_starts: Vec<usize>,
}

/// What one variant is found by.
pub(super) struct VariantWords {
    /// Its codes included.
    pub(super) words: Vec<String>,
    /// Its SKU and MPN, each as one word.
    pub(super) codes: Vec<String>,
    pub(super) name: Vec<Part>,
}

pub(super) fn fields(offer: &Offer) -> [&Option<String>; 6] {
    [&offer.name, &offer.brand, &offer.color, &offer.size, &offer.mpn, &offer.sku]
}

/// One for each of the page's variants, in order.
pub(super) fn of_page(page: &ProductPage) -> Vec<VariantWords> {
    let mut known = HashSet::new();
    let of_variant = |offer: &Offer| {
        let of_field = |field: &Option<String>| parts(field.as_deref().unwrap_or_default());
        let [name, brand, color, size, mpn, sku] = fields(offer).map(of_field);
        let mut words: Vec<_> =
            [&name, &brand, &color, &size, &mpn].into_iter().flat_map(|it| words(it)).collect();
        words.retain(|word| {
            known.contains(word) || known.len() < MAX_PAGE_WORDS && known.insert(word.clone())
        });
        let codes = [sku, mpn].into_iter().filter(|code| !code.is_empty()).map(|code| joined(&code));
        let codes: Vec<_> = codes.flat_map(|code| [without_points(&code), code]).collect();
        words.extend(codes.iter().cloned());
        words.sort_unstable();
        words.dedup();
        VariantWords { words, codes, name }
    };
    page.prices.iter().map(|interval| &interval.offer).map(of_variant).collect()
}

/// A point between digits says nothing in a code such as "703.456.12".
fn without_points(code: &str) -> String {
    if code.contains(|letter: char| letter.is_ascii_uppercase()) {
        code.into()
    } else {
        code.replace('.', "")
    }
}

/// Each part, with those that are tied to it after it: "RB-100" gives "rb100" and "100". Words are matched by
/// their starts, so "rb" needs no word of its own.
fn words(parts: &[Part]) -> impl Iterator<Item = String> {
    let is_affix =
        |part: &Part| part.text.len() <= MAX_AFFIX && part.text.bytes().all(|byte| byte.is_ascii_lowercase());
    let is_number = |part: &Part| part.text.starts_with(|letter: char| letter.is_ascii_digit());
    let are_tied = move |one: &Part, next: &Part| {
        !next.follows_space || is_affix(one) && is_number(next) || is_number(one) && is_affix(next)
    };
    let tails = parts.chunk_by(are_tied).flat_map(|run| (0..run.len()).map(|start| &run[start..]));
    let tails = tails.take(MAX_FIELD_WORDS);
    let inner = tails.clone().flat_map(|tail| {
        tail[0].inner_starts.iter().map(|start| {
            let mut word = format!("{}{}", &tail[0].text[*start..], joined(&tail[1..]));
            word.truncate(WORD_BYTES);
            word
        })
    });
    tails.map(joined).chain(inner.take(MAX_FIELD_WORDS))
}

/// The parts as one word.
pub(super) fn joined(parts: &[Part]) -> String {
    let mut word = String::new();
    for part in parts {
        if part.follows_point && !word.is_empty() {
            word.push('.');
        }
        word.push_str(&part.text);
        if word.len() >= WORD_BYTES {
            word.truncate(WORD_BYTES);
            break;
        }
    }
    word
}

pub(super) fn parts(text: &str) -> Vec<Part> {
    let text = folded(text);
    let (mut parts, mut rest) = (Vec::<Part>::new(), text.as_str());
    while let Some(start) = rest.find(is_letter) {
        let (gap, from_run) = rest.split_at(start);
        let (run, after) = from_run.split_at(from_run.find(|it| !is_letter(it)).unwrap_or(from_run.len()));
        let is_digit = |letter: char| letter.is_ascii_digit();
        let mut follows_space = gap.contains(char::is_whitespace);
        let mut follows_point = matches!(gap, "." | ",")
            && run.starts_with(is_digit)
            && text[..text.len() - rest.len()].ends_with(is_digit);
        for segment in segments(run) {
            let (text, inner_starts) = (spelling(segment), katakana_starts(segment));
            if !text.is_empty() {
                parts.push(Part { text, follows_space, follows_point, inner_starts });
                (follows_space, follows_point) = (false, false);
            }
        }
        rest = after;
    }
    parts
}

/// In lower case, in ordinary widths, and without accents.
fn folded(text: &str) -> String {
    let letters = text.chars().take(MAX_CHARACTERS);
    if text.is_ascii() {
        return letters.map(|letter| letter.to_ascii_lowercase()).collect();
    }
    // Or "Boot™" would become "boottm".
    let letters = letters.map(|letter| if matches!(letter, '™' | '℠') { '-' } else { letter });
    let plain = DecomposingNormalizerBorrowed::new_nfkd()
        .normalize_iter(letters)
        .filter(|letter| !matches!(letter, '\u{300}'..='\u{36f}'))
        // By way of upper case, which has one sigma where lower case has two.
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase);
    ComposingNormalizerBorrowed::new_nfc().normalize_iter(plain).collect()
}

/// Thai and the scripts of India write some of a word with marks.
fn is_letter(letter: char) -> bool {
    let is_mark =
        || GeneralCategoryGroup::Mark.contains(CodePointMapData::<GeneralCategory>::new().get(letter));
    letter.is_alphanumeric() || !letter.is_ascii() && is_mark() && script(letter) != Script::Inherited
}

fn script(letter: char) -> Script {
    CodePointMapData::<Script>::new().get(letter)
}

fn segments(run: &str) -> Vec<&str> {
    if run.is_ascii() {
        return vec![run];
    }
    let breaks: Vec<usize> = WordSegmenter::new_dictionary(Default::default()).segment_str(run).collect();
    breaks.windows(2).map(|ends| &run[ends[0]..ends[1]]).collect()
}

/// ICU takes all katakana in a row for one word, and shops string loanwords together. So any syllable may start
/// one, except the last.
fn katakana_starts(segment: &str) -> Vec<usize> {
    let can_start = |letter| script(letter) == Script::Katakana && !"ァィゥェォッャュョヮン".contains(letter);
    let mut inner = segment.char_indices();
    inner.next_back();
    let starts = inner.skip(1).filter(|(_, letter)| !letter.is_ascii() && can_start(*letter));
    starts.take(MAX_FIELD_WORDS).map(|(at, _)| spelling(&segment[..at]).len()).collect()
}

/// Latin letters as any keyboard has them. Others are not transliterated, or "чай" would find "chair": each
/// becomes a capital and two more bytes, and no Latin word has a capital.
fn spelling(segment: &str) -> String {
    let mut text = String::new();
    for letter in segment.chars() {
        if letter.is_ascii() {
            text.push(letter);
        } else if script(letter) == Script::Latin {
            let plain = deunicode::deunicode_char(letter).unwrap_or_default().chars();
            text.extend(plain.filter(char::is_ascii_alphanumeric).map(|it| it.to_ascii_lowercase()));
        } else {
            let digit =
                |first: u8, base: u32, unit: u32| char::from(first + (u32::from(letter) / unit % base) as u8);
            text.extend([digit(b'A', 26, 94 * 94), digit(b'!', 94, 94), digit(b'!', 94, 1)]);
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_text(text: &str) -> Vec<String> {
        words(&parts(text)).collect()
    }

    /// If a new version of a library fails this, stored indexes need a rebuild.
    #[test]
    fn words_are_spelt_as_stored_indexes_have_them() {
        assert_eq!(of_text("Łódź Bla\u{30a}bær™ STRAẞE"), ["lodz", "blabaer", "strasse"]);
        assert_eq!(of_text("ＲＢ－１００, kettle 1,5 l"), ["rb100", "100", "kettle", "1.5l", "5l", "l"]);
        assert_eq!(of_text("Ёж"), ["A,LA,M"]);
        assert_eq!(of_text("電気ケトル"), ["電気ケトル", "ケトル", "トル"].map(spelling));
    }
}
