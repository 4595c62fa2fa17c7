//! Taking articles from the queue: each gets its event, and a copy its verdict, before any model is asked.

use std::future::ready;
use std::time::Duration;

use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use mannerly_crawl::{ArticleRecord, ReviewStanding, StoreError};
use mannerly_news::{Articles, Events, Grouped, Grouper, Stories};
use tokio::time::Instant;

use super::Pass;
use crate::Summarizer;
use crate::likeness::COPY_TEST;

/// Batches double from this, so that a pass which halts at once has read little.
const FIRST_BATCH: usize = 4;
const LARGEST_BATCH: usize = 32;

/// An article that has waited longer for its turn with the models is read again.
const FRESH: Duration = Duration::from_secs(2);

pub(super) struct Arrival {
    grouped: Grouped,
    grouped_at: Instant,
}

impl Pass<'_> {
    pub(super) fn grouper(&self) -> Grouper<'_> {
        let Summarizer { store, policy, recent, .. } = self.summarizer;
        Grouper { events: Events::new(store), recent, copies: COPY_TEST, keep: policy.keep.unshown }
    }

    /// The waiting articles, until the pass halts.
    pub(super) fn arrivals(&self) -> BoxStream<'_, Result<Arrival, StoreError>> {
        let Summarizer { store, policy, .. } = self.summarizer;
        let waiting = Stories::new(store).waiting(self.run, Some(policy.keep.unshown));
        let waiting = waiting.take_while(|_| ready(self.may_go_on())).fuse().boxed();
        let batches = stream::try_unfold((waiting, FIRST_BATCH), move |(mut waiting, size)| async move {
            let mut records = Vec::new();
            while records.len() < size
                && let Some(record) = waiting.try_next().await?
            {
                records.push(record);
            }
            if records.is_empty() {
                return Ok::<_, StoreError>(None);
            }
            let batch = stream::iter(self.group(records).await?.into_iter().map(Ok));
            Ok(Some((batch, (waiting, LARGEST_BATCH.min(2 * size)))))
        });
        batches.try_flatten().take_while(|next| ready(next.is_err() || self.may_go_on())).boxed()
    }

    async fn group(&self, mut records: Vec<ArticleRecord>) -> Result<Vec<Arrival>, StoreError> {
        // First, or a third article could be hidden behind one that is about to be replaced.
        let mut replaced = Vec::new();
        for record in &records {
            if let Some(old) = record.review.as_ref().and_then(|review| review.replaces.as_ref())
                && *old != record.id
            {
                Articles::new(&self.summarizer.store).replace(old, record).await?;
                replaced.push(old.clone());
            }
        }
        records.retain(|record| !replaced.contains(&record.id));
        let (grouped, grouped_at) = (self.grouper().group(records).await?, Instant::now());
        Ok(grouped.into_iter().map(|grouped| Arrival { grouped, grouped_at }).collect())
    }

    /// The article, if it still needs a summary. If it duplicates another, that is stored as its verdict.
    pub(super) async fn unless_a_copy(&self, arrival: Arrival) -> Result<Option<ArticleRecord>, StoreError> {
        let Arrival { mut grouped, grouped_at } = arrival;
        if grouped_at.elapsed() > FRESH && !self.read_again(&mut grouped.record).await? {
            return Ok(None);
        }
        let Some(original) = self.grouper().original_of(&grouped).await? else {
            return Ok(Some(grouped.record));
        };
        let mut review = grouped.record.review.unwrap_or_default();
        review.standing = ReviewStanding::DuplicateOf(original.id.clone());
        review.reason = Some(format!("the same story as {}", original.article.url));
        self.verdicts.save(&grouped.record.id, &review).await?;
        self.tally().count(&review.standing);
        Ok(None)
    }

    /// Says whether it still waits with the text that it was grouped by.
    async fn read_again(&self, record: &mut ArticleRecord) -> Result<bool, StoreError> {
        let Summarizer { store, policy, .. } = self.summarizer;
        let now = Articles::new(store).record(&record.id, Some(policy.keep.unshown)).await?;
        let now = now.filter(|now| now.article.text == record.article.text).and_then(|now| now.review);
        let Some(mut review) = now.filter(|now| now.standing == ReviewStanding::Waiting) else {
            return Ok(false);
        };
        review.event = review.event.or(record.review.take().and_then(|before| before.event));
        record.review = Some(review);
        Ok(true)
    }
}
