//! Summaries, and the stories that an app shows.

pub(crate) mod amendment;
pub(crate) mod announcing;
pub(crate) mod aside_index;
pub(crate) mod changes;
pub(crate) mod filter;
pub(crate) mod lease;
pub(crate) mod likeness;
pub(crate) mod lists;
pub(crate) mod removals;
pub(crate) mod review;
pub(crate) mod spending;
pub(crate) mod waiting;

use mannerly_store::handle;

handle! {
    /// The lists of articles that are stories, are held, or wait for a summary.
    Stories
}
