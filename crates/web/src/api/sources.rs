//! Listing, adding, editing and removing sources.

mod bodies;
mod import;

use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Json, Router};
use mannerly_crawl::sources::{EditFailure, Registry, register};
use mannerly_engine::{SourceId, Sources};
use mannerly_prices::Prices;
use mannerly_rules::parse_address;
use mannerly_rules::source_list::{Listed, parse_source};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, OpenApi, ToSchema};

use self::bodies::{NewSource, Source, SourceSettings, read_id};
use super::request::{JsonBody, Parameters, Segment};
use super::{Api, Problem, paging};

const LIST: &str = "sources";

pub(super) fn routes() -> Router<Api> {
    Router::new()
        .route("/v1/sources", get(list).post(add))
        .route("/v1/sources/import", post(import::import))
        .route("/v1/sources/{id}", get(one).patch(edit).delete(remove))
}

#[derive(OpenApi)]
#[openapi(paths(list, add, import::import, one, edit, remove))]
pub(super) struct Document;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Filter {
    /// Only the source with this address in any spelling, or that reads it as its feed.
    url: Option<String>,
    #[param(value_type = Option<u32>, minimum = 1, maximum = 200, default = 50)]
    limit: Option<String>,
    /// The `next_cursor` of the page before.
    cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct SourceList {
    /// By site.
    sources: Vec<Source>,
    /// `null` on the last page.
    #[schema(required)]
    next_cursor: Option<String>,
}

/// List the sources
#[utoipa::path(get, path = "/v1/sources", operation_id = "listSources", tag = "operator", params(Filter), responses(
    (status = 200, description = "A page of sources", body = SourceList),
    (status = 400, description = "A parameter is malformed"),
))]
async fn list(
    State(api): State<Api>,
    Parameters(filter): Parameters<Filter>,
) -> Result<Json<SourceList>, Problem> {
    let limit = paging::limit(filter.limit.as_deref())?;
    let last = paging::position(LIST, filter.cursor.as_deref())?;
    let last = last.map(|id| SourceId::parse(&id).ok_or_else(paging::bad_cursor)).transpose()?;
    let mut sources = match &filter.url {
        None => Sources::new(&api.store).after(last.as_ref(), limit + 1).await?,
        Some(typed) => {
            let url = parse_address(typed).map_err(|why| Problem::bad_request(format!("url: {why}")))?;
            let registry = Registry::read(&api.store).await?;
            registry.matching(&url).into_iter().filter(|it| Some(&it.id) > last.as_ref()).cloned().collect()
        }
    };
    sources.sort_by(|a, b| a.id.cmp(&b.id));
    let next_cursor = (sources.len() > limit).then(|| paging::cursor(LIST, sources[limit - 1].id.as_str()));
    Ok(Json(SourceList { sources: sources.into_iter().take(limit).map(Source::from).collect(), next_cursor }))
}

/// Register a source. No request is made to it
#[utoipa::path(post, path = "/v1/sources", operation_id = "addSource", tag = "operator", request_body = NewSource, responses(
    (status = 201, description = "It is registered now", body = Source),
    (status = 200, description = "Some spelling of it was registered already, and now has the given settings", body = Source),
    (status = 400, description = "The address or a setting is refused, and nothing has changed"),
    (status = 409, description = "It could mean several sources, or the settings do not go with those that it has"),
))]
async fn add(
    State(api): State<Api>,
    JsonBody(new): JsonBody<NewSource>,
) -> Result<(StatusCode, Json<Source>), Problem> {
    parse_source(&new.url).map_err(|why| Problem::bad_request(format!("url: {why}")))?;
    let edit = new.settings.edit().map_err(Problem::bad_request)?;
    let mut results = register(&api.store, vec![Listed::new(1, &new.url)], &edit).await?;
    let refusal =
        || Problem::new(StatusCode::CONFLICT, results.rejected.iter().map(|it| &*it.why).collect::<String>());
    let registered = results.registered.pop().ok_or_else(refusal)?;
    Ok((if registered.is_new { StatusCode::CREATED } else { StatusCode::OK }, Json(registered.source.into())))
}

/// Get a source
#[utoipa::path(get, path = "/v1/sources/{id}", operation_id = "getSource", tag = "operator", params(("id" = String, Path)), responses(
    (status = 200, description = "The source", body = Source),
    (status = 404, description = "No source has this id"),
))]
async fn one(State(api): State<Api>, Segment(id): Segment) -> Result<Json<Source>, Problem> {
    Ok(Json(registered(&api, &id).await?.into()))
}

/// Change a source's settings, or pause or resume it
#[utoipa::path(patch, path = "/v1/sources/{id}", operation_id = "editSource", tag = "operator", params(("id" = String, Path)), request_body = SourceSettings, responses(
    (status = 200, description = "The source as it is now", body = Source),
    (status = 400, description = "A setting is refused, and nothing has changed"),
    (status = 404, description = "No source has this id"),
))]
async fn edit(
    State(api): State<Api>,
    Segment(id): Segment,
    JsonBody(settings): JsonBody<SourceSettings>,
) -> Result<Json<Source>, Problem> {
    let edit = settings.edit().map_err(Problem::bad_request)?;
    match edit.store(&api.store, &registered(&api, &id).await?).await {
        Ok(edited) => Ok(Json(edited.source.into())),
        Err(EditFailure::Store(error)) => Err(error.into()),
        Err(EditFailure::Invalid(why)) => Err(Problem::bad_request(why)),
        Err(removed @ EditFailure::Removed) => Err(Problem::not_found(removed)),
    }
}

/// Remove a source
///
/// What was kept from it stays, and offers that no other source lists are marked as gone. For a shop that is
/// being crawled this takes 10 to 40 seconds. If the call is cut short the source is left paused; send it again.
#[utoipa::path(delete, path = "/v1/sources/{id}", operation_id = "removeSource", tag = "operator", params(("id" = String, Path)), responses(
    (status = 204, description = "It is removed"),
    (status = 404, description = "No source has this id"),
))]
async fn remove(State(api): State<Api>, Segment(id): Segment) -> Result<StatusCode, Problem> {
    Prices::new(&api.store).remove_source(&registered(&api, &id).await?).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn registered(api: &Api, id: &str) -> Result<mannerly_crawl::Source, Problem> {
    let unknown = || Problem::not_found("no source has this id; /v1/sources?url= finds one by its address");
    Sources::new(&api.store).get(&read_id(id).ok_or_else(unknown)?).await?.ok_or_else(unknown)
}
