//! [`Extractor`] as a call to the extractor function. The page travels in the call, and is never at rest.

mod payload;

use std::time::Duration;

use async_trait::async_trait;
use aws_config::SdkConfig;
use aws_config::retry::RetryConfig;
use aws_sdk_lambda::Client;
use mannerly_crawl::{Extractor, ExtractorError, Finding, Page};
use tokio::sync::Mutex;

pub use self::payload::{ExtractorPayload, PayloadError};
use crate::invoke::{invoke, invoking_client};

/// A little longer than the function's time-out in template.yaml.
const LONGEST_CALL: Duration = Duration::from_secs(35);

pub struct LambdaExtractor {
    client: Client,
    function: String,
    /// With one call in flight for each fetcher, a stack fits a small account's concurrency.
    in_flight: Mutex<()>,
}

impl LambdaExtractor {
    pub fn new(config: &SdkConfig, function: String) -> Self {
        // The turn retries, with pauses that let other sites' pages through.
        let client = invoking_client(config, LONGEST_CALL, RetryConfig::disabled());
        Self { client, function, in_flight: Mutex::new(()) }
    }
}

#[async_trait]
impl Extractor for LambdaExtractor {
    async fn record(&self, page: &Page) -> Result<Finding, ExtractorError> {
        let _only_call = self.in_flight.lock().await;
        let page = page.clone();
        let packed = tokio::task::spawn_blocking(move || ExtractorPayload::pack(&page)).await;
        let payload = packed.map_err(|_| failed("packing the page panicked"))?.map_err(failed)?;
        let answer = invoke(&self.client, &self.function, payload).await.map_err(failed)?;
        serde_json::from_slice(&answer).map_err(failed)
    }
}

fn failed(cause: impl ToString) -> ExtractorError {
    ExtractorError(cause.to_string())
}
