//! The names that a page shows by its headline or at the end of its text.

use super::names;
use crate::article::place::{Page, Place};
use crate::refusal::mentions;

const NAMES: &str = "author|byline|autor|auteur|forfatter|writer";
const NOT_NAMES: &str = "bio|desc|avatar|image|photo|social|twitter|follow|job|role|position|title|label|prefix|\
    date|time|mail|authorit|authoriz";
const MAX_LINE_LENGTH: usize = 160;
/// A line of the text with so many words in lower case is a sentence, and no byline.
const MIN_SENTENCE_WORDS: usize = 4;
const MAX_ELEMENTS: usize = 40;
/// Words of a name that need no capital.
const PARTICLES: &str = "van|von|der|den|de|del|della|di|da|dos|du|la|le|bin|al|el|ten|ter|y|af|zu|of|the";

pub(super) fn names(page: &Page) -> Vec<String> {
    let at_head: fn(Place) -> bool = |place| matches!(place, Place::Head(_) | Place::Above(..=4));
    let at_foot: fn(Place) -> bool = |place| matches!(place, Place::Foot(..=8));
    let found = [at_head, at_foot]
        .into_iter()
        .find_map(|is_near| marked(page, is_near).or_else(|| worded(page, is_near)));
    found.unwrap_or_default()
}

/// The innermost elements that are named for an author or link to one, on the first line that has any.
fn marked(page: &Page, is_near: fn(Place) -> bool) -> Option<Vec<String>> {
    let layout = page.layout;
    let is_marked = |&part: &usize| {
        let (element, line) = (layout.parts[part].element, layout.parts[part].line);
        if !is_near(page.place(line)) || layout.parts[part].paragraphs.len() > 3 {
            return false;
        }
        let names = layout.names(part);
        let is_profile = element.attr("rel").is_some_and(|rel| rel.contains("author"))
            || element
                .attr("href")
                .is_some_and(|href| mentions(href, "/author/|/authors/|/autor/|/autoren/|/auteur/"));
        is_profile || (mentions(&names, NAMES) && !mentions(&names, NOT_NAMES))
    };
    let is_own = |&part: &usize| {
        !page.is_foreign(part, layout.parts[part].line) && !page.is_aside(part) && !is_mentioned(page, part)
    };
    let read = |part: usize| {
        let lines = layout.parts[part].paragraphs.clone();
        let texts = match lines.len() {
            0 | 1 => {
                // Only a style sheet may keep whole names apart, or a given name from a surname.
                let runs: Vec<&str> = layout.text_runs(part).collect();
                let are_names = runs.iter().all(|run| run.contains(' '));
                vec![runs.join(if are_names { ", " } else { " " })]
            }
            _ => lines.map(|line| layout.paragraphs[line].text.clone()).collect(),
        };
        let is_declared = layout.parts[part].element.attr("itemprop") == Some("author") && texts.len() == 1;
        let mut found =
            texts.iter().filter(|text| text.len() <= MAX_LINE_LENGTH).map(|text| match likely_names(text) {
                names if names.is_empty() && is_declared => names::in_all(std::iter::once(text.as_str())),
                names => names,
            });
        Some((part, found.find(|names| !names.is_empty())?))
    };
    let found: Vec<_> = (1..layout.parts.len())
        .filter(is_marked)
        .take(MAX_ELEMENTS)
        .filter(is_own)
        .filter_map(read)
        .collect();
    let holds_another =
        |outer: usize| found.iter().any(|(inner, _)| layout.ancestors(*inner).skip(1).any(|it| it == outer));
    let mut innermost = found.iter().filter(|(part, _)| !holds_another(*part)).peekable();
    let first = &layout.parts[innermost.peek()?.0];
    let is_alike = |part: usize| {
        let other = &layout.parts[part];
        other.line <= first.line + 4
            && other.class == first.class
            && other.element.name() == first.element.name()
    };
    Some(names::in_all(
        innermost.filter(|(part, _)| is_alike(*part)).flat_map(|(_, names)| names).map(String::as_str),
    ))
}

/// Whether the part is a few words in a sentence of the story, which name someone that it is about.
fn is_mentioned(page: &Page, part: usize) -> bool {
    let part = &page.layout.parts[part];
    let Some(paragraph) = page.layout.paragraphs.get(part.line) else { return false };
    let text = paragraph.text.as_str();
    let mut small = text.split(' ').filter(|word| word.starts_with(char::is_lowercase));
    // As in a closing "Ann Berg is our harbour reporter."
    let is_about_the_author = part.offset == 0
        && !page.is_in_text(part.line + 1)
        && small.clone().next().is_some_and(|verb| {
            matches!(verb, "is" | "ist" | "er" | "är" | "est" | "es" | "writes" | "covers")
        });
    part.paragraphs.is_empty()
        && page.is_in_text(part.line)
        && paragraph.ends_sentence()
        && small.nth(MIN_SENTENCE_WORDS - 1).is_some()
        && !is_about_the_author
        && (paragraph.length > MAX_LINE_LENGTH
            || names::after_by(text).or_else(|| names::in_footer(text)).is_none())
}

/// A short line that says "By …", or "Posted on … by …".
fn worded(page: &Page, is_near: fn(Place) -> bool) -> Option<Vec<String>> {
    let lines = page.layout.paragraphs.iter().enumerate();
    let mut near = lines.filter(|&(line, it)| {
        it.length <= MAX_LINE_LENGTH && Some(line) != page.headline && is_near(page.place(line))
    });
    near.find_map(|(line, paragraph)| {
        let text = paragraph.text.as_str();
        let after_date = || {
            let date = crate::date::all_in(text, None).next().filter(|date| date.span.start < 30)?;
            names::after_by(text[date.span.end..].trim_start_matches([' ', ',', '|', '·', '•', '-', '–']))
        };
        let in_footer = names::in_footer(text);
        let rest = names::after_by(text).or(in_footer).or_else(after_date)?;
        let found = likely_names(rest);
        // "By Monday, Ann Berg had left." is a sentence.
        let is_sentence = in_footer.is_none()
            && paragraph.ends_sentence()
            && rest.split(' ').count() > 3 * found.len()
            && !text.ends_with(".m.");
        // One word will do if it is an agency's initials.
        let is_whole = |name: &str| name.contains(' ') || name.chars().all(char::is_uppercase);
        let is_byline = found.first().is_some_and(|name| is_whole(name) && rest.starts_with(name.as_str()))
            && !is_sentence
            && !page.is_foreign(paragraph.owner, line)
            && !page.is_aside(paragraph.owner);
        is_byline.then_some(found)
    })
}

/// Nothing declares these to be names, so they must look like names.
fn likely_names(text: &str) -> Vec<String> {
    let mut found = names::in_all(std::iter::once(text));
    let fits = |word: &str| {
        !word.contains(|it: char| it.is_numeric() || matches!(it, ':' | '?' | '!'))
            && (!word.starts_with(char::is_lowercase)
                || PARTICLES.split('|').any(|particle| particle == word))
    };
    // A blogger's handle has no capital.
    found.retain(|name| name.split(' ').all(fits) || (name == text && !name.contains(' ')));
    found
}
