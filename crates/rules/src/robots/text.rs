//! Makes the bytes of a robots.txt printable lines. A path's bytes are escaped, never guessed at.

use percent_encoding::percent_encode_byte;

use super::Robots;
use crate::text;

/// A byte order mark: whole, encoded twice, replaced by U+FFFD, or cut short.
const MARKS: &[&[u8]] = &[b"\xEF\xBB\xBF", "ï»¿".as_bytes(), b"\xEF\xBF\xBD", b"\xEF\xBB", b"\xEF"];

const LATIN_1_NO_BREAK_SPACE: u8 = 0xA0;

/// Lines end in `\n`. Control characters and bytes that are not UTF-8 become percent escapes, which is how
/// an address would hold them, and is safe to print.
pub(super) fn decode(bytes: &[u8]) -> String {
    let is_cut = bytes.len() >= Robots::MAX_BYTES;
    let bytes = &bytes[..bytes.len().min(Robots::MAX_BYTES)];
    let from_utf16 = text::is_utf16(bytes).then(|| text::decode(bytes, || encoding_rs::UTF_8));
    let bytes = without_marks(from_utf16.as_ref().map_or(bytes, |text| text.as_bytes()));

    let mut text = escape_unprintable(bytes).replace("\r\n", "\n").replace('\r', "\n");
    if is_cut {
        // Half a rule is a different rule: `Allow: /public` cut to `Allow: /` would open the site.
        text.truncate(text.rfind('\n').unwrap_or(0));
    }
    text
}

fn without_marks(mut bytes: &[u8]) -> &[u8] {
    while let Some(rest) = MARKS.iter().find_map(|mark| bytes.strip_prefix(*mark)) {
        bytes = rest;
    }
    bytes
}

fn escape_unprintable(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\t' | '\n' | '\r' => text.push(character),
                // Padding, and the end-of-file mark of DOS, would spoil the last rule.
                '\0' | '\x0B' | '\x0C' | '\x1A' => text.push(' '),
                _ if character.is_control() => {
                    text.extend(character.encode_utf8(&mut [0; 4]).bytes().map(percent_encode_byte));
                }
                _ => text.push(character),
            }
        }
        for &byte in chunk.invalid() {
            text.push_str(if byte == LATIN_1_NO_BREAK_SPACE { "\u{A0}" } else { percent_encode_byte(byte) });
        }
    }
    text
}
