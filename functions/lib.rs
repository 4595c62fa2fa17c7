//! What more than one function uses.

pub mod fetcher;
pub mod ses;
