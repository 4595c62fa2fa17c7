//! Who wrote an article.

mod byline;
mod names;

use serde_json::Value;

use super::about;
use super::headline::letters;
use super::place::Page;
use crate::declared::{Declared, Thing, has_type, values};

const MAX_AUTHORS: usize = 10;
/// How many values of one source are read.
const MAX_VALUES: usize = 30;

const METAS: &[&str] = &[
    "citation_author",
    "parsely-author",
    "author",
    "article:author",
    "article:author_name",
    "og:article:author",
    "sailthru.author",
    "cXenseParse:author",
    "dc.creator",
    "dcterms.creator",
    "byl",
    "byline",
    "articleAuthor",
];

/// The names in the best source that has any but the site's own, or else the site, if it signs the article.
pub(super) fn authors(page: &Page, declared: &Declared, site_names: &[String]) -> Vec<String> {
    let in_metas =
        METAS.iter().map(|&name| names::in_all(declared.tags(name).take(MAX_VALUES).map(|it| it.content)));
    let shown = std::iter::once_with(|| byline::names(page));
    let mut signed_by_site: Vec<String> = Vec::new();
    for mut found in std::iter::once(in_json_ld(declared)).chain(in_metas).chain(shown) {
        found.truncate(MAX_AUTHORS);
        // Initials and user names say less than the site's name does.
        let is_person = |name: &String| {
            !is_publisher(name, site_names)
                && (signed_by_site.is_empty() || name.contains(' ') || !name.is_ascii())
        };
        if found.iter().any(is_person) {
            found.retain(|name| !is_publisher(name, site_names));
            return found;
        }
        if signed_by_site.is_empty() {
            signed_by_site = found;
        }
    }
    signed_by_site
}

/// A company, the site, or a part of it such as "Ledger Business".
fn is_publisher(name: &str, site_names: &[String]) -> bool {
    let (own, first_word) = (letters(name), letters(name.split(' ').next().unwrap_or_default()));
    names::is_company(name)
        || site_names.iter().any(|site| {
            *site == own
                || *site == first_word
                || (site.contains(&first_word) && site.len() > 4 && own.starts_with(site.as_str()))
        })
}

fn in_json_ld(declared: &Declared) -> Vec<String> {
    let things = declared.things();
    let of_article = |article: &Thing| {
        let stated =
            ["author", "creator"].map(|key| values(article, key)).into_iter().find(|it| !it.is_empty());
        let flat = stated
            .unwrap_or_default()
            .iter()
            .flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), |all| all));
        names::in_all(flat.take(MAX_VALUES).flat_map(|author| name_of(&things, author)))
    };
    let mut lists = about::articles(declared).into_iter().map(of_article);
    lists.find(|names| !names.is_empty()).unwrap_or_default()
}

/// An author is a string, an object, or a reference to an object elsewhere in the graph.
fn name_of<'a>(things: &[&'a Thing], author: &'a Value) -> Vec<&'a str> {
    let id = author.get("@id").unwrap_or(author);
    let referenced =
        things.iter().copied().filter(|it| it.get("@id") == Some(id) && !has_type(it, &["Page"]));
    let mut names = author.as_object().into_iter().chain(referenced).map(|thing| values(thing, "name"));
    let names = names.find(|names| !names.is_empty()).unwrap_or(std::slice::from_ref(author));
    names.iter().take(MAX_VALUES).filter_map(Value::as_str).collect()
}
