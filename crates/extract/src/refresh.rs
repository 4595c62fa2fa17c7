//! Redirects that are written as a refresh, in a header or a meta tag.

use url::Url;

use crate::markup::{Token, tokens};
use crate::{Document, charset, entities};

/// A page that only sends its reader on is short, and any other has the tag in its head.
const SEARCHED_BYTES: usize = 64 << 10;

/// A page with more text than this is real content.
const MAX_NOTICE_BYTES: usize = 400;

/// Where a `Refresh` value such as `0; url=/new` sends the reader of `url` at once. One that waits, or
/// that only loads the page again, sends them nowhere.
pub fn refresh_target(value: &str, url: &Url) -> Option<Url> {
    let value = value.trim_start();
    let (time, rest) = value.split_at(value.find(|it: char| !it.is_ascii_digit() && it != '.')?);
    if time.is_empty() || time.split('.').next()?.bytes().any(|digit| digit != b'0') {
        return None;
    }
    let rest = rest.strip_prefix([';', ',', ' ', '\t'])?.trim_start_matches([';', ',', ' ', '\t']);
    let labelled = rest.split_once('=').filter(|(label, _)| label.trim_end().eq_ignore_ascii_case("url"));
    let address = labelled.map_or(rest, |(_, address)| address).trim();
    let address = match address.chars().next()? {
        quote @ ('"' | '\'') => address[1..].split(quote).next()?,
        _ => address,
    };
    let mut target = url.join(address).ok()?;
    target.set_fragment(None);
    (target[..] != url[..url::Position::AfterQuery]).then_some(target)
}

/// Where a web page's meta refresh sends its reader at once. One that is meant for readers without
/// scripts counts only on a page that has nothing else for them.
pub fn meta_refresh_target(document: &Document) -> Option<Url> {
    let start = &document.body[..document.body.len().min(SEARCHED_BYTES)];
    let html = charset::decode(start, document.content_type);
    // A feed may quote a whole page.
    if html.trim_start().starts_with(['{', '[']) {
        return None;
    }
    let (mut base, mut without_scripts, mut text) = (None, None, 0);
    let target = |token: Token<'_>, base: &Option<Url>| match token {
        Token::Start(tag) if tag.is("meta") => {
            tag.attribute("http-equiv").filter(|name| name.trim().eq_ignore_ascii_case("refresh"))?;
            let value = entities::decode(tag.attribute("content")?);
            let own = refresh_target(&value, document.url)?;
            Some(base.as_ref().and_then(|base| refresh_target(&value, base)).unwrap_or(own))
        }
        _ => None,
    };
    for token in tokens(&html) {
        match token {
            Token::Start(tag) if ["rss", "feed", "rdf:rdf", "urlset"].iter().any(|root| tag.is(root)) => {
                return None;
            }
            Token::Start(tag) if tag.is("base") && base.is_none() => {
                base = tag.attribute("href").and_then(|href| document.url.join(href).ok());
            }
            Token::Raw(tag, inner) if tag.is("noscript") && without_scripts.is_none() => {
                without_scripts = tokens(inner).find_map(|token| target(token, &base));
            }
            Token::Text(words) => text += words.trim().len(),
            _ => {}
        }
        if text > MAX_NOTICE_BYTES {
            return None;
        }
        if let Some(target) = target(token, &base) {
            return Some(target);
        }
    }
    // Structured data may be all that a product page has before its scripts run.
    without_scripts.filter(|_| start.len() == document.body.len() && !html.contains("ld+json"))
}
