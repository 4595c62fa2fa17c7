//! Records for programs and spreadsheets.

use std::borrow::Borrow;
use std::io::{self, BufWriter, Stdout, Write};

use anyhow::Result;
use csv::QuoteStyle;
use serde_json::Value;

/// A space cannot stand between their items, as it does in other lists.
const LISTS_OF_PHRASES: [&str; 2] = ["authors", "topics"];

/// Prints the named fields of each record, in their order, with `null` for a missing one.
pub(crate) struct Rows {
    columns: Vec<String>,
    sink: Sink,
}

enum Sink {
    JsonLines(BufWriter<Stdout>),
    Csv(Box<csv::Writer<Stdout>>),
}

impl Rows {
    pub(crate) fn json_lines(columns: &[impl Borrow<str>]) -> Self {
        Self { columns: names(columns), sink: Sink::JsonLines(BufWriter::new(io::stdout())) }
    }

    pub(crate) fn csv(columns: &[impl Borrow<str>]) -> Result<Self> {
        super::say!("{}", columns.join(","))?;
        // Quoted, so that a spreadsheet which splits at semicolons finds no formula inside a cell.
        let writer = csv::WriterBuilder::new().quote_style(QuoteStyle::NonNumeric).from_writer(io::stdout());
        Ok(Self { columns: names(columns), sink: Sink::Csv(Box::new(writer)) })
    }

    pub(crate) fn write(&mut self, record: &Value) -> Result<()> {
        match &mut self.sink {
            Sink::JsonLines(out) => {
                let fields: Vec<String> =
                    self.columns.iter().map(|name| format!("\"{name}\":{}", record[name])).collect();
                writeln!(out, "{{{}}}", one_line(&fields.join(",")))?;
            }
            Sink::Csv(out) => {
                out.write_record(self.columns.iter().map(|name| cell(name, &record[name]))).map_err(
                    |error| match error.into_kind() {
                        csv::ErrorKind::Io(error) => error,
                        other => io::Error::other(format!("{other:?}")),
                    },
                )?;
            }
        }
        Ok(())
    }

    pub(crate) fn finish(self) -> Result<()> {
        Ok(match self.sink {
            Sink::JsonLines(mut out) => out.flush(),
            Sink::Csv(mut out) => out.flush(),
        }?)
    }
}

fn names(columns: &[impl Borrow<str>]) -> Vec<String> {
    columns.iter().map(|name| name.borrow().to_owned()).collect()
}

/// JSON allows these line breaks in a string, but some readers split lines at them.
fn one_line(json: &str) -> String {
    json.replace('\u{85}', "\\u0085").replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029")
}

fn cell(column: &str, value: &Value) -> String {
    let text = match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(values) => {
            let between = if LISTS_OF_PHRASES.contains(&column) { "; " } else { " " };
            values.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(between)
        }
        other => other.to_string(),
    };
    let is_formula = text.starts_with(['\t', '\r'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { format!("'{text}") } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_a_spreadsheet_would_run_stays_text() {
        for formula in ["=HYPERLINK(\"x\")", "+1+1", "-2+3", "@SUM(A1)", " =1", "\t1", "\n=1"] {
            assert_eq!(cell("title", &formula.into()), format!("'{formula}"));
        }
        assert_eq!(
            (cell("price", &"1299.50".into()), cell("price", &Value::Null)),
            ("1299.50".into(), String::new())
        );
    }
}
