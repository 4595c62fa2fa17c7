//! OPML, as feed readers exchange it. Many write it badly, so each outline is read on its own.

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::Event;

use super::field::SourceField;
use super::{LineFault, List, Listed};

pub(super) fn recognises(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    text.trim_start().starts_with('<') && (lower.contains("<opml") || lower.contains("<outline"))
}

pub(super) fn read(text: &str) -> List {
    let lower = text.to_ascii_lowercase();
    let starts: Vec<usize> = lower.match_indices("<outline").map(|(at, _)| at).collect();
    let (mut list, mut line, mut counted, mut in_comment) = (List::default(), 1, 0, false);
    for (position, &start) in starts.iter().enumerate() {
        let before = &lower[counted..start];
        (line, counted) = (line + before.matches('\n').count(), start);
        if let Some(marker) = before.rfind("<!--").max(before.rfind("-->")) {
            in_comment = before[marker..].starts_with('<');
        }
        let end = starts.get(position + 1).copied().unwrap_or(text.len());
        if !in_comment {
            Outline::new(&text[start..end], &lower[start..end]).add_to(&mut list, line);
        }
    }
    list
}

/// From its start to that of the next.
struct Outline<'a> {
    text: &'a str,
    lower: &'a str,
    /// Names and values, if its tag is well formed.
    attributes: Option<Vec<(String, String)>>,
}

impl<'a> Outline<'a> {
    fn new(text: &'a str, lower: &'a str) -> Self {
        let well_formed = || {
            let (Event::Start(tag) | Event::Empty(tag)) = Reader::from_str(text).read_event().ok()? else {
                return None;
            };
            // A bare quote before a `>` ends the tag early.
            let is_cut = lower.get(tag.len()..)?.split('<').next()?.contains("xmlurl");
            let pairs =
                tag.attributes().map(|it| it.ok().map(|it| (it.key.0.to_owned(), it.value.into_owned())));
            pairs.collect::<Option<Vec<_>>>().filter(|_| !is_cut)
        };
        Self { text, lower, attributes: well_formed() }
    }

    fn add_to(&self, list: &mut List, line: usize) {
        let title = || self.value("text").or_else(|| self.value("title")).unwrap_or_default();
        let addresses = ["xmlurl", "url", "htmlurl"];
        let is_feed = |kind: String| ["rss", "atom", "link"].contains(&kind.to_ascii_lowercase().as_str());
        // A folder's next tag is its first outline.
        let is_leaf = self.lower.contains("/>") || self.lower.contains("</outline");
        if let Some(address) = addresses.iter().find_map(|name| self.value(name)) {
            let set = |field: SourceField| Some((field, self.value(&format!("mannerly:{}", field.name()))?));
            let fields = SourceField::ALL.into_iter().filter_map(set).collect();
            list.entries.push(Listed { fields, ..Listed::new(line, &address) });
        } else if self.value("type").is_some_and(is_feed)
            || (is_leaf && addresses.iter().any(|name| self.written(name).is_some()))
        {
            list.entries.push(Listed::faulty(line, &title(), LineFault::NoAddress));
        } else if is_leaf {
            list.passed_over.push(Listed::new(line, &title()));
        }
    }

    fn value(&self, name: &str) -> Option<String> {
        let written = self.written(name)?.trim();
        let value = unescape(written).map_or_else(|_| written.replace("&amp;", "&"), Into::into);
        (!value.is_empty()).then_some(value)
    }

    /// In a tag that is not well formed, as with bare quotes in a title, it is found by its name alone.
    fn written(&self, name: &str) -> Option<&str> {
        if let Some(attributes) = &self.attributes {
            return attributes.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|it| it.1.as_str());
        }
        self.lower.match_indices(name).find_map(|(at, _)| {
            self.text[..at].ends_with([' ', '\t', '\n', '"', '\'']).then_some(())?;
            let rest = self.text[at + name.len()..].trim_start().strip_prefix('=')?.trim_start();
            match rest.chars().next()? {
                quote @ ('"' | '\'') => Some(rest[1..].split_once(quote)?.0),
                _ => rest.split([' ', '\t', '\n']).next()?.split("/>").next()?.split('>').next(),
            }
        })
    }
}
