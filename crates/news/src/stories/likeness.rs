//! Finding recent articles that may be copies of one another, by marks that copies tend to share.
//! This is for callers of the public `Store`. The summarizer finds copies together with events.

use std::time::Duration;

use futures_util::future::try_join_all;
use jiff::Timestamp;
use mannerly_store::{Condition, DAY, Key, Record, Result};
use serde::{Deserialize, Serialize};

use super::Stories;
use crate::articles::Articles;
use crate::articles::id::ArticleId;
use crate::articles::record::ArticleRecord;
use crate::keys;

const DAYS_REMEMBERED: u32 = 7;

/// A mark from a site's boilerplate is shared by many articles, and only the latest are worth reading.
const MAX_ARTICLES_PER_MARK: usize = 8;

#[derive(Serialize, Deserialize)]
pub(crate) struct MarkedArticles {
    latest_first: Vec<ArticleId>,
    expires: Timestamp,
}

impl Record for MarkedArticles {
    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

impl Stories<'_> {
    /// The first of the kept articles that were lately noted with any of `marks` and that `is_original`.
    /// If there is none, `id` is noted with them. Only a hash of each mark is stored.
    pub async fn original_or_note(
        self,
        id: &ArticleId,
        marks: &[String],
        keep: Option<Duration>,
        is_original: impl Fn(&ArticleRecord) -> bool,
    ) -> Result<Option<ArticleRecord>> {
        let read = |key: Key| async move { Result::Ok((self.db.load::<MarkedArticles>(&key).await?, key)) };
        let loaded = try_join_all(marks.iter().map(|mark| read(keys::likeness(mark).only()))).await?;
        let mut asked = vec![id];
        for other in loaded.iter().flat_map(|((marked, _), _)| marked).flat_map(|all| &all.latest_first) {
            if !asked.contains(&other) {
                asked.push(other);
                if let Some(original) = Articles::new(self.db).record(other, keep).await?.filter(&is_original)
                {
                    return Ok(Some(original));
                }
            }
        }
        let add = |old: Option<MarkedArticles>| {
            let mut latest_first = old.map(|old| old.latest_first).unwrap_or_default();
            if latest_first.contains(id) {
                return None;
            }
            latest_first.insert(0, id.clone());
            latest_first.truncate(MAX_ARTICLES_PER_MARK);
            Some(MarkedArticles { latest_first, expires: self.db.now() + DAYS_REMEMBERED * DAY })
        };
        let note = |((old, unchanged), key): ((Option<MarkedArticles>, Condition), Key)| async move {
            if let Some(new) = add(old)
                && self.db.put_if(key.clone(), &new, unchanged).await?.is_none()
            {
                self.db.update(&key, add).await?;
            }
            Result::Ok(())
        };
        try_join_all(loaded.into_iter().map(note)).await.map(|_| None)
    }
}
