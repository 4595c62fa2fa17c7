//! What an outcome says about a site.

use crate::outcome::{Outcome, OutcomeGroup};

/// Why nothing was kept from a listed page.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[doc(hidden)]
pub enum Miss {
    /// Something is broken, or the site turns the bot away.
    Failed,
    /// The page may not be used, or has nothing to keep. A working site has some of these.
    Withheld,
    /// The bot has no use for it.
    Unwanted,
}

impl Miss {
    /// `None` if the page was kept, or its outcome says nothing about the site.
    pub fn of(outcome: Outcome) -> Option<Self> {
        use Outcome::*;
        match outcome {
            AlreadySeen | OverMaxPages | TooManySitemaps | OtherSitemap | Rationed => None,
            OptedOut | SourceStopped | SitePaused | TooOld => None,
            Excluded | File | BadAddress | TakenDown => Some(Self::Unwanted),
            NotPublic | ErrorPage => Some(Self::Failed),
            _ if outcome.is_postponement() => Some(Self::Failed),
            _ => match outcome.group() {
                OutcomeGroup::Kept | OutcomeGroup::Read => None,
                OutcomeGroup::Skipped => Some(Self::Withheld),
                OutcomeGroup::Failed => Some(Self::Failed),
            },
        }
    }
}
