//! What a feed has changed in its entries since it was last read. Nothing here touches the store.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use mannerly_extract::Entry;

use super::memory::{KnownEntry, Memory};
use crate::articles::id::ArticleId;
use crate::articles::replacing::Guids;

/// Of a longer feed, the newest are followed.
const MAX_LISTED: usize = 500;

/// An entry that is withdrawn may come back corrected. Each costs 50 bytes in every write of the listing.
const MAX_DEPARTED: usize = 10;

/// Fewer changes of one kind than this may be a coincidence, however short the feed.
const MANY: usize = 3;

/// One entry that differs from what is remembered.
pub(super) struct Change<'a> {
    pub(super) entry: &'a Entry,
    /// How it differs from the entry that had its address.
    pub(super) in_place: Difference,
    /// The page that had its guid, and how it differs from that entry.
    pub(super) moved_from: Option<(ArticleId, Difference)>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Difference {
    pub(super) is_retitled: bool,
    pub(super) is_updated: bool,
}

impl Difference {
    fn between(old: &KnownEntry, new: &KnownEntry) -> Self {
        Self {
            is_retitled: old.title.is_some() && new.title.is_some() && old.title != new.title,
            // Many feeds give an update time only once there has been an update.
            is_updated: new.updated.is_some() && old.updated != new.updated,
        }
    }

    pub(super) fn is_any(self) -> bool {
        self.is_retitled || self.is_updated
    }
}

pub(super) struct Comparison<'a> {
    /// To be stored in place of the old one.
    pub(super) memory: Memory,
    pub(super) changes: Vec<Change<'a>>,
    pub(super) guids: Guids,
}

pub(super) fn compare<'a>(old: &Memory, entries: &'a [Entry]) -> Comparison<'a> {
    let by_page: HashMap<&ArticleId, &KnownEntry> = old.entries.iter().map(|it| (&it.page, it)).collect();
    // `None` for a guid that several had.
    let mut by_guid: HashMap<&str, Option<&KnownEntry>> = HashMap::new();
    for (guid, known) in old.entries.iter().filter_map(|known| Some((known.guid.as_deref()?, known))) {
        by_guid.entry(guid).and_modify(|one| *one = None).or_insert(Some(known));
    }
    let listed = one_for_each_page(entries, &by_page);
    let guids_now: HashMap<&ArticleId, &Option<String>> =
        listed.iter().map(|(_, now)| (&now.page, &now.guid)).collect();

    let mut memory =
        Memory { misuses_guids: old.misuses_guids || shares_a_guid(entries), entries: Vec::new() };
    let (mut changes, mut known_before) = (Vec::new(), 0);
    for (entry, now) in listed.iter().take(MAX_LISTED) {
        let before = by_page.get(&now.page).copied();
        let holder = now.guid.as_deref().and_then(|guid| *by_guid.get(guid)?);
        let mut origin = holder.filter(|holder| holder.page != now.page);
        // As when entries are numbered by position: the old page stays, or the new had another guid.
        let passed_on = origin.take_if(|it| {
            guids_now.get(&it.page).is_some_and(|guid| **guid != now.guid)
                || before.is_some_and(|before| before.guid.is_some())
        });
        memory.misuses_guids |= passed_on.is_some();
        known_before += usize::from(before.is_some());
        changes.push(Change {
            entry,
            in_place: before.map(|before| Difference::between(before, now)).unwrap_or_default(),
            moved_from: origin.map(|origin| (origin.page.clone(), Difference::between(origin, now))),
        });
        memory.entries.push(KnownEntry {
            title: now.title.clone().or_else(|| before?.title.clone()),
            updated: now.updated.clone().or_else(|| before?.updated.clone()),
            is_open: before.is_some_and(|before| before.is_open),
            ..now.clone()
        });
    }
    let are_most = |count: usize, all: usize| count >= MANY && 2 * count > all;
    // Some feeds stamp every entry with the time of their own making.
    if are_most(changes.iter().filter(|change| change.in_place.is_updated).count(), known_before) {
        changes.iter_mut().for_each(|change| change.in_place.is_updated = false);
    }
    let moves = changes.iter().filter(|change| change.moved_from.is_some()).count();
    let guids = match memory.misuses_guids {
        true => Guids::Misused,
        false if are_most(moves, changes.len()) => Guids::MostMoved,
        false => Guids::Sound,
    };
    changes.retain(|change| change.in_place.is_any() || change.moved_from.is_some());
    let departed = departed(old, &memory.entries);
    memory.entries.extend(departed);
    Comparison { memory, changes, guids }
}

/// Newest first. Of several entries for one page, the one with its known title counts, so that their order
/// does not matter.
fn one_for_each_page<'a>(
    entries: &'a [Entry],
    known: &HashMap<&ArticleId, &KnownEntry>,
) -> Vec<(&'a Entry, KnownEntry)> {
    let mut listed: Vec<_> = entries.iter().map(|entry| (entry, KnownEntry::of(entry))).collect();
    listed.sort_by_cached_key(|(_, now)| known.get(&now.page).is_none_or(|known| known.title != now.title));
    let mut pages = HashSet::new();
    listed.retain(|(_, now)| pages.insert(now.page.clone()));
    listed.sort_by_key(|(entry, _)| Reverse(entry.published.map(|published| published.timestamp())));
    listed
}

fn shares_a_guid(entries: &[Entry]) -> bool {
    let mut pages = HashMap::new();
    entries.iter().any(|entry| {
        entry.id.as_deref().is_some_and(|guid| {
            let page = ArticleId::of(&entry.url);
            *pages.entry(guid).or_insert_with(|| page.clone()) != page
        })
    })
}

/// A feed that is empty for a while loses none.
fn departed(old: &Memory, listed: &[KnownEntry]) -> Vec<KnownEntry> {
    let pages: HashSet<&ArticleId> = listed.iter().map(|entry| &entry.page).collect();
    let guids: HashSet<&String> = listed.iter().filter_map(|entry| entry.guid.as_ref()).collect();
    let gone = old.entries.iter().filter(|entry| !pages.contains(&entry.page));
    gone.map(|entry| KnownEntry {
        guid: entry.guid.clone().filter(|it| !guids.contains(it)),
        ..entry.clone()
    })
    .take(if listed.is_empty() { usize::MAX } else { MAX_DEPARTED })
    .collect()
}
