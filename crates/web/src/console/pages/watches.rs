//! The products that are visited first.

use axum::Form;
use axum::extract::Query;
use futures_util::future::try_join_all;
use mannerly_crawl::{Store, StoreError};
use mannerly_prices::{Catalog, PricedProduct, ProductQuery, ShopPrice, Watch, WatchError, Watches};
use mannerly_rules::Preset;
use maud::{Markup, html};
use serde::Deserialize;

use super::price_pages::{self, WATCHES};
use crate::console::format::{link, number, relative};
use crate::console::offers::{self, product_address};
use crate::console::parts::{action, empty, pager};
use crate::console::receipt::Receipt;
use crate::console::view::{Answer, View};

const REMOVE: &str = "/console/watches/remove";
const PER_PAGE: usize = 50;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Shown {
    page: usize,
}

#[derive(Deserialize)]
pub(crate) struct Named {
    product: String,
    back: String,
}

pub(crate) async fn list(view: View, Query(shown): Query<Shown>) -> Answer {
    let view = view.of_job(Preset::Prices);
    let store = &view.bot().store;
    let watches = Watches::new(store).all().await?;
    let last = watches.len().saturating_sub(1) / PER_PAGE;
    let current = shown.page.min(last);
    let at = |page: usize| link(WATCHES, &[("page", &page.to_string())]);
    let here = at(current);
    let newest = watches.iter().rev().skip(current * PER_PAGE).take(PER_PAGE);
    let rows: Vec<_> = newest.map(|watch| row(store, watch, &here)).collect();
    let rows = try_join_all(rows).await?;
    let content = html! {
        form.search method="post" action=(WATCHES) {
            input type="hidden" name="back" value=(WATCHES);
            input #product name="product" value=[view.typed("product")] required aria-label="A product to watch"
                placeholder="Address, GTIN or id" spellcheck="false" autocapitalize="off";
            button.primary { "Watch" }
        }
        section.card #watches {
            @if rows.is_empty() {
                (empty("No product is watched", html! { "Watch one from its page, or name it above." }))
            } @else {
                header { h2 { "Watched" } span.count { (number(watches.len())) } p.aside { "At most " (number(Watch::MAX)) } }
                table {
                    thead { tr { th { "Product" } th.wide { "Added" } th { span.unseen { "Action" } } } }
                    tbody { @for row in &rows { (row) } }
                }
                (pager(
                    current.checked_sub(1).map(|page| ("Previous", at(page))),
                    (current < last).then(|| ("Next", at(current + 1))),
                ))
            }
        }
    };
    let lead = "Their pages are visited first in each run, in every shop.";
    Ok(price_pages::page(&view, WATCHES, "Watched products", lead, content))
}

pub(crate) async fn add(view: View, Form(Named { product, back }): Form<Named>) -> Answer {
    let view = view.of_prices()?;
    let receipt = match Watches::new(&view.bot().store).add(&product).await {
        Ok((_, is_new)) => {
            Receipt::either(is_new, "It is watched from the next run.", "It was watched already.")
        }
        Err(WatchError::Store(error)) => return Err(error.into()),
        Err(why) => Receipt::refused("It is not watched", why).keeping("product", &product),
    };
    Ok(view.hand_over(receipt, &back))
}

/// `product` has a line for each name that it is watched under.
pub(crate) async fn remove(view: View, Form(Named { product, back }): Form<Named>) -> Answer {
    let (view, mut was_watched) = (view.of_prices()?, false);
    for name in product.lines() {
        match Watches::new(&view.bot().store).remove(name).await {
            Ok(was_there) => was_watched |= was_there,
            Err(WatchError::Store(error)) => return Err(error.into()),
            Err(why) => return Ok(view.hand_over(Receipt::refused("That watch was not ended", why), &back)),
        }
    }
    Ok(view
        .hand_over(Receipt::either(was_watched, "The watch has ended.", "There was no such watch."), &back))
}

/// Begins a watch, or ends those that name the product by any of its offers.
pub(super) async fn button(store: &Store, product: &PricedProduct, back: &str) -> Result<Markup, StoreError> {
    let shops = || product.markets.iter().flat_map(|market| &market.shops).chain(&product.hidden);
    let is_of_it = |watch: &Watch| {
        watch.product == product.id
            || watch.product.parse().is_ok_and(|query| shops().any(|it| names(&query, it)))
    };
    let watches = Watches::new(store).all().await?;
    let own: Vec<String> = watches.into_iter().filter(is_of_it).map(|watch| watch.product).collect();
    Ok(if own.is_empty() {
        action(WATCHES, &[("product", &product.id), ("back", back)], "Watch")
    } else {
        action(REMOVE, &[("product", &own.join("\n")), ("back", back)], "Stop watching")
    })
}

fn names(query: &ProductQuery, shop: &ShopPrice) -> bool {
    match query {
        ProductQuery::Gtin(gtin) => shop.offer.gtin == Some(*gtin) && !shop.is_split,
        ProductQuery::Offer(id) => shop.id == *id,
        ProductQuery::Address { url, .. } => shop.url == *url || shop.other_urls.contains(url),
        _ => false,
    }
}

async fn row(store: &Store, watch: &Watch, back: &str) -> Result<Markup, StoreError> {
    let found = match watch.product.parse() {
        Ok(query) => Catalog::new(store).offer(&query).await?,
        Err(_) => None,
    };
    Ok(html! {
        tr {
            td.main { .pictured {
                (offers::picture(found.as_ref().and_then(|found| found.offer.image_url.as_ref())))
                div {
                    @match &found {
                        Some(found) => a href=(product_address(&watch.product, "")) dir="auto" { (offers::name(&found.offer)) },
                        None => "No price has been seen yet",
                    }
                    small { (watch.product) }
                }
            } }
            td.wide.muted.whole { (relative(watch.since, store.now())) }
            td.number { (action(REMOVE, &[("product", &watch.product), ("back", back)], "Remove")) }
        }
    })
}
