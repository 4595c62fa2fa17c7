//! The kinds of record of every crate.

use mannerly_store::{Item, Key, Kind, decodes};
use serde::de::IgnoredAny;

const KINDS: [&[Kind]; 5] = [
    mannerly_store::KINDS,
    mannerly_engine::KINDS,
    mannerly_news::KINDS,
    mannerly_prices::KINDS,
    crate::webhooks::KINDS,
];

pub fn kind_of(key: &Key) -> Option<&'static Kind> {
    KINDS.into_iter().flatten().filter(|kind| kind.has(key)).max_by_key(|kind| kind.stem.len())
}

pub(super) fn name_of(key: &Key) -> &'static str {
    kind_of(key).map_or("other items", |kind| kind.name)
}

/// Why the item cannot be decoded. One of no known kind need only be JSON.
pub fn fault_in(item: &Item) -> Option<serde_json::Error> {
    let Some(kind) = kind_of(&item.key) else { return decodes::<IgnoredAny>(&item.body).err() };
    let mut first = None;
    for decode in kind.decoders {
        first = first.or(Some(decode(&item.body).err()?));
    }
    first
}

/// Whether an item with this key says that something has been taken down, purged or withdrawn.
pub fn is_removal(key: &Key) -> bool {
    kind_of(key).is_some_and(|kind| matches!(kind.stem, "block" | "purge" | "removals"))
}
