//! Rows of cells. A plain list is the case of one column.

use super::cell::{clean, is_address, is_blank, without_label};
use super::{ListError, Listed};

/// Words in a heading that mark the column of addresses, best first.
const HEADINGS: [&[&str]; 4] = [
    &["feed", "rss", "xmlurl", "feedurl", "sitemap"],
    &["url", "urls", "link", "address", "adresse", "lenke", "nettadresse"],
    &[
        "website",
        "site",
        "domain",
        "domains",
        "homepage",
        "web",
        "nettside",
        "nettsted",
        "domene",
        "hjemmeside",
    ],
    // As often a column of names, some of which look like domains.
    &["source", "sources", "kilde"],
];
/// Words that make it a column of other addresses, or no heading at all.
const NOT_HEADINGS: [&str; 8] = ["logo", "icon", "image", "picture", "email", "not", "bad", "invalid"];
const MAX_TITLE_ROWS: usize = 3;

struct Row {
    line: usize,
    cells: Vec<String>,
}

impl Row {
    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(String::as_str).filter(|cell| !cell.is_empty())
    }
}

pub(super) fn read(text: &str) -> Result<Vec<Listed>, ListError> {
    let rows = best_split(text);
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let mut columns: Vec<usize> =
        (0..width).filter(|column| rows.iter().any(|row| is_address(row.cell(*column)))).collect();
    let is_header = |row: &Row| {
        !row.filled().any(is_address) && columns.iter().any(|column| rank(row.cell(*column)).is_some())
    };
    let first_data = rows.iter().position(|row| row.filled().any(is_address)).unwrap_or(rows.len());
    let header = rows[..first_data].iter().rposition(is_header);
    // A row above the first valid address is data, not a title, if it seems to hold a mistyped one.
    let is_mistyped = |cell: &str| cell.contains("://") || (cell.contains('.') && !cell.contains(' '));
    let first_attempt =
        rows[..first_data].iter().position(|row| columns.iter().any(|column| is_mistyped(row.cell(*column))));
    let start =
        header.map_or(if width > 1 { first_attempt.unwrap_or(first_data) } else { 0 }, |header| header + 1);

    let whole_addresses = |column: usize| rows.iter().filter(|row| row.cell(column).contains("://")).count();
    let heading_rank = |column: usize| header.and_then(|header| rank(rows[header].cell(column)));
    if columns.iter().any(|column| heading_rank(*column).is_some()) {
        columns.retain(|column| heading_rank(*column).is_some());
    } else if columns.iter().any(|column| whole_addresses(*column) > 0) {
        // A name such as "Example.com" is no address beside a column of real ones.
        columns.retain(|column| whole_addresses(*column) > 0);
    }
    // An export of ours has `url`, `state` and `feed`, and only `url` is what was registered.
    let is_our_export =
        header.is_some_and(|header| rows[header].cells.starts_with(&["url".into(), "state".into()]));
    columns.sort_by_key(|column| (!is_our_export).then(|| heading_rank(*column)));
    if let [first, second, ..] = columns[..]
        && heading_rank(first).is_none()
        && let Some(row) = rows.iter().find(|row| is_address(row.cell(first)) && is_address(row.cell(second)))
    {
        return Err(ListError::SeveralAddresses { line: row.line });
    }

    let repeats_header = |row: &&Row| header.is_some_and(|header| rows[header].cells == row.cells);
    let listed = rows[start.min(rows.len())..].iter().filter(|row| !repeats_header(row)).map(|row| {
        let given = columns.iter().map(|column| row.cell(*column)).find(|cell| !is_blank(cell));
        let text = match given {
            Some(cell) => without_label(cell).to_owned(),
            None if width == 1 => without_label(row.cell(0)).to_owned(),
            // Only the name, since an address in another column is not the source's.
            None => row.filled().find(|cell| !is_address(cell)).unwrap_or_default().to_owned(),
        };
        Listed { line: row.line, text }
    });
    Ok(listed.collect())
}

/// The delimiter that leaves the most rows with an address of their own. None, if that does as well:
/// addresses may hold commas and semicolons themselves.
fn best_split(text: &str) -> Vec<Row> {
    let usable = |rows: &Vec<Row>| rows.iter().filter(|row| row.filled().any(is_address)).count();
    let has_header = |rows: &Vec<Row>| {
        let mut above = rows.iter().take_while(|row| !row.filled().any(is_address));
        above.any(|row| row.cells.len() > 1 && row.filled().any(|cell| rank(cell).is_some()))
    };
    // A spreadsheet gives every row the same number of cells.
    let is_grid = |rows: &Vec<Row>| {
        rows.len() > 1 && rows.iter().all(|row| row.cells.len() > 1 && row.cells.len() == rows[0].cells.len())
    };
    // An odd quote may be an inch mark among quoted cells, or one that was never closed.
    let quotings: &[bool] =
        if text.matches('"').count().is_multiple_of(2) { &[true] } else { &[false, true] };
    [b'|', b',', b';', b'\t', 0]
        .into_iter()
        .flat_map(|delimiter| {
            quotings.iter().map(move |&quoting| without_title(split(text, delimiter, quoting)))
        })
        .max_by_key(|rows| (has_header(rows) && usable(rows) > 0, usable(rows), is_grid(rows), rows.len()))
        .unwrap_or_default()
}

/// A title may itself look like an address, as "Example.com" does. A header row below gives it away.
fn without_title(mut rows: Vec<Row>) -> Vec<Row> {
    let is_title = |row: &&Row| row.filled().count() == 1 && !row.cell(0).contains("://");
    let titles = rows.iter().take(MAX_TITLE_ROWS).take_while(is_title).count();
    if let [header, first, ..] = &rows[titles..]
        && header.filled().count() > 1
        && !header.filled().any(is_address)
        && header
            .cells
            .iter()
            .zip(&first.cells)
            .any(|(heading, cell)| rank(heading).is_some() && is_address(cell))
        && first.filled().count() > 1
    {
        rows.drain(..titles);
    }
    rows
}

fn split(text: &str, delimiter: u8, quoting: bool) -> Vec<Row> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .quoting(quoting)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let rows = reader.records().filter_map(Result::ok).filter_map(|record| {
        let start = record.position()?;
        let blank_lines = text
            .get(usize::try_from(start.byte()).ok()?..)?
            .bytes()
            .take_while(|byte| *byte == b'\n')
            .count();
        Some(Row {
            line: usize::try_from(start.line()).ok()? + blank_lines,
            cells: record.iter().map(clean).collect(),
        })
    });
    rows.filter(|row| !is_remark(row)).collect()
}

/// An empty row, a comment, a code fence or Excel's `sep=`. `#` and `#1` before other cells are a numbering.
fn is_remark(row: &Row) -> bool {
    let Some(first) = row.filled().next() else { return true };
    let is_numbering =
        |rest: &str| row.filled().count() > 1 && rest.chars().next().is_none_or(|next| next.is_ascii_digit());
    ["sep=", "```"].iter().any(|lead| first.starts_with(lead))
        || first.strip_prefix('#').is_some_and(|rest| !is_numbering(rest))
}

fn rank(heading: &str) -> Option<usize> {
    let heading = heading.to_lowercase();
    let words: Vec<&str> =
        heading.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    if words.len() > 3 || heading.contains("://") || words.iter().any(|word| NOT_HEADINGS.contains(word)) {
        return None;
    }
    HEADINGS.iter().position(|names| words.iter().any(|word| names.contains(word)))
}
