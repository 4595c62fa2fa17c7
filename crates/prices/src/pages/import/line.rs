//! One row of a file of prices.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use mannerly_extract::{Condition, Gtin, Money, Offer, amount_readings, availability_named};
use mannerly_rules::parse_address;
use mannerly_rules::table::Row;
use url::Url;

const URL: &[&str] = &["url", "address", "link", "product_url"];
const DATE: &[&str] = &["date", "first_seen", "time", "timestamp", "day", "dato"];
const PRICE: &[&str] = &["price", "pris"];
pub(super) const REQUIRED: &[&[&str]] = &[URL, DATE, PRICE];

const MAX_TEXT_BYTES: usize = 400;

/// Anything earlier is a slip of the pen.
const FIRST_YEAR: i16 = 1990;

/// What the file says was offered, and when.
pub(super) struct Line {
    pub(super) number: usize,
    pub(super) url: Url,
    pub(super) first_seen: Timestamp,
    pub(super) last_seen: Timestamp,
    /// Its `variant` is empty unless the file gives one.
    pub(super) offer: Offer,
    /// The file says whether it is a from-price or a bulk price.
    pub(super) says_if_for_one: bool,
}

impl Line {
    /// The error is the reason, for a person.
    pub(super) fn read(row: &Row, now: Timestamp) -> Result<Self, String> {
        if row.overflows() {
            return Err(
                "it has more cells than the header; put quotes around a cell that holds a comma".into()
            );
        }
        let url = cell(row, URL, |text| parse_address(text).map_err(|error| error.to_string()))?;
        let url = url.ok_or("it has no url")?;
        let first_seen = cell(row, DATE, |text| time(text, now))?.ok_or("it has no date")?;
        let last_seen = cell(row, &["last_seen", "until"], |text| time(text, now))?.unwrap_or(first_seen);
        if last_seen < first_seen {
            return Err("last_seen is before its date".into());
        }
        if cell(row, &["voided"], truth)? == Some(true) {
            return Err("it is marked as voided".into());
        }
        let offer = offer(row)?;
        if offer.price.is_none() && offer.availability.is_none() {
            return Err("it has no price".into());
        }
        let says_if_for_one = row.get(&["from_price"]).or(row.get(&["min_quantity"])).is_some();
        Ok(Self { number: row.line, url, first_seen, last_seen, offer, says_if_for_one })
    }
}

fn offer(row: &Row) -> Result<Offer, String> {
    let text = |names: &[&str]| cell(row, names, short_text);
    let mut offer = Offer::default();
    offer.variant = text(&["variant"])?.unwrap_or_default();
    (offer.name, offer.brand, offer.seller) = (text(&["name"])?, text(&["brand"])?, text(&["seller"])?);
    (offer.sku, offer.mpn, offer.gtin) =
        (text(&["sku"])?, text(&["mpn"])?, cell(row, &["gtin", "ean"], gtin)?);
    (offer.color, offer.size) = (text(&["color", "colour"])?, text(&["size"])?);
    offer.price = cell(row, PRICE, amount)?;
    offer.list_price = cell(row, &["list_price"], amount)?;
    offer.member_price = cell(row, &["member_price"], amount)?;
    offer.currency = cell(row, &["currency", "valuta"], crate::source_terms::currency_code)?;
    offer.availability = cell(row, &["availability"], |text| {
        availability_named(text).map(str::to_owned).ok_or("use schema.org's words, such as InStock".into())
    })?;
    offer.condition = cell(row, &["condition"], |text| {
        serde_json::from_value::<Condition>(text.to_lowercase().into())
            .map_err(|_| "use new, used, refurbished or damaged".into())
    })?;
    offer.vat_included = cell(row, &["vat_included"], truth)?;
    offer.from_price = cell(row, &["from_price"], truth)?.unwrap_or(false);
    let quantity = |text: &str| text.parse::<u32>().map_err(|_| "it is no whole number".to_owned());
    offer.min_quantity = cell(row, &["min_quantity"], quantity)?.filter(|least| *least > 1);
    Ok(offer)
}

fn cell<T>(row: &Row, names: &[&str], read: impl Fn(&str) -> Result<T, String>) -> Result<Option<T>, String> {
    let named =
        |text: &str, why| format!("{} \"{}\": {why}", names[0], text.chars().take(60).collect::<String>());
    row.get(names).map(|text| read(text).map_err(|why| named(text, why))).transpose()
}

fn short_text(text: &str) -> Result<String, String> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(format!("it is over the limit of {MAX_TEXT_BYTES} bytes"));
    }
    Ok(text.split_whitespace().collect::<Vec<_>>().join(" "))
}

fn amount(text: &str) -> Result<Money, String> {
    match amount_readings(text)[..] {
        [amount] if !text.starts_with('(') => Ok(amount),
        [one, other] if !text.contains(['e', 'E']) => {
            Err(format!("it could be {one} or {other}; write it as one of them"))
        }
        _ => Err("write one amount above zero, such as 1299.50".into()),
    }
}

fn gtin(text: &str) -> Result<Gtin, String> {
    // A spreadsheet takes a GTIN for a number, and drops its zeros.
    let digits = text.trim_end_matches(".0");
    let digits = if (9..12).contains(&digits.len()) { format!("{digits:0>12}") } else { digits.to_owned() };
    digits.parse().map_err(|error| format!("{error}"))
}

fn truth(text: &str) -> Result<bool, String> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "1" => Ok(true),
        "false" | "no" | "0" => Ok(false),
        _ => Err("use true or false".into()),
    }
}

/// A time with no zone is taken for UTC, and a date for its midnight.
fn time(text: &str, now: Timestamp) -> Result<Timestamp, String> {
    let local = || {
        let (day, clock) = text.split_once(' ').unwrap_or((text, "00:00"));
        let formats = ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y"];
        let day = formats.into_iter().find_map(|format| Date::strptime(format, day).ok())?;
        Some(day.to_datetime(format!("{clock:0>5}").parse().ok()?))
    };
    let in_utc = || Offset::UTC.to_timestamp(text.parse::<DateTime>().ok().or_else(local)?).ok();
    let time =
        text.parse().ok().or_else(in_utc).filter(|it| Offset::UTC.to_datetime(*it).year() >= FIRST_YEAR);
    let time = time.ok_or(format!("write it year first, as 2026-03-01, and from {FIRST_YEAR} on"))?;
    if time > now { Err("it is in the future".into()) } else { Ok(time) }
}
