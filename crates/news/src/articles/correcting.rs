//! Storing what an article's page says now in place of what it said.

use std::time::Duration;

use mannerly_engine::{Blocks, Identity, Outcome};
use mannerly_store::Result;
use url::Url;

use super::id::ArticleId;
use super::kinship::say_the_same;
use super::{Article, Articles, Marker, UnshownText};

impl Articles<'_> {
    /// Says whether `fresh` needs a new summary. The article keeps its date, its place in the lists and the time
    /// at which its text goes. `claims` are as for [`Self::keep`].
    pub(crate) async fn correct(self, fresh: Article, claims: &[Url], keep: Duration) -> Result<Outcome> {
        let id = ArticleId::of(&fresh.url);
        let record = self.record(&id, Some(keep)).await?.filter(|record| record.review.is_some());
        let Some(old) = record.map(|record| record.article) else { return Ok(Outcome::AlreadySeen) };
        let is_changed = !say_the_same(&old, &fresh) || old.max_snippet != fresh.max_snippet;
        let end = old.unavailable_after.into_iter().chain(fresh.unavailable_after).min();
        if !is_changed && end == old.unavailable_after && old.image_url == fresh.image_url {
            return Ok(Outcome::Unchanged);
        }
        if is_changed {
            // As when it was first kept: indexed before the blocks are read.
            let claims = [self.indexed_claims(&old.url).await?, claims.to_vec()].concat();
            let identity = Identity::new(&old.url, &claims, fresh.title.as_deref(), fresh.text.as_deref());
            self.index_by_host(&identity).await?;
            if Blocks::new(self.db).covers(&identity).await? {
                if self.record(&id, None).await?.is_none() {
                    self.unindex_by_host(&old.url).await?;
                }
                return Ok(Outcome::TakenDown);
            }
            // Before the text, so that no crash leaves the old summary with it.
            self.revise(&id, |revised| revised.changed_at = Some(fresh.fetched_at)).await?;
        }
        let fresh = Article { unavailable_after: end, ..fresh };
        self.note_ending(&fresh).await?;
        let in_text = |unshown: Option<UnshownText>| {
            let unshown = unshown?;
            let expires = end.map_or(unshown.expires, |end| end.min(unshown.expires));
            Some(UnshownText { text: fresh.text.clone()?, expires, ..unshown })
        };
        let in_marker = |marker| {
            let Some(Marker::Kept { article, review }) = marker else { return None };
            let Article { url, published, publication, shown, fetched_at, .. } = *article;
            let text = fresh.text.clone().filter(|_| shown);
            let article = Article { url, published, publication, shown, fetched_at, text, ..fresh.clone() };
            Some(Marker::Kept { article: Box::new(article), review })
        };
        // In the order in which showing moves the text.
        self.db.update(&id.text_key(), in_text).await?;
        if !self.db.update(&id.marker_key(), in_marker).await? {
            // It was purged meanwhile.
            self.unindex_by_host(&old.url).await?;
        }
        self.db.tidy().await?;
        Ok(if is_changed { Outcome::Corrected } else { Outcome::Unchanged })
    }
}
