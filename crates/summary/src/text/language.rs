//! Which language's rules apply to a text, judged by its commonest words, so that one sentence is enough.

use std::sync::OnceLock;

use foldhash::HashSet;

use super::{List, Word, Words};

const SAMPLE_WORDS: usize = 300;

/// In prose of a listed language, far more than one word in this many is among its commonest.
const WORDS_PER_COMMON_WORD: usize = 12;

/// The lists of stop words were made for searching the web, and have a few names.
const NAMES_AMONG_STOP_WORDS: [&str; 8] = ["microsoft", "netscape", "bill", "ed", "al", "jo", "mike", "ben"];

/// Languages whose lists have words that open sentences, for a text in none of those that are told apart.
const OTHER_CODES: [&str; 17] =
    ["af", "bg", "ca", "cs", "el", "et", "fi", "hr", "hu", "id", "pl", "ro", "ru", "sk", "sl", "tr", "uk"];

/// Without "mai" and "ni", which are a month and a number elsewhere.
static NEGATIONS: List = List::new(
    "not no never cannot nor ikke ikkje inte ej aldri aldrig ingen nicht nie kein keine keinen niet geen nooit \
     ne pas jamais nunca não non",
);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    English,
    /// Norwegian, Swedish and Danish, which the same rules serve.
    Nordic,
    German,
    Dutch,
    French,
    Spanish,
    Portuguese,
    Italian,
    Other,
}

static COMMONEST: [(Language, &[&str], List); 8] = [
    (
        Language::English,
        &["en"],
        List::new(
            "the a an of and to in is was are were for on at by with that it its from has have will said as be not \
             he she they this after but or",
        ),
    ),
    (
        Language::Nordic,
        &["no", "sv", "da"],
        List::new(
            "og och i på til till av af som er är en et ett ein eit det den de at att å for för med har ikke ikkje \
             inte om fra frå från ble blev vart var han hun seg sig etter efter skal ska vil sier säger siger",
        ),
    ),
    (
        Language::German,
        &["de"],
        List::new(
            "der die das den dem des und in im ist sind von vom zu zum zur mit auf für ein eine einen einem einer \
             nicht sich auch es an am nach bei wird werden hat haben wurde dass aus um als soll sagte",
        ),
    ),
    (
        Language::Dutch,
        &["nl"],
        List::new(
            "de het een van en in is op te dat die voor met zijn niet aan er ook naar bij heeft wordt werd uit",
        ),
    ),
    (
        Language::French,
        &["fr"],
        List::new(
            "le la les l de des du d un une et à a au aux en est sont dans pour que qui sur par pas ne il elle ont \
             avec ce cette été selon",
        ),
    ),
    (
        Language::Spanish,
        &["es"],
        List::new(
            "el la los las de del un una y a al en es que por para con no se su sus ha han como más fue según",
        ),
    ),
    (
        Language::Portuguese,
        &["pt"],
        List::new(
            "o a os as de do da dos das um uma e em no na é que por para com não se ao foi mais são pelo",
        ),
    ),
    (
        Language::Italian,
        &["it"],
        List::new(
            "il lo la i gli le l di del della dei un una e è a al alla in nel che per con non si da ha sono più",
        ),
    ),
];

impl Language {
    pub(crate) fn of(words: &Words<'_>) -> Self {
        // Of equals, the last is the greatest, and English should be.
        let counted = COMMONEST.iter().rev().map(|(language, ..)| (*language, language.count(words)));
        let is_enough = |count: usize| count * WORDS_PER_COMMON_WORD >= words.all.len().min(SAMPLE_WORDS);
        counted
            .max_by_key(|(_, count)| *count)
            .filter(|best| is_enough(best.1))
            .map_or(Self::Other, |best| best.0)
    }

    /// For a text that is expected to be in this language: the same, unless it plainly is in another.
    pub(crate) fn or_that_of(self, words: &Words<'_>) -> Self {
        let other = Self::of(words);
        if other.count(words) > 2 * self.count(words) + 3 { other } else { self }
    }

    fn count(self, words: &Words<'_>) -> usize {
        words.all.iter().take(SAMPLE_WORDS).filter(|word| self.is_commonest(&word.folded)).count()
    }

    /// Whether it is one of the few dozen words that every text has.
    pub(crate) fn is_commonest(self, folded: &str) -> bool {
        COMMONEST.get(self as usize).is_some_and(|(.., list)| list.has(folded))
    }

    /// Whether it is one of the hundreds of words that say nothing of a text's subject.
    pub(crate) fn is_stop_word(self, folded: &str) -> bool {
        static SETS: [OnceLock<HashSet<&str>>; COMMONEST.len() + 1] = [const { OnceLock::new() }; _];
        let set = SETS[self as usize].get_or_init(|| {
            let codes = COMMONEST.get(self as usize).map_or(&OTHER_CODES[..], |(_, codes, _)| codes);
            let all = codes.iter().filter_map(stop_words::lookup).flatten().copied();
            all.filter(|word| !NAMES_AMONG_STOP_WORDS.contains(word)).collect()
        });
        set.contains(folded) || self.is_commonest(folded)
    }

    /// Whether it writes a compound as one word.
    pub(crate) fn joins_words(self) -> bool {
        matches!(self, Self::Nordic | Self::German | Self::Dutch)
    }
}

/// How many of the words are "not" or the like, in any of the languages.
pub(crate) fn negations(words: &[Word<'_>]) -> usize {
    // "Don't" is two words here.
    let shortened = words.windows(2).filter(|pair| pair[1].folded == "t" && pair[0].folded.ends_with('n'));
    words.iter().filter(|word| NEGATIONS.has(&word.folded)).count() + shortened.count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_sentence_shows_its_language() {
        for (language, text) in [
            (Language::English, "The ferry will cost more from June."),
            (Language::Nordic, "Fergen blir dyrere fra juni, og det er ikke alt."),
            (Language::Nordic, "Färjan blir dyrare från juni, säger kommunen."),
            (Language::German, "Die Fähre wird ab Juni teurer."),
            (Language::Dutch, "De veerboot wordt in juni duurder, zegt het bestuur."),
            (Language::French, "Le bac sera plus cher en juin, selon la mairie."),
            (Language::Spanish, "El ferri será más caro en junio."),
            (Language::Portuguese, "A balsa não vai ficar mais cara em junho."),
            (Language::Italian, "Il traghetto sarà più caro da giugno."),
            (Language::Other, "Prom będzie droższy od czerwca."),
        ] {
            assert_eq!(Language::of(&Words::of(text)), language, "{text}");
        }
    }
}
