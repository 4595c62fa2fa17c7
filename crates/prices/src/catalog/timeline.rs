//! One shop's intervals, laid over the days on which its page was seen.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use jiff::Timestamp;
use mannerly_extract::Money;
use mannerly_store::DAY;
use rust_decimal::Decimal;
use url::Url;

use super::merge::MergedOffer;
use super::product::{Gap, HeldPrice, Period, PriceRange, PriceStep, PriorLow, ShopPrice};
use crate::pages::days::{Day, date_of, day_of, start_of};
use crate::pages::history::Row;
use crate::pages::marks::Mark;
use crate::pages::page_offer::PageOffer;
use crate::pages::stock::{can_be_bought, is_in_stock};

pub(super) fn shop_price(
    copies: &[PageOffer],
    merged: &MergedOffer,
    period: Period,
    now: Timestamp,
) -> ShopPrice {
    let MergedOffer { lead, rows, gone, .. } = merged;
    // While its page shows a voided price, an offer stands as it was before.
    let last = rows.last().unwrap_or(&merged.shown);
    let mut offer = if last.has_same_terms(&merged.shown) { merged.shown.offer() } else { last.offer() };
    if last.is_voided {
        (offer.price, offer.member_price, offer.unit_price) = (None, None, None);
    }
    let caveats = offer.caveats();
    let is_alike = |row: &&Row| row.about.offer.caveats() == caveats;
    // Many shops show no price while they are sold out, which does not end the one they had.
    let is_present = |row: &Row| row.price == last.price && is_alike(&row);
    let unbroken =
        rows.iter().enumerate().rev().take_while(|(_, row)| row.price.is_none() || is_present(row));
    let began = unbroken.filter(|(_, row)| is_present(row)).map(|(position, _)| position).min();
    let (before, since) = rows.split_at(began.unwrap_or(0));
    let price_since = since.first().unwrap_or(last).first_seen;
    let until = gone.map_or(now, |gone| gone.since);
    let (history, seen) = steps(merged, period, until);
    // Today is not a gap before it is over.
    let first_day = day_of(rows.first().unwrap_or(last).first_seen);
    let watched = period.first.max(first_day)..=period.last.min(day_of(until) - 1);
    let held = lead
        .page
        .hold(&offer.variant)
        .filter(|held| lead.is_current && held.offer.currency == offer.currency);
    ShopPrice {
        id: lead.id.clone(),
        url: lead.page.visit.url.clone(),
        other_urls: other_urls(copies, lead),
        price_since,
        last_confirmed: last.last_seen,
        is_stale: last.last_seen + ShopPrice::STALE_DAYS * DAY < now,
        gone: *gone,
        held: held.map(|held| HeldPrice {
            price: held.offer.price,
            member_price: held.offer.member_price,
            seen_at: held.at,
            is_in_stock: is_in_stock(held.offer.availability.as_deref()),
        }),
        shows_voided_price: merged.shown.is_voided,
        is_split: copies.iter().any(|copy| copy.has(Mark::Split)),
        prior_low: prior_low(before.iter().filter(is_alike), merged, day_of(price_since)),
        range: range(history.iter().filter(|step| step.caveats == caveats)),
        days_observed: u32::try_from(seen.len()).unwrap_or(u32::MAX),
        gaps: runs(watched.filter(|day| seen.binary_search(day).is_err()))
            .map(|(first, last)| Gap { first_day: date_of(first), last_day: date_of(last) })
            .collect(),
        history,
        voided: merged.voided.iter().map(|row| step(row, row.first_seen, row.last_seen)).collect(),
        offer,
    }
}

fn other_urls(copies: &[PageOffer], lead: &PageOffer) -> Vec<Url> {
    let urls: BTreeSet<&Url> = copies.iter().map(|copy| &copy.page.visit.url).collect();
    urls.into_iter().filter(|url| **url != lead.page.visit.url).cloned().collect()
}

fn step(row: &Row, from: Timestamp, to: Timestamp) -> PriceStep {
    PriceStep {
        from,
        to,
        price: row.price,
        list_price: row.list_price,
        member_price: row.member_price,
        availability: row.availability.clone(),
        caveats: row.about.offer.caveats(),
        is_imported: row.is_imported(),
    }
}

pub(super) fn range<'a>(steps: impl IntoIterator<Item = &'a PriceStep>) -> Option<PriceRange> {
    let (mut bounds, mut sum, mut time) = (None::<(Money, Money)>, Decimal::ZERO, Decimal::ZERO);
    for step in steps.into_iter().filter(|step| step.could_be_bought()) {
        let Some(price) = step.price else { continue };
        bounds = Some(bounds.map_or((price, price), |(low, high)| (low.min(price), high.max(price))));
        let lasted = Decimal::from((step.to.as_millisecond() - step.from.as_millisecond()).max(1));
        sum = sum.saturating_add(Decimal::from(price).saturating_mul(lasted));
        time += lasted;
    }
    let (lowest, highest) = bounds?;
    Some(PriceRange { lowest, highest, mean: Money::from((sum / time).round_dp(2)).clamp(lowest, highest) })
}

/// The steps, and the days with a visit, in order.
fn steps(merged: &MergedOffer, period: Period, until: Timestamp) -> (Vec<PriceStep>, Vec<Day>) {
    let (rows, mut steps, mut seen) = (&merged.rows, Vec::new(), Vec::new());
    for (position, row) in rows.iter().enumerate() {
        let last_day = day_of(row.last_seen);
        // A price holds until the next visit, but never into a day that had none.
        let end = match rows.get(position + 1) {
            Some(next) if day_of(next.first_seen) <= last_day + 1 => next.first_seen,
            _ => start_of(last_day + 1).min(until),
        };
        for (first, last) in runs(seen_days(row, merged, period.first..=period.last)) {
            let to = if last == last_day { end.max(row.last_seen) } else { start_of(last + 1) };
            steps.push(step(row, row.first_seen.max(start_of(first)), to.min(period.end())));
            seen.extend(first..=last);
        }
    }
    seen.dedup();
    (steps, seen)
}

/// An earlier price on the day that the present one began counts too, though that day is not one of the 30.
fn prior_low<'a>(
    before: impl DoubleEndedIterator<Item = &'a Row>,
    merged: &MergedOffer,
    began: Day,
) -> PriorLow {
    let window = began - Day::from(PriorLow::DAYS)..=began;
    let (mut lowest, mut observed) = (None, BTreeSet::new());
    for row in before.rev().take_while(|row| day_of(row.last_seen) >= *window.start()) {
        let seen: Vec<Day> = seen_days(row, merged, window.clone()).collect();
        if !seen.is_empty() && can_be_bought(row.availability.as_deref()) {
            let prices = [row.price.map(|price| (price, false)), row.member_price.map(|price| (price, true))];
            lowest = prices.into_iter().flatten().chain(lowest).min();
        }
        observed.extend(seen.into_iter().filter(|day| *day < began));
    }
    PriorLow {
        price: lowest.map(|(price, _)| price),
        is_member_price: lowest.is_some_and(|(_, is_member_price)| is_member_price),
        days_observed: u32::try_from(observed.len()).unwrap_or(PriorLow::DAYS),
    }
}

fn seen_days(row: &Row, merged: &MergedOffer, within: RangeInclusive<Day>) -> impl Iterator<Item = Day> {
    let (first, last) = (day_of(row.first_seen), day_of(row.last_seen));
    (first.max(*within.start())..=last.min(*within.end()))
        .filter(move |day| *day == first || *day == last || row.is_imported() || merged.was_visited(*day))
}

/// The first and last of each unbroken run of days.
fn runs(days: impl Iterator<Item = Day>) -> impl Iterator<Item = (Day, Day)> {
    let mut days = days.peekable();
    std::iter::from_fn(move || {
        let first = days.next()?;
        let mut last = first;
        while days.next_if_eq(&(last + 1)).is_some() {
            last += 1;
        }
        Some((first, last))
    })
}
