//! One address to deal with, and why.

use mannerly_extract::Published;
use mannerly_rules::{Site, address_key};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::job::{JobPurpose, TaskKind};
use crate::records::sources::SourceId;

/// One address on a frontier, with why it is wanted and how often it has been tried.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Task<P> {
    /// The address to request next. It changes as redirects are followed.
    pub url: Url,
    pub(crate) purpose: Purpose<P>,
    /// The date that the listing gave.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub published: Option<Published>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) trail: Option<Trail>,
    /// Tries that ended in 429, 5xx, a time-out or a network error.
    pub(crate) failures: u32,
    /// Requests that a crash or a deadline cut off.
    pub(crate) interruptions: u32,
    /// It was challenged under the bot's own name.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_challenged: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Purpose<P> {
    /// The rules for the origin whose robots.txt is at `of`. `depth` counts the robots.txt
    /// redirects that are waiting for these rules.
    Robots { of: Url, depth: u8 },
    /// The reservations for the origin whose tdmrep.json is at `of`.
    Tdm { of: Url },
    /// A request that the browser makes for a page. It is never on a frontier.
    Rendering(SourceId),
    /// The job's own data, stored as the job writes it.
    #[serde(untagged)]
    Job(P),
}

/// The redirects that led to a task's address.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Trail {
    listed: Url,
    hops: u8,
    /// The first address that only redirected for the time being.
    temporary_from: Option<Url>,
}

impl<P: JobPurpose> Task<P> {
    /// A task of the job's own.
    pub fn new(url: Url, purpose: P) -> Self {
        Self::with_purpose(url, Purpose::Job(purpose))
    }

    pub(crate) fn with_purpose(url: Url, purpose: Purpose<P>) -> Self {
        Self {
            url,
            purpose,
            published: None,
            trail: None,
            failures: 0,
            interruptions: 0,
            is_challenged: false,
        }
    }

    pub(crate) fn site(&self) -> Site {
        Site::of(&self.url)
    }

    /// The address before any redirect.
    pub fn listed(&self) -> &Url {
        self.trail.as_ref().map_or(&self.url, |trail| &trail.listed)
    }

    /// The address to ask for in future: as far as permanent redirects lead.
    pub fn lasting(&self) -> &Url {
        self.trail.as_ref().and_then(|trail| trail.temporary_from.as_ref()).unwrap_or(&self.url)
    }

    /// How many redirects led from the listed address to this one.
    pub fn hops(&self) -> u8 {
        self.trail.as_ref().map_or(0, |trail| trail.hops)
    }

    pub(crate) fn redirected(&self, to: Url, permanently: bool) -> Self {
        let earlier = self.trail.as_ref().and_then(|trail| trail.temporary_from.clone());
        let temporary_from = earlier.or_else(|| (!permanently).then(|| self.url.clone()));
        let trail = Trail { listed: self.listed().clone(), hops: self.hops() + 1, temporary_from };
        // Tries are counted for each address, however it is spelled.
        let is_same = address_key(&to) == address_key(&self.url);
        let (failures, interruptions) = if is_same { (self.failures, self.interruptions) } else { (0, 0) };
        Self { url: to, trail: Some(trail), failures, interruptions, ..self.clone() }
    }

    pub(crate) fn source(&self) -> Option<&SourceId> {
        match &self.purpose {
            Purpose::Robots { .. } | Purpose::Tdm { .. } => None,
            Purpose::Rendering(id) => Some(id),
            Purpose::Job(purpose) => Some(purpose.source()),
        }
    }

    /// `None` for the engine's own tasks.
    pub fn kind(&self) -> Option<TaskKind> {
        if let Purpose::Job(purpose) = &self.purpose { Some(purpose.kind()) } else { None }
    }

    pub(crate) fn is_robots(&self) -> bool {
        matches!(self.purpose, Purpose::Robots { .. })
    }

    /// It fetches robots.txt or tdmrep.json, which other tasks wait for.
    pub(crate) fn is_for_rules(&self) -> bool {
        matches!(self.purpose, Purpose::Robots { .. } | Purpose::Tdm { .. })
    }

    /// Or a registered page, which may have turned into a listing.
    pub(crate) fn is_listing(&self) -> bool {
        matches!(self.kind(), Some(TaskKind::Feed | TaskKind::Sitemap | TaskKind::SitemapOrPage))
    }

    pub(crate) fn is_page(&self) -> bool {
        matches!(self.kind(), Some(TaskKind::Page | TaskKind::RevisitedPage | TaskKind::RefetchedPage))
    }
}

/// An address in a listing, with the date that the listing gave it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Link(pub Url, pub Option<Published>);

/// `path` at the origin of `url`.
#[doc(hidden)]
pub fn at_origin(url: &Url, path: &str) -> Url {
    let mut url = url.clone();
    url.set_path(path);
    url.set_query(None);
    url.set_fragment(None);
    url
}
