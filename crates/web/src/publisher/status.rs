//! A request's own page.

use axum::extract::{Path, State};
use axum::response::{IntoResponse, Redirect, Response};
use mannerly_crawl::{Ask, Channel, Claim, ClaimId, LinkState, Target};
use mannerly_publisher::limits::LINK_LIFETIME;
use mannerly_publisher::{ClaimService, Outcome, Standing, TxtRecord};
use maud::{Markup, html};

use super::client::Client;
use super::layout::{page, sentence};
use super::public_path;
use super::refusal::{Refusal, claim_id};
use super::returned::{Returned, shown_at};

pub(super) async fn show(
    State(service): State<ClaimService>,
    Path(id): Path<String>,
    returned: Returned,
) -> Result<Markup, Refusal> {
    status(&service, service.claim(&claim_id(&id)?).await?, returned.alert.as_deref()).await
}

pub(super) async fn back(
    State(service): State<ClaimService>,
    Path(id): Path<String>,
) -> Result<Redirect, Refusal> {
    Ok(to_status(&service, &claim_id(&id)?))
}

pub(super) async fn check(
    State(service): State<ClaimService>,
    Path(id): Path<String>,
    Client(client): Client,
) -> Result<Response, Refusal> {
    let id = claim_id(&id)?;
    Ok(match service.check_dns(&id, client).await.map_err(Refusal::from) {
        Ok(claim) if TxtRecord::wanted_for(&claim).is_empty() => to_status(&service, &id).into_response(),
        Ok(_) => {
            let alert = "the records below were not found, or do not cover all that is asked; DNS can take an hour to change";
            alerted(&service, &id, alert).await?
        }
        Err(refusal) => refusal.with(alerted(&service, &id, refusal.detail()).await?),
    })
}

pub(super) async fn resend_link(
    State(service): State<ClaimService>,
    Path(id): Path<String>,
    Client(client): Client,
) -> Result<Response, Refusal> {
    let id = claim_id(&id)?;
    Ok(match service.resend_link(&id, client).await.map_err(Refusal::from) {
        Ok(claim) => to_status(&service, &claim.id).into_response(),
        Err(refusal) => refusal.with(alerted(&service, &id, refusal.detail()).await?),
    })
}

/// The request's page, as the answer to a form that did not do what it was meant to.
pub(super) async fn alerted(service: &ClaimService, id: &ClaimId, alert: &str) -> Result<Response, Refusal> {
    let page = status(service, service.claim(id).await?, Some(alert)).await?;
    Ok((shown_at(&address(id), (), Some(alert)), page).into_response())
}

fn address(id: &ClaimId) -> String {
    format!("/optout/requests/{id}")
}

pub(super) fn to_status(service: &ClaimService, id: &ClaimId) -> Redirect {
    Redirect::to(&public_path(service, &address(id)))
}

pub(super) fn wish(service: &ClaimService, ask: &Ask) -> Markup {
    html! {
        @match &ask.target {
            Target::OptOut(domain) if ask.is_purge => {
                "Remove every " (service.page_noun()) " kept from " strong { (domain) } ", with " (service.kept_with_page())
            }
            Target::OptOut(domain) => { "Stop visiting " strong { (domain) } " and its subdomains" }
            Target::Takedown(url) => { "Take down " strong { (url) } }
        }
    }
}

/// It shows neither who asked nor what they wrote, since the address may be passed on.
async fn status(service: &ClaimService, claim: Claim, alert: Option<&str>) -> Result<Markup, Refusal> {
    let progress = service.progress(claim).await?;
    let (claim, outcome) = (&progress.claim, progress.outcome());
    let has = |wanted| progress.asks().any(|(_, standing)| standing == wanted);
    let records = TxtRecord::wanted_for(claim);
    let content = html! {
        @if let Some(alert) = alert { div role="alert" tabindex="-1" autofocus { p { (sentence(alert)) } } }
        p { "Received " (claim.received_at.strftime("%-d %B %Y at %H:%M UTC")) ". Keep this page's address to come back to it." }
        @if claim.link_state == LinkState::Used { p { "We have your confirmation." } }
        ul { @for (ask, standing) in progress.asks() { li { (wish(service, ask)) ": " (standing) } } }
        @if has(Standing::UnderWay) { p { "The removal goes on by itself. Reload this page in a few minutes." } }
        @if has(Standing::Lifted) {
            p { "To stop the visits again, " a href=(public_path(service, "/optout")) { "send a new request" } "." }
        }
        (mailed_link(service, claim, !records.is_empty()))
        @if !records.is_empty() {
            h2 { "Confirm by DNS" }
            p { "Add a TXT record for each domain, then check. You can remove it afterwards." }
            @for record in &records {
                dl { dt { "Name" } dd { code { (record.name) } } dt { "Value" } dd { code { (record.value) } } }
            }
            form method="post" { button { "Check DNS now" } }
        }
        @if outcome == Outcome::Waiting {
            @if claim.asks.iter().any(Ask::is_unmatched) {
                p { "A person will look for what you meant among the " (service.page_noun()) "s that we keep." }
            }
            @if claim.has_unread_text() { p { "Nobody has read what you wrote yet. The request stays open until a person has." } }
            @if has(Standing::Waiting) { p { "If you do nothing more, a person will review the request." } }
        }
        @if let Some(contact) = service.contact() { p { "Questions go to " (contact) "." } }
    };
    Ok(page(&format!("Your request {outcome}"), content))
}

fn mailed_link(service: &ClaimService, claim: &Claim, lacks_proof: bool) -> Markup {
    html! {
        @if service.has_live_link(claim) {
            h2 { "Confirm by email" }
            p { "We have mailed you a link. It works once, within " (LINK_LIFETIME.as_secs() / 3600) " hours." }
        } @else if claim.channel == Channel::Web && claim.sender.is_some() && lacks_proof {
            @match claim.link_state {
                _ if service.has_failed_link(claim) => {
                    h2 { "Confirm by email" }
                    p { "We could not send you the link. The fault is on our side, and trying again does not count against you." }
                    form method="post" action=(public_path(service, &format!("/optout/requests/{}/link", claim.id))) {
                        button { "Send the link again" }
                    }
                }
                LinkState::Sending { .. } => p { "We are mailing you a link. Reload this page to see that it was sent." },
                LinkState::Used => {},
                LinkState::Idle if claim.link.is_some() => p { "The link that we mailed you has expired." },
                LinkState::Due => p { "We have sent you no link, since this crawler is not set up to send one." },
                _ => p {
                    "No link is waiting in your mail. One is sent only to an address at the site's own domain, "
                    "and only a few times a day."
                },
            }
        }
    }
}
