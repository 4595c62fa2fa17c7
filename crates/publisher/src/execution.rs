//! Doing what a claim has proof for, and recording what came of it.

use jiff::Timestamp;
use mannerly_crawl::{Ask, Claim, ClaimId, ClaimState, DeliveryState, TakedownFinding, Target};
use mannerly_engine::{Claims, OptOuts, Runs};

use crate::{ClaimError, ClaimService, purge, reasons};

impl ClaimService {
    /// Goes on with the claims that a crash or the [time limit](Self::with_time_limit) cut short,
    /// for about one such limit. Call it every few minutes.
    pub async fn finish(&self) -> Result<(), ClaimError> {
        let (started, mut outcome) = (tokio::time::Instant::now(), Ok(()));
        let claims = Claims::new(&self.store).unfinished().await?;
        for (position, claim) in claims.iter().enumerate() {
            // Each gets a share, so that one large shop does not hold up the others.
            let left = self.time_limit.saturating_sub(started.elapsed());
            let share = left / u32::try_from(claims.len() - position).unwrap_or(u32::MAX);
            outcome =
                outcome.and(self.clone().with_time_limit(share).process_and_log(&claim.id).await.map(drop));
        }
        outcome
    }

    pub(crate) async fn carry_out(&self, id: &ClaimId) -> Result<Claim, ClaimError> {
        if Runs::new(&self.store).relocation().await?.is_some() {
            return Ok(self.amend(id, reasons::hold_for_move).await?.0);
        }
        let claim = self.claim(id).await?;
        let (mut takedowns, mut purges) = (Vec::new(), Vec::new());
        for ask in claim.asks.iter().filter(|ask| ask.done_at.is_none()) {
            match (&ask.target, ask.proof) {
                (_, None) => {}
                (Target::Takedown(url), _) => takedowns.push((ask, url)),
                (Target::OptOut(domain), _) if ask.is_purge => purges.push((ask, domain)),
                // An opt-out is quick, so it waits for no removal and is under no time limit.
                (Target::OptOut(domain), Some(proof)) => {
                    OptOuts::new(&self.store).add_claimed(domain, &claim, proof).await?;
                    self.record(id, ask, None).await?;
                }
            }
        }
        let removals = async {
            for (ask, url) in takedowns {
                let found = self.store.takedowns().take_down_address(url).await?;
                self.record(id, ask, Some(found.into())).await?;
            }
            for (ask, domain) in purges {
                if purge(&self.store, domain).await?.is_complete {
                    self.record(id, ask, None).await?;
                }
            }
            Ok::<_, ClaimError>(())
        };
        // Every removal may be cut off anywhere, and a later try does the rest.
        tokio::time::timeout(self.time_limit, removals).await.unwrap_or(Ok(()))?;
        let now = self.store.now();
        Ok(self.amend(id, |claim| settle(claim, now)).await?.0)
    }

    /// One write both records the ask and settles the claim, so that no crash comes between the two.
    async fn record(
        &self,
        id: &ClaimId,
        done: &Ask,
        found: Option<TakedownFinding>,
    ) -> Result<(), ClaimError> {
        let now = self.store.now();
        let record = |claim: &mut Claim| {
            let Some(ask) = claim.asks.iter_mut().find(|ask| ask.is_same(done)) else { return false };
            if ask.done_at.is_some() && ask.found >= found {
                return false;
            }
            (ask.done_at, ask.found) = (ask.done_at.or(Some(now)), found);
            // While more is under way, the sender is told when that too is done.
            if !claim.asks.iter().any(Ask::is_unfinished) {
                owe_reply(claim);
            }
            settle(claim, now);
            true
        };
        self.amend(id, record).await.map(drop)
    }
}

/// Ends the claim if nothing is left for anyone to do. Says whether that or its reasons changed.
fn settle(claim: &mut Claim, now: Timestamp) -> bool {
    if claim.state != ClaimState::Waiting {
        return false;
    }
    let reasons_before = claim.reasons.len();
    reasons::update(claim);
    let ends = claim.reasons.is_empty() && !claim.asks.iter().any(|ask| ask.is_open() || ask.is_unfinished());
    if ends {
        (claim.state, claim.settled_at) = (ClaimState::Done, Some(now));
        owe_reply(claim);
    }
    ends || claim.reasons.len() != reasons_before
}

fn owe_reply(claim: &mut Claim) {
    if claim.reply != DeliveryState::Unwanted {
        claim.reply = DeliveryState::Due;
    }
}
