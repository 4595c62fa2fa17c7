//! Sitemaps, read as they arrive: gzip, then UTF-16, then XML or lines.

mod entries;
mod unpack;

use std::io::Read;
use std::ops::ControlFlow;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use flate2::read::MultiGzDecoder;
use mannerly_rules::text;
use url::Url;

use self::entries::Entries;
use self::unpack::Unpacker;
use super::xml;
use super::{Entry, GZIP_MAGIC, ListingKind, is_absolute};

/// How far one token or line is followed. Reading stays this far behind what has arrived, so the
/// result is the same wherever the chunks are split.
const WINDOW: usize = 128 * 1024;

/// Reads a sitemap or sitemap index of any size, in about 2 MB of memory.
pub struct SitemapReader {
    unpacker: Unpacker,
    parser: Parser,
}

impl SitemapReader {
    /// Relative addresses in the sitemap resolve against `url`.
    pub fn new(url: &Url) -> Self {
        let parser = Parser { pending: Vec::new(), format: None, entries: Entries::new(url) };
        Self { unpacker: Unpacker::default(), parser }
    }

    /// Whether a body that starts with these bytes (4 KB are enough) is for this reader.
    pub fn recognises(start: &[u8]) -> bool {
        if start.starts_with(&GZIP_MAGIC) { !is_gzipped_feed(start) } else { is_uncompressed_sitemap(start) }
    }

    /// Takes the next piece of the body, split anywhere. Breaks once no more of it will be read.
    /// The last entries are held back until [`finish`](Self::finish), so call that in any case.
    pub fn push(&mut self, chunk: &[u8], found: &mut dyn FnMut(Entry)) -> ControlFlow<()> {
        self.unpacker.push(chunk, &mut |text| self.parser.push(text, found))
    }

    /// Hands over the last entries, and says what the document was.
    pub fn finish(self, found: &mut dyn FnMut(Entry)) -> ListingKind {
        self.finish_checked(found).0
    }

    /// Like [`finish`](Self::finish), and says whether the document was read to its proper end.
    pub fn finish_checked(mut self, found: &mut dyn FnMut(Entry)) -> (ListingKind, bool) {
        let is_whole = self.unpacker.finish(&mut |text| self.parser.push(text, found));
        self.parser.finish(is_whole, found)
    }
}

fn is_gzipped_feed(start: &[u8]) -> bool {
    let mut inflated = Vec::new();
    // The stream is cut short, and `inflated` holds what came before the cut.
    let _ = MultiGzDecoder::new(start).take(4096).read_to_end(&mut inflated);
    let is_root =
        |token| matches!(token, xml::Token::Start(tag) if tag.name.is_any(&["rss", "feed", "channel"]));
    !is_uncompressed_sitemap(&inflated) && (inflated.starts_with(b"{") || xml::tokens(&inflated).any(is_root))
}

pub(super) fn is_uncompressed_sitemap(body: &[u8]) -> bool {
    Format::of(text::decode(&body[..body.len().min(WINDOW)], || UTF_8).as_bytes()) != Format::Unknown
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    UrlSet,
    Index,
    Lines,
    Unknown,
}

impl Format {
    fn of(start: &[u8]) -> Self {
        let roots = ["urlset", "sitemapindex", "rss", "feed", "rdf"];
        let is_address = |line: &[u8]| is_absolute(&String::from_utf8_lossy(line)) && !line.contains(&b'<');
        let mut lines = start.split(is_line_break).map(<[u8]>::trim_ascii);
        match xml::root(&mut xml::tokens(start), &roots) {
            Some(root) if root.name.is("urlset") => Self::UrlSet,
            Some(root) if root.name.is("sitemapindex") => Self::Index,
            None if lines.find(|line| !matches!(line, [] | [b'#', ..])).is_some_and(is_address) => {
                Self::Lines
            }
            _ => Self::Unknown,
        }
    }
}

fn is_line_break(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

struct Parser {
    pending: Vec<u8>,
    format: Option<Format>,
    entries: Entries,
}

impl Parser {
    fn push(&mut self, text: &[u8], found: &mut dyn FnMut(Entry)) -> ControlFlow<()> {
        self.pending.extend_from_slice(text);
        if self.pending.len() >= 2 * WINDOW {
            self.read(WINDOW, found);
        }
        if self.format == Some(Format::Unknown) || self.entries.is_full() {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }

    fn finish(mut self, is_whole: bool, found: &mut dyn FnMut(Entry)) -> (ListingKind, bool) {
        if is_whole {
            self.pending.push(b'\n');
        }
        self.read(0, found);
        self.entries.finish(found);
        match self.format {
            Some(Format::Index) => (ListingKind::SitemapIndex, self.entries.closed),
            Some(Format::UrlSet) => (ListingKind::Sitemap, self.entries.closed),
            Some(Format::Lines) => (ListingKind::Sitemap, is_whole && !self.entries.is_full()),
            Some(Format::Unknown) | None => (ListingKind::Unknown, false),
        }
    }

    /// Reads until no more than `keep` bytes are pending.
    fn read(&mut self, keep: usize, found: &mut dyn FnMut(Entry)) {
        let mut rest = self.pending.as_slice();
        let format = *self.format.get_or_insert_with(|| {
            let start = &rest[..rest.len().min(WINDOW)];
            self.entries.encoding = declared_encoding(start).unwrap_or(WINDOWS_1252);
            Format::of(start)
        });
        while rest.len() > keep && !self.entries.is_full() {
            let window = &rest[..rest.len().min(WINDOW)];
            let length = match format {
                Format::Unknown => rest.len(),
                Format::Lines => self.entries.line(window, found),
                Format::UrlSet | Format::Index => {
                    xml::first_token(window).map_or(rest.len(), |(token, length)| {
                        self.entries.token(token, found);
                        length
                    })
                }
            };
            rest = &rest[length..];
        }
        self.pending.drain(..self.pending.len() - rest.len());
    }
}

/// The encoding for text that is not valid UTF-8.
fn declared_encoding(start: &[u8]) -> Option<&'static Encoding> {
    let declaration = start.trim_ascii_start().strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    let mut parts = declaration.split(|byte| matches!(byte, b'"' | b'\''));
    parts.find(|part| part.trim_ascii().starts_with(b"encoding"))?;
    let encoding = Encoding::for_label_no_replacement(parts.next()?)?.output_encoding();
    Some(encoding).filter(|&encoding| encoding != UTF_8)
}
