//! From a run's stories to its events, in order.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use mannerly_engine::{SourceId, Sources};
use mannerly_store::Result;

use super::Editions;
use super::edition::{Entry, Rank};
use crate::articles::Articles;
use crate::articles::id::ArticleId;
use crate::articles::record::ArticleRecord;
use crate::events::{EventId, Events};
use crate::stories::review::ReviewStanding;

const READS_AT_ONCE: usize = 48;

/// Of one event. Each is read whenever the event is served.
const MAX_STORIES: usize = 20;
const MAX_ACCOUNTS: usize = 13;

/// What ranking needs of an article. An edition's texts would not fit in memory.
struct Account {
    id: ArticleId,
    event: Option<EventId>,
    source: Option<SourceId>,
    outlet: String,
    time: Timestamp,
    is_story: bool,
    is_copy: bool,
    may_be_named: bool,
}

/// Whether an app may be told that the article exists.
pub(super) fn may_be_named(record: &ArticleRecord) -> bool {
    !matches!(record.standing(), None | Some(ReviewStanding::Hidden | ReviewStanding::ReplacedBy(_)))
}

pub(super) fn outlet(record: &ArticleRecord) -> String {
    record.article.publication.trim().to_lowercase()
}

impl Editions<'_> {
    /// The events of `ids`, best first. A story that is out of the app keeps a place, to come back to.
    pub(super) async fn rank(
        self,
        ids: Vec<ArticleId>,
        start: Timestamp,
        keep: Duration,
    ) -> Result<Vec<Entry>> {
        let (mut weights, mut events) = (HashMap::new(), BTreeMap::<String, Vec<(f64, Account)>>::new());
        for story in self.accounts(ids, keep).await? {
            if let Some(source) = story.source.as_ref().filter(|source| !weights.contains_key(*source)) {
                weights.insert(source.clone(), self.weight_of(source).await?);
            }
            let weight = story.source.as_ref().and_then(|source| weights.get(source)).copied().unwrap_or(1.0);
            let name = story.event.as_ref().map_or_else(|| story.id.to_string(), EventId::to_string);
            events.entry(name).or_default().push((weight, story));
        }
        let entries = stream::iter(events.into_values()).map(|stories| self.entry(stories, start, keep));
        let mut entries: Vec<Entry> = entries.buffered(READS_AT_ONCE).boxed().try_collect().await?;
        entries.sort_by(|a, b| b.rank.score().total_cmp(&a.rank.score()));
        Ok(entries)
    }

    /// `stories` are one event's, each with its source's weight. There is at least one.
    async fn entry(
        self,
        mut stories: Vec<(f64, Account)>,
        start: Timestamp,
        keep: Duration,
    ) -> Result<Entry> {
        // Of equal weight, the latest account knows most.
        stories.sort_by(|(a, one), (b, other)| {
            other.is_story.cmp(&one.is_story).then(b.total_cmp(a)).then(other.time.cmp(&one.time))
        });
        let (mut weight, event) = (stories[0].0, stories[0].1.event.clone());
        let stories: Vec<Account> = stories.into_iter().map(|(_, story)| story).collect();
        let mut others = match &event {
            Some(event) => Events::new(self.db).members(event).await?,
            None => Vec::new(),
        };
        others.retain(|id| stories.iter().all(|story| story.id != *id));
        let mut others = self.accounts(others, keep).await?;
        others.retain(|other| other.may_be_named && other.event == event);

        // Which of several copies is the story depends on chance.
        for source in
            others.iter().filter(|it| it.is_copy).filter_map(|it| it.source.as_ref()).take(MAX_ACCOUNTS)
        {
            weight = weight.max(self.weight_of(source).await?);
        }
        let is_served = stories[0].is_story;
        let counted = || stories.iter().filter(|story| story.is_story == is_served);
        let mut outlets = HashSet::new();
        let accounts: Vec<_> = counted().chain(&others).filter(|it| outlets.insert(&it.outlet)).collect();
        let newest = counted().map(|story| story.time).max().unwrap_or(start);
        let hours_old = (start.duration_since(newest).as_secs_f64().max(0.0) / 360.0).round() / 10.0;
        Ok(Entry {
            stories: stories.iter().take(MAX_STORIES).map(|story| story.id.clone()).collect(),
            rank: Rank { outlets: accounts.len(), hours_old, weight },
            accounts: accounts.iter().take(MAX_ACCOUNTS).map(|account| account.id.clone()).collect(),
            is_continued: others.iter().any(|other| other.is_story),
            is_served,
        })
    }

    async fn weight_of(self, source: &SourceId) -> Result<f64> {
        Ok(Sources::new(self.db).get(source).await?.map_or(1.0, |source| source.weight()))
    }

    async fn accounts(self, ids: Vec<ArticleId>, keep: Duration) -> Result<Vec<Account>> {
        let read = |id: ArticleId| async move {
            let record = Articles::new(self.db).record(&id, Some(keep)).await?;
            Result::Ok(record.and_then(|record| {
                let (outlet, time, is_story) =
                    (outlet(&record), record.article.time(), record.summary().is_some());
                let (may_be_named, review) = (may_be_named(&record), record.review?);
                let is_copy = matches!(review.standing, ReviewStanding::DuplicateOf(_));
                Some(Account {
                    id,
                    event: review.event,
                    source: review.source,
                    outlet,
                    time,
                    is_story,
                    is_copy,
                    may_be_named,
                })
            }))
        };
        let found = stream::iter(ids).map(read).buffered(READS_AT_ONCE).boxed();
        found.try_filter_map(|account| std::future::ready(Ok(account))).try_collect().await
    }
}
