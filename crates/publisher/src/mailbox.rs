//! A mail address, and what its holder may speak for.

use std::fmt;
use std::str::FromStr;

use mannerly_crawl::Target;
use mannerly_rules::{Domain, Site};
use url::{Host, Url};

use crate::providers::is_shared;

/// One plain address, which is safe to put in a header.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mailbox {
    user: String,
    /// In lower-case ASCII, so that a look-alike in another script equals nothing but itself.
    host: String,
}

/// The text is not one plain mail address.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("not a mail address; write one such as editor@example.com")]
pub struct MailboxError;

impl FromStr for Mailbox {
    type Err = MailboxError;

    fn from_str(text: &str) -> Result<Self, MailboxError> {
        let (user, host) = text.trim().split_once('@').ok_or(MailboxError)?;
        // `%` and `!` are left out: some servers read them as a route to another domain.
        let in_user = |c: char| c.is_alphanumeric() || ".#$&'*+/=?^_`{}~-".contains(c);
        let in_host = |c: char| c.is_alphanumeric() || ".-".contains(c);
        if !(1..=64).contains(&user.len()) || !user.chars().all(in_user) || !host.chars().all(in_host) {
            return Err(MailboxError);
        }
        match Host::parse(host) {
            Ok(Host::Domain(host))
                if host.len() <= 253 && host.contains('.') && !host.split('.').any(str::is_empty) =>
            {
                Ok(Self { user: user.to_owned(), host })
            }
            _ => Err(MailboxError),
        }
    }
}

impl fmt::Display for Mailbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", self.user, self.host)
    }
}

impl Mailbox {
    pub(crate) fn host(&self) -> &str {
        &self.host
    }

    pub(crate) fn site(&self) -> &str {
        psl::domain_str(&self.host).unwrap_or(&self.host)
    }

    /// The same for all the spellings that usually reach one inbox.
    pub(crate) fn inbox(&self) -> String {
        let user = self.user.split('+').next().unwrap_or_default();
        format!("{}@{}", user.to_lowercase().replace('.', ""), self.host)
    }

    /// SES cannot send to a user name outside ASCII.
    pub(crate) fn is_reachable(&self) -> bool {
        self.user.is_ascii()
    }

    pub(crate) fn user_is_one_of(&self, names: &[&str]) -> bool {
        let user = self.user.split('+').next().unwrap_or_default().to_lowercase();
        names.contains(&user.replace(['-', '_', '.'], "").as_str())
    }

    /// The domain that the holder speaks for. `None` where anyone can get an address.
    pub(crate) fn domain(&self) -> Option<Domain> {
        // A `Domain` drops `www.`, and mail from that subdomain must not speak for its parent.
        let domain = self.host.parse::<Domain>().ok().filter(|domain| domain.as_str() == self.host)?;
        (!is_shared(self.site())).then_some(domain)
    }

    pub(crate) fn speaks_for(&self, target: &Target) -> bool {
        self.domain().is_some_and(|domain| owners(target).contains(&domain))
    }
}

/// The domains whose holders may ask for `target`: its own, then its parents within the same site.
pub(crate) fn owners(target: &Target) -> Vec<Domain> {
    let Some(url) = address(target).filter(|url| url.domain().is_some()) else { return Vec::new() };
    let site = Site::of(&url);
    Domain::covering(&url).into_iter().filter(|domain| domain.as_str().ends_with(site.as_str())).collect()
}

pub(crate) fn address(target: &Target) -> Option<Url> {
    match target {
        Target::OptOut(domain) => Url::parse(&format!("https://{domain}")).ok(),
        Target::Takedown(url) => Some(url.clone()),
    }
}
