//! Offers that are one product though no code says so.
//!
//! A page with a new description leaves a note. The scheduler compares it with its `neighbours`, stores the
//! `pairs` that are alike, and suggests those that no rival outranks. The operator's `decisions` join them.

pub(crate) mod backlog;
mod bulk;
mod comparison;
mod confidence;
mod decisions;
mod description;
mod import;
mod keys;
mod listing;
mod model_number;
mod naming;
pub(crate) mod neighbours;
mod offers;
pub(crate) mod pairs;
mod ranking;
mod removal;
mod suggesting;
mod vocabulary;

use mannerly_store::handle;

pub use self::bulk::AcceptedMatches;
pub use self::confidence::{Confidence, InvalidConfidence};
pub use self::decisions::{DecidedMatch, MatchDecision, MatchError, SplitOffer};
pub use self::import::ImportedMatches;
pub use self::listing::{Match, MatchPage, MatchState};
pub use self::offers::MatchedOffer;

handle! {
    /// Suggested, accepted and refused matches between offers.
    Matches
}
