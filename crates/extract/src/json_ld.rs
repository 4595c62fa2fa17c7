//! Reads the text of a JSON-LD script, forgiving what templates do to JSON.
//!
//! Valid JSON within the limits reads exactly as `serde_json` reads it.

mod string;
#[cfg(test)]
mod tests;

use scraper::{ElementRef, Html};
use serde_json::{Map, Value};

use crate::declared::is_json_ld;

/// Anything nested deeper reads as null, so callers can walk a value recursively.
const MAX_DEPTH: usize = 48;
/// What the values may occupy, in bytes. Reading stops there.
const MAX_MEMORY: usize = 40_000_000;
/// A map allocates a whole tree node for its first key.
const OBJECT_COST: usize = 640;
const VALUE_COST: usize = 96;

/// The top-level objects of a script. The members of a top-level array count as top-level.
pub(crate) fn parse(script_text: &str) -> Vec<Value> {
    parse_within(script_text, &mut 0)
}

/// The top-level objects of all of a page's scripts, which share one memory limit.
pub(crate) fn in_page(html: &Html) -> impl Iterator<Item = Value> {
    let is_script =
        |it: &ElementRef| it.value().name() == "script" && it.attr("type").is_some_and(is_json_ld);
    let scripts = html.tree.nodes().filter_map(ElementRef::wrap).filter(is_script);
    let mut memory = 0;
    scripts.flat_map(move |script| parse_within(&script.text().collect::<String>(), &mut memory))
}

fn parse_within(script_text: &str, memory: &mut usize) -> Vec<Value> {
    let unescaped;
    let text = if script_text.contains("&quot;") && !script_text.contains('"') {
        unescaped = script_text.replace("&quot;", "\"");
        &unescaped
    } else {
        script_text
    };
    let mut reader = Reader { rest: text, memory: *memory };
    let mut values = Vec::new();
    while reader.seek_container() {
        match reader.value(0, Position::Element) {
            Some(Value::Array(members)) => values.extend(members),
            other => values.extend(other),
        }
    }
    *memory = reader.memory;
    values.retain(|value| value.as_object().is_some_and(|map| !map.is_empty()));
    values
}

/// Where a token stands, which decides what may follow it.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    Key,
    Member,
    Element,
}

struct Reader<'a> {
    rest: &'a str,
    memory: usize,
}

impl Reader<'_> {
    /// Passes over comments, CDATA markers and stray text between top-level values.
    fn seek_container(&mut self) -> bool {
        while let Some(next) = self.peek() {
            if let Some(rest) = self.rest.strip_prefix("<![CDATA[") {
                self.rest = rest;
            } else if matches!(next, '{' | '[') {
                return true;
            } else {
                self.skip_char();
            }
        }
        false
    }

    /// The next character that is neither space nor comment.
    fn peek(&mut self) -> Option<char> {
        while self.memory < MAX_MEMORY {
            self.rest = self.rest.trim_start();
            if let Some(comment) = self.rest.strip_prefix("/*") {
                self.rest = comment.split_once("*/").map_or("", |(_, rest)| rest);
            } else if let Some(rest) = self.rest.strip_prefix("//<![CDATA[") {
                self.rest = rest;
            } else if let Some(comment) = self.rest.strip_prefix("//") {
                self.rest = comment.split_once('\n').map_or("", |(_, rest)| rest);
            } else {
                return self.rest.chars().next();
            }
        }
        None
    }

    fn skip_char(&mut self) {
        let mut chars = self.rest.chars();
        chars.next();
        self.rest = chars.as_str();
    }

    /// `None` if the value is missing or cut short: half a price is a wrong price.
    fn value(&mut self, depth: usize, position: Position) -> Option<Value> {
        self.memory += VALUE_COST;
        match self.peek()? {
            '{' | '[' if depth >= MAX_DEPTH => {
                self.skip_container();
                Some(Value::Null)
            }
            '{' => Some(self.object(depth + 1)),
            '[' => Some(self.array(depth + 1)),
            '"' | '\'' => string::read(&mut self.rest, position).map(Value::String),
            ',' | '}' | ']' => None,
            _ => self.bare_value(position),
        }
    }

    fn object(&mut self, depth: usize) -> Value {
        self.skip_char();
        self.memory += OBJECT_COST;
        let mut map = Map::new();
        // A `]` or `{` in place of a key means that this object's `}` was left out.
        while let Some(next) = self.peek().filter(|next| !matches!(next, ']' | '{')) {
            let key = match next {
                '}' => {
                    self.skip_char();
                    break;
                }
                '"' | '\'' => string::read(&mut self.rest, Position::Key),
                _ => self.bare_key(),
            };
            if let Some(key) = key.filter(|_| self.peek() == Some(':')) {
                self.skip_char();
                if let Some(value) = self.value(depth, Position::Member) {
                    map.insert(key, value);
                }
            }
        }
        Value::Object(map)
    }

    fn array(&mut self, depth: usize) -> Value {
        self.skip_char();
        self.memory += VALUE_COST;
        let mut members = Vec::new();
        while let Some(next) = self.peek().filter(|&next| next != '}') {
            match next {
                ']' => {
                    self.skip_char();
                    break;
                }
                ',' | ':' => self.skip_char(),
                _ => members.extend(self.element(depth)),
            }
        }
        Value::Array(members)
    }

    /// Half of the memory is kept for products, so that a huge graph cannot crowd one out.
    fn element(&mut self, depth: usize) -> Option<Value> {
        let (source, memory) = (self.rest, self.memory);
        let value = self.value(depth, Position::Element)?;
        let source = &source[..source.len() - self.rest.len()];
        let is_wanted = || ["Product", "price"].iter().any(|word| source.contains(word));
        if memory > MAX_MEMORY / 2 && value.is_object() && !is_wanted() {
            self.memory = memory;
            return None;
        }
        Some(value)
    }

    fn bare_key(&mut self) -> Option<String> {
        let in_key = |c: char| c.is_alphanumeric() || matches!(c, '@' | '_');
        let end = self.rest.find(|c| !in_key(c)).unwrap_or(self.rest.len());
        if end == 0 {
            self.skip_char();
            return None;
        }
        let (key, rest) = self.rest.split_at(end);
        self.rest = rest;
        Some(key.to_owned())
    }

    /// A number, a keyword, or text whose quotes were left out.
    fn bare_value(&mut self, position: Position) -> Option<Value> {
        let bytes = self.rest.as_bytes();
        let end = (0..bytes.len()).find(|&at| match bytes[at] {
            // A template that prints `"price": 1,299.00` does not mean 1.
            b',' => position != Position::Member || !bytes.get(at + 1).is_some_and(u8::is_ascii_digit),
            b'/' => at > 0 && bytes[at - 1] == b' ' && matches!(bytes.get(at + 1), Some(b'/' | b'*')),
            byte => matches!(byte, b'}' | b']' | b'"' | b'\n'),
        });
        let (token, rest) = self.rest.split_at(end.unwrap_or(bytes.len()));
        self.rest = rest;
        end?;
        let token = token.trim();
        Some(serde_json::from_str(token).unwrap_or_else(|_| token.into()))
    }

    fn skip_container(&mut self) {
        let (mut open, mut quoted, mut escaped) = (0_usize, false, false);
        let last = self.rest.bytes().position(|byte| {
            match byte {
                _ if escaped => escaped = false,
                b'\\' => escaped = true,
                b'"' => quoted = !quoted,
                b'{' | b'[' if !quoted => open += 1,
                b'}' | b']' if !quoted => open -= 1,
                _ => {}
            }
            open == 0
        });
        self.rest = last.map_or("", |last| &self.rest[last + 1..]);
    }
}
