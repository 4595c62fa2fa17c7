//! The ways in which simulated sites compress what they send, asked or not.

use std::io::{self, Read};

use flate2::Compression;
use flate2::read::{DeflateEncoder, GzEncoder, ZlibEncoder};

/// The site's Content-Encoding, if it has one, and the body as sent.
pub(crate) fn encode(site: u32, body: &[u8]) -> io::Result<(Option<&'static str>, Vec<u8>)> {
    let (level, mut sent) = (Compression::fast(), Vec::new());
    let (first, second) = body.split_at(body.len() / 2);
    let (coding, mut encoder): (_, Box<dyn Read>) = match site % 30 {
        2 => ("x-gzip", Box::new(GzEncoder::new(body, level))),
        3 => ("GZIP", Box::new(GzEncoder::new(first, level).chain(GzEncoder::new(second, level)))),
        4 => ("deflate", Box::new(ZlibEncoder::new(body, level))),
        5 => ("deflate", Box::new(DeflateEncoder::new(body, level))),
        _ => return Ok((None, body.to_vec())),
    };
    encoder.read_to_end(&mut sent)?;
    Ok((Some(coding), sent))
}
