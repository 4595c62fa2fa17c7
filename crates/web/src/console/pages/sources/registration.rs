//! Adding sources, from the form or from a file.

use axum::Form;
use axum::extract::Request;
use mannerly_crawl::StoreError;
use mannerly_crawl::sources::{Outlook, Results, SourceEdit, register};
use mannerly_rules::Preset;
use mannerly_rules::source_list::{self, List, Listed};
use maud::{Markup, html};
use serde::Deserialize;

use super::fields::{self, Typed};
use super::{PATH, first_reading};
use crate::console::format::{counted, number};
use crate::console::receipt::Receipt;
use crate::console::upload;
use crate::console::view::{Answer, Failure, View};

const NOTES_SHOWN: usize = 20;
const LABEL_CHARS: usize = 200;

#[derive(Deserialize)]
pub(crate) struct Addition {
    addresses: String,
    #[serde(flatten)]
    settings: Typed,
}

pub(super) fn forms(view: &View) -> Markup {
    let is_news = view.bot().policy.preset == Preset::News;
    html! {
        .columns.uneven {
            form.card.stack #add method="post" action=(PATH) {
                label for="addresses" { "Add addresses" span { "One on each line" } }
                textarea #addresses name="addresses" rows="2" required spellcheck="false" autocapitalize="off"
                    placeholder=(if is_news { "https://example.com/feed" } else { "https://shop.example/" }) {
                    (view.typed("addresses").unwrap_or_default())
                }
                details open[fields::were_typed(view)] {
                    summary { (if is_news { "Name, selectors and more" } else { "Currency, VAT and patterns" }) }
                    .stack { (fields::inputs(view, None)) }
                }
                @if is_news {
                    label.tick {
                        input type="checkbox" name="articles" value="true" checked[view.typed("articles").is_some()];
                        span { "When trying, also fetch a few articles" }
                    }
                }
                .decision { button.primary { "Add" } button formaction="/console/sources/try" { "Try first" } }
            }
            (upload::form("/console/sources/import", "Import a list", "OPML, CSV, JSON Lines or text", source_list::MAX_BYTES))
        }
    }
}

pub(crate) async fn add(view: View, Form(form): Form<Addition>) -> Answer {
    let edit = match form.settings.given() {
        Ok(edit) => edit,
        Err(why) => return Ok(view.hand_over(Receipt::refused("Nothing was added", why), PATH)),
    };
    let lines = (1..).zip(form.addresses.lines().map(str::trim)).filter(|(_, text)| !text.is_empty());
    let lines = lines.map(|(line, text)| Listed::new(line, text)).collect();
    let results = register(&view.bot().store, lines, &edit).await?;
    let left: Vec<&str> = results.rejected.iter().map(|rejected| rejected.listed.label()).collect();
    let mut receipt = receipt(&view, &results, &[]).await?;
    if !left.is_empty() {
        receipt = form.settings.kept_on(receipt.keeping("addresses", &left.join("\n")));
    }
    Ok(view.hand_over(receipt, PATH))
}

pub(crate) async fn import(view: View, request: Request) -> Answer {
    let list = match upload::file(request, source_list::MAX_BYTES).await {
        Ok(file) => {
            let read = tokio::task::spawn_blocking(move || source_list::read(&file)).await;
            read.map_err(Failure::bad_input)?.map_err(upload::refused)
        }
        Err(refusal) => Err(refusal),
    };
    let receipt = match list {
        Ok(List { entries, passed_over }) => {
            let results = register(&view.bot().store, entries, &SourceEdit::default()).await?;
            receipt(&view, &results, &passed_over).await?
        }
        Err(refusal) => refusal,
    };
    Ok(view.hand_over(receipt, PATH))
}

async fn receipt(view: &View, results: &Results, passed_over: &[Listed]) -> Result<Receipt, StoreError> {
    let (store, policy) = (&view.bot().store, &view.bot().policy);
    let (added, changed) = (results.added(), results.changed());
    let opted_out = results.registered.iter().filter(|it| it.opt_out.is_some()).count();
    let ready: Vec<_> = results
        .registered
        .iter()
        .filter(|it| it.is_new && it.opt_out.is_none() && !it.source.paused)
        .collect();
    let reading = match ready.first() {
        Some(first) => Outlook::read(store, policy).await?.of(store, &first.source).await?,
        None => None,
    };
    let notes = notes(results, passed_over);
    let message = html! {
        b { (counted(added, "source")) " added" }
        @if results.known() > 0 { ", " (number(results.known())) " already registered" }
        @if !results.rejected.is_empty() { ", " (number(results.rejected.len())) " not usable" }
        "."
        @for (what, sources, done) in results.settings() { " " (what) " " (counted(sources, "source")) " " (done) "." }
        @if let Some(reading) = reading {
            " " (counted(ready.len(), "new source")) " will first be read " (first_reading::when(view, reading)) "."
        }
        @if opted_out > 0 { " " (number(opted_out)) " will not be visited while on the opt-out list." }
        ul {
            @for note in notes.iter().take(NOTES_SHOWN) { li { (note) } }
            @if notes.len() > NOTES_SHOWN { li { "And " (number(notes.len() - NOTES_SHOWN)) " more such lines, which " code { "sources import" } " names." } }
        }
    };
    let rejects =
        results.rejected.iter().map(|it| (it.listed.line, format!("{}: {}", quoted(&it.listed), it.why)));
    Ok(Receipt::either(added + changed > 0, &message, &message).rejecting(rejects))
}

fn notes(results: &Results, passed_over: &[Listed]) -> Vec<String> {
    let passed = passed_over
        .iter()
        .map(|it| format!("Line {}: {} was passed over as a title or heading", it.line, quoted(it)));
    let others = results.notes().map(|(it, note)| format!("Line {}: {} is {note}", it.line, it.given));
    passed.chain(others).collect()
}

fn quoted(listed: &Listed) -> String {
    format!("\"{}\"", listed.label().chars().take(LABEL_CHARS).collect::<String>())
}
