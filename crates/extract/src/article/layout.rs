//! A page as paragraphs in reading order, each with the elements around it.

use std::borrow::Cow;
use std::ops::Range;

use ego_tree::NodeRef;
use scraper::Node;
use scraper::node::Element;

use super::role::Role;

pub(super) struct Layout<'a> {
    /// In document order, so a part comes after its parent. The first is the root.
    pub parts: Vec<Part<'a>>,
    pub paragraphs: Vec<Paragraph>,
}

/// An element, with the paragraphs that lie wholly inside it.
pub(super) struct Part<'a> {
    pub node: NodeRef<'a, Node>,
    pub element: &'a Element,
    pub parent: usize,
    pub role: Role,
    /// The first of its classes.
    pub class: &'a str,
    pub paragraphs: Range<usize>,
    /// The paragraph in which it starts, which may be one past the last, and the byte in that.
    pub line: usize,
    pub offset: usize,
    pub has_picture: bool,
    pub has_field: bool,
}

#[derive(Default)]
pub(super) struct Paragraph {
    pub text: String,
    /// Its length in Latin letters, and how much of that is in links to other pages.
    pub length: usize,
    pub linked: usize,
    /// Whether it links to another site. Teasers and menus stay on their own.
    pub cites: bool,
    /// The innermost block around it, and the innermost element of any kind.
    pub block: usize,
    pub owner: usize,
    pub break_before: Break,
    /// The parts of the text that are marked `data-nosnippet`, in order.
    pub nosnippet: Vec<Range<usize>>,
}

/// What separates a paragraph from the one before.
#[derive(Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Break {
    #[default]
    Cell,
    Line,
    Paragraph,
}

impl Paragraph {
    pub(super) fn unlinked(&self) -> usize {
        self.length - self.linked
    }

    pub(super) fn is_link(&self) -> bool {
        self.linked * 10 > self.length * 6
    }

    pub(super) fn ends_sentence(&self) -> bool {
        let text = self.text.trim_end_matches(['"', '\'', '”', '“', '’', '»', '«', ')', '」', '）']);
        text.ends_with(['.', '!', '?', ':', '。', '！', '？', '।', '؟', '۔'])
    }
}

impl<'a> Layout<'a> {
    /// A part and then the parts around it, up to the root.
    pub(super) fn ancestors(&self, part: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(part), |&part| (part != 0).then(|| self.parts[part].parent))
    }

    pub(super) fn tag(&self, part: usize) -> &'a str {
        self.parts[part].element.name()
    }

    /// All that its author called it, in lower case.
    pub(super) fn names(&self, part: usize) -> String {
        let mut names = String::new();
        for (attribute, value) in self.parts[part].element.attrs() {
            if matches!(attribute, "class" | "id" | "itemprop" | "property" | "data-testid") {
                names.extend([value, " "]);
            }
        }
        names.make_ascii_lowercase();
        names
    }

    /// The start of a part's text, hidden or not, with a space wherever a tag is.
    pub(super) fn spaced_text(&self, part: usize) -> String {
        self.text_runs(part).flat_map(str::split_whitespace).take(60).collect::<Vec<_>>().join(" ")
    }

    /// The first stretches of text between a part's tags.
    pub(super) fn text_runs(&self, part: usize) -> impl Iterator<Item = &'a str> {
        let texts = self.parts[part].node.descendants().take(60).filter_map(|node| node.value().as_text());
        texts.map(|text| text[..text.floor_char_boundary(1000)].trim()).filter(|text| !text.is_empty())
    }

    pub(super) fn is_heading(&self, paragraph: usize) -> bool {
        matches!(self.tag(self.paragraphs[paragraph].block), "h1" | "h2" | "h3" | "h4" | "h5" | "h6")
    }

    /// In a table, a quotation or a listing, where links and short lines are normal.
    pub(super) fn is_set_apart(&self, paragraph: &Paragraph) -> bool {
        self.ancestors(paragraph.block)
            .take(3)
            .any(|part| matches!(self.tag(part), "td" | "th" | "blockquote" | "pre"))
    }

    pub(super) fn text(&self, paragraphs: impl IntoIterator<Item = usize>) -> String {
        self.text_by(paragraphs, |paragraph| paragraph.text.as_str().into())
    }

    /// Joins what `words_of` gives for each paragraph.
    pub(super) fn text_by(
        &self,
        paragraphs: impl IntoIterator<Item = usize>,
        words_of: impl Fn(&Paragraph) -> Cow<'_, str>,
    ) -> String {
        let mut text = String::new();
        let mut previous = None;
        for index in paragraphs {
            let paragraph = &self.paragraphs[index];
            let words = words_of(paragraph);
            if words.is_empty() {
                continue;
            }
            text.push_str(match (previous, paragraph.break_before) {
                (None, _) => "",
                (Some(previous), Break::Cell) if previous + 1 == index => " | ",
                (Some(previous), Break::Line) if previous + 1 == index => "\n",
                _ => "\n\n",
            });
            text.push_str(&words);
            previous = Some(index);
        }
        text
    }
}
