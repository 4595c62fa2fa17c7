//! A source such as `/no/`, which is no product and so stands for that part of its shop.

use mannerly_engine::{SitemapEntry, Source};
use url::Url;

/// The section that a source means if its address is an ordinary page, which was `answered_at`.
pub(crate) fn section_of(registered: &Url, answered_at: &Url) -> Option<Url> {
    let is_folder = registered.path().ends_with('/') && registered.query().is_none();
    // /no/ may have become /nb-no/. A redirect to /no/home/ or to the front page moves nothing.
    let to = answered_at.path();
    let has_moved =
        to.ends_with('/') && !to.starts_with(registered.path()) && !registered.path().starts_with(to);
    is_folder.then(|| mannerly_engine::at_origin(answered_at, if has_moved { to } else { registered.path() }))
}

/// The addresses that a sitemap's entry gives to `source`. For a section, those are the entry's own and its
/// alternates, as far as they lie within it.
pub(crate) fn addresses(source: &Source, entry: &SitemapEntry<'_>) -> Vec<Url> {
    let alternates = source.section.iter().flat_map(|_| entry.alternates());
    std::iter::once(entry.url.clone())
        .chain(alternates)
        .filter(|url| !source.section_leaves_out(url))
        .collect()
}
