//! The commands of a prices bot.

mod matches;
mod search;
mod visits;
