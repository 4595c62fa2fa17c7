//! Events for the articles whose reviews the summarizer does not save: those that still wait when a run's
//! summaries have ended, and the latest stories of a release that had no events.

use futures_util::{StreamExt, TryStreamExt};
use mannerly_engine::Runs;
use mannerly_store::{READS_AT_ONCE, Record, Result};
use serde::{Deserialize, Serialize};

use super::{Events, Grouper, keys};
use crate::articles::Articles;
use crate::articles::id::ArticleId;
use crate::articles::record::ArticleRecord;
use crate::stories::Stories;
use crate::stories::lists::StoryQuery;

const BATCH: usize = 64;

/// As many as can be given events well within a pass.
const MAX_OLDER_STORIES: usize = 500;

/// How far the queue has been gone through since a run ended. It is stored, as a long queue takes many passes.
#[derive(Default, Serialize, Deserialize)]
#[doc(hidden)]
pub struct CatchUp {
    run: u64,
    shard: usize,
    after: Option<String>,
    is_done: bool,
}

impl Record for CatchUp {}

impl Events<'_> {
    /// `None` while a run is under way, and once it has been caught up with.
    pub async fn catch_up_due(self) -> Result<Option<CatchUp>> {
        let latest = Runs::new(self.db).latest().await?;
        let Some(run) = latest.filter(|run| run.finished_at.is_some()) else { return Ok(None) };
        let begun = self.db.get::<CatchUp>(&keys::catch_up().only()).await?.filter(|it| it.run == run.number);
        Ok(Some(begun.unwrap_or(CatchUp { run: run.number, ..CatchUp::default() })).filter(|it| !it.is_done))
    }
}

impl Grouper<'_> {
    /// Once in a store's life, groups its latest stories, so that copies and accounts of them are found.
    pub async fn adopt_older_stories(self) -> Result<()> {
        let (db, key) = (self.events.db, keys::catch_up().only());
        if db.get::<CatchUp>(&key).await?.is_some() {
            return Ok(());
        }
        let since = Some(db.now() - self.copies.most_apart);
        let query = StoryQuery { since, ..StoryQuery::newest(MAX_OLDER_STORIES) };
        for records in Stories::new(db).newest(&query, Some(self.keep)).await?.records.chunks(BATCH) {
            self.give_events(records.to_vec()).await?;
        }
        db.put(key, &CatchUp::default()).await
    }

    /// Stores an event for each article in the queue that lacks one, for as long as it `may_go_on`. Says
    /// whether it came to the end.
    pub async fn catch_up(self, mut progress: CatchUp, may_go_on: impl Fn() -> bool) -> Result<bool> {
        let (db, shards) = (self.events.db, Vec::from_iter(crate::keys::waiting().shards()));
        while let Some(shard) = shards.get(progress.shard).filter(|_| may_go_on()) {
            let all = shard.range("", BATCH);
            let rest = progress.after.as_ref().map_or(all.clone(), |after| all.after(after));
            let entries: Vec<_> = db.all_items(rest).take(BATCH).try_collect().await?;
            let ids: Vec<_> = entries.iter().filter_map(|entry| ArticleId::at_end_of(&entry.key)).collect();
            let read = |id: ArticleId| async move { self.events.with_text(&id, Some(self.keep)).await };
            let reads = futures_util::stream::iter(ids).map(read).buffered(READS_AT_ONCE).boxed();
            let records: Vec<_> = reads.try_collect().await?;
            self.give_events(records.into_iter().flatten().collect()).await?;
            progress.after = entries.get(BATCH - 1).map(|last| last.key.sort.clone());
            progress.shard += usize::from(progress.after.is_none());
        }
        progress.is_done = progress.shard == shards.len();
        db.put(keys::catch_up().only(), &progress).await.map(|()| progress.is_done)
    }

    async fn give_events(self, mut records: Vec<ArticleRecord>) -> Result<()> {
        records.retain(|record| record.event().is_none());
        if records.is_empty() {
            return Ok(());
        }
        for grouped in self.group(records).await? {
            if let Some(event) = grouped.record.event() {
                Articles::new(self.events.db)
                    .set_event_if(&grouped.record.id, event, |old| old.is_none())
                    .await?;
            }
        }
        Ok(())
    }
}
