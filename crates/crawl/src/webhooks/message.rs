//! Which message an endpoint is sent next.

use jiff::Timestamp;
use mannerly_prices::ChangeKind;
use mannerly_rules::{Endpoint, EventType};
use mannerly_store::{Cursor, Database, Fingerprint, Result};
use serde_json::{Value, json};

use super::list::List;
use super::notices::{News, Notices, Topic};
use super::payloads::{Entry, Page, Payloads};
use super::state::{EndpointState, Pending, Position};

/// The type of the message that stands for events which are no longer kept.
const MISSED: &str = "events.missed";

/// How many notices are read at a time, in search of one that is wanted.
const NOTICES_READ: usize = 20;

pub(super) struct Message {
    pub(super) id: String,
    pub(super) body: String,
}

impl Message {
    /// `identity` is the same on each retry, and for no other message.
    pub(super) fn new(identity: &str, event: &str, at: Timestamp, data: &Value) -> Self {
        let body = format!(r#"{{"type":"{event}","timestamp":"{at:.0}","data":{data}}}"#);
        Self { id: format!("msg_{}", Fingerprint::of(identity)), body }
    }
}

pub(super) enum Next {
    Nothing,
    /// The entries up to this cursor hold nothing for the endpoint.
    PassOver(List, Cursor),
    Send(Pending, Message),
}

/// The entries of one list that could go into a message of the type `event`.
struct Waiting {
    list: List,
    from: Cursor,
    event: &'static str,
    page: Page,
}

pub(super) struct Composer<'a> {
    pub(super) db: &'a Database,
    pub(super) payloads: &'a dyn Payloads,
    pub(super) endpoint: &'a Endpoint,
}

impl Composer<'_> {
    /// The pending message, or else the oldest entry of any list, with those that directly follow it in time.
    pub(super) async fn next(&self, state: &EndpointState) -> Result<Next> {
        let mut all = Vec::new();
        for list in
            state.pending.map_or_else(|| List::followed_by(self.endpoint), |pending| vec![pending.list])
        {
            let Some(position) = state.positions.get(&list) else { continue };
            if !list.continues(self.db, &position.cursor).await? {
                return self.gap(list, position.cursor, state.pending).await;
            }
            let mut waiting = self.read(list, position).await?;
            if let Some(pending) = state.pending {
                waiting
                    .page
                    .entries
                    .retain(|entry| !pending.is_gap && entry.number <= pending.through.number);
                waiting.page.reached = waiting.page.reached.min(pending.through.number);
            }
            match waiting.page.entries.first() {
                Some(first) => all.push((first.at.as_second(), waiting)),
                None if state.pending.is_some_and(|pending| pending.is_gap) => {
                    return Ok(Next::PassOver(list, position.cursor));
                }
                None if state.pending.is_some() || waiting.page.reached > position.cursor.number => {
                    return Ok(Next::PassOver(list, list.cursor_at(self.db, waiting.page.reached).await?));
                }
                None => {}
            }
        }
        all.sort_by_key(|(second, _)| *second);
        let next_of_others = all.get(1).map_or(i64::MAX, |(second, _)| *second);
        let Some((_, mut oldest)) = all.into_iter().next() else { return Ok(Next::Nothing) };
        let entries = &mut oldest.page.entries;
        entries.truncate(entries.iter().take_while(|entry| entry.at.as_second() <= next_of_others).count());
        self.message(oldest, state.pending).await
    }

    async fn message(&self, waiting: Waiting, pending: Option<Pending>) -> Result<Next> {
        let Waiting { list, from, event, page: Page { entries, reached } } = waiting;
        let Some((first, last)) = entries.first().zip(entries.last()) else { return Ok(Next::Nothing) };
        let pending = match pending {
            Some(pending) if reached == pending.through.number => pending,
            _ => Pending {
                list,
                through: list.cursor_at(self.db, last.number).await?,
                at: first.at,
                is_gap: false,
            },
        };
        let mut data: Vec<Value> = entries.into_iter().map(|entry| entry.data).collect();
        let data = match list {
            List::PriceChanges | List::StoryChanges => json!({ "changes": data }),
            List::Removals => json!({ "removals": data }),
            List::Editions | List::Reviews | List::Warnings => data.swap_remove(0),
        };
        let Endpoint { name, price_kinds, .. } = self.endpoint;
        let identity =
            format!("{name} {list:?} {from} {} {:.0} {price_kinds:?}", pending.through, pending.at);
        Ok(Next::Send(pending, Message::new(&identity, event, pending.at, &data)))
    }

    /// The list has expired under the cursor, or has been restored to an earlier day.
    async fn gap(&self, list: List, from: Cursor, pending: Option<Pending>) -> Result<Next> {
        let at = pending.filter(|pending| pending.is_gap).map_or_else(|| self.db.now(), |pending| pending.at);
        let pending = Pending { list, through: list.start(self.db).await?, at, is_gap: true };
        let identity = format!("{} {list:?} {from} {at} {MISSED}", self.endpoint.name);
        Ok(Next::Send(pending, Message::new(&identity, MISSED, at, &self.missed(list))))
    }

    fn missed(&self, list: List) -> Value {
        let events: Vec<_> = list.events_for(self.endpoint).into_iter().map(EventType::as_str).collect();
        json!({ "events": events })
    }

    async fn read(&self, list: List, position: &Position) -> Result<Waiting> {
        let (from, limit) = (position.cursor, self.endpoint.batch);
        let (event, page) = match list {
            List::PriceChanges => {
                let is_wanted =
                    |kind: &ChangeKind| self.endpoint.price_kinds.iter().any(|it| *it == kind.to_string());
                let kinds = ChangeKind::ALL.iter().copied().filter(is_wanted).collect();
                (
                    EventType::PricesChanged.as_str(),
                    self.payloads.price_changes(from.number, limit, kinds).await?,
                )
            }
            List::StoryChanges => {
                (EventType::StoriesChanged.as_str(), self.payloads.story_changes(from.number, limit).await?)
            }
            List::Removals => {
                (EventType::StoriesRemoved.as_str(), self.payloads.removals(from.number, limit).await?)
            }
            List::Editions => self.next_notice(list, Topic::Editions, position).await?,
            List::Reviews => self.next_notice(list, Topic::Reviews, position).await?,
            List::Warnings => self.next_notice(list, Topic::Warnings, position).await?,
        };
        Ok(Waiting { list, from, event, page })
    }

    /// A notice is a message by itself.
    async fn next_notice(
        &self,
        list: List,
        topic: Topic,
        position: &Position,
    ) -> Result<(&'static str, Page)> {
        let (notices, mut reached) = (Notices::new(self.db, topic), position.cursor.number);
        for notice in notices.after(reached, NOTICES_READ).await? {
            reached = notice.number;
            let event = notice.news.event();
            if !self.endpoint.events.contains(&event)
                || (notice.number <= position.older_through && !notices.is_open(&notice).await?)
            {
                continue;
            }
            let data = match notice.news {
                News::Edition(number) => self.payloads.edition(number, self.endpoint.batch).await?,
                News::Request(id) => self.payloads.request(&id).await?,
                News::WarningStarted(warning) | News::WarningEnded(warning) => Some(warning),
            };
            let (event, data) =
                data.map_or_else(|| (MISSED, self.missed(list)), |data| (event.as_str(), data));
            return Ok((
                event,
                Page { entries: vec![Entry { number: reached, at: notice.at, data }], reached },
            ));
        }
        Ok((MISSED, Page { entries: Vec::new(), reached }))
    }
}
