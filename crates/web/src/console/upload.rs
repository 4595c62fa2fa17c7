//! Taking a file from the operator.

use axum::extract::Request;
use axum::http::header;
use maud::{Markup, html};

use super::receipt::Receipt;

/// The room in an upload for all but its file.
const WRAPPING_BYTES: usize = 16 * 1024;

pub(super) fn form(action: &str, title: &str, formats: &str, max_bytes: usize) -> Markup {
    html! {
        form.card.stack #import method="post" action=(action) enctype="multipart/form-data" {
            label for="file" { (title) span { (formats) ", up to " (max_bytes / 1_000_000) " MB" } }
            input #file type="file" name="file" required;
            button { "Import" }
        }
    }
}

pub(super) async fn file(request: Request, max_bytes: usize) -> Result<Vec<u8>, Receipt> {
    first_field(request, max_bytes).await.map_err(|error| match error {
        multer::Error::StreamSizeExceeded { .. } => {
            refused(format!("it is larger than the limit of {} MB", max_bytes / 1_000_000))
        }
        error => refused(error),
    })
}

pub(super) fn refused(why: impl ToString) -> Receipt {
    Receipt::refused("The file was not imported", why)
}

async fn first_field(request: Request, max_bytes: usize) -> Result<Vec<u8>, multer::Error> {
    let kind = request.headers().get(header::CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
    let boundary = multer::parse_boundary(kind.unwrap_or_default())?;
    let limit = multer::SizeLimit::new().whole_stream((max_bytes + WRAPPING_BYTES) as u64);
    let (body, limits) =
        (request.into_body().into_data_stream(), multer::Constraints::new().size_limit(limit));
    match multer::Multipart::with_constraints(body, boundary, limits).next_field().await? {
        Some(file) => Ok(file.bytes().await?.into()),
        None => Ok(Vec::new()),
    }
}
