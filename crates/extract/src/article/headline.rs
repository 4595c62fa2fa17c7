//! The headline, without the site's name.

use std::collections::HashSet;

use super::layout::Layout;
use super::{about, one_line};
use crate::declared::Declared;

const SEPARATORS: [&str; 14] =
    [" | ", " - ", " – ", " — ", " :: ", " · ", " • ", " » ", " / ", "｜", "|", "--", "_", "："];
/// Any other symbols between two spaces are a separator too, but for these, which stand in for words.
const WORDLIKE: &str = "&+=%$€£#§×?!.,…'\"“”„‘’()[]";
/// No page has more menu than this before its headline.
const SEARCHED_PARAGRAPHS: usize = 3000;

pub(super) struct Headline {
    pub title: Option<String>,
    /// Where the page shows it.
    pub paragraph: Option<usize>,
    /// What the title element adds after it, which is usually the site's name.
    pub suffix: Option<String>,
}

pub(super) fn headline(layout: &Layout, declared: &Declared, site_names: &[String]) -> Headline {
    let clean = |title: &str| {
        let title = without_site_name(&one_line(title)?, site_names).to_owned();
        Some(title).filter(|title| !is_site_name(title, site_names))
    };
    let meta = |name| declared.metas(&[name]).next().and_then(clean);
    let stated =
        about::articles(declared).into_iter().find_map(|article| clean(article.get("headline")?.as_str()?));
    let titles =
        [meta("og:title"), stated.clone(), meta("twitter:title"), declared.title.as_deref().and_then(clean)];
    let titles: Vec<String> = titles.into_iter().flatten().collect();

    let paragraph = shown(layout, &titles, site_names);
    let shown = paragraph.and_then(|index| {
        let block = &layout.parts[layout.paragraphs[index].block];
        let lines = if layout.is_heading(index) { block.paragraphs.clone() } else { index..index + 1 };
        one_line(&layout.text(lines.take(4)))
    });
    let title = match titles.first() {
        Some(title) => Some(confirmed_part(title, shown.as_deref(), stated.as_deref()).to_owned()),
        None => shown,
    };
    let suffix = title.as_deref().and_then(|title| suffix(&one_line(declared.title.as_deref()?)?, title));
    Headline { title, paragraph, suffix }
}

/// What a title adds to the headline that the page shows or states is a section, a site or search keywords.
fn confirmed_part<'a>(title: &'a str, shown: Option<&'a str>, stated: Option<&str>) -> &'a str {
    let (shown_letters, stated_letters) = (shown.map(letters), stated.map(letters));
    if let (Some(shown), Some(agreed)) = (shown, &shown_letters)
        && shown_letters == stated_letters
        && letters(title).ends_with(agreed)
        && agreed.len() > 60
    {
        return shown;
    }
    let confirmed = cuts(title).find_map(|(before, after)| {
        let is_shown = |piece| Some(letters(piece)) == shown_letters;
        if is_shown(before) || (Some(letters(before)) == stated_letters && before.len() > after.len()) {
            Some(before)
        } else {
            (is_shown(after) && after.len() > before.len()).then_some(after)
        }
    });
    confirmed.unwrap_or(title)
}

fn suffix(page_title: &str, headline: &str) -> Option<String> {
    let headline = letters(headline);
    let (_, added) = cuts(page_title).find(|(before, _)| letters(before) == headline)?;
    Some(cuts(added).next().map_or(added, |(_, last)| last).to_owned())
        .filter(|name| (2..=40).contains(&name.len()))
}

/// The heading most like one of the declared titles, with h1 preferred.
fn shown(layout: &Layout, titles: &[String], site_names: &[String]) -> Option<usize> {
    let titles: Vec<_> = titles.iter().map(|title| trigrams(title)).collect();
    let mut best = (0.0, None);
    for (index, paragraph) in layout.paragraphs.iter().enumerate().take(SEARCHED_PARAGRAPHS) {
        let is_h1 = layout.ancestors(paragraph.block).take(2).any(|part| layout.tag(part) == "h1");
        let is_named = || {
            let mut classes = layout.ancestors(paragraph.owner).take(2).map(|part| layout.parts[part].class);
            classes.any(|class| {
                ["title", "Title", "headline", "Headline"].iter().any(|name| class.contains(name))
            })
        };
        let is_candidate = is_h1
            || layout.tag(paragraph.block) == "h2"
            || (paragraph.linked == 0 && (layout.is_heading(index) || is_named()));
        if !is_candidate || paragraph.length > 400 || is_site_name(&paragraph.text, site_names) {
            continue;
        }
        let own = trigrams(&paragraph.text);
        let likeness = titles.iter().map(|title| likeness(&own, title)).fold(0.0, f64::max);
        let score = match is_h1 {
            true if paragraph.linked == 0 || likeness > 0.5 => likeness + 0.5,
            false if likeness > 0.7 => likeness,
            _ => 0.0,
        };
        if score > best.0 {
            best = (score, Some(index));
        }
    }
    best.1
}

/// Each way to cut a title in two at a separator.
fn cuts(title: &str) -> impl Iterator<Item = (&str, &str)> {
    let all = SEPARATORS.iter().flat_map(move |separator| {
        title
            .rmatch_indices(separator)
            .map(move |(at, _)| (title[..at].trim(), title[at + separator.len()..].trim()))
    });
    let unusual = title.rmatch_indices(' ').filter_map(|(at, _)| {
        let (before, mark) = title[..at].rsplit_once(' ')?;
        let is_mark = !mark.contains(|letter: char| letter.is_alphanumeric() || WORDLIKE.contains(letter));
        is_mark.then(|| (before.trim(), title[at..].trim()))
    });
    all.chain(unusual).filter(|(before, after)| !before.is_empty() && !after.is_empty())
}

fn without_site_name<'a>(title: &'a str, site_names: &[String]) -> &'a str {
    let resembles_site_name = |piece: &str| {
        let piece = letters(piece);
        site_names
            .iter()
            .any(|name| name.len().min(piece.len()) > 2 && (piece.contains(name) || name.contains(&piece)))
    };
    let cut = cuts(title).find_map(|(before, after)| {
        let is_short = after.len() < before.len() && after.split(' ').count() <= 4;
        if is_site_name(after, site_names) || (is_short && resembles_site_name(after)) {
            Some(before)
        } else {
            is_site_name(before, site_names).then_some(after)
        }
    });
    // The site's name may have a slogan or a byline after it.
    let before_site = || {
        let opens_with_site = |after| cuts(after).any(|(name, _)| is_site_name(name, site_names));
        cuts(title)
            .take(8)
            .find(|&(before, after)| before.contains(' ') && opens_with_site(after))
            .map(|(before, _)| before)
    };
    let title = cut.or_else(before_site).unwrap_or(title);
    // A `|` is never part of a sentence, so a shorter piece after one is a section or a site.
    title
        .split_once(" | ")
        .filter(|(before, after)| before.len() > after.len())
        .map_or(title, |(before, _)| before)
}

fn is_site_name(text: &str, site_names: &[String]) -> bool {
    site_names.contains(&letters(text))
}

/// Text reduced to what stays the same between a page's spellings of it.
pub(super) fn letters(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn trigrams(text: &str) -> HashSet<[char; 3]> {
    letters(text).chars().collect::<Vec<_>>().array_windows().copied().collect()
}

/// From 0 for nothing shared to 1 for the same.
fn likeness(a: &HashSet<[char; 3]>, b: &HashSet<[char; 3]>) -> f64 {
    2.0 * a.intersection(b).count() as f64 / (a.len() + b.len()).max(1) as f64
}
