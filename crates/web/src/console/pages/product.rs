//! One product in every shop.

use axum::extract::Query;
use axum::http::StatusCode;
use jiff::Timestamp;
use mannerly_crawl::{Market, Period, PriceStep, PriorLow, ProductQuery, ShopPrice};
use mannerly_prices::Catalog;
use mannerly_rules::Preset;
use maud::{Markup, html};
use serde::Deserialize;

use crate::console::chart::{self, Scale};
use crate::console::format::{availability, counted, day, link, number, price, relative};
use crate::console::layout::Section;
use crate::console::parts::{Tone, badge, empty, figure, heading, notice, outside, stock, tabs};
use crate::console::view::{Answer, Failure, View};

const PERIODS: [(&str, u32); 5] =
    [("30 days", 30), ("90 days", 90), ("6 months", 183), ("1 year", 365), ("5 years", 1826)];

/// How many of a shop's changes are listed under its chart.
const LISTED: usize = 60;

#[derive(Deserialize)]
pub(crate) struct Wanted {
    /// An address or a GTIN.
    id: String,
    variant: Option<String>,
    days: Option<u32>,
}

pub(crate) async fn show(view: View, Query(wanted): Query<Wanted>) -> Answer {
    let view = view.of_job(Preset::Prices);
    let (store, days) = (&view.bot().store, wanted.days.unwrap_or(Period::DEFAULT_DAYS));
    let mut query: ProductQuery = wanted.id.parse().map_err(Failure::bad_input)?;
    if let ProductQuery::Address { variant, .. } = &mut query {
        variant.clone_from(&wanted.variant);
    }
    let found = Catalog::new(store).product(&query, Period::ending(store.now(), days)).await?;
    let product = found
        .ok_or_else(|| Failure::new(StatusCode::NOT_FOUND, "No price has been seen for that product."))?;
    let offer = &product.offer;
    let at = |variant: &str, days: u32| {
        link("/console/product", &[("id", &wanted.id), ("variant", variant), ("days", &days.to_string())])
    };
    let variant = wanted.variant.as_deref().unwrap_or_default();
    let periods = tabs("Period", PERIODS.map(|(name, length)| (name, at(variant, length), length == days)));
    let codes = [
        offer.brand.clone(),
        offer.gtin.map(|it| format!("GTIN {it}")),
        offer.mpn.as_ref().map(|it| format!("MPN {it}")),
    ];
    let mut lead = codes.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    if offer.gtin.is_none() && offer.mpn.is_none() {
        lead += if lead.is_empty() { "" } else { " · " };
        lead += "With no GTIN or MPN, it is not matched with other shops";
    }
    let name = offer.name.as_deref().unwrap_or("A product with no name");
    let content = html! {
        a.back href="/console/products" { "Products" }
        (heading(name, lead, periods))
        @if product.variants.len() > 1 {
            details.card {
                summary { (counted(product.variants.len(), "variant")) " on this page" }
                .padded { (tabs("Variant", product.variants.iter().map(|it| (it.variant.as_str(), at(&it.variant, days), it.variant == offer.variant)))) }
            }
        }
        @for market in &product.markets {
            @if product.markets.len() > 1 { h2.market { "In " (market.currency.as_deref().unwrap_or("no stated currency")) } }
            section.card { (summary(market)) }
            @let scale = Scale::of(market, product.period);
            @for shop in &market.shops { (shop_card(shop, market, scale.as_ref(), product.period, store.now())) }
        }
    };
    Ok(view.page(Section::Products, name, content))
}

fn summary(market: &Market) -> Markup {
    let currency = market.currency.as_deref();
    let across = format!("across {}", counted(market.shops.len(), "shop"));
    html! {
        dl.figures {
            @match market.cheapest_in_stock() {
                Some(shop) => (figure("Cheapest in stock", price(shop.offer.price, currency), shop.shop())),
                None => (figure("Cheapest in stock", "None", "no shop is known to have it")),
            }
            (figure("Lowest", price(market.range.map(|range| range.lowest), currency), &across))
            (figure("Highest", price(market.range.map(|range| range.highest), currency), &across))
            (figure("Mean", price(market.range.map(|range| range.mean), currency), "weighted by time observed"))
        }
    }
}

fn shop_card(
    shop: &ShopPrice,
    market: &Market,
    scale: Option<&Scale>,
    period: Period,
    now: Timestamp,
) -> Markup {
    let (offer, currency) = (&shop.offer, market.currency.as_deref());
    html! {
        section.card.shop {
            header {
                h2 { (outside(&shop.url, shop.shop())) }
                (stock(offer.availability.as_deref(), shop.gone))
                @if shop.is_stale && shop.gone.is_none() { (badge(Tone::Warn, "Stale")) }
                p.aside.now {
                    span { "Confirmed " (relative(shop.last_confirmed, now)) }
                    @if let Some(list) = offer.list_price { s title="The shop's list price" { (number(list)) } }
                    (price(offer.price, currency))
                }
            }
            @if let Some(held) = shop.held {
                (notice(Tone::Warn, html! {
                    "A jump to " (price(held.price, currency))
                    @if let Some(member) = held.member_price { " (" (number(member)) " for members)" }
                    " was seen " (relative(held.seen_at, now)) ". It counts for nothing until a second look confirms it."
                }))
            }
            @match scale.filter(|_| shop.history.iter().any(|step| step.price.is_some())) {
                Some(scale) => (chart::draw(shop, scale)),
                None => (empty("No price in this period", html! { "A longer one may have some." })),
            }
            (facts(shop, period))
            @if !shop.history.is_empty() { (changes(&shop.history)) }
        }
    }
}

fn facts(shop: &ShopPrice, period: Period) -> Markup {
    let PriorLow { price: low, is_member_price, days_observed, .. } = shop.prior_low;
    html! {
        dl.facts {
            div {
                dt { "Lowest in the " (PriorLow::DAYS) " days before " (day(shop.price_since)) }
                dd {
                    b { (low.map_or("None seen".to_owned(), number)) } @if is_member_price { " for members" }
                    @if low.is_some() && days_observed == 0 { ", earlier that day" }
                    span.muted { " · " (days_observed) " of " (PriorLow::DAYS) " days observed" }
                }
            }
            @if let Some(range) = shop.range {
                div {
                    dt { "In this period" }
                    dd { b { (number(range.lowest)) " to " (number(range.highest)) } span.muted { " · mean " (number(range.mean)) } }
                }
            }
            div { dt { "Observed" } dd { b { (number(shop.days_observed)) } " of " (counted(period.days(), "day")) } }
            @if let Some(member) = shop.offer.member_price { div { dt { "Members pay" } dd { b { (number(member)) } } } }
        }
    }
}

fn changes(history: &[PriceStep]) -> Markup {
    html! {
        details {
            summary { "Table of changes" @if history.len() > LISTED { ", the latest " (LISTED) " of " (number(history.len())) } }
            table {
                thead { tr { th { "From" } th.wide { "To" } th.number { "Price" } th.number.wide { "For members" } th { "Availability" } } }
                tbody {
                    @for step in history.iter().rev().take(LISTED) {
                        tr {
                            td.whole { (day(step.from)) }
                            td.wide.whole { (day(step.to)) }
                            td.number { (price(step.price, None)) }
                            td.number.wide { (step.member_price.map(number).unwrap_or_default()) }
                            td { (availability(step.availability.as_deref())) }
                        }
                    }
                }
            }
        }
    }
}
