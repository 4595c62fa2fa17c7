//! The promises, judged by what the sites saw. The real crawl runs on SQLite and a virtual clock.
#![allow(clippy::unwrap_used)]

mod bent_http;
mod crashes;
mod documents;
mod formats;
mod news;
mod optouts;
mod pace;
mod prices;
mod retention;
mod robots;
mod sites;
mod takedowns;
mod world;
