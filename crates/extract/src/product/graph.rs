//! The schema.org items of a page, whichever syntax they were written in.

use std::cell::Cell;
use std::collections::HashMap;

const MAX_NODES: usize = 60_000;
/// What the values may occupy, in bytes. Nested properties repeat their text many times over.
const MAX_VALUE_BYTES: usize = 10_000_000;
pub(super) const MAX_TEXT_BYTES: usize = 1_000;
/// References can make a small graph take very long to walk, so the number of reads is limited.
const MAX_READS: usize = 1_000_000;

/// The properties that are kept, in lower case.
#[rustfmt::skip]
const PROPERTIES: &[&str] = &[
    "@id", "additionalproperty", "author", "availability", "billingduration", "brand", "businessfunction",
    "category", "color", "contenturl", "doesnotship", "ean", "eligiblecustomertype", "eligiblequantity",
    "eligibletransactionvolume", "gtin", "gtin12", "gtin13", "gtin14", "gtin8", "hasvariant", "highprice",
    "image", "inproductgroupwithid", "isbn", "isvariantof", "item", "itemcondition", "itemlistelement",
    "itemoffered", "lowprice", "mainentity", "mainentityofpage", "manufacturer", "maxprice", "maxvalue",
    "minprice", "minvalue", "mpn", "name", "offeredby", "offers", "position", "price", "pricecomponenttype",
    "pricecurrency", "pricespecification", "pricetype", "productid", "referencequantity", "seller",
    "shippingdetails", "shippingrate", "size", "sku", "title", "unitcode", "unittext", "url",
    "validformembertier", "value", "valueaddedtaxincluded", "valuereference",
];

/// Properties whose values are products other than the page's own.
#[rustfmt::skip]
const OTHER_PRODUCT_PROPERTIES: &[&str] = &[
    "addon", "hasoffercatalog", "haspart", "includesobject", "isaccessoryorsparepartfor", "isconsumablefor",
    "isrelatedto", "issimilarto", "itemlistelement", "itemreviewed", "makesoffer", "mentions", "owns",
    "predecessorof", "successorof",
];

pub(super) fn property(term: &str) -> Option<&'static str> {
    // A common mistake, and the names of data-vocabulary.org, which came before schema.org.
    let term = match term {
        "offer" | "offerdetails" => "offers",
        "currency" => "pricecurrency",
        term => term,
    };
    PROPERTIES.binary_search(&term).ok().map(|index| PROPERTIES[index])
}

pub(super) fn is_for_other_products(term: &str) -> bool {
    OTHER_PRODUCT_PROPERTIES.contains(&term)
}

/// `https://schema.org/InStock`, `schema:InStock` and `inStock` are all `instock`.
pub(super) fn term(name: &str) -> String {
    let name = name.trim().trim_end_matches('/');
    name.rsplit(['/', ':', '#']).next().unwrap_or(name).to_ascii_lowercase()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Syntax {
    JsonLd,
    /// Microdata and RDFa.
    Markup,
    OpenGraph,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Product,
    /// A book or a film, which is a product only if it has offers.
    Work,
    Offer,
    AggregateOffer,
    /// A charge for delivery.
    Delivery,
    /// A charge for a way to pay.
    Charge,
    List,
    Breadcrumbs,
    /// One step of a breadcrumb, in the vocabulary that had no list for them.
    Crumb,
    CollectionPage,
    Site,
    Organization,
    Other,
}

impl Kind {
    pub(super) fn of<'a>(types: impl Iterator<Item = &'a str>) -> Self {
        let kinds = types.map(|name| match term(name).as_str() {
            "product" | "productgroup" | "productmodel" | "individualproduct" | "someproducts"
            | "vehicle" | "car" | "motorcycle" | "dietarysupplement" | "drug" => Self::Product,
            "book" | "audiobook" | "videogame" | "movie" | "musicalbum" => Self::Work,
            "offer" => Self::Offer,
            "aggregateoffer" => Self::AggregateOffer,
            "deliverychargespecification" => Self::Delivery,
            "paymentchargespecification" => Self::Charge,
            "itemlist" | "offercatalog" => Self::List,
            "breadcrumblist" => Self::Breadcrumbs,
            "collectionpage" | "searchresultspage" => Self::CollectionPage,
            "breadcrumb" => Self::Crumb,
            "website" => Self::Site,
            "organization" | "corporation" | "onlinestore" | "onlinebusiness" | "store" | "localbusiness" => {
                Self::Organization
            }
            _ => Self::Other,
        });
        kinds.min_by_key(|&kind| kind as u8).unwrap_or(Self::Other)
    }

    pub(super) fn is_offer(self) -> bool {
        matches!(self, Self::Offer | Self::AggregateOffer)
    }
}

pub(super) enum Value {
    Text(String),
    /// A JSON number, whose point is always a decimal point.
    Number(String),
    Node(usize),
}

struct Node {
    kind: Kind,
    syntax: Syntax,
    is_secondary: bool,
    properties: Vec<(&'static str, Vec<Value>)>,
}

#[derive(Default)]
pub(super) struct Graph {
    nodes: Vec<Node>,
    by_id: HashMap<String, usize>,
    value_bytes: usize,
    reads: Cell<usize>,
}

impl Graph {
    /// `None` once there are too many.
    pub(super) fn add_node(&mut self, kind: Kind, syntax: Syntax, is_secondary: bool) -> Option<usize> {
        (self.nodes.len() < MAX_NODES).then(|| {
            self.nodes.push(Node { kind, syntax, is_secondary, properties: Vec::new() });
            self.nodes.len() - 1
        })
    }

    pub(super) fn is_full(&self) -> bool {
        self.value_bytes > MAX_VALUE_BYTES
    }

    pub(super) fn add_value(&mut self, node: usize, property: &'static str, value: Value) {
        if self.is_full() {
            return;
        }
        self.value_bytes += size_of::<Value>() + value.text().map_or(0, str::len);
        let properties = &mut self.nodes[node].properties;
        match properties.iter_mut().find(|(name, _)| *name == property) {
            Some((_, values)) => values.push(value),
            None => properties.push((property, vec![value])),
        }
    }

    /// Makes references to `id` lead to `node`, unless a fuller node has that id.
    /// Nodes are not merged, because templates give one id to all the variants of a product.
    pub(super) fn define(&mut self, id: &str, node: usize) {
        let defined = self.by_id.entry(id.to_owned()).or_insert(node);
        if self.nodes[node].properties.len() > self.nodes[*defined].properties.len() {
            *defined = node;
        }
    }

    pub(super) fn mark_secondary(&mut self, id: &str) {
        if let Some(&node) = self.by_id.get(id) {
            self.nodes[node].is_secondary = true;
        }
    }

    pub(super) fn item(&self, index: usize) -> Item<'_> {
        Item { graph: self, index }
    }

    pub(super) fn items(&self) -> impl Iterator<Item = Item<'_>> {
        (0..self.nodes.len()).map(|index| self.item(index))
    }

    /// Whether a limit was reached, so that what was found is incomplete and cannot be trusted.
    pub(super) fn is_exhausted(&self) -> bool {
        self.reads.get() > MAX_READS
    }
}

/// A node, with the graph that its references point into.
#[derive(Clone, Copy)]
pub(super) struct Item<'g> {
    graph: &'g Graph,
    pub(super) index: usize,
}

impl<'g> Item<'g> {
    fn node(self) -> &'g Node {
        &self.graph.nodes[self.index]
    }

    pub(super) fn kind(self) -> Kind {
        self.node().kind
    }

    pub(super) fn syntax(self) -> Syntax {
        self.node().syntax
    }

    /// Whether it stands in a list, or among related products.
    pub(super) fn is_secondary(self) -> bool {
        self.node().is_secondary
    }

    pub(super) fn values(self, property: &str) -> impl Iterator<Item = &'g Value> + use<'g> {
        let found = self.node().properties.iter().find(|(name, _)| *name == property);
        found.into_iter().flat_map(|(_, values)| values).take_while(move |value| {
            let length = value.text().map_or(0, str::len);
            self.graph.reads.update(|reads| reads + 1 + length / 16);
            !self.graph.is_exhausted()
        })
    }

    pub(super) fn has(self, property: &str) -> bool {
        self.values(property).next().is_some()
    }

    pub(super) fn texts(self, property: &str) -> impl Iterator<Item = &'g str> + use<'g> {
        self.values(property).filter_map(Value::text)
    }

    pub(super) fn text(self, property: &str) -> Option<&'g str> {
        self.texts(property).next()
    }

    /// The items that a property holds or refers to.
    pub(super) fn children(self, property: &str) -> impl Iterator<Item = Self> + use<'g> {
        self.values(property).filter_map(move |value| match value {
            Value::Node(index) => Some(self.graph.item(*index)),
            _ => self.graph.by_id.get(value.text()?).map(|&index| self.graph.item(index)),
        })
    }

    /// A property that may be text or a named item, as `brand` may.
    pub(super) fn label(self, property: &str) -> Option<&'g str> {
        let named = self.children(property).find_map(|child| child.text("name"));
        named.or_else(|| self.texts(property).find(|text| !text.starts_with('#') && !text.contains("://")))
    }
}

impl Value {
    pub(super) fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Number(text) => Some(text),
            Self::Node(_) => None,
        }
    }

    /// `None` for blanks, and for what templates print when a variable is not set.
    pub(super) fn from_text(text: &str) -> Option<Self> {
        let text = crate::line::tidy(text, MAX_TEXT_BYTES)?;
        let is_unset =
            ["null", "undefined", "none", "n/a", "-"].iter().any(|word| text.eq_ignore_ascii_case(word));
        (!is_unset && !text.contains("{{")).then_some(Self::Text(text))
    }
}
