//! Domains, which opt-outs apply to.

use std::fmt;
use std::net::Ipv6Addr;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use url::Url;

use super::Site;
use super::host::{host_of, ip_literal, is_host_name, is_public_suffix, name_and_parents, without_www};
use super::typed::{scheme_of, unwrap_pasted};

/// The name in an opt-out, which covers its subdomains too.
///
/// A stored one is read back unchecked, so that a newer public suffix list cannot make it unreadable.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Domain(String);

/// Why typed text names no domain. Each message gives the remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DomainError {
    /// Not a host name, or several of them.
    #[error("not a domain; give one domain such as example.com, or the address of a page on it")]
    Malformed,
    /// A suffix such as `co.uk`, which would cover unrelated sites.
    #[error("{0} is a public suffix, shared by unrelated sites; give a whole domain such as example.{0}")]
    PublicSuffix(String),
    /// A single word, such as `example`.
    #[error("{0} is not a whole domain; give its ending too, as in {0}.com")]
    NoEnding(String),
}

impl Domain {
    /// Every domain whose opt-out would cover this address, the most specific first.
    pub fn covering(url: &Url) -> Vec<Self> {
        let host = host_of(url);
        if ip_literal(host).is_some() {
            return vec![Self(host.to_owned())];
        }
        name_and_parents(host)
            .filter_map(|name| Self::of_name(name).ok().filter(|domain| domain.0 == name))
            .collect()
    }

    /// In lower-case ASCII, without `www.`.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The registrable domain that this is, or lies under.
    pub fn site(&self) -> Site {
        Site::of_host(&self.0)
    }

    fn of_name(name: &str) -> Result<Self, DomainError> {
        if !is_host_name(name) {
            Err(DomainError::Malformed)
        } else if !is_public_suffix(name) {
            Ok(Self(without_www(name).to_owned()))
        } else if psl::suffix(name.as_bytes()).is_some_and(|suffix| suffix.is_known()) {
            Err(DomainError::PublicSuffix(name.to_owned()))
        } else {
            Err(DomainError::NoEnding(name.to_owned()))
        }
    }
}

impl FromStr for Domain {
    type Err = DomainError;

    /// Takes a domain, a wildcard, a web address or a mail address, in any case or script.
    fn from_str(typed: &str) -> Result<Self, DomainError> {
        let typed = unwrap_pasted(typed);
        if let Ok(ip) = typed.parse::<Ipv6Addr>() {
            return Ok(Self(url::Host::<&str>::Ipv6(ip).to_string()));
        }
        // Reading only the first of two names would leave the second crawled without any warning.
        if is_several(typed) {
            return Err(DomainError::Malformed);
        }
        let mut rest = typed;
        while let Some(scheme) = scheme_of(rest) {
            rest = &rest[scheme.len() + 1..];
        }
        let url = Url::parse(&format!("https://{rest}")).map_err(|_| DomainError::Malformed)?;
        let host = host_of(&url);
        match ip_literal(host) {
            // The URL standard reads "42" and "1.5" as IP addresses too.
            Some(ip) if ip.is_ipv4() && !rest.contains(host) => Err(DomainError::Malformed),
            Some(_) => Ok(Self(host.to_owned())),
            None => Self::of_name(host.trim_start_matches("*.").trim_start_matches('.')),
        }
    }
}

fn is_several(typed: &str) -> bool {
    let before_path = typed.split('/').next().unwrap_or_default();
    typed.contains(char::is_whitespace) || typed.contains(",http") || before_path.contains([',', ';'])
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
