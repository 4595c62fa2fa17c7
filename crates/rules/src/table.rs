//! A CSV file with named columns, as people and spreadsheets save it.

pub(crate) mod records;

use self::records::{Record, heading};

/// The largest file that is read.
pub const MAX_BYTES: usize = 50_000_000;

/// Titles and notes may stand above the header.
const MAX_ROWS_ABOVE: usize = 20;

/// Why a whole file is refused. Each message follows a mention of the file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TableError {
    /// Over [`MAX_BYTES`].
    #[error("it is larger than the limit of {} MB; split it", MAX_BYTES / 1_000_000)]
    TooLarge,
    /// A zip archive, or an Excel or OpenDocument file.
    #[error("it is a workbook or an archive; save it as CSV")]
    Workbook,
    /// No row names these columns.
    #[error("it needs a header row with the columns {0}")]
    NoHeader(String),
}

/// The rows below a header.
pub struct Table {
    text: String,
    delimiter: u8,
    header: Vec<String>,
    /// How many records the header ends.
    above: usize,
}

/// One row that is not blank.
pub struct Row<'a> {
    /// Counted from 1.
    pub line: usize,
    header: &'a [String],
    cells: csv::StringRecord,
}

impl Table {
    /// Each of `required` is one column's names, the usual one first. Names are in lower case, with `_` for a space.
    pub fn read(bytes: &[u8], required: &[&[&str]]) -> Result<Self, TableError> {
        if bytes.len() > MAX_BYTES {
            return Err(TableError::TooLarge);
        }
        let text = records::decode(bytes).ok_or(TableError::Workbook)?;
        let is_header = |(_, header): &(usize, Vec<String>)| {
            required.iter().all(|names| header.iter().any(|heading| names.contains(&heading.as_str())))
        };
        let found = [b',', b';', b'\t', b'|'].into_iter().find_map(|delimiter| {
            let rows =
                records::split(&text, delimiter, true).take(MAX_ROWS_ABOVE).map(|row| headings(&row.cells));
            Some((delimiter, rows.enumerate().find(is_header)?))
        });
        let usual =
            || required.iter().filter_map(|names| names.first().copied()).collect::<Vec<_>>().join(", ");
        let (delimiter, (place, header)) = found.ok_or_else(|| TableError::NoHeader(usual()))?;
        Ok(Self { text, delimiter, header, above: place + 1 })
    }

    /// Without blank rows, comments and repeats of the header.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let is_data = |Record { cells, .. }: &Record| {
            let mut filled = cells.iter().filter(|cell| !cell.is_empty());
            let is_remark =
                filled.next().is_none_or(|first| first.starts_with("# ") && filled.next().is_none());
            !is_remark
                && (cells.get(0).map(heading).as_ref() != self.header.first()
                    || headings(cells) != self.header)
        };
        let rows = records::split(&self.text, self.delimiter, true).skip(self.above).filter(is_data);
        rows.map(|Record { line, cells }| Row { line, header: &self.header, cells })
    }
}

impl Row<'_> {
    /// The cell under the first of `names` that the header has, unless it is blank.
    pub fn get(&self, names: &[&str]) -> Option<&str> {
        let column = names.iter().find_map(|name| self.header.iter().position(|heading| heading == name))?;
        records::value(self.cells.get(column)?)
    }

    /// Whether it has more cells than the header, as when a comma in an amount was not quoted.
    pub fn overflows(&self) -> bool {
        self.cells.iter().skip(self.header.len()).any(|cell| !cell.is_empty())
    }
}

fn headings(cells: &csv::StringRecord) -> Vec<String> {
    cells.iter().map(heading).collect()
}
