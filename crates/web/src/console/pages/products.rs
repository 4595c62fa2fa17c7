//! Finding a product, and the latest changes.

use axum::extract::Query;
use axum::response::{IntoResponse, Redirect};
use jiff::Timestamp;
use mannerly_crawl::{Change, ChangeKind, Period, ProductHit, ProductQuery};
use mannerly_extract::Offer;
use mannerly_prices::Catalog;
use mannerly_rules::Preset;
use maud::{Markup, html};
use serde::Deserialize;
use url::Url;

use crate::console::format::{availability, host, link, number, price, relative};
use crate::console::layout::Section;
use crate::console::parts::{Tone, badge, empty, heading, pager, stock};
use crate::console::view::{Answer, View};

const PATH: &str = "/console/products";
const PER_PAGE: usize = 40;
const CHANGES: usize = 5;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Search {
    q: String,
    after: Option<String>,
}

pub(crate) async fn search(view: View, Query(search): Query<Search>) -> Answer {
    let view = view.of_job(Preset::Prices);
    let (store, text) = (&view.bot().store, search.q.trim());
    if let Ok(query) = text.parse::<ProductQuery>()
        && Catalog::new(store).product(&query, Period::ending(store.now(), 1)).await?.is_some()
    {
        return Ok(Redirect::to(&link("/console/product", &[("id", text)])).into_response());
    }
    let found = Catalog::new(store).search(text, search.after.as_deref(), PER_PAGE).await?;
    let mut changes = Vec::new();
    if text.is_empty() && search.after.is_none() {
        let before = Catalog::new(store).last_change_number().await?.saturating_sub(CHANGES as u64);
        changes = Catalog::new(store).changes(before, CHANGES).await?.changes;
    }
    let content = html! {
        (heading("Products", "Every price as it was seen, shop by shop.", html! {}))
        form.search role="search" action=(PATH) {
            input #q type="search" name="q" value=(text) aria-label="Search for a product"
                placeholder="Name, brand, MPN, GTIN or address";
            button.primary { "Search" }
        }
        @if !changes.is_empty() { (latest(&changes, store.now())) }
        section.card #products {
            @if !found.hits.is_empty() {
                header { h2 { @if text.is_empty() { "All products" } @else { "Matches" } } }
                (table(&found.hits, store.now()))
            } @else if found.next.is_some() {
                (empty("No match so far", html! { "Many products have one of these words. Go on looking, or try a rarer word." }))
            } @else if !text.is_empty() {
                (empty("No product matches", html! {
                    "Each word must start a word of the name, brand or MPN. For an address, see "
                    a href=(link("/console/explain", &[("url", text)])) { "what happened to it" } "."
                }))
            } @else if view.bot().policy.preset == Preset::Prices {
                (empty("No products yet", html! { a href="/console/sources" { "Add a shop" } ", and its products appear during the next run." }))
            } @else {
                (empty("This bot collects news", html! { "Prices come from a bot whose policy has " code { "preset = \"prices\"" } "." }))
            }
            (pager(
                search.after.as_ref().map(|_| ("First page", link(PATH, &[("q", text)]))),
                found.next.as_ref().map(|next| ("Next", link(PATH, &[("q", text), ("after", next)]))),
            ))
        }
    };
    Ok(view.page(Section::Products, "Products", content))
}

fn name(url: &Url, offer: &Offer) -> Markup {
    html! {
        a href=(link("/console/product", &[("id", url.as_str()), ("variant", &offer.variant)])) dir="auto" {
            (offer.name.as_deref().unwrap_or(url.as_str()))
        }
        small { (host(url)) @if let Some(brand) = &offer.brand { " · " (brand) } }
    }
}

fn table(hits: &[ProductHit], now: Timestamp) -> Markup {
    html! {
        table {
            thead { tr { th { "Product" } th.number { "Price" } th.wide { "Availability" } th.wide { "Confirmed" } } }
            tbody {
                @for hit in hits {
                    tr {
                        td.main { (name(&hit.url, &hit.offer)) }
                        td.number {
                            (price(hit.offer.price, hit.offer.currency.as_deref()))
                            small.narrow { @if hit.gone.is_some() { "Gone" } @else { (availability(hit.offer.availability.as_deref())) } }
                        }
                        td.wide { (stock(hit.offer.availability.as_deref(), hit.gone)) }
                        td.wide.muted.whole { (relative(hit.last_confirmed, now)) }
                    }
                }
            }
        }
    }
}

fn latest(changes: &[(u64, Change)], now: Timestamp) -> Markup {
    html! {
        section.card #changes {
            header { h2 { "Latest changes" } p.aside { "What an app could send alerts about" } }
            table {
                thead { tr { th { "Product" } th.number { "Price" } th.wide { "Change" } th.wide { "Seen" } } }
                tbody {
                    @for (_, change) in changes.iter().rev() {
                        tr {
                            td.main { (name(&change.url, &change.offer)) }
                            td.number {
                                (price(change.offer.price, change.offer.currency.as_deref()))
                                @if let Some(was) = change.previous_price.filter(|was| Some(*was) != change.offer.price) {
                                    small { "was " (number(was)) }
                                }
                                @if change.kinds.contains(&ChangeKind::BackInStock) { small.narrow { "Back in stock" } }
                                small.narrow { (relative(change.at, now)) }
                            }
                            td.wide.whole {
                                @for kind in &change.kinds {
                                    @match kind {
                                        ChangeKind::Drop => (badge(Tone::Good, "Drop")),
                                        ChangeKind::NewLow => (badge(Tone::Busy, "New low")),
                                        _ => (badge(Tone::Plain, "Back in stock")),
                                    }
                                    " "
                                }
                            }
                            td.wide.muted.whole { (relative(change.at, now)) }
                        }
                    }
                }
            }
        }
    }
}
