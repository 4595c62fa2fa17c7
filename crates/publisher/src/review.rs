//! The requests that wait for a person.

use mannerly_crawl::{Ask, Claim, ClaimId, ClaimState, KeptPage, Proof, Target};
use mannerly_engine::Claims;

use crate::limits::NEAREST_SHOWN;
use crate::{ClaimError, ClaimService, Handled};

impl ClaimService {
    /// Oldest first.
    pub async fn waiting(&self) -> Result<Vec<Claim>, ClaimError> {
        Ok(Claims::new(&self.store).waiting().await?)
    }

    /// Oldest first.
    pub async fn settled(&self) -> Result<Vec<Claim>, ClaimError> {
        Ok(Claims::new(&self.store).settled().await?)
    }

    /// The claim with this id, or the only one whose id starts this way.
    pub async fn find(&self, typed: &str) -> Result<Claim, ClaimError> {
        if let Some(id) = ClaimId::parse(typed) {
            return self.claim(&id).await;
        }
        let start = typed.to_ascii_lowercase();
        let all = self.waiting().await?.into_iter().chain(self.settled().await?);
        let mut found = all.filter(|claim| !start.is_empty() && claim.id.as_str().starts_with(&start));
        let first = found.next().ok_or(ClaimError::Unknown)?;
        if found.next().is_some() { Err(ClaimError::Ambiguous) } else { Ok(first) }
    }

    /// What the sender of a takedown that found nothing may have meant. Empty for any other ask.
    #[doc(hidden)]
    pub async fn nearest_kept(&self, ask: &Ask) -> Result<Vec<KeptPage>, ClaimError> {
        Ok(match &ask.target {
            Target::Takedown(url) if ask.is_unmatched() => {
                self.store.takedowns().nearest_kept(url, NEAREST_SHOWN).await?
            }
            _ => Vec::new(),
        })
    }

    /// Does what the claim asks, on the operator's word. `instead`, unless it is empty,
    /// takes the place of the asks that have no proof.
    pub async fn approve(&self, id: &ClaimId, instead: &[Target]) -> Result<Handled, ClaimError> {
        let asks = match instead {
            [] => self.claim(id).await?.asks.into_iter().filter(Ask::is_open).collect(),
            _ => instead.iter().map(|target| Ask::new(target.clone(), None)).collect::<Vec<_>>(),
        };
        self.approve_only(id, &asks).await
    }

    /// Does `asks`, whether or not the claim has them, and declines its other open ones. The operator
    /// is taken to have read the claim, and to have seen which of its takedowns found nothing.
    #[doc(hidden)]
    pub async fn approve_only(&self, id: &ClaimId, asks: &[Ask]) -> Result<Handled, ClaimError> {
        let mut refusal = None;
        let change = |claim: &mut Claim| {
            refusal = approve(claim, asks).err();
            refusal.is_none()
        };
        self.amend(id, change).await?;
        match refusal {
            Some(refusal) => Err(refusal),
            None => self.process(id).await,
        }
    }

    /// Closes the claim without granting anything more. What it had proof for stays done.
    pub async fn dismiss(&self, id: &ClaimId) -> Result<Handled, ClaimError> {
        let now = self.store.now();
        let dismiss = |claim: &mut Claim| {
            claim.settled_at = Some(now);
            std::mem::replace(&mut claim.state, ClaimState::Dismissed) == ClaimState::Waiting
        };
        match self.amend(id, dismiss).await? {
            (_, true) => self.process(id).await,
            _ => Err(ClaimError::Settled),
        }
    }
}

fn approve(claim: &mut Claim, asks: &[Ask]) -> Result<(), ClaimError> {
    if claim.state != ClaimState::Waiting {
        return Err(ClaimError::Settled);
    }
    claim.add_asks(asks.iter().cloned());
    for ask in &mut claim.asks {
        if !asks.iter().any(|approved| approved.is_same(ask)) {
            ask.is_reviewed |= ask.is_open() || ask.is_unmatched();
        } else if ask.proof.is_none() {
            (ask.proof, ask.is_reviewed) = (Some(Proof::Review), false);
        }
    }
    (claim.is_read, claim.reasons) = (true, Vec::new());
    let granted = || claim.asks.iter().filter(|ask| ask.proof.is_some());
    // Without the opt-out, the next run would keep it all again.
    let lacks_opt_out = |purge: &&Ask| !granted().any(|ask| !ask.is_purge && ask.target == purge.target);
    match granted().filter(|ask| ask.is_purge).find(lacks_opt_out).map(|purge| &purge.target) {
        Some(Target::OptOut(domain)) => Err(ClaimError::PurgeWithoutOptOut(domain.clone())),
        _ if granted().next().is_none() => Err(ClaimError::NothingAsked),
        _ => Ok(()),
    }
}
