//! Publishers' requests, from the operator's side. Publishers themselves use /v1/requests, which needs no token.

mod request;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use futures_util::future::try_join_all;
use mannerly_crawl::{Ask, Claim, Target};
use mannerly_publisher::limits::MAX_TARGETS;
use mannerly_publisher::{ClaimService, Provenance, is_mail, pasted, saved_mail};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use self::request::{HandledRequest, PublisherRequest};
use super::paging::{self, Wanted};
use super::request::{JsonBody, Parameters, Segment, Upload};
use super::{Api, Problem};
use crate::publisher::REMOVAL_TIME;

impl Api {
    fn claim_service(&self) -> ClaimService {
        let service = self.claims.clone().unwrap_or_else(|| ClaimService::new(self.store.clone()));
        let service = self.policy.iter().fold(service, |service, policy| service.with_policy(policy));
        service.with_time_limit(REMOVAL_TIME)
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct WantedRequests {
    /// `waiting` or `settled`.
    #[param(default = "waiting")]
    list: Option<String>,
    #[param(value_type = Option<u32>, minimum = 1, maximum = 200, default = 50)]
    limit: Option<String>,
    /// The `next_cursor` of the page before.
    cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct PublisherRequests {
    requests: Vec<PublisherRequest>,
    /// Null at the end of the list.
    #[schema(required)]
    next_cursor: Option<String>,
}

/// List the publishers' requests that wait, or the settled ones, oldest first
#[utoipa::path(get, path = "/v1/reviews", operation_id = "listReviews", tag = "operator", params(WantedRequests), responses(
    (status = 200, description = "A page of requests", body = PublisherRequests),
    (status = 400, description = "A parameter is unknown or malformed"),
))]
pub(super) async fn list(
    State(api): State<Api>,
    Parameters(WantedRequests { list, limit, cursor }): Parameters<WantedRequests>,
) -> Result<Json<PublisherRequests>, Problem> {
    let (service, list) = (api.claim_service(), list.as_deref().unwrap_or("waiting"));
    let claims = match list {
        "waiting" => service.waiting().await?,
        "settled" => service.settled().await?,
        _ => return Err(Problem::bad_request("list must be waiting or settled")),
    };
    let position = |claim: &Claim| format!("{:.9} {}", claim.received_at, claim.id);
    let (page, next_cursor) =
        paging::page_of(&format!("reviews-{list}"), claims, position, &Wanted { limit, cursor })?;
    let requests = try_join_all(page.into_iter().map(|claim| PublisherRequest::of(claim, &service))).await?;
    Ok(Json(PublisherRequests { requests, next_cursor }))
}

/// Get a publisher's request
#[utoipa::path(get, path = "/v1/reviews/{id}", operation_id = "getReview", tag = "operator",
    params(("id" = String, Path, description = "The id, or its start")), responses(
    (status = 200, description = "The request", body = PublisherRequest),
    (status = 400, description = "More than one id starts that way"),
    (status = 404, description = "There is no such request"),
))]
pub(super) async fn one(
    State(api): State<Api>,
    Segment(id): Segment,
) -> Result<Json<PublisherRequest>, Problem> {
    let service = api.claim_service();
    let claim = service.find(&id).await?;
    match api.in_time(PublisherRequest::with_nearest(claim.clone(), &service)).await {
        Some(request) => request.map(Json),
        None => PublisherRequest::of(claim, &service).await.map(Json),
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ReviewAction)]
enum Action {
    Approve,
    Dismiss,
}

/// With `opt_out` or `take_down`, `approve` grants those alone, and declines whatever else still waits.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ReviewDecision {
    action: Action,
    /// Domains. With `take_down`, at most 50 in all.
    opt_out: Option<Vec<String>>,
    /// Also remove all that was kept from the domains in `opt_out`, for good.
    #[serde(default)]
    purge: bool,
    /// Pages' addresses.
    take_down: Option<Vec<String>>,
}

impl ReviewDecision {
    /// What takes the place of the request's own asks. An empty list grants nothing, where none grants all.
    fn instead(&self) -> Result<Option<Vec<Ask>>, Problem> {
        let [domains, links] = [&self.opt_out, &self.take_down].map(|it| it.as_deref().unwrap_or_default());
        if domains.len() + links.len() > MAX_TARGETS {
            return Err(Problem::bad_request(format!(
                "a decision names at most {MAX_TARGETS} domains and pages"
            )));
        } else if self.purge && domains.is_empty() {
            return Err(Problem::bad_request("purge needs the domains in opt_out"));
        }
        let mut asks = Vec::new();
        for domain in domains {
            asks.extend(Ask::opt_out(domain.parse().map_err(Problem::in_field("opt_out"))?, self.purge));
        }
        for link in links {
            let url = pasted::address(link).map_err(Problem::in_field("take_down"))?;
            asks.push(Ask::new(Target::Takedown(url), None));
        }
        Ok((self.opt_out.is_some() || self.take_down.is_some()).then_some(asks))
    }
}

/// Approve or dismiss a publisher's request
///
/// A sender who is owed a reply is mailed what was done.
#[utoipa::path(post, path = "/v1/reviews/{id}/decision", operation_id = "decideReview", tag = "operator",
    params(("id" = String, Path, description = "The id, or its start")), request_body = ReviewDecision, responses(
    (status = 200, description = "The decision is recorded", body = HandledRequest),
    (status = 400, description = "The body is malformed, or more than one id starts that way"),
    (status = 404, description = "There is no such request"),
    (status = 409, description = "It has been settled already"),
    (status = 422, description = "Nothing would be granted; name something in `opt_out` or `take_down`"),
))]
pub(super) async fn decide(
    State(api): State<Api>,
    Segment(id): Segment,
    JsonBody(decision): JsonBody<ReviewDecision>,
) -> Result<Json<HandledRequest>, Problem> {
    let (service, instead) = (api.claim_service(), decision.instead()?);
    let id = service.find(&id).await?.id;
    let handled = match (decision.action, instead) {
        (Action::Approve, None) => service.approve(&id, &[]).await?,
        (Action::Approve, Some(asks)) => service.approve_only(&id, &asks).await?,
        (Action::Dismiss, None) => service.dismiss(&id).await?,
        (Action::Dismiss, Some(_)) => {
            return Err(Problem::bad_request("only approve takes opt_out and take_down"));
        }
    };
    HandledRequest::of(handled, &service).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct MailOrigin {
    /// You have checked that the mail came from its From address, as by your own server's DMARC result.
    #[serde(default)]
    vouch: bool,
}

/// Hand in a publisher's mail
///
/// What it plainly asks for is done if it is vouched for, and anything else waits for review. Safe to repeat.
#[utoipa::path(post, path = "/v1/reviews/mail", operation_id = "receiveMail", tag = "operator", params(MailOrigin),
    request_body(content = String, content_type = "message/rfc822", description = "The whole mail, with its headers"),
    responses(
    (status = 201, description = "It is filed as a request", body = HandledRequest),
    (status = 200, description = "It had been received before, and nothing is done twice", body = HandledRequest),
    (status = 400, description = "The body is not a mail"),
    (status = 413, description = "It is over 500,000 bytes"),
))]
pub(super) async fn receive_mail(
    State(api): State<Api>,
    Parameters(origin): Parameters<MailOrigin>,
    Upload(body): Upload,
) -> Result<(StatusCode, Json<HandledRequest>), Problem> {
    let raw = saved_mail(&body);
    if !is_mail(&raw) {
        return Err(Problem::bad_request(
            "the body is not a mail; send it with its headers, as in a .eml file",
        ));
    }
    let provenance = if origin.vouch { Provenance::Vouched } else { Provenance::Unknown };
    let service = api.claim_service();
    let handled =
        service.receive_mail(&raw, provenance, "handed in through the API, and not kept whole").await?;
    let status = if handled.is_repeat { StatusCode::OK } else { StatusCode::CREATED };
    Ok((status, Json(HandledRequest::of(handled, &service).await?)))
}
