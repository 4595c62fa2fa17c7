//! Microdata and RDFa into the graph. They differ only in the names of their attributes.

use std::collections::HashMap;

use ego_tree::iter::Edge;
use scraper::node::Element;
use scraper::{ElementRef, Html};

use super::element_text;
use super::graph::{self, Graph, Kind, Syntax, Value};

/// Parts of the class or id of a box that holds other products.
const OTHER_PRODUCTS: [&str; 8] = [
    "related",
    "upsell",
    "up-sell",
    "crosssell",
    "cross-sell",
    "recommend",
    "recently-viewed",
    "also-bought",
];
/// Parts of the class of a price that no longer holds.
const STRUCK_OUT: [&str; 7] =
    ["old-price", "price-old", "oldprice", "was-price", "strike", "line-through", "compare-at"];

/// What an element passes on to its children.
#[derive(Clone, Copy, Default)]
struct Context {
    item: Option<usize>,
    in_product: bool,
    is_secondary: bool,
    is_struck_out: bool,
}

pub(super) fn read(html: &Html, graph: &mut Graph) {
    let mut reader = Reader { graph, referred: HashMap::new() };
    // Items that have an `itemref` come first, as what they refer to may stand before them.
    let mut made_early = HashMap::new();
    for element in html.root_element().descendent_elements() {
        if let Some(ids) = element.attr("itemref")
            && let Some(item) = reader.new_item(element.value(), false)
        {
            reader.referred.extend(ids.split_whitespace().take(32).map(|id| (id, item)));
            made_early.insert(element.id(), item);
        }
    }

    let mut contexts = vec![Context::default()];
    for edge in html.tree.root().traverse() {
        match edge {
            _ if reader.graph.is_full() => break,
            Edge::Open(node) => {
                let outer = contexts.last().copied().unwrap_or_default();
                let enter = |element| reader.enter(element, made_early.get(&node.id()).copied(), outer);
                contexts.push(ElementRef::wrap(node).map_or(outer, enter));
            }
            Edge::Close(_) => drop(contexts.pop()),
        }
    }
}

struct Reader<'a> {
    graph: &'a mut Graph,
    referred: HashMap<&'a str, usize>,
}

impl Reader<'_> {
    fn new_item(&mut self, tag: &Element, is_secondary: bool) -> Option<usize> {
        self.graph.add_node(kind(tag)?, Syntax::Markup, is_secondary)
    }

    fn enter(&mut self, element: ElementRef, made_early: Option<usize>, outer: Context) -> Context {
        let tag = element.value();
        let owner = tag.id().and_then(|id| self.referred.get(id).copied()).or(outer.item);
        let names = tag.attr("itemprop").or_else(|| tag.attr("property").filter(|name| is_schema_term(name)));
        let names = names.or_else(|| tag.attr("rel").filter(|_| tag.attr("typeof").is_some()));
        let mut terms: Vec<String> =
            names.unwrap_or_default().split_whitespace().take(4).map(graph::term).collect();
        let mut inner = Context { item: owner, ..outer };
        inner.is_struck_out |= is_struck_out(tag);
        inner.is_secondary |= terms.iter().any(|term| graph::is_for_other_products(term))
            || (outer.in_product || tag.name() == "aside") && holds_other_products(tag);

        let Some(kind) = kind(tag) else {
            let is_inside_own_item =
                owner.is_some_and(|item| self.graph.item(item).is_secondary() == inner.is_secondary);
            let owner = owner.filter(|_| is_inside_own_item);
            for property in terms.iter().filter_map(|term| graph::property(term)) {
                let is_old_price = property == "price" && inner.is_struck_out;
                if let Some(owner) = owner.filter(|_| !is_old_price)
                    && let Some(value) = value(element, property)
                {
                    self.graph.add_value(owner, property, value);
                }
            }
            return inner;
        };

        inner.is_secondary |=
            kind == Kind::Product && outer.in_product && terms.is_empty() && tag.name() != "main";
        inner.item = made_early.or_else(|| self.new_item(tag, inner.is_secondary));
        // A breadcrumb's step has its address on the element that starts the item.
        if let Some((item, link)) = inner.item.zip(tag.attr("itemid").or_else(|| tag.attr("href")))
            && terms.iter().any(|term| term == "item")
            && kind != Kind::Product
            && let Some(link) = Value::from_text(link)
        {
            self.graph.add_value(item, "url", link);
        }
        if terms.is_empty() && kind.is_offer() {
            terms.push("offers".into());
        }
        if let Some((owner, item)) = owner.zip(inner.item)
            && (self.graph.item(owner).is_secondary() == inner.is_secondary
                || self.graph.item(owner).kind() == Kind::Breadcrumbs)
        {
            for property in terms.iter().filter_map(|term| graph::property(term)) {
                self.graph.add_value(owner, property, Value::Node(item));
            }
        }
        inner.in_product |= kind == Kind::Product;
        inner.is_secondary |= kind == Kind::List;
        inner
    }
}

/// `None` unless the element starts an item.
fn kind(tag: &Element) -> Option<Kind> {
    // A type without a scope is forgiven, except on an element that is plainly a value.
    let is_value = matches!(tag.name(), "meta" | "link") || tag.attr("content").is_some();
    let item_type = tag.attr("itemtype").filter(|_| !is_value || tag.attr("itemscope").is_some());
    let types = item_type.or_else(|| tag.attr("typeof")).or_else(|| tag.attr("itemscope"))?;
    Some(Kind::of(types.split_whitespace()))
}

/// OpenGraph shares RDFa's `property` attribute.
fn is_schema_term(name: &str) -> bool {
    !name.contains(':') || name.contains("schema") || name.starts_with("s:")
}

fn holds_other_products(tag: &Element) -> bool {
    has_class_part(tag, &OTHER_PRODUCTS)
}

pub(super) fn is_struck_out(tag: &Element) -> bool {
    matches!(tag.name(), "s" | "del" | "strike") || has_class_part(tag, &STRUCK_OUT)
}

fn has_class_part(tag: &Element, parts: &[&str]) -> bool {
    // The classes of the outermost elements, and those like `has-related`, describe a state.
    const STATES: [&str; 6] = ["has-", "with-", "no-", "show-", "cat-", "tag-"];
    if matches!(tag.name(), "html" | "body" | "main") {
        return false;
    }
    let mentions = |name: &str, words: &[&str]| {
        let mut starts = [0].into_iter().chain(name.match_indices('-').map(|(at, _)| at + 1));
        starts.any(|at| words.iter().any(|word| name[at..].starts_with(word)))
    };
    [tag.attr("class"), tag.id()].into_iter().flatten().any(|names| {
        let names = names.to_ascii_lowercase().replace('_', "-");
        names.split_whitespace().any(|name| mentions(name, parts) && !mentions(name, &STATES))
    })
}

fn value(element: ElementRef, property: &str) -> Option<Value> {
    if matches!(property, "image" | "contenturl" | "item") {
        // A picture that loads late has a placeholder in `src`.
        let mut links =
            ["content", "data-src", "src", "href", "resource"].iter().filter_map(|name| element.attr(name));
        return links.find_map(|link| Value::from_text(link).filter(|_| !link.starts_with("data:")));
    }
    let is_address = matches!(
        property,
        "url" | "availability" | "businessfunction" | "itemcondition" | "pricetype" | "mainentityofpage"
    );
    let attributes: &[&str] = match property {
        "valueaddedtaxincluded" | "doesnotship" => &["content", "value", "href"],
        _ if is_address => &["content", "href", "resource"],
        _ => &["content", "value"],
    };
    let stated = attributes.iter().find_map(|name| Value::from_text(element.attr(name)?));
    stated.or_else(|| Value::from_text(&element_text::read(element, property.ends_with("price"))))
}
