//! Undoing a response's content codings, whether or not they were asked for.

use std::io;
use std::pin::Pin;

use async_compression::tokio::bufread::{
    BrotliDecoder, DeflateDecoder, GzipDecoder, ZlibDecoder, ZstdDecoder,
};
use async_compression::zstd::DParameter;
use bytes::{Bytes, BytesMut};
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use http::header::{CONTENT_ENCODING, CONTENT_LENGTH};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt};
use tokio_util::io::StreamReader;

use super::{WebError, WebResponse};

pub(super) const ACCEPTED: &str = "gzip, br";

/// A proxy may compress what was compressed already, but nothing honest goes further.
const MAX_CODINGS: usize = 3;
const PIECE_BYTES: usize = 16 << 10;

/// 8 MB, the most that RFC 9659 lets a server ask of our memory.
const ZSTD_WINDOW_LOG: u32 = 23;

type Pieces = BoxStream<'static, io::Result<Bytes>>;
type Input = StreamReader<Pieces, Bytes>;

#[derive(Clone, Copy)]
enum Coding {
    Gzip,
    Deflate,
    Brotli,
    Zstd,
}

/// The response with a plain body. One that cannot be decoded fails as its body is read.
/// Public for the simulation, whose sites have no sockets.
#[doc(hidden)]
pub fn decoded(mut response: WebResponse) -> WebResponse {
    let values = response.headers().get_all(CONTENT_ENCODING).iter();
    let named: Vec<_> = values.map(|value| String::from_utf8_lossy(value.as_bytes())).collect();
    let codings = match codings(&named.join(",").to_ascii_lowercase()) {
        Ok(codings) if codings.is_empty() => return response,
        Ok(codings) => codings,
        Err(cause) => return response.map(|_| stream::iter([Err(WebError::Undecodable(cause))]).boxed()),
    };
    response.headers_mut().remove(CONTENT_ENCODING);
    response.headers_mut().remove(CONTENT_LENGTH);
    response.map(|body| {
        let coded = body.map_err(io::Error::other).boxed();
        codings.into_iter().rfold(coded, decode).map_err(explain).boxed()
    })
}

/// In the order applied.
fn codings(header: &str) -> Result<Vec<Coding>, String> {
    let mut codings = Vec::new();
    for name in header.split(',').map(|name| name.trim_matches([' ', '\t', '"'])) {
        codings.push(match name {
            "gzip" | "x-gzip" => Coding::Gzip,
            "deflate" | "x-deflate" => Coding::Deflate,
            "br" => Coding::Brotli,
            "zstd" => Coding::Zstd,
            // Servers mistake the header for a mail's, or for the character set, and send plain text.
            "" | "identity" | "none" | "binary" | "7bit" | "8bit" | "chunked" => continue,
            _ if encoding_rs::Encoding::for_label(name.as_bytes()).is_some() => continue,
            _ => return Err(format!("its Content-Encoding, {name}, is not one that browsers read")),
        });
    }
    if codings.len() > MAX_CODINGS {
        return Err(format!("it is compressed more than {MAX_CODINGS} times"));
    }
    Ok(codings)
}

enum Decoder {
    /// Before the first member, or after one of gzip's.
    Between {
        input: Input,
        is_first: bool,
    },
    Gzip(Box<GzipDecoder<Input>>),
    Other(Pin<Box<dyn AsyncRead + Send>>),
}

fn decode(coded: Pieces, coding: Coding) -> Pieces {
    let start = Decoder::Between { input: StreamReader::new(coded), is_first: true };
    let next = move |mut decoder| async move {
        let mut piece = BytesMut::with_capacity(PIECE_BYTES);
        loop {
            // A decompression bomb never waits for input, so yield, or the time-out could not fire.
            tokio::task::coop::consume_budget().await;
            decoder = match decoder {
                Decoder::Between { mut input, is_first } => match input.fill_buf().await?.first().copied() {
                    // Browsers ignore what follows the last member, such as a script's stray output.
                    Some(first) if is_first || first == 0x1f => open(coding, first, input),
                    _ => return Ok(None),
                },
                Decoder::Gzip(mut member) => match member.read_buf(&mut piece).await? {
                    0 => Decoder::Between { input: member.into_inner(), is_first: false },
                    _ => return Ok(Some((piece.freeze(), Decoder::Gzip(member)))),
                },
                Decoder::Other(mut reader) => {
                    let has_more = reader.read_buf(&mut piece).await? > 0;
                    return Ok(has_more.then(|| (piece.freeze(), Decoder::Other(reader))));
                }
            };
        }
    };
    stream::try_unfold(start, next).boxed()
}

fn open(coding: Coding, first_byte: u8, input: Input) -> Decoder {
    match coding {
        Coding::Gzip => Decoder::Gzip(Box::new(GzipDecoder::new(input))),
        // "deflate" means zlib's wrapping, which starts with the method 8. Some servers leave it out.
        Coding::Deflate if first_byte & 0x0f == 8 => Decoder::Other(Box::pin(ZlibDecoder::new(input))),
        Coding::Deflate => Decoder::Other(Box::pin(DeflateDecoder::new(input))),
        Coding::Brotli => Decoder::Other(Box::pin(BrotliDecoder::new(input))),
        Coding::Zstd => {
            let mut decoder = ZstdDecoder::with_params(input, &[DParameter::window_log_max(ZSTD_WINDOW_LOG)]);
            decoder.multiple_members(true);
            Decoder::Other(Box::pin(decoder))
        }
    }
}

fn explain(error: io::Error) -> WebError {
    match error.downcast::<WebError>() {
        Ok(own) => own,
        // Where the connection's end is the body's end, nothing else shows that it was cut.
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            WebError::Network("the compressed body was cut short".to_owned())
        }
        Err(error) => WebError::Undecodable(format!("it does not match its Content-Encoding ({error})")),
    }
}
