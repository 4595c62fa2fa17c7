//! `mannerly extract`

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use mannerly_extract::{ArticleDetails, Document, Entry, ListingKind, Offer, SitemapReader, field_names};
use mannerly_rules::parse_address;
use serde_json::{Value, json};
use url::Url;

use super::Rejects;
use super::export::{OFFER, columns};
use crate::output::{Rows, printable};

/// For anything but a sitemap, which is streamed.
const MAX_BYTES: u64 = 20_000_000;

const PIECE_BYTES: u64 = 64 << 10;

/// What relative links resolve against when no address is given.
const NOWHERE: &str = "https://unknown.invalid/";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    what: What,
    /// Saved files; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The address they came from, for relative links and for choosing a variant
    #[arg(long)]
    url: Option<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum What {
    /// A page's title, date and text
    Article,
    /// A page's offers, one per variant
    Product,
    /// The entries of a feed, sitemap or home page
    Links,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let typed = arguments.url.as_deref().unwrap_or(NOWHERE);
    // A fragment may name the variant, and parse_address drops it.
    let whole = Url::parse(typed).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = whole
        .map_or_else(|| parse_address(typed), Ok)
        .map_err(|why| anyhow::anyhow!("--url {typed}: {why}"))?;
    let columns = match arguments.what {
        What::Article => columns(
            &["url", "title", "published", "text", "image_url", "publication", "shown", "refused", "file"],
            field_names::<ArticleDetails>(),
        ),
        What::Product => columns(&[&OFFER[..], &["refused", "file"]].concat(), field_names::<Offer>()),
        What::Links => columns(&["url", "title", "published", "file"], Vec::new()),
    };
    let (mut rows, mut rejects) = (Rows::json_lines(&columns), Rejects::default());
    for file in &arguments.files {
        let (name, mut printed) = (file.display().to_string(), Ok(()));
        let mut print = |mut row: Value| {
            row["file"] = json!(name);
            if printed.is_ok() {
                printed = rows.write(&row);
            }
        };
        let read = read(arguments, file, &url, &mut print);
        printed?;
        rejects.check(&name, read);
    }
    rows.finish()?;
    rejects.finish()
}

fn read(arguments: &Arguments, file: &Path, url: &Url, print: &mut dyn FnMut(Value)) -> Result<()> {
    let mut input: Box<dyn Read> =
        if file == "-" { Box::new(std::io::stdin()) } else { Box::new(File::open(file)?) };
    let mut body = Vec::new();
    input.by_ref().take(PIECE_BYTES).read_to_end(&mut body)?;
    if arguments.what == What::Links && SitemapReader::recognises(&body[..body.len().min(4096)]) {
        note_kind(read_sitemap(body, input, url, print)?, file);
        return Ok(());
    }
    input.take(MAX_BYTES).read_to_end(&mut body)?;
    ensure!(body.len() as u64 <= MAX_BYTES, "larger than the limit of {} MB", MAX_BYTES / 1_000_000);
    let document = Document { url, content_type: None, body: &body };
    match arguments.what {
        What::Article => {
            let found = mannerly_extract::article(&document, None);
            note_refusal(found.evidence.as_deref(), file);
            let mut row = json!({
                "url": arguments.url.as_ref().map(|_| url),
                "title": found.title,
                "published": found.published,
                "text": found.text,
                "image_url": found.image_url,
                "publication": found.publication,
                "shown": false,
                "refused": found.refused,
            });
            let details = json!(found.details);
            field_names::<ArticleDetails>().into_iter().for_each(|name| row[&name] = details[&name].clone());
            print(row);
        }
        What::Product => {
            let found = mannerly_extract::product(&document, None);
            note_refusal(found.evidence.as_deref(), file);
            found.doubt.iter().for_each(|doubt| eprintln!("note: {}: {doubt}", file.display()));
            for offer in found.offers {
                let mut row = json!(offer);
                row["refused"] = json!(found.refused);
                print(row);
            }
        }
        What::Links => {
            let found = mannerly_extract::listing(&document);
            found.entries.into_iter().for_each(|entry| print(link(entry)));
            note_kind(found.kind, file);
        }
    }
    Ok(())
}

fn read_sitemap(
    mut piece: Vec<u8>,
    mut rest: impl Read,
    url: &Url,
    print: &mut dyn FnMut(Value),
) -> Result<ListingKind> {
    let (mut reader, mut found) = (SitemapReader::new(url), |entry| print(link(entry)));
    while !piece.is_empty() && reader.push(&piece, &mut found).is_continue() {
        piece.clear();
        rest.by_ref().take(PIECE_BYTES).read_to_end(&mut piece)?;
    }
    Ok(reader.finish(&mut found))
}

fn note_refusal(evidence: Option<&str>, file: &Path) {
    if let Some(evidence) = evidence {
        eprintln!("note: {}: refused: {}", file.display(), printable(evidence, 300));
    }
}

fn note_kind(kind: ListingKind, file: &Path) {
    match kind {
        ListingKind::StandIn => {
            eprintln!("note: {}: empty, or an error page, a challenge or a consent wall", file.display())
        }
        ListingKind::Unknown => eprintln!("note: {}: not a feed, a sitemap or a web page", file.display()),
        _ => {}
    }
}

fn link(entry: Entry) -> Value {
    json!({ "url": entry.url, "title": entry.title, "published": entry.published })
}
