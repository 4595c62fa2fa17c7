//! The operator's corrections to a page's offers. They stand beside the observations, which stay as they were.

use mannerly_extract::{Money, Offer};
use serde::{Deserialize, Serialize};

use super::history::Row;
use super::offer_id::OfferId;

/// As many fit the space that a page's item keeps beside its offers.
pub(crate) const MAX_MARKS: usize = 250;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Mark {
    Hidden,
    /// Its codes join it to nothing.
    Split,
    /// An amount, and when the first and last rows that it voids began, in microseconds.
    /// There is no last while the page goes on showing it.
    Void(Money, i64, Option<i64>),
}

impl Mark {
    pub(super) fn voids(self, row: &Row) -> bool {
        let Self::Void(amount, first, last) = self else { return false };
        [row.price, row.member_price].contains(&Some(amount))
            && (first..=last.unwrap_or(i64::MAX)).contains(&row.first_seen.as_microsecond())
    }
}

/// Each with the part of its offer's id that the page does not give.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Marks(Vec<(String, Mark)>);

impl Marks {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn has(&self, offer: &OfferId, mark: Mark) -> bool {
        !self.is_empty() && self.0.contains(&(offer.on_page(), mark))
    }

    pub(super) fn add(&mut self, offer: &OfferId, mark: Mark) {
        if !self.has(offer, mark) {
            self.0.push((offer.on_page(), mark));
        }
    }

    /// Adds those of `other` that it lacks. A void is the same one whether or not it has been closed.
    pub(super) fn absorb(&mut self, other: &Self) {
        let opened = |mark: Mark| match mark {
            Mark::Void(amount, first, _) => Mark::Void(amount, first, None),
            mark => mark,
        };
        for (offer, mark) in &other.0 {
            if !self.0.iter().any(|(whose, own)| whose == offer && opened(*own) == opened(*mark)) {
                self.0.push((offer.clone(), *mark));
            }
        }
    }

    /// For an offer whose id changes.
    pub(super) fn pass_on(&mut self, from: &OfferId, to: &OfferId) {
        let from = from.on_page();
        self.0.iter_mut().filter(|(whose, _)| *whose == from).for_each(|(whose, _)| *whose = to.on_page());
    }

    pub(super) fn remove(&mut self, offer: &OfferId, is_meant: impl Fn(Mark) -> bool) {
        let own = offer.on_page();
        self.0.retain(|(whose, mark)| *whose != own || !is_meant(*mark));
    }

    pub(super) fn void(&self, offer: &OfferId, rows: &mut [Row]) {
        for (_, mark) in self.0.iter().filter(|(whose, _)| *whose == offer.on_page()) {
            rows.iter_mut().for_each(|row| row.is_voided |= mark.voids(row));
        }
    }

    /// Once the offer has another price, its voided one would be a new observation if it came again.
    pub(super) fn close_voids(&mut self, id: &OfferId, now_offered: &Offer, at: i64) {
        for (whose, mark) in &mut self.0 {
            if let Mark::Void(amount, _, last @ None) = mark
                && *whose == id.on_page()
                && now_offered.price.is_some()
                && ![now_offered.price, now_offered.member_price].contains(&Some(*amount))
            {
                *last = Some(at);
            }
        }
    }
}
