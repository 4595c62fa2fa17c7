//! The other sizes and colours on a product's page.

use mannerly_crawl::{Store, StoreError};
use mannerly_extract::Offer;
use mannerly_prices::{Catalog, PricedProduct, ProductQuery, ShopPrice};
use maud::{Markup, html};

use crate::console::format::{counted, host, link, number, price};
use crate::console::offers::{self, is_in_stock};

/// A longer list starts folded.
const MAX_UNFOLDED: usize = 8;

pub(super) async fn card(
    store: &Store,
    query: &ProductQuery,
    product: &PricedProduct,
    days: u32,
) -> Result<Markup, StoreError> {
    let variants = &product.variants;
    let asked = if variants.len() > 1 { Catalog::new(store).offer(query).await? } else { None };
    let Some(asked) = asked else { return Ok(html! {}) };
    let mut shops = product.markets.iter().flat_map(|market| &market.shops).chain(&product.hidden);
    let shop = shops.find(|shop| shop.url == asked.url || shop.other_urls.contains(&asked.url));
    // What a page said of its stock no longer holds once it is gone or stale.
    let outdated = shop.filter(|shop| shop.gone.is_some() || shop.is_stale);
    // The variants are those of the page that it has moved to, if it has.
    let has_moved = |shop: &&ShopPrice| shop.offer == product.offer && shop.offer != asked.offer;
    let url = shop.filter(has_moved).map_or(&asked.url, |shop| &shop.url);
    let in_stock = variants.iter().filter(|it| is_in_stock(it.availability.as_deref())).count();
    let row = |variant: &Offer| {
        let is_shown = variant.variant == product.offer.variant;
        let variant = if is_shown { &product.offer } else { variant };
        let address = [("id", url.as_str()), ("variant", &variant.variant), ("days", &days.to_string())];
        let is_named = variants.iter().any(|other| other.name != variant.name);
        let name = variant.name.clone().filter(|_| is_named).or(variant.sku.clone());
        let labels = html! {
            (outdated.map_or_else(|| offers::stock(variant.availability.as_deref()), offers::standing))
            (offers::caveats(variant))
        };
        html! {
            tr aria-current=[is_shown.then_some("true")] {
                td.main {
                    a href=(link("/console/product", &address)) dir="auto" {
                        (offers::options(variant).or(name).unwrap_or(variant.variant.clone()))
                    }
                    p.labels.narrow { (labels) }
                }
                td.wide { p.labels { (labels) } }
                td.number { (price(variant.price, variant.currency.as_deref())) }
            }
        }
    };
    Ok(html! {
        details.card #variants open[variants.len() <= MAX_UNFOLDED] {
            summary {
                (counted(variants.len(), "variant")) " at " (host(url))
                @if outdated.is_none() && in_stock > 0 { ", " (number(in_stock)) " in stock" }
            }
            table {
                thead { tr { th { "Size and colour" } th.wide { "Availability" } th.number { "Price" } } }
                tbody { @for variant in variants { (row(variant)) } }
            }
        }
    })
}
