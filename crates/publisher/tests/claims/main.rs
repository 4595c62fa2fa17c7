//! The service on SQLite, with real MIME.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod choice;
mod faults;
mod mail;
mod mime;
mod moving;
mod office;
mod pasted;
mod removals;
mod review;
mod web;
