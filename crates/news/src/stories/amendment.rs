//! The record of who changed an article's standing or summary, and of what the app had until then.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::review::ReviewStanding;

/// One change to a review, by an editor or after a publisher's correction.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Amendment {
    /// When it was made.
    pub at: Timestamp,
    /// The editor's name. `None` if it followed from what the publisher did.
    pub by: Option<String>,
    /// What was done.
    pub action: Action,
    /// The article's standing until then.
    pub was: ReviewStanding,
    /// What the app was given until then. `None` if the article was not a story.
    pub served: Option<Wording>,
}

/// What an [`Amendment`] did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Action {
    /// The last draft was accepted as it is.
    Approved,
    /// A person wrote the summary.
    Edited,
    /// It was sent back to the summarizer.
    Retried,
    /// It was kept from the app.
    Hidden,
    /// It got back the standing that it had before it was hidden.
    Unhidden,
    /// Its event was joined with another.
    Merged,
    /// It was taken out of its event.
    Split,
    /// Its publisher put another article in its place.
    Replaced,
    /// It was fetched again, and its text had changed.
    Corrected,
}

impl Action {
    /// A word for output, such as `approved`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Approved => "approved",
            Self::Edited => "edited",
            Self::Retried => "retried",
            Self::Hidden => "hidden",
            Self::Unhidden => "unhidden",
            Self::Merged => "merged",
            Self::Split => "split",
            Self::Replaced => "replaced",
            Self::Corrected => "corrected",
        }
    }
}

/// A story as its readers saw it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Wording {
    /// The story's, which need not be the article's.
    pub headline: String,
    /// The text beneath it.
    pub summary: String,
}
