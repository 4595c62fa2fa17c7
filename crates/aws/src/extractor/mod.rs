//! [`Extractor`] as a call to the extractor function. The page travels in the call, and is never at rest.

mod payload;

use std::time::Duration;

use async_trait::async_trait;
use aws_config::SdkConfig;
use aws_config::retry::RetryConfig;
use aws_sdk_lambda::Client;
use mannerly_crawl::ExtractFailure::{self, BadPage, Broken, Unavailable};
use mannerly_crawl::{Extractor, ExtractorError, Finding, Page};
use tokio::sync::Mutex;

pub use self::payload::{ExtractorPayload, PayloadError};
use crate::invoke::{InvokeError, invoke, invoking_client};

/// A little longer than the function's time-out in template.yaml.
const LONGEST_CALL: Duration = Duration::from_secs(35);

/// The function's error types.
const BAD_PAGE: &str = "BadPage";
const BROKEN: &str = "Broken";

/// Has another Lambda function parse and record pages, one at a time.
pub struct LambdaExtractor {
    client: Client,
    function: String,
    /// With one call in flight for each fetcher, a stack fits a small account's concurrency.
    in_flight: Mutex<()>,
}

impl LambdaExtractor {
    /// `function` is the name or ARN of the extractor function.
    pub fn new(config: &SdkConfig, function: String) -> Self {
        // The turn retries, with pauses that let other sites' pages through.
        let client = invoking_client(config, LONGEST_CALL, RetryConfig::disabled());
        Self { client, function, in_flight: Mutex::new(()) }
    }
}

#[async_trait]
impl Extractor for LambdaExtractor {
    async fn record(&self, page: &Page) -> Result<Finding, ExtractorError> {
        self.try_record(page).await.or_else(ExtractFailure::into_untyped)
    }

    async fn try_record(&self, page: &Page) -> Result<Finding, ExtractFailure> {
        let _only_call = self.in_flight.lock().await;
        let page = page.clone();
        let packed = tokio::task::spawn_blocking(move || ExtractorPayload::pack(&page)).await;
        let payload = packed.map_err(|panic| BadPage(panic.into()))??;
        let answer = invoke(&self.client, &self.function, payload).await.map_err(classify)?;
        // An answer that cannot be read comes from a newer extractor, during a deploy.
        serde_json::from_slice(&answer).map_err(|error| Unavailable(error.into()))
    }
}

fn classify(InvokeError { code, error }: InvokeError) -> ExtractFailure {
    match code.as_deref() {
        Some(BAD_PAGE | "RequestTooLargeException") => BadPage(error.into()),
        Some(BROKEN | "AccessDeniedException" | "ResourceNotFoundException") => Broken(error.into()),
        _ => Unavailable(error.into()),
    }
}

/// The Lambda error type for `failure`, which tells the caller whether to try again.
#[doc(hidden)]
pub fn extractor_error_type(failure: &ExtractFailure) -> &'static str {
    match failure {
        BadPage(_) => BAD_PAGE,
        Broken(_) => BROKEN,
        _ => "Unavailable",
    }
}

impl From<PayloadError> for ExtractFailure {
    fn from(error: PayloadError) -> Self {
        match error {
            // That lasts only until a deploy is over.
            PayloadError::Newer { .. } => Unavailable(error.into()),
            // The two functions disagree, and will about every page.
            PayloadError::Description(_) => Broken(error.into()),
            PayloadError::Body(_) => BadPage(error.into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::AwsError;

    #[test]
    fn only_a_failure_that_may_pass_is_tried_again() {
        let failure = |code: Option<&str>| {
            classify(InvokeError {
                code: code.map(str::to_owned),
                error: AwsError::new("run it", "no".to_owned()),
            })
        };
        for code in [None, Some("TooManyRequestsException"), Some("Sandbox.Timedout"), Some("Unavailable")] {
            assert!(matches!(failure(code), Unavailable(_)), "{code:?}");
        }
        assert!(matches!(failure(Some("BadPage")), BadPage(_)));
        for code in ["Broken", "AccessDeniedException"] {
            assert!(matches!(failure(Some(code)), Broken(_)), "{code}");
        }
    }
}
