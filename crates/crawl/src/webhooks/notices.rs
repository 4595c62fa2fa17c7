//! The numbered lists of what the lookout has noticed. A notice names an edition or a request, and holds no text of
//! either.

use std::collections::BTreeMap;
use std::fmt;

use async_trait::async_trait;
use futures_util::{StreamExt, TryStreamExt};
use jiff::Timestamp;
use mannerly_engine::ClaimId;
use mannerly_rules::EventType;
use mannerly_store::{Condition, Cursor, DAY, Database, Key, NumberedList, PAGE, Record, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::keys;

/// As long as changes to prices and stories.
const DAYS_KEPT: u32 = 90;

/// Each has a list of its own.
#[derive(Debug, Clone, Copy)]
pub(super) enum Topic {
    Editions,
    Reviews,
    Warnings,
}

impl fmt::Display for Topic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Editions => "editions",
            Self::Reviews => "reviews",
            Self::Warnings => "warnings",
        })
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum News {
    Edition(u64),
    Request(ClaimId),
    WarningStarted(Value),
    WarningEnded(Value),
}

impl News {
    pub(super) fn event(&self) -> EventType {
        match self {
            Self::Edition(_) => EventType::EditionPublished,
            Self::Request(_) => EventType::ReviewRequested,
            Self::WarningStarted(_) => EventType::WarningStarted,
            Self::WarningEnded(_) => EventType::WarningEnded,
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Notice {
    pub(super) number: u64,
    pub(super) at: Timestamp,
    /// Names the request or the warning while it is open.
    subject: String,
    pub(super) news: News,
    /// The copy that marks its subject as open has none. So it is backed up, and a warning still ends after a restore.
    expires: Option<Timestamp>,
}

impl Record for Notice {
    fn expires(&self) -> Option<Timestamp> {
        self.expires
    }
}

/// What follows from the notices so far. It outlasts them, so numbering never starts again.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Head {
    last: u64,
    /// The number of the latest edition that has a notice.
    pub(super) edition: u64,
    /// When the warnings were last looked at, and how the run stood then.
    pub(super) looked: Option<(Timestamp, String)>,
}

impl Record for Head {}

fn sort_key(number: u64) -> String {
    format!("{number:020}")
}

#[derive(Clone, Copy)]
pub(super) struct Notices<'a> {
    db: &'a Database,
    topic: Topic,
}

impl<'a> Notices<'a> {
    pub(super) fn new(db: &'a Database, topic: Topic) -> Self {
        Self { db, topic }
    }

    /// Up to `limit` after the one numbered `after`, oldest first.
    pub(super) async fn after(self, after: u64, limit: usize) -> Result<Vec<Notice>> {
        let items =
            self.db.all_items(keys::notices(self.topic).range("", limit.max(2)).after(&sort_key(after)));
        let notices = items.try_filter_map(|item| std::future::ready(self.db.decode::<Notice>(&item)));
        notices.take(limit).boxed().try_collect().await
    }

    /// Whether it tells of a request that still waits, or of a warning that has not ended.
    pub(super) async fn is_open(self, notice: &Notice) -> Result<bool> {
        let open = self.db.get::<Notice>(&self.open_key(&notice.subject)).await?;
        Ok(open.is_some_and(|open| open.number == notice.number))
    }

    /// Get it before looking at the store: then a look that is out of date cannot add a notice.
    pub(super) async fn writer(self) -> Result<NoticeWriter<'a>> {
        let (stored, unchanged) = self.db.load::<Head>(&self.head_key()).await?;
        let stored = stored.unwrap_or_default();
        let mut writer =
            NoticeWriter { list: self, head: stored.clone(), stored, unchanged, is_overtaken: false };
        // These are of a writer that was cut off, or is still at work.
        loop {
            let unapplied = self.after(writer.head.last, PAGE).await?;
            if unapplied.is_empty() {
                return Ok(writer);
            }
            for notice in unapplied {
                writer.apply(notice).await?;
            }
        }
    }

    fn head_key(self) -> Key {
        keys::last_notices().key(self.topic.to_string())
    }

    fn open_key(self, subject: &str) -> Key {
        keys::noticed(self.topic).key(subject)
    }
}

#[async_trait]
impl NumberedList for Notices<'_> {
    async fn last_number(&self) -> Result<u64> {
        Ok(self.db.get::<Head>(&self.head_key()).await?.unwrap_or_default().last)
    }

    async fn cursors_after(&self, after: u64, limit: usize) -> Result<Vec<Cursor>> {
        let cursor = |notice: Notice| Cursor::on(notice.number, &format!("{} {}", notice.at, notice.subject));
        Ok(self.after(after, limit).await?.into_iter().map(cursor).collect())
    }
}

/// Adds notices in a row. Of two writers, the one that is first to a number goes on, so each thing is noticed once.
pub(super) struct NoticeWriter<'a> {
    list: Notices<'a>,
    pub(super) head: Head,
    stored: Head,
    unchanged: Condition,
    is_overtaken: bool,
}

impl NoticeWriter<'_> {
    /// The notice that began each open subject.
    pub(super) async fn open(&self) -> Result<BTreeMap<String, Notice>> {
        let open = self.list.db.all::<Notice>(&keys::noticed(self.list.topic), "");
        let open: Vec<Notice> = open.try_collect().await?;
        Ok(open.into_iter().map(|notice| (notice.subject.clone(), notice)).collect())
    }

    pub(super) async fn add(&mut self, subject: String, at: Timestamp, news: News) -> Result<()> {
        if self.is_overtaken {
            return Ok(());
        }
        let (db, number) = (self.list.db, self.head.last + 1);
        let notice = Notice { number, at, subject, news, expires: Some(db.now() + DAYS_KEPT * DAY) };
        let key = keys::notices(self.list.topic).key(sort_key(number));
        let (taken, unchanged) = db.load::<Notice>(&key).await?;
        self.is_overtaken = taken.is_some() || db.put_if(key, &notice, unchanged).await?.is_none();
        if self.is_overtaken { Ok(()) } else { self.apply(notice).await }
    }

    /// Closes a subject with no notice.
    pub(super) async fn forget(&self, subject: &str) -> Result<()> {
        self.list.db.delete(&self.list.open_key(subject)).await
    }

    /// `false` if another writer got in the way.
    pub(super) async fn close(self) -> Result<bool> {
        if self.is_overtaken || self.head == self.stored {
            return Ok(!self.is_overtaken);
        }
        Ok(self.list.db.put_if(self.list.head_key(), &self.head, self.unchanged).await?.is_some())
    }

    /// Safe to repeat.
    async fn apply(&mut self, notice: Notice) -> Result<()> {
        self.head.last = notice.number;
        match notice.news {
            News::Edition(number) => self.head.edition = number,
            News::WarningEnded(_) => self.forget(&notice.subject).await?,
            News::Request(_) | News::WarningStarted(_) => {
                let key = self.list.open_key(&notice.subject);
                self.list.db.put(key, &Notice { expires: None, ..notice }).await?;
            }
        }
        Ok(())
    }
}
