//! The commands of a prices bot.

mod corrections;
mod matches;
mod search;
mod visits;
