//! What the writer and the checker cost, at prices that the operator gives.

use serde::Serialize;

use crate::estimate::DAYS_PER_MONTH;

/// Tokens, which providers price by their direction.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[doc(hidden)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
}

/// In dollars for a million tokens.
#[derive(Debug, Clone, Copy)]
#[doc(hidden)]
pub struct TokenPrice {
    pub input: f64,
    pub output: f64,
}

/// What one article takes.
#[derive(Debug, Clone, Copy)]
#[doc(hidden)]
pub struct ArticleTokens {
    /// The writer's, for an article off the topic.
    pub off_topic: Tokens,
    /// For one on the topic, triage included.
    pub writer: Tokens,
    pub checker: Tokens,
}

/// A month's tokens.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
#[doc(hidden)]
pub struct ModelUsage {
    pub writer: Tokens,
    pub checker: Tokens,
}

impl Tokens {
    pub fn total(self) -> u64 {
        self.input.saturating_add(self.output)
    }

    pub fn dollars(self, price: TokenPrice) -> f64 {
        (self.input as f64 * price.input + self.output as f64 * price.output) / 1e6
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            output: self.output.saturating_add(other.output),
        }
    }

    fn times(self, count: u64) -> Self {
        Self { input: self.input.saturating_mul(count), output: self.output.saturating_mul(count) }
    }
}

impl ModelUsage {
    /// `on_topic` is a share, from 0 to 1, of the month's `articles`.
    pub fn of(each: ArticleTokens, articles: u64, on_topic: f64) -> Self {
        let taken = ((articles as f64 * on_topic).round() as u64).min(articles);
        Self {
            writer: each.writer.times(taken).plus(each.off_topic.times(articles - taken)),
            checker: each.checker.times(taken),
        }
    }

    /// Of both models, as `summary.daily_tokens` counts them.
    pub fn per_day(self) -> u64 {
        self.writer.plus(self.checker).total().div_ceil(DAYS_PER_MONTH as u64)
    }
}
