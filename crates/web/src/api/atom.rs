//! The stories as an Atom feed (RFC 4287), paged as in RFC 5005.

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use maud::{Markup, PreEscaped, html};
use url::form_urlencoded::{Serializer, byte_serialize};

use super::request::Parameters;
use super::stories::{Filter, Story};
use super::{Api, Problem, to_second};

/// The stories as an Atom feed
#[utoipa::path(get, path = "/v1/stories.atom", operation_id = "getStoriesFeed", tag = "stories", params(Filter), responses(
    (status = 200, description = "A page of stories", body = String, content_type = "application/atom+xml"),
    (status = 400, description = "A parameter is unknown or malformed"),
))]
pub(super) async fn feed(
    State(api): State<Api>,
    Parameters(filter): Parameters<Filter>,
) -> Result<impl IntoResponse, Problem> {
    let page = api.stories(&filter).await?;
    let updated =
        page.stories.iter().map(|story| story.summarized_at).max().unwrap_or(to_second(api.store.now()));
    // Each filter makes another feed, which needs an id of its own.
    let narrowed = [(":", &filter.publication), (":topic:", &filter.topic), (":language:", &filter.language)];
    let narrowed = narrowed.into_iter().filter_map(|(label, value)| Some((label, value.as_ref()?)));
    let narrowed =
        narrowed.flat_map(|(label, value)| [label].into_iter().chain(byte_serialize(value.as_bytes())));
    let feed = html! {
        (PreEscaped(r#"<?xml version="1.0" encoding="utf-8"?>"#))
        feed xmlns="http://www.w3.org/2005/Atom" xmlns:media="http://search.yahoo.com/mrss/" {
            id { "urn:mannerly:stories" (narrowed.collect::<String>()) }
            title { (filter.publication.as_deref().unwrap_or("Stories")) }
            updated { (updated) }
            generator { "Mannerly" }
            link rel="self" href=(link(&filter, filter.cursor.as_deref())) {}
            @if let Some(cursor) = &page.next_cursor { link rel="next" href=(link(&filter, Some(cursor))) {} }
            @for story in &page.stories { (entry(story)) }
        }
    };
    let xml = feed.into_string().replace(is_barred_from_xml, " ");
    Ok(([(header::CONTENT_TYPE, "application/atom+xml; charset=utf-8")], xml))
}

fn entry(story: &Story) -> Markup {
    html! {
        entry xml:lang=[&story.details.language] {
            id { "urn:mannerly:story:" (story.id) }
            title type="text" { (story.headline) }
            link rel="alternate" href=(story.url) {}
            author { name { (story.publication) } }
            @for author in &story.details.authors { contributor { name { (author) } } }
            @if let Some(published) = &story.published { published { (published) } }
            updated { (story.summarized_at) }
            @if story.extract { category term="extract" {} }
            @for topic in &story.topics { category scheme="urn:mannerly:topic" term=(topic) {} }
            summary type="text" { (story.summary) }
            @if let Some(image) = &story.image {
                media:content url=(image.url) medium="image" { media:credit { (image.credit) } }
            }
        }
    }
}

/// Relative, since a gateway or proxy may have put anything before /v1.
fn link(filter: &Filter, cursor: Option<&str>) -> String {
    let Filter { since, until, publication, topic, language, limit, cursor: _ } = filter;
    let given = [
        ("since", since),
        ("until", until),
        ("publication", publication),
        ("topic", topic),
        ("language", language),
        ("limit", limit),
    ];
    let given = given.into_iter().filter_map(|(name, value)| Some((name, value.as_deref()?)));
    let query = Serializer::new(String::new())
        .extend_pairs(given)
        .extend_pairs(cursor.map(|c| ("cursor", c)))
        .finish();
    format!("stories.atom{}{query}", if query.is_empty() { "" } else { "?" })
}

fn is_barred_from_xml(letter: char) -> bool {
    (letter < ' ' && !matches!(letter, '\t' | '\n' | '\r')) || matches!(letter, '\u{fffe}' | '\u{ffff}')
}
