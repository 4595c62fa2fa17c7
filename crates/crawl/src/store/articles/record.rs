//! Reading an article with its review, and writing the review.

use std::time::Duration;

use futures_util::{Stream, StreamExt, TryStreamExt};
use jiff::Timestamp;
use url::Url;

use super::{Article, ArticleId, KEPT_INDEX, Marker, UnshownText};
use crate::items::{Key, Table};
use crate::outcome::Outcome;
use crate::store::queries::READS_AT_ONCE;
use crate::store::stories::{Draft, Review, ReviewStanding};
use crate::store::{Result, Store};

/// All that is kept of an article.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ArticleRecord {
    pub id: ArticleId,
    pub article: Article,
    /// `None` once the text has expired.
    pub review: Option<Review>,
    /// When the text and the review go. `None` if they are kept for good, or have gone.
    pub expires_at: Option<Timestamp>,
}

impl ArticleRecord {
    pub fn standing(&self) -> Option<&ReviewStanding> {
        self.review.as_ref().map(|review| &review.standing)
    }

    /// The summary that may be served. Only a story has one.
    pub fn summary(&self) -> Option<&Draft> {
        self.review.as_ref().filter(|review| review.standing == ReviewStanding::Story)?.drafts.last()
    }
}

/// What became of an article's address.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Fate {
    /// Shown or not; its text may have expired.
    Kept(Box<ArticleRecord>),
    Declined {
        outcome: Outcome,
        at: Timestamp,
    },
    RedirectsTo(Url),
    TakenDown {
        at: Timestamp,
    },
}

impl Store {
    /// Every kept article, in the order fetched. Unshown text ends at the time set when it was
    /// fetched, or sooner if `keep`, the policy's time now, is shorter.
    pub fn articles(
        &self,
        keep: Option<Duration>,
    ) -> impl Stream<Item = Result<Article>> + Send + Unpin + '_ {
        self.article_records(keep).map_ok(|record| record.article)
    }

    /// Like [`articles`](Self::articles), each with its review.
    pub fn article_records(
        &self,
        keep: Option<Duration>,
    ) -> impl Stream<Item = Result<ArticleRecord>> + Send + Unpin + '_ {
        self.indexed(Table::Records, KEPT_INDEX, "")
            .map_ok(move |key| async move { Ok(kept(self.fate_at(&key, keep).await?)) })
            .try_buffered(READS_AT_ONCE)
            .try_filter_map(|found| std::future::ready(Ok(found)))
            .boxed()
    }

    /// What became of one address, as in `store.fate(&ArticleId::of(&url), keep)`. `None` if it was
    /// never seen. A redirect is reported, not followed.
    pub async fn fate(&self, id: &ArticleId, keep: Option<Duration>) -> Result<Option<Fate>> {
        self.fate_at(&id.key(Table::Records), keep).await
    }

    pub(in crate::store) async fn article_record(
        &self,
        id: &ArticleId,
        keep: Option<Duration>,
    ) -> Result<Option<ArticleRecord>> {
        Ok(kept(self.fate(id, keep).await?))
    }

    /// Stores how far the review of a waiting article has come. Says whether the article was still
    /// waiting: a review never brings back what has expired or been taken down, nor changes a verdict.
    pub async fn save_review(&self, id: &ArticleId, review: &Review) -> Result<bool> {
        let in_text = |old: Option<UnshownText>| {
            let old = old.filter(|old| old.review.standing == ReviewStanding::Waiting)?;
            Some(UnshownText { review: review.clone(), ..old })
        };
        let in_marker = |old| match old {
            Some(Marker::Kept { article, review: Some(old) }) if old.standing == ReviewStanding::Waiting => {
                Some(Marker::Kept { article, review: Some(review.clone()) })
            }
            _ => None,
        };
        // Both, in the order in which showing moves the text.
        let saved = self.update(&id.key(Table::Texts), in_text).await?
            | self.update(&id.key(Table::Records), in_marker).await?;
        if review.standing != ReviewStanding::Waiting
            && let Some(record) = self.article_record(id, None).await?
        {
            self.list(&record).await?;
        }
        Ok(saved)
    }

    async fn fate_at(&self, key: &Key, keep: Option<Duration>) -> Result<Option<Fate>> {
        // The text first: whoever moves it into the marker deletes it only afterwards.
        let unshown: Option<UnshownText> = self.get(&Key { table: Table::Texts, ..key.clone() }).await?;
        let Some(marker) = self.get(key).await? else { return Ok(None) };
        Ok(Some(match marker {
            Marker::StandIn { .. } => return Ok(None),
            Marker::Kept { mut article, mut review } => {
                if let Some(at) = article.ended(self.now()) {
                    return Ok(Some(Fate::Declined { outcome: Outcome::Unavailable, at }));
                }
                let mut expires_at = article.unavailable_after.filter(|_| article.shown);
                if let Some(unshown) = unshown.filter(|text| !article.shown && self.now() < text.ends(keep)) {
                    expires_at = Some(unshown.ends(keep));
                    (article.text, review) = (Some(unshown.text), Some(unshown.review));
                }
                let id = ArticleId::of(&article.url);
                Fate::Kept(Box::new(ArticleRecord { id, article: *article, review, expires_at }))
            }
            Marker::Declined { outcome, at } => Fate::Declined { outcome, at },
            Marker::RedirectsTo(url) => Fate::RedirectsTo(url),
            Marker::Leaving { at, .. } | Marker::TakenDown { at, .. } => Fate::TakenDown { at },
        }))
    }
}

fn kept(fate: Option<Fate>) -> Option<ArticleRecord> {
    if let Some(Fate::Kept(record)) = fate { Some(*record) } else { None }
}
