//! A shop seldom sells one product twice. So the pairs that an offer has with one shop are rivals: a clearly
//! better one outranks the rest, and close ones share the confidence.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use futures_util::{StreamExt, TryStreamExt, stream};
use mannerly_store::{READS_AT_ONCE, Result};

use super::comparison::Likeness;
use super::offers::{PageName, codes_of};
use super::pairs::{Doubt, Pair, PairIds, Verdict};
use super::{Confidence, Matches};
use crate::catalog::identity::Code;
use crate::pages::offer_id::OfferId;

/// The pairs of one contest that are read.
const MAX_RIVALS: usize = 32;

/// A rival that scores this much more outranks a pair.
const MARGIN: f64 = 0.3;

/// From this score on a pair is suggested whatever its rivals, since some shops do list a product twice.
const STRONG: f64 = 1.7;

/// What an offer that a code or the operator has joined counts for, as a rival.
const JOINED: f64 = 4.0;

/// In percent. A suggestion is never certain, and one that contradicts is below any policy's threshold.
const MOST: f64 = 99.0;
const MOST_IF_CONTRADICTING: f64 = 49.0;

/// One offer, and a shop in which it may have a match.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Contest(OfferId, String);

impl Contest {
    pub(super) fn new(offer: &OfferId, shop: &str) -> Self {
        Self(offer.clone(), shop.to_owned())
    }

    pub(super) fn both(ids: &PairIds) -> [Self; 2] {
        [Self::new(&ids.0, ids.1.site()), Self::new(&ids.1, ids.0.site())]
    }
}

/// An offer that is still on its page.
struct Standing {
    codes: Vec<Code>,
    is_gone: bool,
}

/// Some contests, as they were read.
#[derive(Default)]
struct Field {
    pairs: BTreeMap<Contest, Vec<Pair>>,
    offers: HashMap<OfferId, Standing>,
}

impl Field {
    fn rivals<'a>(&'a self, ids: &'a PairIds) -> impl Iterator<Item = &'a Pair> {
        let is_for_sale = |id| self.offers.get(id).is_some_and(|offer| !offer.is_gone);
        let in_contest = move |contest: Contest| {
            let pairs = self.pairs.get(&contest).into_iter().flatten();
            pairs.filter(move |pair| {
                let theirs = if pair.a.id == contest.0 { &pair.b.id } else { &pair.a.id };
                pair.ids() != *ids && pair.verdict != Some(Verdict::Refused) && is_for_sale(theirs)
            })
        };
        Contest::both(ids).into_iter().flat_map(in_contest)
    }

    /// Its probability, and whether it has rivals. `None` if it is outranked.
    fn judge(&self, pair: &Pair, has_coded_rival: bool) -> Option<(f64, bool)> {
        let (ids, score) = (pair.ids(), pair.likeness.as_ref()?.score());
        let of_rival = |rival: &Pair| match rival.verdict {
            Some(Verdict::Accepted) => Some(JOINED.max(score + 1.0)),
            _ => rival.likeness.as_ref().map(Likeness::score),
        };
        let coded = has_coded_rival.then_some(JOINED.max(score + 1.0));
        let rivals: Vec<f64> = self.rivals(&ids).filter_map(of_rival).chain(coded).collect();
        let is_outranked = score < STRONG && rivals.iter().any(|theirs| *theirs > score + MARGIN);
        let against: f64 = rivals.into_iter().map(f64::exp).sum();
        (!is_outranked).then(|| (score.exp() / (1.0 + score.exp() + against), against > 0.2 * score.exp()))
    }
}

impl Matches<'_> {
    /// Decides which pairs of these contests are suggested.
    pub(super) async fn settle(self, contests: &BTreeSet<Contest>) -> Result<()> {
        // Once more after a write, which may have rested on what another process has changed since.
        while self.settle_once(contests).await? {}
        Ok(())
    }

    async fn settle_once(self, contests: &BTreeSet<Contest>) -> Result<bool> {
        let mut field = Field::default();
        self.read_contests(contests.clone(), &mut field).await?;
        let pairs: BTreeMap<PairIds, Pair> =
            field.pairs.values().flatten().map(|it| (it.ids(), it.clone())).collect();
        self.read_contests(pairs.keys().flat_map(Contest::both).collect(), &mut field).await?;
        self.read_standings(&mut field).await?;
        let field = &field;
        let settle = |pair: Pair| async move { self.settle_pair(pair, field).await };
        let settled = stream::iter(pairs.into_values()).map(settle).buffer_unordered(READS_AT_ONCE);
        settled.try_fold(false, |any, wrote| std::future::ready(Ok(any || wrote))).await
    }

    async fn settle_pair(self, pair: Pair, field: &Field) -> Result<bool> {
        let judged = match (field.offers.get(&pair.a.id), field.offers.get(&pair.b.id)) {
            (Some(a), Some(b)) if field.judge(&pair, false).is_some() => {
                let has_coded_rival = self.codes_lead_elsewhere(&a.codes, &PageName::of(&pair.b.id)).await?
                    || self.codes_lead_elsewhere(&b.codes, &PageName::of(&pair.a.id)).await?;
                field.judge(&pair, has_coded_rival)
            }
            _ => None,
        };
        let settled = |pair: Pair| {
            let contradicts = pair.doubt == Some(Doubt::Contradiction);
            let most = if contradicts { MOST_IF_CONTRADICTING } else { MOST };
            let rival = judged.is_some_and(|(_, has_rivals)| has_rivals).then_some(Doubt::Rival);
            Pair {
                confidence: judged
                    .map(|(share, _)| Confidence::from_percent((100.0 * share).min(most) as u8)),
                doubt: if contradicts { pair.doubt } else { rival },
                verdict: pair.verdict.filter(|verdict| *verdict != Verdict::ByPolicy || judged.is_some()),
                ..pair
            }
        };
        Ok(settled(pair.clone()) != pair && self.change_pair(&pair.ids(), |old| old.map(settled)).await?)
    }

    async fn read_contests(self, mut contests: BTreeSet<Contest>, field: &mut Field) -> Result<()> {
        contests.retain(|contest| !field.pairs.contains_key(contest));
        let read = |contest: Contest| async move {
            let pairs = self.pairs_in_shop(&contest.0, &contest.1, MAX_RIVALS).await?;
            Result::Ok((contest, pairs))
        };
        let read: Vec<_> = stream::iter(contests).map(read).buffered(READS_AT_ONCE).try_collect().await?;
        field.pairs.extend(read);
        Ok(())
    }

    async fn read_standings(self, field: &mut Field) -> Result<()> {
        let offers = field.pairs.values().flatten().flat_map(|pair| [&pair.a.id, &pair.b.id]);
        let pages: BTreeSet<PageName> = offers.map(PageName::of).collect();
        let read = |name: PageName| async move {
            let Some(page) = self.page(&name).await? else { return Result::Ok(Vec::new()) };
            let standing = |offer| Standing { codes: codes_of(offer, &page), is_gone: page.gone.is_some() };
            Ok(page.prices.iter().map(|it| (page.offer_id(it), standing(&it.offer))).collect())
        };
        field.offers.extend(stream::iter(pages).map(read).buffered(READS_AT_ONCE).try_concat().await?);
        Ok(())
    }
}
