//! Lists of matches, as spreadsheets and `export matches` write them: two offers to a row.

use crate::source_list::cell::{clean, is_address};
use crate::table::records;

/// The largest list that is read.
pub const MAX_BYTES: usize = 100_000_000;

/// One row of a list.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct ListedMatch {
    /// Counted from 1.
    pub line: usize,
    /// They may turn out not to exist.
    pub offers: Result<[ListedOffer; 2], RowFault>,
    /// Its `state` is `refused`.
    pub is_refused: bool,
}

/// How a row names an offer.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct ListedOffer {
    /// An address, an id or a GTIN.
    pub name: String,
    /// From an export's `a_id` or `b_id`.
    pub id: Option<String>,
}

/// Why a row does not name two offers.
#[derive(Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RowFault {
    /// One of its two cells is empty.
    #[error("it does not name two offers")]
    Incomplete,
    /// A spreadsheet has turned a GTIN into a number such as 7.03801E+12.
    #[error("a spreadsheet has rounded the GTIN {0}; format its column as text, and enter it again")]
    Rounded(String),
    /// Its `state` is none of ours, and could mean either.
    #[error("its state is \"{0}\"; write joined, suggested or refused, or leave it empty")]
    State(String),
}

/// Why a whole file is refused. Each message follows a mention of the file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MatchListError {
    /// Over [`MAX_BYTES`].
    #[error("it is larger than the limit of {} MB", MAX_BYTES / 1_000_000)]
    TooLarge,
    /// A zip archive, or an Excel or OpenDocument file.
    #[error("it is a workbook or an archive; save the list as CSV")]
    Workbook,
    /// More than two columns name offers, and no heading says which are meant.
    #[error("more than two columns name offers; add a header row that calls the right ones \"a\" and \"b\"")]
    SeveralColumns,
    /// Nothing in it looks like a match.
    #[error("no row has two addresses, ids or GTINs")]
    Empty,
}

struct Row {
    line: usize,
    cells: Vec<String>,
}

impl Row {
    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    fn column(&self, heading: &str) -> Option<usize> {
        self.cells.iter().position(|cell| cell.replace([' ', '-'], "_").eq_ignore_ascii_case(heading))
    }

    fn offers(&self) -> usize {
        self.cells.iter().filter(|cell| names_an_offer(cell)).count()
    }
}

/// Reads delimited text in any encoding, or the JSON Lines of an export. Other columns are passed over.
pub fn parse(bytes: &[u8]) -> Result<Vec<ListedMatch>, MatchListError> {
    if bytes.len() > MAX_BYTES {
        return Err(MatchListError::TooLarge);
    }
    let text = records::decode(bytes).ok_or(MatchListError::Workbook)?;
    let rows = if text.trim_start().starts_with('{') { json_lines(&text) } else { delimited(&text) };
    let first_data = rows.iter().position(|row| row.offers() >= 2).unwrap_or(rows.len());
    let named = rows[..first_data].iter().rposition(|row| row.column("a").and(row.column("b")).is_some());
    let header = named.map(|at| &rows[at]);
    let columns = match header.and_then(|header| header.column("a").zip(header.column("b"))) {
        Some((a, b)) => [a, b],
        None => columns_of_offers(&rows)?,
    };
    // Above the first good row, one that names an offer is a bad row and not a title.
    let is_data =
        |row: &Row| row.cells.len() > 1 && columns.iter().any(|column| names_an_offer(row.cell(*column)));
    let start = named.map_or_else(|| rows.iter().position(is_data).unwrap_or(first_data), |at| at + 1);
    let is_repeated_heading = |row: &&Row| rows[..start].iter().any(|above| above.cells == row.cells);
    let listed = |row: &Row| {
        let under = |heading| Some(row.cell(header?.column(heading)?)).filter(|cell| !cell.is_empty());
        let state = under("state").unwrap_or("joined").to_lowercase();
        let offers = match state.as_str() {
            "joined" | "suggested" | "refused" => offer(row.cell(columns[0]), under("a_id"))
                .and_then(|a| Ok([a, offer(row.cell(columns[1]), under("b_id"))?])),
            _ => Err(RowFault::State(state.clone())),
        };
        ListedMatch { line: row.line, offers, is_refused: state == "refused" }
    };
    Ok(rows[start..].iter().filter(|row| !is_repeated_heading(row)).map(listed).collect())
}

fn offer(name: &str, id: Option<&str>) -> Result<ListedOffer, RowFault> {
    let name = Some(name).filter(|name| !name.is_empty()).or(id).ok_or(RowFault::Incomplete)?;
    if is_rounded(name) {
        return Err(RowFault::Rounded(name.to_owned()));
    }
    // A spreadsheet may give a GTIN decimals, or take its first zeros.
    let digits = name.trim_end_matches('0').strip_suffix(['.', ',']).unwrap_or(name);
    let name = match digits.len() {
        9..=11 if is_gtin(digits) => format!("{digits:0>12}"),
        _ if is_gtin(digits) => digits.to_owned(),
        _ => name.to_owned(),
    };
    Ok(ListedOffer { name, id: id.map(str::to_owned) })
}

fn is_gtin(cell: &str) -> bool {
    cell.len() >= 8 && cell.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_rounded(cell: &str) -> bool {
    cell.contains(['e', 'E']) && cell.replace(',', ".").parse::<f64>().is_ok()
}

fn names_an_offer(cell: &str) -> bool {
    let is_id = || cell.contains('~') && !cell.contains([' ', ',', ';', '\t', '|']);
    let whole = cell.split(['.', ',']).next().unwrap_or_default();
    is_gtin(whole) && cell.len() <= whole.len() + 3 || is_rounded(cell) || is_address(cell) || is_id()
}

/// A column of shops' names, such as `a.example`, is passed over if two others are fuller names of offers.
fn columns_of_offers(rows: &[Row]) -> Result<[usize; 2], MatchListError> {
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let is_more_than_a_shop =
        |cell: &str| cell.trim_end_matches('/').contains(['/', '~']) || !is_address(cell);
    let count = |column: usize| {
        let cells = rows.iter().map(|row| row.cell(column));
        cells.filter(|cell| names_an_offer(cell) && is_more_than_a_shop(cell)).count()
    };
    let mut counts: Vec<(usize, usize)> =
        (0..width).map(|column| (count(column), column)).filter(|it| it.0 > 0).collect();
    counts.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
    match counts[..] {
        [_, (second, _), (third, _), ..] if 2 * third >= second => Err(MatchListError::SeveralColumns),
        [(_, one), (_, other), ..] => Ok([one.min(other), one.max(other)]),
        _ => Err(MatchListError::Empty),
    }
}

/// By the delimiter that leaves the most rows with two offers.
fn delimited(text: &str) -> Vec<Row> {
    const SAMPLE: usize = 200;
    let usable = |delimiter: &u8| {
        let rows: Vec<Row> = split(text, *delimiter).take(SAMPLE).collect();
        let has_header = rows.iter().any(|row| row.column("a").and(row.column("b")).is_some());
        (rows.iter().filter(|row| row.offers() >= 2).count(), has_header)
    };
    // Of equals the last is taken: addresses may hold commas, and names spaces.
    split(text, [b' ', b',', b'|', b';', b'\t'].into_iter().max_by_key(usable).unwrap_or(b',')).collect()
}

fn split(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let rows = records::split(text, delimiter, true)
        .map(|record| Row { line: record.line, cells: record.cells.iter().map(clean).collect() });
    let is_comment =
        |row: &Row| row.cell(0).starts_with(['#', '`']) && row.cell(0).len() > 1 && row.offers() < 2;
    rows.filter(move |row| row.cells.iter().any(|cell| !cell.is_empty()) && !is_comment(row))
}

fn json_lines(text: &str) -> Vec<Row> {
    const FIELDS: [&str; 5] = ["a", "b", "a_id", "b_id", "state"];
    let row = |(line, text): (usize, &str)| {
        let object: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
        Row { line, cells: FIELDS.map(|field| object[field].as_str().unwrap_or_default().to_owned()).into() }
    };
    let header = Row { line: 0, cells: FIELDS.map(str::to_owned).into() };
    [header]
        .into_iter()
        .chain((1..).zip(text.lines()).filter(|(_, text)| !text.trim().is_empty()).map(row))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<String> {
        let shown = |row: ListedMatch| match row.offers {
            Ok([a, b]) => format!("{} {} {}", row.line, a.name, b.name),
            Err(fault) => format!("{} {fault:?}", row.line),
        };
        parse(text.as_bytes()).unwrap().into_iter().map(shown).collect()
    }

    #[test]
    fn a_list_is_read_however_it_was_saved() {
        for (line, text) in [
            (1, "a.test/1,2000000000015"),
            (1, "a.test/1 2000000000015\n"),
            (2, "\u{feff}Ours;Theirs\r\n\"a.test/1\";2000000000015,00\r\n;\r\n"),
            (4, "Matches for May\n\nShop\tNo\tOurs\tTheirs\na.test\t1\ta.test/1\t'2000000000015"),
            (2, "note,b,picture,a\nx,2000000000015,a.test/1.jpg,a.test/1"),
            (1, r#"{"a":"a.test/1","b":"2000000000015","state":"suggested"}"#),
        ] {
            assert_eq!(read(text), [format!("{line} a.test/1 2000000000015")], "{text}");
        }
    }

    #[test]
    fn no_bad_row_is_passed_over() {
        let rows = read("a.test/1,\na.test/2,b.test/2\nboot,shoe\na.test/4,2.00000E+12");
        assert_eq!(
            rows,
            ["1 Incomplete", "2 a.test/2 b.test/2", "3 boot shoe", "4 Rounded(\"2.00000E+12\")"]
        );
        assert_eq!(read("a,b,state\na.test/1,b.test/1,wrong"), ["2 State(\"wrong\")"]);
        assert!(matches!(parse(b"a.test/1,b.test/1,c.test/1"), Err(MatchListError::SeveralColumns)));
        assert!(matches!(parse(b"boot,shoe"), Err(MatchListError::Empty)));
    }
}
