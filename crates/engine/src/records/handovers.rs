//! The pages that redirected to another site in this run. Until that site's turn has followed the redirect,
//! nothing else shows that they were requested.

use jiff::Timestamp;
use mannerly_store::{DAY, Record, Result, handle};
use serde::{Deserialize, Serialize};
use url::Url;

use super::runs::RunId;
use crate::keys;

#[derive(Serialize, Deserialize)]
pub(crate) struct Handover {
    run: RunId,
    at: Timestamp,
}

impl Record for Handover {
    fn expires(&self) -> Option<Timestamp> {
        Some(self.at + 7 * DAY)
    }
}

handle! {
    /// The pages that redirected to another site.
    Handovers
}

impl Handovers<'_> {
    pub(crate) async fn note(self, run: RunId, listed: &Url) -> Result<()> {
        self.db.put(keys::handover(listed).only(), &Handover { run, at: self.db.now() }).await
    }

    pub(crate) async fn has(self, run: RunId, listed: &Url) -> Result<bool> {
        Ok(self
            .db
            .get::<Handover>(&keys::handover(listed).only())
            .await?
            .is_some_and(|handover| handover.run == run))
    }
}
