//! One shop's offer.

use mannerly_prices::{PriorLow, ShopPrice};
use maud::{Markup, html};

use super::{Page, correction, history};
use crate::console::format::{counted, day, float, number, price, relative};
use crate::console::parts::{Tone, badge, notice, outside};
use crate::console::{chart, offers};

pub(super) fn shown(shop: &ShopPrice, place: usize, page: &Page) -> Markup {
    let (caveats, currency) = (shop.offer.caveats(), shop.offer.currency.as_deref());
    html! {
        section.card.shop id={ "offer-" (place) } {
            (header(shop, place, page))
            @if let Some(held) = shop.held {
                (notice(Tone::Warn, html! {
                    "A jump to " (price(held.price, currency))
                    @if let Some(member) = held.member_price { " (" (number(member)) " for members)" }
                    " was seen " (relative(held.seen_at, page.now)) ". It counts for nothing until a second look confirms it."
                }))
            }
            @if shop.shows_voided_price {
                (notice(Tone::Warn, "Its page still shows a price that you voided, so it cannot be the cheapest."))
            }
            @if !caveats.is_empty() { (chart::draw(&[(place, shop)], &caveats, page.now).unwrap_or_default()) }
            (facts(shop, page))
            (history::voided(shop, page))
            (history::table(shop, page))
            (correction::forms(shop, place, page))
        }
    }
}

pub(super) fn hidden(shop: &ShopPrice, place: usize, page: &Page) -> Markup {
    html! {
        section.card.shop id={ "offer-" (place) } {
            (header(shop, place, page))
            footer { (correction::button(shop, &[("action", "unhide")], "Show again", page)) }
        }
    }
}

fn header(shop: &ShopPrice, place: usize, page: &Page) -> Markup {
    let (offer, currency) = (&shop.offer, shop.offer.currency.as_deref());
    let name = offer.shop_name.as_deref().unwrap_or(shop.shop());
    let terms = [
        (name != shop.shop()).then(|| html! { (shop.shop()) }),
        offer.name.as_ref().map(|name| html! { bdi { (name) } }),
        offers::options(offer).map(|options| html! { (options) }),
        offer.seller.as_ref().filter(|seller| *seller != name).map(|seller| html! { "Sold by " bdi { (seller) } }),
        offer.shipping_price.map(|amount| html! {
            @if float(amount) == 0.0 { "Free shipping" } @else { "Shipping " (price(Some(amount), currency)) }
        }),
        offer.unit_price.map(|amount| html! { (price(Some(amount), currency)) " for " (offer.unit.as_deref().unwrap_or("one unit")) }),
        offer.vat_added.map(|percent| html! { (percent) "% VAT added" }),
    ];
    html! {
        header {
            h2 { (chart::tag(place)) (outside(&shop.url, name)) }
            (offers::standing(shop))
            (offers::caveats(offer))
            @if shop.is_split { (badge(Tone::Plain, "Split off")) }
            p.aside.now {
                span { "Confirmed " (relative(shop.last_confirmed, page.now)) }
                @if let Some(list) = offer.list_price { s title="The shop's list price" { (number(list)) } }
                (price(offer.price, currency))
            }
            p.terms.byline {
                @for (position, term) in terms.into_iter().flatten().enumerate() { @if position > 0 { " · " } (term) }
            }
        }
    }
}

fn facts(shop: &ShopPrice, page: &Page) -> Markup {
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
                    dd {
                        b { (number(range.lowest)) @if range.highest > range.lowest { " to " (number(range.highest)) } }
                        @if range.highest > range.lowest { span.muted { " · mean " (number(range.mean)) } }
                    }
                }
            }
            div { dt { "Observed" } dd { b { (number(shop.days_observed)) } " of " (counted(page.period.days(), "day")) } }
            @if let Some(member) = shop.offer.member_price { div { dt { "Members pay" } dd { b { (number(member)) } } } }
            @if !shop.other_urls.is_empty() {
                div {
                    dt { "Earlier addresses, and copies" }
                    @for url in &shop.other_urls { dd { (outside(url, url.as_str())) } }
                }
            }
        }
    }
}
