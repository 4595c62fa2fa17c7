//! Offers that may be one product, side by side.

pub(crate) mod decision;

use axum::extract::Query;
use futures_util::future::try_join_all;
use mannerly_crawl::{Store, StoreError};
use mannerly_prices::{
    Catalog, Confidence, Match, MatchState, MatchedOffer, Matches, OfferId, Period, ProductQuery,
};
use mannerly_rules::{Preset, match_list};
use maud::{Markup, html};
use serde::Deserialize;

use self::decision::Decision;
use super::price_pages::{self, MATCHES};
use crate::console::format::{host, link, price};
use crate::console::offers::{self, offer_address};
use crate::console::parts::{Tone, badge, empty, outside, pager, tabs};
use crate::console::upload;
use crate::console::view::{Answer, View};

const PER_PAGE: usize = 20;

const STATES: [(&str, MatchState); 3] =
    [("Suggested", MatchState::Suggested), ("Joined", MatchState::Joined), ("Refused", MatchState::Refused)];

#[derive(Deserialize)]
pub(crate) struct Wanted {
    state: Option<MatchState>,
    /// Only this offer's, in every state.
    offer: Option<OfferId>,
    after: Option<String>,
}

pub(crate) async fn list(view: View, Query(wanted): Query<Wanted>) -> Answer {
    let view = view.of_job(Preset::Prices);
    let (store, state) = (&view.bot().store, wanted.state.unwrap_or(MatchState::Suggested));
    let (matches, next) = if let Some(offer) = &wanted.offer {
        let all = Matches::new(store).of_offer(offer).await?;
        let start = wanted.after.as_deref().and_then(|after| after.parse().ok()).unwrap_or(0).min(all.len());
        let next = (start + PER_PAGE < all.len()).then(|| (start + PER_PAGE).to_string());
        (all.into_iter().skip(start).take(PER_PAGE).collect(), next)
    } else {
        let after = wanted.after.as_deref();
        let page = Matches::new(store).list(state, Confidence::default(), after, PER_PAGE).await?;
        (page.matches, page.next)
    };
    let offer = wanted.offer.as_ref().map(ToString::to_string).unwrap_or_default();
    let at =
        |after: &str| link(MATCHES, &[("state", &state.to_string()), ("offer", &offer), ("after", after)]);
    let here = at(wanted.after.as_deref().unwrap_or_default());
    let cards: Vec<_> = matches.iter().map(|pair| card(store, pair, &here)).collect();
    let cards = try_join_all(cards).await?;
    let states = STATES.map(|(name, own)| {
        (name, link(MATCHES, &[("state", &own.to_string())]), own == state && wanted.offer.is_none())
    });
    let content = html! {
        div { (tabs("State", states)) }
        @if let Some(offer) = &wanted.offer {
            p.muted { "Only the matches of " a href=(offer_address(offer)) { "one offer" } ", in every state." }
        }
        @for card in &cards { (card) }
        @if cards.is_empty() {
            section.card {
                @if next.is_some() {
                    (empty("None so far", html! { "Go on to the next page." }))
                } @else if wanted.offer.is_some() {
                    (empty("It has no matches", html! { "Join it with another offer on its own page." }))
                } @else if wanted.after.is_some() {
                    (empty("There are no more", html! { "Go back to the first page." }))
                } @else {
                    (empty(&format!("No match is {state}"), html! {
                        "The crawl suggests matches as it finds offers. Those that share a GTIN, or a brand and MPN, need none."
                    }))
                }
            }
        }
        (pager(wanted.after.as_ref().map(|_| ("First page", at(""))), next.map(|next| ("Next", at(&next)))))
        .columns {
            form.card.stack #accept-all method="post" action="/console/matches/accept-all" {
                label for="percent" { "Accept all that are this sure, or surer" span { "In per cent" } }
                input #percent type="number" name="percent" min="0" max="100" value=(view.typed("percent").unwrap_or("90")) required;
                button { "Accept all" }
            }
            (upload::form("/console/matches/import", "Import matches", "CSV with two offers to a row", match_list::MAX_BYTES))
        }
    };
    let lead = "A suggestion joins nothing until it is accepted.";
    Ok(price_pages::page(&view, MATCHES, "Matches", lead, content))
}

async fn card(store: &Store, pair: &Match, back: &str) -> Result<Markup, StoreError> {
    let (a, b) = (side(store, &pair.a).await?, side(store, &pair.b).await?);
    let button = |decision: Decision| decision.button(&pair.a.id, &pair.b.id, back);
    Ok(html! {
        article.card.match {
            header {
                @match pair.state {
                    MatchState::Suggested => (badge(Tone::Busy, format!("Confidence {}%", pair.confidence.percent()))),
                    MatchState::Joined => (badge(Tone::Good, "Joined")),
                    state => (badge(Tone::Plain, state.to_string())),
                }
                p.muted.sentence dir="auto" { (pair.reason) }
            }
            .sides { (a) (b) }
            footer { .decision {
                @match pair.state {
                    MatchState::Suggested => { (button(Decision::Accept)) (button(Decision::Refuse)) }
                    MatchState::Joined => { (button(Decision::Undo)) (button(Decision::Refuse)) }
                    _ => (button(Decision::Undo)),
                }
            } }
        }
    })
}

async fn side(store: &Store, matched: &MatchedOffer) -> Result<Markup, StoreError> {
    let query = ProductQuery::Offer(matched.id.clone());
    let product = Catalog::new(store).product(&query, Period::ending(store.now(), 1)).await?;
    let offer = product.map(|product| product.offer).unwrap_or_default();
    let gtin = offer.gtin.map(|gtin| gtin.to_string());
    let facts = [
        ("Brand", &offer.brand),
        ("MPN", &offer.mpn),
        ("GTIN", &gtin),
        ("Size", &offer.size),
        ("Colour", &offer.color),
    ];
    Ok(html! {
        .pictured {
            @if offer.image_url.is_some() { (offers::picture(offer.image_url.as_ref())) }
            div {
                a href=(offer_address(&matched.id)) dir="auto" { (matched.name.as_deref().unwrap_or(offers::name(&offer))) }
                p.byline { (outside(&matched.url, host(&matched.url))) }
                p.labels { (price(offer.price, offer.currency.as_deref())) (offers::caveats(&offer)) }
                @for (name, value) in facts { @if let Some(value) = value { p.byline { (name) " " b { (value) } } } }
            }
        }
    })
}
