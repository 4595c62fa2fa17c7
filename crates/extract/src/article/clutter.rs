//! What lies around and inside an article without belonging to it.

use super::body::{Styles, prose};
use super::layout::Layout;
use super::role::Role;
use super::totals::Totals;

/// For each part, whether its shape is that of a teaser, a list of links, a captioned picture or a form.
pub(super) fn cards(layout: &Layout) -> Vec<bool> {
    let paragraphs = &layout.paragraphs;
    let length = Totals::of(paragraphs.iter().map(|paragraph| paragraph.length as f64));
    let links = Totals::of(paragraphs.iter().map(|paragraph| {
        if paragraph.is_link() && !(paragraph.cites && paragraph.length > 20) {
            paragraph.length as f64
        } else {
            0.0
        }
    }));
    let linked_headings = Totals::of(
        (0..paragraphs.len())
            .map(|at| f64::from(layout.is_heading(at) && paragraphs[at].is_link() && !paragraphs[at].cites)),
    );
    let long = Totals::of(paragraphs.iter().map(|paragraph| f64::from(paragraph.unlinked() > 250)));
    let set_apart = Totals::of(paragraphs.iter().map(|paragraph| f64::from(layout.is_set_apart(paragraph))));
    let is_card = |index: usize| {
        let part = &layout.parts[index];
        let range = &part.paragraphs;
        let length = length.over(range);
        match layout.tag(index) {
            _ if range.is_empty() => false,
            _ if part.has_field && length < 500.0 => true,
            _ if set_apart.over(range) > 0.0 => false,
            "figure" => part.has_picture && length < 600.0,
            "div" | "section" | "article" | "header" | "li" | "ul" | "ol" if range.len() > 1 => {
                (links.over(range) > 0.6 * length && long.over(range) == 0.0)
                    || (linked_headings.over(range) > 0.0 && length < 400.0)
            }
            _ => false,
        }
    };
    (0..layout.parts.len()).map(is_card).collect()
}

/// For each paragraph, whether it is clutter. What wraps the core, or makes up most of it, never is.
pub(super) fn around(layout: &Layout, cards: &[bool], core: usize) -> Vec<bool> {
    let parts = &layout.parts;
    let prose = Totals::of(layout.paragraphs.iter().map(prose));
    let core_range = &parts[core].paragraphs;
    // A long article is often cut into chapters that are all named alike.
    let names = |part: usize| (layout.tag(part), parts[part].class, parts[part].parent);
    let chapters: Vec<_> = layout
        .ancestors(core)
        .filter(|&part| !parts[part].class.is_empty() && parts[part].role == Role::Aside)
        .take(4)
        .map(names)
        .collect();
    let mut cluttered = vec![false; parts.len()];
    for (index, part) in parts.iter().enumerate().skip(1) {
        let shared = part.paragraphs.start.max(core_range.start)..part.paragraphs.end.min(core_range.end);
        let essential = !shared.is_empty() && prose.over(&shared) > 0.5 * prose.over(core_range);
        cluttered[index] = !essential
            && (cluttered[part.parent]
                || cards[index]
                || (part.role >= Role::Aside && !chapters.contains(&names(index))));
    }
    layout.paragraphs.iter().map(|paragraph| cluttered[paragraph.owner]).collect()
}

/// Marks the line or two that share a box with a picture and are not set like the article's text.
pub(super) fn mark_captions(layout: &Layout, styles: &Styles, clutter: &mut [bool]) {
    for (index, part) in layout.parts.iter().enumerate() {
        let lines = part.paragraphs.clone();
        let is_caption = |at: usize| {
            let paragraph = &layout.paragraphs[at];
            paragraph.length < 300
                && !layout.is_heading(at)
                && !styles.is_usual(layout, paragraph)
                && layout.tag(paragraph.block) != "li"
        };
        if part.has_picture && layout.tag(index) == "div" && lines.len() <= 3 && lines.clone().all(is_caption)
        {
            clutter[lines].fill(true);
        }
    }
}
