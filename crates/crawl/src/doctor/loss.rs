//! What damage has cost, by kind.

use std::collections::{BTreeMap, BTreeSet};

use mannerly_store::{Key, Table};

use super::kinds;

/// The stems of the partitions that hold what publishers have asked for, and whether the bot may crawl at all.
const PROMISES: [&str; 6] = ["optout", "block", "purge", "claim", "removals", "control"];

const EXAMPLES: usize = 3;

#[derive(Debug, Default)]
pub struct Loss {
    pub keys: BTreeSet<Key>,
    /// Items may have gone together with their keys.
    pub may_be_more: bool,
}

impl Loss {
    pub fn is_none(&self) -> bool {
        self.keys.is_empty() && !self.may_be_more
    }

    /// Whether an opt-out, a takedown or a pause may be among it.
    pub fn may_break_a_promise(&self) -> bool {
        PROMISES.iter().any(|stem| self.may_include(stem))
    }

    /// A line for each kind, those that publishers rely on first, with every opt-out and request by name.
    pub fn lines(&self) -> Vec<String> {
        let mut by_kind: BTreeMap<_, Vec<&Key>> = BTreeMap::new();
        for key in &self.keys {
            let is_promise = PROMISES.iter().any(|stem| is_in(key, stem));
            by_kind.entry((!is_promise, key.table, kinds::name_of(key))).or_default().push(key);
        }
        let line = |((is_minor, _, name), keys): ((bool, Table, &str), Vec<&Key>)| {
            let most = if is_minor { EXAMPLES } else { usize::MAX };
            let subjects: BTreeSet<_> = keys.iter().filter_map(|key| subject(key)).collect();
            let rest = if subjects.len() > most { ", …" } else { "" };
            match Vec::from_iter(subjects.into_iter().take(most)).join(", ").as_str() {
                "" => format!("{name}: {}", keys.len()),
                named => format!("{name}: {} ({named}{rest})", keys.len()),
            }
        };
        let unknown = "an unknown number of items of any kind, which may include opt-outs and takedowns";
        self.may_be_more
            .then(|| unknown.to_owned())
            .into_iter()
            .chain(by_kind.into_iter().map(line))
            .collect()
    }

    pub(super) fn may_include(&self, stem: &str) -> bool {
        self.may_be_more || self.in_records(stem).next().is_some()
    }

    pub(super) fn in_records(&self, stem: &str) -> impl Iterator<Item = &Key> {
        self.keys.iter().filter(move |key| is_in(key, stem))
    }
}

fn is_in(key: &Key, stem: &str) -> bool {
    key.table == Table::Records && key.partition.split('#').next() == Some(stem)
}

/// The domain, site, address or request that the key names. Its hashes and numbers would tell a person nothing.
fn subject(key: &Key) -> Option<&str> {
    let name = key.partition.split_once('#').map_or(key.sort.as_str(), |(_, name)| name);
    let name = name.split([' ', '#']).next()?;
    (is_in(key, "optout") || is_in(key, "claim") || (name.contains('.') && !is_in(key, "hosted")))
        .then_some(name)
}
