//! Matches as the operator sees them.

use std::fmt;

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use mannerly_engine::VisitedSites;
use mannerly_store::{READS_AT_ONCE, Range, Result};
use serde::{Deserialize, Serialize};

use super::pairs::{Doubt, Pair, PairIds, Verdict, rank};
use super::{Confidence, MatchedOffer, Matches, keys};
use crate::catalog::identity::Code;
use crate::pages::offer_id::OfferId;
use crate::pages::page::ProductPage;
use crate::pages::page_offer::PageOffer;

/// Where two offers stand.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MatchState {
    /// They seem to be one product, and nothing has been decided.
    Suggested,
    /// They are one product.
    Joined,
    /// The operator says that they are not.
    Refused,
}

// Also a part of stored keys.
impl fmt::Display for MatchState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Suggested => "suggested",
            Self::Joined => "joined",
            Self::Refused => "refused",
        })
    }
}

/// Two offers that are, or may be, one product.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Match {
    /// The offer with the lower id.
    pub a: MatchedOffer,
    /// The other.
    pub b: MatchedOffer,
    /// Where they stand.
    pub state: MatchState,
    /// Certain, if a code or the operator joined them.
    pub confidence: Confidence,
    /// For a person. It may quote the shops' words.
    pub reason: String,
}

/// One page of a list of matches.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct MatchPage {
    /// The surest first. Among the joined, the operator's come before the policy's.
    pub matches: Vec<Match>,
    /// Set if there may be more. It is printable ASCII.
    pub next: Option<String>,
}

impl Match {
    pub(super) fn of(pair: Pair) -> Option<Self> {
        let verdict = pair.verdict.map(|verdict| match verdict {
            Verdict::Accepted if pair.likeness.is_none() => "joined by the operator",
            Verdict::Accepted => "accepted by the operator",
            Verdict::ByPolicy => "accepted by the policy's threshold",
            Verdict::Refused => "refused by the operator",
        });
        let doubt = pair.doubt.filter(|_| pair.verdict.is_none()).map(|doubt| match doubt {
            Doubt::Rival => "another offer in one of the shops fits too",
            Doubt::Contradiction => "it would join offers that differ, or whose match was refused",
        });
        let likeness = pair.likeness.as_ref().map(|it| it.reason.as_str());
        let reason = [verdict, likeness, doubt].into_iter().flatten().collect::<Vec<_>>().join("; ");
        Some(Self { state: pair.state()?, confidence: pair.shown_confidence(), reason, a: pair.a, b: pair.b })
    }

    fn by_codes(a: &PageOffer, b: &PageOffer) -> Self {
        let part = Code::part_of(&a.offer);
        let reason = match () {
            () if a.offer.gtin.is_some() && a.offer.gtin == b.offer.gtin => "same GTIN",
            () if part.is_some() && part == Code::part_of(&b.offer) => "same brand and MPN",
            () => "joined through other offers",
        };
        let (a, b, state) = (MatchedOffer::of(a), MatchedOffer::of(b), MatchState::Joined);
        Self { a, b, state, confidence: Confidence::CERTAIN, reason: reason.to_owned() }
    }
}

/// The part of the index that has the suggestions, or the refusals, that are at least this sure.
pub(super) fn at_least(state: MatchState, least: Confidence, limit: usize) -> Range {
    keys::by_state(state).range("", limit).through(&rank(least))
}

impl<'a> Matches<'a> {
    /// Up to `limit` matches. `after` is the `next` of the page before. Offers that only their codes join are
    /// not listed. On DynamoDB a change shows a moment late.
    pub async fn list(
        self,
        state: MatchState,
        least: Confidence,
        after: Option<&str>,
        limit: usize,
    ) -> Result<MatchPage> {
        let range = match state {
            MatchState::Joined => keys::by_state(state).range("", limit.max(1)),
            _ => at_least(state, least, limit.max(1)),
        };
        let (pairs, next) = self.indexed(range, after).await?;
        let matches = pairs.into_iter().filter_map(Match::of);
        Ok(MatchPage {
            matches: matches.filter(|it| it.state == state && it.confidence >= least).collect(),
            next,
        })
    }

    /// One offer's matches in every state, those by codes included, the surest first.
    pub async fn of_offer(self, offer: &OfferId) -> Result<Vec<Match>> {
        let product = self.product_of(offer).await?;
        let mut matches: Vec<Match> = self.pairs_of(offer).await?.into_iter().filter_map(Match::of).collect();
        if let Some(own) = product.iter().find(|it| it.id == *offer) {
            for other in product.iter().filter(|it| it.id.site() != offer.site()) {
                let is_with_it = |it: &Match| [&it.a.id, &it.b.id].contains(&&other.id);
                matches.retain(|it| !is_with_it(it) || it.state != MatchState::Suggested);
                if !matches.iter().any(is_with_it) {
                    matches.push(if own.id < other.id {
                        Match::by_codes(own, other)
                    } else {
                        Match::by_codes(other, own)
                    });
                }
            }
        }
        matches.sort_by_key(|it| std::cmp::Reverse(it.confidence));
        Ok(matches)
    }

    /// Every pair of offers in different shops that is joined, by whatever means, or suggested.
    pub fn all(self) -> impl Stream<Item = Result<Match>> + Send + Unpin + 'a {
        let ids = |page: ProductPage| page.prices.iter().map(|it| Ok(page.offer_id(it))).collect::<Vec<_>>();
        let matches = move |offer: OfferId| async move {
            let mut matches = self.of_offer(&offer).await?;
            matches.retain(|it| {
                it.a.id == offer && it.b.id.site() != offer.site() && it.state != MatchState::Refused
            });
            Ok(stream::iter(matches.into_iter().map(Ok)))
        };
        VisitedSites::new(self.db)
            .records::<ProductPage>(|site| crate::keys::pages(site.as_str()))
            .map_ok(move |page| stream::iter(ids(page)))
            .try_flatten()
            .map_ok(matches)
            .try_buffered(READS_AT_ONCE)
            .try_flatten()
            .boxed()
    }

    /// One page of the index, as its pairs are now, and where the next page starts.
    pub(super) async fn indexed(
        self,
        range: Range,
        after: Option<&str>,
    ) -> Result<(Vec<Pair>, Option<String>)> {
        let range = match after {
            Some(after) if after >= range.last.as_str() => return Ok((Vec::new(), None)),
            Some(after) if after >= range.first.as_str() => range.after(after),
            _ => range,
        };
        let entries = self.db.index_entries(&range).await?;
        let next = entries.last().filter(|_| entries.len() == range.limit).map(|(sort, _)| sort.clone());
        let ids: Vec<PairIds> = entries.iter().filter_map(|(_, key)| PairIds::in_key(key)).collect();
        let read = |ids: PairIds| async move { self.pair(&ids).await };
        let pairs: Vec<_> = stream::iter(ids).map(read).buffered(READS_AT_ONCE).try_collect().await?;
        Ok((pairs.into_iter().flatten().collect(), next))
    }
}
