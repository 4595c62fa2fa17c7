//! Fetching a kept article again under `fetch.corrections`: whether it may be, and what follows from the answer.

use jiff::Timestamp;
use mannerly_engine::{Blocks, Finding, Outcome, RunId};
use mannerly_rules::Policy;
use mannerly_store::{Fingerprint, Key, Record, Result};
use serde::{Deserialize, Serialize};
use url::Url;

use super::amending::{Effect, Unamended};
use super::id::ArticleId;
use super::record::ArticleRecord;
use super::{Articles, Marker};
use crate::keys;
use crate::stories::amendment::Action;
use crate::stories::removals::RemovalReason;
use crate::stories::review::{Review, ReviewStanding};

/// What feeds have changed in one article. Only an article that has had a change has one.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Revised {
    /// A fingerprint of the last new title, which another feed may report later.
    title: Option<String>,
    /// The runs in which it was to be fetched again.
    runs: Vec<RunId>,
    /// The last of them is over for it.
    is_answered: bool,
    /// When it was last fetched with another text.
    pub(super) changed_at: Option<Timestamp>,
    /// Why nothing of it may be kept any longer.
    refusal: Option<Outcome>,
}

impl Record for Revised {}

fn key(id: &ArticleId) -> Key {
    keys::revised(id).only()
}

impl Articles<'_> {
    /// In how many runs an article may be fetched again.
    pub const MAX_REFETCHES: usize = 3;

    /// In how many runs the article was to be fetched again.
    pub async fn refetches(self, id: &ArticleId) -> Result<usize> {
        Ok(self.revised(id).await?.runs.len())
    }

    async fn revised(self, id: &ArticleId) -> Result<Revised> {
        Ok(self.db.get(&key(id)).await?.unwrap_or_default())
    }

    pub(super) async fn revise(self, id: &ArticleId, change: impl Fn(&mut Revised)) -> Result<()> {
        let change = |old: Option<Revised>| {
            let mut revised = old.unwrap_or_default();
            change(&mut revised);
            Some(revised)
        };
        self.db.update(&key(id), change).await.map(drop)
    }

    /// Whether some feed's latest new title for it had this `wording`.
    pub(crate) async fn knows_title(self, id: &ArticleId, wording: &str) -> Result<bool> {
        Ok(self.revised(id).await?.title == Some(Fingerprint::of(wording).short()))
    }

    /// Puts the story before the editor.
    pub(crate) async fn retitle(self, id: &ArticleId, title: &str, wording: &str) -> Result<()> {
        self.note_new_title(id, title).await?;
        self.revise(id, |revised| revised.title = Some(Fingerprint::of(wording).short())).await
    }

    pub(crate) async fn may_refetch(self, id: &ArticleId, policy: &Policy) -> Result<bool> {
        Ok(self.is_worth_refetching(id, policy).await? && self.refetches(id).await? < Self::MAX_REFETCHES)
    }

    async fn is_worth_refetching(self, id: &ArticleId, policy: &Policy) -> Result<bool> {
        let is_current = |record: ArticleRecord| {
            record.standing().is_some_and(|standing| !matches!(standing, ReviewStanding::ReplacedBy(_)))
        };
        Ok(policy.fetch.corrections
            && self.record(id, Some(policy.keep.unshown)).await?.is_some_and(is_current))
    }

    /// How asking for the article again ends without a request. If it needs one, this run is counted first, so
    /// that no crash can lead to more than the stated number.
    pub(crate) async fn begin_refetch(
        self,
        id: &ArticleId,
        run: RunId,
        policy: &Policy,
    ) -> Result<Option<Outcome>> {
        let revised = self.revised(id).await?;
        let is_counted = revised.runs.last() == Some(&run);
        let is_over =
            if is_counted { revised.is_answered } else { revised.runs.len() >= Self::MAX_REFETCHES };
        if revised.refusal.is_some() || is_over || !self.is_worth_refetching(id, policy).await? {
            return Ok(revised.refusal.or(Some(Outcome::AlreadySeen)));
        }
        if !is_counted {
            let count = |revised: &mut Revised| {
                revised.runs.push(run);
                revised.runs.dedup();
                revised.is_answered = false;
            };
            self.revise(id, count).await?;
        }
        Ok(None)
    }

    /// Acts on the answer from `url`, whose entry has `title`. Says whether that is the end of the matter.
    pub(crate) async fn settle_refetch(self, url: &Url, title: &str, finding: &Finding) -> Result<bool> {
        use Outcome::*;
        let id = ArticleId::of(url);
        let revised = self.revised(&id).await?;
        // Whatever the outcome: an earlier try may have stored the text, and then crashed.
        if let Some(changed_at) = revised.changed_at {
            self.summarize_anew(&id, changed_at).await?;
        }
        match finding.outcome {
            outcome if outcome.is_open() && revised.runs.len() < Self::MAX_REFETCHES => return Ok(false),
            Corrected | Unchanged | AlreadySeen | OptedOut => {}
            outcome @ (Noai | Nosnippet | Unavailable | Paywall | PaymentRequired | TakenDown) => {
                self.revise(&id, |revised| revised.refusal = Some(outcome)).await?;
                self.give_up(url, outcome).await?;
            }
            // It may have been retracted, or be gone by mistake, so the editor can bring it back.
            NotFound => self.hide(&id, "its page was gone (404 or 410) when it was fetched again").await?,
            Redirected => {
                self.doubt(&id, title, "its feed says that it has changed, and its page now redirects")
                    .await?
            }
            outcome => {
                let why =
                    format!("its feed says that it has changed, and it could not be read again ({outcome})");
                self.doubt(&id, title, &why).await?;
            }
        }
        self.revise(&id, |revised| revised.is_answered = true).await.map(|()| true)
    }

    /// Sends the article back to the summarizer, unless that has been done since `changed_at`.
    async fn summarize_anew(self, id: &ArticleId, changed_at: Timestamp) -> Result<()> {
        let restart = |_: &ArticleRecord, review: &mut Review| -> std::result::Result<Effect, ()> {
            if review.history.iter().any(|past| past.action == Action::Corrected && past.at >= changed_at) {
                return Ok(Effect::Repeated);
            }
            let (standing, reason) = (review.standing.clone(), review.reason.clone());
            review.restart();
            review.new_title = None;
            if matches!(standing, ReviewStanding::Hidden | ReviewStanding::ReplacedBy(_)) {
                (review.standing, review.reason) = (standing, reason);
            }
            Ok(Effect::Changed)
        };
        match self.amend(id, None, (Action::Corrected, None), restart).await? {
            Err(Unamended::HistoryFull) => {
                self.hide(id, "its text has changed, and its history is full").await
            }
            _ => Ok(()),
        }
    }

    async fn hide(self, id: &ArticleId, why: &str) -> Result<()> {
        let hide = |_: &ArticleRecord, review: &mut Review| -> std::result::Result<Effect, ()> {
            if matches!(review.standing, ReviewStanding::Hidden | ReviewStanding::ReplacedBy(_)) {
                return Ok(Effect::Repeated);
            }
            (review.standing, review.reason, review.new_title) =
                (ReviewStanding::Hidden, Some(why.to_owned()), None);
            Ok(Effect::Changed)
        };
        self.amend(id, None, (Action::Hidden, None), hide).await.map(drop)
    }

    /// Removes the article as a takedown does, and leaves what a first fetch with that outcome would have.
    async fn give_up(self, url: &Url, outcome: Outcome) -> Result<()> {
        let id = ArticleId::of(url);
        if let Some(Marker::Kept { .. } | Marker::Withdrawing { .. }) = self.db.get(&id.marker_key()).await? {
            let is_dated = outcome == Outcome::Unavailable;
            self.withdraw(&id, if is_dated { RemovalReason::Expired } else { RemovalReason::TakenDown })
                .await?;
        }
        if outcome != Outcome::TakenDown && !Blocks::new(self.db).is_blocked(url).await? {
            let decline = |marker| match marker {
                Some(Marker::TakenDown { at, reason, .. }) if reason != Some(RemovalReason::Purged) => {
                    Some(Marker::Declined { outcome, at })
                }
                _ => None,
            };
            self.db.update(&id.marker_key(), decline).await?;
        }
        self.db.tidy().await
    }
}
