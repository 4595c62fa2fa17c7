//! One pass over the articles that wait for a summary, newest first.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

use futures_util::{StreamExt, TryStreamExt};
use mannerly_crawl::{ArticleRecord, ReviewStanding, StoreError, TokenBudget};
use mannerly_engine::OptOuts;
use mannerly_news::{Articles, Stories, TokenUsage};
use mannerly_rules::Model;
use tokio_util::sync::CancellationToken;

use crate::Summarizer;
use crate::adaptive_limit::AdaptiveLimit;
use crate::call::{CallError, Caller, Role};
use crate::editor::{Editor, review_without_model};
use crate::likeness::{Likeness, MarkLocks};
use crate::model::is_local;
use crate::source::Source;
use crate::tally::{Halt, Tally};

/// Unless `summary.at_once` says otherwise.
const ARTICLES_AT_ONCE: usize = 4;

/// When this many articles fail in a row, the models are taken to be down.
const FAILURES_IN_A_ROW: u32 = 5;

pub(crate) struct Pass<'a> {
    summarizer: &'a Summarizer,
    run: u64,
    /// Cancelled by the caller, or by a halt.
    stop: CancellationToken,
    tally: Mutex<Tally>,
    failures: AtomicU32,
    marks: MarkLocks,
}

impl<'a> Pass<'a> {
    pub(crate) fn new(summarizer: &'a Summarizer, run: u64, stop: &CancellationToken) -> Self {
        let (tally, failures, marks) = Default::default();
        Self { summarizer, run, stop: stop.child_token(), tally, failures, marks }
    }

    pub(crate) async fn go(&self) -> Result<(), StoreError> {
        let Summarizer { store, policy, .. } = self.summarizer;
        let budget = TokenUsage::new(store).budget(policy.summary.daily_tokens);
        let worked = self.work(&budget).await;
        worked.and(budget.close().await)
    }

    fn articles_at_once(&self) -> usize {
        let summary = &self.summarizer.policy.summary;
        // A model on this machine answers one call at a time, and the others would time out in its queue.
        let is_shared = summary.writer.iter().chain(&summary.checker).any(is_local);
        summary.at_once.unwrap_or(if is_shared { 1 } else { ARTICLES_AT_ONCE })
    }

    async fn work(&self, budget: &TokenBudget<'_>) -> Result<(), StoreError> {
        let Summarizer { store, policy, .. } = self.summarizer;
        let models = policy.summary.writer.as_ref().zip(policy.summary.checker.as_ref());
        let editor = match models {
            Some((writer, checker)) => match self.editor(writer, checker, budget).await {
                Ok(editor) => Some(editor),
                Err(trouble) => {
                    self.tally().trouble = Some(trouble);
                    self.halt(Halt::ModelsDown);
                    return Ok(());
                }
            },
            None => None,
        };
        let editor = editor.as_ref();
        let deal_with = |record: ArticleRecord| async move {
            if self.is_a_copy(&record).await? { Ok(()) } else { self.review(record, editor).await }
        };
        Stories::new(store)
            .waiting(self.run, Some(policy.keep.unshown))
            .take_while(|_| std::future::ready(self.may_go_on()))
            .boxed()
            .try_for_each_concurrent(self.articles_at_once(), deal_with)
            .await
    }

    /// The first reason stands.
    pub(crate) fn halt(&self, halt: Halt) {
        self.tally().halt.get_or_insert(halt);
        self.stop.cancel();
    }

    pub(crate) fn into_tally(self) -> Tally {
        self.tally().clone()
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn may_go_on(&self) -> bool {
        if self.stop.is_cancelled() {
            self.halt(Halt::Stopped);
        }
        !self.stop.is_cancelled()
    }

    async fn editor<'p>(
        &'p self,
        writer: &Model,
        checker: &Model,
        budget: &'p TokenBudget<'p>,
    ) -> Result<Editor<'p>, String> {
        let Summarizer { store, policy, .. } = self.summarizer;
        Ok(Editor {
            caller: Caller { store, budget, limit: AdaptiveLimit::default(), stop: &self.stop },
            policy: &policy.summary,
            writer: self.role("writer", writer).await?,
            checker: self.role("checker", checker).await?,
        })
    }

    async fn role(&self, title: &'static str, model: &Model) -> Result<Role, String> {
        match Box::pin(self.summarizer.connector.connect(model)).await {
            Ok(client) => Ok(Role { title, model: model.model.clone(), client }),
            Err(error) => Err(format!("the {title} {}: {error}", model.model)),
        }
    }

    /// Says whether the article duplicates another, and if so stores that as its verdict.
    async fn is_a_copy(&self, record: &ArticleRecord) -> Result<bool, StoreError> {
        let Summarizer { store, policy, .. } = self.summarizer;
        let likeness = Likeness::of(&record.article);
        let marks = likeness.marks();
        let is_original = |other: &ArticleRecord| {
            can_stand_for(other, record) && likeness.is_copy_of(&Likeness::of(&other.article))
        };
        // Without the lock, two copies of a story could each pass for the original.
        let _locked = self.marks.lock(&marks).await;
        let found =
            Stories::new(store).original_or_note(&record.id, &marks, Some(policy.keep.unshown), is_original);
        let Some(original) = found.await? else { return Ok(false) };
        let mut review = record.review.clone().unwrap_or_default();
        review.standing = ReviewStanding::DuplicateOf(original.id.clone());
        review.reason = Some(format!("the same story as {}", original.article.url));
        Articles::new(store).save_review(&record.id, &review).await?;
        self.tally().count(&review.standing);
        Ok(true)
    }

    async fn review(&self, record: ArticleRecord, editor: Option<&Editor<'_>>) -> Result<(), StoreError> {
        let Summarizer { store, policy, .. } = self.summarizer;
        if OptOuts::new(store).covering(&record.article.url).await?.is_some() {
            return Stories::new(store).put_off(&record.article, self.run).await;
        }
        let mut review = record.review.unwrap_or_default();
        let (paid_before, failed_before) = (review.tokens, review.reason.is_some());
        let ended = match editor {
            Some(editor) => {
                editor.review(&record.id, &Source::for_models(&record.article), &mut review).await
            }
            None => {
                review_without_model(store, &Source::of(&record.article), &policy.summary, &mut review);
                Articles::new(store)
                    .save_review(&record.id, &review)
                    .await
                    .map(drop)
                    .map_err(CallError::Store)
            }
        };
        self.tally().tokens += review.tokens - paid_before;
        // An article that fails again says nothing of the models.
        let is_its_own_fault = failed_before && matches!(ended, Err(CallError::Failed(_)));
        match ended {
            Ok(()) => {
                self.failures.store(0, Relaxed);
                self.tally().count(&review.standing);
            }
            Err(CallError::Store(error)) => return Err(error),
            Err(CallError::Withdrawn) => Stories::new(store).put_off(&record.article, self.run).await?,
            Err(CallError::OverBudget) => self.halt(Halt::OverBudget),
            Err(CallError::Stopped) => self.halt(Halt::Stopped),
            Err(CallError::Unusable(trouble)) => {
                review.reason = Some(trouble);
                self.halt(Halt::ModelsDown);
            }
            Err(
                CallError::Failed(trouble) | CallError::Unavailable(trouble) | CallError::Declined(trouble),
            ) => {
                review.reason = Some(trouble);
                Stories::new(store).put_off(&record.article, self.run).await?;
                self.tally().put_off += 1;
                if !is_its_own_fault && self.failures.fetch_add(1, Relaxed) + 1 >= FAILURES_IN_A_ROW {
                    self.halt(Halt::ModelsDown);
                }
            }
        }
        if review.standing == ReviewStanding::Waiting
            && (review.reason.is_some() || review.tokens > paid_before)
        {
            Articles::new(store).save_review(&record.id, &review).await?;
            let mut tally = self.tally();
            tally.trouble = review.reason.or(tally.trouble.take());
        }
        Ok(())
    }
}

/// A stub that gave no story says nothing of the full report that it grew into.
fn can_stand_for(earlier: &ArticleRecord, later: &ArticleRecord) -> bool {
    let length = |record: &ArticleRecord| record.article.text.as_ref().map_or(0, String::len);
    match earlier.standing() {
        Some(ReviewStanding::DuplicateOf(_)) => false,
        Some(ReviewStanding::Held | ReviewStanding::OffTopic) => 4 * length(later) <= 5 * length(earlier),
        _ => true,
    }
}
