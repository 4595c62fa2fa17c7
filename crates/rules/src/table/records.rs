//! The one reader of delimited text: a file's bytes to rows of cells, each with its line.

use crate::text;

/// A row, with the space around each cell taken off.
pub(crate) struct Record {
    /// Where it starts, counted from 1.
    pub(crate) line: usize,
    pub(crate) cells: csv::StringRecord,
}

/// `None` for a zip archive, or an Excel or OpenDocument file.
pub(crate) fn decode(bytes: &[u8]) -> Option<String> {
    let is_workbook = bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0");
    let text = || text::decode_file(bytes, || text::guess(bytes, true, None));
    (!is_workbook).then(|| text().replace(['\u{feff}', '\u{1a}'], ""))
}

/// Without `quoting`, a quote is a character like any other.
pub(crate) fn split(text: &str, delimiter: u8, quoting: bool) -> impl Iterator<Item = Record> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).quoting(quoting).has_headers(false).flexible(true).trim(csv::Trim::All);
    builder.from_reader(text.as_bytes()).into_records().filter_map(Result::ok).map(|cells| {
        let (line, byte) = cells.position().map_or((0, 0), |at| (at.line() as usize, at.byte() as usize));
        // A record's position is that of the blank lines before it.
        let blank_lines = text.bytes().skip(byte).take_while(|byte| *byte == b'\n').count();
        Record { line: line + blank_lines, cells }
    })
}

/// A column's name: in lower case, with `_` between its words.
pub(crate) fn heading(cell: &str) -> String {
    let words = cell.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}

/// The cell without what keeps it text in a spreadsheet, or `None` if it stands for no value.
pub(crate) fn value(cell: &str) -> Option<&str> {
    // Spreadsheets keep a number's zeros with ="…" or a leading apostrophe.
    let cell = cell.strip_prefix("=\"").and_then(|it| it.strip_suffix('"')).unwrap_or(cell);
    let cell = cell.strip_prefix('\'').unwrap_or(cell);
    let cell = cell.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(cell).trim();
    let is_blank =
        ["", "-", "n/a", "na", "#n/a", "null", "nan"].iter().any(|it| cell.eq_ignore_ascii_case(it));
    (!is_blank).then_some(cell)
}
