//! An article's text without the parts that its publisher marked `data-nosnippet`.
//!
//! The article is found first and the parts are taken out after. Otherwise a paywall's box, which is
//! often so marked, would go unseen, and a sidebar could take the place of a body that is.

use super::layout::{Layout, Paragraph};

pub(super) const ATTRIBUTE: &str = "data-nosnippet";

/// A shorter part, such as a button's label, may be in any text by chance.
const TELLING_BYTES: usize = 16;
/// Each is searched for in the whole text.
const MAX_SEARCHES: usize = 200;

/// `None` if nothing in these paragraphs is marked.
pub(super) fn text(layout: &Layout, paragraphs: &[usize]) -> Option<String> {
    let is_marked = paragraphs.iter().any(|&index| !layout.paragraphs[index].nosnippet.is_empty());
    is_marked.then(|| layout.text_by(paragraphs.iter().copied(), |paragraph| unmarked(paragraph).into()))
}

/// Whether a text that has no marks of its own, such as JSON-LD's, may repeat a marked part of the page.
pub(super) fn may_be_in(layout: &Layout, text: &str) -> bool {
    let parts = layout.paragraphs.iter().flat_map(|paragraph| {
        paragraph
            .nosnippet
            .iter()
            .filter_map(|part| paragraph.text.get(part.start..part.end.min(paragraph.text.len())))
    });
    let telling = parts.map(str::trim).filter(|part| part.len() >= TELLING_BYTES);
    telling.enumerate().any(|(searches, part)| searches == MAX_SEARCHES || text.contains(part))
}

fn unmarked(paragraph: &Paragraph) -> String {
    let (mut text, mut from) = (String::new(), 0);
    for part in &paragraph.nosnippet {
        text.push_str(paragraph.text.get(from..part.start).unwrap_or_default());
        from = part.end;
    }
    text.push_str(paragraph.text.get(from..).unwrap_or_default());
    text.trim().to_owned()
}
