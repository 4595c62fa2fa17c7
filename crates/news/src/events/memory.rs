//! Signatures in the store, from which a process fills its window. Each has an item of its own, whose key
//! follows from its article, so that it can go when the text does. Only the summarizer writes them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use futures_util::future::try_join_all;
use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use mannerly_store::{DAY, Item, PAGE, READS_AT_ONCE, Record, Result};
use serde::{Deserialize, Serialize};
use url::Url;

use super::signature::{PackedId, Signature, seconds};
use super::window::{Entry, MAX_ARTICLES, Place, Window};
use super::{EventId, Events, keys};
use crate::articles::id::ArticleId;

pub(super) const DAYS_REMEMBERED: u32 = 7;

/// About a megabyte.
const SIGNATURES_AT_ONCE: usize = 2000;

#[derive(Serialize, Deserialize)]
pub(crate) struct Stored {
    /// With its event, in base 64.
    signature: String,
    rank: i64,
    expires: Timestamp,
}

impl Record for Stored {
    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

/// The sort keys of the signatures that one batch wrote, so that another process need read only those.
#[derive(Serialize, Deserialize)]
pub(crate) struct Journal {
    written: Vec<String>,
    expires: Timestamp,
}

impl Record for Journal {
    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

/// The last fetched sorts first.
fn signature_key(article: PackedId, fetched: u32) -> String {
    format!("{:08x} {}", u32::MAX - fetched, article.unpack())
}

/// The last written sorts first.
fn journal_key(number: i64) -> String {
    format!("{:019}", i64::MAX - number)
}

impl Events<'_> {
    /// Deletes what is kept for grouping an article whose text goes before its time. `event` is its review's.
    pub(crate) async fn forget(
        self,
        url: &Url,
        fetched_at: Timestamp,
        event: Option<&EventId>,
    ) -> Result<()> {
        let id = ArticleId::of(url);
        let key = keys::signatures().key(signature_key(PackedId::of(&id), seconds(fetched_at)));
        let item = self.db.item(&key).await?;
        // An article that still waits has its event only here.
        let noted = item.as_ref().and_then(|item| self.entry(item)?.event);
        for event in event.into_iter().chain(noted.as_ref().filter(|noted| Some(*noted) != event)) {
            self.db.delete(&keys::members(event).key(id.to_string())).await?;
        }
        if item.is_some() { self.db.delete(&key).await } else { Ok(()) }
    }

    /// Brings the window up to date: with all signatures at first, and then with what others have written.
    pub(super) async fn recall(self, window: &mut Window) -> Result<()> {
        let journals: Vec<Item> = match window.read_through {
            Some(last) => {
                let later = keys::journal().range("", PAGE).through(&journal_key(last + 1));
                self.db.all_items(later).try_collect().await?
            }
            None => self.db.all_items(keys::journal().range("", 1)).take(1).try_collect().await?,
        };
        let items = if window.read_through.is_some() {
            let journals = journals.iter().filter_map(|item| self.db.decode::<Journal>(item).ok()?);
            let written: Vec<String> = journals.flat_map(|journal| journal.written).collect();
            let read = |sort: String| async move { self.db.item(&keys::signatures().key(sort)).await };
            let found = stream::iter(written).map(read).buffered(READS_AT_ONCE);
            found.try_filter_map(|item| std::future::ready(Ok(item))).boxed()
        } else {
            self.db.all_items(keys::signatures().range("", SIGNATURES_AT_ONCE))
        };
        let entries =
            items.take(MAX_ARTICLES).try_filter_map(|item| std::future::ready(Ok(self.entry(&item))));
        let mut entries: Vec<Entry> = entries.try_collect().await?;
        entries.sort_unstable_by_key(|entry| entry.rank);
        for entry in entries {
            window.restore(entry);
        }
        let latest = journals.first().and_then(|item| item.key.sort.parse::<i64>().ok());
        window.read_through =
            latest.map(|countdown| i64::MAX - countdown).or(window.read_through).or(Some(0));
        window.prune(self.db.now());
        Ok(())
    }

    /// Stores the entries that are `new`, and the events of those that were `moved`.
    pub(super) async fn remember(self, window: &mut Window, new: &[Place], moved: &[Place]) -> Result<()> {
        if new.is_empty() && moved.is_empty() {
            return Ok(());
        }
        let (now, number) = (self.db.now(), window.next_number(self.db.now()));
        window.read_through = Some(number);
        let window = &*window;
        let sort = |place: &Place| {
            let signature = &window[*place].signature;
            signature_key(signature.article, signature.fetched)
        };
        // First, so that no signature is stored which another process would not look for.
        let written = new.iter().chain(moved).map(sort).collect();
        let journal = Journal { written, expires: now + DAYS_REMEMBERED * DAY };
        self.db.put(keys::journal().key(journal_key(number)), &journal).await?;

        let mut writes = Vec::new();
        for place in new.iter().chain(moved) {
            let (key, Entry { signature, event, expires, rank }) =
                (keys::signatures().key(sort(place)), &window[*place]);
            let Some(event) = event else { continue };
            let signature = STANDARD_NO_PAD.encode(signature.to_bytes(event));
            let stored = move || Stored { signature: signature.clone(), rank: *rank, expires: *expires };
            let is_new = new.contains(place);
            writes.push(async move {
                if is_new {
                    return self.db.put(key, &stored()).await;
                }
                // One that a takedown has deleted must not come back.
                self.db.update(&key, |old: Option<Stored>| old.map(|_| stored())).await.map(drop)
            });
        }
        try_join_all(writes).await.map(drop)
    }

    /// A damaged signature costs an article its company, and must not stop all summaries.
    fn entry(self, item: &Item) -> Option<Entry> {
        let Stored { signature, rank, expires } = self.db.decode(item).ok()??;
        let (signature, event) = Signature::from_bytes(&STANDARD_NO_PAD.decode(signature).ok()?)?;
        Some(Entry { signature, event: Some(event), expires, rank })
    }
}
