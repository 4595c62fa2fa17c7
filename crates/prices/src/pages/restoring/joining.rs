//! A store that crawled ahead of its restore took the backup's offers for new ones. Here they get their ids back,
//! and with them one history each, their corrections and their matches.

use std::collections::HashMap;

use mannerly_store::Result;

use crate::pages::Prices;
use crate::pages::history::{Provenance, Row, tag};
use crate::pages::likeness::is_other_offer;
use crate::pages::observation::observe;
use crate::pages::page::{PriceInterval, ProductPage};

impl Prices<'_> {
    /// The store's page as one that goes on from the backup's. `None` if it has no offer to join.
    pub(super) async fn joined(self, own: &ProductPage, saved: &ProductPage) -> Result<Option<ProductPage>> {
        if let Some(page) = continued(saved, own) {
            return Ok(Some(page));
        }
        let mut joined = None;
        for (place, now) in own.prices.iter().enumerate() {
            let Some(was) = saved.interval(&now.offer.variant) else { continue };
            let (early, late, variant) = (was.origin(), now.origin(), tag(&now.offer.variant));
            if late.0 <= saved.visit.at.as_microsecond()
                || is_other_offer(&was.identified(), was.provenance, &now.identified())
            {
                continue;
            }
            // A store that knew the earlier offer had its reason for a new id, unless this is a second try.
            let (rows, is_earlier) =
                (self.rows_of(own, &variant).await?, |row: &Row| row.first_seen.as_microsecond() < late.0);
            if rows.iter().any(is_earlier)
                && !rows.iter().any(|row| !is_earlier(row) && row.origin() == early)
            {
                continue;
            }
            self.change_origin(&own.visit.url, &variant, late, early).await?;
            let page: &mut ProductPage = joined.get_or_insert_with(|| own.clone());
            page.prices[place].origin = Some(early);
            page.marks.pass_on(&own.offer_id(now), &saved.offer_id(was));
        }
        Ok(joined.map(|mut page| {
            page.marks.absorb(&saved.marks);
            // So that its next price is judged by the whole history.
            page.revised_at = page.revised_at.max(Some(own.visit.at));
            page
        }))
    }
}

/// If the store has seen only one price for each offer, that is taken as the next visit to the backup's page.
fn continued(saved: &ProductPage, own: &ProductPage) -> Option<ProductPage> {
    let began = own.prices.first()?.first_seen;
    let is_plain = |it: &PriceInterval| it.first_seen == began && it.provenance == Provenance::Read;
    let has_a_past = own.has_history || !own.marks.is_empty() || !own.held.is_empty() || own.gone.is_some();
    if has_a_past || !saved.has_prices() || began <= saved.visit.at || !own.prices.iter().all(is_plain) {
        return None;
    }
    let (mut page, _) = observe(saved, &own.visit, &own.last_offers(), &HashMap::new());
    for new in page.prices.iter_mut().filter(|it| it.first_seen == own.visit.at) {
        new.first_seen = began;
    }
    (page.validators, page.stated, page.languages) =
        (own.validators.clone(), own.stated.clone(), own.languages);
    page.held.is_empty().then_some(page)
}
