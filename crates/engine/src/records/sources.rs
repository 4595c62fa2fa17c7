//! The addresses that the operator registered, and what has been learnt about each.

pub(crate) mod released;
pub(crate) mod settings;
mod storage;

use std::collections::BTreeSet;
use std::fmt::Display;
use std::time::Duration;

use jiff::Timestamp;
use mannerly_rules::{Scope, Site};
use mannerly_store::{Fingerprint, Key, Record};
use serde::{Deserialize, Serialize};
use url::Url;

use self::settings::SourceSettings;
pub use self::storage::{Registration, Sources};
use super::runs::RunId;
use crate::keys;
use crate::outcome::Outcome;

/// How long a source that was paused or removed may go on being crawled. All sources share a
/// partition, so 20,000 sites at once cannot ask much more often.
pub(crate) const SOURCE_AGE: Duration = Duration::from_secs(10);

/// Names a source for good. It starts with the site's name, so that a site's sources are stored together.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SourceId(String);

impl SourceId {
    fn of(url: &Url) -> Self {
        Self(format!("{} {}", Site::of(url), Fingerprint::of(url.as_str())))
    }

    /// Undoes [`Self::as_str`]. `None` for text that could be no source's.
    #[doc(hidden)]
    pub fn parse(text: &str) -> Option<Self> {
        let (site, fingerprint) = text.split_once(' ').filter(|_| text.len() < 400)?;
        let is_word = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_graphic());
        (is_word(site) && is_word(fingerprint)).then(|| Self(text.to_owned()))
    }

    fn key(&self) -> Key {
        keys::sources().key(&self.0)
    }

    /// The site's name, a space, and a fingerprint of the address.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Whether a source is crawled, and whether it has worked yet.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SourceState {
    /// Not yet read with success.
    New,
    /// It has been read with success, though it may be failing now.
    Active,
    /// Its first reading listed nothing that the job can use. Not crawled until it is resumed.
    Rejected,
    /// The operator has stopped it until it is resumed.
    Paused,
}

impl Display for SourceState {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::New => "new",
            Self::Active => "active",
            Self::Rejected => "rejected",
            Self::Paused => "paused",
        })
    }
}

/// An address that the operator registered, and what crawling has learnt of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// What a job puts in its purposes, to tie each task to this source.
    pub id: SourceId,
    #[doc(hidden)]
    pub site: Site,
    /// The registered address, normalised. It does not follow redirects.
    pub url: Url,
    /// The address as the operator wrote it.
    pub registered_as: String,
    /// The patterns that decide which of its listed pages are fetched.
    pub scope: Scope,
    /// The currency of its offers that name none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub currency: Option<String>,
    /// The percentage of VAT that is added to its prices, unless they say that they include it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub vat: Option<String>,
    /// Read through [`Self::weight`] and [`Self::max_age`].
    #[serde(default, skip_serializing_if = "SourceSettings::is_default")]
    #[doc(hidden)]
    pub settings: SourceSettings,
    /// Read through [`Self::credit`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub credit: Option<String>,
    /// Read through [`Self::text_selector`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub text_selector: Option<String>,
    /// Read through [`Self::leave_out_selector`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub leave_out_selector: Option<String>,
    /// When it was first registered.
    pub added_at: Timestamp,
    /// Never `Paused`: a pause is kept apart, so that resuming gives the old state back.
    #[doc(hidden)]
    pub standing: SourceState,
    #[doc(hidden)]
    pub paused: bool,
    /// Why it was rejected, or what went wrong when it was last read.
    pub reason: Option<String>,
    /// The cause of `reason`. Format 1 kept only the words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub trouble: Option<SourceTrouble>,
    /// The name that its listing gives.
    pub name: Option<String>,
    /// The feed that is read in place of `url`: one that a home page named, or one that moved for good.
    pub feed: Option<Url>,
    /// The page to read when the feed fails, where that is not `/`.
    #[doc(hidden)]
    pub home: Option<Url>,
    /// The last run that put it on its site's frontier.
    #[doc(hidden)]
    pub seeded_in: Option<RunId>,
    /// The last run in which the job chose which of its pages to visit.
    #[doc(hidden)]
    pub planned_in: Option<RunId>,
    /// The last run that met a sitemap index which it could not read to its end.
    #[doc(hidden)]
    pub cut_short_in: Option<RunId>,
    /// What its sitemaps listed in the run `planned_in`, site by site.
    #[serde(default)]
    #[doc(hidden)]
    pub workloads: Vec<Workload>,
    /// Set once its address has turned out to stand for a part of a site: the path, on the host that answered.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub section: Option<Url>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Workload {
    pub site: Site,
    /// Those that may be visited and are not resting.
    pub pages: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct SourceTrouble {
    /// The source's own address, or one that it led to.
    pub url: Url,
    pub cause: Outcome,
    /// Pages were listed all the same, by a home page or by other sitemaps.
    pub is_partial: bool,
}

impl Record for Source {}

impl Source {
    /// One that has not been read, and of which the operator has said nothing. This does not store it.
    #[doc(hidden)]
    pub fn new(url: &Url, as_typed: &str, now: Timestamp) -> Self {
        Self {
            id: SourceId::of(url),
            site: Site::of(url),
            url: url.clone(),
            registered_as: as_typed.to_owned(),
            scope: Scope::default(),
            currency: None,
            vat: None,
            settings: SourceSettings::default(),
            credit: None,
            text_selector: None,
            leave_out_selector: None,
            added_at: now,
            standing: SourceState::New,
            paused: false,
            reason: None,
            trouble: None,
            name: None,
            feed: None,
            home: None,
            seeded_in: None,
            planned_in: None,
            cut_short_in: None,
            workloads: Vec::new(),
            section: None,
        }
    }

    /// A pause hides the state that it had before.
    pub fn state(&self) -> SourceState {
        if self.paused { SourceState::Paused } else { self.standing }
    }

    #[doc(hidden)]
    pub fn is_crawled(&self) -> bool {
        match self.state() {
            SourceState::New | SourceState::Active => true,
            // Format 1 also rejected a source whose feed answered 404, so its rejections are tried once more.
            SourceState::Rejected => self.trouble.is_none(),
            SourceState::Paused => false,
        }
    }

    /// Whether a site with these sources is paused, and so is not visited for another site's either.
    #[doc(hidden)]
    pub fn pause_their_site(sources: &[Self]) -> bool {
        sources.iter().any(|source| source.paused) && !sources.iter().any(Self::is_crawled)
    }

    #[doc(hidden)]
    pub fn mark_active(&mut self) {
        (self.standing, self.reason, self.trouble) = (SourceState::Active, None, None);
    }

    /// Ends a pause, and treats a rejected source as new.
    #[doc(hidden)]
    pub fn resume(&mut self) {
        self.paused = false;
        if self.standing == SourceState::Rejected {
            (self.standing, self.reason, self.trouble) = (SourceState::New, None, None);
        }
    }

    /// Says what went wrong at `url`. An outage neither rejects a source nor drops it.
    #[doc(hidden)]
    pub fn note_trouble(&mut self, url: &Url, cause: Outcome, words: impl Display) {
        let elsewhere = if *url == self.url { String::new() } else { format!(" ({url})") };
        self.reason = Some(format!("{words}{elsewhere}"));
        self.trouble = Some(SourceTrouble { url: url.clone(), cause, is_partial: false });
        if self.standing == SourceState::Rejected {
            self.standing = SourceState::New;
        }
    }

    /// Says whether it lists pages in spite of its trouble.
    #[doc(hidden)]
    pub fn set_trouble_partial(&mut self, is_partial: bool) {
        self.trouble.iter_mut().for_each(|trouble| trouble.is_partial = is_partial);
    }

    /// `reason`, unless that is its publisher's opt-out or takedown, which is no fault.
    #[doc(hidden)]
    pub fn fault(&self) -> Option<&str> {
        let is_granted =
            |reason: &str| [Outcome::OptedOut, Outcome::TakenDown].iter().any(|it| it.to_string() == reason);
        self.reason.as_deref().filter(|reason| !is_granted(reason))
    }

    /// When it was last read, it listed nothing because of a fault. An empty feed may only be a quiet one.
    #[doc(hidden)]
    pub fn is_down(&self) -> bool {
        let lists_nothing = match &self.trouble {
            Some(trouble) => !trouble.is_partial && trouble.cause != Outcome::NoDatedArticles,
            None => self.workloads.is_empty() && self.standing != SourceState::Rejected,
        };
        self.fault().is_some() && lists_nothing
    }

    #[doc(hidden)]
    pub fn reject(&mut self, cause: Outcome) {
        self.note_trouble(&self.url.clone(), cause, cause);
        self.standing = SourceState::Rejected;
    }

    /// Whether the source stands for a part of its site, and `url` lies outside that part.
    #[doc(hidden)]
    pub fn section_leaves_out(&self, url: &Url) -> bool {
        fn host(url: &Url) -> Option<&str> {
            url.host_str().map(|host| host.strip_prefix("www.").unwrap_or(host))
        }
        self.section.as_ref().is_some_and(|section| {
            !url.path().starts_with(section.path()) || ![host(section), host(&self.url)].contains(&host(url))
        })
    }

    /// Its own site, and those on which it has listed pages.
    #[doc(hidden)]
    pub fn sites(&self) -> BTreeSet<&Site> {
        self.workloads.iter().map(|workload| &workload.site).chain([&self.site]).collect()
    }

    pub(crate) fn awaits(&self, run: RunId) -> bool {
        self.is_crawled() && self.seeded_in != Some(run)
    }
}
