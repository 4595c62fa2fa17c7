//! How far the search for a publication's listing has come.

use serde::{Deserialize, Serialize};
use url::Url;

/// A step in the search for a source's listing. It only moves forward, so the search ends.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[doc(hidden)]
pub enum Stage {
    First,
    /// The home page, since the feed at `tried` gave nothing.
    Home {
        tried: Url,
        miss: FeedMiss,
    },
    /// The feed at `position` among those that the page at `home` names.
    Named {
        home: Url,
        position: usize,
        miss: Option<FeedMiss>,
    },
    /// The home page again, for the next feed that it names or else for its own links.
    BackHome {
        next: Option<usize>,
        miss: FeedMiss,
    },
}

/// How the feeds tried so far gave nothing. The greatest counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[doc(hidden)]
pub enum FeedMiss {
    /// There is none, or none that we may read.
    Missing,
    Empty,
    /// It may be an outage, so it is no ground for rejecting the source.
    Broken,
}

impl Stage {
    pub(crate) fn miss(&self) -> Option<FeedMiss> {
        match self {
            Self::First => None,
            Self::Home { miss, .. } | Self::BackHome { miss, .. } => Some(*miss),
            Self::Named { miss, .. } => *miss,
        }
    }
}
