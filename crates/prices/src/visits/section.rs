//! A source such as `/no/`, which is no product and so stands for that part of its shop.

use mannerly_engine::{SitemapEntry, Source};
use url::Url;

/// The section that a source means if its address is an ordinary page, which was `answered_at`.
pub(crate) fn section_of(registered: &Url, answered_at: &Url) -> Option<Url> {
    let is_folder = registered.path().ends_with('/') && registered.query().is_none();
    is_folder.then(|| mannerly_engine::at_origin(answered_at, registered.path()))
}

/// The addresses that a sitemap's entry gives to `source`. For a section, those are the entry's own and its
/// alternates, as far as they lie within it.
pub(crate) fn addresses(source: &Source, entry: &SitemapEntry<'_>) -> Vec<Url> {
    let Some(section) = &source.section else { return vec![entry.url.clone()] };
    let is_within = |url: &Url| {
        [section, &source.url].iter().any(|own| host(own) == host(url))
            && url.path().starts_with(section.path())
    };
    std::iter::once(entry.url.clone()).chain(entry.alternates()).filter(is_within).collect()
}

fn host(url: &Url) -> Option<&str> {
    url.host_str().map(|host| host.strip_prefix("www.").unwrap_or(host))
}
