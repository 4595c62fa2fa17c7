//! The forms that decide on matches: one, all above a confidence, or a file of them.

use axum::Form;
use axum::extract::Request;
use mannerly_prices::{
    Confidence, DecidedMatch, ImportedMatches, MatchDecision, MatchError, MatchState, Matches, OfferId,
};
use mannerly_rules::match_list;
use maud::{Markup, html};
use serde::Deserialize;

use crate::console::format::{counted, number};
use crate::console::pages::price_pages::MATCHES;
use crate::console::parts::action;
use crate::console::receipt::Receipt;
use crate::console::upload;
use crate::console::view::{Answer, Failure, View};

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Decision {
    Accept,
    Join,
    Refuse,
    Undo,
}

impl Decision {
    pub(super) fn button(self, a: &OfferId, b: &OfferId, back: &str) -> Markup {
        let name = match self {
            Self::Accept => "Accept",
            Self::Join => "Join",
            Self::Refuse => "Refuse",
            Self::Undo => "Undo",
        };
        let (a, b, decision) = (a.to_string(), b.to_string(), name.to_lowercase());
        action(MATCHES, &[("a", &a), ("b", &b), ("decision", &decision), ("back", back)], name)
    }

    fn meaning(self) -> MatchDecision {
        match self {
            Self::Accept => MatchDecision::Accept,
            Self::Join => MatchDecision::Join,
            Self::Refuse => MatchDecision::Refuse,
            Self::Undo => MatchDecision::Undo,
        }
    }
}

#[derive(Deserialize)]
pub(crate) struct OnPair {
    /// Each is an id, an address or a GTIN.
    a: String,
    b: String,
    decision: Decision,
    back: String,
}

#[derive(Deserialize)]
pub(crate) struct Threshold {
    percent: String,
}

pub(crate) async fn decide(view: View, Form(form): Form<OnPair>) -> Answer {
    let view = view.of_prices()?;
    let receipt = match decided(Matches::new(&view.bot().store), &form).await {
        Ok(receipt) => receipt,
        Err(MatchError::Store(error)) => return Err(error.into()),
        Err(why) => Receipt::refused("Nothing was changed", why),
    };
    Ok(view.hand_over(receipt, &form.back))
}

async fn decided(matches: Matches<'_>, form: &OnPair) -> Result<Receipt, MatchError> {
    let (a, b) = matches.pair_named(&form.a, &form.b).await?;
    let done = matches.decide(&a.id, &b.id, form.decision.meaning()).await?;
    let names = [&a, &b].map(|offer| offer.name.as_deref().unwrap_or(offer.url.as_str()));
    let message = html! {
        @if !done.is_changed { "Nothing changed. " }
        b dir="auto" { (names[0]) } " and " b dir="auto" { (names[1]) } " " (standing(&done)) ". "
        @if done.is_changed && form.decision != Decision::Undo { (Decision::Undo.button(&a.id, &b.id, &form.back)) }
    };
    Ok(Receipt::either(done.is_changed, &message, &message))
}

fn standing(done: &DecidedMatch) -> &'static str {
    match (done.now.as_ref().map(|now| now.state), done.is_one_product) {
        (Some(MatchState::Joined), true) => "are one product",
        (Some(MatchState::Joined), false) => "are joined, but a look-up does not reach one from the other",
        (Some(MatchState::Refused), false) => "are kept apart, and will not be suggested again",
        (_, true) => "are one product through their codes or other matches; split one off to part them",
        (Some(MatchState::Suggested), false) => "are suggested, and not joined",
        (_, false) => "are separate products",
    }
}

pub(crate) async fn accept_all(view: View, Form(Threshold { percent }): Form<Threshold>) -> Answer {
    let view = view.of_prices()?;
    let Ok(least) = format!("{percent}%").parse::<Confidence>() else {
        let refusal = Receipt::refused("Nothing was accepted", "give a percentage from 0 to 100");
        return Ok(view.hand_over(refusal, MATCHES));
    };
    let (mut accepted, mut held_back, mut after) = (0, 0, None::<String>);
    loop {
        let done = Matches::new(&view.bot().store).accept_all(least, after.as_deref()).await?;
        (accepted, held_back, after) = (accepted + done.accepted, held_back + done.held_back, done.next);
        if after.is_none() {
            break;
        }
    }
    let message = html! {
        b { (counted(accepted, "suggestion")) " accepted" } " at " (least.percent()) "% or more."
        @if held_back > 0 { " " (number(held_back)) " held back, which would join offers that differ or whose match was refused." }
    };
    Ok(view.hand_over(Receipt::either(accepted > 0, &message, &message), MATCHES))
}

pub(crate) async fn import(view: View, request: Request) -> Answer {
    let view = view.of_prices()?;
    let rows = match upload::file(request, match_list::MAX_BYTES).await {
        Ok(file) => {
            let parsed = tokio::task::spawn_blocking(move || match_list::parse(&file)).await;
            parsed.map_err(Failure::bad_input)?.map_err(upload::refused)
        }
        Err(refusal) => Err(refusal),
    };
    let receipt = match rows {
        Ok(rows) => imported(Matches::new(&view.bot().store).import(&rows).await?),
        Err(refusal) => refusal,
    };
    Ok(view.hand_over(receipt, MATCHES))
}

fn imported(done: ImportedMatches) -> Receipt {
    let message = html! {
        b { (counted(done.joined, "pair")) " joined" }
        @if done.refused > 0 { ", " (number(done.refused)) " refused" }
        @if done.unchanged > 0 { ", " (number(done.unchanged)) " that way already" }
        @if !done.bad_rows.is_empty() { ", " (counted(done.bad_rows.len(), "row")) " not usable" }
        "."
    };
    Receipt::either(done.joined + done.refused > 0, &message, &message).rejecting(done.bad_rows)
}
