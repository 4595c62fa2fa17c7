//! How an article's summary was written and checked.

use jiff::Timestamp;
use mannerly_engine::SourceId;
use serde::{Deserialize, Serialize};

use super::amendment::{Action, Amendment};
use crate::articles::id::ArticleId;
use crate::events::EventId;

/// The summarizer's and the editor's work on one article. It quotes the text, so it expires with it.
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
    /// The policy's topics that it is about.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub topics: Vec<String>,
    /// Whether a model has read its opening, and let it through to the writer.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub passed_triage: bool,
    /// What it shares with the other accounts of its event.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event: Option<EventId>,
    /// The source that listed it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<SourceId>,
    /// The article that its feed's entry led to before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces: Option<ArticleId>,
    /// The title that its feed now gives it, until an editor has dealt with that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub new_title: Option<String>,
    /// The runs in which a model failed on this article alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed_runs: Option<u32>,
    /// What has been done to it since, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<Amendment>,
}

impl Review {
    /// The summary that may be served. Only a story has one.
    pub(crate) fn served(&self) -> Option<&Draft> {
        self.drafts.last().filter(|_| self.standing == ReviewStanding::Story)
    }

    /// Whether the app had it before some change in its history.
    pub fn was_served(&self) -> bool {
        self.history.iter().any(|past| past.served.is_some())
    }

    /// Changes with each draft and each entry of the history, so that an editor can tell that it has.
    pub fn revision(&self) -> String {
        format!("{}.{}", self.history.len(), self.drafts.len())
    }

    /// Why the app does not get it, as a clause. `None` for a story.
    pub fn why_not_a_story(&self) -> Option<String> {
        let (state, reason) = match &self.standing {
            ReviewStanding::Story => return None,
            ReviewStanding::Hidden => {
                let hiding = self.history.iter().rfind(|past| past.action == Action::Hidden);
                match hiding.and_then(|it| it.by.as_deref()) {
                    Some(editor) => return Some(format!("{editor} hid it")),
                    None => ("it is hidden", &self.reason),
                }
            }
            ReviewStanding::Waiting => ("it waits for its summary", &self.reason),
            ReviewStanding::OffTopic => ("it is off the topic", &self.reason),
            ReviewStanding::DuplicateOf(_) => ("it is a copy", &self.reason),
            ReviewStanding::Held => ("its summary is held back", &self.reason),
            ReviewStanding::ReplacedBy(_) => ("it was replaced", &self.reason),
        };
        Some(reason.as_ref().map_or(state.to_owned(), |reason| format!("{state}: {reason}")))
    }

    /// Why a story is before the editor, as a clause.
    pub fn why_to_look_again(&self) -> Option<String> {
        let title = self.new_title.as_ref()?;
        let reason = self.reason.as_ref().filter(|_| self.standing == ReviewStanding::Story);
        Some(format!(
            "its feed now calls it \"{title}\"{}",
            reason.map(|it| format!("; {it}")).unwrap_or_default()
        ))
    }

    /// Forgets what the models made of it, so that it waits for a summary again.
    #[doc(hidden)]
    pub fn restart(&mut self) {
        (self.standing, self.reason, self.failed_runs) = (ReviewStanding::Waiting, None, None);
        self.drafts.clear();
        self.topics.clear();
        self.passed_triage = false;
    }

    /// Whether `stored` still waits, and for a summary of the text that this copy was made from.
    pub(crate) fn may_be_saved_over(&self, stored: &Self) -> bool {
        let corrections =
            |review: &Self| review.history.iter().filter(|past| past.action == Action::Corrected).count();
        stored.standing == ReviewStanding::Waiting && corrections(stored) == corrections(self)
    }

    /// The summarizer's copy, with what others have changed in `stored` since it was read.
    pub(crate) fn saved_over(&self, stored: Self) -> Self {
        Self {
            event: stored.event.or_else(|| self.event.clone()),
            replaces: stored.replaces,
            new_title: stored.new_title,
            history: stored.history,
            ..self.clone()
        }
    }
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
    /// An editor keeps it from the app.
    Hidden,
    /// Its publisher has put this article in its place.
    ReplacedBy(ArticleId),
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
            Self::Hidden => "hidden",
            Self::ReplacedBy(_) => "replaced",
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
    /// The model that wrote it. `None` for an extract, and for an editor's.
    pub writer: Option<String>,
    /// The model that checked it, once one has.
    pub checker: Option<String>,
    /// What in the article supports the headline and each sentence.
    pub evidence: Vec<Evidence>,
    /// Why it failed.
    pub faults: Vec<String>,
    /// What the checks in code were not sure of. `evidence` has the checker's answers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub doubts: Vec<String>,
    /// When it was made, before any check.
    pub written_at: Timestamp,
    /// The person who wrote it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub edited_by: Option<String>,
    /// The person who stood in for the checker.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approved_by: Option<String>,
    /// Whether that person changed only the headline of an extract.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keeps_extract: bool,
}

impl Draft {
    /// A draft that has not been checked.
    pub fn new(headline: String, summary: String, writer: Option<String>, written_at: Timestamp) -> Self {
        let (checker, evidence, faults, doubts, edited_by, approved_by, keeps_extract) = Default::default();
        Self {
            headline,
            summary,
            writer,
            checker,
            evidence,
            faults,
            doubts,
            written_at,
            edited_by,
            approved_by,
            keeps_extract,
        }
    }

    /// Whether its summary is made of the article's own sentences.
    pub fn is_extract(&self) -> bool {
        self.writer.is_none() && (self.edited_by.is_none() || self.keeps_extract)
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
