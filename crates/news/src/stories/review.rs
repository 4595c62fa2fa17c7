//! How an article's summary was written and checked.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::articles::id::ArticleId;

/// The summarizer's work on one article. It quotes the text, so it expires with it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Review {
    /// The verdict so far.
    pub standing: ReviewStanding,
    /// Oldest first. A story's summary is the last.
    pub drafts: Vec<Draft>,
    /// How many tokens the models used on this article.
    pub tokens: u64,
    /// Why it is held, or why the last try was put off.
    pub reason: Option<String>,
}

/// The summarizer's verdict on an article.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ReviewStanding {
    /// There is no verdict yet.
    #[default]
    Waiting,
    /// The one standing whose summary is served.
    Story,
    /// It is outside the topics that the policy asks for.
    OffTopic,
    /// It repeats this earlier article, so it gets no summary of its own.
    DuplicateOf(ArticleId),
    /// No summary could be accepted. The review gives the reason.
    Held,
}

impl ReviewStanding {
    /// A word for output and filters, such as `off_topic`.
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

/// One attempt at a summary, with what checking it found.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Draft {
    /// The summary's own, which need not be the article's.
    pub headline: String,
    /// The text that is served if the draft passes.
    pub summary: String,
    /// The model that wrote it. `None` for an extract.
    pub writer: Option<String>,
    /// The model that checked it, once one has.
    pub checker: Option<String>,
    /// What in the article supports the headline and each sentence.
    pub evidence: Vec<Evidence>,
    /// Why it failed.
    pub faults: Vec<String>,
    /// When it was made, before any check.
    pub written_at: Timestamp,
}

impl Draft {
    /// A draft that has not been checked.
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
    /// The headline or the sentence, as the draft has it.
    pub claim: String,
    /// Quoted from the article's text.
    pub passages: Vec<String>,
}
