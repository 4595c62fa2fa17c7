//! The dates in a page's JSON-LD and meta tags.

use super::{CHANGE, Clue, Source};
use crate::Published;
use crate::article::about;
use crate::date::{self, Order};
use crate::declared::{Declared, values};
use crate::refusal::mentions;

const PUBLISHED_METAS: &[&str] = &[
    "article:published_time",
    "datePublished",
    "og:article:published_time",
    "og:published_time",
    "article:published",
    "article.published",
    "published_time",
    "pubdate",
    "publishdate",
    "publish-date",
    "publish_date",
    "publication_date",
    "parsely-pub-date",
    "sailthru.date",
    "cXenseParse:recs:publishtime",
    "citation_publication_date",
    "citation_date",
    "dc.date.issued",
    "dcterms.issued",
];
/// These may also hold the day that the page was changed or served, or that the site was made.
const VAGUE_METAS: &[&str] = &[
    "dcterms.created",
    "dc.date.created",
    "dc.created",
    "dateCreated",
    "dc.date",
    "dc:date",
    "dcterms.date",
    "date",
    "created",
    "creation_date",
    "article:created",
    "article.created",
    "article_date",
    "displaydate",
    "release_date",
    "pdate",
];
const CHANGE_METAS: &[&str] = &[
    "article:modified_time",
    "og:updated_time",
    "dateModified",
    "dcterms.modified",
    "dc.date.modified",
    "lastmod",
];

pub(super) fn publication(declared: &Declared, order: Option<Order>) -> Option<Published> {
    in_json_ld(declared, "datePublished", order).or_else(|| {
        PUBLISHED_METAS.iter().find_map(|&name| {
            let mut dates = declared.tags(name).filter_map(|tag| date::parse_in(tag.content, order));
            let first = dates.next()?;
            // Microdata is on teasers and comments too, and only its place tells which is the article's.
            (name != "datePublished" || dates.all(|other| other.day() == first.day())).then_some(first)
        })
    })
}

pub(super) fn change(declared: &Declared, order: Option<Order>) -> Option<Published> {
    in_json_ld(declared, "dateModified", order)
        .or_else(|| declared.metas(CHANGE_METAS).find_map(|text| date::parse_in(text, order)))
}

/// What is stated less plainly.
pub(super) fn clues(declared: &Declared, order: Option<Order>) -> Vec<Clue> {
    let parse = |text| date::parse_in(text, order);
    let of_anything = declared.things().into_iter().find_map(|it| parse(it.get("datePublished")?.as_str()?));
    let found = [
        (in_json_ld(declared, "dateCreated", order), 90, Source::Markup),
        (declared.metas_where(is_about_publishing).find_map(parse), 90, Source::Markup),
        (declared.metas(VAGUE_METAS).find_map(parse), 62, Source::Markup),
        (declared.metas(&["datePublished"]).find_map(parse), 55, Source::Markup),
        (of_anything, 50, Source::Markup),
        (declared.metas_where(is_about_a_date).find_map(parse), 40, Source::Markup),
        (change(declared, order), CHANGE - 6, Source::Change),
    ];
    found
        .into_iter()
        .filter_map(|(date, weight, source)| Some(Clue { date: date?, weight, source }))
        .collect()
}

fn in_json_ld(declared: &Declared, key: &str, order: Option<Order>) -> Option<Published> {
    let mut stated = about::articles(declared).into_iter().flat_map(|article| values(article, key));
    stated.find_map(|value| date::parse_in(value.as_str()?, order))
}

/// Publishing systems name their own: `article-date`, `og:regDate`, `ptime`.
fn is_about_a_date(meta_name: &str) -> bool {
    let name = meta_name.to_ascii_lowercase();
    mentions(&name, "date|time|created")
        && !mentions(&name, "last|modif|updat|expir|valid|start|end|upload|birth|cache|render|server|current")
}

fn is_about_publishing(meta_name: &str) -> bool {
    let name = meta_name.to_ascii_lowercase();
    mentions(&name, "publish|publicat|pubdate|pub_date|pub-date|pubtime|issued")
        && mentions(&name, "date|time|_at|-at|issued")
        && !mentions(&name, "last|modif|updat")
        && name != "datepublished"
}
