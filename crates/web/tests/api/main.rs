//! The data API over a real store, on a virtual clock.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod client;
mod contract;
mod cursors;
mod editing;
mod editions;
mod ending;
mod keeping;
mod listing;
mod morning;
mod operating;
mod prices;
mod sources;
