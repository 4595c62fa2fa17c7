//! From a new feed to stories, through the `mannerly` binary and real sockets.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

#[expect(dead_code, reason = "shared with other tests")]
#[path = "../../../summary/tests/summaries/models.rs"]
mod models;
mod morning;
#[path = "../crawl/operator.rs"]
mod operator;
mod reloading;
#[expect(dead_code, reason = "shared with other tests")]
#[path = "../crawl/server.rs"]
mod server;
mod serving;
