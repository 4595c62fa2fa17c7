//! Lists of articles, newest first. An entry holds no text and may be stale, so readers check it against the
//! article's own record.

use std::time::Duration;

use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt};
use jiff::Timestamp;
use mannerly_store::{Item, Key, PAGE, Partition, READS_AT_ONCE, Range, Record, Result};
use serde::{Deserialize, Serialize};

use super::Stories;
use super::filter::{Labels, StoryFilter};
use super::review::ReviewStanding;
use crate::articles::id::ArticleId;
use crate::articles::record::ArticleRecord;
use crate::articles::{Article, Articles};
use crate::keys;

/// A page passes over at most this many entries whose articles have gone, and then ends early.
const MAX_PASSED_OVER: usize = 500;

const LAST_MICROSECOND: i64 = 99_999_999_999_999_999;

/// Entries are small, and a filter on topic or language needs nothing else.
const MAX_FILTERED_OUT: usize = 10_000;

/// The articles that an editor may want to see.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[doc(hidden)]
pub enum ArticleList {
    /// Stories whose feeds have changed their titles.
    Retitled,
    Held,
    Waiting,
    OffTopic,
    Duplicate,
    Hidden,
    Replaced,
}

impl ArticleList {
    pub const ALL: [Self; 7] = [
        Self::Retitled,
        Self::Held,
        Self::Waiting,
        Self::OffTopic,
        Self::Duplicate,
        Self::Hidden,
        Self::Replaced,
    ];

    /// But for the first, that of its articles' standing.
    pub fn name(self) -> &'static str {
        match self {
            Self::Retitled => "retitled",
            Self::Held => "held",
            Self::Waiting => "waiting",
            Self::OffTopic => "off_topic",
            Self::Duplicate => "duplicate",
            Self::Hidden => "hidden",
            Self::Replaced => "replaced",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|list| list.name() == name)
    }

    fn of(record: &ArticleRecord) -> Option<Self> {
        let review = record.review.as_ref()?;
        match review.standing {
            ReviewStanding::Story => review.new_title.is_some().then_some(Self::Retitled),
            _ => Self::named(review.standing.name()),
        }
    }

    /// `None` for the queue, which is split into shards.
    fn partition(self) -> Option<Partition> {
        match self {
            Self::Waiting => None,
            Self::Held => Some(keys::held()),
            _ => Some(keys::set_aside(self.name())),
        }
    }
}

/// Its entries on the lists that its review calls for.
fn places(record: &ArticleRecord) -> Vec<Key> {
    let mut lists = Vec::from_iter(ArticleList::of(record).and_then(ArticleList::partition));
    if record.summary().is_some() {
        lists.extend([keys::stories(), keys::stories_of(&record.article.publication)]);
    }
    lists.iter().map(|list| list.key(position(&record.article))).collect()
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Entry {
    /// `None` once the article is kept for good.
    expires: Option<Timestamp>,
    #[serde(flatten)]
    labels: Labels,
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
    /// By topic and language.
    pub filter: StoryFilter,
    /// The `next` of the page before.
    pub after: Option<String>,
}

impl StoryQuery {
    /// The first page of all stories, with no filter.
    pub fn newest(limit: usize) -> Self {
        Self {
            limit,
            since: None,
            until: None,
            publication: None,
            filter: StoryFilter::default(),
            after: None,
        }
    }

    /// `None` if nothing can be in it.
    fn range(&self, list: &Partition) -> Option<Range> {
        let mut range =
            list.range("", if self.filter.is_none() { self.limit.saturating_add(1).min(PAGE) } else { PAGE });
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
        let list = query.publication.as_deref().map_or_else(keys::stories, keys::stories_of);
        let Some(range) = query.range(&list) else { return Ok(StoryPage::default()) };
        self.page(self.db.all_items(range), query, keep, |record| record.summary().is_some()).await
    }

    /// The articles whose summaries were held back, newest first. Each review has its reason.
    pub async fn held(
        self,
        limit: usize,
        after: Option<String>,
        keep: Option<Duration>,
    ) -> Result<StoryPage> {
        self.on_list(ArticleList::Held, limit, after, keep).await
    }

    /// The articles on one of the editor's lists, newest first.
    pub async fn on_list(
        self,
        list: ArticleList,
        limit: usize,
        after: Option<String>,
        keep: Option<Duration>,
    ) -> Result<StoryPage> {
        let query = StoryQuery { after: after.clone(), ..StoryQuery::newest(limit) };
        let entries = match list.partition().map(|list| query.range(&list)) {
            Some(Some(range)) => self.db.all_items(range),
            Some(None) => return Ok(StoryPage::default()),
            None => {
                let is_later = move |entry: &Item| std::future::ready(Some(&entry.key.sort) > after.as_ref());
                self.db.sharded_items(&keys::waiting()).try_filter(is_later).boxed()
            }
        };
        self.page(entries, &query, keep, |record| ArticleList::of(record) == Some(list)).await
    }

    /// Puts an article on the lists that its review calls for.
    pub(crate) async fn list(self, record: &ArticleRecord) -> Result<()> {
        // A slow writer must not put an end date back on an article that has been shown.
        let entry = |old: Option<Entry>| {
            let is_for_good = old.is_some_and(|old| old.expires == record.article.unavailable_after);
            (!is_for_good).then(|| Entry { expires: record.expires_at, labels: Labels::of(record) })
        };
        for place in places(record) {
            self.db.update(&place, entry).await?;
        }
        Ok(())
    }

    pub(crate) async fn relist(self, before: &ArticleRecord, after: &ArticleRecord) -> Result<()> {
        let kept = places(after);
        for left in places(before).iter().filter(|place| !kept.contains(place)) {
            self.db.delete(left).await?;
        }
        self.list(after).await
    }

    /// An entry on the editor's other lists holds nothing of the article, and is left to expire.
    pub(crate) async fn unlist(self, article: &Article) -> Result<()> {
        for list in [keys::stories(), keys::stories_of(&article.publication), keys::held()] {
            self.db.delete(&list.key(position(article))).await?;
        }
        self.remove_from_queue(article).await
    }

    async fn page(
        self,
        entries: BoxStream<'_, Result<Item>>,
        query: &StoryQuery,
        keep: Option<Duration>,
        belongs: impl Fn(&ArticleRecord) -> bool,
    ) -> Result<StoryPage> {
        let mut entries = entries
            .map_ok(|entry| async move {
                let admits = |entry: Entry| query.filter.admits(&entry.labels);
                let is_wanted = query.filter.is_none() || self.db.decode(&entry)?.is_some_and(admits);
                let record = match ArticleId::at_end_of(&entry.key).filter(|_| is_wanted) {
                    Some(id) => Articles::new(self.db).record(&id, keep).await?,
                    None => None,
                };
                Ok((entry.key.sort, is_wanted, record))
            })
            .try_buffered(query.limit.saturating_add(1).min(READS_AT_ONCE))
            .boxed();
        let (mut page, mut last, mut passed_over, mut filtered_out) = (StoryPage::default(), None, 0, 0);
        while let Some((position, is_wanted, record)) = entries.try_next().await? {
            let record = record.filter(&belongs);
            let is_full = record.is_some() && page.records.len() == query.limit;
            if is_full || passed_over == MAX_PASSED_OVER || filtered_out == MAX_FILTERED_OUT {
                page.next = last;
                break;
            }
            filtered_out += usize::from(!is_wanted);
            passed_over += usize::from(is_wanted && record.is_none());
            page.records.extend(record);
            last = Some(position);
        }
        Ok(page)
    }
}
