//! The promises, judged by what the sites saw. The real crawl runs on SQLite and a virtual clock.

mod bent_http;
mod crashes;
mod extractor;
mod formats;
mod migrations;
mod news;
mod optouts;
mod pace;
mod prices;
mod retention;
mod robots;
mod roles;
mod takedowns;
mod ticks;
