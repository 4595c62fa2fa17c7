//! Adding sources, from the form or from a file.

use axum::Form;
use axum::extract::Request;
use futures_util::{StreamExt, TryStreamExt, stream};
use mannerly_crawl::{Registration, Store, StoreError};
use mannerly_engine::{ListedSettings, OptOuts, SettingsColumns, Sources};
use mannerly_rules::Preset;
use mannerly_rules::source_list::{self, Listed};
use maud::{Markup, html};
use serde::Deserialize;
use url::Url;

use super::PATH;
use super::terms::{self, Terms};
use crate::console::format::{counted, number};
use crate::console::receipt::Receipt;
use crate::console::upload;
use crate::console::view::{Answer, Failure, View};

const WRITES_AT_ONCE: usize = 16;

#[derive(Deserialize)]
pub(crate) struct Addition {
    addresses: String,
    #[serde(flatten)]
    terms: Terms,
}

struct Registered {
    is_new: bool,
    has_new_terms: bool,
    is_opted_out: bool,
}

pub(super) fn forms(view: &View) -> Markup {
    let is_news = view.bot().policy.preset == Preset::News;
    html! {
        .columns {
            form.card.stack #add method="post" action=(PATH) {
                label for="addresses" { "Add addresses" span { "One on each line" } }
                textarea #addresses name="addresses" rows="2" required spellcheck="false" autocapitalize="off"
                    placeholder=(if is_news { "https://example.com/feed" } else { "https://shop.example/" }) {
                    (view.typed("addresses").unwrap_or_default())
                }
                (terms::fields(view))
                button.primary { "Add" }
            }
            (upload::form("/console/sources/import", "Import a list", "OPML, CSV or plain text", source_list::MAX_BYTES))
        }
    }
}

pub(crate) async fn add(view: View, Form(form): Form<Addition>) -> Answer {
    let terms = &form.terms;
    let (receipt, left) = match terms.check() {
        Ok(()) => {
            let lines = (1..).zip(form.addresses.lines().map(str::trim)).filter(|(_, text)| !text.is_empty());
            let listed = lines.map(|(line, text)| Listed::new(line, text)).collect();
            register(&view.bot().store, (listed, SettingsColumns::default()), terms).await?
        }
        Err(why) => (Receipt::refused("Nothing was added", why), form.addresses.clone()),
    };
    let receipt = if left.is_empty() { receipt } else { terms.kept_on(receipt.keeping("addresses", &left)) };
    Ok(view.hand_over(receipt, PATH))
}

pub(crate) async fn import(view: View, request: Request) -> Answer {
    let listed = match upload::file(request, source_list::MAX_BYTES).await {
        Ok(file) => {
            let parse =
                move || source_list::parse(&file).map(|listed| (listed, SettingsColumns::read(&file)));
            let parsed = tokio::task::spawn_blocking(parse).await;
            parsed.map_err(Failure::bad_input)?.map_err(upload::refused)
        }
        Err(refusal) => Err(refusal),
    };
    let receipt = match listed {
        Ok(listed) => register(&view.bot().store, listed, &Terms::default()).await?.0,
        Err(refusal) => refusal,
    };
    Ok(view.hand_over(receipt, PATH))
}

/// Also returns the lines that could not be used.
async fn register(
    store: &Store,
    (listed, columns): (Vec<Listed>, SettingsColumns),
    terms: &Terms,
) -> Result<(Receipt, String), StoreError> {
    let (mut usable, mut rejects, mut left) = (Vec::new(), Vec::new(), Vec::new());
    for entry in listed {
        let source = source_list::parse_source(&entry.text).map_err(|why| why.to_string());
        let settings = columns.on_line(entry.line).map_err(|why| why.to_string());
        match source.and_then(|source| Ok((source, settings?))) {
            Ok(source) => usable.push(source),
            Err(why) => {
                let start: String = entry.text.chars().take(200).collect();
                rejects.push((entry.line, format!("\"{start}\": {why}")));
                left.push(entry.text);
            }
        }
    }
    let add = |((url, spelling), settings): ((Url, String), ListedSettings)| async move {
        Ok::<_, StoreError>(Registered {
            is_new: store.add_source(&url, &spelling, None).await? == Registration::Added,
            has_new_terms: terms.set(store, &url).await?
                | Sources::new(store).set_listed(&url, settings).await?,
            is_opted_out: OptOuts::new(store).covering(&url).await?.is_some(),
        })
    };
    let done: Vec<Registered> = stream::iter(usable).map(add).buffered(WRITES_AT_ONCE).try_collect().await?;
    let count = |is_counted: fn(&Registered) -> bool| done.iter().filter(|it| is_counted(it)).count();
    let (added, termed, opted_out) =
        (count(|it| it.is_new), count(|it| it.has_new_terms), count(|it| it.is_opted_out));
    let message = html! {
        b { (counted(added, "source")) " added" }
        @if done.len() > added { ", " (number(done.len() - added)) " already registered" }
        @if !rejects.is_empty() { ", " (number(rejects.len())) " not usable" }
        "."
        @if termed > 0 { " " (terms.confirmation(termed)) }
        @if opted_out > 0 { " " (number(opted_out)) " will not be visited while on the opt-out list." }
    };
    Ok((Receipt::either(added + termed > 0, &message, &message).rejecting(rejects), left.join("\n")))
}
