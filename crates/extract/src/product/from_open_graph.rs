//! OpenGraph product tags into the graph, as a product that is its own offer.

use std::collections::HashMap;

use scraper::Html;

use super::graph::{Graph, Kind, Syntax, Value};

/// Each property, and the tags that give it, best first. `product:` and `og:` are both in use.
const TAGS: [(&str, &[&str]); 8] = [
    ("name", &["title"]),
    ("price", &["sale_price:amount", "price:amount", "price"]),
    ("pricecurrency", &["sale_price:currency", "price:currency"]),
    ("availability", &["availability"]),
    ("brand", &["brand"]),
    ("sku", &["retailer_item_id", "retailer_part_no"]),
    ("mpn", &["mfr_part_no"]),
    ("gtin", &["gtin", "ean", "upc", "isbn"]),
];

/// Tags that describe the page's product, whichever syntax gives its price. The name is the shop's.
const DETAILS: [(&str, &[&str]); 6] = [
    ("name", &["site_name"]),
    ("image", &["image", "image:secure_url", "image:url"]),
    ("category", &["category"]),
    ("color", &["color"]),
    ("size", &["size"]),
    ("itemcondition", &["condition"]),
];
const SHIPPING: [(&str, &[&str]); 2] =
    [("shippingrate", &["shipping_cost:amount"]), ("pricecurrency", &["shipping_cost:currency"])];

type Tags<'a> = HashMap<&'a str, Vec<&'a str>>;

/// Returns the node that holds the details.
pub(super) fn read(html: &Html, graph: &mut Graph) -> Option<usize> {
    let mut tags = Tags::new();
    for meta in html.root_element().descendent_elements().filter(|element| element.value().name() == "meta") {
        let name = meta.attr("property").or_else(|| meta.attr("name")).unwrap_or_default();
        let name = ["og:product:", "product:", "og:"].iter().find_map(|prefix| name.strip_prefix(prefix));
        if let Some((name, content)) = name.zip(meta.attr("content")) {
            // A zero says that the tag does not apply, as with a sale price when nothing is on sale.
            if name.starts_with("shipping") || content.contains(|c: char| c.is_alphanumeric() && c != '0') {
                tags.entry(name).or_default().push(content);
            }
        }
    }
    add_product(&tags, graph);
    let details = add_node(Kind::Other, &DETAILS, &tags, graph)?;
    let shipping = add_node(Kind::Other, &SHIPPING, &tags, graph)?;
    graph.add_value(details, "shippingdetails", Value::Node(shipping));
    Some(details)
}

fn add_node(
    kind: Kind,
    properties: &[(&'static str, &[&str])],
    tags: &Tags,
    graph: &mut Graph,
) -> Option<usize> {
    let node = graph.add_node(kind, Syntax::OpenGraph, false)?;
    for (property, names) in properties {
        let texts = names.iter().find_map(|name| tags.get(*name));
        for value in texts.into_iter().flatten().filter_map(|text| Value::from_text(text)) {
            graph.add_value(node, property, value);
        }
    }
    Some(node)
}

fn add_product(tags: &Tags, graph: &mut Graph) -> Option<()> {
    let first = |names: &[&str]| names.iter().find_map(|name| tags.get(*name));
    let is_other_page = |kind: &&str| ["article", "product.group"].contains(kind);
    if first(TAGS[1].1).is_none() || first(&["type"]).is_some_and(|kinds| kinds.iter().all(is_other_page)) {
        return None;
    }

    let product = add_node(Kind::Product, &TAGS, tags, graph)?;
    let regular = first(&["sale_price:amount"]).and(first(&["price:amount"]));
    let list_price = first(&["original_price:amount", "price:standard_amount"]).or(regular)?;
    let specification = graph.add_node(Kind::Other, Syntax::OpenGraph, false)?;
    graph.add_value(specification, "pricetype", Value::Text("ListPrice".into()));
    graph.add_value(specification, "price", Value::from_text(list_price.first()?)?);
    graph.add_value(product, "pricespecification", Value::Node(specification));
    Some(())
}
