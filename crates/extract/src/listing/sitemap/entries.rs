//! Entries from the tokens or lines of a sitemap.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use url::Url;

use super::is_line_break;
use crate::listing::xml::{Name, Tag, Token};
use crate::listing::{Entry, MAX_URL_BYTES, is_absolute, resolve, title};
use crate::{Published, date, entities};

/// Twenty times what the protocol allows, and more than 50 MB of real entries.
const MAX_ENTRIES: usize = 1_000_000;
/// Titles and dates cost more to read, and a news sitemap may have only 1,000 entries.
const MAX_NEWS_FIELDS: usize = 100_000;
/// Of one entry. The largest shops have about this many markets.
const MAX_ALTERNATES: usize = 100;
/// Extensions that have a `loc` or a `title` of their own.
const MEDIA: [&str; 2] = ["image", "video"];
const ROOTS: [&str; 2] = ["urlset", "sitemapindex"];

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Location,
    Title,
    Date,
    Modified,
}

pub(super) struct Entries {
    base: Url,
    /// For text that is not valid UTF-8.
    pub(super) encoding: &'static Encoding,
    /// The root element has ended.
    pub(super) closed: bool,
    count: usize,
    news_fields: usize,
    in_media: bool,
    field: Option<Field>,
    text: String,
    url: Option<Url>,
    title: Option<String>,
    published: Option<Published>,
    modified: Option<Published>,
    alternates: Vec<Url>,
}

impl Entries {
    pub(super) fn new(base: &Url) -> Self {
        Self {
            base: base.clone(),
            encoding: UTF_8,
            closed: false,
            count: 0,
            news_fields: 0,
            in_media: false,
            field: None,
            text: String::new(),
            url: None,
            title: None,
            published: None,
            modified: None,
            alternates: Vec::new(),
        }
    }

    pub(super) fn is_full(&self) -> bool {
        self.count >= MAX_ENTRIES
    }

    /// Reads the line that `window` starts with, and returns its length.
    pub(super) fn line(&mut self, window: &[u8], found: &mut dyn FnMut(Entry)) -> usize {
        let start = window.len() - window.trim_ascii_start().len();
        if start > 0 {
            return start;
        }
        let Some(end) = window.iter().position(is_line_break) else { return window.len() };
        let line = decode(&window[..end], self.encoding);
        self.count += 1;
        self.url = Some(&line).filter(|line| is_absolute(line)).and_then(|line| resolve(&self.base, line));
        self.finish(found);
        end
    }

    pub(super) fn token(&mut self, token: Token, found: &mut dyn FnMut(Entry)) {
        let is_reading = self.field.is_some() && self.text.len() <= MAX_URL_BYTES;
        match token {
            Token::Text(text) if is_reading => {
                let text = if self.text.is_empty() { text.trim_ascii_start() } else { text };
                self.text.push_str(&entities::decode(&decode(text, self.encoding)));
            }
            Token::CData(text) if is_reading => self.text.push_str(&decode(text, self.encoding)),
            Token::Start(tag) => {
                self.boundary(tag.name, found);
                self.closed |= tag.is_empty && tag.name.is_any(&ROOTS);
                self.in_media |= tag.name.is_any(&MEDIA) && !tag.is_empty;
                if tag.name.is("link") && !self.in_media {
                    self.alternate(&tag);
                }
                let is_wanted = |field: &Field| {
                    matches!(field, Field::Location | Field::Modified) || self.news_fields < MAX_NEWS_FIELDS
                };
                self.field = field(tag.name).filter(|_| !self.in_media && !tag.is_empty).filter(is_wanted);
                self.news_fields += usize::from(matches!(self.field, Some(Field::Title | Field::Date)));
                // The next address begins, though the last entry was never closed.
                if self.field == Some(Field::Location) && self.url.is_some() {
                    self.finish(found);
                }
            }
            Token::End(name) => {
                self.boundary(name, found);
                self.closed |= name.is_any(&ROOTS);
                self.in_media &= !name.is_any(&MEDIA);
            }
            _ => {}
        }
    }

    /// Hands over the entry being read, if its address is complete.
    pub(super) fn finish(&mut self, found: &mut dyn FnMut(Entry)) {
        let (title, published) = (self.title.take(), self.published.take());
        let (modified, mut alternates) = (self.modified.take(), std::mem::take(&mut self.alternates));
        if let Some(url) = self.url.take() {
            alternates.retain(|alternate| *alternate != url);
            found(Entry { modified, alternates, ..Entry::new(url, title, published) });
        }
    }

    fn alternate(&mut self, tag: &Tag) {
        let is_wanted = self.alternates.len() < MAX_ALTERNATES && tag.attribute("hreflang").is_some();
        let Some(link) = tag.attribute("href").filter(|_| is_wanted) else { return };
        let link = entities::decode(&decode(link, self.encoding)).replace("&amp;", "&");
        let url = resolve(&self.base, &link).filter(|url| !self.alternates.contains(url));
        self.alternates.extend(url);
    }

    /// Any tag ends a field, so a missing end tag costs nothing.
    fn boundary(&mut self, name: Name, found: &mut dyn FnMut(Entry)) {
        match self.field.take() {
            Some(Field::Location) => {
                self.count += 1;
                let link = self.text.trim();
                let is_link =
                    is_absolute(link) || !link.contains(char::is_whitespace) && link.contains(['/', '.']);
                let link =
                    if link.contains("&amp;") { link.replace("&amp;", "&").into() } else { Cow::from(link) };
                let link = if link.starts_with("www.") { format!("//{link}").into() } else { link };
                self.url = resolve(&self.base, &link).filter(|_| is_link);
            }
            Some(Field::Title) => self.title = title(&entities::decode(&self.text)),
            Some(Field::Date) => {
                self.published = date::parse(&self.text[..self.text.floor_char_boundary(64)])
            }
            Some(Field::Modified) => {
                let text = self.text.trim();
                let text = &text[..text.floor_char_boundary(64)];
                // Nearly all are ISO 8601, which is the quicker to read.
                self.modified = text.parse().ok().or_else(|| date::parse(text));
            }
            None => {}
        }
        self.text.clear();
        if name.is_any(&["url", "sitemap"]) {
            self.in_media = false;
            self.finish(found);
        }
    }
}

fn field(name: Name) -> Option<Field> {
    if MEDIA.iter().any(|prefix| name.prefix == prefix.as_bytes()) {
        return None;
    }
    let fields = [
        ("loc", Field::Location),
        ("title", Field::Title),
        ("publication_date", Field::Date),
        ("lastmod", Field::Modified),
    ];
    fields.into_iter().find(|(local, _)| name.is(local)).map(|(_, field)| field)
}

fn decode<'a>(bytes: &'a [u8], fallback: &'static Encoding) -> Cow<'a, str> {
    str::from_utf8(bytes).map_or_else(|_| fallback.decode_without_bom_handling(bytes).0, Cow::from)
}
