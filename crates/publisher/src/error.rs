//! The errors of [`ClaimService`](crate::ClaimService).

use std::time::Duration;

use mannerly_crawl::StoreError;
use mannerly_rules::Domain;

/// Why a publisher's request could not be filed, found or acted on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ClaimError {
    /// No claim has this id.
    #[error("there is no such request")]
    Unknown,
    /// More than one claim's id has this prefix.
    #[error("more than one request starts that way; give more of the id")]
    Ambiguous,
    /// The claim is already done or dismissed.
    #[error("the request has already been settled")]
    Settled,
    /// There is no opt-out or takedown to grant.
    #[error("the request names nothing to opt out or take down")]
    NothingAsked,
    /// A purge was approved without the domain's opt-out.
    #[error("what was kept from {0} can be removed only together with its opt-out")]
    PurgeWithoutOptOut(Domain),
    /// The mailed link is wrong or has expired.
    #[error("the link is wrong or has expired")]
    DeadLink,
    /// The client is over its rate limit.
    #[error("too many requests from this address; try again in {} minutes", .retry_after.as_secs().div_ceil(60))]
    TooMany {
        /// How long until it may ask again.
        retry_after: Duration,
    },
    /// Mail, DNS or another outside service failed.
    #[error(transparent)]
    Service(#[from] ServiceError),
    /// The store could not be read or written.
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
    /// A failure that is worth retrying. It displays as "cannot `action`: `cause`".
    pub fn new(action: impl Into<String>, cause: impl ToString) -> Self {
        Self { action: action.into(), cause: cause.to_string(), is_final: false }
    }

    /// Marks it as a refusal, which trying again will not change.
    pub fn made_final(self) -> Self {
        Self { is_final: true, ..self }
    }

    /// Whether trying again is pointless.
    pub fn is_final(&self) -> bool {
        self.is_final
    }
}
