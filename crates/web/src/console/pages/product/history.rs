//! An offer's prices as tables: those that count, and those that were voided.

use jiff::SignedDuration;
use mannerly_extract::Money;
use mannerly_prices::{Period, PriceStep, ShopPrice};
use maud::{Markup, html};

use super::{Page, correction};
use crate::console::format::{availability, day, number, price};
use crate::console::offers::caveat_words;

/// How many of an offer's steps are listed.
const LISTED: usize = 60;

pub(super) fn table(shop: &ShopPrice, page: &Page) -> Markup {
    let history = &shop.history;
    html! {
        @if !history.is_empty() {
            details.history {
                summary { "History" @if history.len() > LISTED { ", the latest " (LISTED) " of " (number(history.len())) } }
                table {
                    thead { tr { th { "When" } th.number { "Price" } th { span.unseen { "Action" } } } }
                    tbody { @for step in history.iter().rev().take(LISTED) { (row(shop, step, ("void", "Void"), page)) } }
                }
            }
        }
    }
}

pub(super) fn voided(shop: &ShopPrice, page: &Page) -> Markup {
    html! {
        @if !shop.voided.is_empty() {
            details.voided open {
                summary { "Voided, and counted for nothing" }
                table { tbody { @for step in shop.voided.iter().rev() { (row(shop, step, ("unvoid", "Restore"), page)) } } }
            }
        }
    }
}

fn row(shop: &ShopPrice, step: &PriceStep, (action, name): (&str, &str), page: &Page) -> Markup {
    let on = Period::ending(step.from, 1).first_day().to_string();
    let button = |amount: Money| {
        let fields = [("action", action), ("price", &amount.to_string()), ("on", &on)];
        let name =
            if step.member_price.is_some() { format!("{name} {}", number(amount)) } else { name.into() };
        correction::button(shop, &fields, &name, page)
    };
    // A step that ends at midnight has no part in the next day.
    let (from, to) = (day(step.from), day(step.from.max(step.to - SignedDuration::from_micros(1))));
    html! {
        tr {
            td.main {
                span.whole { (from) } @if to != from { " to " span.whole { (to) } }
                small {
                    (availability(step.availability.as_deref()))
                    @if !step.caveats.is_empty() { " · " (caveat_words(&step.caveats)) }
                    @if step.is_imported { " · imported" }
                }
            }
            td.number {
                (price(step.price, None))
                @if let Some(member) = step.member_price { small { "members " (number(member)) } }
            }
            td { .buttons { @for amount in step.price.into_iter().chain(step.member_price) { (button(amount)) } } }
        }
    }
}
