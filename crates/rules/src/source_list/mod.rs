//! The lists of sources that people have: OPML, spreadsheets, and one address per line.

pub(crate) mod cell;
mod delimited;
mod opml;

use url::Url;

use crate::{AddressError, is_file, parse_address, text};

/// The largest list that is read.
pub const MAX_BYTES: usize = 20_000_000;

/// What a list gives as a source. It may turn out not to be an address.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct Listed {
    /// Counted from 1.
    pub line: usize,
    /// The cell or attribute, without quotes, bullets or a label.
    pub text: String,
}

impl Listed {
    #[doc(hidden)]
    pub fn new(line: usize, text: &str) -> Self {
        Self { line, text: text.to_owned() }
    }
}

/// Why a whole file is refused. Each message follows a mention of the file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ListError {
    /// Over [`MAX_BYTES`].
    #[error("it is larger than the limit of {} MB", MAX_BYTES / 1_000_000)]
    TooLarge,
    /// A zip archive, or an Excel or OpenDocument file.
    #[error("it is a workbook or an archive; save the list as CSV")]
    Workbook,
    /// XML or HTML that is not OPML.
    #[error("it is a feed or a page, not a list of them; give its address to `sources add`")]
    Markup,
    /// More than one column holds addresses, and no heading says which is meant.
    #[error("line {line} has several addresses; add a header row that calls the right column \"url\"")]
    SeveralAddresses {
        /// The first row with two addresses, counted from 1.
        line: usize,
    },
    /// Nothing is left once headings, comments and blank lines are skipped.
    #[error("it lists no address")]
    Empty,
}

/// Why one entry cannot be a source.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SourceError {
    /// It is not an address that the crawler requests.
    #[error(transparent)]
    Address(#[from] AddressError),
    /// Its extension shows a file, and not a page or listing.
    #[error("this is a picture, sound, video or file, which is never fetched")]
    File,
}

/// The source's address, and the spelling to register it under.
pub fn parse_source(typed: &str) -> Result<(Url, String), SourceError> {
    let url = parse_address(typed)?;
    if is_file(&url) {
        return Err(SourceError::File);
    }
    let is_whole = Url::parse(typed).is_ok_and(|parsed| parsed == url) && !typed.contains(char::is_control);
    let spelling = if is_whole { typed.trim() } else { url.as_str() }.to_owned();
    Ok((url, spelling))
}

/// Reads OPML, delimited text or a plain list, in any encoding. Pass each entry to [`parse_source`].
pub fn parse(bytes: &[u8]) -> Result<Vec<Listed>, ListError> {
    if bytes.len() > MAX_BYTES {
        return Err(ListError::TooLarge);
    }
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(ListError::Workbook);
    }
    let text =
        text::decode_file(bytes, || text::guess(bytes, true, None)).replace(['\u{feff}', '\u{1a}'], "");
    let start = text.trim_start().get(..5).unwrap_or_default().to_ascii_lowercase();
    let listed = if opml::recognises(&text) {
        opml::read(&text)
    } else if ["<?xml", "<!doc", "<html", "<rss ", "<feed"].contains(&start.as_str()) {
        return Err(ListError::Markup);
    } else {
        delimited::read(&text)?
    };
    if listed.is_empty() { Err(ListError::Empty) } else { Ok(listed) }
}

#[cfg(test)]
mod tests;
