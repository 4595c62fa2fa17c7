//! Verifying the checker model: the passages that it cites must be in the article.
//!
//! Whether they mean what the claim does is the checker's to say, since a good summary may share no word with them.

use mannerly_crawl::Evidence;

use super::numbers::{Number, numbers_in};
use super::{Doubt, Fault};
use crate::prompt::Support;
use crate::source::Source;
use crate::text::{Language, Words, sentences};

pub(crate) const MAX_PASSAGES: usize = 3;

/// Fewer words bear out no claim, unless they are a whole sentence or the title.
const MIN_CITED_WORDS: usize = 3;

/// How much is kept of the passages for one answer, so that the review fits in one stored item with the text.
const MAX_CLAIM_BYTES: usize = 1800;
const MAX_DOUBT_BYTES: usize = 600;

/// The evidence for the claims that have it, and a fault for each of the others.
pub(crate) fn confirm(claims: &[&str], answers: &[Support], source: &Source) -> (Vec<Evidence>, Vec<Fault>) {
    let article = Words::of(source.citable());
    let language = Language::of(&article);
    let stated = numbers_in(&article, language);
    let (mut evidence, mut faults) = (Vec::new(), Vec::new());
    for (number, claim) in (1..).zip(claims) {
        let answers = answers.iter().filter(|answer| answer.number == number);
        let offered = answers.clone().flat_map(|answer| &answer.passages);
        match find_all(answers.clone().all(|answer| answer.supported), offered, &article) {
            Ok(found)
                if is_too_little(&found, source) || lacks_the_figures(&found, claim, &stated, language) =>
            {
                faults.push(Fault::PassageBeside((*claim).to_owned()));
            }
            Ok(found) => {
                evidence
                    .push(Evidence { claim: (*claim).to_owned(), passages: kept(&found, MAX_CLAIM_BYTES) });
            }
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
    match find_all(supported, offered.iter(), &Words::of(source.citable())) {
        Ok(found) => Ok(Evidence { claim: doubt.question.clone(), passages: kept(&found, MAX_DOUBT_BYTES) }),
        Err(fault) => Err(fault(doubt.subject.clone())),
    }
}

/// The passages as the article spells them.
fn find_all<'a, 'b>(
    supported: bool,
    offered: impl Iterator<Item = &'b String>,
    article: &Words<'a>,
) -> Result<Vec<&'a str>, fn(String) -> Fault> {
    let offered: Vec<&String> = offered.filter(|one| !one.trim().is_empty()).take(MAX_PASSAGES).collect();
    if !supported || offered.is_empty() {
        return Err(Fault::Unsupported);
    }
    offered
        .into_iter()
        .map(|passage| find(passage, article))
        .collect::<Option<_>>()
        .ok_or(Fault::PassageNotFound)
}

/// What an ellipsis leaves out is put back, so that the record shows what the article says.
fn find<'a>(passage: &str, article: &Words<'a>) -> Option<&'a str> {
    article.find(&Words::of(passage)).or_else(|| {
        let parts = passage.split('…').flat_map(|part| part.split("...")).map(Words::of);
        let mut parts = parts.filter(|part| !part.all.is_empty());
        let first = article.position(&parts.next()?, 0)?;
        let end = parts.try_fold(first.end, |from, part| Some(article.position(&part, from)?.end))?;
        Some(article.with_signs(&(first.start..end)))
    })
}

fn is_too_little(found: &[&str], source: &Source) -> bool {
    let is_whole = |passage: &&str| {
        let is_passage = |sentence: &&str| Words::of(passage).find(&Words::of(sentence)).is_some();
        sentences(source.citable()).iter().any(is_passage)
    };
    found.iter().map(|passage| Words::of(passage).all.len()).sum::<usize>() < MIN_CITED_WORDS
        && !found.iter().any(is_whole)
}

/// Whether the claim takes figures from the article, and the passages have not one of them.
fn lacks_the_figures(found: &[&str], claim: &str, stated: &[Number], language: Language) -> bool {
    let (claim, passages) = (Words::of(claim), found.join("\n"));
    let cited = numbers_in(&Words::of(&passages), language);
    let mut taken = numbers_in(&claim, language.or_that_of(&claim));
    taken.retain(|own| own.is_in_digits() && own.is_among(stated));
    !taken.is_empty() && !taken.iter().any(|own| cited.iter().any(|other| own.has_value_of(other)))
}

/// Short passages are kept whole, and long ones share what is left of `bytes`.
fn kept(found: &[&str], bytes: usize) -> Vec<String> {
    let even = bytes / found.len();
    let (short, long): (Vec<&str>, Vec<&str>) = found.iter().partition(|passage| passage.len() <= even);
    let most = (bytes - short.concat().len()) / long.len().max(1);
    let cut = |passage: &&str| match passage.len() <= most {
        true => (*passage).to_owned(),
        false => format!("{}…", &passage[..passage.floor_char_boundary(most - '…'.len_utf8())]),
    };
    found.iter().map(cut).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str =
        "Customers who paid the fee will be refunded. Starter costs $4 a month. Pro stays at $12.";

    fn confirmed(text: &str, claim: &str, passage: &str) -> Result<String, Fault> {
        let answer = Support { number: 1, passages: vec![passage.to_owned()], supported: true };
        let (mut evidence, mut faults) = confirm(&[claim], &[answer], &Source::new("Fees end", "", text));
        faults.pop().map_or_else(|| Ok(evidence.remove(0).passages.remove(0)), Err)
    }

    #[test]
    fn a_checker_that_is_right_is_not_overruled() {
        for (claim, passage, stored) in [
            (
                "Subscribers get their money back.",
                "who paid the fee will be refunded",
                "who paid the fee will be refunded",
            ),
            (
                "Buyers are repaid.",
                "Customers ... will be refunded.",
                "Customers who paid the fee will be refunded",
            ),
            ("No more charges", "fees end", "Fees end"),
            ("The cheap tier is about $50 a year.", "Starter costs $4 a month", "Starter costs $4 a month"),
        ] {
            assert_eq!(confirmed(TEXT, claim, passage).as_deref(), Ok(stored));
        }
    }

    #[test]
    fn a_passage_must_be_in_the_article_and_have_a_figure_that_the_claim_takes_from_it() {
        let claim = "Starter costs $12.";
        assert_eq!(confirmed(TEXT, claim, claim), Err(Fault::PassageNotFound(claim.to_owned())));
        assert_eq!(confirmed(TEXT, claim, "Starter costs $4"), Err(Fault::PassageBeside(claim.to_owned())));
        assert_eq!(
            confirmed(TEXT, "All is free.", "the"),
            Err(Fault::PassageBeside("All is free.".to_owned()))
        );
    }

    #[test]
    fn a_long_passage_passes_and_only_its_start_is_kept() {
        let text = "किराया बढ़ेगा और यात्री नाराज़ हैं। ".repeat(40);
        let stored = confirmed(&text, "किराया बढ़ेगा।", &text).unwrap();
        assert!(stored.len() <= MAX_CLAIM_BYTES && text.starts_with(stored.trim_end_matches('…')));
    }

    #[test]
    fn a_doubt_is_settled_only_by_a_yes_with_the_articles_words() {
        let doubt = Doubt { question: "Is it so?".to_owned(), subject: "Basic".to_owned() };
        let answer = |supported, passage: &str| {
            confirm_doubt(&doubt, supported, &[passage.to_owned()], &Source::new("", "", TEXT))
                .map(|one| one.passages)
        };
        assert_eq!(answer(true, "starter"), Ok(vec!["Starter".to_owned()]));
        assert_eq!(answer(false, "Starter"), Err(Fault::Unsupported("Basic".to_owned())));
        assert_eq!(answer(true, " "), Err(Fault::Unsupported("Basic".to_owned())));
        assert_eq!(answer(true, "Basic costs $4"), Err(Fault::PassageNotFound("Basic".to_owned())));
    }
}
