//! What a title says, apart from how it is typed.

use super::Entry;
use crate::entities;

/// A feed may escape its titles again at each step of its making.
const MAX_ESCAPINGS: usize = 3;

impl Entry {
    /// The same for titles that differ only in case, spacing, entities, or the shape of quotes and dashes.
    #[doc(hidden)]
    pub fn title_wording(&self) -> Option<String> {
        let title = (0..MAX_ESCAPINGS).fold(self.title.clone()?, |title, _| entities::decode(&title).into());
        let plain = |letter| match letter {
            '"' | '`' | '´' | '«' | '»' | '‹' | '›' | 'ʼ' | '′' | '″' | '\u{2018}'..='\u{201f}' => {
                '\''
            }
            '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
            _ => letter,
        };
        // Upper case, since that also joins "ß" and "SS".
        let letters = title.to_uppercase().replace('…', "...");
        Some(letters.chars().filter(|letter| !letter.is_whitespace()).map(plain).collect())
    }
}
