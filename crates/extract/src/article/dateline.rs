//! When an article was first published.

use url::Url;

use super::about;
use super::layout::Layout;
use super::role::Role;
use crate::declared::{Declared, values};
use crate::refusal::mentions;
use crate::{Published, date};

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
/// These may also hold the day that the page was changed or served.
const VAGUE_METAS: &[&str] = &["dcterms.created", "dateCreated", "dc.date", "dcterms.date", "date"];

const CHANGED: [&str; 10] = [
    "updated",
    "modified",
    "aktualisiert",
    "oppdatert",
    "opdateret",
    "uppdaterad",
    "mis à jour",
    "actualizado",
    "aggiornato",
    "更新",
];

const PUBLISHED: [&str; 6] = ["publi", "posted", "pubbli", "veröffentlicht", "udgivet", "公開"];

/// How far from the headline a date still belongs to it, in paragraphs.
const BEFORE: usize = 4;
const AFTER: usize = 14;

pub(super) fn published(
    layout: &Layout,
    declared: &Declared,
    headline: Option<usize>,
    url: &Url,
) -> Option<Published> {
    let stated = |key| {
        about::articles(declared)
            .into_iter()
            .flat_map(|article| values(article, key))
            .find_map(|value| date::parse(value.as_str()?))
    };
    let meta = |names| declared.metas(names).find_map(date::parse);
    stated("datePublished")
        .or_else(|| meta(PUBLISHED_METAS))
        .or_else(|| marked_up(layout))
        .or_else(|| stated("dateCreated"))
        .or_else(|| declared.metas_where(is_about_publishing).find_map(date::parse))
        .or_else(|| meta(VAGUE_METAS))
        .or_else(|| beside(layout, headline?))
        .or_else(|| {
            declared.things().into_iter().find_map(|thing| date::parse(thing.get("datePublished")?.as_str()?))
        })
        .or_else(|| date::in_address(url))
}

fn is_about_publishing(meta_name: &str) -> bool {
    let name = meta_name.to_ascii_lowercase();
    mentions(&name, "publish|pubdate|pub_date")
        && mentions(&name, "date|time|_at|-at")
        && !mentions(&name, "last|modif|updat")
}

fn marked_up(layout: &Layout) -> Option<Published> {
    let in_comments =
        |part: usize| layout.ancestors(part).any(|outer| layout.parts[outer].role == Role::Comments);
    let named = |&part: &usize| {
        layout.parts[part].element.attr("itemprop").is_some_and(|name| name.contains("datePublished"))
    };
    (0..layout.parts.len()).filter(named).take(8).filter(|&part| !in_comments(part)).find_map(|part| {
        machine_date(layout, part)
            .or_else(|| date::find_in_text(&layout.text(layout.parts[part].paragraphs.clone().take(2))))
    })
}

/// The nearest date after the headline, or else just before it.
fn beside(layout: &Layout, headline: usize) -> Option<Published> {
    let after = (headline + 1..layout.paragraphs.len()).take(AFTER);
    after.chain((0..headline).rev().take(BEFORE)).find_map(|index| {
        let paragraph = &layout.paragraphs[index];
        if paragraph.length > 120 || (paragraph.length > 60 && paragraph.ends_sentence()) {
            return None;
        }
        let text = paragraph.text.to_lowercase();
        if let Some(change) = CHANGED.iter().filter_map(|word| text.find(word)).min() {
            let onwards = &text[change..];
            let publication = PUBLISHED.iter().filter_map(|word| onwards.find(word)).min();
            return date::find_in_text(&text[..change])
                .or_else(|| date::find_in_text(&onwards[publication?..]));
        }
        let inside = (paragraph.owner..layout.parts.len())
            .take(40)
            .take_while(|&part| layout.ancestors(part).any(|outer| outer == paragraph.owner));
        let mut times: Vec<usize> = layout
            .ancestors(paragraph.owner)
            .take(3)
            .chain(inside)
            .filter(|&part| layout.tag(part) == "time")
            .collect();
        times.sort_by_key(|&part| is_change(layout, part));
        times
            .into_iter()
            .find_map(|part| machine_date(layout, part))
            .or_else(|| date::find_in_text(&paragraph.text))
    })
}

/// Blog themes call a post's only date `updated` too, so such a date is put last and not left out.
fn is_change(layout: &Layout, part: usize) -> bool {
    let names = ["class", "itemprop"].map(|name| layout.parts[part].element.attr(name).unwrap_or_default());
    let names = names.join(" ").to_ascii_lowercase();
    mentions(&names, "updated|modified") && !names.contains("published")
}

fn machine_date(layout: &Layout, part: usize) -> Option<Published> {
    ["datetime", "content"].iter().find_map(|name| date::parse(layout.parts[part].element.attr(name)?))
}
