//! Reading the list of changes: forwards from a cursor, or back from the latest.

use std::collections::HashSet;

use futures_util::stream::BoxStream;
use futures_util::{FutureExt, Stream, StreamExt, TryStreamExt, stream};
use mannerly_store::{READS_AT_ONCE, Result};

use super::Catalog;
use super::change::{Change, ChangeKind};
use super::changes::{Name, page_name};
use super::query::ProductQuery;
use crate::pages::page;
use crate::pages::page_offer::PageOffer;

/// A page reads at most this many changes in vain, such as purged ones, and then ends early.
const MAX_PASSED_OVER: usize = 2000;

/// It also ends early after this many that their names alone rule out.
const MAX_NAMES: usize = 50_000;

/// How many numbers are read at a time, going back.
const WINDOW: u64 = 1000;

/// Which changes to list.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ChangeFilter {
    /// A change is listed with those of its kinds that are among these.
    pub kinds: Vec<ChangeKind>,
    /// Only this product's, in every shop.
    pub product: Option<ProductQuery>,
}

/// [`ChangeKind::DEFAULT`], of any product.
impl Default for ChangeFilter {
    fn default() -> Self {
        Self { kinds: ChangeKind::DEFAULT.to_vec(), product: None }
    }
}

/// One page of the list of changes.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Changes {
    /// Each with its number, in the order of reading.
    pub changes: Vec<(u64, Change)>,
    /// The cursor to ask with next, now or later.
    pub cursor: u64,
    /// Asking again at once would go further.
    pub has_more: bool,
}

struct Sieve<'a> {
    kinds: &'a [ChangeKind],
    /// The product's offers, and the names of their pages.
    product: Option<(Vec<PageOffer>, HashSet<String>)>,
}

impl Sieve<'_> {
    fn may_pass(&self, name: &Name) -> bool {
        let is_of_product =
            |(_, pages): &(_, HashSet<String>)| name.page().is_none_or(|it| pages.contains(it));
        name.may_have(self.kinds) && self.product.as_ref().is_none_or(is_of_product)
    }

    fn pass(&self, mut change: Change) -> Option<Change> {
        change.kinds.retain(|kind| self.kinds.contains(kind));
        let is_of = |offer: &PageOffer| match &change.offer_id {
            Some(id) => *id == offer.id,
            None => {
                page::key(&change.url) == offer.id.page_key() && change.offer.variant == offer.offer.variant
            }
        };
        let is_of_product = self.product.as_ref().is_none_or(|(offers, _)| offers.iter().any(is_of));
        (is_of_product && !change.kinds.is_empty()).then_some(change)
    }
}

impl Catalog<'_> {
    /// Up to `limit` drops, new lows and returns after `cursor`. The cursor 0 gives all that are kept.
    pub async fn changes(self, cursor: u64, limit: usize) -> Result<Changes> {
        let sieve = Sieve { kinds: ChangeKind::DEFAULT, product: None };
        self.read_page(self.names_after(cursor), cursor, limit, &sieve).await
    }

    /// Up to `limit` changes after `cursor`, oldest first. `None` if the filter's product is unknown.
    pub async fn changes_after(
        self,
        cursor: u64,
        limit: usize,
        filter: &ChangeFilter,
    ) -> Result<Option<Changes>> {
        let Some(sieve) = self.sieve(filter).await? else { return Ok(None) };
        self.read_page(self.names_after(cursor), cursor, limit, &sieve).await.map(Some)
    }

    /// The same, newest first, from the one before `cursor` or else the latest.
    pub async fn changes_before(
        self,
        cursor: Option<u64>,
        limit: usize,
        filter: &ChangeFilter,
    ) -> Result<Option<Changes>> {
        let Some(sieve) = self.sieve(filter).await? else { return Ok(None) };
        let next = self.last_change_number().await? + 1;
        let cursor = cursor.map_or(next, |cursor| cursor.min(next));
        let windows =
            stream::try_unfold(cursor.saturating_sub(1), move |end| self.window_ending(end).boxed());
        let names = windows.try_flatten().boxed();
        self.read_page(names, cursor, limit, &sieve).await.map(Some)
    }

    /// The names up to number `end`, newest first, and where the window before it ends.
    async fn window_ending(self, end: u64) -> Result<Option<(BoxStream<'static, Result<(u64, Name)>>, u64)>> {
        let start = end.saturating_sub(WINDOW);
        let (mut stored, mut names) = (self.names_after(start), Vec::new());
        while let Some(named) = stored.try_next().await?.filter(|(number, _)| *number <= end) {
            names.push(Ok(named));
        }
        names.reverse();
        // Only the oldest expire, so there is nothing before an empty window.
        Ok((!names.is_empty()).then(|| (stream::iter(names).boxed(), start)))
    }

    async fn sieve(self, filter: &ChangeFilter) -> Result<Option<Sieve<'_>>> {
        let Some(query) = &filter.product else {
            return Ok(Some(Sieve { kinds: &filter.kinds, product: None }));
        };
        let offers = self.family_of(query).await?;
        let pages = offers.iter().map(|offer| page_name(&offer.page.visit.url)).collect();
        Ok((!offers.is_empty()).then_some(Sieve { kinds: &filter.kinds, product: Some((offers, pages)) }))
    }

    async fn read_page(
        self,
        names: impl Stream<Item = Result<(u64, Name)>> + Send,
        cursor: u64,
        limit: usize,
        sieve: &Sieve<'_>,
    ) -> Result<Changes> {
        let read = |(number, name): (u64, Name)| async move {
            let is_read = sieve.may_pass(&name);
            let change = if is_read { self.change_named(&name).await? } else { None };
            Ok((number, is_read, change.and_then(|change| sieve.pass(change))))
        };
        let at_once = limit.saturating_add(1).min(READS_AT_ONCE);
        let mut entries = names.map_ok(read).try_buffered(at_once).boxed();
        let (mut page, mut in_vain, mut names) =
            (Changes { changes: Vec::new(), cursor, has_more: false }, 0, 0);
        while let Some((number, is_read, change)) = entries.try_next().await? {
            let is_full = change.is_some() && page.changes.len() == limit;
            if is_full || in_vain == MAX_PASSED_OVER || names == MAX_NAMES {
                page.has_more = true;
                break;
            }
            in_vain += usize::from(is_read && change.is_none());
            names += usize::from(!is_read);
            page.changes.extend(change.map(|change| (number, change)));
            page.cursor = number;
        }
        Ok(page)
    }
}
