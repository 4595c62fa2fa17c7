//! Ranges of any length, read a page at a time.

use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};

use super::{Record, Result, SHARDS, Store};
use crate::items::{Item, Key, Range, Table};

/// How many items one call asks for.
pub(super) const PAGE: usize = 500;

/// Each tick looks at the heads of some shards, and pays for all that it asks for.
const FIRST_SHARD_PAGE: usize = 16;

/// How many keyed reads run at once when following an index.
pub(crate) const READS_AT_ONCE: usize = 16;

impl Store {
    /// Every record of a partition whose sort key starts with `prefix`.
    pub(super) fn all<T: Record>(
        &self,
        table: Table,
        partition: impl Into<String>,
        prefix: &str,
    ) -> BoxStream<'_, Result<T>> {
        self.all_items(Range::new(table, partition, prefix, PAGE))
            .try_filter_map(|item| std::future::ready(self.decode(&item)))
            .boxed()
    }

    pub(super) fn all_items(&self, range: Range) -> BoxStream<'_, Result<Item>> {
        let read = move |range: Range| async move { self.with_retry(|| self.items.range(&range)).await };
        paged(range.limit, range, read, |item| &item.key.sort)
    }

    pub(super) async fn first_item(
        &self,
        table: Table,
        partition: String,
        prefix: &str,
    ) -> Result<Option<Item>> {
        self.all_items(Range::new(table, partition, prefix, 1)).try_next().await
    }

    /// The keys in all shards of the index `name`, in its order, up to the places that start with `last`.
    pub(super) fn indexed(&self, table: Table, name: &str, last: &str) -> BoxStream<'_, Result<Key>> {
        let read = move |range: Range| async move { self.with_retry(|| self.items.index(&range)).await };
        let shard = |shard| {
            let range = Range::new(table, format!("{name}#{shard}"), "", PAGE).through(last);
            paged(FIRST_SHARD_PAGE, range, read, |(place, _)| place)
        };
        merged((0..SHARDS).map(shard), |(place, _)| place).map_ok(|(_, key)| key).boxed()
    }

    /// The items in all shards of the partition `name`, in the order of their sort keys.
    pub(super) fn sharded_items(&self, table: Table, name: &str) -> BoxStream<'_, Result<Item>> {
        let read = move |range: Range| async move { self.with_retry(|| self.items.range(&range)).await };
        let shard = |shard| {
            let range = Range::new(table, format!("{name}#{shard}"), "", PAGE);
            paged(FIRST_SHARD_PAGE, range, read, |item| &item.key.sort)
        };
        merged((0..SHARDS).map(shard), |item| &item.key.sort)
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
