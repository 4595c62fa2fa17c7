//! Deleting the text of articles that were never shown.

use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt};
use mannerly_store::{Key, READS_AT_ONCE, Result, sortable};
use tokio::sync::Mutex;

use super::{Articles, Marker, UnshownText, marker_key};
use crate::events::Events;
use crate::keys;
use crate::stories::removals::{RemovalList, RemovalReason, Removals};
use crate::stories::review::ReviewStanding;

impl Articles<'_> {
    /// Deletes up to `most` unshown texts that are `keep` old or past their own time, oldest first, and
    /// whatever else has expired. Articles past their `unavailable_after` go first. Returns how many texts.
    pub async fn sweep(self, keep: Option<Duration>, most: usize) -> Result<usize> {
        let mut removals = Mutex::new(Removals::new(self.db).writer());
        let mut swept = self.end_due(most, removals.get_mut()).await?;
        if let Some(keep) = keep {
            swept += self
                .db
                .indexed(&keys::unshown(), &sortable(self.db.now() - keep))
                .take(most - swept)
                .map_ok(|key| self.expire(key, &removals))
                .try_buffer_unordered(READS_AT_ONCE)
                .boxed()
                .try_fold(0, |count, found| std::future::ready(Ok(count + usize::from(found))))
                .await?;
        }
        // This covers a policy that is missing, or has been lengthened since the fetch.
        let mut oldest_first = self.db.indexed(&keys::unshown(), "").take(most - swept);
        while let Some(key) = oldest_first.try_next().await?
            && self.db.get::<UnshownText>(&key).await?.is_none()
        {
            swept += usize::from(self.expire(key, &removals).await?);
        }
        removals.lock().await.close().await?;
        self.db.tidy().await?;
        Ok(swept)
    }

    /// Says whether the text was still there.
    /// Removals are numbered, so those of one sweep queue at `removals` instead of racing for a number.
    async fn expire(self, text_key: Key, removals: &Mutex<RemovalList<'_>>) -> Result<bool> {
        let unshown = self.overdue_text(&text_key).await?;
        if let Some(unshown) = &unshown
            && unshown.review.standing == ReviewStanding::Story
            && let Some(Marker::Kept { article, .. }) = self.db.get(&marker_key(&unshown.url)).await?
            && !article.shown
        {
            removals.lock().await.add(&article.url, RemovalReason::Expired).await?;
        }
        // The policy has been shortened, so what is kept for grouping would outlast the text.
        if let Some(early) = unshown.as_ref().filter(|unshown| self.db.now() < unshown.expires) {
            Events::new(self.db).forget(&early.url, early.fetched_at, early.review.event.as_ref()).await?;
        }
        self.db.delete(&text_key).await?;
        Ok(unshown.is_some())
    }

    /// Unlike `get`, this reads a text whose time is up. One that is damaged must still be deleted.
    async fn overdue_text(self, key: &Key) -> Result<Option<UnshownText>> {
        let item = self.db.item(key).await?;
        Ok(item.and_then(|item| serde_json::from_str(&item.body).ok()))
    }
}
