//! Accepting by confidence: once, at the operator's word, or all the time, by the policy. Nobody looks at each
//! pair, and matches chain, so each is first checked against all that it would join.

use mannerly_store::{Range, Result};

use super::backlog::Shift;
use super::comparison::are_other_variants;
use super::description::Description;
use super::listing::at_least;
use super::pairs::{BY_POLICY, Doubt, Pair, PairIds, Verdict, rank};
use super::ranking::Contest;
use super::{Confidence, MatchState, Matches, keys};
use crate::pages::page_offer::PageOffer;

/// The suggestions that one call deals with.
const STEP: usize = 50;

/// What one call of [`Matches::accept_all`] did.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct AcceptedMatches {
    /// How many were joined.
    pub accepted: usize,
    /// How many were left, since they would have joined offers that differ or whose match was refused.
    pub held_back: usize,
    /// Set if there may be more. Call again with it.
    pub next: Option<String>,
}

impl Matches<'_> {
    /// Accepts up to 50 of the suggestions that are at least this sure, the surest first.
    pub async fn accept_all(self, least: Confidence, after: Option<&str>) -> Result<AcceptedMatches> {
        let mut done = AcceptedMatches::default();
        let (pairs, next) = self.indexed(at_least(MatchState::Suggested, least, STEP), after).await?;
        for pair in pairs {
            match self.accept_unseen(&pair.ids(), least, Verdict::Accepted).await? {
                Some(true) => done.accepted += 1,
                Some(false) => done.held_back += 1,
                None => {}
            }
        }
        Ok(AcceptedMatches { next, ..done })
    }

    /// Parts what the policy joined and would not join now, and joins what it would. Says whether that was all.
    pub(super) async fn apply_threshold(
        self,
        threshold: Option<Confidence>,
        shift: &Shift<'_>,
    ) -> Result<bool> {
        let by_policy = keys::by_state(MatchState::Joined).range(BY_POLICY, STEP);
        let too_unsure = match threshold {
            Some(least) => by_policy.after(&format!("{BY_POLICY}{} ~", rank(least))),
            None => by_policy,
        };
        let sure_enough = threshold.map(|least| at_least(MatchState::Suggested, least, STEP));
        let ranges: Vec<Range> = [too_unsure].into_iter().chain(sure_enough).collect();
        for range in ranges {
            let mut after = None;
            loop {
                let (pairs, next) = self.indexed(range.clone(), after.as_deref()).await?;
                for pair in pairs {
                    if shift.is_over() {
                        return Ok(false);
                    }
                    self.follow_policy(&pair, threshold).await?;
                }
                after = next;
                if after.is_none() {
                    break;
                }
            }
        }
        Ok(true)
    }

    async fn follow_policy(self, pair: &Pair, threshold: Option<Confidence>) -> Result<()> {
        if let (None, Some(least)) = (pair.verdict, threshold) {
            return self.accept_unseen(&pair.ids(), least, Verdict::ByPolicy).await.map(drop);
        }
        let is_due = |it: &Pair| {
            it.verdict == Some(Verdict::ByPolicy) && threshold.is_none_or(|least| it.confidence < Some(least))
        };
        let part = |old: Option<Pair>| Some(Pair { verdict: None, ..old.filter(is_due)? });
        self.change_pair(&pair.ids(), part).await.map(drop)
    }

    /// Says whether it was joined or held back. `None` if it is no longer such a suggestion.
    async fn accept_unseen(self, ids: &PairIds, least: Confidence, verdict: Verdict) -> Result<Option<bool>> {
        let is_due = |pair: &Pair| pair.verdict.is_none() && pair.confidence >= Some(least);
        if !self.pair(ids).await?.is_some_and(|pair| is_due(&pair)) {
            return Ok(None);
        }
        let contradicts = self.would_contradict(ids).await?;
        let change = |old: Option<Pair>| {
            let old = old.filter(is_due)?;
            Some(if contradicts {
                Pair { doubt: Some(Doubt::Contradiction), ..old }
            } else {
                Pair { verdict: Some(verdict), ..old }
            })
        };
        let is_changed = self.change_pair(ids, change).await?;
        self.settle(&Contest::both(ids).into()).await?;
        Ok((is_changed || contradicts).then_some(!contradicts))
    }

    async fn would_contradict(self, ids: &PairIds) -> Result<bool> {
        let ours = self.product_of(&ids.0).await?;
        if ours.iter().any(|it| it.id == ids.1) {
            return Ok(false);
        }
        let theirs = self.product_of(&ids.1).await?;
        let describe = |offers: &[PageOffer]| -> Vec<Description> {
            let bare = |it: &PageOffer| Description::of_gtin(it.offer.gtin);
            offers.iter().map(|it| Description::of(&it.offer).unwrap_or_else(|| bare(it))).collect()
        };
        let others = describe(&theirs);
        if describe(&ours).iter().any(|one| others.iter().any(|other| are_other_variants(one, other))) {
            return Ok(true);
        }
        for offer in &ours {
            let refused =
                self.pairs_of(&offer.id).await?.into_iter().filter(|it| it.verdict == Some(Verdict::Refused));
            if refused
                .map(|pair| pair.ids())
                .any(|ids| theirs.iter().any(|it| it.id == *ids.other_than(&offer.id)))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
