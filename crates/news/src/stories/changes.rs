//! What has happened to stories, in order, for an app to follow. Changes are numbered without gaps, so that no
//! slow writer can slip one in behind a reader's cursor.

use async_trait::async_trait;
use futures_util::TryStreamExt;
use jiff::Timestamp;
use mannerly_store::{Cursor, DAY, Database, Item, NumberedList, Record, Result, handle};
use serde::{Deserialize, Serialize};

use super::amendment::Action;
use super::review::{Review, ReviewStanding};
use crate::articles::id::ArticleId;
use crate::keys;

/// As many as fit in one write unit.
pub(crate) const SHEET: usize = 12;

const DAYS_KEPT: u32 = 90;

/// What happened to a story.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StoryChangeKind {
    /// It became a story.
    Added,
    /// It is a story again.
    Restored,
    /// Its headline or summary changed.
    Edited,
    /// It belongs to another event.
    Regrouped,
    /// An editor hid it, or it is being summarized again.
    Hidden,
    /// Its publisher put another article in its place.
    Replaced,
}

impl StoryChangeKind {
    /// What the latest step of a review means to an app. It is read from the review alone, so that whoever
    /// clears up after a crash tells the same.
    pub(crate) fn of(review: &Review) -> Option<Self> {
        let done_to_story =
            review.history.last().filter(|last| last.served.is_some()).map(|last| last.action);
        match (&review.standing, done_to_story) {
            (ReviewStanding::Story, Some(Action::Edited)) => Some(Self::Edited),
            (ReviewStanding::Story, Some(Action::Approved | Action::Merged | Action::Split)) => None,
            (ReviewStanding::Story, _) if review.was_served() => Some(Self::Restored),
            (ReviewStanding::Story, _) => Some(Self::Added),
            (ReviewStanding::Waiting | ReviewStanding::Hidden, Some(_)) => Some(Self::Hidden),
            (ReviewStanding::ReplacedBy(_), Some(_)) => Some(Self::Replaced),
            _ => None,
        }
    }
}

/// A crash may list one change twice.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct StoryChange {
    /// Counts from 1.
    pub number: u64,
    /// The story's.
    pub id: ArticleId,
    /// What happened to it.
    pub kind: StoryChangeKind,
    /// When it was listed. Only `number` gives the order.
    pub at: Timestamp,
}

/// Changes in a row. The latest sheet is also the counter, and is filed with the others when it is full.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Sheet {
    /// The number of the change before its first.
    after: u64,
    /// Each with its time in seconds.
    changes: Vec<(ArticleId, StoryChangeKind, i64)>,
    expires: Option<Timestamp>,
}

impl Record for Sheet {
    fn expires(&self) -> Option<Timestamp> {
        self.expires
    }
}

impl Sheet {
    fn last(&self) -> u64 {
        self.after + self.changes.len() as u64
    }

    fn changes_after(self, after: u64) -> impl Iterator<Item = StoryChange> {
        let numbered = (self.after + 1..).zip(self.changes).filter(move |(number, _)| *number > after);
        numbered.map(|(number, (id, kind, second))| StoryChange {
            number,
            id,
            kind,
            at: Timestamp::from_second(second).unwrap_or_default(),
        })
    }
}

fn sort_key(number: u64) -> String {
    format!("{number:020}")
}

handle! {
    /// The numbered list of changes to stories.
    StoryChanges
}

#[async_trait]
impl NumberedList for StoryChanges<'_> {
    async fn last_number(&self) -> Result<u64> {
        self.last().await
    }

    async fn cursors_after(&self, after: u64, limit: usize) -> Result<Vec<Cursor>> {
        let cursor = |it: StoryChange| Cursor::on(it.number, &format!("{} {}", it.id, it.at.as_second()));
        Ok(self.after(after, limit).await?.into_iter().map(cursor).collect())
    }
}

/// A new store counts on from a backup's last number. It takes none of the changes, which would make an edition.
pub(crate) async fn restore_counter(db: &Database, item: &Item) -> Result<bool> {
    let Some(saved) = db.decode::<Sheet>(item)? else { return Ok(false) };
    db.create(item.key.clone(), &Sheet { after: saved.last(), ..Sheet::default() }).await
}

impl StoryChanges<'_> {
    /// The number of the latest change, or 0.
    pub async fn last(self) -> Result<u64> {
        Ok(self.db.get(&keys::latest_changes().only()).await?.as_ref().map_or(0, Sheet::last))
    }

    /// Up to `limit` changes after the one numbered `after`, oldest first. The first has a later number than
    /// the next if those between have expired.
    pub async fn after(self, after: u64, limit: usize) -> Result<Vec<StoryChange>> {
        // The latest sheet first: all before it are filed by then.
        let latest: Sheet = self.db.get(&keys::latest_changes().only()).await?.unwrap_or_default();
        let mut found = Vec::new();
        if after < latest.after {
            let range = keys::changes().range("", (limit / SHEET).clamp(2, 100));
            let mut filed = self.db.all_items(range.after(&sort_key(after)).through(&sort_key(latest.after)));
            while found.len() < limit
                && let Some(item) = filed.try_next().await?
            {
                found
                    .extend(self.db.decode(&item)?.into_iter().flat_map(|it: Sheet| it.changes_after(after)));
            }
        }
        found.extend(latest.changes_after(after));
        found.truncate(limit);
        Ok(found)
    }

    pub(crate) async fn add(self, changes: &[(ArticleId, StoryChangeKind)]) -> Result<()> {
        let (key, now) = (keys::latest_changes().only(), self.db.now());
        let mut is_listed = changes.is_empty();
        while !is_listed {
            let (latest, unchanged) = self.db.load::<Sheet>(&key).await?;
            let mut latest = latest.unwrap_or_default();
            if latest.changes.len() >= SHEET {
                // A full sheet never changes, so it does not matter who files it.
                let full = Sheet { expires: Some(now + DAYS_KEPT * DAY), ..latest };
                self.db.put(keys::changes().key(sort_key(full.last())), &full).await?;
                latest = Sheet { after: full.last(), ..Sheet::default() };
            }
            latest.changes.extend(changes.iter().map(|(id, kind)| (id.clone(), *kind, now.as_second())));
            is_listed = self.db.put_if(key.clone(), &latest, unchanged).await?.is_some();
        }
        Ok(())
    }
}
