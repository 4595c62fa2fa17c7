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

fn of(key: &Key) -> Option<&'static Kind> {
    KINDS.into_iter().flatten().find(|kind| kind.has(key))
}

pub(super) fn name_of(key: &Key) -> &'static str {
    of(key).map_or("other items", |kind| kind.name)
}

/// Why the item cannot be decoded. One of no known kind need only be JSON.
pub(super) fn fault_in(item: &Item) -> Option<serde_json::Error> {
    let Some(kind) = of(&item.key) else { return decodes::<IgnoredAny>(&item.body).err() };
    let mut first = None;
    for decode in kind.decoders {
        first = first.or(Some(decode(&item.body).err()?));
    }
    first
}
