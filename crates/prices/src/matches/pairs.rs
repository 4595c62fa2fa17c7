//! What is known of two offers. One item decides, under the offer with the lower id. The other offer has a
//! pointer to it, which is written first and deleted last.

pub(crate) mod restoring;

use futures_util::{StreamExt, TryStreamExt};
use mannerly_store::{
    Condition, Fingerprint, IndexKey, Item, Key, PAGE, READS_AT_ONCE, Record, Result, Written,
};
use serde::{Deserialize, Serialize};

use super::comparison::Likeness;
use super::offers::PageName;
use super::{Confidence, MatchState, MatchedOffer, Matches, keys};
use crate::pages::offer_id::OfferId;

/// What the index's sort key starts with for a match that the policy made, which thus comes last.
pub(super) const BY_POLICY: &str = "policy ";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Verdict {
    Accepted,
    /// Accepted for as long as its confidence meets the policy's threshold.
    ByPolicy,
    Refused,
}

/// Why a suggestion is less sure than its likeness says.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Doubt {
    Rival,
    Contradiction,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pair {
    pub(super) a: MatchedOffer,
    pub(super) b: MatchedOffer,
    pub(super) likeness: Option<Likeness>,
    /// Set while it is, or but for its verdict would be, suggested.
    pub(super) confidence: Option<Confidence>,
    pub(super) doubt: Option<Doubt>,
    pub(super) verdict: Option<Verdict>,
}

impl Pair {
    pub(super) fn new(one: MatchedOffer, other: MatchedOffer) -> Self {
        let (a, b) = if one.id <= other.id { (one, other) } else { (other, one) };
        Self { a, b, likeness: None, confidence: None, doubt: None, verdict: None }
    }

    pub(super) fn ids(&self) -> PairIds {
        PairIds(self.a.id.clone(), self.b.id.clone())
    }

    pub(super) fn state(&self) -> Option<MatchState> {
        match self.verdict {
            Some(Verdict::Accepted | Verdict::ByPolicy) => Some(MatchState::Joined),
            Some(Verdict::Refused) => Some(MatchState::Refused),
            None => self.confidence.map(|_| MatchState::Suggested),
        }
    }

    pub(super) fn shown_confidence(&self) -> Confidence {
        match self.verdict {
            Some(Verdict::Accepted) => Confidence::CERTAIN,
            _ => self.confidence.unwrap_or_default(),
        }
    }
}

/// The surest sorts first.
pub(super) fn rank(confidence: Confidence) -> String {
    format!("{:03}", 100 - confidence.percent())
}

/// The lower comes first.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PairIds(pub(super) OfferId, pub(super) OfferId);

impl PairIds {
    pub(super) fn new(one: &OfferId, other: &OfferId) -> Self {
        Self(one.min(other).clone(), one.max(other).clone())
    }

    pub(super) fn in_key(key: &Key) -> Option<Self> {
        let (own, other) = key.sort.split_once(' ')?;
        Some(Self::new(&own.parse().ok()?, &other.parse().ok()?))
    }

    pub(super) fn other_than(&self, offer: &OfferId) -> &OfferId {
        if self.0 == *offer { &self.1 } else { &self.0 }
    }

    fn key(&self) -> Key {
        keys::pairs(self.0.site()).key(format!("{} {}", self.0, self.1))
    }

    fn pointer_key(&self) -> Key {
        keys::pairs(self.1.site()).key(format!("{} {}", self.1, self.0))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Entry {
    Pair(Box<Pair>),
    /// A look-up follows it only if the pair has been joined at some time.
    Pointer {
        may_be_joined: bool,
    },
}

impl Entry {
    fn into_pair(self) -> Option<Pair> {
        if let Self::Pair(pair) = self { Some(*pair) } else { None }
    }
}

impl Record for Entry {
    fn index_key(&self) -> Option<IndexKey> {
        let Self::Pair(pair) = self else { return None };
        let lead = if pair.verdict == Some(Verdict::ByPolicy) { BY_POLICY } else { "" };
        let own = Fingerprint::of(&pair.ids().key().sort);
        Some(
            keys::by_state(pair.state()?).index_key(format!("{lead}{} {own}", rank(pair.shown_confidence()))),
        )
    }
}

impl Matches<'_> {
    /// The offers that are joined to this one directly.
    pub(crate) async fn joined_to(self, offer: &OfferId) -> Result<Vec<OfferId>> {
        let is_wanted = |entry: &Entry| !matches!(entry, Entry::Pointer { may_be_joined: false });
        let pairs = self.pairs_where(offer.site(), &format!("{offer} "), usize::MAX, is_wanted).await?;
        let joined = pairs.iter().filter(|pair| pair.state() == Some(MatchState::Joined));
        Ok(joined.map(|pair| pair.ids().other_than(offer).clone()).collect())
    }

    pub(super) async fn pair(self, ids: &PairIds) -> Result<Option<Pair>> {
        Ok(self.db.get(&ids.key()).await?.and_then(Entry::into_pair))
    }

    pub(super) async fn pairs_of(self, offer: &OfferId) -> Result<Vec<Pair>> {
        self.pairs_where(offer.site(), &format!("{offer} "), usize::MAX, |_| true).await
    }

    pub(super) async fn pairs_on(self, page: &PageName) -> Result<Vec<Pair>> {
        self.pairs_where(&page.site, &page.id_prefix(), usize::MAX, |_| true).await
    }

    /// The first `most` of an offer's pairs with the offers of one shop.
    pub(super) async fn pairs_in_shop(self, offer: &OfferId, shop: &str, most: usize) -> Result<Vec<Pair>> {
        self.pairs_where(offer.site(), &format!("{offer} {shop}~"), most, |_| true).await
    }

    async fn pairs_where(
        self,
        site: &str,
        prefix: &str,
        most: usize,
        is_wanted: fn(&Entry) -> bool,
    ) -> Result<Vec<Pair>> {
        let follow = |item: Item| async move {
            match (self.db.decode(&item)?.filter(is_wanted), PairIds::in_key(&item.key)) {
                (Some(Entry::Pointer { .. }), Some(ids)) => self.pair(&ids).await,
                (entry, _) => Ok(entry.and_then(Entry::into_pair)),
            }
        };
        let items = self.db.all_items(keys::pairs(site).range(prefix, most.min(PAGE))).take(most);
        let pairs: Vec<_> = items.map_ok(follow).try_buffered(READS_AT_ONCE).try_collect().await?;
        Ok(pairs.into_iter().flatten().collect())
    }

    /// Stores what `change` makes of the pair, and says whether that differs. `change` runs again whenever
    /// someone else wrote first.
    pub(super) async fn change_pair(
        self,
        ids: &PairIds,
        change: impl Fn(Option<Pair>) -> Option<Pair> + Send,
    ) -> Result<bool> {
        loop {
            let (old, unchanged) = self.db.load(&ids.key()).await?;
            let old = old.and_then(Entry::into_pair);
            let Some(new) = change(old.clone()).filter(|new| Some(new) != old.as_ref()) else {
                return Ok(false);
            };
            let is_joined = new.state() == Some(MatchState::Joined);
            if old.is_none() || is_joined {
                let point = |old: Option<Entry>| {
                    let was_joined = matches!(old, Some(Entry::Pointer { may_be_joined: true }));
                    Some(Entry::Pointer { may_be_joined: is_joined || was_joined })
                };
                self.db.update(&ids.pointer_key(), point).await?;
            }
            if self.db.put_if(ids.key(), &Entry::Pair(Box::new(new)), unchanged).await?.is_none() {
                continue;
            }
            // A purge or takedown may have come and gone before there was a pair to find.
            if old.is_none() && self.has_lost_a_page(ids).await? {
                self.delete_pair(ids, |_| true).await?;
            }
            return Ok(true);
        }
    }

    pub(super) async fn has_lost_a_page(self, ids: &PairIds) -> Result<bool> {
        Ok(self.is_removed(&PageName::of(&ids.0)).await? || self.is_removed(&PageName::of(&ids.1)).await?)
    }

    /// Deletes it if nothing but its offers is known of it.
    pub(super) async fn drop_if_empty(self, ids: &PairIds) -> Result<()> {
        self.delete_pair(ids, |pair| pair.likeness.is_none() && pair.verdict.is_none()).await
    }

    pub(super) async fn delete_pair(self, ids: &PairIds, is_due: fn(&Pair) -> bool) -> Result<()> {
        loop {
            let (_, same_pointer) = self.db.load::<Entry>(&ids.pointer_key()).await?;
            let (pair, unchanged) = self.db.load(&ids.key()).await?;
            if let Some(pair) = pair.and_then(Entry::into_pair) {
                if !is_due(&pair) {
                    return Ok(());
                } else if self.db.delete_if(&ids.key(), unchanged).await? == Written::Conflict {
                    continue;
                }
            }
            if same_pointer != Condition::Absent {
                self.db.delete_if(&ids.pointer_key(), same_pointer).await?;
            }
            return Ok(());
        }
    }
}
