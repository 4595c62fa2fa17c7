//! Voiding a price, hiding an offer and splitting it off, and undoing each.

use jiff::civil::Date;
use mannerly_extract::Money;
use mannerly_store::{Result, StoreError};

use super::Prices;
use super::days::{day_of, day_on};
use super::history::Row;
use super::likeness::agree;
use super::marks::{MAX_MARKS, Mark, Marks};
use super::offer_id::OfferId;
use super::page::{OtherChange, ProductPage};
use super::page_offer::PageOffer;
use crate::catalog::Catalog;
use crate::catalog::change::ChangeKind;

/// What the operator says of an offer. It covers the offer's earlier addresses and its copies too.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Correction {
    /// This price or member price was a slip, and counts for nothing.
    Void {
        /// The amount that the page showed.
        price: Money,
        /// Only the spell that includes this day of UTC, and not every spell at that amount.
        on: Option<Date>,
    },
    /// Undoes [`Self::Void`].
    Unvoid {
        /// The amount that was voided.
        price: Money,
        /// Only the spell that includes this day of UTC.
        on: Option<Date>,
    },
    /// Leaves the offer out of look-ups, searches and the list of changes. It is still visited.
    Hide,
    /// Undoes [`Self::Hide`].
    Unhide,
    /// Its GTIN and its MPN no longer join it to other offers.
    Split,
    /// Undoes [`Self::Split`].
    Rejoin,
}

/// Why a correction was not made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CorrectionError {
    /// None that is kept has that id, address or GTIN.
    #[error("there is no such offer")]
    NoSuchOffer,
    /// A GTIN or an address was given that several offers share.
    #[error("that could mean several offers; give the offer's id, or its address and variant")]
    SeveralOffers,
    /// The history has no such amount, or not on that day.
    #[error("that offer was not seen at {price}{}", on.map(|day| format!(" on {day}")).unwrap_or_default())]
    NoSuchPrice {
        /// The amount that was asked for.
        price: Money,
        /// The day that was asked for.
        on: Option<Date>,
    },
    /// The page's item has no space for more.
    #[error("a page can have at most {MAX_MARKS} corrections; undo one first")]
    TooMany,
    /// The store failed. Making the correction again finishes it.
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl Prices<'_> {
    /// Says whether anything changed: `false` if the offer was that way already.
    pub async fn correct(
        self,
        offer: &OfferId,
        correction: Correction,
    ) -> std::result::Result<bool, CorrectionError> {
        let found = self.offer_by_id(offer).await?.ok_or(CorrectionError::NoSuchOffer)?;
        let copies = self.copies_for(found, correction).await?;
        if let Correction::Void { price, on } | Correction::Unvoid { price, on } = correction
            && copies.iter().all(|copy| spells(copy, price, on).next().is_none())
        {
            return Err(CorrectionError::NoSuchPrice { price, on });
        }
        let mut is_changed = false;
        for copy in &copies {
            let (mut is_full, now) = (false, self.db.now());
            let amend = |page: &mut ProductPage| {
                let mut marks = page.marks.clone();
                correction.apply(&mut marks, copy);
                is_full = marks.len() > MAX_MARKS;
                if is_full || marks == page.marks {
                    return false;
                }
                (page.marks, page.revised_at) = (marks, Some(now));
                // One entry in the list tells of all the copies.
                page.other_changes.extend(correction.change(copy).filter(|_| !is_changed));
                true
            };
            is_changed |= self.change_page(&copy.id.page_key(), amend).await?;
            if is_full {
                return Err(CorrectionError::TooMany);
            }
            // The scheduler may not be running, so the correction is listed now.
            self.load_page(&copy.id.page_key()).await?;
        }
        if let Correction::Void { .. } | Correction::Unvoid { .. } = correction
            && let Some(corrected) = self.offer_by_id(offer).await?
        {
            for copy in self.copies_for(corrected, correction).await? {
                Catalog::new(self.db).flag_voided_changes(&copy).await?;
            }
        }
        Ok(is_changed)
    }

    /// An amount is a slip only in its own currency.
    async fn copies_for(self, offer: PageOffer, correction: Correction) -> Result<Vec<PageOffer>> {
        let currency = offer.offer.currency.clone();
        let mut copies = Catalog::new(self.db).copies(offer).await?;
        if let Correction::Void { .. } | Correction::Unvoid { .. } = correction {
            copies.retain(|copy| agree(&copy.offer.currency, &currency) != Some(false));
        }
        Ok(copies)
    }
}

impl Correction {
    fn apply(self, marks: &mut Marks, offer: &PageOffer) {
        let id = &offer.id;
        match self {
            Self::Void { price, on } => {
                for spell in spells(offer, price, on).filter(|spell| !spell.iter().all(|row| row.is_voided)) {
                    let (first, last) = (&spell[0], &spell[spell.len() - 1]);
                    let has_ended = !offer.is_current || last.first_seen != offer.last().first_seen;
                    let last = has_ended.then(|| last.first_seen.as_microsecond());
                    marks.add(id, Mark::Void(price, first.first_seen.as_microsecond(), last));
                }
            }
            Self::Unvoid { price, on } => marks.remove(id, |mark| {
                matches!(mark, Mark::Void(amount, ..) if amount == price)
                    && spells(offer, price, on).flatten().any(|row| mark.voids(row))
            }),
            Self::Hide => marks.add(id, Mark::Hidden),
            Self::Unhide => marks.remove(id, |mark| mark == Mark::Hidden),
            Self::Split => marks.add(id, Mark::Split),
            Self::Rejoin => marks.remove(id, |mark| mark == Mark::Split),
        }
    }

    fn change(self, offer: &PageOffer) -> Option<OtherChange> {
        let at_price = |price, on| spells(offer, price, on).flatten().last().map(Row::offer);
        let (kind, described) = match self {
            Self::Void { price, on } => (ChangeKind::Voided, at_price(price, on)?),
            Self::Unvoid { price, on } => (ChangeKind::Unvoided, at_price(price, on)?),
            Self::Hide => (ChangeKind::Hidden, offer.offer.clone()),
            Self::Unhide => (ChangeKind::Unhidden, offer.offer.clone()),
            Self::Split | Self::Rejoin => return None,
        };
        Some(OtherChange { kind, origin: offer.origin, offer: described })
    }
}

/// Each unbroken run of rows at `price`.
fn spells(offer: &PageOffer, price: Money, on: Option<Date>) -> impl Iterator<Item = &[Row]> {
    let shows_it = move |row: &Row| [row.price, row.member_price].contains(&Some(price));
    let includes = |spell: &[Row], day| {
        (day_of(spell[0].first_seen)..=day_of(spell[spell.len() - 1].last_seen)).contains(&day_on(day))
    };
    let runs = offer.rows.chunk_by(move |one, next| shows_it(one) == shows_it(next));
    runs.filter(move |spell| shows_it(&spell[0]) && on.is_none_or(|day| includes(spell, day)))
}
