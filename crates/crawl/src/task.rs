//! One address to deal with, and why.

use mannerly_extract::Published;
use mannerly_rules::{Site, address_key};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::store::sources::SourceId;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Task {
    pub(crate) url: Url,
    pub(crate) purpose: Purpose,
    /// The date that the listing gave.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) published: Option<Published>,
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
pub(crate) enum Purpose {
    /// The rules for the origin whose robots.txt is at `of`. `depth` counts the robots.txt
    /// redirects that are waiting for these rules.
    Robots {
        of: Url,
        depth: u8,
    },
    /// The reservations for the origin whose tdmrep.json is at `of`.
    Tdm {
        of: Url,
    },
    /// A publication's feed or home page.
    News(SourceId, Stage),
    Article(SourceId),
    /// A shop's front door. It is not requested: it stands for the sitemaps that robots.txt names.
    Shop(SourceId),
    /// A registered address that may be a sitemap or a product page.
    Direct(SourceId),
    Sitemap(SourceId),
    /// Choosing a shop's pages for this run, once its sitemaps are read. No request.
    Plan(SourceId),
    Product(SourceId),
    /// A request that the browser makes for a product page. It is never on a frontier.
    Rendering(SourceId),
}

/// How far the search for a publication's listing has come. It only moves forward, so it ends.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stage {
    First,
    /// The home page, since the feed at `tried` gave nothing.
    Home {
        tried: Url,
        miss: Miss,
    },
    /// The feed at `position` among those that the page at `home` names.
    Named {
        home: Url,
        position: usize,
        miss: Option<Miss>,
    },
    /// The home page again, for the next feed that it names or else for its own links.
    BackHome {
        next: Option<usize>,
        miss: Miss,
    },
}

/// How the feeds tried so far gave nothing. The greatest counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Miss {
    /// There is none, or none that we may read.
    Missing,
    Empty,
    /// It may be an outage, so it is no ground for rejecting the source.
    Broken,
}

impl Stage {
    pub(crate) fn miss(&self) -> Option<Miss> {
        match self {
            Self::First => None,
            Self::Home { miss, .. } | Self::BackHome { miss, .. } => Some(*miss),
            Self::Named { miss, .. } => *miss,
        }
    }
}

/// The redirects that led to a task's address.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Trail {
    listed: Url,
    hops: u8,
    /// The first address that only redirected for the time being.
    temporary_from: Option<Url>,
}

impl Task {
    pub(crate) fn new(url: Url, purpose: Purpose) -> Self {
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
    pub(crate) fn listed(&self) -> &Url {
        self.trail.as_ref().map_or(&self.url, |trail| &trail.listed)
    }

    /// The address to ask for in future: as far as permanent redirects lead.
    pub(crate) fn lasting(&self) -> &Url {
        self.trail.as_ref().and_then(|trail| trail.temporary_from.as_ref()).unwrap_or(&self.url)
    }

    pub(crate) fn hops(&self) -> u8 {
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
        use Purpose::*;
        match &self.purpose {
            Robots { .. } | Tdm { .. } => None,
            News(id, _)
            | Article(id)
            | Shop(id)
            | Direct(id)
            | Sitemap(id)
            | Plan(id)
            | Product(id)
            | Rendering(id) => Some(id),
        }
    }

    pub(crate) fn is_robots(&self) -> bool {
        matches!(self.purpose, Purpose::Robots { .. })
    }

    /// It fetches robots.txt or tdmrep.json, which other tasks wait for.
    pub(crate) fn is_for_rules(&self) -> bool {
        matches!(self.purpose, Purpose::Robots { .. } | Purpose::Tdm { .. })
    }

    pub(crate) fn is_page(&self) -> bool {
        matches!(self.purpose, Purpose::Article(_) | Purpose::Product(_))
    }
}

/// An address in a listing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Link(pub(crate) Url, pub(crate) Option<Published>);

/// `path` at the origin of `url`.
pub(crate) fn at_origin(url: &Url, path: &str) -> Url {
    let mut url = url.clone();
    url.set_path(path);
    url.set_query(None);
    url.set_fragment(None);
    url
}
