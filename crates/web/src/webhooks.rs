//! What webhooks say, in the shapes of the API.

use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::try_join_all;
use mannerly_crawl::webhooks::{Entry, Page, Payloads};
use mannerly_crawl::{ChangeKind, ClaimId, Store, StoreError, Target};
use mannerly_engine::Claims;
use mannerly_news::{Editions, Removals, StoryChanges, StoryFilter};
use mannerly_prices::{Catalog, ChangeFilter};
use mannerly_rules::Policy;
use serde_json::{Value, json};

use crate::api::Edition;
use crate::api::prices::changes::PriceChange;
use crate::api::removals::Removal;
use crate::api::story_changes::StoryChange;

/// Reads the store as the API's routes do.
pub struct ApiPayloads {
    store: Store,
    keep: Option<Duration>,
}

impl ApiPayloads {
    /// Text that `policy` no longer keeps is left out, whether or not it has been swept.
    pub fn new(store: Store, policy: &Policy) -> Self {
        Self { store, keep: Some(policy.keep.unshown) }
    }
}

#[async_trait]
impl Payloads for ApiPayloads {
    async fn price_changes(
        &self,
        after: u64,
        limit: usize,
        kinds: Vec<ChangeKind>,
    ) -> Result<Page, StoreError> {
        let mut filter = ChangeFilter::default();
        filter.kinds = kinds;
        let found = Catalog::new(&self.store).changes_after(after, limit, &filter).await?;
        let (changes, reached) = found.map_or((Vec::new(), after), |found| (found.changes, found.cursor));
        let entries = changes.into_iter().map(|(number, change)| Entry {
            number,
            at: change.at,
            data: json!(PriceChange::of(number, change)),
        });
        Ok(Page { entries: entries.collect(), reached })
    }

    async fn story_changes(&self, after: u64, limit: usize) -> Result<Page, StoreError> {
        let found = StoryChanges::new(&self.store).after(after, limit).await?;
        let (reached, any) = (found.last().map_or(after, |last| last.number), &StoryFilter::default());
        let entries = found.into_iter().map(|change| async move {
            let (number, at) = (change.number, change.at);
            let change = StoryChange::of(change, any, &self.store, self.keep).await?;
            Ok::<_, StoreError>(change.map(|change| Entry { number, at, data: json!(change) }))
        });
        Ok(Page { entries: try_join_all(entries).await?.into_iter().flatten().collect(), reached })
    }

    async fn removals(&self, after: u64, limit: usize) -> Result<Page, StoreError> {
        let found = Removals::new(&self.store).after(after, limit).await?;
        let reached = found.last().map_or(after, |last| last.number);
        let entries = found.into_iter().map(|removal| async move {
            let (number, at) = (removal.number, removal.at);
            let removal = Removal::unless_undone(removal, &self.store, self.keep).await?;
            Ok::<_, StoreError>(removal.map(|removal| Entry { number, at, data: json!(removal) }))
        });
        Ok(Page { entries: try_join_all(entries).await?.into_iter().flatten().collect(), reached })
    }

    async fn edition(&self, number: u64, limit: usize) -> Result<Option<Value>, StoreError> {
        let editions = Editions::new(&self.store);
        let Some(edition) = editions.get(Some(number)).await? else { return Ok(None) };
        let (edition, page) = editions.first_page(edition, limit, &StoryFilter::default(), self.keep).await?;
        Ok(Some(json!(Edition::of(&edition, page))))
    }

    /// Those fields of `/v1/reviews/{id}` that hold nothing of the sender's but what is asked for.
    async fn request(&self, id: &ClaimId) -> Result<Option<Value>, StoreError> {
        let Some(claim) = Claims::new(&self.store).get(id).await? else { return Ok(None) };
        let asks = claim.asks.iter().map(|ask| match &ask.target {
            Target::OptOut(domain) if ask.is_purge => json!({ "kind": "purge", "target": domain }),
            Target::OptOut(domain) => json!({ "kind": "opt_out", "target": domain }),
            Target::Takedown(url) => json!({ "kind": "takedown", "target": url }),
        });
        Ok(Some(json!({
            "id": claim.id,
            "received_at": format!("{:.0}", claim.received_at),
            "settled_at": claim.settled_at.map(|at| format!("{at:.0}")),
            "channel": claim.channel,
            "authenticated": claim.authenticated,
            "asks": asks.collect::<Vec<_>>(),
        })))
    }
}
