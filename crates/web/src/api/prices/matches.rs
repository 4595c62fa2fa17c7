//! Matches between offers.

use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Json, Router};
use mannerly_prices::{Confidence, MatchDecision, MatchError, MatchState, Matches};
use mannerly_rules::match_list;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, OpenApi, ToSchema};

use crate::api::request::{Parameters, Upload};
use crate::api::{Api, Problem, paging};

const ACCEPTING: &str = "accept-matches";

/// A call must end before the gateway gives up on it.
const MAX_IMPORTED_ROWS: usize = 100;

pub(super) fn routes() -> Router<Api> {
    Router::new()
        .route("/v1/prices/matches", get(list).delete(undo))
        .route("/v1/prices/matches/accept", post(accept))
        .route("/v1/prices/matches/accept-all", post(accept_all))
        .route("/v1/prices/matches/refuse", post(refuse))
        .route("/v1/prices/matches/join", post(join))
        .route("/v1/prices/matches/split", post(split).delete(rejoin))
        .route("/v1/prices/matches/import", post(import))
}

#[derive(OpenApi)]
#[openapi(paths(list, undo, accept, accept_all, refuse, join, split, rejoin, import))]
pub(super) struct Document;

#[derive(Serialize, ToSchema)]
struct MatchedOffer {
    id: String,
    #[schema(format = "uri")]
    url: String,
    #[schema(required)]
    name: Option<String>,
}

impl From<mannerly_prices::MatchedOffer> for MatchedOffer {
    fn from(offer: mannerly_prices::MatchedOffer) -> Self {
        Self { id: offer.id.to_string(), url: offer.url.into(), name: offer.name }
    }
}

#[derive(Serialize, ToSchema)]
struct Match {
    a: MatchedOffer,
    b: MatchedOffer,
    /// `suggested`, `joined` or `refused`.
    #[schema(value_type = String)]
    state: MatchState,
    /// From 0 to 1. It is 1 if a code or the operator joined them.
    confidence: f64,
    /// For a person.
    reason: String,
}

impl From<mannerly_prices::Match> for Match {
    fn from(it: mannerly_prices::Match) -> Self {
        Self {
            a: it.a.into(),
            b: it.b.into(),
            state: it.state,
            confidence: it.confidence.fraction(),
            reason: it.reason,
        }
    }
}

impl From<MatchError> for Problem {
    fn from(error: MatchError) -> Self {
        match error {
            MatchError::Store(error) => error.into(),
            MatchError::NoSuchOffer(_) => Self::not_found(error),
            MatchError::NotSuggested | MatchError::JoinedByPolicy | MatchError::Correction(_) => {
                Self::new(StatusCode::CONFLICT, error)
            }
            _ => Self::bad_request(error),
        }
    }
}

fn confidence(given: &str) -> Result<Confidence, Problem> {
    given
        .parse()
        .map_err(|_| Problem::bad_request("min_confidence must be a number from 0 to 1, such as 0.9"))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Filter {
    /// `suggested`, which is the default, `joined` or `refused`.
    #[param(value_type = Option<String>)]
    state: Option<MatchState>,
    #[param(value_type = Option<f64>, minimum = 0, maximum = 1)]
    min_confidence: Option<String>,
    /// An address, an id or a GTIN. It gives that offer's matches, in every state unless one is named, and with
    /// those that codes make.
    offer: Option<String>,
    #[param(value_type = Option<u32>, minimum = 1, maximum = 200, default = 50)]
    limit: Option<String>,
    /// The `next_cursor` of the page before.
    cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct MatchPage {
    matches: Vec<Match>,
    /// Null on the last page. A page before it may be short.
    #[schema(required)]
    next_cursor: Option<String>,
}

/// List matches, the surest first
#[utoipa::path(get, path = "/v1/prices/matches", operation_id = "listMatches", tag = "prices", params(Filter), responses(
    (status = 200, description = "A page of matches", body = MatchPage),
    (status = 400, description = "A parameter is unknown or malformed"),
    (status = 404, description = "There is no such offer"),
))]
async fn list(
    State(api): State<Api>,
    Parameters(filter): Parameters<Filter>,
) -> Result<Json<MatchPage>, Problem> {
    let (matches, limit) = (Matches::new(&api.store), paging::limit(filter.limit.as_deref())?);
    let least = filter.min_confidence.as_deref().map(confidence).transpose()?.unwrap_or_default();
    let state = filter.state.unwrap_or(MatchState::Suggested);
    let name = if filter.offer.is_some() { "offer-matches".to_owned() } else { format!("{state}-matches") };
    let after = paging::position(&name, filter.cursor.as_deref())?;
    let (found, next) = if let Some(offer) = &filter.offer {
        let start: usize = after.map_or(Ok(0), |it| it.parse().map_err(|_| paging::bad_cursor()))?;
        let mut all = matches.of_offer(&matches.offer_named(offer).await?.id).await?;
        all.retain(|it| it.confidence >= least && filter.state.is_none_or(|state| it.state == state));
        let end = start.saturating_add(limit);
        let next = (end < all.len()).then(|| end.to_string());
        (all.into_iter().skip(start).take(limit).collect(), next)
    } else {
        let page = matches.list(state, least, after.as_deref(), limit).await?;
        (page.matches, page.next)
    };
    let next_cursor = next.map(|next| paging::cursor(&name, &next));
    Ok(Json(MatchPage { matches: found.into_iter().map(Match::from).collect(), next_cursor }))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Two {
    /// An offer's id, its address or its GTIN.
    a: String,
    /// The other's.
    b: String,
}

#[derive(Serialize, ToSchema)]
struct DecidedMatch {
    /// False if they stood that way already.
    changed: bool,
    /// Null if they are now neither suggested, joined by a match, nor refused.
    #[schema(required)]
    r#match: Option<Match>,
    /// Whether a look-up has them as one product. Codes and other matches can make it so after a refusal.
    one_product: bool,
}

type Decided = Result<Json<DecidedMatch>, Problem>;

async fn decide(api: &Api, two: &Two, decision: MatchDecision) -> Decided {
    let matches = Matches::new(&api.store);
    let (a, b) = matches.pair_named(&two.a, &two.b).await?;
    let done = matches.decide(&a.id, &b.id, decision).await?;
    Ok(Json(DecidedMatch {
        changed: done.is_changed,
        r#match: done.now.map(Match::from),
        one_product: done.is_one_product,
    }))
}

/// Accept a suggested match
#[utoipa::path(post, path = "/v1/prices/matches/accept", operation_id = "acceptMatch", tag = "prices", params(Two), responses(
    (status = 200, description = "How they stand now", body = DecidedMatch),
    (status = 400, description = "The parameters do not name two offers"),
    (status = 404, description = "There is no such offer"),
    (status = 409, description = "They are not suggested"),
))]
async fn accept(State(api): State<Api>, Parameters(two): Parameters<Two>) -> Decided {
    decide(&api, &two, MatchDecision::Accept).await
}

/// Refuse a match, which is then never suggested again
#[utoipa::path(post, path = "/v1/prices/matches/refuse", operation_id = "refuseMatch", tag = "prices", params(Two), responses(
    (status = 200, description = "How they stand now", body = DecidedMatch),
    (status = 400, description = "The parameters do not name two offers"),
    (status = 404, description = "There is no such offer"),
))]
async fn refuse(State(api): State<Api>, Parameters(two): Parameters<Two>) -> Decided {
    decide(&api, &two, MatchDecision::Refuse).await
}

/// Join any two offers
#[utoipa::path(post, path = "/v1/prices/matches/join", operation_id = "joinOffers", tag = "prices", params(Two), responses(
    (status = 200, description = "How they stand now", body = DecidedMatch),
    (status = 400, description = "The parameters do not name two offers"),
    (status = 404, description = "There is no such offer"),
))]
async fn join(State(api): State<Api>, Parameters(two): Parameters<Two>) -> Decided {
    decide(&api, &two, MatchDecision::Join).await
}

/// Take back an accept, a refusal or a join
#[utoipa::path(delete, path = "/v1/prices/matches", operation_id = "undoMatch", tag = "prices", params(Two), responses(
    (status = 200, description = "How they stand now", body = DecidedMatch),
    (status = 400, description = "The parameters do not name two offers"),
    (status = 404, description = "There is no such offer"),
    (status = 409, description = "The policy joined them; refuse the match instead"),
))]
async fn undo(State(api): State<Api>, Parameters(two): Parameters<Two>) -> Decided {
    decide(&api, &two, MatchDecision::Undo).await
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Threshold {
    #[param(value_type = f64, minimum = 0, maximum = 1)]
    min_confidence: String,
    /// The `next_cursor` of the call before.
    cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct AcceptedMatches {
    accepted: usize,
    /// These would have joined offers that differ, or whose match was refused.
    held_back: usize,
    /// Call again with it until it is null.
    #[schema(required)]
    next_cursor: Option<String>,
}

/// Accept the suggestions that are sure enough, up to 50 in a call
#[utoipa::path(post, path = "/v1/prices/matches/accept-all", operation_id = "acceptMatches", tag = "prices", params(Threshold), responses(
    (status = 200, description = "What this call did", body = AcceptedMatches),
    (status = 400, description = "A parameter is unknown or malformed"),
))]
async fn accept_all(
    State(api): State<Api>,
    Parameters(asked): Parameters<Threshold>,
) -> Result<Json<AcceptedMatches>, Problem> {
    let after = paging::position(ACCEPTING, asked.cursor.as_deref())?;
    let done =
        Matches::new(&api.store).accept_all(confidence(&asked.min_confidence)?, after.as_deref()).await?;
    let next_cursor = done.next.map(|next| paging::cursor(ACCEPTING, &next));
    Ok(Json(AcceptedMatches { accepted: done.accepted, held_back: done.held_back, next_cursor }))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct One {
    /// An offer's id, its address or its GTIN.
    offer: String,
}

#[derive(Serialize, ToSchema)]
struct SplitOffer {
    /// False if it stood that way already.
    changed: bool,
    /// How many of its matches were refused.
    refused: usize,
    /// The offers of other shops that are now the same product.
    joined_to: Vec<MatchedOffer>,
}

impl From<mannerly_prices::SplitOffer> for SplitOffer {
    fn from(it: mannerly_prices::SplitOffer) -> Self {
        Self {
            changed: it.is_changed,
            refused: it.refused,
            joined_to: it.joined_to.into_iter().map(Into::into).collect(),
        }
    }
}

/// Make an offer a product of its own, whatever its codes and matches
#[utoipa::path(post, path = "/v1/prices/matches/split", operation_id = "splitOffer", tag = "prices", params(One), responses(
    (status = 200, description = "How it stands now", body = SplitOffer),
    (status = 400, description = "The parameter does not name one offer"),
    (status = 404, description = "There is no such offer"),
    (status = 409, description = "Its page has too many corrections"),
))]
async fn split(
    State(api): State<Api>,
    Parameters(one): Parameters<One>,
) -> Result<Json<SplitOffer>, Problem> {
    let matches = Matches::new(&api.store);
    Ok(Json(matches.split(&matches.offer_named(&one.offer).await?.id).await?.into()))
}

/// Let the codes of an offer that was split off join it again
#[utoipa::path(delete, path = "/v1/prices/matches/split", operation_id = "rejoinOffer", tag = "prices", params(One), responses(
    (status = 200, description = "How it stands now", body = SplitOffer),
    (status = 400, description = "The parameter does not name one offer"),
    (status = 404, description = "There is no such offer"),
))]
async fn rejoin(
    State(api): State<Api>,
    Parameters(one): Parameters<One>,
) -> Result<Json<SplitOffer>, Problem> {
    let matches = Matches::new(&api.store);
    Ok(Json(matches.rejoin(&matches.offer_named(&one.offer).await?.id).await?.into()))
}

#[derive(Serialize, ToSchema)]
struct BadMatchRow {
    /// Counted from 1.
    line: usize,
    detail: String,
}

#[derive(Serialize, ToSchema)]
struct ImportedMatches {
    joined: usize,
    refused: usize,
    /// How many pairs stood that way already.
    unchanged: usize,
    /// These were passed over.
    bad_rows: Vec<BadMatchRow>,
}

/// Join the two offers in each row of a CSV file
#[utoipa::path(post, path = "/v1/prices/matches/import", operation_id = "importMatches", tag = "prices",
    request_body(content = String, content_type = "text/csv", description = "Two addresses, ids or GTINs to a row"), responses(
    (status = 200, description = "What became of the rows", body = ImportedMatches),
    (status = 400, description = "The body is not a list of matches"),
    (status = 413, description = "It has over 100 rows, or is over 500,000 bytes"),
))]
async fn import(State(api): State<Api>, Upload(bytes): Upload) -> Result<Json<ImportedMatches>, Problem> {
    let rows = match_list::parse(&bytes)
        .map_err(|error| Problem::bad_request(format!("the body cannot be read: {error}")))?;
    if rows.len() > MAX_IMPORTED_ROWS {
        let detail =
            format!("send at most {MAX_IMPORTED_ROWS} rows in a call, or use `mannerly matches import`");
        return Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, detail));
    }
    let done = Matches::new(&api.store).import(&rows).await?;
    let bad_rows = done.bad_rows.into_iter().map(|(line, detail)| BadMatchRow { line, detail }).collect();
    Ok(Json(ImportedMatches {
        joined: done.joined,
        refused: done.refused,
        unchanged: done.unchanged,
        bad_rows,
    }))
}
