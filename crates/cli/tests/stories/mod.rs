//! From a new feed to stories, through the `mannerly` binary and real sockets.

mod checking;
mod editing;
mod models;
mod morning;
mod reloading;
pub(crate) mod serving;
