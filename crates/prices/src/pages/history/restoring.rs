//! Merging a backup's rows into a page's history.

use futures_util::TryStreamExt;
use jiff::Timestamp;
use mannerly_engine::Blocks;
use mannerly_store::{Database, Item, PAGE, Result};
use url::Url;

use super::{Chunk, Provenance, StoredRow};
use crate::catalog::Catalog;
use crate::keys;
use crate::pages::Prices;
use crate::pages::offer_id::Origin;
use crate::pages::page::{self, ProductPage};

pub(crate) async fn restore_chunk(db: &Database, item: &Item) -> Result<bool> {
    let Some(Chunk { about, mut rows }) = db.decode(item)? else { return Ok(false) };
    let (prices, url) = (Prices::new(db), &about.url);
    let kept_page =
        || async move { Result::Ok(prices.page(url).await?.filter(|page| !page.is_taken_down())) };
    let last_seen = rows.iter().map(|row| row.0.saturating_add(row.1)).max();
    let (Some(last_seen), Some(page)) = (last_seen, kept_page().await?) else { return Ok(false) };
    // The page may be one that was fetched after a purge.
    if Blocks::new(db).is_purged(url, Timestamp::from_microsecond(last_seen).unwrap_or_default()).await? {
        return Ok(false);
    }
    if about.provenance == Provenance::Imported {
        // A later import may have replaced a row, and put its own in another chunk of the same days.
        let days = item.key.sort.rsplit_once(' ').map_or(item.key.sort.as_str(), |(days, _)| days);
        let own: Vec<Chunk> = db.all(&keys::history(url), days).try_collect().await?;
        rows.retain(|row| !own.iter().flat_map(|chunk| &chunk.rows).any(|own| own.0 == row.0));
    }
    if !page.has_history {
        let flag = |page: &mut ProductPage| !std::mem::replace(&mut page.has_history, true);
        prices.change_page(&page::key(url), flag).await?;
    }
    Catalog::new(db).index_past_offers(&page, vec![&about.offer]).await?;
    let merge = |own: Option<Chunk>| {
        let mut chunk = own.unwrap_or_else(|| Chunk { about: about.clone(), rows: Vec::new() });
        let is_news = |row: &&StoredRow| {
            chunk.rows.iter().all(|own| own.0 != row.0 || (own.2 == row.2 && own.1 < row.1))
        };
        let news: Vec<StoredRow> = rows.iter().filter(is_news).cloned().collect();
        chunk.rows.retain(|own| news.iter().all(|row| row.0 != own.0));
        chunk.rows.extend_from_slice(&news);
        chunk.rows.sort_by_key(|row| row.0);
        (!news.is_empty()).then_some(chunk)
    };
    let is_changed = db.update(&item.key, merge).await?;
    // No write can depend on another item, so what a takedown or purge overtook is undone here.
    if kept_page().await?.is_none() {
        db.delete(&item.key).await?;
        Catalog::new(db).unindex_page(url).await?;
    }
    Ok(is_changed)
}

impl Prices<'_> {
    /// Gives one offer's ended rows to another of the variant with this tag.
    pub(crate) async fn change_origin(
        self,
        url: &Url,
        variant: &str,
        from: Origin,
        to: Origin,
    ) -> Result<()> {
        let change = |chunk: Option<Chunk>| {
            let mut chunk = chunk.filter(|chunk| chunk.about.origin == Some(from))?;
            chunk.about.origin = Some(to);
            Some(chunk)
        };
        let mut chunks = self.db.all_items(keys::history(url).range(variant, PAGE));
        while let Some(item) = chunks.try_next().await? {
            self.db.update(&item.key, change).await?;
        }
        Ok(())
    }
}
