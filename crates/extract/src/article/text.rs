//! Chooses the paragraphs that make up the article.

use std::collections::HashSet;

use super::body::{self, Styles, prose};
use super::layout::Layout;
use super::role::Role;
use super::{clutter, wording, wrappers};

/// A shorter paragraph may repeat for good reason, as a refrain or a table's cell does.
const SHORTEST_DUPLICATE: usize = 80;
/// What it takes for a paragraph in an unusual style to open or close the article.
const SUBSTANTIAL_PROSE: f64 = 100.0;
const STANDFIRST_REACH: usize = 12;

pub(super) fn paragraphs(layout: &mut Layout, headline: Option<usize>, descriptions: &[&str]) -> Vec<usize> {
    let cards = clutter::cards(layout);
    wrappers::clear_names(layout, &cards, headline);
    let layout = &*layout;
    let core = body::core(layout, &cards, headline).unwrap_or(0);
    let mut clutter = clutter::around(layout, &cards, core);
    let styles = Styles::of(layout, core, &clutter);
    clutter::mark_captions(layout, &styles, &mut clutter);
    let body = body::widen(layout, core, &clutter, &styles, headline);

    let mut seen = HashSet::new();
    let belongs = |&index: &usize| {
        let paragraph = &layout.paragraphs[index];
        let is_foreign = clutter[index]
            || Some(index) == headline
            || is_cross_reference(layout, index)
            || wording::is_boilerplate(paragraph);
        !is_foreign && (paragraph.length < SHORTEST_DUPLICATE || seen.insert(&paragraph.text))
    };
    let mut kept: Vec<usize> = layout.parts[body].paragraphs.clone().filter(belongs).collect();
    cut_trailing_sections(layout, &styles, &mut kept);
    trim_edges(layout, &styles, &mut kept);

    if let (Some(headline), Some(&first)) = (headline, kept.first()) {
        let is_new = |index: usize| {
            kept.iter().take(3).all(|&other| layout.paragraphs[other].text != layout.paragraphs[index].text)
        };
        let standfirst = (headline + 1..first)
            .take(STANDFIRST_REACH)
            .find(|&index| is_standfirst(layout, index, clutter[index], descriptions) && is_new(index));
        kept.splice(..0, standfirst);
    }
    kept
}

/// Ends the text at a heading such as "Related stories", unless the article's own style goes on after it.
fn cut_trailing_sections(layout: &Layout, styles: &Styles, kept: &mut Vec<usize>) {
    let is_usual = |&index: &usize| {
        styles.is_usual(layout, &layout.paragraphs[index]) && prose(&layout.paragraphs[index]) > 0.0
    };
    let (Some(last_usual), Some(&last)) = (kept.iter().copied().rfind(is_usual), kept.last()) else { return };
    let is_closing = |&index: &usize| {
        wording::opens_trailing_section(&layout.paragraphs[index])
            || wording::opens_comments(&layout.paragraphs[index])
    };
    if let Some(end) = (last_usual + 1..last).find(is_closing) {
        kept.retain(|&index| index < end);
    }
}

/// Drops the bylines before the text, and the appeals and stray headings after it.
fn trim_edges(layout: &Layout, styles: &Styles, kept: &mut Vec<usize>) {
    let is_text = |index: usize| {
        let paragraph = &layout.paragraphs[index];
        let is_listed = matches!(layout.tag(paragraph.block), "li" | "td" | "th" | "pre");
        let is_usual = styles.is_usual(layout, paragraph) && !paragraph.is_link();
        !layout.is_heading(index) && (is_usual || is_listed || prose(paragraph) > SUBSTANTIAL_PROSE)
    };
    let is_edge = |&index: &usize| is_text(index) && !wording::is_appeal(&layout.paragraphs[index]);
    if let (Some(first), Some(last)) = (kept.iter().position(is_edge), kept.iter().rposition(is_edge)) {
        let has_heading =
            first > 0 && layout.is_heading(kept[first - 1]) && kept[first - 1] + 1 == kept[first];
        kept.truncate(last + 1);
        kept.drain(..first - usize::from(has_heading));
    }
}

/// The summary under the headline: named as one, or repeated as the page's description.
fn is_standfirst(layout: &Layout, index: usize, is_clutter: bool, descriptions: &[&str]) -> bool {
    let paragraph = &layout.paragraphs[index];
    let is_named =
        layout.ancestors(paragraph.owner).take(3).any(|part| layout.parts[part].role == Role::Standfirst);
    let opens_alike = |description: &&str| {
        description.chars().zip(paragraph.text.chars()).take_while(|(a, b)| a == b).count() >= 40
    };
    prose(paragraph) > 15.0 && ((is_named && !is_clutter) || descriptions.iter().any(opens_alike))
}

/// A line that only sends the reader to another page. Sources and quotations stay.
fn is_cross_reference(layout: &Layout, index: usize) -> bool {
    let paragraph = &layout.paragraphs[index];
    let tag = layout.tag(paragraph.block);
    let is_source = paragraph.cites && (tag == "li" || paragraph.text.starts_with("http"));
    let is_sentence = paragraph.ends_sentence() && paragraph.unlinked() > 0;
    paragraph.is_link()
        && !(is_source || is_sentence || layout.is_heading(index) || layout.is_set_apart(paragraph))
}
