//! One article's way from waiting to a verdict. The review is stored after each answer, and the next
//! step is read from it, so work that was paid for is never done again.

use mannerly_crawl::{ArticleId, Draft, Review, ReviewStanding, Store};
use mannerly_news::Verdicts;
use mannerly_rules::Summary;

use crate::call::{CallError, Caller, Role};
use crate::check::{Fault, check, claims, confirm};
use crate::extract::{extract, has_keyword, headline};
use crate::prompt::{self, Checked, Written};
use crate::source::Source;
use crate::text::one_line;

/// The first, and one rewrite.
const MAX_DRAFTS: usize = 2;

/// What is stored of a draft, however much a model writes.
const MAX_HEADLINE_BYTES: usize = 1_000;
const MAX_SUMMARY_BYTES: usize = 8_000;
const MAX_FAULTS: usize = 8;
const MAX_FAULT_BYTES: usize = 400;

pub(crate) struct Editor<'a> {
    pub(crate) caller: Caller<'a>,
    pub(crate) verdicts: &'a Verdicts<'a>,
    pub(crate) policy: &'a Summary,
    pub(crate) writer: Role,
    pub(crate) checker: Role,
}

impl Editor<'_> {
    /// Returns once the review has a verdict, or the article has gone.
    pub(crate) async fn review(
        &self,
        id: &ArticleId,
        source: &Source,
        review: &mut Review,
    ) -> Result<(), CallError> {
        review.reason = None;
        if let Some(chars) = source.max_chars.filter(|_| source.text.is_empty()) {
            hold(review, format!("its first sentence is longer than its max-snippet of {chars} characters"));
            self.verdicts.save(id, review).await?;
        }
        while review.standing == ReviewStanding::Waiting {
            let step = match review.drafts.last() {
                Some(draft) if draft.faults.is_empty() => self.check(id, source, review).await,
                _ => self.write(id, source, review).await,
            };
            match step {
                Err(CallError::Declined(reason)) => hold(review, reason),
                other => other?,
            }
            if !self.verdicts.save(id, review).await? {
                break;
            }
        }
        Ok(())
    }

    async fn write(&self, id: &ArticleId, source: &Source, review: &mut Review) -> Result<(), CallError> {
        let prompt = prompt::for_writer(source, self.policy, review.drafts.last());
        let written: Written =
            self.caller.ask(id, &self.writer, &prompt, |_| true, &mut review.tokens).await?;
        if !written.on_topic {
            review.standing = ReviewStanding::OffTopic;
            review.reason = Some(format!("the writer {} found it off the topic", self.writer.model));
            return Ok(());
        }
        let (headline, summary) = (written.headline.unwrap_or_default(), written.summary.unwrap_or_default());
        let (headline, summary) =
            (one_line(&headline, MAX_HEADLINE_BYTES), one_line(&summary, MAX_SUMMARY_BYTES));
        let faults = check(Some(&headline), &summary, source, Some(self.policy.max_words)).faults;
        review.drafts.push(Draft::new(
            headline,
            summary,
            Some(self.writer.model.clone()),
            self.caller.store.now(),
        ));
        note_faults(review, &faults);
        Ok(())
    }

    async fn check(&self, id: &ArticleId, source: &Source, review: &mut Review) -> Result<(), CallError> {
        let Some(draft) = review.drafts.last_mut() else { return Ok(()) };
        // The policy may have changed since the draft was written.
        let mut faults =
            check(Some(&draft.headline), &draft.summary, source, Some(self.policy.max_words)).faults;
        if faults.is_empty() {
            let claims = claims(&draft.headline, &draft.summary);
            let prompt = prompt::for_checker(source, &claims);
            let is_whole = |checked: &Checked| checked.answers_all(claims.len());
            let checked = self.caller.ask(id, &self.checker, &prompt, is_whole, &mut review.tokens).await?;
            (draft.evidence, faults) = confirm(&claims, &checked.claims, source);
            draft.checker = Some(self.checker.model.clone());
        }
        if faults.is_empty() {
            review.standing = ReviewStanding::Story;
        }
        note_faults(review, &faults);
        Ok(())
    }
}

/// The verdict when the policy names no model.
pub(crate) fn review_without_model(store: &Store, source: &Source, policy: &Summary, review: &mut Review) {
    review.reason = None;
    if !has_keyword(source, &policy.keywords) {
        review.standing = ReviewStanding::OffTopic;
        review.reason = Some("it has none of summary.keywords".to_owned());
    } else if let Some(summary) = extract(source, policy.max_words) {
        review.drafts.push(Draft::new(headline(source, &summary), summary, None, store.now()));
        review.standing = ReviewStanding::Story;
    } else {
        let words = policy.max_words;
        let chars = source
            .max_chars
            .map_or(String::new(), |most| format!(" and its max-snippet of {most} characters"));
        hold(review, format!("no whole sentence fits {words} words{chars} without being the whole article"));
    }
}

fn note_faults(review: &mut Review, faults: &[Fault]) {
    let faults: Vec<String> =
        faults.iter().take(MAX_FAULTS).map(|fault| one_line(&fault.to_string(), MAX_FAULT_BYTES)).collect();
    if !faults.is_empty() && review.drafts.len() >= MAX_DRAFTS {
        hold(review, faults.join("; "));
    }
    if let Some(draft) = review.drafts.last_mut() {
        draft.faults = faults;
    }
}

fn hold(review: &mut Review, reason: String) {
    (review.standing, review.reason) = (ReviewStanding::Held, Some(reason));
}
