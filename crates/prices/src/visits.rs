//! Where a shop's requests go.

mod misses;
pub(crate) mod rhythm;
pub(crate) mod standing;
