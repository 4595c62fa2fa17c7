//! Finding a product.

use axum::extract::Query;
use axum::response::{IntoResponse, Redirect};
use futures_util::future::try_join_all;
use mannerly_crawl::{Store, StoreError};
use mannerly_extract::Offer;
use mannerly_prices::{Catalog, Period, ProductGlance, ProductQuery, ShopPrice};
use mannerly_rules::Preset;
use maud::{Markup, html};
use serde::Deserialize;

use super::changes;
use super::price_pages::{self, PRODUCTS};
use crate::console::format::{counted, host, link, price};
use crate::console::offers::{self, is_in_stock, product_address};
use crate::console::parts::{Tone, badge, empty, pager};
use crate::console::view::{Answer, View};

const PER_PAGE: usize = 40;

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
        && Catalog::new(store).offer(&query).await?.is_some()
    {
        return Ok(Redirect::to(&product_address(text, "")).into_response());
    }
    let found = Catalog::new(store).find_products(text, search.after.as_deref(), PER_PAGE).await?;
    let rows: Vec<_> = found.products.iter().map(|product| row(store, product)).collect();
    let rows = try_join_all(rows).await?;
    let is_start = text.is_empty() && search.after.is_none();
    let latest = if is_start {
        changes::latest(store).await?
    } else {
        html! {}
    };
    let content = html! {
        form.search role="search" action=(PRODUCTS) {
            input #q type="search" name="q" value=(text) aria-label="Search for a product"
                placeholder="Name, brand, code or address";
            button.primary { "Search" }
        }
        (latest)
        section.card #products {
            @if !rows.is_empty() {
                header { h2 { @if text.is_empty() { "All products" } @else { "Best first" } } }
                table {
                    thead { tr { th { "Product" } th.wide { "Availability" } th.number { "Cheapest" } th.wide { "Sold by" } } }
                    tbody { @for row in &rows { (row) } }
                }
            } @else if found.next.is_some() {
                (empty("No product so far", html! { "Many products have one of these words. Go on looking, or try a rarer word." }))
            } @else if !text.is_empty() {
                (empty("No product matches", html! {
                    "Each word must be a GTIN, or start a SKU or a word of the name, brand, colour, size or MPN. For an address, see "
                    a href=(link("/console/explain", &[("url", text)])) { "what happened to it" } "."
                }))
            } @else if view.bot().policy.preset == Preset::Prices {
                (empty("No products yet", html! { a href="/console/sources" { "Add a shop" } ", and its products appear during the next run." }))
            } @else {
                (empty("This bot collects news", html! { "Prices come from a bot whose policy has " code { "preset = \"prices\"" } "." }))
            }
            (pager(
                search.after.as_ref().map(|_| ("First page", link(PRODUCTS, &[("q", text)]))),
                found.next.as_ref().map(|next| ("Next", link(PRODUCTS, &[("q", text), ("after", next)]))),
            ))
        }
    };
    Ok(price_pages::page(&view, PRODUCTS, "Products", "Every price as it was seen, shop by shop.", content))
}

async fn row(store: &Store, product: &ProductGlance) -> Result<Markup, StoreError> {
    let (offer, labels) = match product.cheapest.first() {
        Some(cheapest) => (cheapest.offer.clone(), offers::stock(cheapest.offer.availability.as_deref())),
        None => next_best(store, product).await?,
    };
    let shop = product.cheapest.first().map(|cheapest| host(&cheapest.url));
    let about = [product.offer.brand.clone(), offers::options(&product.offer)];
    let shops = counted(product.shops, "shop");
    Ok(html! {
        tr {
            td.main { .pictured {
                (offers::picture(product.image_url.as_ref()))
                div {
                    a href=(product_address(product.url.as_str(), &product.offer.variant)) dir="auto" { (offers::name(&product.offer)) }
                    small { (about.into_iter().flatten().collect::<Vec<_>>().join(" · ")) }
                    p.labels.narrow { (labels) }
                }
            } }
            td.wide { p.labels { (labels) } }
            td.number {
                (price(offer.price, offer.currency.as_deref()))
                @for other in product.cheapest.iter().skip(1) { small { (price(other.offer.price, other.offer.currency.as_deref())) } }
                small.narrow { (shops) }
            }
            td.wide { (shops) @if let Some(shop) = shop { small { @if product.shops > 1 { "cheapest at " } (shop) } } }
        }
    })
}

/// For a product that has no new item in stock: the offer nearest to that, and labels that say why it is not.
async fn next_best(store: &Store, glance: &ProductGlance) -> Result<(Offer, Markup), StoreError> {
    let query =
        ProductQuery::Address { url: glance.url.clone(), variant: Some(glance.offer.variant.clone()) };
    let product = Catalog::new(store).product(&query, Period::ending(store.now(), 1)).await?;
    let shops = product.iter().flat_map(|product| &product.markets).flat_map(|market| &market.shops);
    let rank = |shop: &&ShopPrice| (shop.gone.is_some(), shop.is_stale, !shop.is_in_stock());
    let Some(shop) = shops.min_by_key(rank) else { return Ok((glance.offer.clone(), html! {})) };
    let is_known = shop.gone.is_none() && !shop.is_stale;
    let mut variants = product.iter().flat_map(|product| &product.variants);
    let labels = html! {
        @if is_known && !shop.is_in_stock() && variants.any(|it| it.variant != glance.offer.variant && is_in_stock(it.availability.as_deref())) {
            (badge(Tone::Good, "In stock in another variant"))
        } @else {
            (offers::standing(shop))
        }
        @if shop.held.is_some() || shop.shows_voided_price { (badge(Tone::Warn, "Price in doubt")) }
        (offers::caveats(&shop.offer))
    };
    Ok((shop.offer.clone(), labels))
}
