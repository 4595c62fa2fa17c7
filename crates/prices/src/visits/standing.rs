//! Whether a page wants a visit.

use std::collections::HashMap;

use futures_util::TryStreamExt;
use jiff::Timestamp;
use mannerly_engine::RunId;
use mannerly_rules::Site;
use mannerly_store::{Fingerprint, Result};

use crate::keys;
use crate::pages::Prices;
use crate::pages::page::ProductPage;

/// Where a page stands in the queue for a visit.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Standing {
    TakenDown,
    Resting { had_prices: bool },
    VisitedThisRun,
    VisitedAt(Timestamp),
}

impl ProductPage {
    pub(crate) fn standing(&self, run: RunId, now: Timestamp) -> Standing {
        match self.rests_until {
            _ if self.is_taken_down() => Standing::TakenDown,
            _ if self.visit.run == run => Standing::VisitedThisRun,
            Some(until) if now < until => Standing::Resting { had_prices: !self.prices.is_empty() },
            _ => Standing::VisitedAt(self.visit.at),
        }
    }
}

impl Prices<'_> {
    /// The standing of every page of `site` that has had a visit.
    pub(crate) async fn standings(self, site: &Site, run: RunId) -> Result<HashMap<Fingerprint, Standing>> {
        let now = self.db.now();
        self.db
            .all::<ProductPage>(&keys::pages(site.as_str()), "")
            .map_ok(|page| (Fingerprint::of_page(&page.visit.url), page.standing(run, now)))
            .try_collect()
            .await
    }
}
