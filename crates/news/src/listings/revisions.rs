//! Acting on what a feed has changed. What needs a request is stored as a revision, until it is dealt with.

use jiff::Timestamp;
use mannerly_engine::{FeedReading, Finding, Source, Sources};
use mannerly_rules::{Policy, Site};
use mannerly_store::{DAY, Database, Fingerprint, Key, Record, Result, handle};
use serde::{Deserialize, Serialize};
use url::Url;

use super::comparison::{Change, Comparison, Difference, compare};
use super::memory::Memory;
use crate::articles::Articles;
use crate::articles::id::ArticleId;
use crate::articles::record::ArticleRecord;
use crate::articles::replacing::{Guids, Move, MoveEnd, Voice};
use crate::keys;

/// As long as the listing that points to it.
const KEPT_DAYS: u32 = 35;

/// How many articles one new address can replace.
const MAX_ORIGINS: usize = 8;

/// Names the revision of one page in one feed.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[doc(hidden)]
pub struct RevisionId(String);

impl RevisionId {
    pub(super) fn of(feed: &Url, page: &ArticleId) -> Self {
        Self(Fingerprint::of(&format!("{feed} {page}")).to_string())
    }

    fn key(&self) -> Key {
        keys::revision(&self.0).only()
    }
}

/// A change to a feed's entry that is not yet dealt with.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Revision {
    /// The entry's title, or else its address.
    title: String,
    pub(super) need: RevisionNeed,
    expires: Timestamp,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum RevisionNeed {
    /// The article at its new address.
    NewArticle {
        moved: Move,
        /// For when the address turns out to be the old article's.
        news: EntryNews,
    },
    /// The article that is kept at this address, again.
    Refetch(Url),
}

/// What an entry says has changed in its article.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct EntryNews {
    /// Set if the title is new.
    title_wording: Option<String>,
    is_updated: bool,
}

impl EntryNews {
    fn of(change: &Change, difference: Difference) -> Self {
        let title_wording = change.entry.title_wording().filter(|_| difference.is_retitled);
        Self { title_wording, is_updated: difference.is_updated }
    }
}

impl Revision {
    fn origins(&self) -> &[ArticleId] {
        if let RevisionNeed::NewArticle { moved, .. } = &self.need { &moved.from } else { &[] }
    }
}

impl Record for Revision {
    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

handle! {
    /// The changes to feeds' entries that wait for a request.
    Revisions
}

impl Revisions<'_> {
    /// Acts on what the feed has changed, and returns what to store with its links. Safe to repeat.
    pub(crate) async fn note(
        self,
        policy: &Policy,
        source: &Source,
        feed: &FeedReading<'_>,
    ) -> Result<String> {
        let old = Memory::read(feed.earlier_notes, feed.earlier_links);
        let Comparison { mut memory, changes, guids } = compare(&old, feed.entries);
        let mut changed = Vec::new();
        if !changes.is_empty() {
            let voice = voice_of(self.db, source, feed).await?;
            for change in &changes {
                self.act_on(change, policy, feed.url, (&voice, guids)).await?;
                changed.push(ArticleId::of(&change.entry.url));
            }
        }
        for entry in memory.entries.iter_mut().filter(|entry| entry.is_open || changed.contains(&entry.page))
        {
            entry.is_open = self.get(&RevisionId::of(feed.url, &entry.page)).await?.is_some();
        }
        Ok(memory.write(feed.links))
    }

    pub(super) async fn get(self, id: &RevisionId) -> Result<Option<Revision>> {
        self.db.get(&id.key()).await
    }

    async fn put(self, id: &RevisionId, title: String, need: RevisionNeed) -> Result<()> {
        self.db.put(id.key(), &Revision { title, need, expires: self.db.now() + KEPT_DAYS * DAY }).await
    }

    async fn act_on(
        self,
        change: &Change<'_>,
        policy: &Policy,
        feed: &Url,
        (voice, guids): (&Voice, Guids),
    ) -> Result<()> {
        let (articles, url) = (Articles::new(self.db), &change.entry.url);
        let id = RevisionId::of(feed, &ArticleId::of(url));
        let title = change.entry.title.clone().unwrap_or_else(|| url.to_string());
        let Some((origin, difference)) = &change.moved_from else {
            let news = EntryNews::of(change, change.in_place);
            if (news.title_wording.is_some() || policy.fetch.corrections)
                && let Some(record) = articles.at_listed(&ArticleId::of(url)).await?
            {
                self.pass_on(&id, (&news, &title), &record, voice, policy).await?;
            }
            return Ok(());
        };
        // The origin may itself be a new address that has given no article. Its own revision is read too,
        // in case a crash came after the origin's was deleted.
        let earlier = RevisionId::of(feed, origin);
        let open = [self.get(&earlier).await?, self.get(&id).await?];
        let mut from = Vec::new();
        for page in [origin].into_iter().chain(open.iter().flatten().flat_map(Revision::origins)) {
            if from.len() < MAX_ORIGINS && !from.contains(page) && articles.at_listed(page).await?.is_some() {
                from.push(page.clone());
            }
        }
        // With nothing to replace, it is a new article like any other.
        if !from.is_empty() {
            let (voice, is_outdated) = (voice.clone(), change.in_place.is_retitled);
            let moved = Move { from, to: url.clone(), voice, guids, is_outdated, is_told: false };
            let news = EntryNews::of(change, *difference);
            self.put(&id, title, RevisionNeed::NewArticle { moved, news }).await?;
        }
        if open[0].is_some() {
            self.db.delete(&earlier.key()).await?;
        }
        Ok(())
    }

    /// Tells the editor of a new title. If the article is to be fetched again, stores that as `id`, and says so.
    async fn pass_on(
        self,
        id: &RevisionId,
        (news, title): (&EntryNews, &str),
        record: &ArticleRecord,
        voice: &Voice,
        policy: &Policy,
    ) -> Result<bool> {
        let articles = Articles::new(self.db);
        let new_wording = match news.title_wording.as_deref().filter(|_| voice.is_heard_on(record)) {
            // Another feed may have reported it.
            Some(wording) if !articles.knows_title(&record.id, wording).await? => Some(wording),
            _ => None,
        };
        let is_wanted = (news.is_updated || new_wording.is_some())
            && voice.speaks_for(record)
            && articles.may_refetch(&record.id, policy).await?;
        // Before the title is known, since after a crash it would be news no longer.
        if is_wanted {
            self.put(id, title.to_owned(), RevisionNeed::Refetch(record.article.url.clone())).await?;
        }
        if let Some(wording) = new_wording {
            articles.retitle(&record.id, title, wording).await?;
        }
        Ok(is_wanted)
    }

    /// Once a new address has had its turn, or will have none in this run. `finding` says how that ended.
    pub(crate) async fn settle_move(self, id: &RevisionId, policy: &Policy, finding: &Finding) -> Result<()> {
        let Some(mut revision) = self.get(id).await? else { return Ok(()) };
        let RevisionNeed::NewArticle { moved, news } = &mut revision.need else { return Ok(()) };
        match Articles::new(self.db).follow_move(moved, &revision.title, finding).await? {
            MoveEnd::Unconfirmed => {
                // The new article has the title now, and a takedown must leave it nowhere.
                (revision.title, news.title_wording) = (moved.to.to_string(), None);
                return self.db.put(id.key(), &revision).await;
            }
            MoveEnd::NoArticle if moved.is_told => return Ok(()),
            MoveEnd::NoArticle => {
                moved.is_told = true;
                return self.db.put(id.key(), &revision).await;
            }
            MoveEnd::SameArticle(record) => {
                if self.pass_on(id, (news, &revision.title), &record, &moved.voice, policy).await? {
                    return Ok(());
                }
            }
            MoveEnd::Settled => {}
        }
        self.db.delete(&id.key()).await
    }

    /// Once the article at `url` has been asked for again, or will not be.
    pub(crate) async fn settle_refetch(self, id: &RevisionId, url: &Url, finding: &Finding) -> Result<()> {
        let Some(revision) = self.get(id).await? else { return Ok(()) };
        if Articles::new(self.db).settle_refetch(url, &revision.title, finding).await? {
            self.db.delete(&id.key()).await?;
        }
        Ok(())
    }
}

/// A feed on another site, as with a feed service, speaks for the site that it says it belongs to, or else for
/// the only one that it lists. It does not if that site has a source of its own.
async fn voice_of(db: &Database, source: &Source, feed: &FeedReading<'_>) -> Result<Voice> {
    let mut sites = vec![source.site.clone(), Site::of(feed.url)];
    let mut listed = feed.entries.iter().map(|entry| Site::of(&entry.url));
    let only_site = listed.next().filter(|first| listed.all(|site| site == *first));
    if let Some(claimed) = feed.heading.home.as_ref().map(Site::of).or(only_site)
        && !sites.contains(&claimed)
        && Sources::new(db).of(&claimed).await?.is_empty()
    {
        sites.push(claimed);
    }
    Ok(Voice { source: source.id.clone(), feed: feed.url.clone(), sites })
}
