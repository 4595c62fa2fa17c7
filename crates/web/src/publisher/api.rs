//! The form as JSON.

use axum::Json;
use axum::extract::rejection::JsonRejection;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use jiff::Timestamp;
use mannerly_crawl::{Claim, ClaimId, ClaimState, Target};
use mannerly_publisher::{ClaimService, Outcome, Standing, Submission, TxtRecord};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::client::Client;
use super::form::name_of;
use super::public_path;
use super::refusal::{Problem, Refusal, claim_id};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Asked {
    domains: Vec<String>,
    links: Vec<String>,
    purge: bool,
    email: Option<String>,
    note: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Status {
    id: ClaimId,
    state: ClaimState,
    outcome: Outcome,
    received_at: Timestamp,
    status_url: String,
    items: Vec<Item>,
    link_sent: bool,
    link_failed: bool,
    dns_records: Vec<Record>,
}

#[derive(Serialize)]
struct Item {
    kind: &'static str,
    target: String,
    outcome: Standing,
    done_at: Option<Timestamp>,
}

#[derive(Serialize)]
struct Record {
    name: String,
    value: String,
}

pub(super) async fn submit(
    State(service): State<ClaimService>,
    Client(client): Client,
    asked: Result<Json<Asked>, JsonRejection>,
) -> Result<impl IntoResponse, Problem> {
    let Json(asked) =
        asked.map_err(|why| Problem(Refusal::new(why.status(), why.body_text()), Vec::new()))?;
    let [domains, links] =
        [&asked.domains, &asked.links].map(|all| all.iter().map(String::as_str).collect::<Vec<_>>());
    let [email, note] = [&asked.email, &asked.note].map(|text| text.as_deref().unwrap_or_default());
    let parsed = Submission::parse(&domains, &links, email, note);
    let submission =
        if asked.purge { parsed.and_then(Submission::with_purge) } else { parsed }.map_err(|mistakes| {
            let errors = mistakes
                .iter()
                .map(|mistake| json!({"field": name_of(mistake.field), "detail": mistake.message}));
            Problem(
                Refusal::new(StatusCode::UNPROCESSABLE_ENTITY, "some fields are not valid"),
                errors.collect(),
            )
        })?;
    let claim = service.submit(submission, client).await?;
    let location = public_path(&service, &format!("/v1/requests/{}", claim.id));
    Ok((StatusCode::ACCEPTED, [(header::LOCATION, location)], status(&service, claim).await?))
}

pub(super) async fn show(
    State(service): State<ClaimService>,
    Path(id): Path<String>,
) -> Result<Json<Status>, Problem> {
    status(&service, service.claim(&claim_id(&id)?).await?).await
}

pub(super) async fn check(
    State(service): State<ClaimService>,
    Path(id): Path<String>,
    Client(client): Client,
) -> Result<Json<Status>, Problem> {
    status(&service, service.check_dns(&claim_id(&id)?, client).await?).await
}

pub(super) async fn resend_link(
    State(service): State<ClaimService>,
    Path(id): Path<String>,
    Client(client): Client,
) -> Result<Json<Status>, Problem> {
    status(&service, service.resend_link(&claim_id(&id)?, client).await?).await
}

async fn status(service: &ClaimService, claim: Claim) -> Result<Json<Status>, Problem> {
    let progress = service.progress(claim).await?;
    let (claim, outcome) = (&progress.claim, progress.outcome());
    let items = progress.asks().map(|(ask, outcome)| {
        let (kind, target) = match &ask.target {
            Target::OptOut(domain) => (if ask.is_purge { "purge" } else { "opt_out" }, domain.to_string()),
            Target::Takedown(url) => ("takedown", url.to_string()),
        };
        Item { kind, target, outcome, done_at: ask.done_at.filter(|_| outcome != Standing::Lifted) }
    });
    let records = TxtRecord::wanted_for(claim).into_iter();
    Ok(Json(Status {
        id: claim.id.clone(),
        // A program that knows only the three states must not take a lifted opt-out for one in force.
        state: if outcome == Outcome::Lifted { ClaimState::Dismissed } else { claim.state },
        outcome,
        received_at: claim.received_at,
        status_url: service.status_url(&claim.id).unwrap_or_else(|| format!("/optout/requests/{}", claim.id)),
        items: items.collect(),
        link_sent: service.has_live_link(claim),
        link_failed: service.has_failed_link(claim),
        dns_records: records.map(|record| Record { name: record.name, value: record.value }).collect(),
    }))
}
