//! Moving an article's text and review to where they are kept for good.

use std::time::Duration;

use url::Url;

use super::{Article, ArticleId, Marker, UnshownText};
use crate::items::{Condition, Table, Written};
use crate::outcome::Outcome;
use crate::store::stories::{Review, ReviewStanding};
use crate::store::{Result, Store};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Showing {
    Shown,
    Expired,
    TakenDown,
    Declined(Outcome),
    Unknown,
}

impl Store {
    /// Keeps the article's text and review for good, or until its `unavailable_after`. `url` may be as
    /// listed or after redirects.
    pub async fn mark_shown(&self, url: &Url, keep: Option<Duration>) -> Result<Showing> {
        let id = self.article_id(url).await?;
        let showing = self.move_to_marker(&id, keep).await?;
        if showing == Showing::Shown {
            if let Some(record) = self.article_record(&id, keep).await? {
                self.list(&record).await?;
            }
            self.tidy().await?;
        }
        Ok(showing)
    }

    async fn move_to_marker(&self, id: &ArticleId, keep: Option<Duration>) -> Result<Showing> {
        let (text_key, marker_key) = (id.key(Table::Texts), id.key(Table::Records));
        loop {
            let (unshown, text_unchanged) = self.load::<UnshownText>(&text_key).await?;
            let (marker, unchanged) = self.load(&marker_key).await?;
            let (article, review) = match marker {
                Some(Marker::Kept { article, .. }) if article.ended(self.now()).is_some() => {
                    return Ok(Showing::Declined(Outcome::Unavailable));
                }
                Some(Marker::Kept { article, review }) => (article, review),
                Some(Marker::Leaving { .. } | Marker::TakenDown { .. }) => return Ok(Showing::TakenDown),
                Some(Marker::Declined { outcome, .. }) => return Ok(Showing::Declined(outcome)),
                Some(Marker::RedirectsTo(_) | Marker::StandIn { .. }) | None => return Ok(Showing::Unknown),
            };
            let is_settled = review.is_some_and(|review: Review| review.standing != ReviewStanding::Waiting);
            match unshown.filter(|text| self.now() < text.ends(keep)) {
                None if !article.shown => return Ok(Showing::Expired),
                Some(unshown) if !is_settled => {
                    let article = Box::new(Article { text: Some(unshown.text), shown: true, ..*article });
                    let shown = Marker::Kept { article, review: Some(unshown.review) };
                    if self.put_if(marker_key.clone(), &shown, unchanged).await?.is_none() {
                        continue;
                    }
                }
                _ => {}
            }
            // A review that was saved meanwhile is moved in the next round.
            if text_unchanged == Condition::Absent
                || self.delete_if(&text_key, text_unchanged).await? == Written::Done
            {
                return Ok(Showing::Shown);
            }
        }
    }
}
