//! Marking an article's address as seen when nothing is kept from it, and asking whether it is.

use url::Url;

use super::{Marker, key};
use crate::items::Table;
use crate::outcome::Outcome;
use crate::store::runs::RunId;
use crate::store::{Result, Store};

/// In how many runs an address may answer with a stand-in before it counts as seen.
pub(crate) const STAND_IN_RUNS: u32 = 3;

impl Store {
    pub(crate) async fn has_seen(&self, url: &Url) -> Result<bool> {
        Ok(self.get::<Marker>(&key(Table::Records, url)).await?.is_some_and(|marker| marker.is_final()))
    }

    /// How an article's address ends in this run, if that is known without a request.
    pub(crate) async fn known_ending(&self, url: &Url, run: RunId, hops: u8) -> Result<Option<Outcome>> {
        Ok(match self.get(&key(Table::Records, url)).await? {
            Some(Marker::StandIn { outcome, run: last, .. }) if last == run => Some(outcome),
            // Many articles redirect to one wall, and each has its own tries.
            Some(Marker::Declined { outcome, .. }) if hops > 0 && outcome.is_stand_in() => Some(outcome),
            Some(Marker::StandIn { .. }) | None => self.is_blocked(url).await?.then_some(Outcome::TakenDown),
            Some(_) => Some(Outcome::AlreadySeen),
        })
    }

    pub(crate) async fn decline_article(&self, url: &Url, outcome: Outcome) -> Result<()> {
        let at = self.now();
        let marker = match outcome {
            Outcome::TakenDown => Marker::TakenDown { at, reason: None, was_kept: None },
            _ => Marker::Declined { outcome, at },
        };
        self.mark_seen(url, marker).await.map(drop)
    }

    /// Counts this run as one in which the address answered with a stand-in. The last one is final.
    pub(crate) async fn note_stand_in(&self, url: &Url, run: RunId, outcome: Outcome) -> Result<()> {
        let count = |old| {
            let runs = match old {
                None => 1,
                Some(Marker::StandIn { run: last, runs, .. }) if last != run => runs + 1,
                Some(_) => return None,
            };
            Some(match runs {
                STAND_IN_RUNS.. => Marker::Declined { outcome, at: self.now() },
                _ => Marker::StandIn { outcome, run, runs },
            })
        };
        self.update(&key(Table::Records, url), count).await.map(drop)
    }

    /// If the address is to be tried again after a stand-in: which kind it was, and in how many runs so far.
    pub(crate) async fn stand_in_tries(&self, url: &Url) -> Result<Option<(Outcome, u32)>> {
        Ok(match self.get(&key(Table::Records, url)).await? {
            Some(Marker::StandIn { outcome, runs, .. }) => Some((outcome, runs)),
            _ => None,
        })
    }

    /// Marks `listed` as seen, and as another address of the article at `to`.
    pub(crate) async fn note_article_redirect(&self, listed: &Url, to: &Url) -> Result<()> {
        if key(Table::Records, listed) == key(Table::Records, to)
            || self.mark_seen(listed, Marker::RedirectsTo(to.clone())).await?
        {
            return Ok(());
        }
        // A takedown of the listed address may have come while its redirect was being followed.
        if let Some(Marker::TakenDown { .. }) = self.get(&key(Table::Records, listed)).await? {
            self.take_down(to).await?;
        }
        Ok(())
    }

    /// Says whether the address was still unseen.
    pub(super) async fn mark_seen(&self, url: &Url, marker: Marker) -> Result<bool> {
        let key = key(Table::Records, url);
        let replace = |old: Option<Marker>| old.is_none_or(|old| !old.is_final()).then(|| marker.clone());
        Ok(self.create(key.clone(), &marker).await? || self.update(&key, replace).await?)
    }
}
