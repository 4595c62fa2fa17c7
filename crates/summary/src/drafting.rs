//! One article's way from waiting to a verdict. The next step is read from the review, so once that is
//! stored, work that was paid for is never done again.

use jiff::Timestamp;
use mannerly_crawl::{Draft, Review, ReviewStanding};
use mannerly_rules::Summary;

use crate::account::Account;
use crate::call::{CallError, Role};
use crate::check::{Findings, check, claims};
use crate::checking::{MAX_DOUBTS, ask_checker, faults_before_checker, stored};
use crate::extract::{extract, headline};
use crate::prompt::{self, Prompt, Written};
use crate::source::Source;
use crate::text::one_line;
use crate::topics;

/// The first, and one rewrite.
const MAX_DRAFTS: usize = 2;

/// What is stored of a draft, however much a model writes.
const MAX_HEADLINE_BYTES: usize = 1_000;
const MAX_SUMMARY_BYTES: usize = 8_000;
const MAX_FAULTS: usize = 8;
const MAX_FAULT_BYTES: usize = 400;

/// One call to a model.
pub(crate) enum Step {
    Triage(Prompt),
    Write,
    Check,
}

impl Step {
    /// Which of the two takes it.
    pub(crate) fn whose<T>(&self, writer: T, checker: T) -> T {
        if matches!(self, Self::Check) { checker } else { writer }
    }
}

pub(crate) struct Drafting<'a> {
    pub(crate) policy: &'a Summary,
    pub(crate) source: &'a Source,
    /// `None` if the article is not a stored one.
    pub(crate) account: Option<&'a Account<'a>>,
}

impl Drafting<'_> {
    /// `None` once the review has a verdict.
    pub(crate) fn next_step(&self, review: &Review) -> Option<Step> {
        (review.standing == ReviewStanding::Waiting).then(|| match review.drafts.last() {
            Some(draft) if draft.faults.is_empty() => Step::Check,
            None if !review.passed_triage => {
                prompt::for_triage(self.source, self.policy).map_or(Step::Write, Step::Triage)
            }
            _ => Step::Write,
        })
    }

    pub(crate) async fn take(&self, step: &Step, role: &Role, review: &mut Review) -> Result<(), CallError> {
        match step {
            Step::Triage(prompt) => self.triage(prompt, role, review).await,
            Step::Write => self.write(role, review).await,
            Step::Check => self.check(role, review).await,
        }
    }

    async fn triage(&self, prompt: &Prompt, writer: &Role, review: &mut Review) -> Result<(), CallError> {
        let written: Written = writer.ask(prompt, |_| true, self.account, &mut review.tokens).await?;
        if !written.on_topic {
            leave_out(
                review,
                format!("the writer {} found its title and opening off the topic", writer.model),
            );
            return Ok(());
        }
        review.passed_triage = true;
        self.note_topics(&written, review);
        // A summary that comes unasked has been paid for, and is checked against the whole article like any other.
        if [&written.headline, &written.summary]
            .iter()
            .all(|part| part.as_ref().is_some_and(|it| !it.is_empty()))
        {
            self.add_draft(written, writer, review);
        }
        Ok(())
    }

    async fn write(&self, writer: &Role, review: &mut Review) -> Result<(), CallError> {
        let prompt = prompt::for_writer(self.source, self.policy, review.drafts.last());
        let written: Written = writer.ask(&prompt, |_| true, self.account, &mut review.tokens).await?;
        if written.on_topic {
            self.note_topics(&written, review);
            self.add_draft(written, writer, review);
        } else {
            leave_out(review, format!("the writer {} found it off the topic", writer.model));
        }
        Ok(())
    }

    async fn check(&self, checker: &Role, review: &mut Review) -> Result<(), CallError> {
        let Some(draft) = review.drafts.last_mut() else { return Ok(()) };
        // The policy may have changed since the draft was written.
        let findings = self.check_in_code(draft);
        let mut faults = faults_before_checker(&findings);
        if faults.is_empty() {
            let claims = claims(&draft.headline, &draft.summary);
            let asked = (claims.as_slice(), findings.doubts.as_slice());
            (draft.evidence, faults) =
                ask_checker(checker, asked, self.source, self.account, &mut review.tokens).await?;
            draft.checker = Some(checker.model.clone());
        }
        if faults.is_empty() {
            review.standing = ReviewStanding::Story;
        }
        note_faults(review, &faults);
        Ok(())
    }

    /// The latest answer stands. If it names no topic, an earlier one does, or else the keywords.
    fn note_topics(&self, written: &Written, review: &mut Review) {
        let (named, known) = (topics::by_model(&written.topics, self.policy), self.policy.topic_names());
        review.topics.retain(|topic| known.contains(&topic.as_str()));
        if !named.is_empty() {
            review.topics = named;
        } else if review.topics.is_empty() {
            review.topics = topics::by_keywords(self.source, self.policy).unwrap_or_default();
        }
    }

    fn add_draft(&self, written: Written, writer: &Role, review: &mut Review) {
        let mut draft = Draft::new(
            one_line(&written.headline.unwrap_or_default(), MAX_HEADLINE_BYTES),
            one_line(&written.summary.unwrap_or_default(), MAX_SUMMARY_BYTES),
            Some(writer.model.clone()),
            self.account.map(|account| account.store.now()).unwrap_or_default(),
        );
        let faults = faults_before_checker(&self.check_in_code(&mut draft));
        review.drafts.push(draft);
        note_faults(review, &faults);
    }

    /// Notes the doubts in the draft.
    fn check_in_code(&self, draft: &mut Draft) -> Findings {
        let findings = check(Some(&draft.headline), &draft.summary, self.source, Some(self.policy.max_words));
        draft.doubts = findings.doubts.iter().take(MAX_DOUBTS).map(stored).collect();
        findings
    }
}

/// The verdict when the policy names no model.
pub(crate) fn review_without_model(source: &Source, policy: &Summary, now: Timestamp, review: &mut Review) {
    let Some(topics) = topics::by_keywords(source, policy) else {
        let lists =
            if policy.topics.is_empty() { "summary.keywords" } else { "the keywords of summary.topics" };
        return leave_out(review, format!("it has none of {lists}"));
    };
    review.topics = topics;
    if let Some(summary) = extract(source, policy.max_words) {
        review.drafts.push(Draft::new(headline(source, &summary), summary, None, now));
        review.standing = ReviewStanding::Story;
    } else {
        let words = policy.max_words;
        let chars = source
            .max_chars
            .map_or(String::new(), |most| format!(" and its max-snippet of {most} characters"));
        hold(
            review,
            format!(
                "no whole sentence fits {words} words{chars} without being the whole article, an opening quotation or a claim that the article refutes"
            ),
        );
    }
}

fn note_faults(review: &mut Review, faults: &[String]) {
    let faults: Vec<String> =
        faults.iter().take(MAX_FAULTS).map(|fault| one_line(fault, MAX_FAULT_BYTES)).collect();
    if !faults.is_empty() && review.drafts.len() >= MAX_DRAFTS {
        hold(review, faults.join("; "));
    }
    if let Some(draft) = review.drafts.last_mut() {
        draft.faults = faults;
    }
}

fn leave_out(review: &mut Review, reason: String) {
    (review.standing, review.reason) = (ReviewStanding::OffTopic, Some(reason));
    review.topics.clear();
}

pub(crate) fn hold(review: &mut Review, reason: String) {
    (review.standing, review.reason) = (ReviewStanding::Held, Some(reason));
}
