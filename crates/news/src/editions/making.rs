//! When an edition is made or made again, and which stories are its own.

use std::collections::HashSet;
use std::time::Duration;

use jiff::Timestamp;
use mannerly_engine::{Run, Runs};
use mannerly_store::Result;

use super::edition::{EVENTS_TO_A_SHEET, Edition, Reach, Sheet, key, sheet_key};
use super::{Editions, keys};
use crate::articles::id::ArticleId;
use crate::articles::record::ArticleRecord;
use crate::stories::Stories;
use crate::stories::changes::{StoryChangeKind, StoryChanges};

/// An edition is made from its latest changes only, so that the work has a bound.
const MAX_CHANGES: u64 = 50_000;

/// A story is looked for in this many of the latest editions.
const MAX_SEARCHED: usize = 60;

/// Why the editions are looked at.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[doc(hidden)]
pub enum Occasion {
    /// The summarizer has had its turn.
    Pass,
    /// It cannot go on for now, and readers must not wait for it.
    Stall,
    /// An editor has acted.
    Edit,
}

impl Editions<'_> {
    /// Makes the edition that is due, or brings the latest up to date. Any number of processes may call it.
    pub async fn update(self, occasion: Occasion, keep: Duration) -> Result<()> {
        while !self.try_update(occasion, keep).await? {}
        Ok(())
    }

    /// Makes the edition that has this story again, as after a change of its event.
    #[doc(hidden)]
    pub async fn revise_that_of(self, story: &ArticleRecord, keep: Duration) -> Result<()> {
        let mut editions = self.list(None, MAX_SEARCHED).await?;
        editions.retain(|edition| edition.revised_at >= story.article.fetched_at);
        for edition in editions.into_iter().rev() {
            if self.added(edition.after, edition.through).await?.contains(&story.id) {
                while let Some(now) = self.get(Some(edition.number)).await?
                    && !self.make(Some(&now), now.clone(), keep).await?
                {}
                break;
            }
        }
        Ok(())
    }

    /// `false` if another process wrote the edition meanwhile.
    async fn try_update(self, occasion: Occasion, keep: Duration) -> Result<bool> {
        let last_change = StoryChanges::new(self.db).last().await?;
        let latest = if last_change > 0 { self.list(None, 1).await?.pop() } else { None };
        let after = match &latest {
            Some(latest) => latest.through,
            None if last_change == 0 => 0,
            None => self.db.get::<Reach>(&keys::reach().only()).await?.unwrap_or_default().0,
        };
        if after == last_change && occasion != Occasion::Edit {
            return Ok(true);
        }
        let due = self.due(occasion, after, keep).await?;
        if let Some((run, through)) = &due
            && latest.as_ref().is_none_or(|latest| latest.number < run.number)
            && !self.added(after, *through).await?.is_empty()
        {
            let now = self.db.now();
            let new = Edition {
                number: run.number,
                run_started_at: run.started_at,
                published_at: now,
                revised_at: now,
                events: 0,
                entries: 0,
                waiting: 0,
                after,
                through: *through,
                build: 0,
                expires: now + keep,
            };
            return self.make(None, new, keep).await;
        }
        let through = due.map_or(after, |(_, through)| through);
        match latest.filter(|_| through > after || occasion == Occasion::Edit) {
            Some(latest) => self.make(Some(&latest), Edition { through, ..latest.clone() }, keep).await,
            None => Ok(true),
        }
    }

    /// The latest run whose summaries are not worth waiting for, and the last change that belongs to it.
    async fn due(self, occasion: Occasion, after: u64, keep: Duration) -> Result<Option<(Run, u64)>> {
        let control = Runs::new(self.db).control().await?;
        let Some(run) = control.run else { return Ok(None) };
        if run.finished_at.is_some()
            && (occasion == Occasion::Stall
                || !Stories::new(self.db).has_work(run.number, Some(keep)).await?)
        {
            return Ok(Some((run, StoryChanges::new(self.db).last().await?)));
        }
        // A summarizer that never catches up must not mean that there is never an edition.
        let Some(previous) = control.previous_run else { return Ok(None) };
        Ok(Some((previous, self.last_before(after, run.started_at).await?)))
    }

    async fn last_before(self, mut last: u64, time: Timestamp) -> Result<u64> {
        let mut limit = 1;
        loop {
            let changes = StoryChanges::new(self.db).after(last, limit).await?;
            let earlier = changes.iter().take_while(|change| change.at.as_second() < time.as_second());
            let Some(change) = earlier.last() else { return Ok(last) };
            (last, limit) = (change.number, 1000);
        }
    }

    async fn added(self, after: u64, through: u64) -> Result<Vec<ArticleId>> {
        let after = after.max(through.saturating_sub(MAX_CHANGES));
        let changes = StoryChanges::new(self.db).after(after, through.saturating_sub(after) as usize).await?;
        let mut seen = HashSet::new();
        let added =
            changes.into_iter().filter(|it| it.kind == StoryChangeKind::Added && it.number <= through);
        Ok(added.map(|change| change.id).filter(|id| seen.insert(id.clone())).collect())
    }

    /// The sheets first, so that an edition is never seen in part.
    async fn make(self, old: Option<&Edition>, mut new: Edition, keep: Duration) -> Result<bool> {
        let (stored, unchanged) = self.db.load::<Edition>(&key(new.number)).await?;
        if stored.as_ref() != old {
            return Ok(false);
        }
        let ids = self.added(new.after, new.through).await?;
        let entries = self.rank(ids, new.run_started_at, keep).await?;
        new.events = entries.iter().filter(|entry| entry.is_served).count();
        (new.entries, new.build, new.revised_at) = (entries.len(), self.db.random(), self.db.now());
        let mut entries = entries.into_iter();
        new.waiting = Stories::new(self.db).count_waiting().await?;
        for number in 0..new.entries.div_ceil(EVENTS_TO_A_SHEET) {
            let sheet =
                Sheet { entries: entries.by_ref().take(EVENTS_TO_A_SHEET).collect(), expires: new.expires };
            self.db.put(sheet_key(new.build, number), &sheet).await?;
        }
        let is_stored = self.db.put_if(key(new.number), &new, unchanged).await?.is_some();
        if is_stored && old.is_none_or(|old| old.through < new.through) {
            self.db.put(keys::reach().only(), &Reach(new.through)).await?;
        }
        if let Some(unused) = if is_stored { old } else { Some(&new) } {
            self.db.delete_all(&keys::sheets(unused.build), "").await?;
        }
        Ok(is_stored)
    }
}
