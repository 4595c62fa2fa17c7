//! Which claim a form became, so that the same form sent twice is one claim.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::ClaimId;
use crate::items::{Key, Table};
use crate::store::{Fingerprint, ONLY, Record, Result, Store};

#[derive(Serialize, Deserialize)]
struct Submitted {
    id: ClaimId,
    until: Timestamp,
}

impl Record for Submitted {
    fn expires(&self) -> Option<Timestamp> {
        Some(self.until)
    }
}

fn key(form: &str) -> Key {
    Key::new(Table::Work, format!("submitted#{}", Fingerprint::of(form)), ONLY)
}

impl Store {
    /// The id that is reserved for `form`, which is any text that tells one form from another.
    pub async fn reserved_claim_id(&self, form: &str) -> Result<Option<ClaimId>> {
        Ok(self.get::<Submitted>(&key(form)).await?.map(|submitted| submitted.id))
    }

    /// Reserves `fresh` for `form` in place of `seen`, and returns it. If someone else has
    /// reserved an id since `seen` was read, returns theirs.
    pub async fn reserve_claim_id(
        &self,
        form: &str,
        seen: Option<&ClaimId>,
        fresh: ClaimId,
        period: Duration,
    ) -> Result<ClaimId> {
        let mut theirs = None;
        self.update(&key(form), |old: Option<Submitted>| {
            theirs = old.map(|old| old.id).filter(|id| Some(id) != seen);
            theirs.is_none().then(|| Submitted { id: fresh.clone(), until: self.now() + period })
        })
        .await?;
        Ok(theirs.unwrap_or(fresh))
    }
}
