//! The forms that correct one offer.

use axum::Form;
use jiff::civil::Date;
use mannerly_crawl::{Store, StoreError};
use mannerly_extract::{Money, amount_readings};
use mannerly_prices::{
    Correction, CorrectionError, MatchError, Matches, OfferId, Prices, ShopPrice, SplitOffer,
};
use maud::{Markup, html};
use serde::Deserialize;

use super::Page;
use crate::console::format::{counted, link, number};
use crate::console::offers::offer_address;
use crate::console::pages::price_pages::MATCHES;
use crate::console::parts::{action, hidden_fields};
use crate::console::receipt::Receipt;
use crate::console::view::{Answer, View};

const PATH: &str = "/console/product/correct";
const UNCHANGED: &str = "Nothing was changed";

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    Void,
    Unvoid,
    Hide,
    Unhide,
    Split,
    Rejoin,
}

#[derive(Deserialize)]
pub(crate) struct Asked {
    offer: OfferId,
    action: Action,
    /// The amount of a row of the history.
    price: Option<Money>,
    /// Or else one as a person writes it.
    #[serde(default)]
    amount: String,
    #[serde(default)]
    on: String,
    back: String,
}

pub(super) fn button(shop: &ShopPrice, fields: &[(&str, &str)], name: &str, page: &Page) -> Markup {
    action(PATH, &[fields, &[("offer", &shop.id.to_string()), ("back", &page.address)]].concat(), name)
}

pub(super) fn forms(shop: &ShopPrice, place: usize, page: &Page) -> Markup {
    let id = shop.id.to_string();
    let [amount, on] = ["amount", "on"].map(|field| page.view.typed_about(("offer", &id), field));
    let other = page.view.typed_about(("a", &id), "b");
    html! {
        details.corrections open[amount.or(other).is_some()] {
            summary { "Correct this offer" }
            .padded {
                form.fields method="post" action=(PATH) {
                    (hidden_fields(&[("offer", &id), ("action", "void"), ("back", &page.address)]))
                    label { "A price that was a slip" input id={ "amount-" (place) } name="amount" value=[amount] inputmode="decimal" required; }
                    label { "Only around this day" input type="date" name="on" value=[on]; }
                    button { "Void the price" }
                }
                form.fields method="post" action=(MATCHES) {
                    (hidden_fields(&[("a", &id), ("decision", "join"), ("back", &page.address)]))
                    label {
                        "Another offer of this product"
                        input id={ "other-" (place) } name="b" value=[other] required placeholder="Its address or id" spellcheck="false" autocapitalize="off";
                    }
                    button { "Join them" }
                }
                .decision {
                    (button(shop, &[("action", "hide")], "Hide the offer", page))
                    @if shop.is_split {
                        (button(shop, &[("action", "rejoin")], "Rejoin by its codes", page))
                    } @else {
                        (button(shop, &[("action", "split")], "Split it off", page))
                    }
                    a.button href=(matches_address(&shop.id)) { "Its matches" }
                }
                p.byline { "Offer " code { (id) } }
            }
        }
    }
}

fn matches_address(offer: &OfferId) -> String {
    link(MATCHES, &[("offer", &offer.to_string())])
}

pub(crate) async fn make(view: View, Form(asked): Form<Asked>) -> Answer {
    let view = view.of_prices()?;
    let store = &view.bot().store;
    if let Action::Split | Action::Rejoin = asked.action {
        // The page that it was on may no longer have it.
        return Ok(view.hand_over(split(store, &asked).await?, &offer_address(&asked.offer)));
    }
    let receipt = match asked.correction() {
        Ok(correction) => match Prices::new(store).correct(&asked.offer, correction).await {
            Ok(is_changed) => corrected(correction, is_changed),
            Err(CorrectionError::Store(error)) => return Err(error.into()),
            Err(why) => Receipt::refused(UNCHANGED, why),
        },
        Err(why) => Receipt::refused(UNCHANGED, why),
    };
    Ok(view.hand_over(receipt, &asked.back))
}

impl Asked {
    fn correction(&self) -> Result<Correction, String> {
        Ok(match self.action {
            Action::Void => Correction::Void { price: self.price()?, on: self.day()? },
            Action::Unvoid => Correction::Unvoid { price: self.price()?, on: self.day()? },
            Action::Hide => Correction::Hide,
            Action::Unhide => Correction::Unhide,
            Action::Split => Correction::Split,
            Action::Rejoin => Correction::Rejoin,
        })
    }

    fn price(&self) -> Result<Money, String> {
        match (self.price, &amount_readings(&self.amount)[..]) {
            (Some(price), _) | (None, &[price]) => Ok(price),
            (None, [one, other]) => {
                Err(format!("the price could be {one} or {other}; write it as one of them"))
            }
            _ => Err("write the price as one amount, such as 1299.50".into()),
        }
    }

    fn day(&self) -> Result<Option<Date>, String> {
        let given = Some(self.on.trim()).filter(|text| !text.is_empty());
        given.map(str::parse).transpose().map_err(|_| "write the day as 2030-01-31".into())
    }
}

fn corrected(correction: Correction, is_changed: bool) -> Receipt {
    match correction {
        Correction::Void { price, .. } => Receipt::either(
            is_changed,
            format!("The price of {} is voided, and counts for nothing.", number(price)),
            format!("The price of {} was voided already.", number(price)),
        ),
        Correction::Unvoid { price, .. } => Receipt::either(
            is_changed,
            format!("The price of {} is no longer voided.", number(price)),
            format!("The price of {} was not voided.", number(price)),
        ),
        Correction::Hide => {
            Receipt::either(is_changed, "The offer is hidden.", "The offer was hidden already.")
        }
        Correction::Unhide => {
            Receipt::either(is_changed, "The offer is shown again.", "The offer was not hidden.")
        }
        _ => Receipt::either(is_changed, "The offer is corrected.", "The offer was that way already."),
    }
}

async fn split(store: &Store, asked: &Asked) -> Result<Receipt, StoreError> {
    let (matches, is_split) = (Matches::new(store), asked.action == Action::Split);
    let done = if is_split { matches.split(&asked.offer).await } else { matches.rejoin(&asked.offer).await };
    let SplitOffer { is_changed, refused, joined_to, .. } = match done {
        Ok(done) => done,
        Err(MatchError::Store(error)) => return Err(error),
        Err(why) => return Ok(Receipt::refused(UNCHANGED, why)),
    };
    let message = html! {
        @match (is_split, is_changed) {
            (true, true) => "The offer is split off.",
            (true, false) => "The offer was split off already.",
            (false, true) => "Its codes may join it again.",
            (false, false) => "The offer was not split off.",
        }
        @if refused > 0 { " That refused " (number(refused)) " of its matches." }
        @if joined_to.is_empty() {
            " It is joined to no other shop's offer. "
            a href=(matches_address(&asked.offer)) { "Its matches" }
        } @else {
            " It is one product with " (counted(joined_to.len(), "offer")) " elsewhere."
        }
    };
    Ok(Receipt::either(is_changed, &message, &message))
}
