//! Telling the app what became of a review. An article stays in the queue until that is done, so whoever
//! next works through the queue makes up for a crash.

use std::sync::{Mutex, PoisonError};

use futures_util::future::try_join_all;
use mannerly_store::{Database, Result};

use super::Stories;
use super::changes::{SHEET, StoryChangeKind, StoryChanges};
use super::removals::{Removals, Retraction};
use super::review::{Review, ReviewStanding};
use crate::articles::Articles;
use crate::articles::id::ArticleId;
use crate::articles::record::ArticleRecord;

impl Stories<'_> {
    /// Call it once the records are on their lists.
    pub(crate) async fn announce(self, records: &[ArticleRecord]) -> Result<()> {
        let mut changes = Vec::new();
        for record in records {
            let Some(kind) = record.review.as_ref().and_then(StoryChangeKind::of) else { continue };
            let retraction = match kind {
                StoryChangeKind::Hidden => Some(Retraction::Hidden),
                StoryChangeKind::Replaced => Some(Retraction::Replaced),
                _ => None,
            };
            if let Some(retraction) = retraction {
                Removals::new(self.db).retract(&record.article.url, retraction).await?;
            }
            changes.push((record.id.clone(), kind));
        }
        StoryChanges::new(self.db).add(&changes).await?;
        let settled = records.iter().filter(|record| record.standing() != Some(&ReviewStanding::Waiting));
        try_join_all(settled.map(|record| self.remove_from_queue(&record.article))).await.map(drop)
    }
}

/// Stores the summarizer's reviews, and announces its stories several to a write.
#[doc(hidden)]
pub struct Verdicts<'a> {
    db: &'a Database,
    unannounced: Mutex<Vec<ArticleRecord>>,
}

impl<'a> Verdicts<'a> {
    pub fn new(db: &'a Database) -> Self {
        Self { db, unannounced: Mutex::default() }
    }

    /// As [`Articles::save_review`], but a story may not be announced until [`Self::announce`].
    pub async fn save(&self, id: &ArticleId, review: &Review) -> Result<bool> {
        let (is_saved, settled) = Articles::new(self.db).save_and_list(id, review).await?;
        let is_full = {
            let mut unannounced = self.unannounced.lock().unwrap_or_else(PoisonError::into_inner);
            // If it was not saved, whoever settled it has announced it.
            unannounced.extend(settled.filter(|_| is_saved));
            unannounced.len() >= SHEET
        };
        if is_full {
            self.announce().await?;
        }
        Ok(is_saved)
    }

    pub async fn announce(&self) -> Result<()> {
        let records = std::mem::take(&mut *self.unannounced.lock().unwrap_or_else(PoisonError::into_inner));
        Stories::new(self.db).announce(&records).await
    }
}
