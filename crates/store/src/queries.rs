//! Ranges of any length, read a page at a time.

use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};

use crate::database::{Database, Record, Result};
use crate::items::{Item, Key, Range, Table};
use crate::partition::Partition;

/// How many items one call asks for.
#[doc(hidden)]
pub const PAGE: usize = 500;

/// A shard's first read is small: every tick reads the start of each shard, and each item read is billed.
const FIRST_SHARD_PAGE: usize = 16;

/// How many keyed reads run at once when following an index.
#[doc(hidden)]
pub const READS_AT_ONCE: usize = 16;

impl Database {
    /// Every record of a partition whose sort key starts with `prefix`.
    pub fn all<T: Record>(&self, partition: &Partition, prefix: &str) -> BoxStream<'_, Result<T>> {
        self.all_items(partition.range(prefix, PAGE))
            .try_filter_map(|item| std::future::ready(self.decode(&item)))
            .boxed()
    }

    pub fn all_items(&self, range: Range) -> BoxStream<'_, Result<Item>> {
        let read = move |range: Range| async move { self.with_retry(|| self.items.range(&range)).await };
        paged(range.limit, range, read, |item| &item.key.sort)
    }

    /// A scan of the whole table, which nothing that runs for a page or a request may ask for.
    pub fn every_item(&self, table: Table) -> BoxStream<'_, Result<Item>> {
        stream::try_unfold(Some(None), move |after: Option<Option<Key>>| async move {
            let Some(after) = after else { return Ok(None) };
            let page = self.with_retry(|| self.items.scan(table, after.as_ref(), PAGE)).await?;
            let rest = page.last().filter(|_| page.len() >= PAGE).map(|last| Some(last.key.clone()));
            Result::Ok(Some((stream::iter(page.into_iter().map(Ok)), rest)))
        })
        .try_flatten()
        .boxed()
    }

    pub async fn first_item(&self, partition: &Partition, prefix: &str) -> Result<Option<Item>> {
        self.all_items(partition.range(prefix, 1)).try_next().await
    }

    pub async fn delete_all(&self, partition: &Partition, prefix: &str) -> Result<()> {
        let items = self.all_items(partition.range(prefix, PAGE));
        items.try_for_each(|item| async move { self.delete(&item.key).await }).await
    }

    /// One page of the index: each entry's sort key, and its item's key.
    pub async fn index_entries(&self, range: &Range) -> Result<Vec<(String, Key)>> {
        self.with_retry(|| self.items.index(range)).await
    }

    /// The keys in all shards of the index `list`, in order, through the sort keys that start with `last`.
    pub fn indexed(&self, list: &Partition, last: &str) -> BoxStream<'_, Result<Key>> {
        let read = move |range: Range| async move { self.index_entries(&range).await };
        let shard = |shard: Partition| {
            let range = shard.range("", PAGE).through(last);
            paged(FIRST_SHARD_PAGE, range, read, |(place, _)| place)
        };
        merged(list.shards().map(shard), |(place, _)| place).map_ok(|(_, key)| key).boxed()
    }

    /// The items in all shards of `list`, in the order of their sort keys.
    pub fn sharded_items(&self, list: &Partition) -> BoxStream<'_, Result<Item>> {
        let read = move |range: Range| async move { self.with_retry(|| self.items.range(&range)).await };
        let shard = |shard: Partition| {
            let range = shard.range("", PAGE);
            paged(FIRST_SHARD_PAGE, range, read, |item| &item.key.sort)
        };
        merged(list.shards().map(shard), |item| &item.key.sort)
    }
}

fn merged<'a, T: Send + 'a>(
    shards: impl Iterator<Item = BoxStream<'a, Result<T>>>,
    sort_key: fn(&T) -> &String,
) -> BoxStream<'a, Result<T>> {
    let shards: Vec<_> = shards.map(|shard| (None, shard.fuse())).collect();
    stream::try_unfold(shards, move |mut shards| async move {
        for (head, rest) in shards.iter_mut().filter(|(head, _)| head.is_none()) {
            *head = rest.try_next().await?;
        }
        let heads = shards.iter_mut().map(|(head, _)| head).filter(|head| head.is_some());
        let least = heads.min_by(|a, b| a.as_ref().map(sort_key).cmp(&b.as_ref().map(sort_key)));
        Ok(least.and_then(Option::take).map(|least| (least, shards)))
    })
    .boxed()
}

fn paged<'a, T: Send + 'a, F: Future<Output = Result<Vec<T>>> + Send + 'a>(
    first_limit: usize,
    range: Range,
    read: impl Fn(Range) -> F + Send + Copy + 'a,
    sort_key: fn(&T) -> &String,
) -> BoxStream<'a, Result<T>> {
    let limit = range.limit;
    stream::try_unfold(Some(Range { limit: first_limit, ..range }), move |range| async move {
        let Some(range) = range else { return Ok(None) };
        let page = read(range.clone()).await?;
        let rest = page
            .last()
            .filter(|_| page.len() >= range.limit)
            .map(|last| Range { limit, ..range }.after(sort_key(last)));
        Result::Ok(Some((stream::iter(page.into_iter().map(Ok)), rest)))
    })
    .try_flatten()
    .boxed()
}
