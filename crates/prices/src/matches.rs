//! Offers that are one product though no code says so.

use mannerly_store::{Result, handle};

use crate::pages::offer_id::OfferId;

handle! {
    /// Suggested, accepted and refused matches between offers.
    Matches
}

impl Matches<'_> {
    /// The offers that are joined to this one directly.
    pub(crate) async fn joined_to(self, _offer: &OfferId) -> Result<Vec<OfferId>> {
        let _ = self.db;
        Ok(Vec::new())
    }
}
