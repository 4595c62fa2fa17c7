//! A page reduced to its links, its dates, and the elements that hold them.

use std::ops::Range;

use ego_tree::iter::Edge;
use scraper::node::Element;
use scraper::{ElementRef, Html, Node};

use super::address::Site;
use super::dates::{self, Date};
use super::links::{self, has_class_word};
use super::{ArticleLink, MAX_LINKS};

/// How much of the page's text is searched for dates.
const MAX_TEXT_BYTES: usize = 500_000;
const MAX_MARKS: usize = 10_000;
/// The longest date that is put together from several elements.
const MAX_SPLIT_DATE_BYTES: usize = 32;

#[derive(Default)]
pub(super) struct Outline<'a> {
    pub(super) links: Vec<ArticleLink>,
    pub(super) labels: Vec<DateLabel>,
    /// The elements that hold a date, and the articles. Each comes after those inside it.
    pub(super) blocks: Vec<Block<'a>>,
    anchors: usize,
    text_bytes: usize,
}

pub(super) struct DateLabel {
    pub(super) position: usize,
    pub(super) date: Date,
    /// A date that is a heading covers all the links below it.
    pub(super) is_heading: bool,
}

pub(super) struct Block<'a> {
    pub(super) element: ElementRef<'a>,
    pub(super) links: Range<usize>,
    pub(super) labels: Range<usize>,
    pub(super) text_bytes: usize,
    pub(super) within: Within,
}

/// What an element is, or is inside.
#[derive(Clone, Copy, Default)]
pub(super) struct Within {
    pub(super) content: bool,
    pub(super) link: bool,
    heading: bool,
    byline: bool,
    date: bool,
    /// A `time` element whose attribute has been read, so that its text adds nothing.
    read_date: bool,
}

/// An open element, and how much had been found before it.
#[derive(Clone, Copy, Default)]
struct Frame {
    links: usize,
    labels: usize,
    text_bytes: usize,
    within: Within,
}

impl<'a> Outline<'a> {
    pub(super) fn read(html: &'a Html, site: &Site) -> Self {
        let mut outline = Self::default();
        let mut frames: Vec<Frame> = Vec::new();
        let mut skipped = None;
        for (position, edge) in html.tree.root().traverse().enumerate() {
            let frame = frames.last().copied().unwrap_or_default();
            match edge {
                Edge::Close(node) if skipped == Some(node.id()) => skipped = None,
                _ if skipped.is_some() => {}
                Edge::Open(node) => match (ElementRef::wrap(node), node.value()) {
                    (Some(element), _) if is_boilerplate(element.value(), frame.within) => {
                        skipped = Some(node.id())
                    }
                    (Some(element), _) => frames.push(outline.open(element, frame.within, position, site)),
                    (_, Node::Text(text)) => {
                        outline.text_bytes += text.trim().len();
                        let date = outline.date_in(text, frame.within);
                        outline.label(date, frame.within, position);
                    }
                    _ => {}
                },
                Edge::Close(node) => {
                    if let Some(element) = ElementRef::wrap(node) {
                        outline.close(element, frame, position);
                        frames.pop();
                    }
                }
            }
        }
        outline
    }

    fn open(&mut self, element: ElementRef, outer: Within, position: usize, site: &Site) -> Frame {
        let tag = element.value();
        let (name, is_card, date) = (tag.name(), is_card(tag), dates::of_element(tag));
        let is_byline = name != "body" && has_class_word(tag, &["author", "authors", "byline"]);
        let within = Within {
            content: outer.content || is_card || matches!(name, "main" | "section" | "li"),
            link: outer.link || name == "a",
            heading: outer.heading && !is_card || links::is_heading(tag),
            byline: (outer.byline || is_byline) && !is_card,
            date: name == "time" || has_class_word(tag, &["date", "dato", "timestamp"]),
            read_date: outer.read_date || name == "time" && date.is_some(),
        };
        let frame =
            Frame { links: self.links.len(), labels: self.labels.len(), text_bytes: self.text_bytes, within };
        if name == "a" && self.anchors < MAX_LINKS {
            self.anchors += 1;
            let link = links::article_link(element, within.heading, position, site);
            self.links.extend(link.filter(|link| !(within.byline && link.may_be_a_name())));
        }
        self.label(date, within, position);
        frame
    }

    fn close(&mut self, element: ElementRef<'a>, frame: Frame, position: usize) {
        let (text_bytes, within) = (self.text_bytes - frame.text_bytes, frame.within);
        // Day, month and year may each have an element, as in a calendar icon.
        let is_split =
            (8..=MAX_SPLIT_DATE_BYTES).contains(&text_bytes) && element.children().nth(1).is_some();
        if is_split && self.labels[frame.labels..].iter().all(|label| label.date.published.is_none()) {
            let texts = element.descendants().take(16).filter_map(|node| node.value().as_text());
            let text = texts.map(|text| text.trim()).collect::<Vec<_>>().join(" ");
            if let Some(date) = self.date_in(&text, within).filter(|date| date.published.is_some())
                && links::is_only_date(&text)
            {
                match self.labels.get_mut(frame.labels) {
                    Some(vague) => vague.date = date,
                    None => self.label(Some(date), within, position),
                }
            }
        }
        let (links, labels) = (frame.links..self.links.len(), frame.labels..self.labels.len());
        if !labels.is_empty() || element.value().name() == "article" {
            self.blocks.push(Block { element, links, labels, text_bytes, within });
        }
    }

    fn date_in(&self, text: &str, within: Within) -> Option<Date> {
        let is_headline = || (within.link || within.heading) && !within.date && !links::is_only_date(text);
        let is_wanted = self.text_bytes <= MAX_TEXT_BYTES && !within.read_date && !is_headline();
        is_wanted.then(|| dates::of_text(text, within.date)).flatten()
    }

    fn label(&mut self, date: Option<Date>, within: Within, position: usize) {
        let date = date.filter(|_| self.labels.len() < MAX_MARKS);
        self.labels.extend(date.map(|date| DateLabel {
            position,
            date,
            is_heading: within.heading && !within.link,
        }));
    }
}

/// Whether the element's name or class says that it stands for one article.
pub(super) fn is_card(tag: &Element) -> bool {
    const PARTS: [&str; 9] =
        ["meta", "date", "byline", "info", "footer", "header", "title", "list", "author"];
    tag.name() == "article"
        || !matches!(tag.name(), "html" | "body" | "main" | "span" | "time")
            && has_class_word(tag, &["card", "post", "teaser", "story", "entry", "article", "item"])
            && (!has_class_word(tag, &PARTS) || has_class_word(tag, &["hentry"]))
}

/// Menus, the page's footer, and what is never shown.
fn is_boilerplate(tag: &Element, within: Within) -> bool {
    matches!(tag.name(), "head" | "nav" | "script" | "style" | "template" | "svg" | "select")
        || matches!(tag.attr("role"), Some("navigation" | "contentinfo"))
        || tag.name() == "footer" && !within.content && !has_class_word(tag, &["entry", "post", "card"])
}
