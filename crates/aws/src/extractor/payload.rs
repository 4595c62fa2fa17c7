//! A page as the payload of a call.

use std::io::{self, Read, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use mannerly_crawl::Page;
use mannerly_crawl::items::FORMAT;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Well over the largest page that a policy allows. It keeps a stray payload from filling the memory.
const MOST_BYTES: u64 = 16 << 20;

/// A page as it is sent to the extractor function. Only `format` has a fixed shape, so that a newer payload
/// is refused as newer and not as malformed. It is not `Debug`, which keeps its page out of the logs.
#[derive(Serialize, Deserialize)]
pub struct ExtractorPayload {
    format: u32,
    #[serde(default)]
    page: Value,
    /// Gzipped, then in base64.
    #[serde(default)]
    body: Value,
}

/// Why a page could not be packed or unpacked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PayloadError {
    /// A newer release wrote it.
    #[error("the page has format {found}, and this Mannerly reads up to format {FORMAT}")]
    Newer {
        /// The format number that it has.
        found: u32,
    },
    /// The page's metadata is not the expected JSON.
    #[error("the page's description cannot be read: {0}")]
    Description(#[from] serde_json::Error),
    /// The body could not be encoded or decoded.
    #[error("the page's body cannot be read: {0}")]
    Body(#[from] io::Error),
}

impl ExtractorPayload {
    pub(super) fn pack(page: &Page) -> Result<Vec<u8>, PayloadError> {
        let mut zipper = GzEncoder::new(Vec::new(), Compression::fast());
        zipper.write_all(&page.body)?;
        let body = BASE64_STANDARD.encode(zipper.finish()?).into();
        Ok(serde_json::to_vec(&Self { format: FORMAT, page: serde_json::to_value(page)?, body })?)
    }

    /// The page, with its body decompressed.
    pub fn unpack(self) -> Result<Page, PayloadError> {
        if self.format > FORMAT {
            return Err(PayloadError::Newer { found: self.format });
        }
        let mut page: Page = serde_json::from_value(self.page)?;
        let encoded = self.body.as_str().ok_or_else(|| io::Error::other("it is not a string"))?;
        let zipped = BASE64_STANDARD.decode(encoded).map_err(io::Error::other)?;
        let mut body = Vec::new();
        GzDecoder::new(zipped.as_slice()).take(MOST_BYTES).read_to_end(&mut body)?;
        page.body = body.into();
        Ok(page)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const LAMBDA_PAYLOAD_LIMIT: usize = 6_000_000;

    #[test]
    fn the_largest_page_fits_a_call_even_if_it_does_not_compress() {
        let mut page: Page = serde_json::from_value(json!({
            "visit": { "url": "https://shop.example/p/1", "run": 1, "at": "2026-01-01T00:00:00Z" },
            "agent": "ExampleBot",
            "heeds_tdm": false,
            "content_type": "text/html",
            "wanted": { "offers": { "validators": {} } },
        }))
        .unwrap();
        let mut noise = vec![0; 4_000_000];
        fastrand::Rng::with_seed(1).fill(&mut noise);
        page.body = noise.into();

        let payload = ExtractorPayload::pack(&page).unwrap();
        assert!(payload.len() < LAMBDA_PAYLOAD_LIMIT, "{} bytes", payload.len());
        let arrived = serde_json::from_slice::<ExtractorPayload>(&payload).unwrap().unpack().unwrap();
        assert_eq!(arrived.url(), page.url());
        assert!(arrived.body == page.body);
    }

    #[test]
    fn a_newer_payload_is_refused_whatever_its_shape() {
        let newer: ExtractorPayload =
            serde_json::from_value(json!({ "format": FORMAT + 1, "pages": [] })).unwrap();
        assert!(matches!(newer.unpack(), Err(PayloadError::Newer { .. })));
    }
}
