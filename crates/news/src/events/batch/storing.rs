//! Storing what a batch has decided. The signatures come last: until then, a second try decides it all again.

use std::collections::HashSet;

use futures_util::future::try_join_all;
use mannerly_store::Result;

use super::{Batch, Merge};
use crate::articles::Articles;
use crate::articles::record::ArticleRecord;
use crate::events::EventId;

impl Batch<'_> {
    pub(super) async fn store(&mut self) -> Result<()> {
        let events = self.grouper.events;
        let joined: HashSet<_> =
            self.joined.iter().map(|(id, event)| (id, self.after_merges(event))).collect();
        let mut enrolling =
            Vec::from_iter(joined.iter().filter_map(|(id, event)| Some((self.records.get(*id)?, event))));
        // So that a simulation can be repeated.
        enrolling.sort_by_cached_key(|(record, _)| record.id.to_string());
        let writes: Vec<_> = enrolling
            .iter()
            .map(|(record, event)| events.enrol(&record.id, record.expires_at, event))
            .collect();
        try_join_all(writes).await?;

        for Merge { from, moved, .. } in &self.merges {
            let (to, mut articles) = (self.after_merges(from), events.listed(from, usize::MAX).await?);
            let merged = self.merged_into(&to);
            articles.retain(|id| !moved.contains(id));
            for id in articles.iter().chain(moved) {
                // One that the batch is meeting for the first time gets its event with its review.
                if !(self.arriving.contains(id)
                    && self.records.get(id).and_then(ArticleRecord::event).is_none()
                    && joined.contains(&(id, to.clone())))
                {
                    events.transfer_if_kept(id, &merged, &to).await?;
                }
            }
        }
        for (id, event) in &self.left_behind {
            events.transfer_if_kept(id, &[], &self.after_merges(event)).await?;
        }
        let moved = Vec::from_iter(self.changed.iter().copied().filter(|place| !self.new.contains(place)));
        events.remember(self.window, &self.new, &moved).await?;
        self.forget_withdrawn().await
    }

    /// A takedown that came while the batch was being decided found no signature to delete.
    async fn forget_withdrawn(&self) -> Result<()> {
        let events = self.grouper.events;
        let mut checks = Vec::new();
        for place in &self.new {
            let Some(record) = self.records.get(&self.id_at(*place)) else { continue };
            checks.push(async move {
                match Articles::new(events.db).withdrawal(&record.article.url).await? {
                    Some(_) => events.forget(&record.article.url, record.article.fetched_at, None).await,
                    None => Ok(()),
                }
            });
        }
        try_join_all(checks).await.map(drop)
    }

    fn merged_into(&self, event: &EventId) -> Vec<EventId> {
        let all = self.merges.iter().map(|merge| merge.from.clone());
        all.filter(|from| self.after_merges(from) == *event).collect()
    }
}
