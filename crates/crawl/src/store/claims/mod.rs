//! What publishers have asked for. Such a request is a claim here, since a request is what the crawler sends.

mod allowance;
mod ask;
mod record;
mod repeats;

use futures_util::TryStreamExt;

pub use self::allowance::Allowance;
pub use self::ask::{Ask, Proof, TakedownFinding, Target};
pub use self::record::{Channel, Claim, ClaimId, ClaimState, DeliveryState, LinkState, MailedLink};
use super::queries::READS_AT_ONCE;
use super::{Fingerprint, ONLY, Record, Result, Store};
use crate::clock::{DAY, sortable};
use crate::items::{IndexKey, Key, Table};

const WAITING_INDEX: &str = "claims-waiting";
const SETTLED_INDEX: &str = "claims-settled";

/// Sorts before every time, so that unfinished claims are found without reading the others.
const UNFINISHED: &str = "!";

/// A claim that led to nothing is mostly spam, and holds a stranger's address.
const KEEP_FRUITLESS: u32 = 90;

impl Record for Claim {
    fn expires(&self) -> Option<jiff::Timestamp> {
        let fruitless = self.asks.iter().all(|ask| ask.proof.is_none());
        self.settled_at.filter(|_| fruitless).map(|settled_at| settled_at + KEEP_FRUITLESS * DAY)
    }

    fn index_key(&self) -> Option<IndexKey> {
        let index = if self.state == ClaimState::Waiting { WAITING_INDEX } else { SETTLED_INDEX };
        let mark = if self.asks.iter().any(Ask::is_unfinished) { UNFINISHED } else { "" };
        Some(IndexKey {
            partition: format!("{index}#{}", Fingerprint::of(self.id.as_str()).shard()),
            sort: format!("{mark}{} {}", sortable(self.received_at), self.id),
        })
    }
}

fn key(id: &ClaimId) -> Key {
    Key::new(Table::Records, format!("claim#{id}"), ONLY)
}

impl Store {
    pub async fn claim(&self, id: &ClaimId) -> Result<Option<Claim>> {
        self.get(&key(id)).await
    }

    /// Stores what `change` makes of the claim and returns it, unless that is `None`.
    /// `change` runs again whenever someone else wrote first.
    pub async fn change_claim(
        &self,
        id: &ClaimId,
        mut change: impl FnMut(Option<Claim>) -> Option<Claim>,
    ) -> Result<Option<Claim>> {
        let mut changed = None;
        self.update(&key(id), |old| {
            changed = change(old);
            changed.clone()
        })
        .await?;
        self.tidy().await?;
        Ok(changed)
    }

    /// Oldest first.
    pub async fn waiting_claims(&self) -> Result<Vec<Claim>> {
        self.claims_in(WAITING_INDEX, "", |claim| claim.state == ClaimState::Waiting).await
    }

    /// Oldest first.
    pub async fn settled_claims(&self) -> Result<Vec<Claim>> {
        self.claims_in(SETTLED_INDEX, "", |claim| claim.state != ClaimState::Waiting).await
    }

    /// The claims with an ask that was granted and then cut short.
    pub async fn unfinished_claims(&self) -> Result<Vec<Claim>> {
        let is_unfinished = |claim: &Claim| claim.asks.iter().any(Ask::is_unfinished);
        let mut claims = self.claims_in(WAITING_INDEX, UNFINISHED, is_unfinished).await?;
        claims.extend(self.claims_in(SETTLED_INDEX, UNFINISHED, is_unfinished).await?);
        Ok(claims)
    }

    /// The index may lag, so the claim itself decides whether it `belongs`.
    async fn claims_in(&self, index: &str, last: &str, belongs: fn(&Claim) -> bool) -> Result<Vec<Claim>> {
        let mut claims: Vec<Claim> = self
            .indexed(Table::Records, index, last)
            .map_ok(|key| async move { self.get::<Claim>(&key).await })
            .try_buffered(READS_AT_ONCE)
            .try_filter_map(|found| std::future::ready(Ok(found.filter(belongs))))
            .try_collect()
            .await?;
        claims.sort_by_key(|claim| claim.received_at);
        Ok(claims)
    }
}
