//! An article's text by its source's selectors.
//!
//! The page is first read as usual, and that reading alone decides whether it is refused. The selectors then
//! only choose among the text that a reader sees. If they leave none, the usual text stands, since the page is
//! never fetched again.

use std::collections::HashSet;
use std::fmt;

use ego_tree::NodeId;
use ego_tree::iter::Edge;
use scraper::{Html, Node};
use url::Url;

use super::layout::Layout;
use super::{Article, MIN_TEXT, about, flow, headline, language, nosnippet, role, slim, teaser, text};
use crate::declared::Declared;
use crate::selector::{CssSelector, Selectors};
use crate::{Document, Refusal, charset};

/// What the selectors did to one page.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[doc(hidden)]
pub struct Selected {
    pub miss: Option<SelectorMiss>,
    /// How many elements the selector for what to leave out matched.
    pub left_out: usize,
}

/// Why a selector was not followed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[doc(hidden)]
pub enum SelectorMiss {
    NoMatch,
    NoText,
    AllLeftOut,
}

impl fmt::Display for SelectorMiss {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::NoMatch => "the text selector matched nothing, so the text was found without it",
            Self::NoText => {
                "the selectors gave no text that may be used, so it was found without the text selector"
            }
            Self::AllLeftOut => "the leave-out selector left no text, so nothing was left out",
        })
    }
}

/// As [`article`](super::article), with the text that `selectors` choose.
#[doc(hidden)]
pub fn article_by(document: &Document, agent: Option<&str>, selectors: &Selectors) -> (Article, Selected) {
    let (mut found, is_from_noscript) = super::read_page(document, agent);
    let mut selected = Selected::default();
    if selectors.is_empty()
        || !matches!(found.refused, None | Some(Refusal::NoText))
        || found.unmarked_text.as_ref().is_some_and(String::is_empty)
        || !charset::is_text(document.body)
    {
        return (found, selected);
    }
    let source = charset::decode(document.body, document.content_type);
    let html = Html::parse_document(&slim::with_all_attributes(&source, is_from_noscript));
    // A page with no text and a place for a paywall has that paywall.
    if found.refused.is_some() && teaser::has_paywall_box(&html) {
        return (found, selected);
    }
    let matching = |selector: &CssSelector| html.select(&selector.parsed).map(|it| it.id()).collect();
    let left_out: HashSet<NodeId> = selectors.leave_out.as_ref().map(matching).unwrap_or_default();
    selected.left_out = left_out.len();
    let page = Page { html: &html, url: document.url, left_out };

    let mut chosen = None;
    if let Some(wanted) = selectors.text.as_ref().map(matching) {
        chosen = page.text_in(&wanted, found.title.as_deref());
        let miss = if wanted.is_empty() { SelectorMiss::NoMatch } else { SelectorMiss::NoText };
        selected.miss = chosen.is_none().then_some(miss);
    }
    if chosen.is_none() && found.refused.is_none() && selected.left_out > 0 {
        match page.usual_text_less_left_out(&found.text) {
            Ok(rest) => chosen = rest,
            Err(miss) => _ = selected.miss.get_or_insert(miss),
        }
    }
    if let Some(Chosen { text, unmarked }) = chosen {
        let tag = language::declared_tag(&html, &Declared::read(&html));
        found.details.language = language::of(&text, &tag).map(str::to_owned);
        (found.text, found.unmarked_text, found.refused) = (text, unmarked, None);
    }
    (found, selected)
}

struct Page<'a> {
    html: &'a Html,
    url: &'a Url,
    left_out: HashSet<NodeId>,
}

struct Chosen {
    text: String,
    unmarked: Option<String>,
}

impl Chosen {
    /// `None` unless there is a sentence that may be kept.
    fn of(layout: &Layout, paragraphs: &[usize]) -> Option<Self> {
        let length: usize = paragraphs.iter().map(|&index| layout.paragraphs[index].unlinked()).sum();
        let (text, unmarked) = (layout.text(paragraphs.iter().copied()), nosnippet::text(layout, paragraphs));
        let is_enough = length >= MIN_TEXT && unmarked.as_ref().is_none_or(|rest| rest.len() >= MIN_TEXT);
        (is_enough && !super::only_asks_for_scripts(&text)).then_some(Self { text, unmarked })
    }
}

/// The element that holds a paragraph. It is the same in a blanked page.
fn block(layout: &Layout, paragraph: usize) -> NodeId {
    layout.parts[layout.paragraphs[paragraph].block].node.id()
}

impl Page<'_> {
    fn text_in(&self, wanted: &HashSet<NodeId>, title: Option<&str>) -> Option<Chosen> {
        let html = self.blanked(Some(wanted));
        let layout = self.lay_out(&html);
        let is_text = |&index: &usize| Some(layout.paragraphs[index].text.as_str()) != title;
        let paragraphs: Vec<usize> = (0..layout.paragraphs.len()).filter(is_text).collect();
        Chosen::of(&layout, &paragraphs).filter(|_| !self.is_teaser(&layout, &paragraphs))
    }

    /// The usual reading has judged only the text that it found, which may be another part of the page.
    fn is_teaser(&self, layout: &Layout, paragraphs: &[usize]) -> bool {
        let blocks: HashSet<NodeId> = paragraphs.iter().map(|&index| block(layout, index)).collect();
        let length = paragraphs.iter().map(|&index| layout.paragraphs[index].unlinked()).sum();
        let whole = self.lay_out(self.html);
        let same = (0..whole.paragraphs.len()).filter(|&index| blocks.contains(&block(&whole, index)));
        teaser::is_teaser(&whole, None, &same.collect::<Vec<_>>())
            || teaser::has_subscribe_button(self.html, length)
    }

    /// It only takes away. Looking for the article anew in what is left could find one that the page withholds.
    fn usual_text_less_left_out(&self, usual: &str) -> Result<Option<Chosen>, SelectorMiss> {
        let (declared, mut whole) = (Declared::read(self.html), self.lay_out(self.html));
        let site_names = about::site_names(&about::publications(&declared), self.url);
        let headline = headline::headline(&whole, &declared, &site_names).paragraph;
        let kept = text::paragraphs(&mut whole, headline, &super::descriptions(&declared));
        // The usual text is that of the page's JSON-LD, which has no elements.
        if usual.len() > 2 * whole.text(kept.iter().copied()).len() {
            return Ok(None);
        }
        let blocks: HashSet<NodeId> = kept.iter().map(|&index| block(&whole, index)).collect();
        // Lines that only `<br>` separates share their block.
        let is_dropped = |index: &usize| kept.binary_search(index).is_err();
        let dropped = (0..whole.paragraphs.len()).filter(is_dropped);
        let dropped: HashSet<_> =
            dropped.map(|at| (block(&whole, at), &*whole.paragraphs[at].text)).collect();

        let html = self.blanked(None);
        let layout = self.lay_out(&html);
        let stays = |&index: &usize| {
            let block = block(&layout, index);
            blocks.contains(&block) && !dropped.contains(&(block, &*layout.paragraphs[index].text))
        };
        let rest: Vec<usize> = (0..layout.paragraphs.len()).filter(stays).collect();
        Chosen::of(&layout, &rest).map(Some).ok_or(SelectorMiss::AllLeftOut)
    }

    fn lay_out<'a>(&'a self, html: &'a Html) -> Layout<'a> {
        flow::lay_out(html, about::host(self.url).unwrap_or_default())
    }

    /// The page with the same elements, and no words in those that are left out. With `wanted` it has words only
    /// there, and none that are hidden or inside a paywall's box.
    fn blanked(&self, wanted: Option<&HashSet<NodeId>>) -> Html {
        let mut html = self.html.clone();
        // For each open element: whether it is wanted, and whether it is barred.
        let mut open = vec![(wanted.is_none(), false)];
        for edge in self.html.tree.root().traverse() {
            let (is_wanted, is_barred) = open.last().copied().unwrap_or_default();
            match edge {
                Edge::Open(node) => match node.value() {
                    Node::Element(element) => {
                        // A site marks its `<body>` for what may be on the page, or until its styles have loaded.
                        let is_withheld = wanted.is_some()
                            && !matches!(element.name(), "html" | "body")
                            && (role::is_hidden(element) || teaser::is_named_box(element));
                        open.push((
                            is_wanted || wanted.is_some_and(|wanted| wanted.contains(&node.id())),
                            is_barred || is_withheld || self.left_out.contains(&node.id()),
                        ));
                    }
                    Node::Text(_) if is_barred || !is_wanted => {
                        if let Some(mut copy) = html.tree.get_mut(node.id())
                            && let Node::Text(words) = copy.value()
                        {
                            // Two wanted elements on one line must not run together.
                            words.text = if is_wanted { "" } else { " " }.into();
                        }
                    }
                    _ => {}
                },
                Edge::Close(node) if node.value().is_element() => _ = open.pop(),
                Edge::Close(_) => {}
            }
        }
        html
    }
}
