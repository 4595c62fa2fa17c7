//! From a fetched page to its stored record. The page itself is never stored.

use async_trait::async_trait;
use bytes::Bytes;
use jiff::Timestamp;
use mannerly_store::StoreError;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::outcome::{Finding, Outcome};
use crate::records::runs::RunId;
use crate::signals::Terms;

/// A fetched page, with all that is needed to record it. Serialising it leaves the body out,
/// so that whoever carries the page can pack the body as suits the way.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Page {
    #[doc(hidden)]
    pub visit: Visit,
    #[doc(hidden)]
    pub agent: String,
    /// Whether a tdm-reservation meta tag counts as noai.
    pub(crate) heeds_tdm: bool,
    #[serde(default)]
    #[doc(hidden)]
    pub terms: Terms,
    pub(crate) content_type: Option<String>,
    /// What the job wants made of it, in the job's own terms.
    #[doc(hidden)]
    pub wanted: Value,
    /// Decompressed, and cut at `fetch.max_bytes`.
    #[serde(skip)]
    pub body: Bytes,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Visit {
    pub url: Url,
    pub run: RunId,
    pub at: Timestamp,
}

impl Page {
    /// The address that answered, after redirects.
    pub fn url(&self) -> &Url {
        &self.visit.url
    }
}

/// The page may or may not have been recorded. Recording it again is harmless.
#[derive(Debug, thiserror::Error)]
#[error("the extractor is not answering: {0}")]
pub struct ExtractorError(pub String);

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Why a page was not recorded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExtractFailure {
    /// Trying again may work, so the page waits.
    #[error(transparent)]
    Unavailable(Cause),
    /// This page can never be recorded, and others can.
    #[error(transparent)]
    BadPage(Cause),
    /// No page can be recorded until the operator mends something, such as a permission or a full disk.
    #[error(transparent)]
    Broken(Cause),
}

impl From<StoreError> for ExtractFailure {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Damaged { .. } => Self::BadPage(error.into()),
            StoreError::Failed(_) | StoreError::Corrupt(_) => Self::Broken(error.into()),
            // A newer format lasts only until a deploy is over.
            _ => Self::Unavailable(error.into()),
        }
    }
}

impl ExtractFailure {
    /// As [`Extractor::record`] reports it.
    pub fn into_untyped(self) -> Result<Finding, ExtractorError> {
        match self {
            Self::BadPage(cause) => Ok(Finding::new(Outcome::Unreadable, cause)),
            failure => Err(ExtractorError(failure.to_string())),
        }
    }
}

/// Turns fetched pages into stored records, in this process or another.
#[async_trait]
pub trait Extractor: Send + Sync {
    /// Returns once the page's record is stored, or it is known to have none.
    async fn record(&self, page: &Page) -> Result<Finding, ExtractorError>;

    /// Like [`record`](Self::record), and says whether another try could go better. The engine calls this one.
    async fn try_record(&self, page: &Page) -> Result<Finding, ExtractFailure> {
        self.record(page).await.map_err(|error| ExtractFailure::Unavailable(error.into()))
    }
}
