//! Replacing the index entries of formats 1 and 2.

use async_trait::async_trait;
use futures_util::{StreamExt, TryStreamExt, stream};
use mannerly_store::{Database, Item, Key, PAGE, READS_AT_ONCE, Rebuild, Result, Table};

use super::old_entries::is_old;
use crate::catalog::Catalog;
use crate::catalog::index::page_key;
use crate::keys;
use crate::pages::page::ProductPage;

/// The entries by which products are found: their words and their codes.
#[doc(hidden)]
pub struct ProductIndex;

#[async_trait]
impl Rebuild for ProductIndex {
    fn name(&self) -> &'static str {
        "product-index"
    }

    fn description(&self) -> &'static str {
        "the index of products' words and codes"
    }

    fn table(&self) -> Table {
        Table::Records
    }

    async fn rebuild(&self, db: &Database, item: &Item) -> Result<()> {
        let key = &item.key;
        if let Some(site) = key.partition.strip_prefix(&keys::pages("").name) {
            rebuild_page(db, site, key).await?;
        } else if key.partition.starts_with(&keys::terms("").name)
            && is_old(key)
            && db.item(&page_key(key)).await?.is_none()
        {
            // Left by a first visit that crashed.
            db.delete(key).await?;
        }
        Ok(())
    }
}

/// The old entries go last: they serve searches until then, and show that the work is still to do.
async fn rebuild_page(db: &Database, site: &str, key: &Key) -> Result<()> {
    let entries = db.all_items(keys::terms(site).range(&format!("{} ", key.sort), PAGE));
    let entries: Vec<Key> = entries.map_ok(|item| item.key).try_collect().await?;
    if entries.is_empty() {
        return Ok(());
    }
    let (catalog, Some(page)) = (Catalog::new(db), db.get::<ProductPage>(key).await?) else { return Ok(()) };
    if page.is_taken_down() {
        return catalog.unindex_page(&page.visit.url).await;
    }
    if !entries.iter().any(is_old) {
        return Ok(());
    }
    let mut unindexed = page.clone();
    unindexed.prices.clear();
    catalog.index_page(&unindexed, &page).await?;
    // No write can depend on another item, so what a visit, takedown or purge overtook is undone here.
    match db.get::<ProductPage>(key).await? {
        Some(now) if !now.is_taken_down() => catalog.drop_old_words(&page, &now).await?,
        _ => return catalog.unindex_page(&page.visit.url).await,
    }
    let old: Vec<Key> = entries.into_iter().filter(is_old).collect();
    stream::iter(old)
        .map(Ok)
        .try_for_each_concurrent(READS_AT_ONCE, |key| async move { db.delete(&key).await })
        .await
}
