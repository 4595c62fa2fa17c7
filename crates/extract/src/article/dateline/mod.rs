//! When an article was first published.
//!
//! What the page declares is taken as it is. Failing that, every date that it shows or holds is a clue with
//! a weight, and clues to the same day support each other.

mod labels;
mod scripts;
mod shown;
mod stated;

use url::Url;

use super::place::Page;
use crate::Published;
use crate::date::{self, Order};
use crate::declared::Declared;

/// A date in the address, on the scale of all weights.
const ADDRESS: i32 = 80;
/// From here up a date is surely that of publication.
const SURE: i32 = 70;
/// The most that a date of change weighs, so that it is used only for want of a better one.
const CHANGE: i32 = 42;
/// With less, no date is better than this one.
const ENOUGH: i32 = 30;

#[derive(Debug, Clone, Copy)]
struct Clue {
    date: Published,
    weight: i32,
    source: Source,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Source {
    Markup,
    Address,
    Shown,
    /// Shown as `03/04/2026`, and read by custom.
    Ambiguous,
    Script,
    Change,
    Picture,
}

/// What there is to go by.
pub(super) struct Evidence<'a> {
    pub page: &'a Page<'a>,
    pub declared: &'a Declared<'a>,
    pub source: &'a str,
    /// Where the page came from, and then the addresses that it gives as its own.
    pub addresses: &'a [&'a Url],
    pub picture: Option<&'a Url>,
    pub order: Option<Order>,
}

/// The date, and whether it is surely that of publication.
pub(super) fn published(evidence: &Evidence) -> Option<(Published, bool)> {
    let Evidence { page, declared, addresses, order, .. } = *evidence;
    if let Some(date) = stated::publication(declared, order) {
        return Some((shown::in_local_time(page, date, order), true));
    }
    let month = addresses.iter().find_map(|url| date::month_in_address(url));
    let clue = |date: Option<Published>, weight, source| date.map(|date| Clue { date, weight, source });
    let mut clues = stated::clues(declared, order);
    let likely_month = month.or_else(|| date::month_in_address(evidence.picture?));
    clues.extend(shown::clues(page, order, likely_month));
    clues.extend(scripts::clues(evidence.source));
    let hinted = || addresses.iter().find_map(|url| date::hinted_in_address(url, order));
    let in_address = clue(addresses.iter().find_map(|url| date::in_address(url)), ADDRESS, Source::Address);
    clues.extend(in_address.or_else(|| clue(hinted(), 40, Source::Address)));
    clues.extend(clue(evidence.picture.and_then(date::in_address), 10, Source::Picture));

    let changed = stated::change(declared, order).map(|date| date.timestamp().as_second());
    let total = |clue: &Clue| {
        let day = clue.date.day();
        let agrees = |source: &&Source| {
            **source != clue.source && clues.iter().any(|it| it.source == **source && it.date.day() == day)
        };
        let support = [Source::Markup, Source::Address, Source::Shown, Source::Script, Source::Picture];
        let support = if clue.source == Source::Change { 0 } else { support.iter().filter(agrees).count() };
        let by_month = month.map_or(0, |month| if month == day.first_of_month() { 20 } else { -30 });
        let is_after_change = changed.is_some_and(|at| clue.date.timestamp().as_second() > at + 86_400);
        clue.weight + 20 * support as i32 + by_month - 30 * i32::from(is_after_change)
    };
    // Of equals, the first.
    let (weight, best) =
        clues.iter().rev().map(|clue| (total(clue), clue)).max_by_key(|(weight, _)| *weight)?;
    let same_day = clues.iter().filter(|clue| clue.date.day() == best.date.day() && clue.weight >= ENOUGH);
    let timed = std::iter::once(best)
        .chain(same_day)
        .find(|clue| clue.source != Source::Change && clue.date.has_time());
    let is_sure = weight >= SURE && !matches!(best.source, Source::Change | Source::Ambiguous);
    (weight >= ENOUGH).then(|| (timed.unwrap_or(best).date, is_sure))
}
