//! Where a shop's requests go.

mod keys;
pub(crate) mod lastmod;
mod misses;
pub(crate) mod queue;
pub(crate) mod rhythm;
pub(crate) mod section;
mod source_changes;
pub(crate) mod standing;
pub(crate) mod watches;

pub use watches::{Watch, WatchError, Watches};
