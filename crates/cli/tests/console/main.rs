//! The console and the price routes, served by the real binary and driven in Chromium.
//! MANNERLY_SCREENSHOTS names a folder for a picture of every page.
#![allow(clippy::unwrap_used)]

mod changes;
mod chromium;
mod corrections;
mod crawled_text;
mod demo;
mod forms;
mod guards;
mod prices;
mod review;
mod running;
mod sources;
mod trial;
