//! Choosing stories by topic and language.

use serde::{Deserialize, Serialize};

use crate::articles::record::ArticleRecord;

/// The default admits every story.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct StoryFilter {
    topic: Option<String>,
    language: Option<String>,
}

/// The text names no language.
#[derive(Debug, thiserror::Error)]
#[error("language must be a code of two letters, such as en or no")]
pub struct InvalidLanguage;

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
    /// `topic` is one of the policy's, in any case. `language` is an ISO 639-1 code, or a device's locale such
    /// as `nb-NO`. What is blank filters nothing.
    pub fn new(topic: Option<&str>, language: Option<&str>) -> Result<Self, InvalidLanguage> {
        let given = |text: Option<&str>| text.map(|it| it.trim().to_lowercase()).filter(|it| !it.is_empty());
        let code = |locale: String| match locale.split(['-', '_']).next().unwrap_or_default() {
            "nb" | "nn" => Ok("no".to_owned()),
            code if code.len() == 2 && code.bytes().all(|byte| byte.is_ascii_lowercase()) => {
                Ok(code.to_owned())
            }
            _ => Err(InvalidLanguage),
        };
        Ok(Self { topic: given(topic), language: given(language).map(code).transpose()? })
    }

    /// Whether the article has the topic and the language.
    pub fn takes(&self, record: &ArticleRecord) -> bool {
        self.admits(&Labels::of(record))
    }

    pub(crate) fn is_none(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn admits(&self, labels: &Labels) -> bool {
        let is_among = |wanted: &Option<String>, all: &[String]| {
            wanted.as_ref().is_none_or(|wanted| all.iter().any(|it| it.to_lowercase() == *wanted))
        };
        is_among(&self.topic, &labels.topics) && is_among(&self.language, labels.language.as_slice())
    }
}
