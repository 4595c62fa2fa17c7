//! Comparing one page's offers with those of its neighbours, and storing the pairs that are alike.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use futures_util::{StreamExt, TryStreamExt, stream};
use mannerly_store::{READS_AT_ONCE, Result};

use super::comparison::compare;
use super::description::Description;
use super::neighbours::Path;
use super::offers::{PageName, codes_of};
use super::pairs::{Pair, PairIds, Verdict};
use super::ranking::Contest;
use super::{MatchedOffer, Matches};
use crate::catalog::identity::Code;
use crate::pages::page::{PriceInterval, ProductPage};

/// No further neighbour is read once a page with many variants has had this many comparisons.
const MAX_COMPARISONS: usize = 10_000;

/// Enough to see that an offer's best match in a shop has rivals.
const PAIRS_IN_A_SHOP: usize = 3;

const MAX_NEW_PAIRS: usize = 300;

/// A page's item can be large.
const PAGES_AT_ONCE: usize = 4;

struct Candidate {
    offer: MatchedOffer,
    description: Description,
    codes: Vec<Code>,
}

fn candidates(page: &ProductPage) -> Vec<Candidate> {
    let candidate = |interval: &PriceInterval| {
        Some(Candidate {
            description: Description::of(&interval.offer)?,
            offer: MatchedOffer::new(page.offer_id(interval), &page.visit.url, &interval.offer),
            codes: codes_of(&interval.offer, page),
        })
    };
    page.prices.iter().filter_map(candidate).collect()
}

/// What is left to do once a page's pairs are stored.
#[derive(Default)]
pub(super) struct Aftermath {
    pub(super) contests: BTreeSet<Contest>,
    /// They go last, since after a crash only they lead to their contests.
    pub(super) no_longer_alike: Vec<PairIds>,
}

impl Matches<'_> {
    /// Doing it twice changes nothing.
    pub(super) async fn compare_page(self, name: &PageName, page: &ProductPage) -> Result<Aftermath> {
        let own = candidates(page);
        let paths = Path::all_of(own.iter().map(|it| &it.description));
        // Before the search, so that of two pages that come at once, one finds the other.
        self.file(name, &paths).await?;
        let known: BTreeSet<PairIds> = self.pairs_on(name).await?.iter().map(Pair::ids).collect();
        let sides = known.iter().flat_map(|ids| [&ids.0, &ids.1]).map(PageName::of);
        let partners: BTreeSet<PageName> = sides.filter(|other| other.site != name.site).collect();
        let mut neighbours = self.neighbours(name, &paths).await?;
        neighbours.retain(|other| !partners.contains(other));

        let mut after = Aftermath::default();
        let (mut alike, mut comparisons) = (Vec::new(), 0);
        let others = stream::iter(partners.iter().chain(&neighbours).cloned().collect::<Vec<_>>());
        let mut others =
            others.map(|other| async move { self.page(&other).await }).buffered(PAGES_AT_ONCE).boxed();
        while let Some(other) = others.try_next().await? {
            let Some(other) = other else { continue };
            if comparisons >= MAX_COMPARISONS && !partners.contains(&PageName::at(&other.visit.url)) {
                break;
            }
            for theirs in candidates(&other) {
                comparisons += own.len();
                for ours in &own {
                    if ours.codes.iter().any(|code| theirs.codes.contains(code)) {
                        after.contests.insert(Contest::new(&theirs.offer.id, &name.site));
                    } else if let Some(likeness) = compare(&ours.description, &theirs.description) {
                        let pair = Pair::new(ours.offer.clone(), theirs.offer.clone());
                        alike.push((
                            Contest::new(&ours.offer.id, theirs.offer.id.site()),
                            Pair { likeness: Some(likeness), ..pair },
                        ));
                    }
                }
            }
        }

        let mut kept = worth_keeping(alike, &known);
        for (ids, pair) in kept.iter_mut().filter(|(ids, _)| !known.contains(ids)) {
            pair.verdict = self.verdict_elsewhere(ids).await?;
        }
        after.no_longer_alike = known.iter().filter(|ids| !kept.contains_key(ids)).cloned().collect();
        let all: BTreeSet<PairIds> = known.into_iter().chain(kept.keys().cloned()).collect();
        after.contests.extend(all.iter().flat_map(Contest::both));
        let kept = &kept;
        let store = |ids: PairIds| async move { self.store_likeness(&ids, kept.get(&ids)).await };
        stream::iter(all).map(Ok).try_for_each_concurrent(READS_AT_ONCE, store).await?;
        Ok(after)
    }

    /// What the operator said of the two when one of them was at another address.
    async fn verdict_elsewhere(self, ids: &PairIds) -> Result<Option<Verdict>> {
        let by_operator = |pair: &Pair| pair.verdict.filter(|verdict| *verdict != Verdict::ByPolicy);
        // Most offers have no verdict at all, which is cheaper to find out than their copies.
        let ours = self.pairs_in_shop(&ids.0, ids.1.site(), MAX_NEW_PAIRS).await?;
        let theirs = self.pairs_in_shop(&ids.1, ids.0.site(), MAX_NEW_PAIRS).await?;
        if ours.iter().chain(&theirs).all(|pair| by_operator(pair).is_none()) {
            return Ok(None);
        }
        Ok(self.pairs_of_copies(&ids.0, &ids.1).await?.iter().find_map(by_operator))
    }

    async fn store_likeness(self, ids: &PairIds, found: Option<&Pair>) -> Result<()> {
        let change = |old: Option<Pair>| match (old, found.cloned()) {
            (Some(old), Some(Pair { a, b, likeness, .. })) => {
                let doubt = old.doubt.filter(|_| old.likeness == likeness);
                Some(Pair { a, b, likeness, doubt, ..old })
            }
            (Some(old), None) => Some(Pair { likeness: None, ..old }),
            (None, found) => found,
        };
        self.change_pair(ids, change).await.map(drop)
    }
}

/// The pairs that are known, and the best few of the new.
fn worth_keeping(mut alike: Vec<(Contest, Pair)>, known: &BTreeSet<PairIds>) -> BTreeMap<PairIds, Pair> {
    let score = |pair: &Pair| pair.likeness.as_ref().map_or(0.0, |it| it.score());
    alike.sort_by(|(_, one), (_, other)| score(other).total_cmp(&score(one)));
    let (mut kept, mut counts) = (BTreeMap::new(), HashMap::<Contest, usize>::new());
    for (contest, pair) in alike {
        let count = counts.entry(contest).or_default();
        *count += 1;
        if known.contains(&pair.ids()) || *count <= PAIRS_IN_A_SHOP && kept.len() < MAX_NEW_PAIRS {
            kept.insert(pair.ids(), pair);
        }
    }
    kept
}
