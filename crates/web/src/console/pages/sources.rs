//! Listing, pausing and resuming sources.

pub(crate) mod registration;
mod terms;

use axum::Form;
use axum::extract::Query;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect};
use mannerly_crawl::audit::spell_out;
use mannerly_crawl::{Source, SourceState};
use mannerly_engine::Sources;
use mannerly_prices::Prices;
use mannerly_rules::{Preset, Site};
use maud::{Markup, html};
use serde::Deserialize;
use url::Url;

use crate::console::format::{counted, link, number};
use crate::console::guard::own_path;
use crate::console::layout::Section;
use crate::console::parts::{Tone, badge, empty, heading, pager, site_address, tabs};
use crate::console::receipt::Receipt;
use crate::console::view::{Answer, Failure, View};

const PATH: &str = "/console/sources";
const PER_PAGE: usize = 50;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Filter {
    q: String,
    state: String,
    page: usize,
}

#[derive(Deserialize)]
pub(crate) struct Change {
    url: Url,
    paused: bool,
    #[serde(default)]
    back: String,
}

pub(crate) async fn change(view: View, Form(change): Form<Change>) -> Answer {
    let store = &view.bot().store;
    let source = Sources::new(store).at(&change.url).await?;
    let source =
        source.ok_or_else(|| Failure::new(StatusCode::NOT_FOUND, "That source has been removed."))?;
    if change.paused {
        Sources::new(store).pause(&source).await?;
    } else {
        let woken = Prices::new(store).resume_source(&source).await?;
        if woken > 0 {
            let message = format!("{} that rested will be tried in the next run.", counted(woken, "page"));
            return Ok(view.hand_over(Receipt::done(message), &change.back));
        }
    }
    Ok(Redirect::to(own_path(&change.back)).into_response())
}

pub(crate) async fn list(view: View, Query(filter): Query<Filter>) -> Answer {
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
        (registration::forms(&view))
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
    Ok(view.page(Section::Sources, "Sources", content))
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
                            @if let Some(currency) = &source.currency { small { "In " (currency) " unless a page says otherwise" } }
                            @if let Some(vat) = &source.vat { small { (vat) "% VAT is added" } }
                            @if let Some(weight) = source.settings.unusual_weight() { small { "Weight " (weight) } }
                            @if let Some(age) = source.max_age() { small { "No articles older than " (spell_out(age)) } }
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
