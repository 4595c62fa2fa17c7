//! Different outlets' accounts of one event, and copies of one text. docs/events.md explains the method.
//!
//! An article's review says which event it is in. All that is stored here only helps to find articles, and
//! is checked against their records before it is acted on.

mod batch;
pub(crate) mod catching_up;
mod closeness;
mod grouper;
mod id;
mod keys;
pub(crate) mod members;
pub(crate) mod memory;
mod signature;
mod terms;
mod window;

pub use catching_up::CatchUp;
pub use grouper::{CopyMarks, CopyTest, Grouped, Grouper, RecentArticles};
pub use id::{EventId, EventIdError};

mannerly_store::handle! {
    /// Which articles are accounts of which event.
    Events
}
