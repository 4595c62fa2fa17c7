//! The opt-out list.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use mannerly_crawl::Proof;
use mannerly_engine::OptOuts;
use mannerly_publisher::purge;
use mannerly_rules::{Domain, parse_address};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::paging::{self, Wanted};
use super::request::{JsonBody, NoParameters, Parameters, Segment};
use super::time::Time;
use super::{Api, Problem};

const MAX_ASKER_CHARS: usize = 500;

/// A domain that gets no requests, nor do its subdomains.
#[derive(Serialize, ToSchema)]
pub(super) struct OptOut {
    domain: String,
    added_at: Time,
    /// The request's sender, or the operator's note of who asked.
    #[schema(required)]
    asked_by: Option<String>,
    /// `operator`, `dmarc`, `vouched`, `dns`, `link` or `review`.
    #[schema(value_type = String)]
    verified_by: Proof,
    /// The id of the publisher's request that led to it.
    #[schema(required)]
    request: Option<String>,
}

impl From<mannerly_crawl::OptOut> for OptOut {
    fn from(opt_out: mannerly_crawl::OptOut) -> Self {
        Self {
            domain: opt_out.domain.to_string(),
            added_at: Time(opt_out.added_at),
            asked_by: opt_out.asked_by,
            verified_by: opt_out.verified_by,
            request: opt_out.claim.map(|id| id.to_string()),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub(super) struct OptOutPage {
    optouts: Vec<OptOut>,
    /// Null at the end of the list.
    #[schema(required)]
    next_cursor: Option<String>,
}

/// List the opt-outs, by domain
#[utoipa::path(get, path = "/v1/optouts", operation_id = "listOptOuts", tag = "operator", params(Wanted), responses(
    (status = 200, description = "A page of opt-outs", body = OptOutPage),
    (status = 400, description = "A parameter is unknown or malformed"),
))]
pub(super) async fn list(
    State(api): State<Api>,
    Parameters(wanted): Parameters<Wanted>,
) -> Result<Json<OptOutPage>, Problem> {
    let all = OptOuts::new(&api.store).all().await?;
    let (page, next_cursor) = paging::page_of("optouts", all, |it| it.domain.to_string(), &wanted)?;
    Ok(Json(OptOutPage { optouts: page.into_iter().map(OptOut::from).collect(), next_cursor }))
}

/// Get the opt-out that covers a domain
#[utoipa::path(get, path = "/v1/optouts/{domain}", operation_id = "getOptOut", tag = "operator",
    params(("domain" = String, Path)), responses(
    (status = 200, description = "Its own, or else that of a domain above it", body = OptOut),
    (status = 400, description = "That is no domain"),
    (status = 404, description = "No opt-out covers it"),
))]
pub(super) async fn one(State(api): State<Api>, Segment(typed): Segment) -> Result<Json<OptOut>, Problem> {
    let domain = read_domain(&typed)?;
    let found = covering(&api, &domain).await?;
    found.map(|it| Json(it.into())).ok_or_else(|| Problem::not_found(format!("no opt-out covers {domain}")))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct WantedOptOut {
    /// A domain, or any address on it.
    domain: String,
    /// Who asked for it, for the record. At most 500 characters.
    asked_by: Option<String>,
    /// Also remove the articles, summaries and prices that were kept from it, for good.
    #[serde(default)]
    purge: bool,
}

#[derive(Serialize, ToSchema)]
pub(super) struct AddedOptOut {
    #[serde(flatten)]
    #[schema(inline)]
    opt_out: OptOut,
    /// Null without `purge`.
    #[schema(required)]
    purged: Option<Purged>,
}

/// What this call removed. Nothing more is kept from the domain.
#[derive(Serialize, ToSchema)]
struct Purged {
    articles: usize,
    product_pages: usize,
}

/// Stop visiting a domain and its subdomains, within a second
///
/// Safe to repeat. The first opt-out of a domain is the one that stays on record.
#[utoipa::path(post, path = "/v1/optouts", operation_id = "addOptOut", tag = "operator",
    request_body = WantedOptOut, responses(
    (status = 201, description = "It is on the list now", body = AddedOptOut),
    (status = 200, description = "It was on the list already", body = AddedOptOut),
    (status = 400, description = "The body is malformed, or the domain is a public suffix"),
    (status = 409, description = "The opt-out was lifted while this call ran"),
    (status = 503, description = "The purge is not finished, or the store is not answering; send it again"),
))]
pub(super) async fn add(
    State(api): State<Api>,
    _: Parameters<NoParameters>,
    JsonBody(wanted): JsonBody<WantedOptOut>,
) -> Result<(StatusCode, Json<AddedOptOut>), Problem> {
    let (domain, opt_outs) = (read_domain(&wanted.domain)?, OptOuts::new(&api.store));
    if wanted.asked_by.as_ref().is_some_and(|who| who.chars().count() > MAX_ASKER_CHARS) {
        return Err(Problem::bad_request(format!(
            "asked_by is over the limit of {MAX_ASKER_CHARS} characters"
        )));
    }
    let is_new = opt_outs.add_asked_by(&domain, wanted.asked_by).await?;
    let listed = covering(&api, &domain).await?;
    let lifted =
        || Problem::new(StatusCode::CONFLICT, format!("the opt-out of {domain} has just been lifted"));
    let opt_out = listed.ok_or_else(lifted)?.into();
    let purged = if wanted.purge { Some(remove_kept(&api, &domain).await?) } else { None };
    Ok((if is_new { StatusCode::CREATED } else { StatusCode::OK }, Json(AddedOptOut { opt_out, purged })))
}

async fn remove_kept(api: &Api, domain: &Domain) -> Result<Purged, Problem> {
    match api.in_time(purge(&api.store, domain)).await.transpose()? {
        Some(done) if done.is_complete => {
            Ok(Purged { articles: done.articles, product_pages: done.product_pages })
        }
        _ => Err(Problem::unfinished(format!("{domain} is opted out, but its purge is not finished"))),
    }
}

#[derive(Serialize, ToSchema)]
pub(super) struct LiftedOptOut {
    domain: String,
    /// A domain above it that is on the list, so that it is still not visited.
    #[schema(required)]
    still_covered_by: Option<String>,
}

/// Take a domain off the opt-out list
#[utoipa::path(delete, path = "/v1/optouts/{domain}", operation_id = "liftOptOut", tag = "operator",
    params(("domain" = String, Path)), responses(
    (status = 200, description = "It is off the list", body = LiftedOptOut),
    (status = 400, description = "That is no domain"),
    (status = 404, description = "It is not on the list itself"),
))]
pub(super) async fn lift(
    State(api): State<Api>,
    Segment(typed): Segment,
) -> Result<Json<LiftedOptOut>, Problem> {
    let (domain, opt_outs) = (read_domain(&typed)?, OptOuts::new(&api.store));
    let was_listed = opt_outs.remove(&domain).await?;
    let still_covered_by = covering(&api, &domain).await?.map(|wider| wider.domain.to_string());
    if was_listed {
        return Ok(Json(LiftedOptOut { domain: domain.to_string(), still_covered_by }));
    }
    let still = still_covered_by.map(|wider| format!("; it is covered by {wider}")).unwrap_or_default();
    Err(Problem::not_found(format!("{domain} is not on the opt-out list{still}")))
}

fn read_domain(typed: &str) -> Result<Domain, Problem> {
    typed.parse().map_err(Problem::in_field("domain"))
}

async fn covering(api: &Api, domain: &Domain) -> Result<Option<mannerly_crawl::OptOut>, Problem> {
    let url = parse_address(domain.as_str()).map_err(Problem::in_field("domain"))?;
    Ok(OptOuts::new(&api.store).covering(&url).await?)
}
