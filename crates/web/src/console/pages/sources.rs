//! Listing, adding, importing and pausing sources.

use axum::Form;
use axum::extract::{Query, Request};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Redirect};
use futures_util::{StreamExt, TryStreamExt, stream};
use mannerly_crawl::{Registration, Source, SourceState, Store, StoreError};
use mannerly_engine::{OptOuts, Sources};
use mannerly_rules::source_list::{self, ListError, Listed};
use mannerly_rules::{Preset, Site};
use maud::{Markup, html};
use serde::Deserialize;
use url::Url;

use crate::console::format::{counted, link, number};
use crate::console::guard::own_path;
use crate::console::layout::Section;
use crate::console::parts::{Tone, badge, empty, heading, notice, pager, site_address, tabs, with_code};
use crate::console::view::{Answer, Failure, View};

const PATH: &str = "/console/sources";
const PER_PAGE: usize = 50;
const REJECTS_SHOWN: usize = 50;
const WRITES_AT_ONCE: usize = 16;

/// The room in an upload for all but its file.
const WRAPPING_BYTES: usize = 16 * 1024;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Filter {
    q: String,
    state: String,
    page: usize,
}

#[derive(Deserialize)]
pub(crate) struct Addition {
    addresses: String,
}

#[derive(Deserialize)]
pub(crate) struct Change {
    url: Url,
    paused: bool,
    #[serde(default)]
    back: String,
}

/// What came of a form, and what is left in it to put right.
struct Receipt {
    is_complete: bool,
    message: Markup,
    typed: String,
}

pub(crate) async fn list(view: View, Query(filter): Query<Filter>) -> Answer {
    page(&view, &filter, None).await
}

pub(crate) async fn add(view: View, Form(Addition { addresses }): Form<Addition>) -> Answer {
    let lines = (1..).zip(addresses.lines().map(str::trim)).filter(|(_, text)| !text.is_empty());
    let listed: Vec<Listed> = lines.map(|(line, text)| Listed::new(line, text)).collect();
    page(&view, &Filter::default(), Some(register(&view.bot().store, listed).await?)).await
}

pub(crate) async fn import(view: View, request: Request) -> Answer {
    let listed = match uploaded(request).await {
        Ok(bytes) => {
            let parsed = tokio::task::spawn_blocking(move || source_list::parse(&bytes)).await;
            parsed.map_err(Failure::bad_input)?.map_err(|error| error.to_string())
        }
        Err(multer::Error::StreamSizeExceeded { .. }) => Err(ListError::TooLarge.to_string()),
        Err(error) => Err(error.to_string()),
    };
    let receipt = match listed {
        Ok(listed) => Receipt { typed: String::new(), ..register(&view.bot().store, listed).await? },
        Err(why) => {
            let message = html! { "The file was not imported: " (with_code(&why)) "." };
            Receipt { is_complete: false, message, typed: String::new() }
        }
    };
    page(&view, &Filter::default(), Some(receipt)).await
}

pub(crate) async fn change(view: View, Form(change): Form<Change>) -> Answer {
    let store = &view.bot().store;
    let source = Sources::new(store).at(&change.url).await?;
    let source =
        source.ok_or_else(|| Failure::new(StatusCode::NOT_FOUND, "That source has been removed."))?;
    if change.paused {
        Sources::new(store).pause(&source).await?;
    } else {
        store.resume_source(&source).await?;
    }
    Ok(Redirect::to(own_path(&change.back)).into_response())
}

async fn uploaded(request: Request) -> Result<Vec<u8>, multer::Error> {
    let kind = request.headers().get(header::CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
    let boundary = multer::parse_boundary(kind.unwrap_or_default())?;
    let limit = multer::SizeLimit::new().whole_stream((source_list::MAX_BYTES + WRAPPING_BYTES) as u64);
    let (body, limits) =
        (request.into_body().into_data_stream(), multer::Constraints::new().size_limit(limit));
    match multer::Multipart::with_constraints(body, boundary, limits).next_field().await? {
        Some(file) => Ok(file.bytes().await?.into()),
        None => Ok(Vec::new()),
    }
}

async fn register(store: &Store, listed: Vec<Listed>) -> Result<Receipt, StoreError> {
    let (mut usable, mut rejects) = (Vec::new(), Vec::new());
    for entry in listed {
        match source_list::parse_source(&entry.text) {
            Ok(source) => usable.push(source),
            Err(why) => rejects.push((entry, why)),
        }
    }
    let add = |(url, spelling): (Url, String)| async move {
        let is_new = Sources::new(store).add(&url, &spelling, None).await? == Registration::Added;
        Ok::<_, StoreError>((is_new, OptOuts::new(store).covering(&url).await?.is_some()))
    };
    let done: Vec<(bool, bool)> =
        stream::iter(usable).map(add).buffered(WRITES_AT_ONCE).try_collect().await?;
    let added = done.iter().filter(|(is_new, _)| *is_new).count();
    let opted_out = done.iter().filter(|(_, opted_out)| *opted_out).count();
    let message = html! {
        b { (counted(added, "source")) " added" }
        @if done.len() > added { ", " (number(done.len() - added)) " already registered" }
        @if !rejects.is_empty() { ", " (number(rejects.len())) " not usable" }
        "."
        @if opted_out > 0 { " " (number(opted_out)) " will not be visited while on the opt-out list." }
        @if !rejects.is_empty() {
            ul {
                @for (entry, why) in rejects.iter().take(REJECTS_SHOWN) {
                    li { "Line " (entry.line) ", " code { (entry.text.chars().take(200).collect::<String>()) } ": " (why) }
                }
                @if rejects.len() > REJECTS_SHOWN { li { "And " (number(rejects.len() - REJECTS_SHOWN)) " more." } }
            }
        }
    };
    let typed = rejects.iter().map(|(entry, _)| entry.text.as_str()).collect::<Vec<_>>().join("\n");
    Ok(Receipt { is_complete: rejects.is_empty(), message, typed })
}

async fn page(view: &View, filter: &Filter, receipt: Option<Receipt>) -> Answer {
    let mut sources = Sources::new(&view.bot().store).all().await?;
    let (total, wanted) = (sources.len(), filter.q.trim().to_lowercase());
    let mentions = |text: &str| text.to_lowercase().contains(&wanted);
    sources.retain(|source| mentions(&source.registered_as) || source.name.as_deref().is_some_and(mentions));
    sources.retain(|source| filter.state.is_empty() || source.state().to_string() == filter.state);
    let last = sources.len().saturating_sub(1) / PER_PAGE;
    let current = filter.page.min(last);
    let at = |state: &str, page: usize| {
        let page = if page == 0 { String::new() } else { page.to_string() };
        link(PATH, &[("q", &filter.q), ("state", state), ("page", &page)])
    };
    let states =
        [("All", ""), ("Active", "active"), ("New", "new"), ("Paused", "paused"), ("Rejected", "rejected")];
    let is_news = view.bot().policy.preset == Preset::News;
    let kinds = if is_news { "Feeds and home pages" } else { "Shops, sitemaps and product pages" };
    let content = html! {
        (heading("Sources", html! { (kinds) " that are read in each run. Adding one makes no request." }, html! {}))
        @if let Some(receipt) = &receipt {
            (notice(if receipt.is_complete { Tone::Good } else { Tone::Bad }, &receipt.message))
        }
        (forms(is_news, receipt.as_ref().map_or("", |receipt| &receipt.typed)))
        section.card #sources {
            @if total == 0 {
                (empty("No sources yet", html! { "Add an address or import a list, and the next run will read it." }))
            } @else {
                header {
                    h2 { "Registered" } span.count { (number(sources.len())) }
                    .aside.tools {
                        (tabs("State", states.map(|(name, state)| (name, at(state, 0), state == filter.state))))
                        form role="search" action=(PATH) {
                            input type="hidden" name="state" value=(filter.state);
                            input type="search" name="q" value=(filter.q) placeholder="Filter" aria-label="Filter the sources";
                        }
                    }
                }
                @match sources.chunks(PER_PAGE).nth(current) {
                    Some(shown) => (table(shown, &at(&filter.state, current))),
                    None => (empty("No source matches", html! { a href=(PATH) { "Show all " (number(total)) } })),
                }
                (pager(
                    current.checked_sub(1).map(|page| ("Previous", at(&filter.state, page))),
                    (current < last).then(|| ("Next", at(&filter.state, current + 1))),
                ))
            }
        }
    };
    let is_fine = receipt.is_none_or(|receipt| receipt.is_complete);
    let status = if is_fine { StatusCode::OK } else { StatusCode::UNPROCESSABLE_ENTITY };
    Ok((status, view.page(Section::Sources, "Sources", content)).into_response())
}

fn forms(is_news: bool, typed: &str) -> Markup {
    html! {
        .columns {
            form.card.stack #add method="post" action=(PATH) {
                label for="addresses" { "Add addresses" span { "One on each line" } }
                textarea #addresses name="addresses" rows="2" required spellcheck="false" autocapitalize="off"
                    placeholder=(if is_news { "https://example.com/feed" } else { "https://shop.example/" }) { (typed) }
                button.primary { "Add" }
            }
            form.card.stack #import method="post" action="/console/sources/import" enctype="multipart/form-data" {
                label for="file" { "Import a list" span { "OPML, CSV or plain text, up to " (source_list::MAX_BYTES / 1_000_000) " MB" } }
                input #file type="file" name="file" required;
                button { "Import" }
            }
        }
    }
}

/// `back` is where its buttons return to.
pub(super) fn table(sources: &[Source], back: &str) -> Markup {
    html! {
        table {
            thead { tr { th { "Source" } th { "State" } th { span.unseen { "Action" } } } }
            tbody {
                @for source in sources {
                    @let (tone, action, pauses) = match source.state() {
                        SourceState::Paused => (Tone::Plain, "Resume", false),
                        SourceState::Rejected => (Tone::Warn, "Retry", false),
                        SourceState::New => (Tone::Busy, "Pause", true),
                        _ => (Tone::Good, "Pause", true),
                    };
                    @let site = Site::of(&source.url);
                    tr {
                        td.main {
                            a href=(site_address(&site)) { (source.name.as_deref().unwrap_or(site.as_str())) }
                            small { (source.registered_as) }
                            @if let Some(feed) = &source.feed { small { "Reads " (feed) } }
                            @for pattern in source.scope.include() { small { "Includes " code { (pattern) } } }
                            @for pattern in source.scope.exclude() { small { "Excludes " code { (pattern) } } }
                            @if let Some(reason) = &source.reason { small.trouble.sentence { (reason) } }
                        }
                        td { (badge(tone, source.state().to_string())) }
                        td.number {
                            form method="post" action="/console/sources/state" {
                                input type="hidden" name="url" value=(source.url);
                                input type="hidden" name="back" value=(back);
                                button.small name="paused" value=(pauses) aria-label={ (action) " " (source.url) } { (action) }
                            }
                        }
                    }
                }
            }
        }
    }
}
