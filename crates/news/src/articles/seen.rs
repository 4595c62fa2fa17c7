//! Marking an article's address as seen when nothing is kept from it, and asking whether it is.

use mannerly_engine::{Blocks, Outcome, RunId};
use mannerly_store::Result;
use url::Url;

use super::{Articles, Marker, marker_key};

/// In how many runs an address may answer with a stand-in (an error page, a challenge or a consent wall)
/// before it counts as seen.
#[doc(hidden)]
pub const STAND_IN_RUNS: u32 = 3;

impl Articles<'_> {
    pub async fn has_seen(self, url: &Url) -> Result<bool> {
        Ok(self.db.get::<Marker>(&marker_key(url)).await?.is_some_and(|marker| marker.is_final()))
    }

    /// How an article's address ends in this run, if that is known without a request.
    pub(crate) async fn known_outcome(self, url: &Url, run: RunId, hops: u8) -> Result<Option<Outcome>> {
        Ok(match self.db.get(&marker_key(url)).await? {
            Some(Marker::StandIn { outcome, run: last, .. }) if last == run => Some(outcome),
            // Many articles redirect to one wall, and each has its own tries.
            Some(Marker::Declined { outcome, .. }) if hops > 0 && outcome.is_stand_in() => Some(outcome),
            Some(Marker::StandIn { .. }) | None => {
                Blocks::new(self.db).is_blocked(url).await?.then_some(Outcome::TakenDown)
            }
            Some(_) => Some(Outcome::AlreadySeen),
        })
    }

    pub(crate) async fn decline(self, url: &Url, outcome: Outcome) -> Result<()> {
        let at = self.db.now();
        let marker = match outcome {
            Outcome::TakenDown => Marker::TakenDown { at, reason: None, was_kept: None },
            _ => Marker::Declined { outcome, at },
        };
        self.mark_seen(url, marker).await.map(drop)
    }

    /// Counts this run as one in which the address answered with a stand-in. The last one is final.
    pub(crate) async fn note_stand_in(self, url: &Url, run: RunId, outcome: Outcome) -> Result<()> {
        let count = |old| {
            let runs = match old {
                None => 1,
                Some(Marker::StandIn { run: last, runs, .. }) if last != run => runs + 1,
                Some(_) => return None,
            };
            Some(match runs {
                STAND_IN_RUNS.. => Marker::Declined { outcome, at: self.db.now() },
                _ => Marker::StandIn { outcome, run, runs },
            })
        };
        self.db.update(&marker_key(url), count).await.map(drop)
    }

    /// If the address is to be tried again after a stand-in: which kind it was, and in how many runs so far.
    pub async fn stand_in_tries(self, url: &Url) -> Result<Option<(Outcome, u32)>> {
        Ok(match self.db.get(&marker_key(url)).await? {
            Some(Marker::StandIn { outcome, runs, .. }) => Some((outcome, runs)),
            _ => None,
        })
    }

    /// Marks `listed` as seen, and as another address of the article at `to`.
    pub(crate) async fn note_redirect(self, listed: &Url, to: &Url) -> Result<()> {
        if marker_key(listed) == marker_key(to)
            || self.mark_seen(listed, Marker::RedirectsTo(to.clone())).await?
        {
            return Ok(());
        }
        // A takedown of the listed address may have come while its redirect was being followed.
        if let Some(Marker::TakenDown { .. }) = self.db.get(&marker_key(listed)).await? {
            self.take_down(to).await?;
        }
        Ok(())
    }

    /// Says whether the address was still unseen.
    pub(super) async fn mark_seen(self, url: &Url, marker: Marker) -> Result<bool> {
        let key = marker_key(url);
        let replace = |old: Option<Marker>| old.is_none_or(|old| !old.is_final()).then(|| marker.clone());
        Ok(self.db.create(key.clone(), &marker).await? || self.db.update(&key, replace).await?)
    }
}
