//! What publishers have asked for. Such a request is a claim here, since a request is what the crawler sends.

mod allowance;
mod record;

use futures_util::TryStreamExt;

pub use self::allowance::Allowance;
pub use self::record::{Ask, Channel, Claim, ClaimId, ClaimState, Errand, MailedLink, Proof, Target};
use super::queries::READS_AT_ONCE;
use super::{Fingerprint, ONLY, Record, Result, Store};
use crate::clock::{DAY, sortable};
use crate::items::{Key, Place, Table};

const WAITING_INDEX: &str = "claims-waiting";
const SETTLED_INDEX: &str = "claims-settled";

/// A claim that led to nothing is mostly spam, and holds a stranger's address.
const KEEP_FRUITLESS: u32 = 90;

impl Record for Claim {
    fn expires(&self) -> Option<jiff::Timestamp> {
        let fruitless = self.asks.iter().all(|ask| ask.done_at.is_none());
        self.settled_at.filter(|_| fruitless).map(|settled_at| settled_at + KEEP_FRUITLESS * DAY)
    }

    fn place(&self) -> Option<Place> {
        let index = if self.state == ClaimState::Waiting { WAITING_INDEX } else { SETTLED_INDEX };
        Some(Place {
            partition: format!("{index}#{}", Fingerprint::of(self.id.as_str()).shard()),
            sort: format!("{} {}", sortable(self.received_at), self.id),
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
        self.claims_in(WAITING_INDEX, true).await
    }

    /// Oldest first.
    pub async fn settled_claims(&self) -> Result<Vec<Claim>> {
        self.claims_in(SETTLED_INDEX, false).await
    }

    async fn claims_in(&self, index: &str, waiting: bool) -> Result<Vec<Claim>> {
        // The index may lag, so the claim itself decides.
        let belongs = |claim: &Claim| (claim.state == ClaimState::Waiting) == waiting;
        self.indexed(Table::Records, index, "")
            .map_ok(|key| async move { self.get::<Claim>(&key).await })
            .try_buffered(READS_AT_ONCE)
            .try_filter_map(|found| std::future::ready(Ok(found.filter(belongs))))
            .try_collect()
            .await
    }
}
