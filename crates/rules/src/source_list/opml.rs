//! OPML, as feed readers exchange it. Many write it badly, so each outline is read on its own.

use quick_xml::escape::unescape;

use super::Listed;

pub(super) fn recognises(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    text.trim_start().starts_with('<') && (lower.contains("<opml") || lower.contains("<outline"))
}

pub(super) fn read(text: &str) -> Vec<Listed> {
    let lower = text.to_ascii_lowercase();
    let starts: Vec<usize> = lower.match_indices("<outline").map(|(at, _)| at).collect();
    let (mut listed, mut line, mut counted, mut in_comment) = (Vec::new(), 1, 0, false);
    for (position, &start) in starts.iter().enumerate() {
        let before = &lower[counted..start];
        (line, counted) = (line + before.matches('\n').count(), start);
        if let Some(marker) = before.rfind("<!--").max(before.rfind("-->")) {
            in_comment = before[marker..].starts_with('<');
        }
        let end = starts.get(position + 1).copied().unwrap_or(text.len());
        let value = |name| attribute(&text[start..end], &lower[start..end], name);
        // An outline with no address is a folder, unless it claims to be a feed.
        let claimed = value("type")
            .filter(|kind| kind.eq_ignore_ascii_case("rss"))
            .map(|_| value("text").unwrap_or_default());
        if !in_comment
            && let Some(text) =
                value("xmlurl").or_else(|| value("url")).or_else(|| value("htmlurl")).or(claimed)
        {
            listed.push(Listed { line, text });
        }
    }
    listed
}

/// Found by its name alone, since a title with bare quotes would throw a strict parser off.
fn attribute(outline: &str, lower: &str, name: &str) -> Option<String> {
    lower.match_indices(name).find_map(|(at, _)| {
        outline[..at].ends_with([' ', '\t', '\n', '"', '\'']).then_some(())?;
        let rest = outline[at + name.len()..].trim_start().strip_prefix('=')?.trim_start();
        let raw = match rest.chars().next()? {
            quote @ ('"' | '\'') => rest[1..].split_once(quote)?.0.trim(),
            _ => rest.split([' ', '\t', '\n']).next()?.split("/>").next()?.split('>').next()?,
        };
        let value = unescape(raw).map_or_else(|_| raw.replace("&amp;", "&"), Into::into);
        (!value.is_empty()).then_some(value)
    })
}
