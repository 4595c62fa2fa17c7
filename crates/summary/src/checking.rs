//! The checker's part: it answers for each claim and each doubt, and code verifies its passages.

use mannerly_crawl::Evidence;

use crate::account::Account;
use crate::call::{CallError, Role};
use crate::check::{Doubt, Findings, confirm, confirm_doubt};
use crate::prompt::{self, Checked, Support};
use crate::source::Source;
use crate::text::one_line;

/// A draft with more fails, since no doubt may go unanswered.
pub(crate) const MAX_DOUBTS: usize = 16;

/// What is stored of each doubt.
const MAX_DOUBT_BYTES: usize = 250;

/// Why a draft with these findings is not worth a checker's time.
pub(crate) fn faults_before_checker(findings: &Findings) -> Vec<String> {
    let Findings { faults, doubts } = findings;
    let too_many = (doubts.len() > MAX_DOUBTS).then(|| {
        let subjects: Vec<&str> = doubts.iter().map(|doubt| doubt.subject.as_str()).collect();
        let count = doubts.len();
        format!("{count} points are in doubt, and the limit is {MAX_DOUBTS}: {}", subjects.join(", "))
    });
    faults.iter().map(ToString::to_string).chain(too_many).collect()
}

/// As a draft lists it, and as its evidence names it.
pub(crate) fn stored(doubt: &Doubt) -> String {
    one_line(&doubt.question, MAX_DOUBT_BYTES)
}

/// The evidence for the claims and doubts that have it, and a fault for each of the others.
pub(crate) async fn ask_checker(
    checker: &Role,
    (claims, doubts): (&[&str], &[Doubt]),
    source: &Source,
    account: Option<&Account<'_>>,
    tokens: &mut u64,
) -> Result<(Vec<Evidence>, Vec<String>), CallError> {
    let prompt = prompt::for_checker(source, claims, doubts);
    let is_whole = |checked: &Checked| checked.answers_all(claims.len() + doubts.len());
    let answers = checker.ask(&prompt, is_whole, account, tokens).await?.claims;
    let (mut evidence, mut faults) = confirm(claims, &answers, source);
    for (number, doubt) in (claims.len() + 1..).zip(doubts) {
        let answers: Vec<&Support> = answers.iter().filter(|answer| answer.number == number).collect();
        let passages: Vec<String> = answers.iter().flat_map(|answer| answer.passages.clone()).collect();
        match confirm_doubt(doubt, answers.iter().all(|answer| answer.supported), &passages, source) {
            Ok(found) => evidence.push(Evidence { claim: stored(doubt), ..found }),
            Err(fault) => faults.push(fault),
        }
    }
    Ok((evidence, faults.iter().map(ToString::to_string).collect()))
}
