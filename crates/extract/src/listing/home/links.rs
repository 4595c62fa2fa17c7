//! A link on a home page, and how much it looks like a headline.

use scraper::node::Element;
use scraper::{ElementRef, Node};

use super::address::{self, Site};
use super::{ArticleLink, dates};
use crate::listing::title;

/// How much of a link's content is read.
const MAX_NODES: usize = 80;
const MAX_TEXT_BYTES: usize = 2_000;
const PROMPTS: [&str; 10] = [
    "read more",
    "continue reading",
    "read the",
    "read full",
    "les mer",
    "les hele",
    "läs mer",
    "læs mere",
    "weiterlesen",
    "lire la",
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Strength {
    /// A word or two, like the name of a section or a person.
    Label,
    /// An address that is an article's, under a picture or a prompt.
    Address,
    Sentence,
    Heading,
}

pub(super) fn is_heading(tag: &Element) -> bool {
    matches!(tag.name(), "h1" | "h2" | "h3" | "h4" | "h5" | "h6")
        || has_class_word(tag, &["title", "headline", "heading", "tittel"])
            && !matches!(tag.name(), "body" | "main" | "article" | "section" | "li" | "ul")
            && !has_class_word(tag, &["has", "with", "no", "meta", "date"])
}

/// Whether a class is made with one of `words`, as `post-card__title` is with `card`.
pub(super) fn has_class_word(tag: &Element, words: &[&str]) -> bool {
    let mut parts = tag.attr("class").unwrap_or_default().split(|c: char| !c.is_ascii_alphabetic());
    parts.any(|part| words.iter().any(|word| part.eq_ignore_ascii_case(word)))
}

/// `None` unless the link could lead to an article.
pub(super) fn article_link(
    link: ElementRef,
    in_heading: bool,
    position: usize,
    site: &Site,
) -> Option<ArticleLink> {
    let tag = link.value();
    let mut relations = tag.attr("rel").unwrap_or_default().split_whitespace();
    let holds_heading = inside(link).filter_map(ElementRef::wrap).find(|it| is_heading(it.value()));
    let is_label = |tag: &Element| {
        has_class_word(tag, &["author", "byline", "category", "categories", "cat", "tag", "tags", "kicker"])
    };
    if relations
        .any(|relation| ["author", "tag", "category", "next", "prev", "sponsored"].contains(&relation))
        || is_label(tag) && holds_heading.is_none() && !in_heading
    {
        return None;
    }
    let url = site.article(tag.attr("href")?)?;

    let text = text(holds_heading.unwrap_or(link)).filter(|text| {
        let lower = text.to_lowercase();
        !(PROMPTS.iter().any(|prompt| lower.starts_with(prompt)) && text.len() < 30)
    });
    let is_sentence = |text: &String| text.split(' ').count() >= 4 || !text.is_ascii() && text.len() >= 30;
    let date = dates::of_address(&url);
    let strength = match &text {
        Some(_) if in_heading || holds_heading.is_some() => Strength::Heading,
        Some(text) if is_sentence(text) => Strength::Sentence,
        _ if date.is_some() || address::is_specific(&url) => Strength::Address,
        _ => Strength::Label,
    };
    let picture = || inside(link).find_map(|node| title(node.value().as_element()?.attr("alt")?));
    let lacks_text = text.is_none();
    let title = text
        .or_else(|| ["aria-label", "title"].iter().find_map(|name| title(tag.attr(name)?)))
        .or_else(picture);
    Some(ArticleLink { position, url, title, strength, lacks_text, date })
}

fn inside<'a>(element: ElementRef<'a>) -> impl Iterator<Item = ego_tree::NodeRef<'a, Node>> {
    element.descendants().take(MAX_NODES)
}

/// The words of an element, less any date that stands among them on its own.
pub(super) fn text(element: ElementRef) -> Option<String> {
    let mut text = String::new();
    for node in inside(element) {
        let parent = node.parent().and_then(|parent| parent.value().as_element().map(Element::name));
        match node.value() {
            _ if text.len() > MAX_TEXT_BYTES => break,
            Node::Element(tag) if matches!(tag.name(), "br" | "div" | "p") => text.push(' '),
            // A topic label and a headline, which only a style sheet sets apart.
            Node::Element(tag)
                if tag.name() == "span" && node.prev_sibling().is_some_and(|it| it.value().is_element()) =>
            {
                text.push(' ')
            }
            Node::Text(_) if matches!(parent, Some("time" | "script" | "style" | "noscript" | "title")) => {}
            Node::Text(piece) if is_only_date(piece) => text.push(' '),
            Node::Text(piece) => text.push_str(&piece[..piece.floor_char_boundary(MAX_TEXT_BYTES)]),
            _ => {}
        }
    }
    title(&text)
}

/// A date with a weekday or a time at most, as opposed to a headline that mentions one.
pub(super) fn is_only_date(text: &str) -> bool {
    let long_words = text.split(|c: char| !c.is_alphabetic()).filter(|word| word.chars().count() > 2);
    text.trim().len() < 48 && long_words.count() <= 2 && dates::of_text(text, false).is_some()
}
