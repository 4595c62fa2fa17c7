//! One pass over the articles that wait for a summary, newest first.

mod arrivals;
mod attempt;

use std::sync::atomic::AtomicU32;
use std::sync::{Mutex, MutexGuard, PoisonError};

use futures_util::TryStreamExt;
use mannerly_crawl::{StoreError, TokenBudget};
use mannerly_news::{Events, TokenUsage, Verdicts};
use tokio_util::sync::CancellationToken;

use crate::Summarizer;
use crate::model::is_local;
use crate::tally::{Halt, Tally};

/// Unless `summary.at_once` says otherwise.
const ARTICLES_AT_ONCE: usize = 4;

pub(crate) struct Pass<'a> {
    summarizer: &'a Summarizer,
    run: u64,
    /// Cancelled by the caller, or by a halt.
    stop: CancellationToken,
    /// Cancelled by the caller, or with the loss of the lease. Until then, work that needs no model goes on.
    end: CancellationToken,
    tally: Mutex<Tally>,
    failures: AtomicU32,
    pub(crate) verdicts: Verdicts<'a>,
}

impl<'a> Pass<'a> {
    pub(crate) fn new(summarizer: &'a Summarizer, run: u64, stop: &CancellationToken) -> Self {
        let (tally, failures) = Default::default();
        let end = stop.child_token();
        Self {
            summarizer,
            run,
            stop: end.child_token(),
            end,
            tally,
            failures,
            verdicts: Verdicts::new(&summarizer.store),
        }
    }

    pub(crate) async fn go(&self) -> Result<(), StoreError> {
        let Summarizer { store, policy, .. } = self.summarizer;
        // Asked first: articles that come in during the pass are better left to the next.
        let catch_up = Events::new(store).catch_up_due().await?;
        self.grouper().adopt_older_stories().await?;
        let budget = TokenUsage::new(store).budget(policy.summary.daily_tokens);
        let worked = self.work(&budget).await;
        worked.and(self.verdicts.announce().await).and(budget.close().await)?;
        if let Some(catch_up) = catch_up
            && self.tally().halt != Some(Halt::Occupied)
            && !self.grouper().catch_up(catch_up, || !self.end.is_cancelled()).await?
        {
            // Whatever else halted the pass, `crawl` must ask for another until every article has its event.
            self.tally().halt = Some(Halt::Stopped);
        }
        Ok(())
    }

    fn articles_at_once(&self) -> usize {
        let summary = &self.summarizer.policy.summary;
        // A model on this machine answers one call at a time, and the others would time out in its queue.
        let is_shared = summary.writer.iter().chain(&summary.checker).any(is_local);
        summary.at_once.unwrap_or(if is_shared { 1 } else { ARTICLES_AT_ONCE })
    }

    async fn work(&self, budget: &TokenBudget<'_>) -> Result<(), StoreError> {
        let models = match self.models(budget).await {
            Ok(models) => models,
            Err(trouble) => {
                self.tally().trouble = Some(trouble);
                self.halt(Halt::ModelsDown);
                return Ok(());
            }
        };
        let models = models.as_ref();
        self.arrivals()
            .try_for_each_concurrent(self.articles_at_once(), |arrival| async move {
                match self.unless_a_copy(arrival).await? {
                    Some(record) => self.review(record, models).await,
                    None => Ok(()),
                }
            })
            .await
    }

    /// The first reason stands.
    pub(crate) fn halt(&self, halt: Halt) {
        self.tally().halt.get_or_insert(halt);
        self.stop.cancel();
        if halt == Halt::Occupied {
            self.end.cancel();
        }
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
}
