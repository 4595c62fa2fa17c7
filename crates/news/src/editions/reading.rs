//! Editions as an app gets them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use futures_util::future::try_join_all;
use futures_util::{StreamExt, TryStreamExt, stream};
use mannerly_store::{READS_AT_ONCE, Result};

use super::edition::{EVENTS_TO_A_SHEET, Edition, Entry, Rank, Sheet, key, sheet_key};
use super::ranking::{may_be_named, outlet};
use super::{Editions, keys};
use crate::articles::Articles;
use crate::articles::record::ArticleRecord;
use crate::stories::filter::StoryFilter;

/// A page passes over about this many events that have no story for it, and then ends early.
const MAX_PASSED_OVER: usize = 500;

/// One event of an edition.
#[derive(Debug)]
#[non_exhaustive]
pub struct EditionEvent {
    /// It has a summary.
    pub story: ArticleRecord,
    /// An article from each of the other outlets that covered it.
    pub others: Vec<ArticleRecord>,
    /// As it was when the edition was last made.
    pub rank: Rank,
    /// Whether it also has a story from outside this edition.
    pub is_continued: bool,
}

/// Some of an edition's events, in order.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct EditionPage {
    /// Best first.
    pub events: Vec<EditionEvent>,
    /// `None` at the end. A short page need not be the last.
    pub next: Option<EditionPlace>,
}

/// Where a page starts, in one making of an edition.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct EditionPlace {
    build: u64,
    event: usize,
}

impl fmt::Display for EditionPlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:x}-{}", self.build, self.event)
    }
}

impl FromStr for EditionPlace {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let (build, event) = text.split_once('-').unwrap_or_default();
        Ok(Self { build: u64::from_str_radix(build, 16)?, event: event.parse()? })
    }
}

impl Editions<'_> {
    /// Up to `limit` editions, newest first, from the one before that numbered `before`.
    pub async fn list(self, before: Option<u64>, limit: usize) -> Result<Vec<Edition>> {
        let all = keys::editions().range("", limit.max(1));
        let range = match before {
            Some(number) => all.after(&key(number).sort),
            None => all,
        };
        let editions =
            self.db.all_items(range).try_filter_map(|item| std::future::ready(self.db.decode(&item)));
        editions.take(limit).try_collect().await
    }

    /// The edition with this number, or without one the latest.
    pub async fn get(self, number: Option<u64>) -> Result<Option<Edition>> {
        match number {
            Some(number) => self.db.get(&key(number)).await,
            None => Ok(self.list(None, 1).await?.pop()),
        }
    }

    /// `None` if the edition has been made again since it, or `from`, was read.
    pub async fn page(
        self,
        edition: &Edition,
        from: Option<EditionPlace>,
        limit: usize,
        filter: &StoryFilter,
        keep: Option<Duration>,
    ) -> Result<Option<EditionPage>> {
        let EditionPlace { build, event: first } =
            from.unwrap_or(EditionPlace { build: edition.build, event: 0 });
        if build != edition.build {
            return Ok(None);
        }
        let (mut events, mut at) = (Vec::new(), first);
        while at < edition.entries && events.len() < limit && at - first - events.len() < MAX_PASSED_OVER {
            let Some(sheet) = self.db.get::<Sheet>(&sheet_key(build, at / EVENTS_TO_A_SHEET)).await? else {
                return Ok(None);
            };
            let entries = stream::iter(sheet.entries).skip(at % EVENTS_TO_A_SHEET);
            let mut read = entries
                .map(|entry| self.event(entry, filter, keep))
                .buffered(limit.min(READS_AT_ONCE))
                .boxed();
            while events.len() < limit
                && let Some(event) = read.try_next().await?
            {
                events.extend(event);
                at += 1;
            }
        }
        Ok(Some(EditionPage {
            events,
            next: (at < edition.entries).then_some(EditionPlace { build, event: at }),
        }))
    }

    /// The first page, of the edition as it is now if it has just been made again.
    pub async fn first_page(
        self,
        mut edition: Edition,
        limit: usize,
        filter: &StoryFilter,
        keep: Option<Duration>,
    ) -> Result<(Edition, EditionPage)> {
        loop {
            if let Some(page) = self.page(&edition, None, limit, filter, keep).await? {
                return Ok((edition, page));
            }
            match self.get(Some(edition.number)).await?.filter(|now| now.build != edition.build) {
                Some(now) => edition = now,
                None => return Ok((edition, EditionPage::default())),
            }
        }
    }

    async fn event(
        self,
        entry: Entry,
        filter: &StoryFilter,
        keep: Option<Duration>,
    ) -> Result<Option<EditionEvent>> {
        let articles = Articles::new(self.db);
        for id in &entry.stories {
            let is_wanted = |record: &ArticleRecord| record.summary().is_some() && filter.takes(record);
            let Some(story) = articles.record(id, keep).await?.filter(is_wanted) else { continue };
            let others =
                entry.accounts.iter().filter(|other| *other != id).map(|other| articles.record(other, keep));
            let mut others: Vec<_> = try_join_all(others).await?.into_iter().flatten().collect();
            others.retain(|other| {
                may_be_named(other) && other.event() == story.event() && outlet(other) != outlet(&story)
            });
            return Ok(Some(EditionEvent {
                story,
                others,
                rank: entry.rank,
                is_continued: entry.is_continued,
            }));
        }
        Ok(None)
    }
}
