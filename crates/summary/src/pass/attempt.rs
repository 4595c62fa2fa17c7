//! One try at an article's summary, and what a failure means for the article and for the pass.

use std::sync::atomic::Ordering::Relaxed;

use mannerly_crawl::{ArticleRecord, ReviewStanding, StoreError, TokenBudget};
use mannerly_engine::OptOuts;
use mannerly_news::Stories;
use mannerly_rules::Model;

use super::Pass;
use crate::Summarizer;
use crate::adaptive_limit::AdaptiveLimit;
use crate::call::{CallError, Caller, Role};
use crate::editor::{Editor, review_without_model};
use crate::source::Source;
use crate::tally::Halt;

/// When this many articles fail in a row, the models are taken to be down.
const FAILURES_IN_A_ROW: u32 = 5;

impl Pass<'_> {
    /// `None` if the policy names no models.
    pub(super) async fn editor<'p>(
        &'p self,
        budget: &'p TokenBudget<'p>,
    ) -> Result<Option<Editor<'p>>, String> {
        let Summarizer { store, policy, .. } = self.summarizer;
        let (Some(writer), Some(checker)) = (&policy.summary.writer, &policy.summary.checker) else {
            return Ok(None);
        };
        Ok(Some(Editor {
            verdicts: &self.verdicts,
            caller: Caller { store, budget, limit: AdaptiveLimit::default(), stop: &self.stop },
            policy: &policy.summary,
            writer: self.role("writer", writer).await?,
            checker: self.role("checker", checker).await?,
        }))
    }

    async fn role(&self, title: &'static str, model: &Model) -> Result<Role, String> {
        match Box::pin(self.summarizer.connector.connect(model)).await {
            Ok(client) => Ok(Role { title, model: model.model.clone(), client }),
            Err(error) => Err(format!("the {title} {}: {error}", model.model)),
        }
    }

    pub(super) async fn review(
        &self,
        record: ArticleRecord,
        editor: Option<&Editor<'_>>,
    ) -> Result<(), StoreError> {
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
                self.verdicts.save(&record.id, &review).await.map(drop).map_err(CallError::Store)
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
            self.verdicts.save(&record.id, &review).await?;
            let mut tally = self.tally();
            tally.trouble = review.reason.or(tally.trouble.take());
        }
        Ok(())
    }
}
