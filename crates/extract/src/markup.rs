//! Splits HTML into tags and text in one pass, without building a tree or decoding anything.
//!
//! It draws the same boundaries as the HTML standard's tokenizer, so that what is cut or counted here is
//! what html5ever would have seen.

use memchr::{memchr, memchr_iter};

/// Elements whose content is text up to their own end tag.
const RAW: [&str; 9] =
    ["script", "style", "title", "textarea", "noscript", "iframe", "noembed", "noframes", "xmp"];

#[derive(Debug, Clone, Copy)]
pub(crate) enum Token<'a> {
    Text(&'a str),
    Start(Tag<'a>),
    End(&'a str),
    /// A whole script, style, title or the like, with its content.
    Raw(Tag<'a>, &'a str),
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Tag<'a> {
    pub name: &'a str,
    pub self_closing: bool,
    /// As they are written.
    pub attributes: &'a str,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Attribute<'a> {
    pub name: &'a str,
    /// Without its quotes, and with character references as written.
    pub value: &'a str,
    pub source: &'a str,
}

impl<'a> Tag<'a> {
    pub(crate) fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    pub(crate) fn attributes(&self) -> impl Iterator<Item = Attribute<'a>> + use<'a> {
        Attributes { rest: self.attributes }
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<&'a str> {
        self.attributes().find(|attribute| attribute.name.eq_ignore_ascii_case(name)).map(|found| found.value)
    }
}

/// The tokens of a page, less comments, the doctype and a last tag that was cut short.
pub(crate) fn tokens(html: &str) -> impl Iterator<Item = Token<'_>> {
    Tokens { rest: html }
}

struct Tokens<'a> {
    rest: &'a str,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let bytes = self.rest.as_bytes();
            match bytes {
                [] => return None,
                [b'<', first, ..] if first.is_ascii_alphabetic() => {
                    let tag = self.tag(1)?;
                    let raw = RAW.iter().any(|name| tag.is(name));
                    return Some(if raw { Token::Raw(tag, self.raw_text(tag)) } else { Token::Start(tag) });
                }
                [b'<', b'/', first, ..] if first.is_ascii_alphabetic() => {
                    return Some(Token::End(self.tag(2)?.name));
                }
                [b'<', b'!', b'-', b'-', ..] => self.rest = &self.rest[comment_length(bytes)..],
                [b'<', b'!' | b'?' | b'/', ..] => {
                    self.rest = self.rest.split_once('>').map_or("", |(_, rest)| rest)
                }
                [_, after @ ..] => {
                    let (text, rest) =
                        self.rest.split_at(memchr(b'<', after).map_or(bytes.len(), |at| at + 1));
                    self.rest = rest;
                    return Some(Token::Text(text));
                }
            }
        }
    }
}

impl<'a> Tokens<'a> {
    fn tag(&mut self, opening: usize) -> Option<Tag<'a>> {
        let (name, inside) = split_where(&std::mem::take(&mut self.rest)[opening..], ends_name);
        let mut reader = Attributes { rest: inside };
        let mut attributes_end = 0;
        while reader.next().is_some() {
            attributes_end = inside.len() - reader.rest.len();
        }
        let self_closing = inside[attributes_end..inside.len() - reader.rest.len()].ends_with('/');
        self.rest = reader.rest.strip_prefix('>')?;
        Some(Tag { name, self_closing, attributes: &inside[..attributes_end] })
    }

    fn raw_text(&mut self, tag: Tag) -> &'a str {
        // XHTML and SVG mean `<script/>` as empty, and reading on would swallow the page.
        if tag.self_closing {
            return "";
        }
        let (text, rest) = self.rest.split_at(raw_length(self.rest.as_bytes(), tag));
        self.rest = rest;
        if !rest.is_empty() {
            self.tag(2);
        }
        text
    }
}

fn comment_length(comment: &[u8]) -> usize {
    let closes = |&at: &usize| comment[..at].ends_with(b"--") || (at > 6 && comment[..at].ends_with(b"--!"));
    memchr_iter(b'>', comment).find(closes).map_or(comment.len(), |at| at + 1)
}

/// Inside `<!-- -->`, a script may write out another script, whose end tag is not its own.
fn raw_length(content: &[u8], tag: Tag) -> usize {
    let named = |text: &[u8]| {
        text.get(tag.name.len()).is_some_and(|&byte| ends_name(byte))
            && text[..tag.name.len()].eq_ignore_ascii_case(tag.name.as_bytes())
    };
    let script = tag.is("script");
    let (mut comment_end, mut inner_script) = (0, false);
    for at in memchr_iter(b'<', content) {
        inner_script &= at < comment_end;
        match &content[at + 1..] {
            [b'/', name @ ..] if named(name) && !inner_script => return at,
            [b'/', name @ ..] if named(name) => inner_script = false,
            [b'!', b'-', b'-', ..] if script && at >= comment_end => {
                comment_end =
                    memchr::memmem::find(&content[at..], b"-->").map_or(content.len(), |end| at + end);
            }
            name => inner_script |= at < comment_end && named(name),
        }
    }
    content.len()
}

struct Attributes<'a> {
    rest: &'a str,
}

impl<'a> Iterator for Attributes<'a> {
    type Item = Attribute<'a>;

    fn next(&mut self) -> Option<Attribute<'a>> {
        let start = split_where(self.rest, |byte| !byte.is_ascii_whitespace() && byte != b'/').1;
        self.rest = start;
        if start.is_empty() || start.starts_with('>') {
            return None;
        }
        let after_name =
            split_where(start.strip_prefix('=').unwrap_or(start), |byte| ends_name(byte) || byte == b'=').1;
        let (value, rest) = match after_name.trim_ascii_start().strip_prefix('=').map(str::trim_ascii_start) {
            None => ("", after_name),
            Some(value) => match value.as_bytes() {
                [quote @ (b'"' | b'\''), inside @ ..] => {
                    memchr(*quote, inside).map_or(("", ""), |end| (&value[1..=end], &value[end + 2..]))
                }
                _ => split_where(value, |byte| byte.is_ascii_whitespace() || byte == b'>'),
            },
        };
        self.rest = rest;
        let up_to = |rest: &str| &start[..start.len() - rest.len()];
        Some(Attribute { name: up_to(after_name), value, source: up_to(rest) })
    }
}

fn ends_name(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == b'/' || byte == b'>'
}

fn split_where(text: &str, stop: impl Fn(u8) -> bool) -> (&str, &str) {
    text.split_at(text.bytes().position(stop).unwrap_or(text.len()))
}
