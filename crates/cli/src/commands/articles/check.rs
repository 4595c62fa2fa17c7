//! `mannerly articles check`

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use mannerly_rules::{Preset, text};
use mannerly_summary::{Inspection, Inspector, Submission};
use serde_json::{Value, json};

use crate::commands::Rejects;
use crate::deployment::Deployment;
use crate::output::Rows;

const MAX_FILE_BYTES: u64 = 500_000_000;
const MAX_LINE_BYTES: usize = 2_000_000;

const COLUMNS: [&str; 7] = ["faults", "doubts", "line", "checker", "evidence", "tokens", "error"];

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// JSON Lines of text, summary and, optionally, title and headline; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
}

pub(crate) async fn run(arguments: Arguments, deployment: &Deployment) -> Result<()> {
    let mut inspector = inspector(deployment).await?;
    let file = read(&arguments.file).with_context(|| format!("cannot read {}", arguments.file.display()))?;
    if file.trim_ascii().is_empty() {
        eprintln!("note: there is nothing to check; give one JSON object on each line");
    }
    let (mut rows, mut rejects) = (Rows::json_lines(&COLUMNS), Rejects::default());
    for (number, line) in (1_u64..).zip(lines(&file)).filter(|(_, line)| !line.trim_ascii().is_empty()) {
        let inspection = inspect(&mut inspector, line).await;
        let inspection = inspection.unwrap_or_else(|error| Inspection::default().failed(error.to_string()));
        if let Some(error) = &inspection.error {
            rejects.add(&format!("line {number}"), error);
        }
        let mut row = json!(inspection);
        row["line"] = number.into();
        rows.write(&row)?;
    }
    rows.finish()?;
    rejects.finish()
}

/// A policy that merely lies in the folder is not used, since its checker costs money.
async fn inspector(deployment: &Deployment) -> Result<Inspector> {
    if !deployment.config_was_named() && deployment.data_folder().is_some() {
        let path = deployment.config_path();
        if path.exists() {
            eprintln!(
                "note: only code checks these; `--config {}` adds the policy's limits and checker",
                path.display()
            );
        }
        return Ok(Inspector::default());
    }
    let policy =
        deployment.policy().await?.context("there is no policy in force; name a file with --config")?;
    ensure!(policy.preset == Preset::News, "a prices bot has no summaries; name a news policy, or none");
    Inspector::of(&policy.summary).await.map_err(|error| anyhow!(error))
}

/// As UTF-8. Windows PowerShell redirects output as UTF-16.
fn read(path: &Path) -> Result<Vec<u8>> {
    let input: Box<dyn Read> =
        if path == "-" { Box::new(std::io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    input.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_FILE_BYTES, "it is larger than {} MB", MAX_FILE_BYTES / 1_000_000);
    let decoded =
        text::is_utf16(&bytes).then(|| text::decode(&bytes, || encoding_rs::UTF_8)).map(Cow::into_owned);
    Ok(decoded.map_or(bytes, String::into_bytes))
}

/// With any line ending. Files that were joined may have a byte order mark on any line.
fn lines(file: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = file.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii_end);
    lines
        .flat_map(|line| line.split(|byte| *byte == b'\r'))
        .map(|line| line.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(line))
}

async fn inspect(inspector: &mut Inspector, line: &[u8]) -> Result<Inspection> {
    ensure!(line.len() <= MAX_LINE_BYTES, "it is longer than {} MB", MAX_LINE_BYTES / 1_000_000);
    let line = str::from_utf8(line).map_err(|_| anyhow!("it is not UTF-8; save the file as UTF-8"))?;
    let row = match serde_json::from_str(line) {
        Ok(Value::Object(row)) => row,
        Ok(_) => bail!("it is not a JSON object; write one object on each line"),
        Err(error) => bail!("it is not JSON at column {}; write one object on each line", error.column()),
    };
    let optional = |name: &str| match row.get(name) {
        None | Some(Value::Null) => Ok(None),
        Some(Value::String(text)) => Ok(Some(text.as_str())),
        Some(_) => Err(anyhow!("\"{name}\" is not a string")),
    };
    let required = |name: &str| optional(name)?.with_context(|| format!("\"{name}\" is missing"));
    let submission = Submission {
        title: optional("title")?.unwrap_or_default(),
        text: required("text")?,
        // A table's empty cell is exported as "".
        headline: optional("headline")?.filter(|headline| !headline.trim().is_empty()),
        summary: required("summary")?,
    };
    ensure!(!submission.text.trim().is_empty(), "\"text\" is empty");
    Ok(inspector.inspect(&submission).await)
}
