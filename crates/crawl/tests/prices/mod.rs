//! Price history and status, on SQLite and a virtual clock.

mod changes;
mod cost;
mod crawled;
mod history;
mod joining;
mod ledger;
mod matches;
mod search;
mod status;
mod visits;
