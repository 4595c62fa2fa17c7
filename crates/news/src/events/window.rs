//! The signatures of recent articles in memory, with an index for each way of looking for them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;

use super::EventId;
use super::signature::{PackedId, Signature};

/// Three days at 40,000 a day, which must fit in the summarizer's 256 MB.
pub(super) const MAX_ARTICLES: usize = 120_000;

/// A mark from a site's boilerplate is shared by many articles, and only the latest are worth reading.
const MAX_READ_PER_MARK: usize = 8;
const MAX_SEEN_PER_MARK: usize = 256;

/// An entry's number. It holds until [`Window::prune`].
pub(super) type Place = u32;

pub(super) struct Entry {
    pub(super) signature: Signature,
    /// `None` while its batch is being grouped, and once it is forgotten.
    pub(super) event: Option<EventId>,
    pub(super) expires: Timestamp,
    /// The order in which articles were first met. Only an earlier one can be an original.
    pub(super) rank: i64,
}

#[derive(Default)]
pub(super) struct Window {
    entries: Vec<Entry>,
    places: HashMap<PackedId, Place>,
    by_stem: HashMap<u32, Vec<Place>>,
    by_mark: BTreeSet<(u32, Place)>,
    by_event: BTreeSet<(u64, Place)>,
    count_by_hour: BTreeMap<u32, usize>,
    /// The number of the last journal that was read or written. `None` until the window has been filled.
    pub(super) read_through: Option<i64>,
    last_number: i64,
}

impl std::ops::Index<Place> for Window {
    type Output = Entry;

    fn index(&self, place: Place) -> &Entry {
        &self.entries[place as usize]
    }
}

impl Window {
    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn place_of(&self, article: PackedId) -> Option<Place> {
        self.places.get(&article).copied()
    }

    /// The microsecond, or a later one: a number above any that was given before, by this process or another.
    pub(super) fn next_number(&mut self, now: Timestamp) -> i64 {
        let last = self.last_number.max(self.read_through.unwrap_or_default());
        self.last_number = now.as_microsecond().max(last + 1);
        self.last_number
    }

    /// An article that is here already keeps its rank and its event, even if its text has been corrected.
    pub(super) fn meet(&mut self, signature: Signature, expires: Timestamp, now: Timestamp) -> Place {
        let known = self.place_of(signature.article).map(|old| &self[old]);
        let (rank, event, expires) = match known {
            Some(old) => (old.rank, old.event.clone(), expires.min(old.expires)),
            None => (self.next_number(now), None, expires),
        };
        self.restore(Entry { signature, event, expires, rank })
    }

    /// Takes the place of what is known of that article.
    pub(super) fn restore(&mut self, Entry { signature, event, expires, rank }: Entry) -> Place {
        if let Some(old) = self.place_of(signature.article) {
            if self[old].signature == signature {
                self.entries[old as usize].expires = expires;
                self.label(old, event);
                return old;
            }
            self.forget(old);
        }
        let place = self.entries.len() as Place;
        self.places.insert(signature.article, place);
        for term in &signature.terms {
            self.by_stem.entry(term.stem()).or_default().push(place);
        }
        self.by_mark.extend(signature.marks().map(|mark| (mark, place)));
        *self.count_by_hour.entry(signature.minute / 60).or_default() += 1;
        self.entries.push(Entry { signature, event: None, expires, rank });
        self.label(place, event);
        place
    }

    pub(super) fn label(&mut self, place: Place, event: Option<EventId>) {
        let entry = &mut self.entries[place as usize];
        if let Some(old) = std::mem::replace(&mut entry.event, event) {
            self.by_event.remove(&(old.0, place));
        }
        self.by_event.extend(entry.event.as_ref().map(|new| (new.0, place)));
    }

    /// It is never found again.
    pub(super) fn forget(&mut self, place: Place) {
        self.label(place, None);
        let entry = &mut self.entries[place as usize];
        entry.expires = Timestamp::MIN;
        if self.places.get(&entry.signature.article) == Some(&place) {
            self.places.remove(&entry.signature.article);
        }
        for mark in entry.signature.marks() {
            self.by_mark.remove(&(mark, place));
        }
    }

    /// Forgets what has expired or is too old to fit. Once that is a tenth of all, its memory is freed.
    pub(super) fn prune(&mut self, now: Timestamp) {
        let too_old = self.entries.len().saturating_sub(MAX_ARTICLES) as Place;
        for place in 0..self.entries.len() as Place {
            if self[place].event.is_some() && (place < too_old || self[place].expires <= now) {
                self.forget(place);
            }
        }
        if 10 * self.places.len() < 9 * self.entries.len() {
            let Self { entries, read_through, last_number, .. } = std::mem::take(self);
            (self.read_through, self.last_number) = (read_through, last_number);
            for entry in entries.into_iter().filter(|entry| entry.event.is_some()) {
                self.restore(entry);
            }
        }
    }

    /// In the order met.
    pub(super) fn with_stem(&self, stem: u32) -> &[Place] {
        self.by_stem.get(&stem).map_or(&[], Vec::as_slice)
    }

    /// The last met first.
    pub(super) fn members(&self, event: &EventId) -> impl Iterator<Item = Place> + use<'_> {
        self.by_event.range((event.0, 0)..=(event.0, Place::MAX)).rev().map(|(_, place)| *place)
    }

    /// How many articles are dated within about `hours` of this one.
    pub(super) fn count_near(&self, signature: &Signature, hours: u32) -> usize {
        let hour = signature.minute / 60;
        self.count_by_hour.range(hour.saturating_sub(hours)..=hour + hours).map(|(_, count)| count).sum()
    }

    /// The articles met before this one that it may be a copy of, the last met first.
    pub(super) fn possible_originals(&self, signature: &Signature, most_hours_apart: f32) -> Vec<Place> {
        let rank = self.place_of(signature.article).map_or(i64::MAX, |place| self[place].rank);
        let is_possible = |place: &Place| {
            let other = &self[*place].signature;
            self[*place].rank < rank
                && signature.hours_from(other) <= most_hours_apart
                && (signature.site != other.site || signature.has_title_of(other))
        };
        let marked = |mark| {
            let all = self.by_mark.range((mark, 0)..=(mark, Place::MAX)).rev().map(|(_, place)| *place);
            all.take(MAX_SEEN_PER_MARK).filter(is_possible).take(MAX_READ_PER_MARK)
        };
        signature.marks().flat_map(marked).collect::<BTreeSet<_>>().into_iter().rev().collect()
    }
}
