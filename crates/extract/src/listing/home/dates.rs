//! The text and attributes that date an article on a home page.

use scraper::node::Element;
use url::Url;

use super::address;
use crate::{Published, date};

/// Longer text is an excerpt, whose dates are those of the events that it tells of.
const MAX_BYLINE_CHARS: usize = 80;
const MAX_BYLINE_PARTS: usize = 4;
const MAX_RELATIVE_WORDS: usize = 8;
const AGO: &str = "ago siden sedan sitten geleden temu назад vor hace há fa il पहले";
const UNITS: &str = "min hour hr day week time dag døgn uke timm veck tunti päivä stunde tag woche heure jour semaine \
    hora día dia or giorn uur godz мин час дн मिनट घंट दिन";
const DAYS: [&str; 10] =
    ["yesterday", "today", "i går", "i dag", "igår", "idag", "gestern", "heute", "hier", "ayer"];
const DATE_ATTRIBUTES: [&str; 6] =
    ["datetime", "data-datetime", "data-date", "data-published", "data-timestamp", "data-time"];

#[derive(Clone, Copy)]
pub(super) struct Date {
    /// `None` where the page gives no calendar day.
    pub(super) published: Option<Published>,
    pub(super) source: Source,
}

/// The most trusted first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    Markup,
    Text,
    Address,
    /// The date of a change, which will do if there is no other.
    Update,
    /// "2 hours ago", "25 Dec", or a month in the address.
    Vague,
}

impl Date {
    pub(super) fn best(dates: impl Iterator<Item = Self>) -> Option<Self> {
        dates.min_by_key(|date| date.source)
    }
}

const VAGUE: Date = Date { published: None, source: Source::Vague };

pub(super) fn of_element(tag: &Element) -> Option<Date> {
    let names = || [tag.attr("itemprop"), tag.attr("class")].into_iter().flatten();
    let is_published = names().any(|name| name.to_ascii_lowercase().contains("published"));
    let is_update = !is_published && names().any(says_updated);
    let labelled = ["content", "title"].into_iter().filter(|_| is_published || tag.name() == "time");
    let published =
        DATE_ATTRIBUTES.into_iter().chain(labelled).find_map(|name| date::parse(tag.attr(name)?))?;
    Some(Date { published: Some(published), source: if is_update { Source::Update } else { Source::Markup } })
}

/// `is_marked` says that the text is in an element meant for a date.
pub(super) fn of_text(text: &str, is_marked: bool) -> Option<Date> {
    let parts =
        text.split(['|', '·', '•', '—', '–']).flat_map(|part| part.split(" - ")).take(MAX_BYLINE_PARTS);
    // The whole text comes first, as a dash may stand between the day and the time.
    Date::best(
        [text]
            .into_iter()
            .chain(parts.filter(|part| part.len() < text.len()))
            .filter_map(|part| of_phrase(part, is_marked)),
    )
}

fn of_phrase(text: &str, is_marked: bool) -> Option<Date> {
    let text = text.trim();
    if text.is_empty() || text.len() > 4 * MAX_BYLINE_CHARS {
        return None;
    }
    let has_digit = text.contains(|c: char| c.is_ascii_digit());
    let is_sentence = text.split_whitespace().count() > 7 && text.ends_with(['.', '…', '!', '?']);
    if has_digit
        && !is_sentence
        && text.split_whitespace().map(|word| word.chars().count() + 1).sum::<usize>() <= MAX_BYLINE_CHARS
        && let Some(published) = date::find_in_text(text)
    {
        let source = if says_updated(text) && !text.to_lowercase().contains("publ") {
            Source::Update
        } else {
            Source::Text
        };
        return Some(Date { published: Some(published), source });
    }
    // `03:21` alone is as likely the length of a video.
    let is_clock = text.bytes().all(|byte| byte.is_ascii_digit() || byte == b':');
    let is_reading_time = || ["read", "lese", "läs"].iter().any(|word| text.to_lowercase().contains(word));
    let is_partial = is_marked && has_digit && !is_clock && text.len() <= 24 && !is_reading_time();
    (is_partial || has_digit && is_incomplete(text) || is_relative(text, has_digit, is_marked))
        .then_some(VAGUE)
}

pub(super) fn of_address(url: &Url) -> Option<Date> {
    let exact =
        date::in_address(url).map(|published| Date { published: Some(published), source: Source::Address });
    exact.or_else(|| address::has_month(url).then_some(VAGUE))
}

/// `25 Dec`, which lacks a year, or `03/04/2020` and `25.12.20`, whose parts could be in another order.
fn is_incomplete(text: &str) -> bool {
    let is_numeric = |separator: char| {
        let is_day = |part: &str| part.len() <= 2 && matches!(part.parse(), Ok(1..=31));
        let is_year = |part: &str| matches!(part.len(), 2 | 4) && part.parse::<u16>().is_ok();
        matches!(Vec::from_iter(text.split(separator))[..], [first, second, year] if is_day(first) && is_day(second) && is_year(year))
    };
    text.len() <= 16
        && (is_numeric('/')
            || is_numeric('.')
            || text.contains(char::is_alphabetic) && date::find_in_text(&format!("{text} 2000")).is_some())
}

fn is_relative(text: &str, has_digit: bool, is_marked: bool) -> bool {
    if !has_digit && !is_marked {
        return false;
    }
    let text = text.to_lowercase();
    let words: Vec<&str> = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let is_unit = |word: &&str| word.len() == 1 || UNITS.split(' ').any(|unit| word.starts_with(unit));
    let is_ago = words.iter().any(|word| AGO.split(' ').any(|ago| ago == *word)) && words.iter().any(is_unit);
    words.len() <= MAX_RELATIVE_WORDS && is_ago
        || words.len() <= 3 && DAYS.iter().any(|day| text.starts_with(day))
}

fn says_updated(text: &str) -> bool {
    let text = text.to_lowercase();
    ["updated", "modified", "oppdatert", "uppdaterad", "opdateret", "aktualisiert"]
        .iter()
        .any(|word| text.contains(word))
}
