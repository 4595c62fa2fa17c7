//! Every policy that a request was ever made under.

use std::time::Duration;

use mannerly_rules::Policy;
use serde::{Deserialize, Serialize};

use crate::items::{Key, Table};
use crate::store::large::Large;
use crate::store::{Fingerprint, Record, Result, Store, damaged};

/// The parts of a long text need some time to expire at.
const CENTURY: Duration = Duration::from_hours(36_500 * 24);

/// Stands for a policy's effective values.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct PolicyId(String);

#[derive(Serialize, Deserialize)]
struct PastPolicy {
    effective: Large,
}

impl Record for PastPolicy {}

fn key(id: &PolicyId) -> Key {
    Key::new(Table::Records, "policies", &id.0)
}

impl Store {
    /// Writes only the first time that it sees a policy.
    pub(crate) async fn keep_policy(&self, policy: &Policy) -> Result<PolicyId> {
        let effective = policy.effective();
        let id = PolicyId(Fingerprint::of(&effective).short());
        if self.get::<PastPolicy>(&key(&id)).await?.is_none() {
            let effective = self.put_large(&key(&id), &effective, self.now() + CENTURY).await?;
            self.put(key(&id), &PastPolicy { effective }).await?;
        }
        Ok(id)
    }

    pub(crate) async fn past_policy(&self, id: &PolicyId) -> Result<Option<Policy>> {
        let key = key(id);
        let Some(past) = self.get::<PastPolicy>(&key).await? else { return Ok(None) };
        let Some(effective) = self.get_large(&key, &past.effective).await? else { return Ok(None) };
        Policy::parse_stored(effective.as_bytes()).map(Some).map_err(|cause| damaged(&key, cause))
    }
}
