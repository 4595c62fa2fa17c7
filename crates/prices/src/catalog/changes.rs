//! How the list of changes is stored.
//!
//! Changes are numbered, not timed, and a number is taken only once the one before it is stored. So whatever
//! is written late comes after every cursor that has been handed out.
//!
//! Numbers cannot be taken in parallel, so one write takes a batch. The list holds only names: each change is
//! stored with its site, where a purge finds it.

use std::collections::HashSet;

use async_trait::async_trait;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use mannerly_rules::Site;
use mannerly_store::{
    Condition, Cursor, DAY, Fingerprint, Key, NumberedList, PAGE, READS_AT_ONCE, Record, Result,
};
use serde::{Deserialize, Serialize};
use url::Url;

use super::Catalog;
use super::change::{Change, ChangeKind};
use crate::keys;
use crate::pages::page_offer::PageOffer;

const KEPT_DAYS: u32 = 90;

/// More than any list counts to, and less than the time in microseconds.
const BEYOND_COUNTING: u64 = 1 << 49;

/// Never to be changed: a reader looks this far back for the batch that its cursor is on.
const NAMES_PER_BATCH: usize = 50;
const BATCHES_PER_READ: usize = 2 * NAMES_PER_BATCH;

/// The fingerprint of a change's site; its key there; and a bit for each of its kinds, so that a reader need not
/// fetch what it does not want. Formats 1 and 2 have no bits, and no page in the key.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Name(String, String, #[serde(default)] u16);

impl Name {
    fn of(change: &Change) -> Self {
        let Change { url, at, offer, offer_id, kinds, .. } = change;
        let id = offer_id.as_ref().map(ToString::to_string).unwrap_or_default();
        let correction = kinds.iter().find(|kind| kind.is_correction()).map(ToString::to_string);
        let own = Fingerprint::of(&format!("{id} {at} {} {}", offer.variant, correction.unwrap_or_default()));
        Self(
            site_name(&Site::of(url)),
            format!("{} {}", page_name(url), own.short()),
            ChangeKind::bits(kinds),
        )
    }

    fn key(&self) -> Key {
        keys::changes(&self.0).key(&self.1)
    }

    pub(super) fn page(&self) -> Option<&str> {
        self.1.split_once(' ').map(|(page, _)| page)
    }

    pub(super) fn may_have(&self, kinds: &[ChangeKind]) -> bool {
        self.2 == 0 || self.2 & ChangeKind::bits(kinds) != 0
    }
}

pub(super) fn page_name(url: &Url) -> String {
    Fingerprint::of_page(url).short()
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Entry {
    #[serde(with = "super::change::compact")]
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
pub(crate) struct ChangeBatch {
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
pub(crate) struct Head(u64);

impl Record for Head {}

fn site_name(site: &Site) -> String {
    Fingerprint::of(site.as_str()).to_string()
}

fn sort(number: u64) -> String {
    format!("{number:020}")
}

#[async_trait]
impl NumberedList for Catalog<'_> {
    async fn last_number(&self) -> Result<u64> {
        self.last_change_number().await
    }

    async fn cursors_after(&self, after: u64, limit: usize) -> Result<Vec<Cursor>> {
        let cursor = |(number, name): (u64, Name)| Cursor::on(number, &name.1);
        self.names_after(after).take(limit).map_ok(cursor).try_collect().await
    }
}

impl<'a> Catalog<'a> {
    /// For a store that lacks changes which a backup's had, up to number `known`. Every cursor is then refused.
    /// An app knows a change by its number, and nobody knows how far the lost list had come, so this one goes
    /// on from the time in microseconds.
    #[doc(hidden)]
    pub async fn begin_changes_anew(self, known: u64) -> Result<()> {
        self.db.delete_all(&keys::change_numbers(), "").await?;
        let first = self.db.now().as_microsecond().unsigned_abs().max(known);
        let raise = |head: Option<Head>| head.is_none_or(|head| head.0 < first).then_some(Head(first));
        self.db.update(&keys::last_change().only(), raise).await.map(drop)
    }

    /// Whether [`Self::begin_changes_anew`] was ever called.
    #[doc(hidden)]
    pub async fn have_changes_begun_anew(self) -> Result<bool> {
        Ok(self.last_change_number().await? > BEYOND_COUNTING)
    }

    pub(super) async fn change_named(self, name: &Name) -> Result<Option<Change>> {
        Ok(self.db.get::<Entry>(&name.key()).await?.map(|entry| entry.change))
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
                listed.insert(name.1);
                after = number;
            }
            names.retain(|name| !listed.contains(&name.1));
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
            .all_items(keys::changes(&site_name(site)).range("", PAGE))
            .try_for_each_concurrent(READS_AT_ONCE, |item| async move {
                match self.db.decode::<Entry>(&item)? {
                    Some(entry) if is_covered(&entry.change.url) => self.db.delete(&item.key).await,
                    _ => Ok(()),
                }
            })
            .await
    }

    /// Has each listed change of `offer` say whether its price is voided now.
    pub(crate) async fn flag_voided_changes(self, offer: &PageOffer) -> Result<()> {
        let url = &offer.page.visit.url;
        let mut items =
            self.db.all_items(keys::changes(&site_name(&Site::of(url))).range(&page_name(url), PAGE));
        while let Some(item) = items.try_next().await? {
            let Some(mut entry) = self.db.decode::<Entry>(&item)? else { continue };
            let change = &mut entry.change;
            let row = offer.rows.iter().rfind(|row| row.first_seen <= change.at);
            let is_voided = row.is_some_and(|row| row.is_voided);
            let is_about_it = change.offer_id.as_ref() == Some(&offer.id) && !change.kinds[0].is_correction();
            if is_about_it && change.is_voided != is_voided {
                change.is_voided = is_voided;
                self.db.put_if(item.key, &entry, Condition::Revision(item.revision)).await?;
            }
        }
        Ok(())
    }

    pub(crate) async fn unlist_change(self, change: &Change) -> Result<()> {
        self.db.delete(&Name::of(change).key()).await
    }

    pub(super) fn names_after(
        self,
        number: u64,
    ) -> impl Stream<Item = Result<(u64, Name)>> + Send + Unpin + 'a {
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
