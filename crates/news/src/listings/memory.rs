//! What is remembered of a feed's entries. It is stored with the feed's links, and so costs no write of its own.
//!
//! A line holds, between commas: the page, and short fingerprints of its guid, title and update time. A page
//! that the links name is given by its position among them.

use std::collections::HashMap;

use mannerly_engine::Links;
use mannerly_extract::Entry;
use mannerly_store::Fingerprint;

use crate::articles::id::ArticleId;

/// The line of a feed that has misused a guid.
const MISUSES_GUIDS: &str = "?";

/// Starts the line of an entry with a revision that is not yet dealt with.
const OPEN: char = '!';

const POSITION: char = '@';

#[derive(Debug, Default, PartialEq)]
pub(super) struct Memory {
    /// At some time it has put one guid on several entries, or passed one from entry to entry.
    pub(super) misuses_guids: bool,
    /// Those that it lists, and then those that have left it, the latest first.
    pub(super) entries: Vec<KnownEntry>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct KnownEntry {
    /// Of the address as it was listed.
    pub(super) page: ArticleId,
    pub(super) guid: Option<String>,
    pub(super) title: Option<String>,
    pub(super) updated: Option<String>,
    /// A revision of it may be stored.
    pub(super) is_open: bool,
}

impl KnownEntry {
    /// A guid is told from hundreds of others, and a title or a time only from the one before it.
    pub(super) fn of(entry: &Entry) -> Self {
        let mark = |text: &str, digits: usize| Fingerprint::of(text).short()[..digits].to_owned();
        Self {
            page: ArticleId::of(&entry.url),
            guid: entry.id.as_deref().map(|guid| mark(guid, 8)),
            title: entry.title_wording().map(|title| mark(&title, 6)),
            updated: entry.modified.map(|time| mark(&time.timestamp().to_string(), 4)),
            is_open: false,
        }
    }

    pub(super) fn is_blank(&self) -> bool {
        self.guid.is_none() && self.title.is_none() && self.updated.is_none() && !self.is_open
    }
}

impl Memory {
    /// `links` are those that `notes` were stored with.
    pub(super) fn read(notes: &str, links: &Links) -> Self {
        let pages: Vec<ArticleId> = links.iter().map(|link| ArticleId::of(&link.0)).collect();
        Self {
            misuses_guids: notes.starts_with(MISUSES_GUIDS),
            entries: notes.lines().filter_map(|line| read_line(line, &pages)).collect(),
        }
    }

    pub(super) fn open_pages(notes: &str) -> impl Iterator<Item = ArticleId> {
        notes
            .lines()
            .filter(|line| line.starts_with(OPEN))
            .filter_map(|line| Some(read_line(line, &[])?.page))
    }

    pub(super) fn write(&self, links: &Links) -> String {
        let positions: HashMap<ArticleId, usize> =
            links.iter().map(|link| ArticleId::of(&link.0)).zip(0..).collect();
        let line = |entry: &KnownEntry| {
            let page = match positions.get(&entry.page) {
                _ if entry.is_open => format!("{OPEN}{}", entry.page),
                Some(position) => format!("{POSITION}{position}"),
                None => entry.page.to_string(),
            };
            let [guid, title, updated] =
                [&entry.guid, &entry.title, &entry.updated].map(|mark| mark.as_deref().unwrap_or_default());
            format!("{page},{guid},{title},{updated}").trim_end_matches(',').to_owned()
        };
        let lines = self.entries.iter().filter(|entry| !entry.is_blank()).map(line);
        let first = self.misuses_guids.then(|| MISUSES_GUIDS.to_owned());
        first.into_iter().chain(lines).collect::<Vec<_>>().join("\n")
    }
}

fn read_line(line: &str, pages: &[ArticleId]) -> Option<KnownEntry> {
    let mut fields = line.trim_start_matches(OPEN).split(',');
    let page = fields.next()?;
    let page = match page.strip_prefix(POSITION) {
        Some(position) => pages.get(position.parse::<usize>().ok()?)?.clone(),
        None => page.parse().ok()?,
    };
    let mut mark = || fields.next().filter(|mark| !mark.is_empty()).map(str::to_owned);
    Some(KnownEntry { page, guid: mark(), title: mark(), updated: mark(), is_open: line.starts_with(OPEN) })
}
