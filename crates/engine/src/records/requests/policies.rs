//! Every policy that a request was ever made under.

use std::time::Duration;

use mannerly_rules::{Policy, Webhooks};
use mannerly_store::{Fingerprint, Key, Large, Record, Result, damaged, handle};
use serde::{Deserialize, Serialize};

use crate::keys;

/// `put_large` needs an expiry, and a policy is kept for good.
const CENTURY: Duration = Duration::from_hours(36_500 * 24);

/// A fingerprint of a policy's effective values.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[doc(hidden)]
pub struct PolicyId(String);

#[derive(Serialize, Deserialize)]
pub(crate) struct PastPolicy {
    effective: Large,
}

impl Record for PastPolicy {}

fn key(id: &PolicyId) -> Key {
    keys::policies().key(&id.0)
}

handle! {
    /// The policies that requests were made under.
    PastPolicies
}

impl PastPolicies<'_> {
    /// Writes only the first time that it sees a policy.
    pub(crate) async fn keep(self, policy: &Policy) -> Result<PolicyId> {
        // Webhooks have no bearing on a request, and an endpoint's address may hold a token.
        let mut policy = policy.clone();
        policy.webhooks = Webhooks::default();
        let effective = policy.effective();
        let id = PolicyId(Fingerprint::of(&effective).short());
        if self.db.get::<PastPolicy>(&key(&id)).await?.is_none() {
            let effective = self.db.put_large(&key(&id), &effective, self.db.now() + CENTURY).await?;
            self.db.put(key(&id), &PastPolicy { effective }).await?;
        }
        Ok(id)
    }

    pub async fn get(self, id: &PolicyId) -> Result<Option<Policy>> {
        let key = key(id);
        let Some(past) = self.db.get::<PastPolicy>(&key).await? else { return Ok(None) };
        let Some(effective) = self.db.get_large(&key, &past.effective).await? else { return Ok(None) };
        Policy::parse_stored(effective.as_bytes()).map(Some).map_err(|cause| damaged(&key, cause))
    }
}
