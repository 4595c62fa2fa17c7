//! The commands of the `mannerly` binary. They are one program, since each program is slow to link.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod backup;
mod crawl;
mod doctor;
mod operating;
mod prices;
mod publisher;
mod stories;
mod trial;
mod webhooks;
