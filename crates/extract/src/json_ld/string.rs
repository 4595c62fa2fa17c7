//! Strings, which may hold raw line breaks, unknown escapes and unescaped quotes.

use super::Position;

/// How far past a quote to look when judging whether it ends the string.
const LOOKAHEAD: usize = 256;

/// Reads the string that `rest` starts with. `None` if it never ends.
pub(super) fn read(rest: &mut &str, position: Position) -> Option<String> {
    let quote = rest.chars().next()?;
    *rest = &rest[quote.len_utf8()..];
    let mut text = String::new();
    while let Some(at) = rest.find([quote, '\\']) {
        text.push_str(&rest[..at]);
        let is_escape = rest[at..].starts_with('\\');
        *rest = &rest[at + 1..];
        if is_escape {
            text.extend(escape(rest));
        } else if ends_string(rest.as_bytes(), position) {
            return Some(text);
        } else {
            text.push(quote);
        }
    }
    *rest = "";
    None
}

fn escape(rest: &mut &str) -> Option<char> {
    let letter = rest.chars().next()?;
    *rest = &rest[letter.len_utf8()..];
    match letter {
        'b' => Some('\u{8}'),
        'f' => Some('\u{c}'),
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        'x' => char::from_u32(hex(rest, 2)?.into()),
        'u' => {
            let first = hex(rest, 4)?;
            let mut second = None;
            if let Some(after) = rest.strip_prefix("\\u").filter(|_| (0xD800..0xDC00).contains(&first)) {
                *rest = after;
                second = hex(rest, 4);
            }
            char::decode_utf16([first].into_iter().chain(second)).find_map(Result::ok)
        }
        other => Some(other),
    }
}

fn hex(rest: &mut &str, digits: usize) -> Option<u16> {
    let unit = u16::from_str_radix(rest.get(..digits)?, 16).ok()?;
    *rest = &rest[digits..];
    Some(unit)
}

/// Whether what follows a quote is JSON again, rather than more of `a 24" screen`.
fn ends_string(after: &[u8], position: Position) -> bool {
    let after = after[..after.len().min(LOOKAHEAD)].trim_ascii_start();
    match (position, after) {
        (Position::Key, _) | (_, [] | [b'/', b'/' | b'*', ..]) => true,
        (_, [b'}' | b']', rest @ ..]) => {
            !rest.trim_ascii_start().first().is_some_and(u8::is_ascii_alphanumeric)
        }
        (Position::Element, [next, ..]) => matches!(next, b',' | b':'),
        (Position::Member, [b',' | b';', rest @ ..]) => match rest.trim_ascii_start() {
            [] | [b'}' | b']' | b'{' | b',' | b'/', ..] => true,
            rest => starts_with_key(rest),
        },
        (Position::Member, [b'"', ..]) => starts_with_key(after),
        (Position::Member, _) => false,
    }
}

fn starts_with_key(text: &[u8]) -> bool {
    let end = match text {
        [quote @ (b'"' | b'\''), key @ ..] => {
            let mut escaped = false;
            let close = key.iter().position(|byte| {
                let closes = !escaped && byte == quote;
                escaped = !escaped && *byte == b'\\';
                closes
            });
            close.map(|close| close + 2)
        }
        _ => text.iter().position(|byte| !byte.is_ascii_alphanumeric() && *byte != b'@'),
    };
    end.is_none_or(|end| matches!(text[end..].trim_ascii_start(), [] | [b':', ..]))
}
