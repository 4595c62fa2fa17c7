//! How an article's summary was written and checked.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::articles::id::ArticleId;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Review {
    pub standing: ReviewStanding,
    /// Oldest first. A story's summary is the last.
    pub drafts: Vec<Draft>,
    /// What the models were paid for this article.
    pub tokens: u64,
    /// Why it is held, or why the last try was put off.
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ReviewStanding {
    #[default]
    Waiting,
    /// The one standing whose summary is served.
    Story,
    OffTopic,
    DuplicateOf(ArticleId),
    Held,
}

impl ReviewStanding {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Story => "story",
            Self::OffTopic => "off_topic",
            Self::DuplicateOf(_) => "duplicate",
            Self::Held => "held",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Draft {
    pub headline: String,
    pub summary: String,
    /// The model that wrote it. `None` for an extract.
    pub writer: Option<String>,
    /// The model that checked it, once one has.
    pub checker: Option<String>,
    pub evidence: Vec<Evidence>,
    /// Why it failed.
    pub faults: Vec<String>,
    pub written_at: Timestamp,
}

impl Draft {
    pub fn new(headline: String, summary: String, writer: Option<String>, written_at: Timestamp) -> Self {
        Self { headline, summary, writer, checker: None, evidence: vec![], faults: vec![], written_at }
    }

    /// Whether it is made of the article's own sentences.
    pub fn is_extract(&self) -> bool {
        self.writer.is_none()
    }
}

/// The headline or one sentence of a summary, with the passages of the article that support it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub claim: String,
    pub passages: Vec<String>,
}
