//! From a new feed to stories, through the `mannerly` binary and real sockets.

mod morning;
mod reloading;
mod serving;
