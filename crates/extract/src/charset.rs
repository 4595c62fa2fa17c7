//! Which encoding a page or feed is in, whatever it claims.

use std::borrow::Cow;

use encoding_rs::{Encoding, ISO_2022_JP, UTF_8, WINDOWS_1252};
use mannerly_rules::text;
use memchr::memmem;

/// The standard says 1,024 bytes, but browsers honour a declaration anywhere in the head.
const DECLARATION_WINDOW: usize = 32 * 1024;
const TEXT_WINDOW: usize = 4 * 1024;
const DETECTION_WINDOW: usize = 64 * 1024;

/// Decodes by the first of: byte order mark, header, valid UTF-8, the document's declaration, a guess.
pub(crate) fn decode<'a>(body: &'a [u8], content_type: Option<&str>) -> Cow<'a, str> {
    let mut is_cut = false;
    let decoded = text::decode(body, || {
        let header =
            content_type.and_then(|value| label_after(value.to_ascii_lowercase().as_bytes(), "charset"));
        let legacy = |encoding: &&Encoding| *encoding != UTF_8;
        match (header, str::from_utf8(body)) {
            // Servers send both of these by default, whatever the file holds, so the bytes are checked.
            (Some(encoding), _) if encoding != UTF_8 && encoding != WINDOWS_1252 => encoding,
            (_, Ok(_)) if is_iso_2022_jp(body) => ISO_2022_JP,
            (_, Ok(_)) => UTF_8,
            (_, Err(error)) if error.error_len().is_none() => {
                is_cut = true;
                UTF_8
            }
            _ if is_damaged_utf8(body) => UTF_8,
            _ => {
                header.filter(legacy).or_else(|| declared(body).filter(legacy)).unwrap_or_else(|| guess(body))
            }
        }
    });
    // The size limit may have cut the last character in two.
    decoded
        .strip_suffix('\u{fffd}')
        .filter(|_| is_cut)
        .map(|whole| whole.to_owned().into())
        .unwrap_or(decoded)
}

/// Whether a body is text in any encoding, and not a file or compressed data. About a tenth of
/// binary data is control characters, while text has at most a stray one, or is padded with zeros.
pub fn is_text(body: &[u8]) -> bool {
    let start = &body[..body.len().min(TEXT_WINDOW)];
    let controls =
        start.iter().filter(|byte| matches!(byte, 0x01..=0x08 | 0x0E..=0x19 | 0x1C..=0x1F)).count();
    text::is_utf16(start) || controls * 50 <= start.len()
}

/// A seven-bit encoding, so it always passes for UTF-8.
fn is_iso_2022_jp(body: &[u8]) -> bool {
    memmem::find(body, b"\x1b$B").is_some() && body.is_ascii()
}

/// True for UTF-8 with a stray byte or two, such as a teaser cut mid-character by the publisher.
fn is_damaged_utf8(body: &[u8]) -> bool {
    let (mut sound, mut broken) = (0, 0);
    for chunk in body.utf8_chunks() {
        sound += chunk.valid().bytes().filter(|&byte| byte >= 0xC0).count();
        broken += usize::from(!chunk.invalid().is_empty());
    }
    sound >= 2 * broken
}

fn declared(body: &[u8]) -> Option<&'static Encoding> {
    let start = body[..body.len().min(DECLARATION_WINDOW)].to_ascii_lowercase();
    start.split(|&byte| byte == b'<').find_map(|rest| {
        let tag = rest.split(|&byte| byte == b'>').next()?;
        match tag {
            [b'?', b'x', b'm', b'l', ..] => label_after(tag, "encoding"),
            [b'm', b'e', b't', b'a', ..] => label_after(tag, "charset"),
            _ => None,
        }
    })
}

fn label_after(lowercase: &[u8], key: &str) -> Option<&'static Encoding> {
    let rest = &lowercase[memmem::find(lowercase, key.as_bytes())? + key.len()..];
    let value = rest.trim_ascii_start().strip_prefix(b"=")?;
    let label = value.split(|byte| b"\"'; ,/\t\r\n".contains(byte)).find(|part| !part.is_empty())?;
    // Real UTF-16 is recognised by its bytes; the label alone is a mistake.
    Encoding::for_label_no_replacement(label).map(Encoding::output_encoding)
}

fn guess(body: &[u8]) -> &'static Encoding {
    let sample = &body[Encoding::ascii_valid_up_to(body).saturating_sub(16)..];
    text::guess(&sample[..sample.len().min(DETECTION_WINDOW)], false, None)
}

#[cfg(test)]
mod tests {
    use encoding_rs::{SHIFT_JIS, WINDOWS_1251};

    use super::*;

    const RUSSIAN: &str = "<p>Компания изменила цены после долгого испытания</p>";

    #[test]
    fn byte_order_mark_beats_the_header() {
        assert_eq!(decode("\u{feff}blå".as_bytes(), Some("text/html; charset=koi8-r")), "blå");
    }

    #[test]
    fn header_beats_the_meta_tag() {
        let page = format!("<meta charset=iso-8859-1>{RUSSIAN}");
        assert_eq!(decode(&WINDOWS_1251.encode(&page).0, Some("text/html; Charset=\"CP1251\"")), page);
    }

    #[test]
    fn valid_utf8_beats_the_meta_tag_and_a_servers_default_latin1() {
        let page = "<meta charset=iso-8859-1>blå";
        assert_eq!(decode(page.as_bytes(), None), page);
        assert_eq!(decode(page.as_bytes(), Some("text/html; charset=ISO-8859-1")), page);
    }

    #[test]
    fn latin1_served_as_utf8() {
        assert_eq!(
            decode(b"Det er bl\xe5 himmel i Troms\xf8.", Some("text/xml; charset=utf-8")),
            "Det er blå himmel i Tromsø."
        );
    }

    #[test]
    fn declarations_in_http_equiv_and_xml() {
        for page in [
            "<META http-equiv=Content-Type content='text/html; charset=Shift_JIS'>値",
            "\n\n<?xml version=\"1.0\" encoding = \"Shift_JIS\"?><a>値</a>",
        ] {
            assert_eq!(decode(&SHIFT_JIS.encode(page).0, None), page);
        }
    }

    #[test]
    fn undeclared_encodings_are_guessed() {
        assert_eq!(decode(&WINDOWS_1251.encode(RUSSIAN).0, None), RUSSIAN);
        assert_eq!(decode(&ISO_2022_JP.encode("<p>値上げ</p>").0, None), "<p>値上げ</p>");
    }

    #[test]
    fn body_cut_mid_character_is_still_utf8() {
        assert_eq!(decode(&"blå blå".as_bytes()[..8], None), "blå bl");
    }

    #[test]
    fn one_stray_byte_does_not_spoil_utf8() {
        assert_eq!(decode(&["blå \u{e6}".as_bytes(), b"\xc3 ok"].concat(), None), "blå æ\u{fffd} ok");
    }

    #[test]
    fn utf16_without_a_byte_order_mark() {
        let body: Vec<u8> = "<p>blå".encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(decode(&body, None), "<p>blå");
    }
}
