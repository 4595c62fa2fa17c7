//! Judging a price by those before it.

use mannerly_extract::{Money, Offer};
use serde::{Deserialize, Serialize};

use super::history::Row;
use super::stock::{can_be_bought, is_sold_out, least};
use crate::catalog::change::ChangeKind;

/// As much of an offer's history as it takes to judge its next price. It covers only prices that are alike.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Past {
    currency: Option<String>,
    /// See [`basis`].
    #[serde(default, skip_serializing_if = "String::is_empty")]
    basis: String,
    pub(super) last: Money,
    lowest: Option<Money>,
    /// The last price at which it could be bought, if `last` is not that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    last_on_sale: Option<Money>,
}

/// What a price is for. Empty for one new item with the shop's own VAT.
fn basis(offer: &Offer) -> String {
    let added = offer.vat_added.map(|percent| format!("+{percent}%"));
    offer.caveats().iter().map(ToString::to_string).chain(added).collect::<Vec<_>>().join(", ")
}

impl Past {
    /// The past once `offer` is part of it.
    pub(super) fn including(past: Option<Self>, offer: &Offer) -> Option<Self> {
        let Some(last) = offer.price else { return past };
        let sold = past.filter(|past| past.is_like(offer) && past.lowest.is_some());
        let own = can_be_bought(offer.availability.as_deref()).then_some(last);
        Some(Self {
            currency: offer.currency.clone(),
            basis: basis(offer),
            last,
            lowest: least(sold.as_ref().and_then(|past| past.lowest), own),
            last_on_sale: sold.filter(|_| own.is_none()).map(|past| past.price_to_beat()),
        })
    }

    /// What `offer` is judged by, given the rows before it.
    pub(crate) fn before(offer: &Offer, rows: &[Row]) -> Option<Self> {
        let earlier = rows.iter().filter(|row| !row.is_voided).map(Row::offer);
        let alike = earlier.filter(|it| it.currency == offer.currency && basis(it) == basis(offer));
        alike.fold(None, |past, it| Self::including(past, &it))
    }

    pub(crate) fn is_like(&self, offer: &Offer) -> bool {
        self.currency == offer.currency && self.basis == basis(offer)
    }

    /// What a drop is measured from. A price shown while it was sold out is not one that anyone paid.
    pub(crate) fn price_to_beat(&self) -> Money {
        self.last_on_sale.unwrap_or(self.last)
    }
}

/// What is worth telling of new terms. `previous` is the offer just before them, if it was on a page then.
pub(crate) fn judge(
    past: Option<&Past>,
    previous: Option<&Offer>,
    offer: &Offer,
    is_back: bool,
) -> Vec<ChangeKind> {
    let price = offer.price.filter(|_| can_be_bought(offer.availability.as_deref()));
    let sold = past.filter(|past| past.lowest.is_some());
    let to_beat = price.zip(sold.map(Past::price_to_beat));
    let is_lowest = price.zip(sold.and_then(|past| past.lowest)).is_some_and(|(price, low)| price < low);
    let was_for_sale = previous.is_some_and(|it| can_be_bought(it.availability.as_deref()));
    let kinds = [
        (ChangeKind::Drop, to_beat.is_some_and(|(price, last)| price < last)),
        (ChangeKind::NewLow, is_lowest && offer.caveats().is_empty()),
        (ChangeKind::Rise, to_beat.is_some_and(|(price, last)| price > last)),
        (ChangeKind::BackInStock, is_back),
        (ChangeKind::SoldOut, was_for_sale && is_sold_out(offer.availability.as_deref())),
    ];
    kinds.into_iter().filter_map(|(kind, holds)| holds.then_some(kind)).collect()
}
