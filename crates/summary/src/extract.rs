//! Summaries without a model: the article's own opening sentences.

use std::cell::LazyCell;

use crate::check::{MAX_HEADLINE_WORDS, leaves_a_quotation_open, length};
use crate::source::Source;
use crate::text::{Words, is_whole, one_line, sentences};

/// With fewer, it is a caption or a dateline rather than an opening.
const MIN_OPENING_WORDS: usize = 4;

const MAX_HEADLINE_BYTES: usize = 1000;

const REFERRING: [&str; 16] = [
    "he", "she", "they", "it", "his", "her", "their", "its", "this", "that", "these", "those", "but", "and",
    "however", "instead",
];

/// Whole sentences that follow one another, from the first that fits. Never all of the article.
pub(crate) fn extract(source: &Source, max_words: usize) -> Option<String> {
    let (all, title) = (sentences(&source.text), Words::of(&source.title));
    // Some scripts end a sentence with no mark at all.
    let has_marks = all.iter().any(|sentence| is_whole(sentence));
    let is_prose = |sentence: &&str| !has_marks || is_whole(sentence);
    let opens = |sentence: &&str| {
        is_prose(sentence)
            && length(sentence) >= MIN_OPENING_WORDS.min(max_words)
            && title.find(&Words::of(sentence)).is_none()
    };
    let fits = |text: &str| length(text) <= max_words && source.allows(text);
    let lead = all.iter().position(opens)?;
    let first = (lead..all.len())
        .find(|&at| opens(&all[at]) && fits(all[at]) && (at == lead || !refers_back(all[at])))?;
    let end = if first == lead { all.iter().rposition(is_prose)? } else { all.len() };
    let prose = all[first..end].iter().take_while(|sentence| is_prose(sentence)).count();
    let choices = (1..=prose).map(|count| joined(&all[first..first + count]));
    let fitting: Vec<String> = choices.take_while(|text| fits(text)).collect();
    fitting.iter().rfind(|text| !leaves_a_quotation_open(text)).or(fitting.last()).cloned()
}

/// Without the sentence before it, such a sentence would mislead.
fn refers_back(sentence: &str) -> bool {
    Words::of(sentence).all.first().is_some_and(|word| REFERRING.contains(&word.folded.as_str()))
}

/// Chinese and Japanese put no space between sentences.
fn joined(sentences: &[&str]) -> String {
    let gap = |sentence: &str| if sentence.ends_with(['。', '！', '？', '」', '』']) { "" } else { " " };
    one_line(
        &sentences.iter().flat_map(|sentence| [*sentence, gap(sentence)]).collect::<String>(),
        usize::MAX,
    )
}

/// The publisher's own, or else the start of the extract.
pub(crate) fn headline(source: &Source, extract: &str) -> String {
    if !source.title.is_empty() {
        return one_line(&source.title, MAX_HEADLINE_BYTES);
    }
    let words: Vec<&str> =
        sentences(extract).first().map(|first| first.split(' ').collect()).unwrap_or_default();
    match words.get(..MAX_HEADLINE_WORDS).filter(|start| start.len() < words.len()) {
        Some(start) => format!("{}…", start.join(" ")),
        None => words.join(" "),
    }
}

/// Whether the article has any of the keywords, as whole words or their plurals. With none, every article has.
pub(crate) fn has_keyword(source: &Source, keywords: &[String]) -> bool {
    let article = LazyCell::new(|| Words::of(source.citable()));
    let has = |keyword: &String| match keyword.ends_with(['+', '#']) {
        // As in C++, where the signs are the word.
        true => source.citable().to_lowercase().contains(&keyword.to_lowercase()),
        false => {
            ["", "s", "es"].iter().any(|end| article.find(&Words::of(&format!("{keyword}{end}"))).is_some())
        }
    };
    keywords.is_empty() || keywords.iter().any(has)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::check::check;

    fn of(text: &str, max_words: usize) -> Option<String> {
        extract(&Source::new("Fares rise in May", "The Ledger", text), max_words)
    }

    #[test]
    fn it_starts_after_the_byline_and_the_repeated_title_and_stops_before_the_limit() {
        let text = "By Ana Ruiz\nFares rise in May.\nThe ferry will cost more. Dr. Moe is against it. A vote is due soon.";
        assert_eq!(of(text, 14).unwrap(), "The ferry will cost more. Dr. Moe is against it.");
    }

    #[test]
    fn it_is_never_the_whole_article_nor_a_part_of_a_sentence() {
        assert_eq!(of("The ferry will cost more. A vote is due.", 60).unwrap(), "The ferry will cost more.");
        assert_eq!(of("The ferry will cost more.", 60), None);
        assert_eq!(of("The ferry will cost more. A vote is due very soon.", 4), None);
    }

    #[test]
    fn a_byline_or_a_credit_does_not_make_the_whole_article_an_extract() {
        assert_eq!(of("By Ana Ruiz\nThe ferry will cost more.\nPhoto: Harbour Board", 60), None);
    }

    #[test]
    fn after_a_lead_that_is_too_long_it_does_not_open_with_a_reference_to_it() {
        let text = "A former clerk was accused on Monday of taking the fares. He denied it all. A trial is due soon.";
        assert_eq!(of(text, 6).unwrap(), "A trial is due soon.");
    }

    #[test]
    fn it_does_not_stop_inside_a_quotation() {
        let text =
            "The ferry will cost more. “We had to. There was no other way at all,” Moe said. That is all.";
        assert_eq!(of(text, 9).unwrap(), "The ferry will cost more.");
    }

    #[test]
    fn it_is_the_articles_own_writing_in_other_languages() {
        let german = "Die Fähre kostet bald mehr. Das gilt ab dem 30. Juni für alle. Mehr ist offen.";
        assert_eq!(of(german, 10).unwrap(), "Die Fähre kostet bald mehr.");
        let japanese = "東京の会社は値上げした。顧客は反発している。";
        assert_eq!(of(&format!("{japanese}続報を待つ。"), 60).unwrap(), japanese);
    }

    #[test]
    fn a_keyword_is_a_whole_word() {
        let source = Source::new("Start-ups chair a panel", "", "They discuss price rises.");
        let has = |keyword: &str| has_keyword(&source, &[keyword.to_owned()]);
        assert_eq!([has("Price rise"), has("start-up"), has("AI"), has("art")], [true, true, false, false]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_text_is_read_without_a_panic_and_its_extract_keeps_the_limit(
            text in "([A-Za-z]{1,6} |[0-9.,$%'\"“”‘’«»<\n]|\\. |一|५|\\PC){0,80}",
            max_words in 1..30_usize,
        ) {
            let source = Source::new("", "", &text);
            check(Some(&text), &text, &source, Some(max_words));
            prop_assert!(extract(&source, max_words).is_none_or(|found| found.split_whitespace().count() <= max_words));
        }
    }
}
