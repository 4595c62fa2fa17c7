//! Verifying the checker model: the passages that it cites must be in the article, and about the claim.

use std::collections::HashSet;

use mannerly_crawl::Evidence;

use super::{Doubt, Fault, numbers};
use crate::prompt::Support;
use crate::source::Source;
use crate::text::{Word, Words};

pub(crate) const MAX_PASSAGES: usize = 3;
const MIN_PASSAGE_WORDS: usize = 3;

/// For one claim. It stops the whole article being cited, and lets the review fit in one stored item with the
/// text.
const MAX_PASSAGE_BYTES: usize = 1800;

/// The least share of a claim's longer words that its passages must have.
const MIN_SHARED: f64 = 0.4;

/// The evidence for the claims that have it, and a fault for each of the others.
pub(crate) fn confirm(claims: &[&str], answers: &[Support], source: &Source) -> (Vec<Evidence>, Vec<Fault>) {
    let article = Words::of(source.citable());
    let (mut evidence, mut faults) = (Vec::new(), Vec::new());
    for (number, claim) in (1..).zip(claims) {
        let answers: Vec<&Support> = answers.iter().filter(|answer| answer.number == number).collect();
        match passages(claim, &answers, &article) {
            Ok(passages) => evidence.push(Evidence { claim: (*claim).to_owned(), passages }),
            Err(fault) => faults.push(fault((*claim).to_owned())),
        }
    }
    (evidence, faults)
}

/// The evidence that settles a doubt, from the checker's answer to it.
pub(crate) fn confirm_doubt(
    doubt: &Doubt,
    supported: bool,
    offered: &[String],
    source: &Source,
) -> Result<Evidence, Fault> {
    let answer = Support { number: 1, passages: offered.to_vec(), supported };
    match passages("", &[&answer], &Words::of(source.citable())) {
        Ok(passages) => Ok(Evidence { claim: doubt.question.clone(), passages }),
        Err(fault) => Err(fault(doubt.subject.clone())),
    }
}

/// The passages as the article spells them.
fn passages(
    claim: &str,
    answers: &[&Support],
    article: &Words<'_>,
) -> Result<Vec<String>, fn(String) -> Fault> {
    let offered: Vec<&String> =
        answers.iter().flat_map(|answer| &answer.passages).take(MAX_PASSAGES).collect();
    if offered.is_empty() || answers.iter().any(|answer| !answer.supported) {
        return Err(Fault::Unsupported);
    }
    let find = |passage: &String| {
        let words = Words::of(passage);
        article.find(&words).filter(|_| words.all.len() >= MIN_PASSAGE_WORDS).map(str::to_owned)
    };
    let Some(found) = offered.into_iter().map(find).collect::<Option<Vec<String>>>() else {
        return Err(Fault::PassageNotFound);
    };
    let together = found.join("\n");
    if together.len() > MAX_PASSAGE_BYTES || !bears_on(&Words::of(&together), &Words::of(claim)) {
        return Err(Fault::PassageBeside);
    }
    Ok(found)
}

fn bears_on(passages: &Words<'_>, claim: &Words<'_>) -> bool {
    let (stated, stems) = (numbers(passages), passages.all.iter().map(Word::stem).collect::<HashSet<_>>());
    let telling: Vec<&Word<'_>> = claim.all.iter().filter(|word| is_telling(word)).collect();
    let shared = telling.iter().filter(|word| stems.contains(word.stem())).count();
    let own = numbers(claim);
    // A figure that the passages state says as much as a word that they share, however it is spelt.
    let figures = own.iter().filter(|number| number.written.starts_with(char::is_numeric)).count();
    own.iter().all(|number| number.is_among(&stated))
        && (shared + figures) as f64 >= MIN_SHARED * (telling.len() + figures) as f64
}

/// Short Latin words are mostly grammar, which any passage shares. Figures are counted apart.
fn is_telling(word: &Word<'_>) -> bool {
    (word.folded.len() >= 4 || !word.folded.is_ascii()) && !word.folded.starts_with(char::is_numeric)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_figure_counts_as_a_word_but_is_not_enough_alone() {
        let passage = Words::of("Loomcast's shares closed 2.5% lower.");
        assert!(bears_on(&passage, &Words::of("Investors sent its shares down 2.5%.")));
        assert!(!bears_on(&passage, &Words::of("Regulators fined them 2.5% of revenue.")));
    }
}
