//! The routes of a prices bot.

mod corrections;
mod matches;
mod search;
mod visits;
