//! What the sender of a mail that was not understood chooses, on the page behind their link.

use mannerly_crawl::{Claim, ClaimId};

use crate::{ClaimError, ClaimService, Link, Submission, reasons};

/// What a mail's sender wants done.
#[derive(Debug)]
#[non_exhaustive]
#[doc(hidden)]
pub enum Choice {
    /// The submission's domains and links. Its address and note are not used.
    Ask(Submission),
    LeaveForAPerson,
}

impl Choice {
    /// Whether the claim already asks for all of it.
    pub fn is_in(&self, claim: &Claim) -> bool {
        let Self::Ask(submission) = self else { return true };
        submission.asks().iter().all(|ask| claim.asks.iter().any(|had| had.is_same(ask)))
    }
}

impl ClaimService {
    /// Does as much of `choice` as the link gives the right to, and leaves the rest for review.
    /// Choosing again changes nothing, and is no error.
    #[doc(hidden)]
    pub async fn choose(&self, id: &ClaimId, secret: &str, choice: &Choice) -> Result<Claim, ClaimError> {
        let domain = match self.read_link(id, secret).await? {
            Link::Choose { domain, .. } => domain,
            Link::Spent => return self.process_and_log(id).await,
            Link::Confirm(_) => return Err(ClaimError::DeadLink),
        };
        let (asks, reason) = match choice {
            Choice::Ask(submission) => (submission.asks(), reasons::UNPROVEN),
            Choice::LeaveForAPerson => (Vec::new(), reasons::LEFT_TO_A_PERSON),
        };
        let owned = self.owned(&asks, &[domain]).await?;
        let add = |claim: &mut Claim| {
            claim.add_asks(asks.iter().cloned());
            if asks.is_empty() || owned.len() < asks.len() {
                claim.reasons.push(reason.to_owned());
            }
        };
        self.use_link(id, &owned, add).await
    }
}
