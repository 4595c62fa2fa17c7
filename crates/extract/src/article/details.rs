//! The facts of an article that no later step decides on.

use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

/// What is kept, served and exported just as the page gave it. Its fields stand beside the article's own
/// in JSON, and each must be optional, since older records lack it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct ArticleDetails {
    /// Who wrote it, without "By": at most 10 names of at most 100 characters. Empty if the page does not say.
    #[serde(default)]
    pub authors: Vec<String>,
    /// The language of the text itself, as ISO 639-1. Bokmål and Nynorsk are both `no`.
    pub language: Option<String>,
    /// The address that the page gives as its own: absolute, HTTP or HTTPS, and at most 2,000 bytes.
    #[schema(value_type = Option<String>, format = "uri")]
    pub canonical_url: Option<Url>,
}
