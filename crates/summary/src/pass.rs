//! One pass over the articles that wait for a summary, newest first.

mod attempt;

use std::sync::atomic::AtomicU32;
use std::sync::{Mutex, MutexGuard, PoisonError};

use futures_util::{StreamExt, TryStreamExt};
use mannerly_crawl::{ArticleRecord, ReviewStanding, StoreError, TokenBudget};
use mannerly_news::{Articles, Stories, TokenUsage, Verdicts};
use tokio_util::sync::CancellationToken;

use crate::Summarizer;
use crate::likeness::{Likeness, MarkLocks};
use crate::model::is_local;
use crate::tally::{Halt, Tally};

/// Unless `summary.at_once` says otherwise.
const ARTICLES_AT_ONCE: usize = 4;

pub(crate) struct Pass<'a> {
    summarizer: &'a Summarizer,
    run: u64,
    /// Cancelled by the caller, or by a halt.
    stop: CancellationToken,
    tally: Mutex<Tally>,
    failures: AtomicU32,
    marks: MarkLocks,
    pub(crate) verdicts: Verdicts<'a>,
}

impl<'a> Pass<'a> {
    pub(crate) fn new(summarizer: &'a Summarizer, run: u64, stop: &CancellationToken) -> Self {
        let (tally, failures, marks) = Default::default();
        Self {
            summarizer,
            run,
            stop: stop.child_token(),
            tally,
            failures,
            marks,
            verdicts: Verdicts::new(&summarizer.store),
        }
    }

    pub(crate) async fn go(&self) -> Result<(), StoreError> {
        let Summarizer { store, policy, .. } = self.summarizer;
        let budget = TokenUsage::new(store).budget(policy.summary.daily_tokens);
        let worked = self.work(&budget).await;
        worked.and(self.verdicts.announce().await).and(budget.close().await)
    }

    fn articles_at_once(&self) -> usize {
        let summary = &self.summarizer.policy.summary;
        // A model on this machine answers one call at a time, and the others would time out in its queue.
        let is_shared = summary.writer.iter().chain(&summary.checker).any(is_local);
        summary.at_once.unwrap_or(if is_shared { 1 } else { ARTICLES_AT_ONCE })
    }

    async fn work(&self, budget: &TokenBudget<'_>) -> Result<(), StoreError> {
        let Summarizer { store, policy, .. } = self.summarizer;
        let editor = match self.editor(budget).await {
            Ok(editor) => editor,
            Err(trouble) => {
                self.tally().trouble = Some(trouble);
                self.halt(Halt::ModelsDown);
                return Ok(());
            }
        };
        let editor = editor.as_ref();
        let deal_with = |record: ArticleRecord| async move {
            // First, or a corrected article would pass for a copy of the one that it replaces.
            if let Some(old) = record.review.as_ref().and_then(|review| review.replaces.as_ref()) {
                Articles::new(store).replace(old, &record).await?;
            }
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
        self.verdicts.save(&record.id, &review).await?;
        self.tally().count(&review.standing);
        Ok(true)
    }
}

/// A stub that gave no story says nothing of the full report that it grew into.
fn can_stand_for(earlier: &ArticleRecord, later: &ArticleRecord) -> bool {
    let length = |record: &ArticleRecord| record.article.text.as_ref().map_or(0, String::len);
    match earlier.standing() {
        Some(ReviewStanding::DuplicateOf(_) | ReviewStanding::ReplacedBy(_)) => false,
        Some(ReviewStanding::Held | ReviewStanding::OffTopic) => 4 * length(later) <= 5 * length(earlier),
        _ => true,
    }
}
