//! One product in every shop.

pub(crate) mod correction;
mod history;
mod offer_card;
mod variants;

use std::collections::HashSet;

use axum::extract::Query;
use axum::http::StatusCode;
use jiff::Timestamp;
use mannerly_prices::{Catalog, Market, Period, PricedProduct, ProductQuery, ShopPrice};
use mannerly_rules::Preset;
use maud::{Markup, html};
use serde::Deserialize;

use super::price_pages::{CHANGES, PRODUCTS};
use super::watches;
use crate::console::chart;
use crate::console::format::{counted, link, price};
use crate::console::layout::Section;
use crate::console::offers::{self, is_pre_order};
use crate::console::parts::{empty, figure, tabs};
use crate::console::view::{Answer, Failure, View};

const PERIODS: [(&str, u32); 5] =
    [("30 days", 30), ("90 days", 90), ("6 months", 183), ("1 year", 365), ("5 years", 1826)];

#[derive(Deserialize)]
pub(crate) struct Wanted {
    /// An id, an address or a GTIN.
    id: String,
    variant: Option<String>,
    days: Option<u32>,
}

/// What the parts of the page need to know of it.
struct Page {
    /// Where its forms return to.
    address: String,
    period: Period,
    now: Timestamp,
    /// For what was typed in a form that was refused.
    view: View,
}

pub(crate) async fn show(view: View, Query(wanted): Query<Wanted>) -> Answer {
    let view = view.of_job(Preset::Prices);
    let (store, days) = (&view.bot().store, wanted.days.unwrap_or(Period::DEFAULT_DAYS));
    let mut query: ProductQuery = wanted.id.parse().map_err(Failure::bad_input)?;
    if let ProductQuery::Address { variant, .. } = &mut query {
        variant.clone_from(&wanted.variant);
    }
    let found = Catalog::new(store).product(&query, Period::ending(store.now(), days)).await?;
    let mut product = found
        .ok_or_else(|| Failure::new(StatusCode::NOT_FOUND, "No price has been seen for that product."))?;
    // A GTIN names the product, which a used item's description should not stand for.
    if let (ProductQuery::Gtin(_), Some(market)) = (&query, product.markets.first())
        && !product.offer.caveats().is_empty()
        && let Some(first) = market.shops.first()
    {
        product.offer = first.offer.clone();
    }
    let variant = wanted.variant.as_deref().unwrap_or_default();
    let at = |days: u32| {
        link("/console/product", &[("id", &wanted.id), ("variant", variant), ("days", &days.to_string())])
    };
    let page = Page { address: at(days), period: product.period, now: store.now(), view: view.clone() };
    let watch = watches::button(store, &product, &page.address).await?;
    let variants = variants::card(store, &query, &product, days).await?;
    let mut numbers = 1..;
    let content = html! {
        a.back href=(PRODUCTS) { "Products" }
        (heading(&product, watch))
        (variants)
        @if product.markets.is_empty() {
            section.card { (empty("Every offer is hidden", html! { "Apps do not find this product until one is shown again." })) }
        } @else {
            div { (tabs("Period", PERIODS.map(|(name, length)| (name, at(length), length == days)))) }
        }
        @for own in &product.markets {
            @if product.markets.len() > 1 { h2.market { "In " (own.currency.as_deref().unwrap_or("no stated currency")) } }
            (market(own, &mut numbers, &page))
        }
        @if !product.hidden.is_empty() {
            (group("Hidden", "Left out of look-ups, searches and changes, and still visited."))
            @for (shop, number) in product.hidden.iter().zip(&mut numbers) { (offer_card::hidden(shop, number, &page)) }
        }
        p.byline { "The product's id is " code { (product.id) } }
    };
    Ok(view.page(Section::Products, offers::name(&product.offer), content))
}

fn heading(product: &PricedProduct, watch: Markup) -> Markup {
    let offer = &product.offer;
    let shops = || product.markets.iter().flat_map(|market| &market.shops);
    let picture = offer.image_url.as_ref().or_else(|| shops().find_map(|it| it.offer.image_url.as_ref()));
    let pictured_by = shops().find(|shop| picture.is_some() && shop.offer.image_url.as_ref() == picture);
    let about = [
        offer.brand.clone(),
        offers::options(offer),
        offer.gtin.map(|it| format!("GTIN {it}")),
        offer.mpn.as_ref().map(|it| format!("MPN {it}")),
        offer.category.clone(),
    ];
    html! {
        .heading {
            .pictured.large {
                @if picture.is_some() { (offers::picture(picture)) }
                div {
                    h1 dir="auto" { (offers::name(offer)) }
                    p.lead { (about.into_iter().flatten().collect::<Vec<_>>().join(" · ")) }
                    @if let Some(shop) = pictured_by { p.byline { "Picture: " (shop.shop()) } }
                }
            }
            .actions.tools {
                a.button href=(link(CHANGES, &[("product", &product.id)])) { "Its changes" }
                (watch)
            }
        }
    }
}

fn group(title: &str, explanation: &str) -> Markup {
    html! { .group { h2 { (title) } p.muted { (explanation) } } }
}

fn market(market: &Market, numbers: &mut impl Iterator<Item = usize>, page: &Page) -> Markup {
    let is_ranked = |shop: &&ShopPrice| shop.offer.caveats().is_empty();
    let (ranked, others): (Vec<_>, Vec<_>) = market.shops.iter().partition(is_ranked);
    let all: Vec<_> =
        ranked.iter().chain(&others).zip(numbers).map(|(shop, number)| (number, *shop)).collect();
    let (ranked, others) = all.split_at(ranked.len());
    // An offer that has a caveat now may have been like the others before.
    let chart = chart::draw(&all, &[], page.now);
    html! {
        @if chart.is_some() || !ranked.is_empty() {
            section.card.summary {
                (summary(market))
                (chart.unwrap_or_else(|| empty("No price in this period", html! { "A longer one may have some." })))
            }
        }
        @for (number, shop) in ranked { (offer_card::shown(shop, *number, page)) }
        @if !others.is_empty() {
            (group("Not ranked", "These are not the price of one new item with VAT, so each has a chart of its own."))
            @for (number, shop) in others { (offer_card::shown(shop, *number, page)) }
        }
    }
}

fn summary(market: &Market) -> Markup {
    let currency = market.currency.as_deref();
    let is_counted = |shop: &&ShopPrice| {
        shop.history
            .iter()
            .any(|step| step.caveats.is_empty() && step.price.is_some() && step.could_be_bought())
    };
    let shops: HashSet<&str> = market.shops.iter().filter(is_counted).map(ShopPrice::shop).collect();
    let across = match shops.len() {
        0 => "that could be bought at once".to_owned(),
        count => format!("across {}", counted(count, "shop")),
    };
    let is_coming = |shop: &&ShopPrice| {
        let is_known = shop.gone.is_none() && !shop.is_stale && shop.offer.caveats().is_empty();
        is_known && is_pre_order(shop.offer.availability.as_deref())
    };
    html! {
        dl.figures {
            @match (market.cheapest_in_stock(), market.shops.iter().find(is_coming)) {
                (Some(shop), _) => (figure("Cheapest in stock", price(shop.offer.price, currency), shop.shop())),
                (None, Some(shop)) => (figure("Cheapest to pre-order", price(shop.offer.price, currency), shop.shop())),
                (None, None) => (figure("Cheapest in stock", "None", "no new item at a confirmed price")),
            }
            (figure("Lowest", price(market.range.map(|range| range.lowest), currency), &across))
            (figure("Highest", price(market.range.map(|range| range.highest), currency), &across))
            (figure("Mean", price(market.range.map(|range| range.mean), currency), "weighted by time observed"))
        }
    }
}
