//! Where a list's header, its data and its addresses are.

use super::ListError;
use super::cell::{heading_rank, is_address, is_attempt};
use super::rows::Row;

pub(super) struct Layout<'a> {
    pub(super) header: Option<&'a Row>,
    /// The first row of data, counted from 0.
    pub(super) start: usize,
    /// Those that hold addresses, the best first.
    pub(super) columns: Vec<usize>,
    /// A heading has said which they are.
    pub(super) are_named: bool,
}

impl<'a> Layout<'a> {
    pub(super) fn of(rows: &'a [Row]) -> Result<Self, ListError> {
        let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let (mut has_any, mut has_whole) = (vec![false; width], vec![false; width]);
        for (column, cell) in rows.iter().flat_map(|row| row.cells.iter().enumerate()) {
            has_whole[column] |= cell.contains("://");
            has_any[column] = has_any[column] || has_whole[column] || is_address(cell);
        }
        let mut columns: Vec<usize> = (0..width).filter(|column| has_any[*column]).collect();

        let first_good = rows.iter().position(Row::has_address).unwrap_or(rows.len());
        let above = &rows[..first_good];
        let is_header = |row: &Row| columns.iter().any(|column| heading_rank(row.cell(*column)).is_some());
        let header = above.iter().rposition(is_header);
        // With no header, a row is data unless its cell for an address could be a title or a heading.
        let is_data = |row: &Row| {
            let mut cells = columns.iter().map(|column| row.cell(*column));
            let is_word = |cell: &str| cell.chars().all(char::is_alphabetic);
            cells.any(|cell| is_attempt(cell) || (row.filled().count() > 1 && !is_word(cell)))
        };
        let start = match header {
            Some(header) => header + 1,
            None if width > 1 && !columns.is_empty() => above.iter().position(is_data).unwrap_or(first_good),
            None => 0,
        };

        let header = header.map(|header| &rows[header]);
        let rank = |column: usize| header.and_then(|header| heading_rank(header.cell(column)));
        let are_named = columns.iter().any(|column| rank(*column).is_some());
        if are_named {
            columns.retain(|column| rank(*column).is_some());
        } else if has_whole.contains(&true) {
            // A name such as "Example.com" is no address beside a column of real ones.
            columns.retain(|column| has_whole[*column]);
        }
        // An export of ours has `url`, `state` and `feed`, and only `url` is what was registered.
        let is_our_export = header.is_some_and(|it| it.cells.starts_with(&["url".into(), "state".into()]));
        columns.sort_by_key(|column| (!is_our_export).then(|| rank(*column)));
        let has_several = |row: &&Row| {
            let cells = row.cells.iter().enumerate();
            cells.filter(|(at, cell)| columns.binary_search(at).is_ok() && is_address(cell)).count() > 1
        };
        if !are_named && let Some(row) = rows.iter().find(has_several) {
            return Err(ListError::SeveralAddresses { line: row.line });
        }
        Ok(Self { header, start, columns, are_named })
    }
}
