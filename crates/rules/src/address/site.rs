//! Sites, which delays between requests apply to.

use std::fmt;

use serde::{Deserialize, Serialize};
use url::Url;

use super::host::{host_of, ip_literal};

/// A registrable domain, such as `bbc.co.uk` or `alice.github.io`. A host that has none is its own site.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Site(String);

impl Site {
    /// The site of the address's host, whatever its scheme and port.
    pub fn of(url: &Url) -> Self {
        Self::of_host(host_of(url))
    }

    pub(crate) fn of_host(host: &str) -> Self {
        let registrable = if ip_literal(host).is_some() { None } else { psl::domain_str(host) };
        Self(registrable.unwrap_or(host).to_owned())
    }

    /// In lower-case ASCII, with no trailing dot.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
