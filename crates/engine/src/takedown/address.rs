//! Which addresses a person would call the same page.
//!
//! `address_key` decides what is fetched, and must never merge two pages. A publisher who sends a link
//! expects more: the mobile host, a final slash and `?mod=rss` make no difference to them.

use std::collections::BTreeSet;
use std::fmt;

use mannerly_rules::{Site, address_key};
use url::Url;

const MIRROR_HOSTS: [&str; 5] = ["www.", "m.", "mobile.", "mobil.", "amp."];
const MIRROR_ENDINGS: [&str; 5] = ["/amp", ".amp", "/index.html", "/index.htm", "/index.php"];

/// These mostly say how a reader came, or how the page is to look. On some sites they name the page.
const PRESENTATION_NAMES: &str = "amp campaign edition feed from medium mobile mod origin output outputtype \
    partner print ref referer referrer rss share source src via";
const PRESENTATION_VALUES: &str = "amp app atom email facebook feed home homepage mobile newsletter print rss \
    rss2 share social true twitter";

/// Parameters that name a page, as do all whose names end in `id`.
const IDENTIFYING_NAMES: &str = "article item name p post product sku slug story title";

/// An address without what does not tell pages apart. Blocks are stored under it, so changing how it is made
/// lets blocked pages back in.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct LooseAddress {
    host: String,
    /// With no slash at either end.
    path: String,
    /// Each as `name=value`.
    parameters: BTreeSet<String>,
}

impl LooseAddress {
    pub(super) fn of(url: &Url) -> Self {
        let key = address_key(url);
        let (page, query) = key.split_once('?').unwrap_or((&key, ""));
        let (mut host, path) = page.split_at(page.find('/').unwrap_or(page.len()));
        let site = Site::of(url);
        while let Some(rest) = MIRROR_HOSTS.iter().find_map(|mirror| host.strip_prefix(mirror))
            && rest.contains(site.as_str())
        {
            host = rest;
        }
        let path = path.trim_end_matches('/');
        let path = MIRROR_ENDINGS.iter().find_map(|ending| path.strip_suffix(ending)).unwrap_or(path);
        let path = path.strip_prefix("/amp/").unwrap_or(path).trim_start_matches('/');
        let matters = |parameter: &&str| !parameter.is_empty() && !is_presentation(parameter, path);
        let parameters = query.split('&').filter(matters).map(str::to_owned).collect();
        Self { host: host.to_owned(), path: path.to_owned(), parameters }
    }

    pub(super) fn is_home(&self) -> bool {
        self.path.is_empty() && self.parameters.is_empty()
    }

    /// Judged by its form alone. `/news` may be a section that all its pages give as their own address.
    pub(super) fn names_one_page(&self) -> bool {
        is_single_page_path(&self.path) || self.parameters.iter().any(|parameter| is_identifying(parameter))
    }

    /// Whether the two differ only by parameters that one lacks, and that are not known to name a page.
    pub(super) fn may_be(&self, other: &Self) -> bool {
        let unshared: Vec<&String> = self.parameters.symmetric_difference(&other.parameters).collect();
        let names: BTreeSet<&str> = unshared.iter().map(|parameter| split(parameter).0).collect();
        let is_number = |parameter: &&String| split(parameter).1.parse::<u64>().is_ok();
        (&self.host, &self.path) == (&other.host, &other.path)
            && (!self.path.is_empty() || !self.parameters.is_disjoint(&other.parameters))
            && names.len() == unshared.len()
            && !unshared.iter().any(|parameter| is_identifying(parameter))
            // `/news` does not mean its page `?nr=5`, whatever the parameter is called.
            && !(other.parameters.is_empty() && !is_single_page_path(&self.path) && unshared.iter().any(is_number))
    }
}

impl fmt::Display for LooseAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.host, self.path)?;
        self.parameters.iter().try_for_each(|parameter| write!(f, "?{parameter}"))
    }
}

/// Whether a person would call the two addresses one page.
#[doc(hidden)]
pub fn is_another_spelling(one: &Url, other: &Url) -> bool {
    let (one, other) = (LooseAddress::of(one), LooseAddress::of(other));
    one == other || one.may_be(&other)
}

fn split(parameter: &str) -> (&str, &str) {
    parameter.split_once('=').unwrap_or((parameter, ""))
}

fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

fn is_presentation(parameter: &str, path: &str) -> bool {
    let (name, value) = split(parameter);
    let is_channel = value.split(['-', '_', '.']).any(|word| lists(PRESENTATION_VALUES, word));
    lists("m=0 m=1 amp=1 rss=1 print=1", parameter)
        || lists(PRESENTATION_NAMES, name) && (value.is_empty() || is_channel || is_single_page_path(path))
}

fn is_identifying(parameter: &str) -> bool {
    let name = split(parameter).0;
    lists(IDENTIFYING_NAMES, name) || name.to_ascii_lowercase().ends_with("id")
}

/// It holds a year or an id, or ends in a headline's words. A script's pages are told apart by its query.
fn is_single_page_path(path: &str) -> bool {
    let last = path.rsplit('/').next().unwrap_or_default();
    let is_script = [".php", ".asp", ".aspx", ".jsp", ".cfm"].iter().any(|ending| last.ends_with(ending));
    let has_number = path.split(|letter: char| !letter.is_ascii_digit()).any(|digits| digits.len() >= 4);
    !is_script && (has_number || last.split(['-', '_']).count() >= 3)
}
