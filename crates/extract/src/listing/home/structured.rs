//! The articles that a home page lists in JSON-LD, in an `ItemList`, a `Blog` or on their own.

use scraper::Html;
use serde_json::Value;

use super::ArticleLink;
use super::address::Site;
use super::dates::{self, Date, Source};
use super::links::Strength;
use crate::declared::{Thing, has_type};
use crate::listing::title;
use crate::{date, entities, json_ld};

const MAX_SIGHTINGS: usize = 10_000;
const ARTICLES: [&str; 5] = ["Article", "Posting", "Report", "ListItem", "CreativeWork"];

pub(super) fn article_links(html: &Html, site: &Site) -> Vec<ArticleLink> {
    let mut found = Vec::new();
    for value in json_ld::in_page(html) {
        collect(&value, None, site, &mut found);
    }
    found
}

/// `holder` is the list item around the value, which may have the address that the article lacks.
fn collect(value: &Value, holder: Option<&Thing>, site: &Site, found: &mut Vec<ArticleLink>) {
    match value {
        _ if found.len() >= MAX_SIGHTINGS => {}
        Value::Array(members) => members.iter().for_each(|member| collect(member, holder, site, found)),
        Value::Object(thing) if !has_type(thing, &["BreadcrumbList"]) => {
            if has_type(thing, &ARTICLES) || holder.is_some() && !thing.contains_key("@type") {
                // After every link of the page, so an article keeps the place where it is shown.
                found.extend(article_link(thing, holder, usize::MAX - MAX_SIGHTINGS + found.len(), site));
            }
            for (key, inner) in
                thing.iter().filter(|(key, _)| !matches!(key.as_str(), "citation" | "isBasedOn"))
            {
                collect(inner, (key == "item").then_some(thing), site, found);
            }
        }
        _ => {}
    }
}

fn article_link(thing: &Thing, holder: Option<&Thing>, position: usize, site: &Site) -> Option<ArticleLink> {
    let text = |key: &str| {
        let value = thing.get(key).or_else(|| holder?.get(key))?;
        value.as_str().or_else(|| value["@id"].as_str()).map(entities::decode)
    };
    let url = ["url", "mainEntityOfPage", "@id"].into_iter().find_map(|key| site.article(&text(key)?))?;
    let stated = [
        ("datePublished", Source::Markup),
        ("dateCreated", Source::Markup),
        ("dateModified", Source::Update),
    ];
    let stated = stated
        .into_iter()
        .find_map(|(key, source)| Some(Date { published: Some(date::parse(&text(key)?)?), source }));
    let title = ["headline", "name"].into_iter().find_map(|key| title(&text(key)?));
    Some(ArticleLink {
        position,
        date: stated.or_else(|| dates::of_address(&url)),
        url,
        title,
        strength: Strength::Heading,
        lacks_text: false,
    })
}
