//! Choosing stories by topic and language.

use serde::{Deserialize, Serialize};

use crate::articles::record::ArticleRecord;

/// The default admits every story.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StoryFilter {
    /// One of the policy's topics, in any case.
    pub topic: Option<String>,
    /// An ISO 639-1 code, in any case.
    pub language: Option<String>,
}

/// What a filter needs of an article. Lists carry it, so that an article which is left out is not read.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Labels {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    topics: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    language: Option<String>,
}

impl Labels {
    pub(crate) fn of(record: &ArticleRecord) -> Self {
        let topics = record.review.as_ref().map(|review| review.topics.clone()).unwrap_or_default();
        Self { topics, language: record.article.details.language.clone() }
    }
}

impl StoryFilter {
    /// Whether the article has the topic and the language.
    pub fn takes(&self, record: &ArticleRecord) -> bool {
        self.admits(&Labels::of(record))
    }

    pub(crate) fn is_none(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn admits(&self, labels: &Labels) -> bool {
        let is_among = |wanted: &Option<String>, all: &[String]| {
            wanted
                .as_ref()
                .is_none_or(|wanted| all.iter().any(|it| it.to_lowercase() == wanted.trim().to_lowercase()))
        };
        is_among(&self.topic, &labels.topics) && is_among(&self.language, labels.language.as_slice())
    }
}
