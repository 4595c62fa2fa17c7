//! The words by which a product is found, in printable ASCII so that they can be keys.

use crate::pages::page::ProductPage;

pub(super) const MAX_WORDS: usize = 16;

/// Sixteen of these, and one more, fit DynamoDB's sort key of 1,024 bytes.
const WORD_BYTES: usize = 40;

/// The words of a page: those of its first variant's name, brand and MPN.
pub(super) fn of_page(page: &ProductPage) -> Vec<String> {
    let Some(offer) = page.prices.first().map(|interval| &interval.offer) else { return Vec::new() };
    let parts = [&offer.name, &offer.brand, &offer.mpn].map(|part| part.as_deref().unwrap_or_default());
    of_text(&parts.join(" "))
}

/// Each word once, in order. The start of a word gives the start of what the whole word gives.
pub(super) fn of_text(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace(|letter| matches!(letter, '\u{300}'..='\u{36f}'), "");
    let mut words = Vec::new();
    for word in text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()) {
        let mut word: String = word.chars().take(WORD_BYTES).map(spelling).collect();
        word.truncate(WORD_BYTES);
        if !words.contains(&word) {
            words.push(word);
        }
        if words.len() == MAX_WORDS {
            break;
        }
    }
    words
}

/// Without accents, so that "blatind" finds "Blåtind" from any keyboard.
fn spelling(letter: char) -> String {
    match letter {
        _ if letter.is_ascii() => return letter.into(),
        'à'..='å' => "a",
        'æ' => "ae",
        'ç' | 'č' | 'ć' => "c",
        'è'..='ë' => "e",
        'ì'..='ï' => "i",
        'ñ' => "n",
        'ò'..='ö' | 'ø' => "o",
        'š' => "s",
        'ß' => "ss",
        'ù'..='ü' => "u",
        'ý' | 'ÿ' => "y",
        'ž' => "z",
        _ => return format!("{:x}.", u32::from(letter)),
    }
    .into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_plain_and_come_once() {
        assert_eq!(of_text("Blåtind GTX, blåtind (42) Bla\u{30a}bær"), ["blatind", "gtx", "42", "blabaer"]);
        assert!(of_text("Чайник")[0].starts_with(&of_text("чай")[0]));
        assert!(of_text(&"靴".repeat(500))[0].len() <= WORD_BYTES);
    }
}
