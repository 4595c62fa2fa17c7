//! The publishers' routes, with SQLite, an outbox and a DNS server on loopback.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod api;
mod browser;
mod dns;
mod pages;
mod site;
