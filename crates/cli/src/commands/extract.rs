//! `mannerly extract`

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use jiff::Timestamp;
use mannerly_crawl::Source;
use mannerly_crawl::sources::{SourceEdit, SourceField};
use mannerly_extract::{
    Article, ArticleDetails, Document, Entry, ListingKind, Offer, Selected, Selectors, SitemapReader,
    field_names,
};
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
    /// For an article: the credit, as a source's name would give it
    #[arg(long)]
    name: Option<String>,
    /// For an article: a CSS selector for the elements that hold its text
    #[arg(long, value_name = "SELECTOR")]
    text_selector: Option<String>,
    /// For an article: a CSS selector for the elements that are no part of its text
    #[arg(long, value_name = "SELECTOR")]
    leave_out_selector: Option<String>,
}

/// What a source with the same flags would have.
struct Preview {
    credit: Option<String>,
    selectors: Selectors,
}

impl Preview {
    fn of(arguments: &Arguments, url: &Url) -> Result<Self> {
        let flags = [
            (SourceField::Credit, &arguments.name),
            (SourceField::TextSelector, &arguments.text_selector),
            (SourceField::LeaveOutSelector, &arguments.leave_out_selector),
        ];
        let edit =
            SourceEdit::read(flags.iter().filter_map(|(field, typed)| Some((*field, typed.as_deref()?))))?;
        ensure!(
            edit.is_empty() || arguments.what == What::Article,
            "a name and selectors are for `extract article`"
        );
        let mut source = Source::new(url, url.as_str(), Timestamp::UNIX_EPOCH);
        edit.apply(&mut source)?;
        let selectors = Selectors::parse(source.text_selector(), source.leave_out_selector())?;
        Ok(Self { credit: source.credit, selectors })
    }

    fn note(&self, found: &Article, selected: Selected, file: &Path) {
        let note = match (found.refused, selected.miss) {
            _ if self.selectors.is_empty() => return,
            (_, Some(miss)) => miss.to_string(),
            (Some(refusal), _) => format!("selectors change nothing on a page that is refused ({refusal})"),
            _ if self.selectors.leave_out.is_some() && selected.left_out == 0 => {
                "the leave-out selector matched nothing".to_owned()
            }
            _ => return,
        };
        eprintln!("note: {}: {note}", file.display());
    }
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
    let preview = Preview::of(arguments, &url)?;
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
        let read = read(arguments, &preview, file, &url, &mut print);
        printed?;
        rejects.check(&name, read);
    }
    rows.finish()?;
    rejects.finish()
}

fn read(
    arguments: &Arguments,
    preview: &Preview,
    file: &Path,
    url: &Url,
    print: &mut dyn FnMut(Value),
) -> Result<()> {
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
            let (found, selected) = mannerly_extract::article_by(&document, None, &preview.selectors);
            preview.note(&found, selected, file);
            note_refusal(found.evidence.as_deref(), file);
            let mut row = json!({
                "url": arguments.url.as_ref().map(|_| url),
                "title": found.title,
                "published": found.published,
                "text": found.text,
                "image_url": found.image_url,
                "publication": preview.credit.clone().or(found.publication),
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
