//! The dates that a page shows, weighed by their place, their label and their markup.

use std::borrow::Cow;

use jiff::civil::Date;

use super::labels::{self, Label};
use super::{CHANGE, Clue, ENOUGH, Source};
use crate::Published;
use crate::article::place::{Page, Place};
use crate::article::role::Role;
use crate::date::{self, Found, Order};

/// Where an element may give its date for machines.
const ATTRIBUTES: [&str; 7] =
    ["datetime", "content", "title", "data-date", "data-time", "data-timestamp", "data-published"];
/// A longer line is running text, and only its two ends are searched.
const MAX_LINE_BYTES: usize = 300;
const END_BYTES: usize = 70;
/// Of elements, and again of lines.
const MAX_SIGHTINGS: usize = 150;

/// A date, and how it is presented.
struct Sighting {
    date: Published,
    part: usize,
    line: usize,
    label: Option<Label>,
    /// What its markup and the rest of its line add to its weight.
    form: i32,
}

/// `month` completes a date that has no year.
pub(super) fn clues(page: &Page, order: Option<Order>, month: Option<Date>) -> Vec<Clue> {
    let layout = page.layout;
    let lines = || (0..layout.paragraphs.len()).filter(|&line| has_digits(&layout.paragraphs[line].text));
    let short =
        lines().map(|line| layout.paragraphs[line].text.as_str()).filter(|text| text.len() < END_BYTES);
    let order = date::order_shown(short.filter(|text| text.contains('/')).take(MAX_SIGHTINGS)).or(order);
    let marked = (1..layout.parts.len()).filter_map(|part| in_element(page, part, order, month));
    let written = lines().flat_map(|line| in_line(page, line, order, month));
    let mut sightings: Vec<_> = marked.take(MAX_SIGHTINGS).chain(written.take(MAX_SIGHTINGS)).collect();
    sightings.retain(|it| it.label != Some(Label::Other) && !page.is_foreign(it.part, it.line));
    sightings.iter().map(|sighting| weigh(page, sighting, &sightings)).collect()
}

/// Many sites declare a moment in UTC and show it in their own time, in which it may be another day.
pub(super) fn in_local_time(page: &Page, declared: Published, order: Option<Order>) -> Published {
    if !declared.is_utc() || !declared.has_time() {
        return declared;
    }
    let is_byline = |&line: &usize| {
        let text = &page.layout.paragraphs[line].text;
        text.len() <= MAX_LINE_BYTES && has_digits(text)
    };
    let mut shown = page.head().filter(is_byline).flat_map(|line| in_line(page, line, order, None));
    let is_own = |it: &Sighting| {
        it.form > 0
            && matches!(it.label, None | Some(Label::Publication))
            && !page.is_foreign(it.part, it.line)
    };
    let other_day = shown.find(is_own).map(|it| it.date).filter(|date| date.day() != declared.day());
    other_day.and_then(|shown| declared.reading_as(shown)).unwrap_or(declared)
}

fn weigh(page: &Page, sighting: &Sighting, all: &[Sighting]) -> Clue {
    let &Sighting { date, part, line, label, form } = sighting;
    let place = match page.place(line) {
        Place::Head(distance) => 52 - distance.min(24) as i32,
        Place::Above(distance) => 46 - 3 * distance as i32,
        Place::Foot(distance) => 34 - distance as i32,
        Place::Within => 8,
        Place::Elsewhere => 0,
    };
    // The dates of a list are marked up alike.
    let style = |part: usize| {
        [part, page.layout.parts[part].parent].map(|it| (page.layout.tag(it), page.layout.parts[it].class))
    };
    let others = all.iter().filter(|it| it.line != line && it.date.day() != date.day());
    let alike = others.filter(|it| style(it.part) == style(part)).count();
    // A page with one date outside its prose has little else to date, unless that is today's, far above.
    let is_only_day = form > 0
        && (place > 0 || line > page.head().start)
        && all.iter().all(|it| it.form <= 0 || it.date.day() == date.day());
    let is_by_headline = matches!(page.place(line), Place::Head(..=6) | Place::Above(..=2));
    let weight = if is_only_day { (place + form).max(ENOUGH) } else { place + form }
        + if label.is_some() { 25 } else { 0 }
        - if page.is_aside(part) && !(is_only_day && place > 10) { 20 } else { 0 }
        - if alike > usize::from(is_by_headline) { 15 } else { 0 }
        - if date.day().year() < 1995 { 40 } else { 0 };
    let text = page
        .layout
        .paragraphs
        .get(line)
        .filter(|it| it.text.len() <= MAX_LINE_BYTES)
        .map_or("", |it| &it.text);
    match label {
        Some(Label::Change) => Clue { date, weight: (weight + 10).min(CHANGE), source: Source::Change },
        _ if date::depends_on_order(text) => Clue { date, weight, source: Source::Ambiguous },
        _ => Clue { date, weight, source: Source::Shown },
    }
}

/// An element that is named as a date. Its text may be hidden, or in pieces, or lack the year.
fn in_element(page: &Page, part: usize, order: Option<Order>, month: Option<Date>) -> Option<Sighting> {
    let layout = page.layout;
    let (element, line) = (layout.parts[part].element, layout.parts[part].line);
    if layout.parts[part].paragraphs.len() > 4 {
        return None;
    }
    let names = layout.names(part);
    let is_named = matches!(element.name(), "time" | "relative-time") || labels::is_date_name(&names);
    let has_dated_title = matches!(element.name(), "abbr" | "span" | "a")
        && element.attr("title").is_some_and(|title| date::is_only_date(title, order));
    if !is_named && !has_dated_title {
        return None;
    }
    let text = layout.spaced_text(part);
    let found = date::all_in(&text, order).next();
    let for_machines = ATTRIBUTES.iter().find_map(|name| date::parse_in(element.attr(name)?, order));
    let date = match (for_machines, found.as_ref().map(|it| it.date)) {
        (Some(stated), Some(shown))
            if stated.is_utc() && stated.has_time() && stated.day() != shown.day() =>
        {
            stated.reading_as(shown).unwrap_or(stated)
        }
        (stated, shown) => stated.or(shown).or_else(|| date::in_month(&text, month?))?,
    };
    let (before, after) = match &found {
        Some(found) => (&text[..found.span.start], &text[found.span.end..]),
        None => (text.as_str(), ""),
    };
    let in_words = labels::in_words(before, after).or_else(|| labels::in_words(&lead_in(page, part), ""));
    let outer = || labels::in_names(&layout.names(page.boxes(part).nth(1)?));
    let is_microdata = names.contains("datepublished");
    let label = match labels::in_names(&names) {
        Some(Label::Change) if for_machines.is_some() && text.is_empty() => Some(Label::Change),
        label if is_microdata => label,
        label => in_words.or(label).or_else(outer),
    };
    let form = match is_microdata {
        true => 50,
        false if text.len() > 2 * END_BYTES => 0,
        false => 15 + 5 * i32::from(for_machines.is_some()),
    };
    Some(Sighting { date, part, line, label, form })
}

/// The words that lead up to an element: those before it on its line, or else a label on the line before.
fn lead_in(page: &Page, part: usize) -> String {
    let layout = page.layout;
    let (line, offset) = (layout.parts[part].line, layout.parts[part].offset);
    let before = layout.paragraphs.get(line).and_then(|it| it.text.get(..offset)).unwrap_or_default();
    if before.is_empty() {
        return label_above(page, line).to_owned();
    }
    let before = &before[before.floor_char_boundary(before.len().saturating_sub(END_BYTES))..];
    // What comes before an earlier date is that one's label.
    let from = date::all_in(before, None).last().map_or(0, |found| found.span.end);
    before[from..].to_owned()
}

fn label_above<'a>(page: &Page<'a>, line: usize) -> &'a str {
    let above = line.checked_sub(1).filter(|&above| Some(above) != page.headline);
    let above = above.and_then(|above| page.layout.paragraphs.get(above));
    above.filter(|it| it.length < 26 && it.linked == 0 && !has_digits(&it.text)).map_or("", |it| &it.text)
}

/// The dates in a line, and the text that their spans are in.
fn written<'a>(
    page: &Page<'a>,
    line: usize,
    order: Option<Order>,
    month: Option<Date>,
) -> (Cow<'a, str>, Vec<Found>) {
    let (layout, place) = (page.layout, page.place(line));
    let (text, part) = (layout.paragraphs[line].text.as_str(), layout.paragraphs[line].owner);
    let is_near = !matches!(place, Place::Within | Place::Elsewhere);
    if text.len() > MAX_LINE_BYTES {
        let is_at_end = |it: &Found| it.span.start < END_BYTES || it.span.end + END_BYTES > text.len();
        let searched = if is_near { &text[..text.floor_char_boundary(2000)] } else { "" };
        return (text.into(), date::all_in(searched, order).filter(is_at_end).collect());
    }
    let found: Vec<Found> = date::all_in(text, order).take(3).collect();
    if !found.is_empty() || !is_near {
        return (text.into(), found);
    }
    // Only a style sheet keeps a date apart from the name before it and the count of comments after it.
    let spaced =
        if layout.parts[part].paragraphs.len() == 1 { layout.spaced_text(part) } else { text.into() };
    let mut found: Vec<Found> = date::all_in(&spaced, order).take(3).collect();
    if found.is_empty() && spaced.len() < END_BYTES && Some(line) != page.headline {
        let is_plain = !layout.paragraphs[line].ends_sentence() && !layout.is_heading(line);
        let date = month.filter(|_| is_plain).and_then(|month| date::in_month(&spaced, month));
        found.extend(date.map(|date| Found { date, span: spaced.len()..spaced.len() }));
    }
    (spaced.into(), found)
}

fn in_line(page: &Page, line: usize, order: Option<Order>, month: Option<Date>) -> Vec<Sighting> {
    let (layout, paragraph) = (page.layout, &page.layout.paragraphs[line]);
    let (text, found) = written(page, line, order, month);
    let (text, part) = (&*text, paragraph.owner);
    let mut from = 0;
    let sight = |found: Found| {
        let (before, after) = (&text[from..found.span.start], &text[found.span.end..]);
        let lead_in = if found.span.start == 0 { label_above(page, line) } else { before };
        from = found.span.end;
        let names: Vec<String> = page.boxes(part).take(3).map(|part| layout.names(part)).collect();
        let mut label = labels::in_words(lead_in, after).or_else(|| labels::in_names(names.first()?));
        let is_byline =
            names.iter().any(|names| labels::is_byline_name(names) || labels::is_date_name(names))
                || page.boxes(part).take(3).any(|part| layout.parts[part].role == Role::Byline);
        let rest = text.len() - found.span.len();
        let is_prose = rest > 2 * END_BYTES || (rest > 40 && paragraph.ends_sentence());
        let form = match label {
            _ if is_byline && rest < MAX_LINE_BYTES => 10,
            _ if is_prose && is_dateline(&text[..found.span.start], after) => 0,
            // "This entry was posted on", and not a report of what somebody else published.
            Some(Label::Publication) if is_prose && is_about_itself(text) => 10,
            _ if is_prose || (Some(line) == page.headline && rest > 20) => {
                label = label.filter(|&label| label == Label::Other);
                -40
            }
            _ if rest <= 25 => 8,
            _ if layout.is_heading(line) => -15,
            _ => -3,
        };
        Sighting { date: found.date, part, line, label, form }
    };
    found.into_iter().map(sight).collect()
}

/// "Berlin, 4 May 2026 – " before a text, or "(APA, 4.5.2026)" after it.
fn is_dateline(before: &str, after: &str) -> bool {
    let is_set_off = before.trim_end().is_empty()
        || before.trim_end().trim_end_matches(" den").ends_with([',', '(', '–', '-', '/', '|']);
    let opens = before.len() < 45
        && before.split_whitespace().count() <= 4
        && after.trim_start().starts_with(['.', ':', ')', '-', '–', '—', '|', '/', '(']);
    is_set_off && (opens || after.trim_matches([' ', '.']) == ")")
}

fn is_about_itself(line: &str) -> bool {
    const OPENINGS: &str = "this entry|this post|this article|this story|posted|published|originally|first published|\
        dieser beitrag|dieser eintrag|dieser artikel|der beitrag|veröffentlicht|geschrieben|verfasst|publi|cet article|\
        ce contenu|cette entrée|esta entrada|este artículo|questo articolo|questa voce|dit bericht|dette innlegget|\
        dette indlæg|det här inlägget|ten wpis";
    let line = line.to_lowercase();
    OPENINGS.split('|').any(|opening| line.starts_with(opening))
}

fn has_digits(text: &str) -> bool {
    text.contains(char::is_numeric)
}
