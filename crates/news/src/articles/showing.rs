//! Moving an article's text and review to where they are kept for good.

use std::time::Duration;

use mannerly_engine::Outcome;
use mannerly_store::{Condition, Result, Written};
use url::Url;

use super::id::ArticleId;
use super::{Article, Articles, Marker, UnshownText};
use crate::stories::Stories;
use crate::stories::review::{Review, ReviewStanding};

/// What came of marking an article as shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Showing {
    /// Its text is now kept for good, or was already.
    Shown,
    /// Its text had been deleted before it was shown.
    Expired,
    /// A takedown or a purge has removed it.
    TakenDown,
    /// The address was seen, and nothing is kept for this reason.
    Declined(Outcome),
    /// No article is known at the address.
    Unknown,
}

impl Articles<'_> {
    /// Keeps the article's text and review for good, or until its `unavailable_after`. `url` may be as
    /// listed or after redirects.
    pub async fn mark_shown(self, url: &Url, keep: Option<Duration>) -> Result<Showing> {
        let id = self.id_of(url).await?;
        let showing = self.move_to_marker(&id, keep).await?;
        if showing == Showing::Shown {
            if let Some(record) = self.record(&id, keep).await? {
                Stories::new(self.db).list(&record).await?;
            }
            self.db.tidy().await?;
        }
        Ok(showing)
    }

    async fn move_to_marker(self, id: &ArticleId, keep: Option<Duration>) -> Result<Showing> {
        let (text_key, marker_key) = (id.text_key(), id.marker_key());
        let mut has_copied = false;
        loop {
            let (unshown, text_unchanged) = self.db.load::<UnshownText>(&text_key).await?;
            let (marker, unchanged) = self.db.load(&marker_key).await?;
            let (article, review) = match marker {
                Some(Marker::Kept { article, .. }) if article.ended(self.db.now()).is_some() => {
                    return Ok(Showing::Declined(Outcome::Unavailable));
                }
                Some(Marker::Kept { article, review }) => (article, review),
                Some(Marker::Withdrawing { .. } | Marker::TakenDown { .. }) => return Ok(Showing::TakenDown),
                Some(Marker::Declined { outcome, .. }) => return Ok(Showing::Declined(outcome)),
                Some(Marker::RedirectsTo(_) | Marker::StandIn { .. }) | None => return Ok(Showing::Unknown),
            };
            let is_settled = review.is_some_and(|review: Review| review.standing != ReviewStanding::Waiting);
            match unshown.filter(|text| self.db.now() < text.ends(keep)) {
                None if !article.shown => return Ok(Showing::Expired),
                Some(unshown) if !is_settled || has_copied => {
                    let article = Box::new(Article { text: Some(unshown.text), shown: true, ..*article });
                    let shown = Marker::Kept { article, review: Some(unshown.review) };
                    if self.db.put_if(marker_key.clone(), &shown, unchanged).await?.is_none() {
                        continue;
                    }
                    has_copied = true;
                }
                _ => {}
            }
            // A review that was saved meanwhile is moved in the next round.
            if text_unchanged == Condition::Absent
                || self.db.delete_if(&text_key, text_unchanged).await? == Written::Done
            {
                return Ok(Showing::Shown);
            }
        }
    }
}
