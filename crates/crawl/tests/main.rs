//! The folders beside this file are one program, since each program is slow to link.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod audit;
mod backup;
mod health;
mod prices;
mod promises;
mod revisions;
mod trial;
