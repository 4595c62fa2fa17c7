//! The `mannerly` binary, on real sockets and a real store.
#![allow(clippy::unwrap_used)]

mod audit;
mod bent_wire;
mod browser;
mod commands;
mod estimate;
mod operator;
mod processes;
mod server;
mod wire;
