//! From the copies of an offer to one history in each currency.

use jiff::Timestamp;

use crate::pages::days::{Day, Days, day_of};
use crate::pages::history::{MOMENT, Row};
use crate::pages::page::{Gone, GoneReason};
use crate::pages::page_offer::PageOffer;

/// One offer's prices in one currency, wherever it has been.
pub(super) struct MergedOffer<'a> {
    pub(super) currency: Option<String>,
    /// The copy that a shopper is sent to.
    pub(super) lead: &'a PageOffer,
    /// Its last row in this currency.
    pub(super) shown: Row,
    pub(super) gone: Option<Gone>,
    /// Oldest first, and none overlapping. There may be none, if all are voided.
    pub(super) rows: Vec<Row>,
    pub(super) voided: Vec<Row>,
    days: Vec<&'a Days>,
}

impl MergedOffer<'_> {
    pub(super) fn was_visited(&self, day: Day) -> bool {
        self.days.iter().any(|days| days.contains(day))
    }
}

/// One copy's rows in one currency.
struct Part<'a> {
    copy: &'a PageOffer,
    rows: Vec<Row>,
    last: Row,
    gone: Option<Gone>,
}

/// `copies` come oldest first.
pub(super) fn merge(copies: &[PageOffer]) -> Vec<MergedOffer<'_>> {
    let mut currencies: Vec<(Option<String>, Vec<Part>)> = Vec::new();
    for copy in copies {
        for (currency, rows) in by_currency(&copy.rows) {
            let Some(last) = rows.last().cloned() else { continue };
            let withdrawn = Gone { reason: GoneReason::Withdrawn, since: last.last_seen };
            let gone = if last.first_seen == copy.last().first_seen { copy.gone() } else { Some(withdrawn) };
            let part = Part { copy, rows, last, gone };
            match currencies.iter_mut().find(|(known, _)| *known == currency) {
                Some((_, parts)) => parts.push(part),
                None => currencies.push((currency, vec![part])),
            }
        }
    }
    currencies.into_iter().filter_map(|(currency, parts)| merge_parts(currency, parts)).collect()
}

fn merge_parts(currency: Option<String>, parts: Vec<Part<'_>>) -> Option<MergedOffer<'_>> {
    let latest = parts.iter().max_by_key(|part| (part.gone.is_none(), part.last.last_seen))?;
    // The oldest that says the same, so that the address does not change with the order of visits.
    let says_the_same = |part: &&Part| part.gone.is_none() && part.last.has_same_terms(&latest.last);
    let lead = parts.iter().find(says_the_same).unwrap_or(latest);
    let (lead, shown, gone) = (lead.copy, lead.last.clone(), lead.gone);
    let days = parts.iter().map(|part| &part.copy.page.days).collect();
    let (voided, rows) = parts.into_iter().flat_map(|part| part.rows).partition(|row| row.is_voided);
    Some(MergedOffer {
        currency,
        lead,
        shown,
        gone,
        rows: in_sequence(rows),
        voided: in_sequence(voided),
        days,
    })
}

/// A slip that is voided on one copy is void on another that takes it up before the first has shown anything else.
pub(super) fn spread_voids(copies: &mut [PageOffer]) {
    let mut slips = Vec::new();
    for rows in copies.iter().map(|copy| &copy.rows) {
        let ends = rows.iter().skip(1).map(|row| row.first_seen).chain([Timestamp::MAX]);
        slips.extend(
            rows.iter().zip(ends).filter(|(row, _)| row.is_voided).map(|(row, end)| (row.clone(), end)),
        );
    }
    for (slip, end) in slips {
        let shows_it = |row: &&mut Row| {
            (row.price, row.member_price) == (slip.price, slip.member_price)
                && row.about.offer.currency == slip.about.offer.currency
        };
        for copy in copies.iter_mut().filter(|copy| copy.page.visit.url != slip.about.url) {
            let first = copy.rows.partition_point(|row| row.first_seen < slip.first_seen);
            if copy.rows.get(first).is_some_and(|row| row.first_seen < end) {
                copy.rows[first..].iter_mut().take_while(shows_it).for_each(|row| row.is_voided = true);
            }
        }
    }
}

/// Rows that overlap become one if they agree, as do imported days in a row. If not, the later interrupts the earlier.
pub(super) fn in_sequence(mut waiting: Vec<Row>) -> Vec<Row> {
    waiting.sort_by_key(|row| std::cmp::Reverse(row.first_seen));
    let mut rows: Vec<Row> = Vec::with_capacity(waiting.len());
    while let Some(mut row) = waiting.pop() {
        let goes_on = |before: &Row| {
            let are_imported = before.is_imported() && row.is_imported();
            are_imported
                && before.has_same_terms(&row)
                && day_of(before.last_seen) + 1 >= day_of(row.first_seen)
        };
        match rows.pop_if(|before| before.last_seen >= row.first_seen || goes_on(before)) {
            Some(before) if before.has_same_terms(&row) => {
                (row.first_seen, row.last_seen) = (before.first_seen, before.last_seen.max(row.last_seen));
            }
            Some(mut before) => {
                if before.last_seen > row.last_seen {
                    let mut rest = before.clone();
                    rest.first_seen = row.last_seen + MOMENT;
                    waiting.insert(waiting.partition_point(|it| it.first_seen > rest.first_seen), rest);
                }
                before.last_seen = row.first_seen - MOMENT;
                rows.extend(Some(before).filter(|before| before.first_seen <= before.last_seen));
            }
            None => {}
        }
        rows.push(row);
    }
    rows
}

/// A row with no price goes with the currency before it.
fn by_currency(rows: &[Row]) -> Vec<(Option<String>, Vec<Row>)> {
    let first_priced = rows.iter().find(|row| row.price.is_some()).or(rows.first());
    let mut groups = vec![(first_priced.and_then(|row| row.about.offer.currency.clone()), Vec::new())];
    let mut current = 0;
    for row in rows {
        let currency = &row.about.offer.currency;
        if row.price.is_some() && groups[current].0 != *currency {
            current = groups.iter().position(|(known, _)| known == currency).unwrap_or_else(|| {
                groups.push((currency.clone(), Vec::new()));
                groups.len() - 1
            });
        }
        groups[current].1.push(row.clone());
    }
    groups
}
