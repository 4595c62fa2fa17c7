//! Text to rows, when nothing says what stands between the cells.

use super::cell::{clean, heading_rank, is_address, is_attempt, is_spreadsheet_error};
use crate::table::records::{self, Record};

const MAX_TITLE_ROWS: usize = 3;

pub(super) struct Row {
    pub(super) line: usize,
    /// Without what surrounds an address.
    pub(super) cells: Vec<String>,
    pub(super) written: csv::StringRecord,
}

impl Row {
    fn new(Record { line, cells }: Record) -> Self {
        Self { line, cells: cells.iter().map(clean).collect(), written: cells }
    }

    pub(super) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    pub(super) fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(String::as_str).filter(|cell| !cell.is_empty())
    }

    pub(super) fn has_address(&self) -> bool {
        self.filled().any(is_address)
    }

    /// An empty row, a comment, a code fence or Excel's `sep=`.
    fn is_remark(&self) -> bool {
        let Some(first) = self.filled().next() else { return true };
        if ["sep=", "```"].iter().any(|lead| first.starts_with(lead)) {
            return true;
        }
        let Some(rest) = first.strip_prefix('#').filter(|_| !is_spreadsheet_error(first)) else {
            return false;
        };
        let is_comment = rest.starts_with([' ', '#']) || rest.contains("://") || self.cells.len() == 1;
        // `#` may head a column, and `#1` or `#OpenNews` be a name. `#a.example,Avis` is a row put aside.
        let is_numbering =
            self.filled().count() > 1 && rest.chars().next().is_none_or(|it| it.is_ascii_digit());
        let has_more = self.filled().skip(1).any(|cell| is_attempt(cell) || heading_rank(cell).is_some());
        let is_lone_name = !rest.is_empty() && !rest.contains(['.', ' ']) && self.filled().count() == 1;
        is_comment || !(is_numbering || has_more || is_lone_name || heading_rank(rest).is_some())
    }

    /// Whether a quote that was left open has taken whole rows into one of its cells.
    pub(super) fn has_swallowed_rows(&self, delimiter: u8) -> bool {
        let delimiter = char::from(delimiter);
        let mut lines = self.written.iter().filter(|cell| cell.contains('\n')).flat_map(str::lines);
        lines.any(|line| line.contains(delimiter) && line.split(delimiter).any(is_address))
    }
}

/// A file's rows, without remarks.
#[derive(Default)]
pub(super) struct Split {
    pub(super) delimiter: u8,
    pub(super) titles: Vec<Row>,
    pub(super) rows: Vec<Row>,
}

impl Split {
    /// By the delimiter that leaves the most rows with an address of their own. By none, if that does as well:
    /// addresses may hold commas and semicolons themselves.
    pub(super) fn best(text: &str) -> Self {
        // An odd quote may be an inch mark among quoted cells, or one that was never closed.
        let quotings: &[bool] =
            if text.matches('"').count().is_multiple_of(2) { &[true] } else { &[false, true] };
        [b'|', b',', b';', b'\t', 0]
            .into_iter()
            .flat_map(|delimiter| quotings.iter().map(move |&quoting| Self::by(text, delimiter, quoting)))
            .max_by_key(Self::merit)
            .unwrap_or_default()
    }

    fn by(text: &str, delimiter: u8, quoting: bool) -> Self {
        let rows = records::split(text, delimiter, quoting).map(Row::new);
        let mut rows: Vec<Row> = rows.filter(|row| !row.is_remark()).collect();
        let titles = rows.drain(..titles(&rows)).collect();
        Self { delimiter, titles, rows }
    }

    fn merit(&self) -> (bool, usize, bool, usize) {
        let rows = &self.rows;
        let usable = rows.iter().filter(|row| row.has_address()).count();
        let mut above = rows.iter().take_while(|row| !row.has_address());
        let has_header =
            above.any(|row| row.cells.len() > 1 && row.filled().any(|cell| heading_rank(cell).is_some()));
        let has_data = usable > 0 || rows.iter().flat_map(Row::filled).any(|cell| cell.contains("://"));
        // A spreadsheet gives every row the same number of cells.
        let is_grid = rows.len() > 1
            && rows.iter().all(|row| row.cells.len() > 1 && row.cells.len() == rows[0].cells.len());
        (has_header && has_data, usable, is_grid, rows.len())
    }
}

/// A title may itself look like an address, as "Example.com" does. A header row below gives it away.
fn titles(rows: &[Row]) -> usize {
    let is_title = |row: &&Row| row.filled().count() == 1 && !row.cell(0).contains("://");
    let titles = rows.iter().take(MAX_TITLE_ROWS).take_while(is_title).count();
    let [header, first, ..] = &rows[titles..] else { return 0 };
    let mut columns = header.cells.iter().zip(&first.cells);
    let is_header = header.filled().count() > 1
        && !header.has_address()
        && columns.any(|(heading, cell)| heading_rank(heading).is_some() && is_address(cell));
    if is_header && first.filled().count() > 1 { titles } else { 0 }
}
