//! What publishers have asked for. Such a request is a claim here, since a request is what the crawler sends.

pub(crate) mod allowance;
pub(crate) mod ask;
pub(crate) mod record;
pub(crate) mod repeats;

use futures_util::TryStreamExt;
use mannerly_store::{
    DAY, Fingerprint, IndexKey, Partition, READS_AT_ONCE, Record, Result, handle, sortable,
};

use self::ask::Ask;
use self::record::{Claim, ClaimId, ClaimState};
use crate::keys;

/// Sorts before every time, so that unfinished claims are found without reading the others.
const UNFINISHED: &str = "!";

/// A claim that led to nothing is mostly spam, and holds a stranger's address.
const UNGRANTED_KEPT_DAYS: u32 = 90;

impl Record for Claim {
    fn expires(&self) -> Option<jiff::Timestamp> {
        let none_granted = self.asks.iter().all(|ask| ask.proof.is_none());
        self.settled_at.filter(|_| none_granted).map(|settled_at| settled_at + UNGRANTED_KEPT_DAYS * DAY)
    }

    fn index_key(&self) -> Option<IndexKey> {
        let index =
            if self.state == ClaimState::Waiting { keys::waiting_claims() } else { keys::settled_claims() };
        let mark = if self.asks.iter().any(Ask::is_unfinished) { UNFINISHED } else { "" };
        let shard = index.shard_of(Fingerprint::of(self.id.as_str()));
        Some(shard.index_key(format!("{mark}{} {}", sortable(self.received_at), self.id)))
    }
}

handle! {
    /// Publishers' requests.
    Claims
}

impl Claims<'_> {
    pub async fn get(self, id: &ClaimId) -> Result<Option<Claim>> {
        self.db.get(&keys::claim(id).only()).await
    }

    /// Stores what `change` makes of the claim and returns it, unless that is `None`.
    /// `change` runs again whenever someone else wrote first.
    pub async fn change(
        self,
        id: &ClaimId,
        mut change: impl FnMut(Option<Claim>) -> Option<Claim>,
    ) -> Result<Option<Claim>> {
        let mut changed = None;
        self.db
            .update(&keys::claim(id).only(), |old| {
                changed = change(old);
                changed.clone()
            })
            .await?;
        self.db.tidy().await?;
        Ok(changed)
    }

    /// Oldest first.
    pub async fn waiting(self) -> Result<Vec<Claim>> {
        self.claims_in(keys::waiting_claims(), "", |claim| claim.state == ClaimState::Waiting).await
    }

    /// Oldest first.
    pub async fn settled(self) -> Result<Vec<Claim>> {
        self.claims_in(keys::settled_claims(), "", |claim| claim.state != ClaimState::Waiting).await
    }

    /// The claims with an ask that was granted and then cut short.
    pub async fn unfinished(self) -> Result<Vec<Claim>> {
        let is_unfinished = |claim: &Claim| claim.asks.iter().any(Ask::is_unfinished);
        let mut claims = self.claims_in(keys::waiting_claims(), UNFINISHED, is_unfinished).await?;
        claims.extend(self.claims_in(keys::settled_claims(), UNFINISHED, is_unfinished).await?);
        Ok(claims)
    }

    /// The index may lag, so the claim itself decides whether it `belongs`.
    async fn claims_in(
        self,
        index: Partition,
        last: &str,
        belongs: fn(&Claim) -> bool,
    ) -> Result<Vec<Claim>> {
        let mut claims: Vec<Claim> = self
            .db
            .indexed(&index, last)
            .map_ok(|key| async move { self.db.get::<Claim>(&key).await })
            .try_buffered(READS_AT_ONCE)
            .try_filter_map(|found| std::future::ready(Ok(found.filter(belongs))))
            .try_collect()
            .await?;
        claims.sort_by_key(|claim| claim.received_at);
        Ok(claims)
    }
}
