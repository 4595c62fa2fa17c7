//! The list of an event's articles, and moving articles between events.

use std::slice::from_ref;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt};
use jiff::Timestamp;
use mannerly_store::{DAY, PAGE, Record, Result};
use serde::{Deserialize, Serialize};

use super::{EventId, Events, keys};
use crate::articles::Articles;
use crate::articles::id::ArticleId;
use crate::articles::record::ArticleRecord;
use crate::stories::review::ReviewStanding;

const MAX_MEMBERS: usize = 500;

/// For an article whose text is kept for good.
const DAYS_LISTED: u32 = 90;

#[derive(Serialize, Deserialize)]
pub(crate) struct Member {
    expires: Timestamp,
}

impl Record for Member {
    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

impl Events<'_> {
    /// Up to 500 of the event's articles. Some may have left it or gone, so check each record.
    /// An article that has always been alone in its event is not listed.
    pub async fn members(self, event: &EventId) -> Result<Vec<ArticleId>> {
        self.listed(event, MAX_MEMBERS).await
    }

    /// Joins the events of two articles, and returns the one that both are now in. `None` if either has no
    /// kept text. Safe to repeat.
    pub async fn merge(self, a: &ArticleId, b: &ArticleId) -> Result<Option<EventId>> {
        let (Some(a), Some(b)) = (self.with_text(a, None).await?, self.with_text(b, None).await?) else {
            return Ok(None);
        };
        let (a, b) = (self.around(&a).await?, self.around(&b).await?);
        // If what was split off lost its name, automatic grouping could join it to what it was split from.
        let weight = |(event, articles): &(EventId, Vec<ArticleId>)| (event.is_split_off(), articles.len());
        let ((to, staying), (from, moving)) = if weight(&a) >= weight(&b) { (a, b) } else { (b, a) };
        for id in &staying {
            if let Some(record) = self.with_text(id, None).await? {
                match record.event() {
                    None => self.transfer(&record, &[], &to).await?,
                    Some(event) if *event == to => self.enrol(id, record.expires_at, &to).await?,
                    Some(_) => {}
                }
            }
        }
        for id in moving.iter().filter(|_| from != to) {
            self.transfer_if_kept(id, from_ref(&from), &to).await?;
        }
        Ok(Some(to))
    }

    /// Gives the article and its copies an event of their own, which only an editor can join with another.
    /// `None` if it has no kept text. Safe to repeat.
    pub async fn split(self, id: &ArticleId) -> Result<Option<EventId>> {
        let Some(record) = self.with_text(id, None).await? else { return Ok(None) };
        let (from, articles) = self.around(&record).await?;
        let (mut moving, mut is_alone) = (Vec::new(), true);
        for other in articles.iter().filter(|other| *other != id) {
            let Some(other) = self.with_text(other, None).await? else { continue };
            if other.standing() == Some(&ReviewStanding::DuplicateOf(id.clone())) {
                moving.push(other);
            } else if other.event() == Some(&from) {
                is_alone = false;
            }
        }
        if is_alone && from.is_split_off() {
            return Ok(Some(from));
        }
        let to = from.split_for(id);
        for record in moving.iter().chain([&record]) {
            self.transfer(record, from_ref(&from), &to).await?;
        }
        Ok(Some(to))
    }

    /// The article's event, or the one that it would found, and the articles that may be in it. The article
    /// itself comes last: while it has not moved, a second try finds the rest again.
    async fn around(self, record: &ArticleRecord) -> Result<(EventId, Vec<ArticleId>)> {
        let event = record.event().cloned().unwrap_or_else(|| EventId::founded_by(&record.id));
        let mut articles = self.listed(&event, usize::MAX).await?;
        articles.retain(|other| *other != record.id);
        articles.push(record.id.clone());
        Ok((event, articles))
    }

    pub(super) async fn listed(self, event: &EventId, most: usize) -> Result<Vec<ArticleId>> {
        let items = self.db.all_items(keys::members(event).range("", PAGE)).take(most);
        let live = |item| {
            let member = self.db.decode::<Member>(&item);
            std::future::ready(member.map(|member| member.and(ArticleId::at_end_of(&item.key))))
        };
        items.try_filter_map(live).try_collect().await
    }

    pub(super) async fn with_text(
        self,
        id: &ArticleId,
        keep: Option<Duration>,
    ) -> Result<Option<ArticleRecord>> {
        Ok(Articles::new(self.db).record(id, keep).await?.filter(|record| record.review.is_some()))
    }

    /// Lists the article under `event` until `text_ends`.
    pub(super) async fn enrol(
        self,
        id: &ArticleId,
        text_ends: Option<Timestamp>,
        event: &EventId,
    ) -> Result<()> {
        let member = || Member { expires: text_ends.unwrap_or(self.db.now() + DAYS_LISTED * DAY) };
        let key = keys::members(event).key(id.to_string());
        self.db.update(&key, |old: Option<Member>| old.is_none().then(member)).await.map(drop)
    }

    pub(super) async fn transfer_if_kept(self, id: &ArticleId, from: &[EventId], to: &EventId) -> Result<()> {
        match self.with_text(id, None).await? {
            Some(record) => self.transfer(&record, from, to).await,
            None => Ok(()),
        }
    }

    /// Leaves alone an article that someone has put in an event other than those of `from`.
    async fn transfer(self, record: &ArticleRecord, from: &[EventId], to: &EventId) -> Result<()> {
        let may_go = |event: Option<&EventId>| event.is_none_or(|event| from.contains(event) || event == to);
        if may_go(record.event()) {
            self.enrol(&record.id, record.expires_at, to).await?;
            Articles::new(self.db).set_event_if(&record.id, to, may_go).await?;
            let was_in = |event: &&EventId| *event != to && record.event().is_none_or(|own| own == *event);
            for event in from.iter().filter(was_in) {
                self.db.delete(&keys::members(event).key(record.id.to_string())).await?;
            }
        }
        Ok(())
    }
}
