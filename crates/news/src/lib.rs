//! The news job: from publications' feeds to kept articles, and the stories that an app shows.

#![warn(missing_docs)]

mod articles;
#[doc(hidden)]
pub mod backup;
mod editions;
mod events;
mod extraction;
mod job;
mod keys;
mod kinds;
mod listings;
mod stories;
pub use articles::amending::{Effect, Unamended};
pub use articles::id::{ArticleId, ArticleIdError};
pub use articles::record::{ArticleRecord, Fate};
pub use articles::seen::STAND_IN_RUNS;
pub use articles::showing::Showing;
pub use articles::withdrawal::{HostIndex, KeptArticles};
pub use articles::{Article, Articles};
pub use editions::Editions;
pub use editions::edition::{Edition, Rank};
pub use editions::making::Occasion;
pub use editions::reading::{EditionEvent, EditionPage, EditionPlace};
pub use events::*;
pub use extraction::WantedArticle;
pub use job::NewsJob;
pub use kinds::KINDS;
pub use stories::Stories;
pub use stories::amendment::{Action, Amendment, Wording};
pub use stories::announcing::Verdicts;
pub use stories::aside_index::AsideIndex;
pub use stories::changes::{StoryChange, StoryChangeKind, StoryChanges};
pub use stories::filter::{InvalidLanguage, StoryFilter};
pub use stories::lease::{LeaseState, SummarizerLease, SummarizerLeases};
pub use stories::lists::{ArticleList, StoryPage, StoryQuery};
pub use stories::removals::{Removal, RemovalReason, Removals, Retraction};
pub use stories::review::{Draft, Evidence, Review, ReviewStanding};
pub use stories::spending::{TokenBudget, TokenReservation, TokenUsage};
