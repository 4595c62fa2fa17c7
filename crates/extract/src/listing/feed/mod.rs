//! RSS and Atom, read by feed-rs once `repair` has made them well-formed.

mod elements;
mod repair;

use std::sync::mpsc;

use feed_rs::model;
use url::Url;

use self::repair::Version;
use super::xml::{self, Token};
use super::{Entry, Listing, ListingKind, is_absolute, resolve, title};
use crate::{date, entities};

/// Markup that is dropped from titles. Anything else in angle brackets, as in `Vec<T>`, is text.
const INLINE: [&str; 16] = [
    "a", "b", "br", "cite", "code", "div", "em", "font", "i", "img", "p", "span", "strong", "sub", "sup", "u",
];

/// `None` if the text is not a feed.
pub(super) fn read(text: &str, url: &Url) -> Option<Listing> {
    // feed-rs keeps only UTC, so each date is also passed on with the publisher's offset. They arrive
    // in order, one for each dated entry.
    let (sender, dates) = mpsc::channel();
    let parser = feed_rs::parser::Builder::new()
        .timestamp_parser(move |text| {
            let date = date::parse(text)?;
            let utc = date.timestamp().to_string().parse().ok()?;
            sender.send(date).ok().map(|()| utc)
        })
        .id_generator(|_, _, _| String::new())
        .build();
    let (repaired, versions) = repair::repair(text, url)?;
    let feed = parser.parse(repaired.as_bytes()).ok()?;

    let entry = |(entry, Version { id, modified }): (model::Entry, Version)| {
        let published = entry.published.or(entry.updated).and_then(|_| dates.try_recv().ok());
        let permalink = || resolve(url, &entry.id).filter(|_| is_absolute(&entry.id));
        let url = page_link(&entry.links, url).or_else(permalink)?;
        Some(Entry { id, modified, ..Entry::new(url, entry.title.and_then(plain_title), published) })
    };
    Some(Listing {
        title: feed.title.and_then(plain_title),
        home: page_link(&feed.links, url),
        entries: feed.entries.into_iter().zip(versions).filter_map(entry).collect(),
        ..Listing::empty(ListingKind::Feed)
    })
}

/// The link to a web page, rather than to the feed itself, comments or an enclosure.
fn page_link(links: &[model::Link], base: &Url) -> Option<Url> {
    let link = links.iter().find(|link| link.rel.as_deref().is_none_or(|rel| rel == "alternate"))?;
    resolve(base, &link.href)
}

fn plain_title(html: model::Text) -> Option<String> {
    let mut text = Vec::new();
    let mut rest = html.content.as_bytes();
    while let Some((token, length)) = xml::first_token(rest) {
        match token {
            Token::Start(tag) if tag.name.is_any(&INLINE) => text.extend(tag.name.is("br").then_some(b' ')),
            Token::End(name) if name.is_any(&INLINE) => {}
            Token::CData(inside) => text.extend(inside),
            _ => text.extend(&rest[..length]),
        }
        rest = &rest[length..];
    }
    // XML does not allow these two, and the title may be written to a feed again.
    Some(title(&entities::decode(&String::from_utf8_lossy(&text)))?.replace(['\u{fffe}', '\u{ffff}'], " "))
}
