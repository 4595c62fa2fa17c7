//! The facts of an article that no later step decides on.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What is kept, served and exported just as the page gave it. Its fields stand beside the article's own
/// in JSON, and each must be optional, since older records lack it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct ArticleDetails {}
