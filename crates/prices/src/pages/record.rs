//! Recording visits. Whatever can be repeated is written first, then the page's item, which decides;
//! what must not happen unless the page was written is noted in it, and done after.

use std::collections::HashSet;

use jiff::Timestamp;
use mannerly_engine::{Blocks, Identity, Outcome, RunId, Validators, Visit, VisitedSites};
use mannerly_extract::{Money, Offer};
use mannerly_rules::Site;
use mannerly_store::{Condition, Key, MAX_BODY_BYTES, Result};
use rust_decimal::Decimal;
use url::Url;

use super::Prices;
use super::history::tag;
use super::observation::{PastByVariant, needs_history, observe};
use super::page::{Past, ProductPage, key};
use super::renaming::{is_other_product, keep_names};
use crate::catalog::Catalog;

/// The space in a page's item for all but its offers: its addresses, its validators and its days of visits.
const PAGE_BYTES: usize = 40_000;

/// The most that an interval and a hold take beside their offers.
const INTERVAL_BYTES: usize = 350;

impl Prices<'_> {
    /// Records what an address offered at a time, by the same rules as a visit, for prices that were
    /// seen elsewhere. Give a page's visits oldest first: one that is not the latest changes nothing.
    pub async fn import(self, url: &Url, at: Timestamp, offers: &[Offer]) -> Result<Outcome> {
        if offers.is_empty() {
            return Ok(Outcome::NoProductData);
        }
        let visit = Visit { url: url.clone(), run: RunId::at(at), at };
        if self.page(url).await?.is_none() {
            VisitedSites::new(self.db).add(&Site::of(url)).await?;
        }
        let outcome = self.record_offers(&visit, &Validators::default(), offers, &[]).await?;
        self.load_page(&key(url)).await?;
        Ok(outcome)
    }

    /// Records what a visit found. Doing so twice, or after a later visit, changes nothing.
    pub(crate) async fn record_offers(
        self,
        visit: &Visit,
        validators: &Validators,
        offers: &[Offer],
        stated: &[Url],
    ) -> Result<Outcome> {
        let name = offers.iter().find_map(|offer| offer.name.as_deref());
        let identity = Identity::new(&visit.url, stated, name, None);
        self.record_observation(visit, validators, Some((&storable(offers), &identity))).await
    }

    /// After a 304: the page says what it said before.
    pub(crate) async fn confirm(self, visit: &Visit, validators: &Validators) -> Result<Outcome> {
        self.record_observation(visit, validators, None).await
    }

    async fn record_observation(
        self,
        visit: &Visit,
        validators: &Validators,
        read: Option<(&[Offer], &Identity)>,
    ) -> Result<Outcome> {
        let key = key(&visit.url);
        loop {
            let (old, unchanged) = self.load_page(&key).await?;
            let old = match old {
                Some(old) if old.is_taken_down() => return Ok(Outcome::TakenDown),
                Some(old) if old.visit.at == visit.at => return Ok(old.outcome),
                Some(old) if old.visit.at > visit.at => return Ok(Outcome::AlreadySeen),
                None if read.is_none() => return Ok(Outcome::PriceConfirmed),
                old => old.unwrap_or_else(|| ProductPage::new(visit, Outcome::FirstPrice)),
            };
            let (offers, stated) = match read {
                Some((_, identity)) if !old.has_prices() && Blocks::new(self.db).covers(identity).await? => {
                    return Ok(Outcome::TakenDown);
                }
                Some((offers, identity)) => (keep_names(&old, offers.to_vec()), identity.claims.clone()),
                None => (old.last_offers(), old.stated.clone()),
            };
            let (mut page, ended) = observe(&old, visit, &offers, &self.read_pasts(&old, &offers).await?);
            (page.validators, page.stated) = (validators.clone(), stated);
            for interval in &ended {
                self.add_to_history(&old.visit.url, interval).await?;
            }
            Catalog::new(self.db).index_page(&old, &page).await?;
            if page.prices.iter().any(|interval| !interval.changes.is_empty()) {
                page.changes_after = Some(Catalog::new(self.db).last_change_number().await?);
                self.note_changes(visit).await?;
            }
            if self.db.put_if(key.clone(), &page, unchanged).await?.is_some() {
                Catalog::new(self.db).drop_old_words(&old, &page).await?;
                return Ok(page.outcome);
            }
        }
    }

    /// The page, once any changes that it holds have been listed.
    pub(crate) async fn load_page(self, key: &Key) -> Result<(Option<ProductPage>, Condition)> {
        loop {
            match self.db.load::<ProductPage>(key).await? {
                (Some(page), unchanged) if page.changes_after.is_some() => {
                    self.list_pending(vec![(page, unchanged)]).await?
                }
                loaded => return Ok(loaded),
            }
        }
    }

    async fn read_pasts(self, old: &ProductPage, offers: &[Offer]) -> Result<PastByVariant> {
        let mut pasts = PastByVariant::new();
        for offer in offers.iter().filter(|offer| needs_history(old, offer)) {
            let mut rows = self.rows_of(old, Some(&tag(&offer.variant))).await?;
            rows.retain(|row| !is_other_product(&row.about.offer, offer));
            if !rows.is_empty() {
                let alike = rows.iter().filter(|row| row.about.offer.currency == offer.currency);
                let past = alike.fold(None, |past, row| Past::including(past, &row.offer()));
                pasts.insert(offer.variant.clone(), past);
            }
        }
        Ok(pasts)
    }
}

/// Each variant once, with no zero for a price, and as many as fit the page's item even if all are held.
fn storable(offers: &[Offer]) -> Vec<Offer> {
    let (mut variants, mut bytes) = (HashSet::new(), PAGE_BYTES);
    let fits = |offer: &&Offer| {
        bytes += 2 * serde_json::to_string(offer).map_or(0, |json| json.len()) + INTERVAL_BYTES;
        bytes <= MAX_BODY_BYTES
    };
    let without_zeros = |offer: &Offer| {
        let mut offer = offer.clone();
        for amount in [&mut offer.price, &mut offer.list_price, &mut offer.member_price] {
            amount.take_if(|amount| *amount <= Money::from(Decimal::ZERO));
        }
        offer
    };
    offers
        .iter()
        .filter(|offer| variants.insert(&offer.variant))
        .take_while(fits)
        .map(without_zeros)
        .collect()
}
