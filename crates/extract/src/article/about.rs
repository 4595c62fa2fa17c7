//! The publication and picture that a page names for its article.

use scraper::Html;
use serde_json::Value;
use url::Url;

use super::addresses::{base, links, resolve};
use super::flow::lay_out;
use super::headline::letters;
use super::one_line;
use super::slim::slim;
use crate::declared::{Declared, Thing, has_type, values};
use crate::entities;

/// The page's JSON-LD for its article, and then for the page around it.
pub(super) fn articles<'a>(declared: &'a Declared) -> Vec<&'a Thing> {
    let things = declared.things();
    let kinds: [&[&str]; 2] = [&["Article", "Posting", "Report", "Review", "Recipe"], &["Page"]];
    kinds
        .iter()
        .flat_map(|kind| things.iter().copied().filter(|thing| has_type(thing, kind)).take(4))
        .collect()
}

/// The names that the page gives its publication, best first.
pub(super) fn publications(declared: &Declared) -> Vec<String> {
    let things = declared.things();
    let publishers = articles(declared)
        .into_iter()
        .filter_map(|article| field(&things, values(article, "publisher").first()?, "name"));
    let sites = things
        .iter()
        .filter(|thing| has_type(thing, &["WebSite", "NewsMediaOrganization"]))
        .filter_map(|site| site.get("name")?.as_str());
    let names = declared
        .metas(&["og:site_name"])
        .chain(publishers)
        .chain(sites)
        .chain(declared.metas(&["application-name"]));
    names.filter(|name| !name.starts_with("http")).take(8).filter_map(one_line).collect()
}

/// Every way the site may be named in a title, as `letters` gives it.
pub(super) fn site_names(publications: &[String], url: &Url) -> Vec<String> {
    let host = host(url).unwrap_or_default();
    let labels =
        host.rsplit('.').skip(1).filter(|label| !matches!(*label, "co" | "com" | "org" | "net")).take(1);
    publications
        .iter()
        .map(String::as_str)
        .chain([host])
        .chain(labels)
        .map(letters)
        .filter(|name| !name.is_empty())
        .collect()
}

pub(super) fn host(url: &Url) -> Option<&str> {
    url.host_str().map(|host| host.trim_start_matches("www."))
}

pub(super) fn image_url(html: &Html, declared: &Declared, url: &Url) -> Option<Url> {
    let things = declared.things();
    let stated = articles(declared)
        .into_iter()
        .filter_map(|article| field(&things, values(article, "image").first()?, "url"));
    let base = base(html, url);
    declared
        .metas(&["og:image", "og:image:secure_url", "og:image:url", "twitter:image", "twitter:image:src"])
        .chain(stated)
        .chain(links(html, "image_src"))
        .filter(|address| !address.is_empty() && !address.starts_with('#'))
        .take(16)
        .find_map(|address| resolve(&base, address))
}

/// The text as JSON-LD gives it, which may be plain or HTML.
pub(super) fn article_body(declared: &Declared) -> Option<String> {
    let body = articles(declared).into_iter().find_map(|article| article.get("articleBody")?.as_str())?;
    let markup = if body.contains("&lt;p") { entities::decode(body) } else { body.into() };
    let html = Html::parse_document(&slim(&markup.replace('\n', "<p>")));
    let layout = lay_out(&html, "");
    Some(layout.text(0..layout.paragraphs.len()))
}

/// A value given as a string, as an object, or as a reference to an object elsewhere in the graph.
fn field<'a>(things: &[&'a Thing], value: &'a Value, key: &str) -> Option<&'a str> {
    let referenced = || {
        things
            .iter()
            .filter(|thing| thing.get("@id").is_some_and(|id| Some(id) == value.get("@id")))
            .find_map(|thing| thing.get(key))
    };
    value.as_str().or_else(|| value.get(key).or_else(referenced)?.as_str())
}
