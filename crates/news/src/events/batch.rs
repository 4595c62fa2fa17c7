//! Grouping some articles together: all is decided in the window, and then stored.

mod storing;

use std::collections::{BTreeSet, HashMap};

use mannerly_store::{DAY, Result};

use super::EventId;
use super::grouper::{Grouped, Grouper, can_stand_for, has_grown};
use super::memory::DAYS_REMEMBERED;
use super::signature::{PackedId, Signature};
use super::window::{Place, Window};
use crate::articles::id::ArticleId;
use crate::articles::record::ArticleRecord;

/// Moving an article rewrites its text, so two events that are both larger are left to the editor.
const MAX_MOVED: usize = 16;

/// How often an article looks again, when the closest turns out to have gone.
const TRIES: usize = 8;

pub(super) struct Batch<'a> {
    grouper: Grouper<'a>,
    window: &'a mut Window,
    arriving: Vec<ArticleId>,
    /// The batch's own, and those read for it.
    records: HashMap<ArticleId, ArticleRecord>,
    /// The entries that are not in the store yet.
    new: Vec<Place>,
    /// The entries whose events have changed.
    changed: BTreeSet<Place>,
    /// The articles to be listed under an event.
    joined: Vec<(ArticleId, EventId)>,
    /// Replaced articles that had no event yet.
    left_behind: Vec<(ArticleId, EventId)>,
    merges: Vec<Merge>,
}

struct Merge {
    from: EventId,
    to: EventId,
    moved: Vec<ArticleId>,
}

struct Arrival {
    grouped: Grouped,
    /// A plain copy has none: its original stands for it, and a wire report would crowd out all else.
    place: Option<Place>,
    /// An earlier article with the same text.
    twin: Option<Place>,
}

impl<'a> Batch<'a> {
    pub(super) fn new(grouper: Grouper<'a>, window: &'a mut Window) -> Self {
        let (arriving, records, new, changed, joined, left_behind, merges) = Default::default();
        Self { grouper, window, arriving, records, new, changed, joined, left_behind, merges }
    }

    pub(super) async fn group(mut self, records: Vec<ArticleRecord>) -> Result<Vec<Grouped>> {
        // All first, so that all count toward how rare a term is.
        let mut arrivals = Vec::new();
        for record in records {
            arrivals.push(self.admit(record).await?);
        }
        let mut events = Vec::new();
        for arrival in &arrivals {
            events.push(self.settle(arrival).await?);
        }
        self.store().await?;
        let finish = |(Arrival { mut grouped, .. }, event): (Arrival, EventId)| {
            grouped.record.review.get_or_insert_default().event = Some(self.after_merges(&event));
            grouped
        };
        Ok(arrivals.into_iter().zip(events).map(finish).collect())
    }

    /// Looks for the article's originals, and puts it in the window.
    async fn admit(&mut self, record: ArticleRecord) -> Result<Arrival> {
        let copies = self.grouper.copies;
        let signature = Signature::of(&record, &(copies.marks)(&record.article));
        let (mut originals, mut twin, mut is_plain_copy) = (Vec::new(), None, false);
        for place in self.window.possible_originals(&signature, copies.most_apart.as_secs_f32() / 3600.0) {
            let Some(other) = self.read(place).await? else { continue };
            if !(copies.are_copies)(&record.article, &other.article) {
                continue;
            }
            twin = Some(place);
            if can_stand_for(other, &record) && predecessor(&record) != Some(&other.id) {
                originals.insert(0, other.id.clone());
                is_plain_copy = !has_grown(other, &record);
                if is_plain_copy {
                    break;
                }
            }
        }
        let known = self.window.place_of(signature.article);
        let place = (known.is_some() || !is_plain_copy).then(|| {
            let now = self.grouper.events.db.now();
            let longest = now + DAYS_REMEMBERED * DAY;
            self.window.meet(signature, record.expires_at.map_or(longest, |end| end.min(longest)), now)
        });
        self.new.extend(place.filter(|place| Some(*place) != known));
        if let (Some(place), Some(event)) = (place, record.event()) {
            self.label(place, event);
        }
        self.arriving.push(record.id.clone());
        self.records.insert(record.id.clone(), record.clone());
        Ok(Arrival { grouped: Grouped { record, originals }, place, twin })
    }

    async fn settle(
        &mut self,
        Arrival { grouped: Grouped { record, .. }, place, twin }: &Arrival,
    ) -> Result<EventId> {
        let label = |place: &Option<Place>| self.window[(*place)?].event.clone();
        if let Some(event) = label(place).or_else(|| record.event().cloned()) {
            return Ok(event);
        }
        let twin = twin.zip(label(twin)).map(|(twin, event)| (self.id_at(twin), event));
        let replaced = match predecessor(record) {
            Some(id) => self.grouper.events.with_text(id, None).await?,
            None => None,
        };
        let inherited = replaced.as_ref().and_then(|old| {
            let noted = || self.window[self.window.place_of(PackedId::of(&old.id))?].event.as_ref();
            Some((old.id.clone(), self.after_merges(old.event().or_else(noted)?)))
        });
        let event = match (inherited.or(twin), place) {
            (Some((beside, event)), _) => self.join(&record.id, beside, event),
            (None, Some(place)) => self.closest_event(*place).await?,
            (None, None) => EventId::founded_by(&record.id),
        };
        if let Some(place) = place {
            self.label(*place, &event);
        }
        if let Some(old) = replaced {
            if old.event().is_none() {
                self.join(&record.id, old.id.clone(), event.clone());
                self.left_behind.push((old.id.clone(), event.clone()));
            }
            self.records.insert(old.id.clone(), old);
        }
        Ok(event)
    }

    /// Joins the closest event, and any other that the article shows to be the same. Or else founds one.
    async fn closest_event(&mut self, place: Place) -> Result<EventId> {
        let id = self.id_at(place);
        for _ in 0..TRIES {
            let mut candidates = self.window.events_for(place).into_iter();
            let Some(best) = candidates.next() else { break };
            // If an editor has moved the nearest article, this one goes where that went.
            let Some(event) = self.event_now(best.nearest).await? else { continue };
            let mut event = self.join(&id, self.id_at(best.nearest), event);
            self.label(place, &event);
            for other in candidates {
                if other.event != event
                    && !(event.is_split_off() || other.event.is_split_off())
                    && self.window.are_one(place, &event, &other.event)
                    && self.event_now(other.nearest).await?.as_ref() == Some(&other.event)
                {
                    self.joined.push((self.id_at(other.nearest), other.event.clone()));
                    event = self.merge(event, other.event);
                }
            }
            return Ok(self.after_merges(&event));
        }
        Ok(EventId::founded_by(&id))
    }

    fn join(&mut self, id: &ArticleId, beside: ArticleId, event: EventId) -> EventId {
        self.joined.extend([(id.clone(), event.clone()), (beside, event.clone())]);
        event
    }

    /// Returns the event that those of `own` are then in.
    fn merge(&mut self, own: EventId, other: EventId) -> EventId {
        let size = |event: &EventId| self.window.members(event).count();
        let (from, to) = if size(&own) < size(&other) { (own.clone(), other) } else { (other, own.clone()) };
        let places: Vec<_> = self.window.members(&from).collect();
        if places.len() > MAX_MOVED {
            return own;
        }
        places.iter().for_each(|place| self.label(*place, &to));
        let moved = places.iter().map(|place| self.id_at(*place)).collect();
        self.merges.push(Merge { from, to: to.clone(), moved });
        to
    }

    fn after_merges(&self, event: &EventId) -> EventId {
        let follow = |event, merge: &Merge| if event == merge.from { merge.to.clone() } else { event };
        self.merges.iter().fold(event.clone(), follow)
    }

    /// `None` if the article has gone.
    async fn event_now(&mut self, place: Place) -> Result<Option<EventId>> {
        self.read(place).await?;
        Ok(self.window[place].event.clone())
    }

    /// The entry's record. This is how the window learns of a takedown, and of an editor's grouping.
    async fn read(&mut self, place: Place) -> Result<Option<&ArticleRecord>> {
        let id = self.id_at(place);
        if !self.records.contains_key(&id) {
            let Some(record) = self.grouper.events.with_text(&id, Some(self.grouper.keep)).await? else {
                self.window.forget(place);
                return Ok(None);
            };
            self.records.insert(id.clone(), record);
        }
        if let Some(event) = self.records.get(&id).and_then(ArticleRecord::event).cloned() {
            self.label(place, &event);
        }
        Ok(self.records.get(&id))
    }

    fn label(&mut self, place: Place, event: &EventId) {
        let event = Some(self.after_merges(event));
        if self.window[place].event != event {
            self.window.label(place, event);
            self.changed.insert(place);
        }
    }

    fn id_at(&self, place: Place) -> ArticleId {
        self.window[place].signature.article.unpack()
    }
}

/// The article that this one has been put in the place of.
fn predecessor(record: &ArticleRecord) -> Option<&ArticleId> {
    record.review.as_ref()?.replaces.as_ref()
}
