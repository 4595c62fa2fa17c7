//! Rows of cells. A plain list is the case of one column.

use super::cell::{is_address, is_blank, is_plain_heading, is_spreadsheet_error, without_label};
use super::field::{SourceField, is_export, name_column, setting};
use super::layout::Layout;
use super::rows::{Row, Split};
use super::{LineFault, List, ListError, Listed};
use crate::table::records::{heading, value};

pub(super) fn read(text: &str) -> Result<List, ListError> {
    let Split { delimiter, titles, rows } = Split::best(text);
    let layout = Layout::of(&rows)?;
    let (above, data) = rows.split_at(layout.start);
    let is_header = |row: &Row| layout.header.is_some_and(|header| header.cells == row.cells);
    let headings: Vec<String> = layout.header.iter().flat_map(|it| &it.written).map(heading).collect();
    let (names, is_export) = (name_column(&headings), is_export(&headings));
    let settings: Vec<(usize, &String)> =
        headings.iter().enumerate().filter(|(_, name)| SourceField::under(name).is_some()).collect();

    let listed = |row: &Row| {
        let mut listed = address(row, &layout);
        let header_width = layout.header.map_or(0, |header| header.cells.len());
        let overflows = row.written.iter().skip(header_width).any(|cell| !cell.is_empty());
        let has_stray =
            layout.header.is_some() && row.cells.iter().skip(header_width).any(|it| is_address(it));
        if row.has_swallowed_rows(delimiter) {
            listed.fault = Some(LineFault::OpenQuote);
        } else if has_stray || (overflows && !settings.is_empty()) {
            listed.fault = Some(LineFault::Misaligned);
        }
        for (column, name) in &settings {
            let cell = row.written.get(*column).and_then(|cell| given(name, cell)).unwrap_or_default();
            if is_spreadsheet_error(cell) {
                listed.fault.get_or_insert(LineFault::SpreadsheetError);
            } else if !is_export && is_answer(name, cell) {
                listed.fault.get_or_insert(LineFault::NotPatterns);
            }
            listed.fields.extend(setting(name, cell));
        }
        let name = names.and_then(|column| given("credit", row.written.get(column)?));
        listed.name = name.filter(|it| !it.is_empty() && !is_spreadsheet_error(it)).map(str::to_owned);
        listed
    };
    // "Avis,feed gone" passes for a header too, so only one that can be nothing else goes unmentioned.
    let is_plainly_header =
        |row: &Row| is_header(row) && layout.columns.iter().any(|column| is_plain_heading(row.cell(*column)));
    let passed_over = titles.iter().chain(above).filter(|row| !is_plainly_header(row));
    Ok(List {
        entries: data.iter().filter(|row| !is_header(row)).map(listed).collect(),
        passed_over: passed_over.map(|row| Listed::new(row.line, &summary(row))).collect(),
    })
}

fn address(row: &Row, layout: &Layout<'_>) -> Listed {
    let cells = || layout.columns.iter().map(|column| row.cell(*column));
    let unnamed = cells().find(|cell| !layout.are_named && is_address(cell));
    let alone = || Some(row.cell(0)).filter(|_| row.cells.len() == 1 && !layout.are_named);
    match unnamed.or_else(|| cells().find(|cell| !is_blank(cell))).or_else(alone) {
        Some(cell) if is_spreadsheet_error(cell) => {
            Listed::faulty(row.line, &summary(row), LineFault::SpreadsheetError)
        }
        Some(cell) => Listed::new(row.line, without_label(cell)),
        // An address in another column is not the source's.
        None => Listed::faulty(row.line, &summary(row), LineFault::NoAddress),
    }
}

/// A name is taken as it is written, since "NA" and "'t Nieuws" are names. An export puts an apostrophe
/// only before what a spreadsheet would run.
fn given<'a>(heading: &str, cell: &'a str) -> Option<&'a str> {
    if SourceField::under(heading) != Some(SourceField::Credit) {
        return value(cell);
    }
    let guarded = cell.strip_prefix('\'').filter(|rest| !rest.starts_with(char::is_alphanumeric));
    Some(guarded.unwrap_or(cell)).filter(|name| !["-", "n/a"].iter().any(|it| name.eq_ignore_ascii_case(it)))
}

/// A column "Include?" with "yes" in it would otherwise keep the source to pages with "yes" in their address.
fn is_answer(heading: &str, cell: &str) -> bool {
    let answers = ["yes", "no", "y", "n", "x", "true", "false", "1", "0", "ja", "nei", "✓"];
    ["include", "exclude"].contains(&heading) && answers.iter().any(|it| cell.eq_ignore_ascii_case(it))
}

fn summary(row: &Row) -> String {
    row.filled().collect::<Vec<_>>().join(", ")
}
