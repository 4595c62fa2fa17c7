//! Walks the tree once, and breaks its text into paragraphs where a browser would.

use std::ops::Range;

use ego_tree::NodeRef;
use ego_tree::iter::Edge;
use scraper::node::Element;
use scraper::{Html, Node};

use super::hover::{self, Hover};
use super::layout::{Break, Layout, Paragraph, Part};
use super::nosnippet;
use super::role::Role;

pub(super) fn lay_out<'a>(html: &'a Html, host: &'a str) -> Layout<'a> {
    let mut builder = Builder { host, ..Builder::default() };
    let mut skipping = None;
    for edge in html.root_element().traverse() {
        match (edge, skipping) {
            (Edge::Close(node), Some(skipped)) if node.id() == skipped => skipping = None,
            (_, Some(_)) => {}
            (Edge::Open(node), None) => match node.value() {
                Node::Element(element) if is_unread(element.name()) => skipping = Some(node.id()),
                Node::Element(element) => {
                    let in_inline = builder.open.last().is_some_and(|outer| outer.part != outer.block);
                    let is_inline = in_inline || break_before(element.name()).is_none();
                    match is_inline.then(|| hover::of(node, element)).flatten() {
                        Some(Hover::Card) => skipping = Some(node.id()),
                        hover => builder.open(node, element, hover.is_some()),
                    }
                }
                Node::Text(text) => builder.text(text),
                _ => {}
            },
            (Edge::Close(node), None) if node.value().is_element() => builder.close(),
            (Edge::Close(_), None) => {}
        }
    }
    let Builder { mut parts, paragraphs, .. } = builder;
    for (index, paragraph) in paragraphs.iter().enumerate() {
        include(&mut parts[paragraph.owner].paragraphs, index..index + 1);
    }
    for index in (1..parts.len()).rev() {
        let Part { parent, has_picture, has_field, .. } = parts[index];
        let range = parts[index].paragraphs.clone();
        include(&mut parts[parent].paragraphs, range);
        parts[parent].has_picture |= has_picture;
        parts[parent].has_field |= has_field;
    }
    Layout { parts, paragraphs }
}

fn include(range: &mut Range<usize>, more: Range<usize>) {
    if Range::is_empty(range) {
        *range = more;
    } else if !more.is_empty() {
        *range = range.start.min(more.start)..range.end.max(more.end);
    }
}

#[derive(Default)]
struct Builder<'a> {
    host: &'a str,
    parts: Vec<Part<'a>>,
    paragraphs: Vec<Paragraph>,
    open: Vec<Open>,
    current: Paragraph,
    /// The fewest elements open at any time since the current paragraph's first word.
    shallowest: usize,
    space_pending: bool,
}

#[derive(Default, Clone, Copy)]
struct Open {
    part: usize,
    block: usize,
    link: Option<Link>,
    in_pre: bool,
    muted: bool,
    nosnippet: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    Inward,
    Outward,
}

impl Link {
    fn to(address: &str, own_host: &str) -> Option<Self> {
        let host = address.split_once("//").and_then(|(_, rest)| rest.split('/').next());
        match host.map(|host| host.trim_start_matches("www.")) {
            _ if address.starts_with("mailto:") => None,
            Some(host) if !host.ends_with(own_host) && !own_host.ends_with(host) => Some(Self::Outward),
            _ => Some(Self::Inward),
        }
    }
}

impl<'a> Builder<'a> {
    fn open(&mut self, node: NodeRef<'a, Node>, element: &'a Element, is_trigger: bool) {
        let name = element.name();
        let (part, role) = (self.parts.len(), Role::of(element));
        // The words that bring up a card are named for it, and are part of their sentence all the same.
        let role = if is_trigger && role == Role::Caption { Role::Unknown } else { role };
        let outer = self.open.last().copied().unwrap_or_default();
        let break_before = break_before(name);
        if name == "br" {
            let second = self.current.text.is_empty() && self.current.break_before >= Break::Line;
            self.end_paragraph(if second { Break::Paragraph } else { Break::Line });
        } else if let Some(break_before) = break_before {
            self.end_paragraph(break_before);
        }
        let address = if name == "a" { element.attr("href") } else { None };
        self.open.push(Open {
            part,
            block: if break_before.is_some() { part } else { outer.block },
            link: address.and_then(|address| Link::to(address, self.host)).or(outer.link),
            in_pre: outer.in_pre || name == "pre",
            // Inside a paragraph there is no later chance to leave these out.
            muted: break_before.is_none()
                && (outer.muted
                    || matches!(role, Role::Hidden | Role::Caption)
                    || (name == "button" && !is_trigger)),
            nosnippet: outer.nosnippet || element.attr(nosnippet::ATTRIBUTE).is_some(),
        });
        self.parts.push(Part {
            node,
            element,
            parent: outer.part,
            role,
            class: element
                .attr("class")
                .and_then(|all| all.split_ascii_whitespace().next())
                .unwrap_or_default(),
            paragraphs: 0..0,
            line: self.paragraphs.len(),
            offset: self.current.text.len(),
            has_picture: matches!(name, "img" | "picture" | "amp-img"),
            has_field: name == "input"
                && matches!(element.attr("type"), None | Some("email" | "text" | "password")),
        });
    }

    fn close(&mut self) {
        if let Some(break_before) =
            self.open.pop().and_then(|closed| break_before(self.parts[closed.part].element.name()))
        {
            self.end_paragraph(break_before);
        }
        self.shallowest = self.shallowest.min(self.open.len());
    }

    fn text(&mut self, text: &str) {
        let Some(&open) = self.open.last().filter(|open| !open.muted) else { return };
        let (before, start) = (self.current.length, self.current.text.len());
        for letter in text.chars() {
            if open.in_pre && matches!(letter, ' ' | '\n' | '\t') && !self.current.text.is_empty() {
                self.current.text.push(letter);
            } else if letter.is_whitespace() {
                self.space_pending = true;
            } else if !letter.is_control() && !matches!(letter, '\u{ad}' | '\u{200b}' | '\u{feff}') {
                if std::mem::take(&mut self.space_pending) && !self.current.text.is_empty() {
                    self.current.text.push(' ');
                }
                self.current.text.push(letter);
                // A Chinese, Japanese or Korean character says about as much as three letters.
                self.current.length += if ('\u{2e80}'..'\u{d7b0}').contains(&letter) { 3 } else { 1 };
            }
        }
        if self.current.length > before {
            if open.nosnippet {
                let end = self.current.text.len();
                match self.current.nosnippet.last_mut() {
                    Some(last) if last.end == start => last.end = end,
                    _ => self.current.nosnippet.push(start..end),
                }
            }
            self.current.linked += if open.link.is_some() { self.current.length - before } else { 0 };
            self.current.cites |= open.link == Some(Link::Outward);
            if before == 0 {
                self.shallowest = self.open.len();
            }
            self.current.owner = self.open[self.shallowest.max(1) - 1].part;
            self.current.block = open.block;
        }
    }

    fn end_paragraph(&mut self, break_before: Break) {
        if !self.current.text.is_empty() {
            let mut paragraph = std::mem::take(&mut self.current);
            paragraph.text.truncate(paragraph.text.trim_end().len());
            self.paragraphs.push(paragraph);
        }
        self.current.break_before = self.current.break_before.max(break_before);
    }
}

fn is_unread(name: &str) -> bool {
    matches!(
        name,
        "head"
            | "title"
            | "script"
            | "template"
            | "select"
            | "video"
            | "audio"
            | "object"
            | "canvas"
            | "rt"
            | "rp"
            | "annotation"
    )
}

/// None for an inline element.
fn break_before(name: &str) -> Option<Break> {
    match name {
        "td" | "th" => Some(Break::Cell),
        "tr" => Some(Break::Line),
        "address" | "article" | "aside" | "blockquote" | "body" | "caption" | "center" | "dd" | "details"
        | "dialog" | "div" | "dl" | "dt" | "fieldset" | "figcaption" | "figure" | "footer" | "form"
        | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "header" | "hr" | "html" | "li" | "main" | "menu"
        | "nav" | "ol" | "p" | "pre" | "section" | "summary" | "table" | "ul" => Some(Break::Paragraph),
        _ => None,
    }
}
