//! Asking a model within the day's budget, with retries.

use std::time::Duration;

use mannerly_crawl::{ArticleId, Fate, Store, StoreError, TokenBudget};
use mannerly_engine::OptOuts;
use mannerly_news::Articles;
use serde::de::DeserializeOwned;
use tokio_util::sync::CancellationToken;

use crate::adaptive_limit::AdaptiveLimit;
use crate::model::{Client, ModelError};
use crate::prompt::{self, Prompt};

const ATTEMPTS: u32 = 3;

/// Throttling while other calls are in flight is our own doing, and this many such tries are free.
const CROWDED_ATTEMPTS: u32 = 5;

const FIRST_BACKOFF: Duration = Duration::from_secs(1);

/// If a server asks for a longer wait, the article is left for the next run.
const MAX_BACKOFF: Duration = Duration::from_secs(30);

/// The writer or the checker.
pub(crate) struct Role {
    pub(crate) title: &'static str,
    pub(crate) model: String,
    pub(crate) client: Box<dyn Client>,
}

/// Why there is no answer.
pub(crate) enum CallError {
    /// The model or its provider's filter will not deal with this article.
    Declined(String),
    /// The article itself may be the cause. Another run may go better.
    Failed(String),
    /// The model is busy or silent.
    Unavailable(String),
    Unusable(String),
    /// The article has been taken down, or its site has opted out.
    Withdrawn,
    OverBudget,
    Stopped,
    Store(StoreError),
}

impl From<StoreError> for CallError {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

pub(crate) struct Caller<'a> {
    pub(crate) store: &'a Store,
    pub(crate) budget: &'a TokenBudget<'a>,
    pub(crate) limit: AdaptiveLimit,
    /// No call begins after this. One that has begun is paid for, so its answer is awaited.
    pub(crate) stop: &'a CancellationToken,
}

impl Caller<'_> {
    /// Adds what each attempt used to `tokens`. An answer that is not whole counts as malformed.
    pub(crate) async fn ask<T: DeserializeOwned>(
        &self,
        id: &ArticleId,
        role: &Role,
        prompt: &Prompt,
        is_whole: impl Fn(&T) -> bool,
        tokens: &mut u64,
    ) -> Result<T, CallError> {
        let blame = |cause: &dyn std::fmt::Display| format!("the {} {}: {cause}", role.title, role.model);
        if prompt.estimate() > self.budget.budget() {
            return Err(CallError::Failed(blame(&"one call would take more than summary.daily_tokens")));
        }
        let (mut attempt, mut crowded) = (1, 0);
        loop {
            let permit = self.limit.enter().await;
            let reply = self.attempt(id, role, prompt, tokens).await?;
            let mut is_free = false;
            match &reply {
                Ok(_) => permit.answered(),
                Err(ModelError::Busy { .. }) => is_free = permit.throttled() && crowded < CROWDED_ATTEMPTS,
                Err(_) => drop(permit),
            }
            let error = match reply {
                Ok(Some(answer)) if is_whole(&answer) => return Ok(answer),
                Ok(Some(_)) => ModelError::Malformed,
                Ok(None) => return Err(CallError::Declined(blame(&"it declined this article"))),
                Err(error) => error,
            };
            let asked = match error {
                ModelError::Unusable(_) => return Err(CallError::Unusable(blame(&error))),
                ModelError::Rejected(_) => return Err(CallError::Failed(blame(&error))),
                ModelError::Busy { retry_after, .. } => retry_after.unwrap_or_default(),
                ModelError::TimedOut | ModelError::Malformed => Duration::ZERO,
            };
            if asked > MAX_BACKOFF {
                return Err(CallError::Unusable(blame(&format_args!("{error}, and asks for a long wait"))));
            } else if attempt == ATTEMPTS && !is_free {
                return Err(match error {
                    ModelError::Malformed => CallError::Failed(blame(&error)),
                    _ => CallError::Unavailable(blame(&error)),
                });
            }
            self.stop.run_until_cancelled(tokio::time::sleep(asked.max(FIRST_BACKOFF * attempt))).await;
            *(if is_free { &mut crowded } else { &mut attempt }) += 1;
        }
    }

    async fn may_still_send(&self, id: &ArticleId) -> Result<(), CallError> {
        let Some(Fate::Kept(record)) = Articles::new(self.store).fate(id, None).await? else {
            return Err(CallError::Withdrawn);
        };
        if OptOuts::new(self.store).covering(&record.article.url).await?.is_some() {
            return Err(CallError::Withdrawn);
        }
        if self.stop.is_cancelled() { Err(CallError::Stopped) } else { Ok(()) }
    }

    async fn attempt<T: DeserializeOwned>(
        &self,
        id: &ArticleId,
        role: &Role,
        prompt: &Prompt,
        tokens: &mut u64,
    ) -> Result<Result<Option<T>, ModelError>, CallError> {
        if self.stop.is_cancelled() {
            return Err(CallError::Stopped);
        }
        let estimate = prompt.estimate();
        let reserved = self.budget.reserve(estimate).await?.ok_or(CallError::OverBudget)?;
        // The wait for a permit and for tokens can be long.
        if let Err(error) = self.may_still_send(id).await {
            self.budget.settle(reserved, 0).await?;
            return Err(error);
        }
        let reply = role.client.ask(prompt).await;
        let used = match &reply {
            Ok(reply) => reply.tokens.unwrap_or(estimate),
            // The provider may have done the work, and will charge for it.
            Err(ModelError::TimedOut | ModelError::Malformed) => estimate,
            Err(_) => 0,
        };
        *tokens = tokens.saturating_add(used);
        self.budget.settle(reserved, used).await?;
        Ok(reply.and_then(|reply| {
            let read = |text: String| prompt::read(&text).filter(|_| !reply.is_cut_off);
            reply.text.map(|text| read(text).ok_or(ModelError::Malformed)).transpose()
        }))
    }
}
