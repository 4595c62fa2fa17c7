//! What every page starts from, and what it answers with when it fails.

use std::convert::Infallible;
use std::sync::Arc;

use axum::Extension;
use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use mannerly_crawl::StoreError;
use mannerly_publisher::ClaimError;
use mannerly_rules::Preset;
use maud::html;

use super::forms::Sent;
use super::parts::with_code;
use super::receipt::{self, Receipt};
use super::{Bot, Console, MAX_FORM_BYTES, guard, layout};

const BOT_COOKIE: &str = "mannerly-bot";

pub(super) type Answer = Result<Response, Failure>;

#[derive(Clone)]
pub(super) struct View {
    pub(super) console: Arc<Console>,
    /// Which of the console's bots is shown.
    pub(super) number: usize,
    /// Of the form that led here.
    pub(super) receipt: Option<Arc<Receipt>>,
    /// The form that is being handled.
    pub(super) sent: Sent,
}

impl View {
    pub(super) fn bot(&self) -> &Bot {
        &self.console.bots[self.number]
    }

    /// Switches to a bot with this preset, if the current one has another.
    pub(super) fn of_job(self, preset: Preset) -> Self {
        let suits = |number: &usize| self.console.bots[*number].policy.preset == preset;
        let number = [self.number].into_iter().chain(0..self.console.bots.len()).find(suits);
        Self { number: number.unwrap_or(self.number), ..self }
    }

    /// For a form that writes prices, which a news bot's store must never get.
    pub(super) fn of_prices(self) -> Result<Self, Failure> {
        let view = Some(self.of_job(Preset::Prices)).filter(|it| it.bot().policy.preset == Preset::Prices);
        view.ok_or_else(|| Failure::new(StatusCode::CONFLICT, "This bot collects news, and keeps no prices."))
    }
}

impl FromRequestParts<Arc<Console>> for View {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, console: &Arc<Console>) -> Result<Self, Infallible> {
        let chosen = guard::cookie(&parts.headers, BOT_COOKIE).and_then(|number| number.parse().ok());
        let mut query = url::form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        let receipt = query.find(|(name, _)| name == receipt::PARAMETER).and_then(|(_, id)| id.parse().ok());
        Ok(Self {
            receipt: receipt.and_then(|id| console.memory.receipts.get(id)),
            sent: parts.extensions.get().cloned().unwrap_or_default(),
            console: console.clone(),
            number: chosen.filter(|it| *it < console.bots.len()).unwrap_or(0),
        })
    }
}

pub(super) async fn switch_bot(Path(number): Path<usize>) -> Response {
    guard::set_cookie(BOT_COOKIE, &number.to_string(), "/")
}

pub(super) async fn not_found() -> Failure {
    Failure::new(StatusCode::NOT_FOUND, "There is no page at this address.")
}

/// Axum refuses a malformed address or form in bare text, which leaves a person with no way back.
pub(super) async fn explain_rejection(response: Response) -> Response {
    let (status, kind) = (response.status(), response.headers().get(header::CONTENT_TYPE));
    if !status.is_client_error() || !kind.is_some_and(|kind| kind.as_bytes().starts_with(b"text/plain")) {
        return response;
    }
    if status == StatusCode::PAYLOAD_TOO_LARGE {
        return Failure::too_large().into_response();
    }
    let said = axum::body::to_bytes(response.into_body(), MAX_FORM_BYTES).await.unwrap_or_default();
    let said = String::from_utf8_lossy(&said);
    let cause = said.split_once(": ").map_or(&*said, |(_, cause)| cause);
    let message = format!("The address or form is not one that the console makes ({cause}).");
    Failure::new(status, message).into_response()
}

#[derive(Clone)]
pub(super) struct Failure {
    status: StatusCode,
    pub(super) message: String,
}

impl Failure {
    pub(super) fn new(status: StatusCode, message: impl ToString) -> Self {
        Self { status, message: message.to_string() }
    }

    pub(super) fn too_large() -> Self {
        let kilobytes = MAX_FORM_BYTES / 1024;
        let why = format!("A form may hold {kilobytes} KB. Import a longer list of sources as a file.");
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, why)
    }

    pub(super) fn bad_input(message: impl ToString) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, message)
    }
}

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        tracing::error!(%error, "a page of the console failed");
        Self::new(StatusCode::SERVICE_UNAVAILABLE, error)
    }
}

impl From<ClaimError> for Failure {
    fn from(error: ClaimError) -> Self {
        match error {
            ClaimError::Store(error) => error.into(),
            ClaimError::Unknown => Self::new(StatusCode::NOT_FOUND, error),
            _ => Self::new(StatusCode::CONFLICT, error),
        }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let title = if self.status == StatusCode::NOT_FOUND { "Not found" } else { "That did not work" };
        let content = html! {
            p.sentence { (with_code(&self.message)) }
            a.button href="/" { "Back to the overview" }
        };
        (self.status, Extension(self), layout::alone(title, content)).into_response()
    }
}
