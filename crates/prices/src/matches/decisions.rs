//! The operator's word on two offers, or on one.

use mannerly_store::StoreError;

use super::pairs::{Pair, PairIds, Verdict};
use super::ranking::Contest;
use super::{Match, MatchState, MatchedOffer, Matches};
use crate::pages::offer_id::OfferId;
use crate::{Catalog, Correction, CorrectionError, InvalidProductQuery, Prices};

/// How many variants an error lists.
const LISTED_VARIANTS: usize = 12;

/// What the operator says of two offers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum MatchDecision {
    /// Joins them, if they are suggested.
    Accept,
    /// Joins them, whatever they are.
    Join,
    /// Ends their match, and has it never suggested again.
    Refuse,
    /// Takes back any of the others.
    Undo,
}

/// How two offers stand after a decision.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct DecidedMatch {
    /// `false` if they stood that way already.
    pub is_changed: bool,
    /// `None` if they are now neither suggested, joined by a match, nor refused.
    pub now: Option<Match>,
    /// Whether a look-up has them as one product. Codes and other matches can make it so after a refusal.
    pub is_one_product: bool,
}

/// How an offer stands after it was split off, or that was undone.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SplitOffer {
    /// `false` if it stood that way already.
    pub is_changed: bool,
    /// How many of its matches were refused.
    pub refused: usize,
    /// The offers of other shops that a look-up now has as the same product.
    pub joined_to: Vec<MatchedOffer>,
}

/// Why a decision was not made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MatchError {
    /// The text is no address, id or GTIN.
    #[error("\"{0}\" names no offer: {1}")]
    Unreadable(String, InvalidProductQuery),
    /// Nothing is kept under that name.
    #[error("no offer has been seen at {0}")]
    NoSuchOffer(String),
    /// The name could mean any of these: a page's variants, or the offers that share a GTIN.
    #[error("{0} has {count} offers; give the id of one: {ids}", count = .1.len(), ids = listed(.1))]
    SeveralOffers(String, Vec<MatchedOffer>),
    /// Both names lead to one offer.
    #[error("those are one and the same offer")]
    SameOffer,
    /// Only a suggestion can be accepted.
    #[error("those two are not suggested; join them if they are one product")]
    NotSuggested,
    /// The policy would join them again at once.
    #[error("the policy's threshold joined those two; refuse the match to part them")]
    JoinedByPolicy,
    /// The offer could not be marked as split.
    #[error(transparent)]
    Correction(CorrectionError),
    /// The store failed. Making the decision again finishes it.
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl From<CorrectionError> for MatchError {
    fn from(error: CorrectionError) -> Self {
        if let CorrectionError::Store(error) = error { Self::Store(error) } else { Self::Correction(error) }
    }
}

fn listed(variants: &[MatchedOffer]) -> String {
    let one = |it: &MatchedOffer| format!("{} ({})", it.id, it.name.as_deref().unwrap_or("no name"));
    let more = (variants.len() > LISTED_VARIANTS).then(|| "…".to_owned());
    variants.iter().take(LISTED_VARIANTS).map(one).chain(more).collect::<Vec<_>>().join(", ")
}

type Result<T> = std::result::Result<T, MatchError>;

impl Matches<'_> {
    /// The order of the two does not matter.
    pub async fn decide(self, a: &OfferId, b: &OfferId, decision: MatchDecision) -> Result<DecidedMatch> {
        let (one, other) = (self.known_offer(a).await?, self.known_offer(b).await?);
        let (asked, elsewhere) = (PairIds::new(a, b), self.pairs_of_copies(a, b).await?);
        let mut is_changed = self.record(Pair::new(one, other), decision).await?;
        // The two may have been decided or suggested at addresses that they have left.
        for pair in elsewhere.into_iter().filter(|pair| pair.ids() != asked) {
            let decision = if decision == MatchDecision::Accept { MatchDecision::Join } else { decision };
            is_changed |= self.record(pair, decision).await?;
        }
        let now = self.pair(&PairIds::new(a, b)).await?.and_then(Match::of);
        let is_one_product = self.product_of(a).await?.iter().any(|it| it.id == *b);
        Ok(DecidedMatch { is_changed, now, is_one_product })
    }

    /// What is known of any copy of `a` with any copy of `b`, if those are in two shops.
    pub(super) async fn pairs_of_copies(
        self,
        a: &OfferId,
        b: &OfferId,
    ) -> std::result::Result<Vec<Pair>, StoreError> {
        let catalog = Catalog::new(self.db);
        let (ours, theirs) = (catalog.ids_of_copies(a).await?, catalog.ids_of_copies(b).await?);
        let mut pairs = Vec::new();
        for own in ours.iter().filter(|_| a.site() != b.site()) {
            pairs.extend(
                self.pairs_of(own).await?.into_iter().filter(|it| theirs.contains(it.ids().other_than(own))),
            );
        }
        Ok(pairs)
    }

    /// Says whether anything changed. `blank` is stored if nothing is known of its offers yet.
    pub(super) async fn record(self, blank: Pair, decision: MatchDecision) -> Result<bool> {
        let ids = blank.ids();
        let old = self.pair(&ids).await?;
        let verdict = match decision {
            _ if ids.0 == ids.1 => return Err(MatchError::SameOffer),
            MatchDecision::Accept
                if old.as_ref().is_none_or(|it| it.confidence.is_none() && it.verdict.is_none()) =>
            {
                return Err(MatchError::NotSuggested);
            }
            MatchDecision::Undo if old.is_some_and(|it| it.verdict == Some(Verdict::ByPolicy)) => {
                return Err(MatchError::JoinedByPolicy);
            }
            MatchDecision::Accept | MatchDecision::Join => Some(Verdict::Accepted),
            MatchDecision::Refuse => Some(Verdict::Refused),
            MatchDecision::Undo => None,
        };
        let change = |old: Option<Pair>| Some(Pair { verdict, ..old.or(verdict.map(|_| blank.clone()))? });
        let is_changed = self.change_pair(&ids, change).await?;
        self.settle(&Contest::both(&ids).into()).await?;
        if verdict.is_none() {
            self.drop_if_empty(&ids).await?;
        }
        Ok(is_changed)
    }

    /// Makes the offer a product of its own: its codes join it no longer, and its matches are refused.
    pub async fn split(self, offer: &OfferId) -> Result<SplitOffer> {
        let found = Prices::new(self.db).offer_by_id(offer).await?;
        let found = found.ok_or_else(|| MatchError::NoSuchOffer(offer.to_string()))?;
        let copies = Catalog::new(self.db).copies(found).await?;
        let is_marked = Prices::new(self.db).correct(offer, Correction::Split).await?;
        let mut refused = 0;
        // A match may be with its copy in another language, or at the address that it has moved from.
        for copy in &copies {
            for pair in self.pairs_of(&copy.id).await? {
                if pair.state() == Some(MatchState::Joined) {
                    refused += usize::from(self.record(pair, MatchDecision::Refuse).await?);
                }
            }
        }
        Ok(SplitOffer {
            is_changed: is_marked || refused > 0,
            refused,
            joined_to: self.in_other_shops(offer).await?,
        })
    }

    /// Lets its codes join it again. The matches that were refused stay so until each is undone.
    pub async fn rejoin(self, offer: &OfferId) -> Result<SplitOffer> {
        self.known_offer(offer).await?;
        let is_changed = Prices::new(self.db).correct(offer, Correction::Rejoin).await?;
        Ok(SplitOffer { is_changed, refused: 0, joined_to: self.in_other_shops(offer).await? })
    }

    async fn in_other_shops(self, offer: &OfferId) -> Result<Vec<MatchedOffer>> {
        let product = self.product_of(offer).await?;
        Ok(product.iter().filter(|it| it.id.site() != offer.site()).map(MatchedOffer::of).collect())
    }
}
