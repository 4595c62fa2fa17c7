//! The products in the graph, each with the evidence that the page is about it.

use std::collections::{HashMap, HashSet};

use super::facts::Facts;
use super::graph::{Graph, Item, Kind, Syntax};
use super::page::{NameMatch, Page};
use super::variant::{self, Variant};

const MAX_PRODUCTS: usize = 5_000;
const MAX_VARIANTS: usize = 20_000;

pub(super) struct Candidate {
    pub(super) syntax: Syntax,
    pub(super) facts: Facts,
    pub(super) id: Option<String>,
    /// The product that this says it is a variant of.
    pub(super) group: Option<String>,
    pub(super) variants: Vec<Variant>,
    pub(super) target: LinkTarget,
    pub(super) name_match: NameMatch,
    pub(super) is_main_entity: bool,
    pub(super) is_secondary: bool,
}

/// Where a product's addresses lead.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum LinkTarget {
    OtherPage,
    Unknown,
    ThisPage,
}

impl Candidate {
    pub(super) fn is_priced(&self) -> bool {
        self.variants.iter().any(|variant| variant.pricing.price.is_ok())
    }
}

pub(super) fn all(graph: &Graph, page: &Page) -> Vec<Candidate> {
    let links = Links::of(graph);
    let is_product =
        |item: &Item| item.kind() == Kind::Product || item.kind() == Kind::Work && item.has("offers");
    let mut products: Vec<Item> =
        graph.items().filter(is_product).filter(|it| !links.parts.contains(&it.index)).collect();
    let listed = products.iter().filter(|product| product.is_secondary()).count();
    let is_collection = listed > 1 || graph.items().any(|item| item.kind() == Kind::CollectionPage);
    let is_alone = products.len() - listed == 1;
    products.sort_by_key(|product| product.is_secondary());

    let mut candidates = Vec::new();
    let mut variant_count = 0;
    for product in products.into_iter().take(MAX_PRODUCTS) {
        let mut offers = links.offers.get(&product.index).cloned().unwrap_or_default();
        if offers.is_empty() && is_alone && !product.is_secondary() {
            offers.extend(links.loose_offers.iter().filter(|offer| offer.syntax() == product.syntax()));
        }
        let members = links.members.get(&product.index).map_or(&[][..], Vec::as_slice);
        let variants = variant::of_product(product, members, &offers, page);
        variant_count += variants.len();
        if variant_count > MAX_VARIANTS {
            break;
        }
        let facts = Facts::of(product, page);
        // A category marked up as one product, so that search results show its range of prices.
        let is_category = is_collection
            && members.is_empty()
            && (&facts.sku, &facts.gtin, &facts.mpn) == (&None, &None, &None)
            && offers
                .iter()
                .any(|offer| offer.has("highprice") && offer.text("highprice") != offer.text("lowprice"));
        let names =
            variants.iter().map(|variant| &variant.facts).chain([&facts]).filter_map(|it| it.name.as_deref());
        candidates.push(Candidate {
            syntax: product.syntax(),
            id: product.text("@id").map(str::to_owned),
            group: product
                .label("inproductgroupwithid")
                .or_else(|| product.text("isvariantof"))
                .map(str::to_owned),
            target: if is_category {
                LinkTarget::OtherPage
            } else {
                target(product, &facts, &variants, page)
            },
            name_match: names
                .map(|name| page.name_match(name))
                .max()
                .filter(|_| !is_category)
                .unwrap_or(NameMatch::None),
            is_main_entity: links.main_entities.contains(&product.index),
            is_secondary: product.is_secondary(),
            facts,
            variants,
        });
    }
    if graph.is_exhausted() { Vec::new() } else { candidates }
}

fn target(product: Item, facts: &Facts, variants: &[Variant], page: &Page) -> LinkTarget {
    let own = facts.address.iter().filter(|address| !address.is_front_page());
    let offered = variants.iter().filter_map(|variant| variant.facts.address.as_ref());
    let offered = offered.filter(|address| !address.is_front_page());
    // An id such as `#product` resolves to the page wherever the product is sold.
    let ids = ["@id", "mainentityofpage"].into_iter().filter_map(|name| product.text(name));
    let mut ids = ids.filter(|id| !id.starts_with('#')).filter_map(|id| page.address(id));

    if own.clone().chain(offered).any(|address| page.is_at(address)) {
        LinkTarget::ThisPage
    } else if own.count() > 0 {
        LinkTarget::OtherPage
    } else if ids.any(|address| page.is_at(&address)) {
        LinkTarget::ThisPage
    } else {
        LinkTarget::Unknown
    }
}

/// How products, variants and offers point at each other, in either direction.
#[derive(Default)]
struct Links<'g> {
    members: HashMap<usize, Vec<Item<'g>>>,
    offers: HashMap<usize, Vec<Item<'g>>>,
    /// Products that are a variant of another, or the object of another's offer.
    parts: HashSet<usize>,
    loose_offers: Vec<Item<'g>>,
    main_entities: HashSet<usize>,
}

impl<'g> Links<'g> {
    fn of(graph: &'g Graph) -> Self {
        let mut links = Self::default();
        let mut held_offers = HashSet::new();
        for item in graph.items() {
            links.main_entities.extend(item.children("mainentity").map(|entity| entity.index));
            for member in item.children("hasvariant") {
                links.add_member(item, member);
            }
            for offer in item.children("offers") {
                held_offers.insert(offer.index);
                links.offers.entry(item.index).or_default().push(offer);
                if item.kind() == Kind::Product || item.kind().is_offer() {
                    let things = offer.children("itemoffered").map(|thing| thing.index);
                    links.parts.extend(things.filter(|&thing| thing != item.index));
                }
            }
        }
        for item in graph.items().filter(|item| !item.is_secondary()) {
            if let Some(group) = item.children("isvariantof").find(|group| group.kind() == Kind::Product) {
                links.add_member(group, item);
            }
            if item.kind().is_offer() && !held_offers.contains(&item.index) {
                match item.children("itemoffered").next() {
                    Some(product) => links.offers.entry(product.index).or_default().push(item),
                    None => links.loose_offers.push(item),
                }
            }
        }
        links
    }

    fn add_member(&mut self, group: Item<'g>, member: Item<'g>) {
        // A group that is itself a variant is refused, which keeps cycles from hiding a product.
        if group.index != member.index
            && !self.parts.contains(&group.index)
            && self.parts.insert(member.index)
        {
            self.members.entry(group.index).or_default().push(member);
        }
    }
}
