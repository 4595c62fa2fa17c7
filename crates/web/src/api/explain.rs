//! What happened to an address, and why.

use axum::Json;
use axum::extract::State;
use mannerly_crawl::{Outcome, audit};
use mannerly_rules::parse_address;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::request::Parameters;
use super::time::Time;
use super::{Api, Problem};

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct Asked {
    /// Any address, whether or not it was ever requested.
    url: String,
}

/// The words may quote a site.
#[derive(Serialize, ToSchema)]
pub(super) struct Explanation {
    #[schema(format = "uri")]
    url: String,
    /// The answer in a few sentences.
    verdict: String,
    /// Null for a takedown or a purge, and where nothing has happened or stands in the way.
    #[schema(required, value_type = Option<String>)]
    outcome: Option<Outcome>,
    /// Oldest first, with those at the addresses that it redirects to.
    events: Vec<Happening>,
    /// What bears on a request for it today, a sentence each.
    now: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct Happening {
    at: Time,
    #[schema(format = "uri")]
    url: String,
    what: String,
}

/// Explain why an address was fetched, or why not
///
/// Reads the store, and makes no request.
#[utoipa::path(get, path = "/v1/explain", operation_id = "explain", tag = "operator", params(Asked), responses(
    (status = 200, description = "Its history, and what stands in its way", body = Explanation),
    (status = 400, description = "`url` is missing or malformed"),
))]
pub(super) async fn one(
    State(api): State<Api>,
    Parameters(asked): Parameters<Asked>,
) -> Result<Json<Explanation>, Problem> {
    let url = parse_address(&asked.url).map_err(Problem::in_field("url"))?;
    let audit::Explanation { url, verdict, outcome, events, now, .. } =
        audit::explain(&api.store, api.policy.as_deref(), &url).await?;
    let events =
        events.into_iter().map(|it| Happening { at: Time(it.at), url: it.url.into(), what: it.what });
    Ok(Json(Explanation { url: url.into(), verdict, outcome, events: events.collect(), now }))
}
