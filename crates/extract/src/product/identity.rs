//! Identities that let a variant's price be followed from one visit to the next.

use std::collections::{HashMap, HashSet};

use super::page::{Address, Page};
use super::variant::Variant;

/// The identity of a page's only variant, if it has no code.
const ONLY: &str = "only";
const MAX_BYTES: usize = 80;

type Key = fn(&Variant) -> Option<String>;

/// What can tell variants apart, the most lasting first.
const KEYS: [(&str, Key); 10] = [
    ("sku", |it| it.facts.sku.clone()),
    ("gtin", |it| it.facts.gtin.map(String::from)),
    ("url", |it| it.facts.address.as_ref().map(selector)),
    ("mpn", |it| it.facts.mpn.clone()),
    ("option", |it| it.facts.options.clone()),
    ("seller", |it| it.facts.seller.clone()),
    ("condition", |it| Some(it.facts.condition.clone().unwrap_or_else(|| "new".into()))),
    ("currency", |it| it.pricing.currency.clone()),
    ("name", |it| it.facts.name.clone()),
    ("by", |it| it.facts.offered_by.clone()),
];

/// Names each row for the first key that no other row shares, or else for all of them together.
pub(super) fn assign(rows: &mut Vec<Variant>) {
    if let [only] = rows.as_mut_slice() {
        let is_variant = |(name, _): &(String, String)| name.to_ascii_lowercase().contains("variant");
        let has_own_address =
            only.facts.address.as_ref().is_some_and(|it| it.parameters.iter().any(is_variant));
        let mut keys = KEYS[..if has_own_address { 3 } else { 2 }].iter();
        only.identity = keys.find_map(|key| labelled(key, only)).map_or(ONLY.into(), shorten);
        return;
    }
    let keys: Vec<Vec<String>> =
        rows.iter().map(|row| KEYS.iter().filter_map(|key| labelled(key, row)).collect()).collect();
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for key in keys.iter().flatten() {
        *counts.entry(key).or_default() += 1;
    }
    for (row, keys) in rows.iter_mut().zip(&keys) {
        let unique = keys.iter().find(|key| counts[key.as_str()] == 1);
        let path = row.facts.address.as_ref().map_or("", |address| &address.path);
        row.identity = shorten(unique.cloned().unwrap_or_else(|| keys.join(" ") + path));
    }
    let mut taken = HashSet::new();
    rows.retain(|row| taken.insert(row.identity.clone()));
}

/// Whether each row has a code, or else an address, that the others do not.
pub(super) fn are_distinct(rows: &[Variant]) -> bool {
    let differ = |key: Key| rows.iter().filter_map(key).collect::<HashSet<_>>().len() == rows.len();
    let has_query = |row: &Variant| row.facts.address.as_ref().is_some_and(|it| !it.parameters.is_empty());
    let [(_, sku), (_, gtin), (_, address), _, (_, options), ..] = KEYS;
    differ(sku)
        || differ(gtin)
        || differ(options)
        || differ(address) && rows.iter().all(has_query)
        || are_rivals(rows)
}

/// Whether the rows are different sellers' or in different conditions. At one price, or with and
/// without VAT, they are more likely one offer that two plugins describe.
fn are_rivals(rows: &[Variant]) -> bool {
    let has_sellers = rows.iter().all(|row| row.facts.seller.is_some());
    let sales: HashSet<_> = rows
        .iter()
        .map(|row| (row.facts.seller.as_ref().filter(|_| has_sellers), row.facts.worn()))
        .collect();
    let prices: HashSet<_> = rows.iter().map(|row| row.pricing.price.as_ref().ok()).collect();
    let lacks_vat: HashSet<_> = rows.iter().map(|row| row.pricing.vat_included == Some(false)).collect();
    sales.len() == rows.len() && prices.len() > 1 && lacks_vat.len() == 1
}

/// How strongly the page's address points to this variant. Higher is stronger.
pub(super) fn addressed(row: &Variant, page: &Page) -> (usize, bool, bool) {
    let requested = page.requested();
    let by_address = row.facts.address.as_ref().filter(|address| page.is_at(address));
    let selected = by_address.map_or(0, |address| {
        let shared = address.parameters.iter().filter(|pair| requested.parameters.contains(pair)).count();
        shared + usize::from(address.fragment.is_some() && address.fragment == requested.fragment)
    });
    let by_code = row.facts.sku.as_ref().is_some_and(|sku| {
        let last_parts = [page.url.fragment(), Some(page.url.path())].into_iter().flatten();
        requested.parameters.iter().any(|(_, value)| value == sku)
            || last_parts
                .filter_map(|part| part.trim_end_matches('/').rsplit(['/', '=']).next())
                .any(|it| it == sku)
    });
    (selected, by_code, by_address.is_some_and(|address| address.path == requested.path))
}

fn labelled((label, key): &(&str, Key), row: &Variant) -> Option<String> {
    key(row).map(|value| format!("{label}:{value}"))
}

/// The part of an address that picks a variant. The path is left out where it can be, because
/// it changes when the product is renamed.
fn selector(address: &Address) -> String {
    let pairs = address.parameters.iter().map(|(name, value)| format!("{name}={value}"));
    let parts: Vec<String> = pairs.chain(address.fragment.clone()).collect();
    if parts.is_empty() { address.path.clone() } else { parts.join("&") }
}

/// Stored identities must outlast any release, so the hash is FNV-1a and not the standard library's.
fn shorten(identity: String) -> String {
    if identity.len() <= MAX_BYTES && !identity.contains(|c: char| c.is_control() || matches!(c, '"' | '\\'))
    {
        return identity;
    }
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    format!("hash:{:016x}", identity.bytes().fold(0xcbf2_9ce4_8422_2325, step))
}
