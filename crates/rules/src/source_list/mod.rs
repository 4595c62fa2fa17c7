//! The lists of sources that people have: OPML, spreadsheets, our own exports, and one address per line.

mod address;
pub(crate) mod cell;
mod delimited;
mod field;
mod json_lines;
mod layout;
mod opml;
mod rows;

pub use self::address::{SourceError, parse_source};
pub use self::field::{SourceField, join_patterns};
pub use crate::address::source_key;
use crate::table::records;

/// The largest list that is read.
pub const MAX_BYTES: usize = 20_000_000;

/// What a list gives as a source. It may turn out not to be an address.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Listed {
    /// Counted from 1.
    pub line: usize,
    /// The cell or attribute, without quotes, bullets or a label.
    pub text: String,
    /// What the line sets, not yet checked.
    #[doc(hidden)]
    pub fields: Vec<(SourceField, String)>,
    /// What a `name` or `title` column has. Unlike a field, a bad one does not spoil the line.
    #[doc(hidden)]
    pub name: Option<String>,
    #[doc(hidden)]
    pub fault: Option<LineFault>,
    /// What a line with no address says instead. It is apart from `text`, since a title may look like one.
    label: String,
}

impl Listed {
    #[doc(hidden)]
    pub fn new(line: usize, text: &str) -> Self {
        Self {
            line,
            text: text.to_owned(),
            fields: Vec::new(),
            name: None,
            fault: None,
            label: String::new(),
        }
    }

    fn faulty(line: usize, label: &str, fault: LineFault) -> Self {
        Self { fault: Some(fault), label: label.to_owned(), ..Self::new(line, "") }
    }

    /// What a person would know the line by.
    #[doc(hidden)]
    pub fn label(&self) -> &str {
        if self.text.is_empty() { &self.label } else { &self.text }
    }
}

/// Why a line cannot be used, whatever its address.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
#[doc(hidden)]
pub enum LineFault {
    #[error("it has no address")]
    NoAddress,
    #[error("a spreadsheet has left an error in place of a value")]
    SpreadsheetError,
    #[error("its cells do not line up with the header; put quotes around any cell with a comma")]
    Misaligned,
    #[error("include and exclude take patterns such as /news/, not yes or no; rename that column")]
    NotPatterns,
    #[error("a quote is left open, and takes in the lines below; close it")]
    OpenQuote,
    #[error("it is not a JSON object; write one on each line")]
    NotJson,
}

/// Every line of a file but blank ones, comments, its header and its folders.
#[derive(Debug, Default)]
#[doc(hidden)]
pub struct List {
    pub entries: Vec<Listed>,
    /// What was taken for a title or a heading.
    pub passed_over: Vec<Listed>,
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

/// Reads OPML, JSON Lines, delimited text or a plain list, in any encoding. Pass each entry to [`parse_source`].
pub fn parse(bytes: &[u8]) -> Result<Vec<Listed>, ListError> {
    Ok(read(bytes)?.entries)
}

/// Like [`parse`], with the lines that it passes over.
#[doc(hidden)]
pub fn read(bytes: &[u8]) -> Result<List, ListError> {
    if bytes.len() > MAX_BYTES {
        return Err(ListError::TooLarge);
    }
    let text = records::decode(bytes).ok_or(ListError::Workbook)?;
    let start = text.trim_start().get(..5).unwrap_or_default().to_ascii_lowercase();
    let list = if opml::recognises(&text) {
        opml::read(&text)
    } else if ["<?xml", "<!doc", "<html", "<rss ", "<feed"].contains(&start.as_str()) {
        return Err(ListError::Markup);
    } else if text.trim_start().starts_with('{') {
        List { entries: json_lines::read(&text), passed_over: Vec::new() }
    } else {
        delimited::read(&text)?
    };
    if list.entries.is_empty() { Err(ListError::Empty) } else { Ok(list) }
}

#[cfg(test)]
mod tests;
