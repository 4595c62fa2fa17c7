//! Makes a feed well-formed in its own format, RSS or Atom, since feed-rs refuses a whole feed for one
//! fault. Elements that a listing has no use for are left out, and their faults with them.

use url::Url;

use super::elements::{Element, Elements, MAX_TEXT_BYTES, Role};
use crate::listing::xml::{self, Name, Tag, Token};
use crate::listing::{MAX_FEED_ENTRIES, id, is_absolute, resolve};
use crate::{Published, date, entities};

/// The repaired feed stops growing here: a long base address is repeated in every link.
const MAX_BYTES: usize = 5_000_000;

/// What tells an item's versions apart. feed-rs is given an id only if it is an address, and one date.
pub(super) struct Version {
    pub(super) id: Option<String>,
    pub(super) modified: Option<Published>,
}

impl Version {
    fn of(elements: &Elements, about: Option<&str>) -> Self {
        let texts = |role| elements.found.iter().filter(move |it| it.role == role).map(|it| it.text.trim());
        Self {
            id: texts(Role::Id).chain(about).find_map(id),
            modified: texts(Role::Updated).find_map(date::parse),
        }
    }
}

/// With each item's version, in order. `None` if the text is not a feed.
pub(super) fn repair(text: &str, url: &Url) -> Option<(String, Vec<Version>)> {
    let mut tokens = xml::tokens(text.as_bytes());
    let root = xml::root(&mut tokens, &["rss", "feed", "rdf", "channel"])?;
    let (is_atom, base) = (root.name.is("feed"), rebase(url, &root));
    // With no namespace and this version, feed-rs also reads Atom 0.3 and the RSS that is based on RDF.
    let (start, item_name, end) = match is_atom {
        true => ("<feed>", "entry", "</feed>"),
        false => (r#"<rss version="2.0"><channel>"#, "item", "</channel></rss>"),
    };
    let is_own = |name: Name| [b"", root.name.prefix, b"rss"].contains(&name.prefix);
    let mut versions = Vec::new();
    let mut write_item = |(tag, elements): (Tag, Elements)| {
        let about = attribute(&tag, "rdf:about");
        versions.push(Version::of(&elements, about.as_deref()));
        let children = write(elements, is_atom, &rebase(&base, &tag), about);
        format!("<{item_name}>{children}</{item_name}>")
    };

    let (mut channel, mut item) = (Elements::default(), None::<(Tag, Elements)>);
    let (mut items, mut count, mut is_feed) = (String::new(), 0, !root.name.is("rdf"));
    for token in tokens {
        let elements = item.as_mut().map_or(&mut channel, |(_, elements)| elements);
        match token {
            // An item never holds another, so a start tag also ends one that was left open.
            Token::Start(Tag { name, .. }) | Token::End(name) if name.is(item_name) && is_own(name) => {
                elements.close_all();
                items.extend(item.take().map(&mut write_item));
                let Token::Start(tag) = token else { continue };
                if count == MAX_FEED_ENTRIES || items.len() > MAX_BYTES {
                    break;
                }
                (is_feed, count) = (true, count + 1);
                item = Some((tag, Elements::default()));
                items.extend(item.take_if(|(tag, _)| tag.is_empty).map(&mut write_item));
            }
            Token::Start(tag) if tag.name.is("channel") => is_feed = true,
            Token::Start(tag) => elements.start(Role::of(tag.name, is_own(tag.name)), tag),
            Token::End(name) => elements.end(name),
            Token::Text(text) => elements.text(|| entities::decode(&String::from_utf8_lossy(text)).into()),
            Token::CData(text) => elements.text(|| String::from_utf8_lossy(text).into()),
            Token::Other => {}
        }
    }
    if let Some((tag, mut cut_off)) = item {
        // Half an address is a wrong address.
        cut_off.found.retain(|element| element.is_closed);
        items += &write_item((tag, cut_off));
    }
    is_feed.then(|| (format!("{start}{items}{}{end}", write(channel, is_atom, &base, None)), versions))
}

/// The children of a channel or item, under the names that feed-rs knows. It lets a repeated element
/// overwrite the first, so only links are repeated.
fn write(elements: Elements, is_atom: bool, base: &Url, about: Option<String>) -> String {
    let mut found = elements.found;
    // Links to HTML come first, and of those RSS's own, which is text.
    found.sort_by_cached_key(|Element { role, tag, .. }| {
        let is_other = keyword(tag, "type").is_some_and(|kind| !kind.contains("html"));
        (*role, (*role == Role::Link).then(|| (is_other, tag.attribute("href").is_some())))
    });
    let all = |role| found.iter().filter(move |element| element.role == role);
    let date = |role| all(role).map(|it| it.text.trim().to_owned()).find(|text| date::parse(text).is_some());
    let id = all(Role::Id).find_map(|id| permalink(id, base)).or(about);
    let once = [
        ("title", all(Role::Title).find_map(html_title)),
        (if is_atom { "id" } else { "guid" }, id),
        (
            if is_atom { "published" } else { "pubDate" },
            date(Role::Published).or_else(|| date(Role::Updated)),
        ),
    ];
    let once =
        once.into_iter().filter_map(|(name, text)| Some(format!("<{name}>{}</{name}>", escape(&text?))));
    once.chain(all(Role::Link).filter_map(|element| link(element, is_atom, base))).collect()
}

/// Titles hold HTML whether or not they say so. One that says it is text is escaped to match.
fn html_title(title: &Element) -> Option<String> {
    let is_text = attribute(&title.tag, "type").is_some_and(|kind| kind == "text" || kind == "xhtml");
    let text = Some(title.text.trim()).filter(|text| !text.is_empty())?;
    let text = &text[..text.floor_char_boundary(MAX_TEXT_BYTES)];
    Some(if is_text { escape(text) } else { text.to_owned() })
}

/// feed-rs reads only the attributes of a link in Atom, and only its text in an RSS item.
fn link(Element { tag, text, .. }: &Element, is_atom: bool, base: &Url) -> Option<String> {
    let written = attribute(tag, "href").unwrap_or_else(|| text.trim().to_owned());
    let href = escape(address(&rebase(base, tag), &written)?.as_str());
    let rel = escape(keyword(tag, "rel").as_deref().unwrap_or("alternate"));
    match is_atom {
        true => Some(format!(r#"<link rel="{rel}" href="{href}"/>"#)),
        false => (rel == "alternate").then(|| format!("<link>{href}</link>")),
    }
}

fn permalink(id: &Element, base: &Url) -> Option<String> {
    let text = id.text.trim();
    let is_denied = keyword(&id.tag, "isPermaLink").is_some_and(|value| value == "false");
    let is_address = is_absolute(text) || text.starts_with('/');
    address(base, text).filter(|_| is_address && !is_denied).map(String::from)
}

fn address(base: &Url, link: &str) -> Option<Url> {
    // Inside CDATA, or escaped twice.
    let link = link.replace("&amp;", "&").replace("&#038;", "&");
    if !is_absolute(&link) && link.contains(char::is_whitespace) {
        return None;
    }
    let lacks_scheme =
        link.starts_with("www.") || base.host_str().is_some_and(|host| link.starts_with(&format!("{host}/")));
    resolve(base, &if lacks_scheme { format!("//{link}") } else { link })
}

fn rebase(base: &Url, tag: &Tag) -> Url {
    attribute(tag, "xml:base").and_then(|link| resolve(base, &link)).unwrap_or_else(|| base.clone())
}

fn attribute(tag: &Tag, name: &str) -> Option<String> {
    tag.attribute(name).map(|value| entities::decode(String::from_utf8_lossy(value).trim()).into_owned())
}

/// An attribute's value in lower case, unless it is empty.
fn keyword(tag: &Tag, name: &str) -> Option<String> {
    attribute(tag, name).filter(|value| !value.is_empty()).map(|value| value.to_ascii_lowercase())
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
