//! Summaries, and the stories that an app shows.

mod lease;
mod likeness;
mod lists;
mod removals;
mod review;
mod spending;
mod waiting;

pub(in crate::store) use self::removals::RemovalList;
pub use lease::{LeaseState, SummarizerLease};
pub use lists::{StoryPage, StoryQuery};
pub use removals::{Removal, RemovalReason};
pub use review::{Draft, Evidence, Review, ReviewStanding};
pub use spending::{TokenBudget, TokenReservation};
