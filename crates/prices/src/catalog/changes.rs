//! The list of changes that a shopper would want to hear of.
//!
//! Changes are numbered, not timed, and a number is taken only once the one before it is stored. So whatever
//! is written late comes after every cursor that has been handed out.
//!
//! Numbers cannot be taken in parallel, so one write takes a batch. The list holds only names: each change is
//! stored with its site, where a purge finds it.

use std::collections::HashSet;

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use mannerly_extract::{Money, Offer};
use mannerly_rules::Site;
use mannerly_store::{DAY, Fingerprint, Key, READS_AT_ONCE, Record, Result};
use serde::{Deserialize, Serialize};
use url::Url;

use super::Catalog;
use crate::keys;

const KEPT_DAYS: u32 = 90;

/// Never to be changed: a reader looks this far back for the batch that its cursor is on.
const NAMES_PER_BATCH: usize = 50;
const BATCHES_PER_READ: usize = 2 * NAMES_PER_BATCH;

/// A page passes over at most this many purged changes, and then ends early.
const MAX_PASSED_OVER: usize = 2000;

/// Why a change is worth telling a shopper.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChangeKind {
    /// Below the shop's last price.
    Drop,
    /// Below every price that the shop has been seen to sell it at.
    NewLow,
    /// In stock again, after being sold out or gone.
    BackInStock,
}

impl ChangeKind {
    pub(crate) fn is_about_price(self) -> bool {
        self != Self::BackInStock
    }
}

/// A drop in price or a return to stock, for one variant in one shop.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Change {
    /// At least one. A drop may also be a new low.
    pub kinds: Vec<ChangeKind>,
    /// The time of the visit that found it.
    pub at: Timestamp,
    /// The product page, after redirects.
    pub url: Url,
    /// As it was after the change.
    pub offer: Offer,
    /// What a drop is measured from. `None` if there was no earlier price in this currency.
    pub previous_price: Option<Money>,
}

/// One page of the list of changes.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Changes {
    /// Each with its number, oldest first.
    pub changes: Vec<(u64, Change)>,
    /// The cursor to ask with next, now or later.
    pub cursor: u64,
    /// Asking again at once would go further.
    pub has_more: bool,
}

/// The fingerprints of a change's site and of the change.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Name(String, String);

impl Name {
    fn of(change: &Change) -> Self {
        let Change { url, at, offer, .. } = change;
        let own = Fingerprint::of(&format!("{url} {at} {}", offer.variant));
        Self(site_name(&Site::of(url)), own.to_string())
    }

    fn key(&self) -> Key {
        keys::changes(&self.0).key(&self.1)
    }
}

#[derive(Serialize, Deserialize)]
struct Entry {
    change: Change,
    expires: Timestamp,
}

impl Record for Entry {
    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

/// Changes with numbers in a row. It is stored under the first.
#[derive(Serialize, Deserialize)]
struct ChangeBatch {
    first: u64,
    names: Vec<Name>,
    expires: Timestamp,
}

impl Record for ChangeBatch {
    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

/// A number that has been taken. It outlasts the batches, so numbering never starts again.
#[derive(Serialize, Deserialize)]
struct Head(u64);

impl Record for Head {}

fn site_name(site: &Site) -> String {
    Fingerprint::of(site.as_str()).to_string()
}

fn sort(number: u64) -> String {
    format!("{number:020}")
}

impl<'a> Catalog<'a> {
    /// Up to `limit` changes after `cursor`. The cursor 0 gives all that are kept.
    pub async fn changes(self, cursor: u64, limit: usize) -> Result<Changes> {
        let read = |(number, name): (u64, Name)| async move {
            Ok((number, self.db.get::<Entry>(&name.key()).await?))
        };
        let at_once = limit.saturating_add(1).min(READS_AT_ONCE);
        let mut entries = self.names_after(cursor).map_ok(read).try_buffered(at_once).boxed();
        let (mut page, mut passed_over) = (Changes { changes: Vec::new(), cursor, has_more: false }, 0);
        while let Some((number, entry)) = entries.try_next().await? {
            if passed_over == MAX_PASSED_OVER || (entry.is_some() && page.changes.len() == limit) {
                page.has_more = true;
                break;
            }
            passed_over += usize::from(entry.is_none());
            page.changes.extend(entry.map(|entry| (number, entry.change)));
            page.cursor = number;
        }
        Ok(page)
    }

    /// The number of the latest change, which as a cursor gives only what happens from now on.
    pub async fn last_change_number(self) -> Result<u64> {
        Ok(self.db.get::<Head>(&keys::last_change().only()).await?.map_or(0, |head| head.0))
    }

    /// Adds those of `changes` that are not in the list yet. None of them is there up to `after`.
    pub(crate) async fn list_changes(self, changes: Vec<Change>, mut after: u64) -> Result<()> {
        let expires = self.db.now() + KEPT_DAYS * DAY;
        let mut names: Vec<Name> = changes.iter().map(Name::of).collect();
        let store =
            |change| async move { self.db.put(Name::of(&change).key(), &Entry { change, expires }).await };
        stream::iter(changes).map(Ok).try_for_each_concurrent(READS_AT_ONCE, store).await?;
        while !names.is_empty() {
            let head = self.last_change_number().await?;
            let (mut listed, mut theirs) = (HashSet::new(), self.names_after(after));
            while let Some((number, name)) = theirs.try_next().await? {
                listed.insert(name);
                after = number;
            }
            names.retain(|name| !listed.contains(name));
            after = after.max(head);
            while let Some(next) = names.chunks(NAMES_PER_BATCH).next() {
                let batch = ChangeBatch { first: after + 1, names: next.to_vec(), expires };
                if !self.db.create(keys::change_numbers().key(sort(batch.first)), &batch).await? {
                    break;
                }
                after += names.drain(..batch.names.len()).count() as u64;
            }
        }
        let raise = |head: Option<Head>| head.is_none_or(|head| head.0 < after).then_some(Head(after));
        self.db.update(&keys::last_change().only(), raise).await.map(drop)
    }

    /// Their numbers stay taken.
    pub(crate) async fn purge_changes(
        self,
        site: &Site,
        is_covered: &(impl Fn(&Url) -> bool + Sync),
    ) -> Result<()> {
        self.db
            .all::<Entry>(&keys::changes(&site_name(site)), "")
            .try_filter(|entry| std::future::ready(is_covered(&entry.change.url)))
            .try_for_each_concurrent(
                READS_AT_ONCE,
                |entry| async move { self.unlist_change(&entry.change).await },
            )
            .await
    }

    pub(crate) async fn unlist_change(self, change: &Change) -> Result<()> {
        self.db.delete(&Name::of(change).key()).await
    }

    fn names_after(self, number: u64) -> impl Stream<Item = Result<(u64, Name)>> + Send + Unpin + 'a {
        let before_its_batch = sort(number.saturating_sub(NAMES_PER_BATCH as u64));
        self.db
            .all_items(keys::change_numbers().range("", BATCHES_PER_READ).after(&before_its_batch))
            .try_filter_map(|item| std::future::ready(self.db.decode::<ChangeBatch>(&item)))
            .map_ok(move |batch| {
                stream::iter((batch.first..).zip(batch.names).filter(move |(own, _)| *own > number).map(Ok))
            })
            .try_flatten()
    }
}
