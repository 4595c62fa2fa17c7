//! What the pages about prices have in common.

use axum::response::Response;
use maud::{Markup, html};

use crate::console::layout::Section;
use crate::console::parts::{heading, tabs};
use crate::console::view::View;

pub(super) const PRODUCTS: &str = "/console/products";
pub(super) const CHANGES: &str = "/console/changes";
pub(super) const MATCHES: &str = "/console/matches";
pub(super) const WATCHES: &str = "/console/watches";
pub(super) const IMPORT: &str = "/console/products/import";

const PAGES: [(&str, &str); 5] = [
    ("Products", PRODUCTS),
    ("Changes", CHANGES),
    ("Matches", MATCHES),
    ("Watched", WATCHES),
    ("Import", IMPORT),
];

/// The page at `path`, with links to the others.
pub(super) fn page(view: &View, path: &str, title: &str, lead: &str, content: Markup) -> Response {
    let others = tabs("Prices", PAGES.map(|(name, own)| (name, own.to_owned(), own == path)));
    view.page(Section::Products, title, html! { (heading(title, lead, others)) (content) })
}
