//! The list of sources.

pub(crate) mod editing;
pub(super) mod fields;
mod first_reading;
pub(crate) mod registration;
pub(super) mod table;

use axum::extract::Query;
use mannerly_engine::Sources;
use mannerly_rules::Preset;
use maud::html;
use serde::Deserialize;

use crate::console::format::{link, number};
use crate::console::kept;
use crate::console::layout::Section;
use crate::console::parts::{empty, heading, pager, tabs};
use crate::console::view::{Answer, View};

const PATH: &str = "/console/sources";
const PER_PAGE: usize = 50;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Filter {
    q: String,
    state: String,
    page: usize,
}

pub(crate) async fn list(view: View, Query(filter): Query<Filter>) -> Answer {
    let mut sources = Sources::new(&view.bot().store).all().await?;
    let (total, wanted) = (sources.len(), filter.q.trim().to_lowercase());
    let mentions = |text: &str| text.to_lowercase().contains(&wanted);
    sources.retain(|source| {
        [source.credit(), source.name.as_deref(), Some(&source.registered_as)]
            .into_iter()
            .flatten()
            .any(mentions)
    });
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
    let shown = sources.chunks(PER_PAGE).nth(current).unwrap_or_default();
    let table = table::of(&view, shown, &at(&filter.state, current)).await?;
    let kept = kept::total(view.bot()).await;
    let content = html! {
        (heading("Sources", html! { (kinds) " that are read in each run. Adding one makes no request. " (kept) }, html! {}))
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
                @if shown.is_empty() {
                    (empty("No source matches", html! { a href=(PATH) { "Show all " (number(total)) } }))
                } @else {
                    (table)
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
