//! Registering a list of sources.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use mannerly_crawl::sources::{SourceEdit, register};
use mannerly_rules::source_list::{self, Listed};
use serde::Serialize;
use utoipa::ToSchema;

use crate::api::request::Upload;
use crate::api::{Api, Problem};

/// On AWS a call has 29 seconds.
const MAX_LINES: usize = 5000;

const LABEL_CHARS: usize = 200;

#[derive(Serialize, ToSchema)]
pub(super) struct SourceImport {
    added: usize,
    already_registered: usize,
    /// How many of those that were registered already have other settings now.
    changed: usize,
    /// The lines that could not be used.
    rejected: Vec<SourceLine>,
    /// The lines that were taken for titles, or for another spelling of a source, or whose site has opted out.
    notes: Vec<SourceLine>,
}

#[derive(Serialize, ToSchema)]
struct SourceLine {
    /// Counted from 1.
    line: usize,
    /// Its address, or else the start of what it has.
    text: String,
    detail: String,
}

impl SourceLine {
    fn new(line: usize, text: &str, detail: impl ToString) -> Self {
        Self { line, text: text.chars().take(LABEL_CHARS).collect(), detail: detail.to_string() }
    }

    fn of(listed: &Listed, detail: &str) -> Self {
        Self::new(listed.line, listed.label(), detail)
    }
}

/// Register every source in a list
///
/// The body is OPML, CSV, JSON Lines or one address on each line. One bad line stops no other, and sending the
/// list again changes nothing.
#[utoipa::path(post, path = "/v1/sources/import", operation_id = "importSources", tag = "operator",
    request_body(content = String, content_type = "text/plain"), responses(
    (status = 200, description = "What came of its lines", body = SourceImport),
    (status = 400, description = "The body is no list of sources"),
    (status = 413, description = "It is over 500,000 bytes or 5,000 sources"),
))]
pub(super) async fn import(
    State(api): State<Api>,
    Upload(body): Upload,
) -> Result<Json<SourceImport>, Problem> {
    let list = source_list::read(&body).map_err(|why| Problem::bad_request(format!("the body: {why}")))?;
    if list.entries.len() + list.passed_over.len() > MAX_LINES {
        let detail = format!("the list is over the limit of {MAX_LINES} sources; send it in parts");
        return Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, detail));
    }
    let results = register(&api.store, list.entries, &SourceEdit::default()).await?;
    let mut notes: Vec<_> =
        list.passed_over.iter().map(|it| SourceLine::of(it, "passed over as a title or heading")).collect();
    notes.extend(results.notes().map(|(it, note)| SourceLine::new(it.line, it.given.as_str(), note)));
    for it in &results.registered {
        let detail =
            it.opt_out.as_ref().map(|domain| format!("not visited while {domain} is on the opt-out list"));
        notes.extend(detail.map(|detail| SourceLine::new(it.line, it.given.as_str(), detail)));
    }
    notes.sort_by_key(|note| note.line);
    Ok(Json(SourceImport {
        added: results.added(),
        already_registered: results.known(),
        changed: results.changed(),
        rejected: results.rejected.iter().map(|it| SourceLine::of(&it.listed, &it.why)).collect(),
        notes,
    }))
}
