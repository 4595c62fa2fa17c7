//! Bytes to text. Each format says only which encoding to assume when the first bytes do not show one.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// The text without its byte order mark. Bytes that the encoding does not allow become U+FFFD.
pub fn decode(bytes: &[u8], assumed: impl FnOnce() -> &'static Encoding) -> Cow<'_, str> {
    sniff(bytes).unwrap_or_else(assumed).decode(bytes).0
}

/// For a file that a person saved: UTF-8 if it is valid, and with `\n` for every line ending.
pub(crate) fn decode_file(bytes: &[u8], legacy: impl FnOnce() -> &'static Encoding) -> String {
    let text = decode(bytes, || if str::from_utf8(bytes).is_ok() { UTF_8 } else { legacy() });
    text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n")
}

/// The encoding that a byte order mark names, or UTF-16 if the first two letters each have a zero byte.
pub fn sniff(start: &[u8]) -> Option<&'static Encoding> {
    match start {
        [1..=255, 0, 1..=255, 0, ..] => Some(UTF_16LE),
        [0, 1..=255, 0, 1..=255, ..] => Some(UTF_16BE),
        _ => Encoding::for_bom(start).map(|(encoding, _)| encoding),
    }
}

/// Whether the first bytes show UTF-16, with or without a byte order mark.
pub fn is_utf16(start: &[u8]) -> bool {
    sniff(start).is_some_and(|encoding| encoding != UTF_8)
}

/// The likeliest encoding. Only a whole text can be judged UTF-8. `country` is a top-level domain, such
/// as `no`, whose languages are favoured.
pub fn guess(bytes: &[u8], is_whole: bool, country: Option<&str>) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, is_whole);
    detector
        .guess(country.map(str::as_bytes), if is_whole { Utf8Detection::Allow } else { Utf8Detection::Deny })
}
