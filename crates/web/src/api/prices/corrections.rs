//! Correcting a price history, and adding to it from a file.

use axum::Json;
use axum::extract::State;
use jiff::civil::Date;
use mannerly_crawl::ProductQuery;
use mannerly_extract::Money;
use mannerly_prices::{Catalog, Correction, CorrectionError, ImportError, Prices};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::api::request::{JsonBody, Upload};
use crate::api::{Api, Problem};

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = CorrectionAction)]
enum Action {
    Void,
    Unvoid,
    Hide,
    Unhide,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct WantedCorrection {
    /// The offer's id, or an address that only it has.
    offer: String,
    action: Action,
    /// For `void` and `unvoid`: the price or member price that the page showed.
    price: Option<Money>,
    /// With `price`: only the spell that includes this day of UTC.
    #[schema(value_type = Option<String>, format = Date)]
    on: Option<Date>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Corrected {
    offer_id: String,
    /// False if the offer was that way already.
    changed: bool,
}

/// Void a price or hide an offer, or undo either
#[utoipa::path(post, path = "/v1/prices/corrections", operation_id = "correctOffer", tag = "prices",
    request_body = WantedCorrection, responses(
    (status = 200, description = "The offer is now as asked", body = Corrected),
    (status = 400, description = "The body is malformed or could mean several offers, or the page has 250 corrections"),
    (status = 404, description = "There is no such offer, or it was not seen at that price"),
))]
pub(super) async fn correct(
    State(api): State<Api>,
    JsonBody(wanted): JsonBody<WantedCorrection>,
) -> Result<Json<Corrected>, Problem> {
    let correction = match (wanted.action, wanted.price, wanted.on) {
        (Action::Void, Some(price), on) => Correction::Void { price, on },
        (Action::Unvoid, Some(price), on) => Correction::Unvoid { price, on },
        (Action::Hide, None, None) => Correction::Hide,
        (Action::Unhide, None, None) => Correction::Unhide,
        _ => {
            return Err(Problem::bad_request(
                "void and unvoid need a price; hide and unhide take no price or day",
            ));
        }
    };
    let query: ProductQuery =
        wanted.offer.parse().map_err(|error| Problem::bad_request(format!("offer: {error}")))?;
    let found = Catalog::new(&api.store).only_offer(&query).await.map_err(problem)?;
    let changed = Prices::new(&api.store).correct(&found.id, correction).await.map_err(problem)?;
    Ok(Json(Corrected { offer_id: found.id.to_string(), changed }))
}

fn problem(error: CorrectionError) -> Problem {
    match error {
        CorrectionError::Store(error) => error.into(),
        CorrectionError::NoSuchOffer | CorrectionError::NoSuchPrice { .. } => Problem::not_found(error),
        _ => Problem::bad_request(error),
    }
}

#[derive(Serialize, ToSchema)]
pub(super) struct ImportedPrices {
    /// The rows that the history now has, including any that an earlier import gave it.
    imported: usize,
    pages: usize,
    /// The rows that were left out because the crawl had seen the offer itself by then.
    already_observed: usize,
    rejected: Vec<RejectedPrice>,
}

#[derive(Serialize, ToSchema)]
struct RejectedPrice {
    /// Counted from 1.
    line: usize,
    reason: String,
}

/// Import a price history from CSV, with the columns url, date and price
#[utoipa::path(post, path = "/v1/prices/import", operation_id = "importPrices", tag = "prices",
    request_body(content = String, content_type = "text/csv"), responses(
    (status = 200, description = "What became of the rows. Sending the file again adds nothing twice", body = ImportedPrices),
    (status = 400, description = "The file has no header that names those columns"),
    (status = 413, description = "The file is over 500,000 bytes"),
))]
pub(super) async fn import(
    State(api): State<Api>,
    Upload(file): Upload,
) -> Result<Json<ImportedPrices>, Problem> {
    let report = Prices::new(&api.store).import_csv(&file).await.map_err(|error| match error {
        ImportError::Store(error) => error.into(),
        _ => Problem::bad_request(format!("the file: {error}")),
    })?;
    let rejected = report.rejected.into_iter().map(|(line, reason)| RejectedPrice { line, reason }).collect();
    let (imported, pages, already_observed) = (report.imported, report.pages, report.already_observed);
    Ok(Json(ImportedPrices { imported, pages, already_observed, rejected }))
}
