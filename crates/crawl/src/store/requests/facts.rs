//! What the log keeps of a request beyond its address and answer: all that the audit judges it by.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::policies::PolicyId;
use crate::store::Fingerprint;
use crate::store::runs::RunId;
use crate::task::{Purpose, Task};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Facts {
    /// The policy that the worker was running.
    pub(crate) policy: PolicyId,
    pub(crate) run: RunId,
    #[serde(rename = "errand")]
    pub(crate) kind: RequestKind,
    /// Tells one source from another, and no more.
    pub(crate) source: Option<String>,
    /// The redirects that led here.
    pub(crate) hops: u8,
    /// How far the worker's clock may be from another's.
    pub(crate) skew: Duration,
    /// When the headers, or the failure, arrived.
    pub(crate) answered_at: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) retry_after: Option<Duration>,
    pub(crate) expires: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RequestKind {
    Robots,
    Tdm,
    /// Also a registered address that may yet turn out to be a product page.
    Listing,
    Article,
    Product,
    /// Made by the browser, for a product page or for something in it.
    Rendering,
}

impl RequestKind {
    pub(crate) fn of(task: &Task) -> Self {
        match task.purpose {
            Purpose::Robots { .. } => Self::Robots,
            Purpose::Tdm { .. } => Self::Tdm,
            Purpose::Article(_) => Self::Article,
            Purpose::Product(_) => Self::Product,
            Purpose::Rendering(_) => Self::Rendering,
            _ => Self::Listing,
        }
    }

    pub(crate) fn is_for_rules(self) -> bool {
        matches!(self, Self::Robots | Self::Tdm)
    }

    pub(crate) fn is_page(self) -> bool {
        matches!(self, Self::Article | Self::Product)
    }
}

impl Facts {
    pub(crate) fn source_of(task: &Task) -> Option<String> {
        task.source().map(|id| Fingerprint::of(id.as_str()).short())
    }
}

impl Fingerprint {
    /// Half as long, for telling apart the few things of one site.
    pub(in crate::store) fn short(self) -> String {
        format!("{:016x}", self.0 as u64)
    }
}
