//! Writing summaries, and checking them against their articles.
//!
//! A [`Summarizer`] reads only what the crawl has kept, so a refused page cannot reach a model.

#![warn(missing_docs)]

mod adaptive_limit;
mod call;
mod check;
mod editor;
mod extract;
mod likeness;
mod model;
mod pass;
mod prompt;
mod source;
mod summarizer;
mod tally;
mod text;

pub use mannerly_news::RecentArticles;
pub use summarizer::Summarizer;
pub use tally::{Halt, Tally};
