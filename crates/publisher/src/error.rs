//! What can go wrong at the service.

use std::time::Duration;

use mannerly_crawl::StoreError;
use mannerly_rules::Domain;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ClaimError {
    #[error("there is no such request")]
    Unknown,
    #[error("more than one request starts that way; give more of the id")]
    Ambiguous,
    #[error("the request has already been settled")]
    Settled,
    #[error("the request names nothing to opt out or take down")]
    NothingAsked,
    #[error("what was kept from {0} can be removed only together with its opt-out")]
    PurgeWithoutOptOut(Domain),
    #[error("the link is wrong or has expired")]
    DeadLink,
    #[error("too many requests from this address; try again in {} minutes", .retry_after.as_secs().div_ceil(60))]
    TooMany { retry_after: Duration },
    #[error(transparent)]
    Service(#[from] ServiceError),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// A failure of something outside, such as a mail server or DNS.
#[derive(Debug, thiserror::Error)]
#[error("cannot {action}: {cause}")]
pub struct ServiceError {
    action: String,
    cause: String,
    is_final: bool,
}

impl ServiceError {
    pub fn new(action: impl Into<String>, cause: impl ToString) -> Self {
        Self { action: action.into(), cause: cause.to_string(), is_final: false }
    }

    /// A refusal, which trying again will not change.
    pub fn made_final(self) -> Self {
        Self { is_final: true, ..self }
    }

    pub fn is_final(&self) -> bool {
        self.is_final
    }
}
