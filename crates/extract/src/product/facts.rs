//! The names and codes of a product or an offer.

use super::graph::{self, Item};
use super::page::{Address, NameMatch, Page, words};
use super::{Condition, Gtin, condition};
use crate::line;

const MAX_NAME_BYTES: usize = 400;
const MAX_CODE_BYTES: usize = 100;
const MAX_SOURCES: usize = 32;

/// What tells one variant from another.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Facts {
    pub(super) name: Option<String>,
    pub(super) brand: Option<String>,
    pub(super) sku: Option<String>,
    pub(super) gtin: Option<Gtin>,
    pub(super) mpn: Option<String>,
    pub(super) address: Option<Address>,
    /// Colour and size.
    pub(super) options: Option<String>,
    pub(super) seller: Option<String>,
    pub(super) offered_by: Option<String>,
    /// As written, since stored identities hold it. `None` if it is new.
    pub(super) condition: Option<String>,
    /// The condition as it is understood.
    pub(super) state: Option<Condition>,
    /// The graph's nodes that describe it, the nearest first.
    pub(super) sources: Vec<usize>,
}

impl Facts {
    pub(super) fn of(item: Item, page: &Page) -> Self {
        let code = |text: Option<&str>| line::tidy(text?, MAX_CODE_BYTES);
        let product_id = |prefix| item.texts("productid").find_map(|id| id.strip_prefix(prefix));
        let gtins =
            ["gtin", "gtin13", "gtin14", "gtin12", "gtin8", "ean", "isbn"].map(|name| item.text(name));
        let options: Vec<&str> = ["color", "size"].into_iter().filter_map(|name| item.label(name)).collect();
        // Unscoped breadcrumbs and reviews leave stray names on a microdata product.
        let name = item.texts("name").take(8).enumerate().max_by_key(|&(index, name)| {
            (page.name_match(name) == NameMatch::Exact, std::cmp::Reverse(index))
        });
        let condition = item.text("itemcondition").or_else(|| item.label("itemcondition"));
        Self {
            name: name.and_then(|(_, name)| line::tidy(name, MAX_NAME_BYTES)),
            brand: code(item.label("brand").or_else(|| item.label("manufacturer"))),
            sku: code(item.text("sku").or_else(|| product_id("sku:"))),
            gtin: gtins.into_iter().chain(["ean:", "upc:", "isbn:"].map(product_id)).flatten().find_map(gtin),
            mpn: code(item.text("mpn")),
            address: item.text("url").and_then(|link| page.address(link)),
            options: code(Some(&options.join("/"))),
            seller: code(item.label("seller")),
            offered_by: code(item.label("offeredby")),
            condition: code(condition.map(graph::term).filter(|it| !it.starts_with("new")).as_deref()),
            state: condition.and_then(condition::parse),
            sources: vec![item.index],
        }
    }

    /// The condition, unless it is new or unknown.
    pub(super) fn worn(&self) -> Option<Condition> {
        self.state.filter(|&state| state != Condition::New)
    }

    /// Equal for offers that nothing tells apart.
    pub(super) fn key(&self) -> Self {
        Self { state: self.worn(), sources: Vec::new(), ..self.clone() }
    }

    /// Takes the condition of what holds it, unless it states its own.
    pub(super) fn inherit_condition(&mut self, parent: &Self) {
        if self.state.is_none() && self.condition.is_none() {
            self.condition.clone_from(&parent.condition);
            self.state = parent.state;
        }
    }

    pub(super) fn add_sources(&mut self, other: &Self) {
        let room = MAX_SOURCES.saturating_sub(self.sources.len());
        self.sources.extend(other.sources.iter().take(room));
    }

    /// Fills gaps from the product that this is a variant or an offer of. A code is passed down
    /// only where there is a single variant, since it cannot belong to several.
    pub(super) fn inherit(mut self, parent: &Self, is_only_child: bool) -> Self {
        self.inherit_condition(parent);
        self.add_sources(parent);
        let parent = parent.clone();
        self.name = match (self.name, parent.name) {
            (Some(own), Some(whole)) if is_option_name(&own, &whole) => {
                line::tidy(&format!("{whole} - {own}"), MAX_NAME_BYTES)
            }
            (own, whole) => own.or(whole),
        };
        self.brand = self.brand.or(parent.brand);
        self.address = match (self.address, parent.address) {
            (Some(own), Some(whole))
                if own.path == whole.path && own.parameters.is_empty() && own.fragment.is_none() =>
            {
                Some(if is_only_child { whole } else { own })
            }
            (own, whole) => own.or(whole),
        };
        self.options = self.options.or(parent.options);
        if is_only_child || self.sku.is_some() && self.sku == parent.sku {
            self.sku = self.sku.or(parent.sku);
            self.gtin = self.gtin.or(parent.gtin);
            self.mpn = self.mpn.or(parent.mpn);
        }
        self
    }
}

/// Whether a variant is named only for its option, as in `Blue / 42`.
fn is_option_name(own: &str, whole: &str) -> bool {
    let own = words(own);
    words(whole).split_whitespace().all(|word| !own.contains(&format!(" {word} ")))
}

/// A UPC written as a JSON number has lost its leading zero.
fn gtin(text: &str) -> Option<Gtin> {
    if text.len() == 11 { format!("0{text}").parse().ok() } else { text.parse().ok() }
}
