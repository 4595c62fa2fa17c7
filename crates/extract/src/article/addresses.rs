//! The addresses in a page's head, and those that it gives as its own.

use scraper::Html;
use scraper::node::Element;
use url::Url;

use crate::declared::Declared;

const MAX_ADDRESS_BYTES: usize = 2048;
const MAX_CANONICAL_BYTES: usize = 2000;

/// Links to the page itself, the canonical one first.
const OWN_RELATIONS: [&str; 3] = ["canonical", "shortlink", "amphtml"];

/// Whether a link with this `rel` is read at all.
pub(super) fn is_wanted_link(rel: &str) -> bool {
    OWN_RELATIONS.iter().chain(&["image_src"]).any(|relation| has_relation(rel, relation))
}

pub(crate) fn stated_addresses(html: &Html, declared: &Declared, url: &Url) -> Vec<Url> {
    let base = base(html, url);
    let linked = OWN_RELATIONS.iter().filter_map(|relation| links(html, relation).next());
    linked.chain(declared.metas(&["og:url"]).take(1)).filter_map(|own| resolve(&base, own)).collect()
}

/// The canonical link, or else the address for sharing.
pub(super) fn canonical(html: &Html, declared: &Declared, url: &Url) -> Option<Url> {
    let base = base(html, url);
    let stated = links(html, "canonical").take(1).chain(declared.metas(&["og:url"]).take(1));
    let mut addresses = stated.filter(|own| !own.trim().is_empty()).filter_map(|own| resolve(&base, own));
    addresses.find(|own| {
        own.as_str().len() <= MAX_CANONICAL_BYTES && own.username().is_empty() && own.password().is_none()
    })
}

/// The addresses of the page's copies in other languages, and usually its own.
pub(crate) fn translations(html: &Html) -> impl Iterator<Item = &str> {
    let is_translation = |link: &&Element| {
        link.attr("hreflang").is_some()
            && link.attr("rel").is_some_and(|rel| has_relation(rel, "alternate"))
            && link.attr("type").is_none_or(|kind| kind.contains("html"))
    };
    elements(html, "link").filter(is_translation).filter_map(|link| link.attr("href"))
}

pub(super) fn links<'a>(html: &'a Html, relation: &'a str) -> impl Iterator<Item = &'a str> {
    let is_related = |link: &&Element| link.attr("rel").is_some_and(|rel| has_relation(rel, relation));
    elements(html, "link").filter(is_related).filter_map(|link| link.attr("href"))
}

/// What the page's relative addresses are relative to.
pub(crate) fn base(html: &Html, url: &Url) -> Url {
    let stated = elements(html, "base").find_map(|base| base.attr("href"));
    stated.and_then(|base| url.join(base).ok()).unwrap_or_else(|| url.clone())
}

pub(crate) fn resolve(base: &Url, address: &str) -> Option<Url> {
    let url = base.join(&address.replace("&amp;", "&")).ok()?;
    (matches!(url.scheme(), "http" | "https") && url.as_str().len() <= MAX_ADDRESS_BYTES).then_some(url)
}

fn elements<'a>(html: &'a Html, name: &'a str) -> impl Iterator<Item = &'a Element> {
    html.tree.values().filter_map(move |node| node.as_element().filter(|element| element.name() == name))
}

fn has_relation(rel: &str, relation: &str) -> bool {
    rel.split_ascii_whitespace().any(|word| word.eq_ignore_ascii_case(relation))
}
