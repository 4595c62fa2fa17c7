//! Checking a summary that comes from elsewhere, with no store.

use mannerly_crawl::Evidence;
use mannerly_rules::Summary;
use serde::Serialize;

use crate::call::{FAILURES_IN_A_ROW, Role};
use crate::check::check;
use crate::checking::{ask_checker, faults_before_checker};
use crate::model::Connector;
use crate::source::Source;
use crate::text::sentences;

/// A summary, and the article that it must agree with.
#[doc(hidden)]
pub struct Submission<'a> {
    pub title: &'a str,
    pub text: &'a str,
    pub headline: Option<&'a str>,
    pub summary: &'a str,
}

/// What the checks made of a [`Submission`].
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Inspection {
    pub faults: Vec<String>,
    /// What code was not sure of. The checker's answers are among `evidence` or `faults`.
    pub doubts: Vec<String>,
    /// The model that answered.
    pub checker: Option<String>,
    pub evidence: Vec<Evidence>,
    pub tokens: u64,
    /// Why the checks could not be finished. It is among `faults` too, so that the summary does not pass.
    pub error: Option<String>,
}

impl Inspection {
    /// Marks it as unfinished.
    pub fn failed(mut self, error: String) -> Self {
        self.faults.push(error.clone());
        Self { error: Some(error), ..self }
    }
}

/// The default has only the checks in code, and no limit on length.
#[derive(Default)]
#[doc(hidden)]
pub struct Inspector {
    max_words: Option<usize>,
    checker: Option<Role>,
    failures_in_a_row: u32,
}

impl Inspector {
    /// With the policy's limits, and its checker if it has one. The error says why that cannot be asked.
    pub async fn of(policy: &Summary) -> Result<Self, String> {
        let checker = match &policy.checker {
            Some(model) => Some(Role::connect(&Connector::default(), "checker", model).await?),
            None => None,
        };
        Ok(Self { max_words: Some(policy.max_words), checker, failures_in_a_row: 0 })
    }

    /// As in a crawl, the checker is not paid for a summary that code has failed.
    pub async fn inspect(&mut self, submission: &Submission<'_>) -> Inspection {
        let Submission { title, text, headline, summary } = *submission;
        let source = Source::new(title, "", text);
        let source = if self.checker.is_some() { source.without_instructions() } else { source };
        let findings = check(headline, summary, &source, self.max_words);
        let doubts = findings.doubts.iter().map(|doubt| doubt.question.clone()).collect();
        let mut found = Inspection { doubts, ..Inspection::default() };
        let Some(checker) = &self.checker else {
            return Inspection { faults: findings.faults.iter().map(ToString::to_string).collect(), ..found };
        };
        found.faults = faults_before_checker(&findings);
        if !found.faults.is_empty() {
            return found;
        } else if self.failures_in_a_row >= FAILURES_IN_A_ROW {
            return found
                .failed(format!("the checker {} was not asked, as it is not answering", checker.model));
        }
        let claims: Vec<&str> = headline.into_iter().chain(sentences(summary)).collect();
        match ask_checker(checker, (&claims, &findings.doubts), &source, None, &mut found.tokens).await {
            Ok((evidence, faults)) => {
                self.failures_in_a_row = 0;
                Inspection { evidence, faults, checker: Some(checker.model.clone()), ..found }
            }
            Err(error) => {
                self.failures_in_a_row += error.weight();
                found.failed(error.to_string())
            }
        }
    }
}
