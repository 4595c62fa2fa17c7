//! Merging a backup's removals into the store's, which may have given their numbers to others.

use mannerly_store::{Database, Item, Record, Result};
use serde::{Deserialize, Serialize};

use super::{Removal, RemovalList, RemovalReason, Removals, Taken, sort_key};
use crate::articles::Articles;
use crate::articles::id::ArticleId;
use crate::keys;

/// A restore has added this removal to the list, and the next need not.
#[derive(Serialize, Deserialize)]
pub(crate) struct Added {}

impl Record for Added {}

/// It keeps its number if that is the next, so an app's cursor holds in a new store.
pub(crate) async fn restore_removal(db: &Database, item: &Item) -> Result<bool> {
    let Some(saved) = db.decode::<Removal>(item)? else { return Ok(false) };
    let is_listed = db.get::<Removal>(&item.key).await?.is_some_and(|own| own == saved);
    let is_shown_here = saved.reason == RemovalReason::Expired
        && Articles::new(db).record(&saved.id, None).await?.is_some_and(|own| own.article.shown);
    if is_listed || is_shown_here {
        return Ok(false);
    }
    let before = keys::removals().key(sort_key(saved.number.saturating_sub(1)));
    if (saved.number == 1 || db.item(&before).await?.is_some()) && db.create(item.key.clone(), &saved).await?
    {
        if saved.number.is_multiple_of(RemovalList::NOTED_EVERY) {
            db.put(keys::last_removal().only(), &Taken(saved.number)).await?;
        }
        return Ok(true);
    }
    add_once(db, &saved.at.to_string(), &saved).await
}

/// A story whose text was due to expire is not in the backup. No sweep will come for it, so the app is told now.
pub(crate) async fn restore_lost_story(db: &Database, item: &Item) -> Result<bool> {
    let Some(id) = ArticleId::at_end_of(&item.key) else { return Ok(false) };
    let Some(lost) = Articles::new(db).record(&id, None).await?.filter(|record| record.review.is_none())
    else {
        return Ok(false);
    };
    let (url, reason, at) = (lost.article.url, RemovalReason::Expired, db.now());
    add_once(db, "lost", &Removal { number: 0, id, url, reason, retraction: None, at }).await
}

async fn add_once(db: &Database, occasion: &str, removal: &Removal) -> Result<bool> {
    let key = keys::restored_removals().key(format!("{} {occasion}", removal.id));
    if db.item(&key).await?.is_some() {
        return Ok(false);
    }
    let mut list = Removals::new(db).writer();
    list.push(&removal.url, removal.reason, removal.retraction).await?;
    list.close().await?;
    db.put(key, &Added {}).await.map(|()| true)
}
