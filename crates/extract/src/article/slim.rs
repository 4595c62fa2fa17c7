//! Cuts what no reader sees before the page is parsed, which is most of a page and most of the cost.

use super::addresses::is_wanted_link;
use super::nosnippet;
use crate::declared::is_json_ld;
use crate::markup::{Attribute, Tag, Token, tokens};
use crate::nesting;

/// Class names are read again for each paragraph inside their element.
const MAX_NAME_BYTES: usize = 1000;

pub(super) fn slim(html: &str) -> String {
    let mut in_drawing = false;
    let wanted = tokens(html).filter(move |token| match token {
        Token::Start(tag) if tag.is("svg") => {
            in_drawing = !tag.self_closing;
            false
        }
        // These end an `<svg>` that was never closed.
        Token::Start(Tag { name, .. }) | Token::End(name) if in_drawing => {
            in_drawing =
                !["svg", "div", "p", "span", "li"].iter().any(|known| name.eq_ignore_ascii_case(known));
            !in_drawing
        }
        _ if in_drawing => false,
        Token::Raw(tag, _) => tag.is("title") || tag.attribute("type").is_some_and(is_json_ld),
        Token::Start(tag) if tag.is("link") => tag.attribute("rel").is_some_and(is_wanted_link),
        Token::Start(tag) => !tag.is("source"),
        Token::Text(_) | Token::End(_) => true,
    });
    nesting::rewrite(wanted, is_read)
}

fn is_read(tag: &Tag, attribute: &Attribute) -> bool {
    if attribute.value.len() > MAX_NAME_BYTES && !tag.is("meta") && attribute.name != "href" {
        return false;
    }
    let is = |names: &[&str]| names.iter().any(|name| attribute.name.eq_ignore_ascii_case(name));
    is(&["class", "id", "role", "itemprop", "hidden", "aria-hidden", "datetime", "content", "type", "href"])
        || is(&["data-testid", "data-component", nosnippet::ATTRIBUTE])
        || (is(&["style"]) && (attribute.value.contains("none") || attribute.value.contains("hidden")))
        || tag.is("meta")
        || tag.is("link")
        || tag.is("input")
}
