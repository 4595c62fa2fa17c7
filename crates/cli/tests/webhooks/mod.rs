//! Webhooks: the courier on a virtual clock, and the commands on real sockets.

mod bot;
mod commands;
mod delivery;
mod events;
mod receiver;
