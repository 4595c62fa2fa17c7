//! Undoes gzip and UTF-16 piece by piece, within the protocol's size limit.

use std::io::Write;
use std::ops::ControlFlow::{self, Break, Continue};

use encoding_rs::{Decoder, Encoding, UTF_8};
use flate2::write::MultiGzDecoder;
use mannerly_rules::text;

use crate::listing::GZIP_MAGIC;

const MAX_BYTES: usize = 52_428_800;
/// Deflate expands about a thousandfold at most, so one step yields no more than 1 MB.
const STEP: usize = 1_024;
/// Enough to tell gzip, a byte order mark and bare UTF-16 apart.
const SNIFF_BYTES: usize = 4;

type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> ControlFlow<()>;

/// There are two layers, because servers compress a `.gz` file again.
#[derive(Default)]
pub(super) struct Unpacker {
    outer: Layer,
    inner: Layer,
    text: Text,
}

impl Unpacker {
    pub(super) fn push(&mut self, chunk: &[u8], sink: Sink) -> ControlFlow<()> {
        self.outer.push(chunk, &mut |once| self.inner.push(once, &mut |twice| self.text.push(twice, sink)))
    }

    /// Whether the body came to its proper end, as far as can be told.
    pub(super) fn finish(&mut self, sink: Sink) -> bool {
        let mut text = |twice: &[u8]| self.text.push(twice, sink);
        let outer_is_whole = self.outer.finish(&mut |once| self.inner.push(once, &mut text));
        let inner_is_whole = self.inner.finish(&mut text);
        outer_is_whole && inner_is_whole
    }
}

/// Undoes gzip once, and passes anything else on unchanged.
#[derive(Default)]
struct Layer {
    start: Vec<u8>,
    gzip: Option<MultiGzDecoder<Vec<u8>>>,
    received: usize,
    has_stopped: bool,
}

impl Layer {
    fn push(&mut self, chunk: &[u8], sink: Sink) -> ControlFlow<()> {
        for piece in chunk.chunks(STEP) {
            if self.has_stopped {
                break;
            }
            self.has_stopped = self.step(piece, sink).is_break();
        }
        if self.has_stopped { Break(()) } else { Continue(()) }
    }

    fn finish(&mut self, sink: Sink) -> bool {
        let Some(gzip) = &mut self.gzip else { return !self.has_stopped };
        let is_whole = gzip.try_finish().is_ok();
        let is_within_limit = sink(gzip.get_ref()).is_continue();
        is_whole && is_within_limit
    }

    fn step(&mut self, piece: &[u8], sink: Sink) -> ControlFlow<()> {
        let is_first = self.received == 0;
        let Some(piece) = buffer_start(&mut self.start, piece, is_first) else { return Continue(()) };
        self.received += piece.len();
        if is_first && piece.starts_with(&GZIP_MAGIC) {
            self.gzip = Some(MultiGzDecoder::new(Vec::new()));
        }
        let Some(gzip) = &mut self.gzip else { return sink(piece) };
        let is_sound = gzip.write_all(piece).is_ok() & gzip.flush().is_ok();
        let flow = sink(gzip.get_ref());
        gzip.get_mut().clear();
        // Empty gzip members inflate to nothing, so what arrives is limited too.
        if is_sound && self.received < MAX_BYTES { flow } else { Break(()) }
    }
}

/// Gathers the first pieces of a stream until there is enough to sniff.
fn buffer_start<'a>(start: &'a mut Vec<u8>, piece: &'a [u8], is_first: bool) -> Option<&'a [u8]> {
    if !is_first {
        return Some(piece);
    }
    start.extend_from_slice(piece);
    (start.len() >= SNIFF_BYTES).then_some(start)
}

/// Converts UTF-16 to UTF-8, and passes other encodings on unchanged.
#[derive(Default)]
struct Text {
    start: Vec<u8>,
    utf16: Option<Decoder>,
    length: usize,
}

impl Text {
    fn push(&mut self, piece: &[u8], sink: Sink) -> ControlFlow<()> {
        let is_first = self.length == 0;
        let Some(piece) = buffer_start(&mut self.start, piece, is_first) else { return Continue(()) };
        let mut piece = &piece[..piece.len().min(MAX_BYTES - self.length)];
        self.length += piece.len();
        if is_first {
            self.utf16 = text::sniff(piece).filter(|&encoding| encoding != UTF_8).map(Encoding::new_decoder);
            piece = piece.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(piece);
        }
        match &mut self.utf16 {
            Some(decoder) => {
                let mut text = String::with_capacity(2 * piece.len() + 16);
                let _ = decoder.decode_to_string(piece, &mut text, false);
                sink(text.as_bytes())?;
            }
            None => sink(piece)?,
        }
        if self.length < MAX_BYTES { Continue(()) } else { Break(()) }
    }
}
