//! Dates as publishers write them.

mod names;
mod order;
mod published;
mod scan;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use url::{Position, Url};

pub(crate) use order::{Order, order_shown};
pub use published::Published;
pub(crate) use scan::Found;

/// Reads a field that is meant to hold a date: ISO 8601, RFC 822 and their usual corruptions.
pub(crate) fn parse(text: &str) -> Option<Published> {
    let text = text.trim();
    unseparated(text).or_else(|| find_in_text(text))
}

/// The first date with a day, month and year. `03/04/2020` could be either of two, so it is none.
pub(crate) fn find_in_text(text: &str) -> Option<Published> {
    scan::first_date(text)
}

/// Like `parse`, for a field on a page, where dates are written as `all_in` reads them.
pub(crate) fn parse_in(text: &str, order: Option<Order>) -> Option<Published> {
    parse(text).or_else(|| all_in(text, order).next().map(|found| found.date))
}

/// Every date in a line of a page. A year may have two digits, and `order` decides `03/04/2020`.
pub(crate) fn all_in(text: &str, order: Option<Order>) -> impl Iterator<Item = Found> {
    scan::dates(text, scan::Style { order, short_years: true })
}

/// Whether a date in the text could be either of two days.
pub(crate) fn depends_on_order(text: &str) -> bool {
    let days = |order| all_in(text, Some(order)).map(|found| found.date.day());
    days(Order::DayFirst).ne(days(Order::MonthFirst))
}

/// Whether there is little more to the text than a date, such as a weekday.
pub(crate) fn is_only_date(text: &str, order: Option<Order>) -> bool {
    all_in(text, order).next().is_some_and(|found| text.len() - found.span.len() <= 14)
}

/// A date with no year, such as `25 Dec`, if it is in the month that is known from elsewhere.
pub(crate) fn in_month(text: &str, month: Date) -> Option<Published> {
    let words: Vec<&str> = text.split_whitespace().take(12).collect();
    let mut dates = words.windows(2).enumerate().filter_map(|(at, _)| {
        let ending = words[at.saturating_sub(1)..at + 2].join(" ");
        find_in_text(&format!("{} {}", ending.trim_end_matches([':', ')']), month.year()))
    });
    dates.find(|date| date.day().first_of_month() == month)
}

/// The first day of the month in a path such as `/2020/12/story`.
pub(crate) fn month_in_address(url: &Url) -> Option<Date> {
    let parts: Vec<&str> = url.path().split('/').collect();
    parts.windows(3).find_map(|parts| {
        let year = parts[0].parse().ok().filter(|year| (1990..2060).contains(year))?;
        Date::new(year, parts[1].parse().ok().filter(|_| parts[1].len() == 2)?, 1).ok()
    })
}

/// A date in the path, as in `/2020/12/25/`, `/2020/dec/25/`, `-2020-12-25` or `/20201225/`.
pub(crate) fn in_address(url: &Url) -> Option<Published> {
    let parts: Vec<&str> = url.path().split(['/', '-', '_', '.']).collect();
    let spread = |parts: &[&str]| {
        let short = |part: &str| part.parse().ok().filter(|_| part.len() <= 2);
        let month = short(parts[1]).or_else(|| names::month(parts[1]))?;
        Date::new(parts[0].parse().ok()?, month, short(parts[2])?).ok()
    };
    let joined = |part: &&str| packed_date(part).filter(|_| part.len() == 8);
    let plausible = |date: &Date| (1990..2060).contains(&date.year());
    let date = parts.windows(3).filter_map(spread).chain(parts.iter().filter_map(joined)).find(plausible)?;
    Published::new(date.into(), Offset::UTC)
}

/// Digits in an address that may be a date, or else an id: `/2020/1225/`, `/t20201225_1`, `/25-12-2020/`,
/// `?id=20201225001`.
pub(crate) fn hinted_in_address(url: &Url, order: Option<Order>) -> Option<Published> {
    let address = &url[Position::BeforePath..Position::AfterQuery];
    let runs: Vec<&str> = address.split(|letter: char| !letter.is_ascii_digit()).collect();
    let date_at = |at: usize| match runs[at..] {
        [packed, ..] if packed.len() >= 8 => packed_date(&packed[..8]),
        [first, second, ..] if matches!((first.len(), second.len()), (4, 4) | (6, 2)) => {
            packed_date(&format!("{first}{second}"))
        }
        [first, second, year, ..] if (first.len(), second.len(), year.len()) == (2, 2, 4) => {
            Some(parse_in(&format!("{first}/{second}/{year}"), order)?.day())
        }
        _ => None,
    };
    let date = (0..runs.len()).filter_map(date_at).find(|date| (2000..2040).contains(&date.year()))?;
    Published::new(date.into(), Offset::UTC)
}

/// `20201225`, `20201225T100000Z`, `202012251000`, and Unix time in seconds or milliseconds.
fn unseparated(text: &str) -> Option<Published> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    if digits == text.len() && text.starts_with('1') && matches!(digits, 10 | 13) {
        let moment = Timestamp::from_second(text[..10].parse().ok()?).ok()?;
        return Published::new(Offset::UTC.to_datetime(moment), Offset::UTC);
    }
    if !matches!(digits, 8 | 12 | 14) {
        return None;
    }
    let date = packed_date(&text[..8])?;
    let rest = text[8..].trim_start_matches('T');
    let (clock, zone) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count().min(6));
    let pairs: Vec<&str> = (0..clock.len() / 2).map(|pair| &clock[2 * pair..2 * pair + 2]).collect();
    scan::first_date(&format!("{date} {}{zone}", pairs.join(":")))
}

fn packed_date(digits: &str) -> Option<Date> {
    let number: u32 = digits.parse().ok()?;
    Date::new((number / 10_000) as i16, (number / 100 % 100) as i8, (number % 100) as i8).ok()
}

#[cfg(test)]
mod tests;
