//! What the offers found at one visit do to a page's prices. Nothing here touches the store.

use std::collections::HashMap;

use mannerly_engine::{Outcome, Visit};
use mannerly_extract::{Money, Offer};
use rust_decimal::Decimal;

use super::days::day_of;
use super::history::{ChunkPosition, describes_alike};
use super::page::{Held, Past, PriceInterval, ProductPage};
use super::renaming::is_other_product;
use super::stock::{can_be_bought, is_in_stock, least};
use crate::catalog::changes::ChangeKind;
use crate::visits::rhythm::Rhythm;

/// A price that rises or falls by this factor is more often a mistake than a real price.
const JUMP: Decimal = Decimal::TEN;

/// A second visit confirms a jump if its price is within this fraction of it, since some prices move a little
/// every day.
const DRIFT: Decimal = Decimal::from_parts(1, 0, 0, false, 1);

/// By variant, the past prices that the page's item lacks, read from its history.
pub(super) type PastByVariant = HashMap<String, Option<Past>>;

/// Whether judging `offer` takes its history: it is not on the page, or not in this currency.
pub(super) fn needs_history(old: &ProductPage, offer: &Offer) -> bool {
    let in_other_currency = |interval: &PriceInterval| {
        offer.price.is_some() && interval.past().is_none_or(|past| past.currency != offer.currency)
    };
    old.has_history && old.interval(&offer.variant).is_none_or(in_other_currency)
}

/// The page after the visit, and the intervals that it ended.
pub(super) fn observe(
    old: &ProductPage,
    visit: &Visit,
    offers: &[Offer],
    pasts: &PastByVariant,
) -> (ProductPage, Vec<PriceInterval>) {
    let mut page = ProductPage { days: old.days.clone(), ..ProductPage::new(visit, Outcome::PriceConfirmed) };
    // A page that passes from one sitemap to another within a run was never away.
    let was_away = old.gone.is_some_and(|gone| visit.run.began_after(gone.since));
    let mut begun = 0;
    for offer in offers {
        let current =
            old.interval(&offer.variant).filter(|interval| !is_other_product(&interval.offer, offer));
        let held = old.hold(&offer.variant);
        let was_away = was_away || held.is_some_and(|held| held.was_away);
        let was_missing = was_away
            || current.map_or(pasts.contains_key(&offer.variant), |interval| {
                !can_be_bought(interval.offer.availability.as_deref())
            });
        let is_back = was_missing && is_in_stock(offer.availability.as_deref());
        if let Some(interval) = current.filter(|interval| same_terms(&interval.offer, offer)) {
            page.prices.push(PriceInterval {
                offer: offer.clone(),
                last_seen: visit.at,
                position: interval.position.filter(|_| describes_alike(&interval.offer, offer)),
                changes: is_back.then_some(ChangeKind::BackInStock).into_iter().collect(),
                ..interval.clone()
            });
            continue;
        }
        let earlier = pasts.get(&offer.variant).cloned().unwrap_or_else(|| current?.past());
        let comparable = earlier.as_ref().filter(|past| past.currency == offer.currency);
        let is_for_sale = can_be_bought(offer.availability.as_deref());
        let jumps = comparable.is_some_and(|past| is_jump(Some(past.last), offer.price))
            || comparable.is_some_and(|past| is_for_sale && is_jump(Some(past.price_to_beat()), offer.price))
            || current.is_some_and(|interval| offers_jump(&interval.offer, offer));
        if jumps && !held.is_some_and(|held| confirms(&held.offer, offer)) {
            page.held.push(Held { offer: offer.clone(), at: visit.at, was_away });
            page.prices.extend(current.cloned());
            continue;
        }
        begun += 1;
        page.prices.push(PriceInterval {
            offer: offer.clone(),
            first_seen: held.filter(|held| same_terms(&held.offer, offer)).map_or(visit.at, |held| held.at),
            last_seen: visit.at,
            position: current
                .filter(|interval| describes_alike(&interval.offer, offer))
                .and_then(ChunkPosition::after),
            changes: changes(comparable, offer, is_back),
            earlier,
            origin: current.map(PriceInterval::origin),
        });
    }
    let has_ended = |interval: &&PriceInterval| {
        page.interval(&interval.offer.variant).is_none_or(|new| new.first_seen != interval.first_seen)
    };
    let ended: Vec<PriceInterval> = old.prices.iter().filter(has_ended).cloned().collect();
    page.has_history = old.has_history || !ended.is_empty();
    if page.held.is_empty() {
        page.days.insert(day_of(visit.at));
    }
    page.outcome = match begun + ended.len() {
        _ if old.prices.is_empty() && !old.has_history => Outcome::FirstPrice,
        1.. => Outcome::PriceChanged,
        0 if offers.iter().all(|offer| offer.price.is_none()) => Outcome::NoPrice,
        0 if page.held.is_empty() => Outcome::PriceConfirmed,
        0 => Outcome::PriceHeld,
    };
    page.rhythm = Rhythm::after(old, &page);
    (page, ended)
}

impl PriceInterval {
    fn past(&self) -> Option<Past> {
        Past::including(self.earlier.clone(), &self.offer)
    }
}

fn changes(past: Option<&Past>, offer: &Offer, is_back: bool) -> Vec<ChangeKind> {
    let price = offer.price.filter(|_| can_be_bought(offer.availability.as_deref()));
    let is_below = |mark: Option<Money>| price.zip(mark).is_some_and(|(price, mark)| price < mark);
    let kinds = [
        (ChangeKind::Drop, is_below(past.filter(|past| past.lowest.is_some()).map(Past::price_to_beat))),
        (ChangeKind::NewLow, is_below(past.and_then(|past| past.lowest))),
        (ChangeKind::BackInStock, is_back),
    ];
    kinds.into_iter().filter_map(|(kind, holds)| holds.then_some(kind)).collect()
}

fn same_terms(old: &Offer, new: &Offer) -> bool {
    let amounts = |offer: &Offer| (offer.price, offer.list_price, offer.member_price);
    amounts(old) == amounts(new) && (&old.currency, &old.availability) == (&new.currency, &new.availability)
}

/// A member price counts too, since it can be the lowest of the 30 days before a sale.
fn best(offer: &Offer) -> Option<Money> {
    least(offer.price, offer.member_price)
}

fn confirms(held: &Offer, new: &Offer) -> bool {
    let is_near =
        |held: Option<Money>, new: Option<Money>| match (held.map(Decimal::from), new.map(Decimal::from)) {
            (Some(held), Some(new)) => (held - new).abs() <= held * DRIFT,
            (held, new) => held == new,
        };
    held.currency == new.currency && is_near(held.price, new.price) && is_near(best(held), best(new))
}

fn offers_jump(old: &Offer, new: &Offer) -> bool {
    old.currency == new.currency && (is_jump(old.price, new.price) || is_jump(best(old), best(new)))
}

fn is_jump(old: Option<Money>, new: Option<Money>) -> bool {
    old.zip(new).is_some_and(|(old, new)| Decimal::from(old.max(new)) / JUMP >= Decimal::from(old.min(new)))
}
