//! Lists of articles, newest first. An entry holds no text and may be stale, so readers check it against the
//! article's own record.

use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt};
use jiff::Timestamp;
use mannerly_store::{Key, PAGE, Partition, READS_AT_ONCE, Range, Record, Result};
use serde::{Deserialize, Serialize};

use super::Stories;
use super::review::ReviewStanding;
use crate::articles::id::ArticleId;
use crate::articles::record::ArticleRecord;
use crate::articles::{Article, Articles};
use crate::keys;

/// A page passes over at most this many entries whose articles have gone, and then ends early.
const MAX_PASSED_OVER: usize = 500;

const LAST_MICROSECOND: i64 = 99_999_999_999_999_999;

#[derive(Clone, Copy)]
enum StoryIndex<'a> {
    Held,
    Stories,
    Publication(&'a str),
}

impl StoryIndex<'_> {
    fn partition(self) -> Partition {
        match self {
            Self::Held => keys::held(),
            Self::Stories => keys::stories(),
            Self::Publication(name) => keys::stories_of(name),
        }
    }

    fn key(self, article: &Article) -> Key {
        self.partition().key(position(article))
    }
}

#[derive(Serialize, Deserialize)]
struct Entry {
    /// `None` once the article is kept for good.
    expires: Option<Timestamp>,
}

impl Record for Entry {
    fn expires(&self) -> Option<Timestamp> {
        self.expires
    }
}

/// Which stories to list, and where to go on from.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct StoryQuery {
    /// The most stories on one page.
    pub limit: usize,
    /// The earliest [`Article::time`] to include.
    pub since: Option<Timestamp>,
    /// Stories of this time or later are left out.
    pub until: Option<Timestamp>,
    /// A publication's whole name, in any case.
    pub publication: Option<String>,
    /// The `next` of the page before.
    pub after: Option<String>,
}

impl StoryQuery {
    /// The first page of all stories, with no filter.
    pub fn newest(limit: usize) -> Self {
        Self { limit, since: None, until: None, publication: None, after: None }
    }

    /// `None` if nothing can be in it.
    fn range(&self, index: StoryIndex<'_>) -> Option<Range> {
        let mut range = index.partition().range("", self.limit.saturating_add(1).min(PAGE));
        if let Some(since) = self.since {
            range = range.through(&countdown(since));
        }
        let newest = self.until.map(|until| format!("{}~", countdown(until)));
        if let Some(start) = newest.as_ref().max(self.after.as_ref()) {
            range = range.after(start);
        }
        (range.first <= range.last).then_some(range)
    }
}

/// One page of a list of articles.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct StoryPage {
    /// Newest first.
    pub records: Vec<ArticleRecord>,
    /// `None` at the end of the list. A short page need not be the last.
    pub next: Option<String>,
}

/// Later times come first.
fn countdown(time: Timestamp) -> String {
    format!("{:017}", LAST_MICROSECOND - time.as_microsecond().clamp(0, LAST_MICROSECOND))
}

pub(super) fn position(article: &Article) -> String {
    format!("{} {}", countdown(article.time()), ArticleId::of(&article.url))
}

impl Stories<'_> {
    /// The stories for the app, newest first. `keep` is as for [`Articles::all`].
    pub async fn newest(self, query: &StoryQuery, keep: Option<Duration>) -> Result<StoryPage> {
        let index = query.publication.as_deref().map_or(StoryIndex::Stories, StoryIndex::Publication);
        self.page(query.range(index), query.limit, &ReviewStanding::Story, keep).await
    }

    /// The articles whose summaries were held back, newest first. Each review has its reason.
    pub async fn held(
        self,
        limit: usize,
        after: Option<String>,
        keep: Option<Duration>,
    ) -> Result<StoryPage> {
        let range = StoryQuery { after, ..StoryQuery::newest(limit) }.range(StoryIndex::Held);
        self.page(range, limit, &ReviewStanding::Held, keep).await
    }

    /// Puts an article on the indexes that its review calls for, and only then takes it out of the queue.
    pub(crate) async fn list(self, record: &ArticleRecord) -> Result<()> {
        let indexes = match record.standing() {
            Some(ReviewStanding::Waiting) => return Ok(()),
            Some(ReviewStanding::Story) => {
                vec![StoryIndex::Stories, StoryIndex::Publication(&record.article.publication)]
            }
            Some(ReviewStanding::Held) => vec![StoryIndex::Held],
            _ => Vec::new(),
        };
        // A slow writer must not put an end date back on an article that has been shown.
        let entry = |old: Option<Entry>| {
            let is_for_good = old.is_some_and(|old| old.expires == record.article.unavailable_after);
            (!is_for_good).then_some(Entry { expires: record.expires_at })
        };
        for index in indexes {
            self.db.update(&index.key(&record.article), entry).await?;
        }
        self.remove_from_queue(&record.article).await
    }

    pub(crate) async fn unlist(self, article: &Article) -> Result<()> {
        for index in [StoryIndex::Stories, StoryIndex::Publication(&article.publication), StoryIndex::Held] {
            self.db.delete(&index.key(article)).await?;
        }
        self.remove_from_queue(article).await
    }

    async fn page(
        self,
        range: Option<Range>,
        limit: usize,
        standing: &ReviewStanding,
        keep: Option<Duration>,
    ) -> Result<StoryPage> {
        let (Some(range), mut page) = (range, StoryPage::default()) else { return Ok(StoryPage::default()) };
        let mut entries = self
            .db
            .all_items(range)
            .map_ok(|entry| async move {
                let record = match ArticleId::at_end_of(&entry.key) {
                    Some(id) => Articles::new(self.db).record(&id, keep).await?,
                    None => None,
                };
                Ok((entry.key.sort, record))
            })
            .try_buffered(limit.saturating_add(1).min(READS_AT_ONCE))
            .boxed();
        let (mut last, mut passed_over) = (None, 0);
        while let Some((position, record)) = entries.try_next().await? {
            let record = record.filter(|record| record.standing() == Some(standing));
            if passed_over == MAX_PASSED_OVER || (record.is_some() && page.records.len() == limit) {
                page.next = last;
                break;
            }
            passed_over += usize::from(record.is_none());
            page.records.extend(record);
            last = Some(position);
        }
        Ok(page)
    }
}
