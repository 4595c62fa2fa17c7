//! What one pass over the waiting articles did.

use mannerly_crawl::ReviewStanding;
use serde::{Deserialize, Serialize};

/// What became of the articles in one pass.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Tally {
    /// Summarized, and ready for the app.
    pub stories: u64,
    /// Held back from the app, with no usable summary.
    pub held: u64,
    /// Left out as not on the policy's topic.
    pub off_topic: u64,
    /// Left out as copies of another article.
    pub duplicates: u64,
    /// Left for the next run, because a model failed.
    pub put_off: u64,
    /// Used by the writer and the checker together.
    pub tokens: u64,
    /// The last failure of a model. It never quotes an article.
    pub trouble: Option<String>,
    /// Why the pass ended while articles were still waiting.
    pub halt: Option<Halt>,
}

/// Why a pass ended early.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Halt {
    /// Another process holds the summarizer's lease.
    #[error("another process is writing summaries")]
    Occupied,
    /// Several articles failed in a row, or a model cannot be used at all.
    #[error("the models are not answering")]
    ModelsDown,
    /// The models were down a short while ago, and are not tried yet.
    #[error("the models were not answering a short while ago")]
    Resting,
    /// Today's `summary.daily_tokens` are spent.
    #[error("today's summary.daily_tokens are spent")]
    OverBudget,
    /// The caller cancelled it.
    #[error("it was stopped")]
    Stopped,
}

impl Tally {
    /// Adds what a later pass did.
    pub fn add(&mut self, later: Self) {
        self.stories += later.stories;
        self.held += later.held;
        self.off_topic += later.off_topic;
        self.duplicates += later.duplicates;
        self.put_off += later.put_off;
        self.tokens += later.tokens;
        (self.trouble, self.halt) = (later.trouble.or(self.trouble.take()), later.halt);
    }

    pub(crate) fn count(&mut self, standing: &ReviewStanding) {
        match standing {
            ReviewStanding::Story => self.stories += 1,
            ReviewStanding::Held => self.held += 1,
            ReviewStanding::OffTopic => self.off_topic += 1,
            ReviewStanding::DuplicateOf(_) => self.duplicates += 1,
            _ => {}
        }
    }
}
