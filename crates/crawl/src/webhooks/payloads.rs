//! What messages say of prices, stories and requests. The API gives it, so that an app reads one shape.

use async_trait::async_trait;
use jiff::Timestamp;
use mannerly_engine::ClaimId;
use mannerly_prices::ChangeKind;
use mannerly_store::Result;
use serde_json::Value;

/// One entry of a numbered list.
#[derive(Debug)]
pub struct Entry {
    /// Its place in the list.
    pub number: u64,
    /// When it happened.
    pub at: Timestamp,
    /// As the API has it now, and so with nothing that has been taken down or has expired since.
    pub data: Value,
}

/// Entries in a row, oldest first.
#[derive(Debug)]
pub struct Page {
    /// Those that are still to be told of.
    pub entries: Vec<Entry>,
    /// The last number that was read. It may be that of an entry which is left out.
    pub reached: u64,
}

/// Reads the store in the API's shapes. A list is read from the entry after number `after`.
#[async_trait]
pub trait Payloads: Send + Sync {
    /// Up to `limit` changes that have one of `kinds`.
    async fn price_changes(&self, after: u64, limit: usize, kinds: Vec<ChangeKind>) -> Result<Page>;

    /// Up to `limit` changes, each with its story.
    async fn story_changes(&self, after: u64, limit: usize) -> Result<Page>;

    /// Up to `limit` removals.
    async fn removals(&self, after: u64, limit: usize) -> Result<Page>;

    /// An edition with its first `limit` events. `None` if it has expired.
    async fn edition(&self, number: u64, limit: usize) -> Result<Option<Value>>;

    /// A publisher's request, without its sender or their words. `None` if it has expired.
    async fn request(&self, id: &ClaimId) -> Result<Option<Value>>;
}
